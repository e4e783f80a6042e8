# Lets another project use this build: cmake -Dkeel_DIR=<build folder>, then find_package(keel).
set(exported options warnings gpu_runtime runtime input output driver mesh amr solve lattice
             spectral cli)
foreach(name IN LISTS exported)
  set_target_properties(keel_${name} PROPERTIES EXPORT_NAME ${name})
endforeach()
list(TRANSFORM exported PREPEND keel_)
export(TARGETS ${exported} NAMESPACE keel:: FILE keelTargets.cmake)
configure_file(cmake/keelConfig.cmake.in keelConfig.cmake @ONLY)
