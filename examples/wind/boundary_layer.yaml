# Large eddies in a boundary layer over heated ground, driven to 8 m/s at 90 m.
linear_solvers:
  - name: all
    tolerance: 1e-6

realms:
  - name: air
    mesh: generated:48x48x24|bbox:0,0,0,2000,2000,1000|sideset:xXyYzZ|names:west,east,south,north,ground,top
    use_edges: yes

    equation_systems:
      max_iterations: 2
      solver_system_specification: {velocity: all, pressure: all, enthalpy: all, turbulent_ke: all}
      systems:
        - LowMachEOM: {convergence_tolerance: 1e-8}
        - Enthalpy: {convergence_tolerance: 1e-8}
        - TurbKineticEnergy: {convergence_tolerance: 1e-8}

    material_properties:
      target_name: block_1
      specifications:
        - {name: density, type: constant, value: 1.2}
        - {name: viscosity, type: constant, value: 1.8e-5}
        - {name: specific_heat, type: constant, value: 1005}

    initial_conditions:
      - target_name: block_1
        value: {temperature: 300, turbulent_ke: 0.1}
        user_function_name: {velocity: boundary_layer_perturbation}
        # The amplitude, two wave numbers, the height of the waves, and the wind above them.
        user_function_parameters: {velocity: [1, 0.012566370614359, 0.012566370614359, 50, 8]}

    boundary_conditions:
      - periodic_boundary_condition: along_x
        target_name: [west, east]
      - periodic_boundary_condition: along_y
        target_name: [south, north]
      - abltop_boundary_condition: lid
        target_name: top
        abltop_user_data: {normal_temperature_gradient: -0.003}
      - wall_boundary_condition: land
        target_name: ground
        wall_user_data:
          abl_wall_function:
            roughness_height: 0.1
            reference_temperature: 300
            fluctuation_model: Moeng
            surface_heating_table:
              - [0, 0.05, 302, 1]  # From time 0, a flux of 0.05 K m/s from ground at 302 K.

    solution_options:
      turbulence_model: ksgs
      options:
        - source_terms:
            momentum: [buoyancy_boussinesq, EarthCoriolis, abl_forcing]
            turbulent_ke: rodi
        - user_constants:
            gravity: [0, 0, -9.81]
            reference_density: 1.2
            reference_temperature: 300
            latitude: 45
        - turbulent_prandtl: {enthalpy: 0.333}
        - hybrid_factor: {enthalpy: 1, turbulent_ke: 1}
        - limiter: {enthalpy: yes, turbulent_ke: yes}

    abl_forcing:
      momentum:
        type: computed
        heights: [90]
        velocity_x: [[0, 8]]
        velocity_y: [[0, 0]]
        velocity_z: [[0, 0]]

    boundary_layer_statistics:
      stats_output_file: boundary_layer.nc

    output:
      output_data_base_name: boundary_layer.e
      output_frequency: 100
      output_variables: [velocity, temperature, turbulent_ke, q_criterion]

Time_Integrators:
  - StandardTimeIntegrator:
      time_step: 2
      termination_step_count: 900
      second_order_accuracy: yes
