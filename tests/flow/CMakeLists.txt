keel_add_tests(flow_front
  SOURCES settings_test.cpp
  LIBRARIES keel::flow_front)
