include(${CMAKE_CURRENT_LIST_DIR}/Sources.cmake)

# Offers the library keel_<name> as keel::<name>, here and once installed.
function(keel_publish name)
  add_library(keel::${name} ALIAS keel_${name})
  set_property(GLOBAL APPEND PROPERTY KEEL_LIBRARIES ${name})
endfunction()

# keel_add_layer(name SOURCES source... [PUBLIC library...] [PRIVATE library...])
# Defines the library keel::name.
function(keel_add_layer name)
  cmake_parse_arguments(layer "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(keel_${name} STATIC)
  keel_publish(${name})
  keel_add_sources(keel_${name} ${layer_SOURCES})
  target_link_libraries(keel_${name} PUBLIC keel::options ${layer_PUBLIC}
                                     PRIVATE keel_warnings ${layer_PRIVATE})
endfunction()
