keel_add_layer(runtime
  SOURCES bandwidth.kernels.cpp cpu_backend.cpp cpu_check.cpp device.cpp error.cpp exchange.cpp
          gpu_diagnosis.cpp host.cpp launch.cpp memory.cpp profile.cpp ranks.cpp sizes.cpp
          device_choice.cpp pointers.cpp route.cpp strided_copy.cpp threads.cpp
  PRIVATE MPI::MPI_CXX keel_gpu_runtime ${CMAKE_DL_LIBS})

if(NOT KEEL_GPU STREQUAL "none")
  target_sources(keel_runtime PRIVATE gpu_backend.cpp gpu_startup.cpp)
  list(JOIN KEEL_GPU_ARCHITECTURES " " architectures)
  target_compile_definitions(keel_runtime PRIVATE KEEL_GPU_ARCHITECTURES="${architectures}")
endif()

if(KEEL_CPU_LEVEL)
  target_compile_definitions(keel_runtime PRIVATE KEEL_CPU_LEVEL="${KEEL_CPU_LEVEL}")
  set_source_files_properties(cpu_check.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64)
  target_link_options(keel_runtime INTERFACE LINKER:-u,keel_check_processor)
else()
  target_compile_definitions(keel_runtime PRIVATE KEEL_CPU_LEVEL="${CMAKE_SYSTEM_PROCESSOR}")
endif()
