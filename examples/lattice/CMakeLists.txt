cmake_minimum_required(VERSION 3.25)
project(wilson_loops LANGUAGES C CXX)

find_package(keel REQUIRED)

add_executable(wilson_loops)
keel_add_sources(wilson_loops wilson_loops.kernels.cpp)
target_link_libraries(wilson_loops PRIVATE keel::lattice)
