# keel::options carries what keel and every program built on it must share: the language level, the
# instruction set and the index checks. keel_warnings is for keel's own targets.

include(CheckCXXSourceRuns)

# A named level instead of "native", so that one build serves a cluster's Intel and AMD nodes alike.
if(NOT DEFINED KEEL_CPU_LEVEL AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(best x86-64-v2)
  foreach(pair "avx2;x86-64-v3" "avx512vl;x86-64-v4")
    list(GET pair 0 feature)
    check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature}\"); }"
                          KEEL_HOST_HAS_${feature})
    if(KEEL_HOST_HAS_${feature})
      list(GET pair 1 best)
    endif()
  endforeach()
  set(KEEL_CPU_LEVEL ${best} CACHE STRING "Instruction set: x86-64-v2, x86-64-v3 or x86-64-v4")
endif()

set(host_flags -fno-math-errno)
if(KEEL_CPU_LEVEL)
  if(NOT KEEL_CPU_LEVEL MATCHES "^x86-64-v[234]$")
    message(FATAL_ERROR "KEEL_CPU_LEVEL is ${KEEL_CPU_LEVEL}; use x86-64-v2, x86-64-v3 or x86-64-v4.")
  endif()
  list(APPEND host_flags -march=${KEEL_CPU_LEVEL})
endif()

add_library(keel_options INTERFACE)
add_library(keel::options ALIAS keel_options)
target_include_directories(keel_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_options(keel_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-std=c++20;${host_flags}>")
target_link_libraries(keel_options INTERFACE OpenMP::OpenMP_CXX fmt::fmt)

if(KEEL_CHECKED)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=undefined)
  target_compile_definitions(keel_options INTERFACE KEEL_CHECKED _GLIBCXX_ASSERTIONS)
  target_compile_options(keel_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  target_link_options(keel_options INTERFACE ${sanitizers})
endif()

add_library(keel_warnings INTERFACE)
target_compile_options(keel_warnings INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers>")
if(KEEL_WARNINGS_AS_ERRORS)
  target_compile_options(keel_warnings INTERFACE
    $<$<COMPILE_LANGUAGE:C,CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
