# Chooses the GPU back end. Sets KEEL_GPU to cuda or none, and defines keel_gpu_runtime (the vendor's
# host library) and keel_compile_for_gpu(target source).

if(NOT DEFINED KEEL_GPU)
  include(CheckLanguage)
  check_language(CUDA)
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
  find_package(CUDAToolkit 12 REQUIRED)
  set(KEEL_GPU_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
  target_compile_definitions(keel_options INTERFACE KEEL_HAS_GPU KEEL_CUDA)
  target_compile_options(keel_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr>")
  # Static, so that the program also starts on machines without CUDA.
  target_link_libraries(keel_gpu_runtime INTERFACE CUDA::cudart_static)
elseif(NOT KEEL_GPU STREQUAL "none")
  message(FATAL_ERROR "KEEL_GPU is '${KEEL_GPU}'; use cuda, hip or none.")
endif()
message(STATUS "keel: GPU back end ${KEEL_GPU} ${KEEL_GPU_ARCHITECTURES}")

function(keel_compile_for_gpu target source)
  cmake_path(GET source STEM LAST_ONLY stem)
  if(KEEL_GPU STREQUAL "cuda")
    # CMake gives a file one language, so the second pass goes through a file that includes it.
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}.gpu/${stem}.cu)
    file(RELATIVE_PATH relative ${CMAKE_CURRENT_BINARY_DIR}/${target}.gpu ${source})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${relative}\"\n")
    target_sources(${target} PRIVATE ${wrapper})
  endif()
endfunction()
