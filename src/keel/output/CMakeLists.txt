find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json REQUIRED)

keel_add_layer(output
  SOURCES console.cpp files.cpp hdf5.cpp summary.cpp
  PUBLIC keel::runtime HDF5::HDF5
  PRIVATE nlohmann_json::nlohmann_json)
