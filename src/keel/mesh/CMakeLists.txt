keel_add_layer(mesh
  SOURCES block_field.cpp block_stream.cpp fields.kernels.cpp geometry.cpp halo.cpp halo_plan.cpp
          jobs.kernels.cpp regrid.cpp tree.cpp
  PUBLIC keel::runtime)
set_source_files_properties(geometry.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
