find_package(CLI11 REQUIRED)

# The frame and the commands that a user's own program shares with keel.
keel_add_layer(cli
  SOURCES command_line.cpp own_program.cpp run_commands.cpp
  PUBLIC keel::amr CLI11::CLI11)
target_compile_definitions(keel_cli PRIVATE KEEL_VERSION="${PROJECT_VERSION}")

add_executable(keel main.cpp doctor_command.cpp lattice_command.cpp lattice_options.cpp
                    plot_command.cpp spectral_command.cpp)
target_link_libraries(keel PRIVATE keel::cli keel::doctor keel::flow_front keel::lattice keel::spectral_tools
                                   keel_warnings)

# Parsing arguments needs no speed, and optimising the parser would double its build time.
target_compile_options(keel_cli PRIVATE -O0)
target_compile_options(keel PRIVATE -O0)
