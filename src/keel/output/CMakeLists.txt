find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

keel_add_layer(output
  SOURCES canvas.cpp console.cpp files.cpp font.cpp hdf5.cpp picture.cpp seal.cpp summary.cpp
  PUBLIC keel::runtime HDF5::HDF5
  PRIVATE nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
