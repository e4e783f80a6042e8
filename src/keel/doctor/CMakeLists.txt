keel_add_layer(doctor
  SOURCES architecture.cpp binary.cpp elf.cpp images.cpp libraries.cpp machine.cpp
  PUBLIC keel::output
  PRIVATE PkgConfig::unpackers ZLIB::ZLIB)
