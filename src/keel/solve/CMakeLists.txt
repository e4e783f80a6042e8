# Templates only: each engine compiles the loops for its own vectors, in a kernel source.
add_library(keel_solve INTERFACE)
keel_publish(solve)
target_link_libraries(keel_solve INTERFACE keel::runtime)
