keel_add_tests(mesh
  SOURCES halo_test.cpp model.cpp tree_test.cpp
  LIBRARIES keel::mesh
  RANKS 3)
