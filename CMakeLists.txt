cmake_minimum_required(VERSION 3.25)
project(keel VERSION 0.1.0 LANGUAGES C CXX)

option(KEEL_CHECKED "Test every array index, and build with ASan and UBSan" OFF)
option(KEEL_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
option(KEEL_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)

include(cmake/BuildOptions.cmake)
include(cmake/Gpu.cmake)
include(cmake/Targets.cmake)

# In layer order: each folder may use only those before it.
add_subdirectory(src/keel/runtime)
add_subdirectory(src/keel/input)
add_subdirectory(src/keel/output)
add_subdirectory(src/keel/driver)
add_subdirectory(src/keel/mesh)
add_subdirectory(src/keel/amr)
add_subdirectory(src/keel/doctor)
add_subdirectory(src/keel/solve)
add_subdirectory(src/keel/flow)
add_subdirectory(src/keel/lattice)
add_subdirectory(src/keel/spectral)
add_subdirectory(src/keel/cli)

include(cmake/Package.cmake)

if(KEEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
