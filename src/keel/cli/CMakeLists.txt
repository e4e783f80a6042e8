# The frame and the commands that a user's own program shares with keel.
keel_add_layer(cli
  SOURCES command_line.cpp run_commands.cpp version.cpp
  PUBLIC keel::driver CLI11::CLI11)
if(TARGET keel::amr)
  target_sources(keel_cli PRIVATE own_program.cpp)
  target_link_libraries(keel_cli PUBLIC keel::amr)
endif()

set(write_commit ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/keel_commit.hpp -P ${PROJECT_SOURCE_DIR}/cmake/Commit.cmake)
execute_process(COMMAND ${write_commit})
add_custom_target(keel_commit COMMAND ${write_commit} BYPRODUCTS keel_commit.hpp VERBATIM)
add_dependencies(keel_cli keel_commit)
list(JOIN KEEL_ENGINES " " engines)
target_include_directories(keel_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(keel_cli PRIVATE KEEL_VERSION="${PROJECT_VERSION}" KEEL_ENGINES="${engines}"
  KEEL_CPU_LEVEL="$<IF:$<BOOL:${KEEL_CPU_LEVEL}>,${KEEL_CPU_LEVEL},${CMAKE_SYSTEM_PROCESSOR}>")

add_executable(keel main.cpp bench_command.cpp doctor_command.cpp plot_command.cpp)
target_link_libraries(keel PRIVATE keel::cli keel::doctor keel_warnings)

# keel_add_engine(name library source...)
function(keel_add_engine name library)
  if(TARGET ${library})
    string(TOUPPER ${name} name)
    target_compile_definitions(keel PRIVATE KEEL_HAS_${name})
    target_link_libraries(keel PRIVATE ${library})
    target_sources(keel PRIVATE ${ARGN})
  endif()
endfunction()

keel_add_engine(amr keel::amr)
keel_add_engine(flow keel::flow)
keel_add_engine(lattice keel::lattice lattice_command.cpp lattice_options.cpp)
keel_add_engine(spectral keel::spectral_tools spectral_command.cpp)
keel_add_engine(wind keel::wind)

# Parsing arguments needs no speed, and optimising the parser would double its build time.
target_compile_options(keel_cli PRIVATE -O0)
target_compile_options(keel PRIVATE -O0)
