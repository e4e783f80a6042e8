keel_add_layer(output
  SOURCES box_slice.cpp canvas.cpp console.cpp files.cpp font.cpp output_folder.cpp picture.cpp seal.cpp
          shared_file.cpp summary.cpp text_series.cpp
  PUBLIC keel::runtime
  PRIVATE nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)

# Apart, so that a build or a program which needs one format can do without the other.
if(TARGET HDF5::HDF5)
  keel_add_layer(hdf5 SOURCES hdf5.cpp PUBLIC keel::output HDF5::HDF5)
endif()
if(TARGET PkgConfig::netcdf)
  keel_add_layer(netcdf SOURCES netcdf.cpp netcdf_packing.cpp PUBLIC keel::output PkgConfig::netcdf)
endif()
