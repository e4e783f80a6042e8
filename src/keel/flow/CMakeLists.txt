# What needs no mesh: decks, initial fields, bodies and plotfiles.
keel_add_layer(flow_front
  SOURCES body.cpp body_keys.cpp boundary_keys.cpp cut_cell.cpp cut_grid.cpp initial_fields.cpp
          initial_keys.cpp job.cpp output_keys.cpp plotfile_picture.cpp plotfile_reader.cpp
          plotfile_writer.cpp refinement_keys.cpp settings.cpp stl_file.cpp surface.cpp
  PUBLIC keel::driver)
# Neighbouring cells and triangles must round what they share alike.
set_source_files_properties(cut_cell.cpp cut_grid.cpp surface.cpp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

keel_add_layer(flow
  SOURCES advection.kernels.cpp body_checks.cpp cell_updates.kernels.cpp diffusion.kernels.cpp engine.cpp equations.cpp fields.cpp grid.cpp
          initial_state.cpp initial_state.kernels.cpp layout.cpp mac_projection.kernels.cpp
          needs.cpp nodal_projection.kernels.cpp redistribution.kernels.cpp refinement.cpp run.cpp
          sampling.kernels.cpp sides.cpp solver.cpp step_size.cpp stepper.cpp survey.cpp survey.kernels.cpp
          tagging.kernels.cpp wall_lists.cpp wall_survey.cpp walls.cpp
          # Files and commands
          bench_cases.cpp check.cpp checkpoint.cpp outputs.cpp plot_output.cpp
  PUBLIC keel::flow_front keel::mesh)
