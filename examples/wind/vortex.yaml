# Taylor's vortices, carried across a periodic square. vortex_errors.dat compares them with the exact solution.
linear_solvers:
  - name: all
    tolerance: 1e-10

realms:
  - name: fluid
    mesh: generated:64x64|bbox:0,0,2,2|sideset:xXyY|names:left,right,bottom,top
    use_edges: yes

    equation_systems:
      max_iterations: 3
      solver_system_specification: {velocity: all, pressure: all}
      systems:
        - LowMachEOM: {convergence_tolerance: 1e-8}

    material_properties:
      target_name: block_1
      specifications:
        - {name: density, type: constant, value: 1}
        - {name: viscosity, type: constant, value: 0.001}

    initial_conditions:
      - target_name: block_1
        user_function_name:
          velocity: convecting_taylor_vortex
          pressure: convecting_taylor_vortex

    boundary_conditions:
      - periodic_boundary_condition: along_x
        target_name: [left, right]
      - periodic_boundary_condition: along_y
        target_name: [bottom, top]

    output:
      output_data_base_name: vortex.e
      output_frequency: 10
      output_variables: [velocity, pressure, vorticity]

    solution_norm:
      file_name: vortex_errors.dat
      dof_user_function_pair:
        - [velocity, convecting_taylor_vortex]

Time_Integrators:
  - StandardTimeIntegrator:
      time_step: 0.005
      termination_time: 0.2
      second_order_accuracy: yes
