keel_add_layer(spectral
  SOURCES direct_sum.cpp distribution.cpp fourier.cpp fourier.kernels.cpp global.cpp grid.cpp
          legendre.cpp legendre.kernels.cpp legendre_panels.cpp operators.kernels.cpp pipeline.cpp
          sequence_planner.cpp transform.cpp transposition.cpp transposition.kernels.cpp
  PUBLIC keel::runtime)

# What the commands need beyond the transforms, so that a model need not link file formats.
if(KEEL_PROGRAM)
  keel_add_layer(spectral_tools
    SOURCES tools/benchmark.cpp tools/converter.cpp tools/engine.cpp tools/files.cpp tools/grib.cpp
            tools/grib_conversion.cpp tools/grib_jobs.cpp tools/netcdf_conversion.cpp
            tools/netcdf_fields.cpp tools/netcdf_jobs.cpp tools/netcdf_output.cpp
            tools/netcdf_records.cpp tools/noise.kernels.cpp tools/vectors.cpp
    PUBLIC keel::spectral keel::driver keel::netcdf
    PRIVATE eccodes)
endif()

# Shared, so that C and Fortran programs need not know what it is built on.
add_library(keel_transi SHARED transi/inquiry.cpp transi/operations.cpp transi/session.cpp)
keel_publish(transi)
target_include_directories(keel_transi PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/transi>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/keel/spectral/transi>)
target_link_libraries(keel_transi PRIVATE keel::spectral keel_warnings)
# A C program must load the checked build's sanitizers first.
target_link_options(keel_transi INTERFACE ${sanitizers})
target_link_options(keel_transi PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
set_target_properties(keel_transi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
