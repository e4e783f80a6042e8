# Chooses the GPU back end. Sets KEEL_GPU to cuda, hip or none, and defines keel_gpu_runtime (the
# vendor's host library).

if(NOT DEFINED KEEL_GPU)
  # Inside another project CUDA works only if that has enabled it, and so has set the compiler.
  if(PROJECT_IS_TOP_LEVEL)
    include(CheckLanguage)
    check_language(CUDA)
  endif()
  if(CMAKE_CUDA_COMPILER)
    set(found cuda)
  else()
    set(found none)
  endif()
  set(KEEL_GPU ${found} CACHE STRING "GPU back end: cuda, hip or none")
endif()

add_library(keel_gpu_runtime INTERFACE)

if(KEEL_GPU STREQUAL "cuda")
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The cards of this machine, or Hopper where there are none to ask.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capabilities ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "${capabilities}")
    list(TRANSFORM architectures REPLACE "\\." "")
    list(REMOVE_DUPLICATES architectures)
    if(NOT architectures)
      set(architectures 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  include(${CMAKE_CURRENT_LIST_DIR}/CudaToolkit.cmake)
  set(KEEL_GPU_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  target_compile_definitions(keel_options INTERFACE KEEL_HAS_GPU KEEL_CUDA)
  target_compile_options(keel_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
  # Static, so that the program also starts on machines without CUDA.
  target_link_libraries(keel_gpu_runtime INTERFACE CUDA::cudart_static)
elseif(KEEL_GPU STREQUAL "hip")
  # hipcc is called directly, because CMake's HIP language does not know Debian's layout.
  find_program(KEEL_HIPCC hipcc REQUIRED)
  cmake_path(GET KEEL_HIPCC PARENT_PATH rocm)
  find_path(KEEL_HIP_INCLUDE hip/hip_runtime_api.h HINTS ${rocm}/../include REQUIRED)
  find_library(KEEL_HIP_LIBRARY amdhip64 HINTS ${rocm}/../lib REQUIRED)
  set(CMAKE_HIP_ARCHITECTURES gfx90a CACHE STRING "AMD architectures")
  set(KEEL_GPU_ARCHITECTURES "${CMAKE_HIP_ARCHITECTURES}" CACHE INTERNAL "For keel_add_sources")
  target_compile_definitions(keel_options INTERFACE KEEL_HAS_GPU KEEL_HIP)
  target_compile_definitions(keel_gpu_runtime INTERFACE __HIP_PLATFORM_AMD__)
  target_include_directories(keel_gpu_runtime SYSTEM INTERFACE ${KEEL_HIP_INCLUDE})
  target_link_libraries(keel_gpu_runtime INTERFACE ${KEEL_HIP_LIBRARY})

  # Only what differs from the other builds: the runtime's GPU files and every kernel's GPU pass.
  add_library(keel_gpu_pass OBJECT EXCLUDE_FROM_ALL
    src/keel/runtime/gpu_backend.cpp src/keel/runtime/gpu_startup.cpp)
  target_compile_definitions(keel_gpu_pass PRIVATE KEEL_GPU_ARCHITECTURES="")
  target_link_libraries(keel_gpu_pass PRIVATE keel::options keel_gpu_runtime keel_warnings)
elseif(NOT KEEL_GPU STREQUAL "none")
  message(FATAL_ERROR "KEEL_GPU is '${KEEL_GPU}'; use cuda, hip or none.")
endif()
message(STATUS "keel: GPU back end ${KEEL_GPU} ${KEEL_GPU_ARCHITECTURES}")
