keel_add_tests(driver
  SOURCES driver_test.cpp engine_test.cpp
  LIBRARIES keel::driver)
