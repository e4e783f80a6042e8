# keel_add_fuzzer(name LIBRARIES library...)
# Builds <name>_fuzzer.cpp as bin/<name>_fuzzer. The targets need clang: use the fuzz preset.
add_custom_target(fuzzers)
function(keel_add_fuzzer name)
  cmake_parse_arguments(fuzzer "" "" "LIBRARIES" ${ARGN})
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE keel_warnings ${fuzzer_LIBRARIES})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
endfunction()

keel_add_fuzzer(elf LIBRARIES keel::doctor)
keel_add_fuzzer(deck LIBRARIES keel::amr)
