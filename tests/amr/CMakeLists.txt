keel_add_tests(amr
  SOURCES accuracy_test.cpp checkpoint_test.cpp deck_test.cpp files_test.cpp guards_test.cpp
          parthenon_test.cpp runs.cpp
  LIBRARIES keel::amr)

# A user's law is built as a user would build it: as a project of its own that finds keel.
include(ExternalProject)
ExternalProject_Add(shallow_water_example
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/examples/shallow_water
  CMAKE_ARGS -Dkeel_DIR=${PROJECT_BINARY_DIR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
             -DCMAKE_RUNTIME_OUTPUT_DIRECTORY=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
  DEPENDS keel_cli
  BUILD_ALWAYS ON
  INSTALL_COMMAND "")

# Never linked: this shows the example to clang-tidy and to the HIP build.
add_library(shallow_water_sources OBJECT EXCLUDE_FROM_ALL)
keel_add_sources(shallow_water_sources ${PROJECT_SOURCE_DIR}/examples/shallow_water/shallow_water.kernels.cpp)
target_link_libraries(shallow_water_sources PRIVATE keel::cli keel_warnings)
