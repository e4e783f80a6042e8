keel_add_tests(output
  SOURCES picture_test.cpp
  LIBRARIES keel::output PNG::PNG)
