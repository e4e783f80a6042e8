cmake_minimum_required(VERSION 3.25)
project(shallow_water LANGUAGES C CXX)

find_package(keel REQUIRED)

add_executable(shallow_water)
keel_add_sources(shallow_water shallow_water.kernels.cpp)
target_link_libraries(shallow_water PRIVATE keel::cli)
