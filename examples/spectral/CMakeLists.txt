cmake_minimum_required(VERSION 3.25)
project(winds LANGUAGES C CXX)

find_package(keel REQUIRED COMPONENTS spectral)

add_executable(winds winds.cpp)
target_link_libraries(winds PRIVATE keel::spectral)
