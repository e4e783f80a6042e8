find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(unpackers REQUIRED IMPORTED_TARGET liblz4 libzstd)

keel_add_layer(doctor
  SOURCES architecture.cpp binary.cpp elf.cpp images.cpp libraries.cpp machine.cpp
  PUBLIC keel::output
  PRIVATE PkgConfig::unpackers ZLIB::ZLIB)
