keel_add_tests(flow_front
  SOURCES body_test.cpp plotfile_test.cpp settings_test.cpp
  LIBRARIES keel::flow_front PNG::PNG
  RANKS 3)

keel_add_tests(flow_files
  SOURCES files_test.cpp
  LIBRARIES keel::flow_front)
