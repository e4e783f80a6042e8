find_package(GTest REQUIRED)

add_library(keel_test_support STATIC support/main.cpp support/program.cpp support/support.cpp)
target_include_directories(keel_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(keel_test_support
  PUBLIC keel::output GTest::gtest GTest::gmock nlohmann_json::nlohmann_json keel_warnings)
target_compile_definitions(keel_test_support PRIVATE KEEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# keel_add_tests(name SOURCES source... LIBRARIES library... [RANKS count...])
# Builds bin/<name>_tests. Suites named Long* are left to `make validate`. Suites named Ranks* run
# once more under mpirun for each count in RANKS.
function(keel_add_tests name)
  cmake_parse_arguments(tests "" "" "SOURCES;LIBRARIES;RANKS" ${ARGN})
  set(program ${name}_tests)
  add_executable(${program})
  keel_add_sources(${program} ${tests_SOURCES})
  target_link_libraries(${program} PRIVATE keel_test_support ${tests_LIBRARIES})
  # Optimising assertions costs far more time than it saves.
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  add_dependencies(${program} keel)

  add_test(NAME ${name} COMMAND ${program} --gtest_filter=-Long* --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
  add_test(NAME ${name}.long COMMAND ${program} --gtest_filter=Long*)
  set_tests_properties(${name}.long PROPERTIES LABELS long TIMEOUT 86400)
  foreach(count IN LISTS tests_RANKS)
    add_test(NAME ${name}.${count}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count}
                     $<TARGET_FILE:${program}> --gtest_filter=Ranks* --gtest_brief=1)
    set_tests_properties(${name}.${count}_ranks PROPERTIES PROCESSORS ${count} ENVIRONMENT
      "OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
  endforeach()
endfunction()

foreach(layer IN LISTS KEEL_LAYERS)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${layer})
    add_subdirectory(${layer})
  endif()
endforeach()
if(KEEL_LAYERS MATCHES "amr;flow;lattice;spectral;wind")
  add_subdirectory(fuzz)
  add_subdirectory(product)
endif()
