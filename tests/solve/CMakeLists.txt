keel_add_tests(solve
  SOURCES krylov_test.cpp samples.kernels.cpp
  LIBRARIES keel::solve
  RANKS 2)
