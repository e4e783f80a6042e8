# How kernel sources are compiled, in keel and in the projects that find it.

function(keel_compile_for_gpu target source)
  cmake_path(GET source STEM LAST_ONLY stem)
  if(KEEL_GPU STREQUAL "cuda")
    # CMake gives a file one language, so the second pass goes through a file that includes it.
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${target}.gpu/${stem}.cu)
    file(RELATIVE_PATH relative ${CMAKE_CURRENT_BINARY_DIR}/${target}.gpu ${source})
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${relative}\"\n")
    target_sources(${target} PRIVATE ${wrapper})
  elseif(KEEL_GPU STREQUAL "hip")
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.${stem}.hip.o)
    list(TRANSFORM KEEL_GPU_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE flags)
    list(APPEND flags $<$<BOOL:${KEEL_WARNINGS_AS_ERRORS}>:-Werror>)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d
      # Left to guess, hipcc takes the platform for NVIDIA's wherever it finds nvcc.
      COMMAND ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd
              ${KEEL_HIPCC} -x hip -std=c++20 -O2 -fPIC ${flags}
              "-I$<JOIN:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,;-I>"
              "-D$<JOIN:$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>,;-D>"
              -include ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hip_prelude.hpp
              -MD -MF ${object}.d -c ${source} -o ${object}
      COMMENT "Building HIP object ${stem} of ${target}" COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${target}.${stem}.hip DEPENDS ${object})
    if(TARGET keel_gpu_pass)
      add_dependencies(keel_gpu_pass ${target}.${stem}.hip)
    endif()
    add_dependencies(${target} ${target}.${stem}.hip)
    target_sources(${target} PRIVATE ${object})
  endif()
endfunction()

# keel_add_sources(target source...)
# Adds sources to a target. Those named *.kernels.cpp are compiled once for each back end.
function(keel_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  foreach(source IN LISTS ARGN)
    if(source MATCHES "\\.kernels\\.cpp$")
      cmake_path(ABSOLUTE_PATH source)
      keel_compile_for_gpu(${target} ${source})
    endif()
  endforeach()
endfunction()
