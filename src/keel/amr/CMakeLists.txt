keel_add_layer(amr
  SOURCES
    # Laws and problems
    advection.cpp burgers.cpp euler.cpp euler_problems.cpp own_law.cpp plane_wave.cpp problem.cpp
    profiles.cpp
    # Kernels
    advection.kernels.cpp burgers.kernels.cpp clock.kernels.cpp euler.kernels.cpp sweep_plan.cpp
    upwind.kernels.cpp
    # Stepping
    adapter.cpp solver.cpp stepper.cpp unsound_cell.cpp
    # Decks and files
    checkpoint.cpp dump_layout.cpp dump_reader.cpp dump_writer.cpp job.cpp mesh_settings.cpp
    output_settings.cpp settings.cpp xdmf.cpp
    # Commands
    bench_cases.cpp check.cpp engine.cpp plot.cpp run.cpp
  PUBLIC keel::driver keel::hdf5 keel::input keel::mesh
  PRIVATE ZLIB::ZLIB)
