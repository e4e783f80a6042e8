keel_add_tests(wind
  SOURCES accuracy_test.cpp atmosphere_test.cpp deck_test.cpp files_test.cpp guards_test.cpp
          nalu_test.cpp overlap_test.cpp overset_test.cpp ranks_test.cpp restart_test.cpp
          resuming_test.cpp runs.cpp
  LIBRARIES keel::wind)
