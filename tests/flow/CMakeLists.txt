keel_add_tests(flow_front
  SOURCES body_test.cpp plotfile_test.cpp settings_test.cpp
  LIBRARIES keel::flow_front PNG::PNG
  RANKS 3)

keel_add_tests(flow_files
  SOURCES files_test.cpp guards_test.cpp
  LIBRARIES keel::flow_front)

keel_add_tests(flow_numerics
  SOURCES exact_flows_test.cpp multigrid_test.cpp peer_test.cpp published_test.cpp walls_test.cpp
  LIBRARIES keel::flow)
