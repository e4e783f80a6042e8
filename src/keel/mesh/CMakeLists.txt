keel_add_layer(mesh
  SOURCES block_field.cpp block_stream.cpp fields.kernels.cpp geometry.cpp halo.cpp halo_plan.cpp
          jobs.kernels.cpp regrid.cpp tree.cpp
          adjacency.cpp adjacency.kernels.cpp node_sharing.kernels.cpp
          elliptic/cell_multigrid.kernels.cpp elliptic/graph_grid.cpp
          elliptic/graph_multigrid.cpp
          elliptic/graph_multigrid.kernels.cpp elliptic/iteration.kernels.cpp
          elliptic/leaning.cpp elliptic/node_laplacian.kernels.cpp
  PUBLIC keel::runtime keel::solve)
set_source_files_properties(geometry.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
