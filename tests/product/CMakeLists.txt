keel_add_tests(product SOURCES bench_test.cpp command_line_test.cpp docs_test.cpp many_ranks_test.cpp
               LIBRARIES keel::driver)

add_test(NAME product.install
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(product.install PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} DISABLED ${KEEL_CHECKED})

add_executable(rank_costs ${PROJECT_SOURCE_DIR}/benchmarks/rank_costs.cpp)
target_link_libraries(rank_costs PRIVATE keel::amr keel::spectral keel_warnings)
