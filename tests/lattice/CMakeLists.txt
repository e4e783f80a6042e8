keel_add_tests(lattice
  SOURCES chain_test.cpp command_test.cpp dirac_test.cpp field_test.cpp file_test.cpp
          samples.kernels.cpp solver_test.cpp
  LIBRARIES keel::hdf5 keel::lattice ZLIB::ZLIB
  RANKS 2 4)

add_executable(wilson_loops)
keel_add_sources(wilson_loops ${PROJECT_SOURCE_DIR}/examples/lattice/wilson_loops.kernels.cpp)
target_link_libraries(wilson_loops PRIVATE keel::lattice keel_warnings)
add_dependencies(lattice_tests wilson_loops)
