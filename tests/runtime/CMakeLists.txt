keel_add_tests(runtime
  SOURCES failures_test.cpp launch_test.cpp memory_test.cpp ranks_test.cpp samples.kernels.cpp
  LIBRARIES keel::runtime
  RANKS 3)

function(add_faulty_program name)
  add_executable(${name})
  keel_add_sources(${name} faults.kernels.cpp)
  target_link_libraries(${name} PRIVATE keel::runtime keel_warnings)
  add_dependencies(runtime_tests ${name})
endfunction()

add_faulty_program(faults)
if(KEEL_GPU STREQUAL "cuda")
  add_faulty_program(faults_for_sm75)
  set_target_properties(faults_for_sm75 PROPERTIES CUDA_ARCHITECTURES 75-real EXPORT_COMPILE_COMMANDS OFF)

  add_library(old_driver SHARED old_driver.cpp)
  set_target_properties(old_driver PROPERTIES
    OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(runtime_tests old_driver)
endif()

# The file compiles as it stands, so each failure below is due to its one mistake.
add_library(forbidden OBJECT forbidden.cpp)
target_link_libraries(forbidden PRIVATE keel::options keel_warnings)
foreach(pair "LAMBDA_AS_KERNEL;is_aggregate" "HOST_ARRAY_IN_KERNEL;is_trivially_copyable"
             "HOST_POINTER_AS_VIEW;private" "WRITE_TO_CONST_VIEW;read-only|const value")
  list(GET pair 0 mistake)
  list(GET pair 1 diagnostic)
  add_test(NAME forbidden.${mistake}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/src
                   -D${mistake} ${CMAKE_CURRENT_SOURCE_DIR}/forbidden.cpp)
  set_tests_properties(forbidden.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "${diagnostic}")
endforeach()
