keel_add_tests(doctor
  SOURCES doctor_test.cpp
  LIBRARIES keel::doctor ZLIB::ZLIB)

# Real programs to examine: a library whose two units were built for different GPUs, and its user.
if(KEEL_GPU STREQUAL "cuda")
  add_library(sample_old_unit OBJECT sample.cu)
  set_target_properties(sample_old_unit PROPERTIES CUDA_ARCHITECTURES "80-real;90a-real")
  target_compile_options(sample_old_unit PRIVATE -Xfatbin=-compress-all)
  add_library(doctor_sample_library SHARED sample.cu $<TARGET_OBJECTS:sample_old_unit>)
  add_executable(doctor_sample sample_main.c)
  target_link_libraries(doctor_sample PRIVATE doctor_sample_library)
  target_link_options(doctor_sample PRIVATE LINKER:--no-as-needed)
  set_target_properties(doctor_sample_library PROPERTIES
    CUDA_ARCHITECTURES 80 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  set_target_properties(doctor_sample PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
  add_dependencies(doctor_tests doctor_sample)
endif()
