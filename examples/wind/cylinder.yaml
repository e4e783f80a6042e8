# A cylinder of diameter 1 that spins in a stream, at Reynolds number 100. Its surface moves as fast
# as the stream. The ring around it turns with it, over a background that stands still.
# Twice the forces in cylinder_forces.dat are the coefficients; they settle by a time of about 100.
linear_solvers:
  - name: all
    tolerance: 1e-5

realms:
  - name: fluid
    mesh: "generated:32x96|ring:0.5,2|growth:1.07,1|block:ring|sideset:xX|names:cylinder,rim
      |and:150x100|bbox:-30,-30,50,30|focus:0,0,0.08|block:background
      |sideset:xXyY|names:inlet,outlet,bottom,top"
    use_edges: yes

    equation_systems:
      max_iterations: 4
      decoupled_overset_solve: yes
      solver_system_specification: {velocity: all, pressure: all}
      systems:
        - LowMachEOM: {convergence_tolerance: 1e-7}

    material_properties:
      target_name: [ring, background]
      specifications:
        - {name: density, type: constant, value: 1}
        - {name: viscosity, type: constant, value: 0.01}

    initial_conditions:
      - target_name: [ring, background]
        value: {velocity: [1, 0], pressure: 0}

    boundary_conditions:
      - inflow_boundary_condition: in
        target_name: inlet
        inflow_user_data: {velocity: [1, 0]}
      - open_boundary_condition: out
        target_name: outlet
        open_user_data: {pressure: 0}
      - symmetry_boundary_condition: sides
        target_name: [bottom, top]
      - wall_boundary_condition: surface
        target_name: cylinder
      - overset_boundary_condition: overlap
        overset_user_data:
          mesh_group:
            - {overset_name: near, mesh_parts: ring, wall_parts: cylinder, ovset_parts: rim}
            - {overset_name: far, mesh_parts: background}

    mesh_motion:
      - mesh_parts: ring
        motion:
          - {type: rotation, omega: 2, axis: [0, 0, 1]}

    solution_options:
      options:
        - hybrid_factor: {velocity: 0.1}

    post_processing:
      - type: surface
        physics: surface_force_and_moment
        output_file_name: cylinder_forces.dat
        target_name: cylinder

    output:
      output_data_base_name: cylinder.e
      output_frequency: 100
      output_variables: [velocity, pressure, vorticity, mesh_displacement, iblank]

    restart:
      restart_data_base_name: cylinder.rst
      restart_frequency: 1000

Time_Integrators:
  - StandardTimeIntegrator:
      time_step: 0.02
      termination_time: 120
      second_order_accuracy: yes
