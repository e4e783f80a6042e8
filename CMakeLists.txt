cmake_minimum_required(VERSION 3.25)
project(keel VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Simulations on GPUs, CPUs and MPI clusters")

include(CMakeDependentOption)
set(KEEL_ENGINES amr flow lattice spectral wind
    CACHE STRING "The engines to build: any of amr, flow, lattice, spectral and wind")
option(KEEL_PROGRAM "Build the keel program, and not only the libraries" ON)
option(KEEL_CHECKED "Test every array index, and build with ASan and UBSan" OFF)
option(KEEL_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
cmake_dependent_option(KEEL_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL}
                       KEEL_PROGRAM OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# An installed program should start without the modules that it was built with.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/BuildOptions.cmake)
include(cmake/Gpu.cmake)
include(cmake/Targets.cmake)

foreach(layer IN LISTS KEEL_LAYERS)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/keel/${layer})
    add_subdirectory(src/keel/${layer})
  endif()
endforeach()

include(cmake/Package.cmake)

if(KEEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
