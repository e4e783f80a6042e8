find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

keel_add_layer(lattice
  SOURCES bench.cpp bench.kernels.cpp chain.cpp clover.kernels.cpp dirac.cpp engine.cpp
          faces.kernels.cpp fifth_dimension.kernels.cpp flow.cpp
          gauge.kernels.cpp gauge_file.cpp geometry.cpp
          heat_bath.kernels.cpp hmc.kernels.cpp hop.kernels.cpp ildg.cpp link_codec.cpp
          nersc.cpp pion.cpp
          propagator.kernels.cpp random.kernels.cpp site_array.kernels.cpp site_file.cpp
          solver.kernels.cpp test_problem.kernels.cpp
  PUBLIC keel::driver keel::solve
  PRIVATE keel::hdf5 pugixml::pugixml ZLIB::ZLIB)
target_include_directories(keel_lattice SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
