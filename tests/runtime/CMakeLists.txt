keel_add_tests(runtime
  SOURCES launch_test.cpp memory_test.cpp ranks_test.cpp samples.kernels.cpp
  LIBRARIES keel::runtime
  RANKS 3)
