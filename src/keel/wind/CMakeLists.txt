# Only this engine reads YAML.
keel_add_layer(yaml SOURCES ../input/yaml_deck.cpp PUBLIC keel::input PRIVATE PkgConfig::yaml)

keel_add_layer(wind
  SOURCES
    # Decks
    boundary_settings.cpp deck_node.cpp option_settings.cpp output_settings.cpp settings.cpp
    # Meshes
    exodus_reader.cpp exodus_writer.cpp generated_mesh.cpp mesh.cpp mesh_slab.cpp motion.cpp
    recipe.cpp shape.cpp slab_writer.cpp slabs.cpp split_mesh.cpp
    # Control volumes
    boundary_faces.cpp domain.cpp dual.cpp field.cpp geometry.cpp halo.cpp partition.cpp
    periodic.cpp regions.cpp share.cpp
    # Overset grids
    overlap.cpp overset.cpp overset.kernels.cpp search.cpp
    # Linear solvers
    aggregation.cpp linear.kernels.cpp linear_system.cpp multigrid.cpp
    # Equations
    atmosphere.cpp flow.cpp flow.kernels.cpp models.kernels.cpp scalars.cpp solver.cpp state.cpp
    # Output
    boundary_layer_files.cpp checksum.cpp lineage.cpp mesh_variables.cpp monitors.cpp
    named_fields.cpp numbered_files.cpp output.kernels.cpp output_names.cpp probes.cpp restart.cpp
    results.cpp series.cpp transfer.cpp
    # Commands
    bench_cases.cpp engine.cpp job.cpp plot.cpp run.cpp
  PUBLIC keel::driver keel::netcdf keel::solve keel::yaml)

# Reading a deck needs no speed, and optimising its many strings is slow.
set_source_files_properties(boundary_settings.cpp option_settings.cpp output_settings.cpp settings.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
