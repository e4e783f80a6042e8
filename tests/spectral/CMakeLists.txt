keel_add_tests(spectral
  SOURCES grib_test.cpp grid_test.cpp netcdf_test.cpp programs_test.cpp stages_test.cpp
          transform_test.cpp transi_test.cpp
  LIBRARIES keel::spectral_tools keel::transi
  RANKS 4)

add_executable(transi_check transi_check.c)
target_link_libraries(transi_check PRIVATE keel::transi keel_warnings m)

add_executable(transi_step ${PROJECT_SOURCE_DIR}/benchmarks/spectral/transi_step.c)
target_link_libraries(transi_step PRIVATE keel::transi keel_warnings)

add_executable(spectral_winds ${PROJECT_SOURCE_DIR}/examples/spectral/winds.cpp)
target_link_libraries(spectral_winds PRIVATE keel::spectral keel_warnings)

add_dependencies(spectral_tests spectral_winds transi_check)
