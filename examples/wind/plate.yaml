# A turbulent boundary layer on a flat plate, by the SST model, at a Reynolds number of 5e6 per unit length.
# Twice tau_wall in plate_friction_0.dat is the skin friction coefficient.
linear_solvers:
  - name: all
    tolerance: 1e-4

realms:
  - name: fluid
    mesh: "generated:24x96|bbox:-0.33333,0,0,1|growth:0.9,1.118|sideset:xyY|names:inlet,ahead,top_ahead
      |joined:112x96|bbox:0,0,2,1|growth:1.024,1.118|sideset:XyY|names:outlet,plate,top"
    use_edges: yes

    equation_systems:
      max_iterations: 2
      solver_system_specification:
        {velocity: all, pressure: all, turbulent_ke: all, specific_dissipation_rate: all, ndtw: all}
      systems:
        - WallDistance: {convergence_tolerance: 1e-8}
        - LowMachEOM: {convergence_tolerance: 1e-8}
        - ShearStressTransport: {convergence_tolerance: 1e-8}

    material_properties:
      target_name: all_blocks
      specifications:
        - {name: density, type: constant, value: 1}
        - {name: viscosity, type: constant, value: 2e-7}

    initial_conditions:
      - target_name: all_blocks
        value: &stream {velocity: [1, 0], turbulent_ke: 2.25e-7, specific_dissipation_rate: 125}

    boundary_conditions:
      - inflow_boundary_condition: in
        target_name: inlet
        inflow_user_data: *stream
      - open_boundary_condition: out
        target_name: [outlet, top_ahead, top]
        open_user_data: *stream
      - symmetry_boundary_condition: upstream
        target_name: ahead
      - wall_boundary_condition: surface
        target_name: plate

    solution_options:
      turbulence_model: sst
      projected_timescale_type: momentum_diag_inv
      options:
        - hybrid_factor: {velocity: 1, turbulent_ke: 1, specific_dissipation_rate: 1}
        - limiter: {velocity: yes, turbulent_ke: yes, specific_dissipation_rate: yes}
        - relaxation_factor: {velocity: 0.9, pressure: 0.3, turbulent_ke: 0.9, specific_dissipation_rate: 0.9}
        - turbulence_model_constants: {SDRWallFactor: 0.625}  # Menter's 60 nu / (beta y^2).

    data_probes:
      output_frequency: 100
      specifications:
        - line_of_site_specifications:
            - name: plate_friction
              number_of_points: 2
              tail_coordinates: [0.970084, 0]
              tip_coordinates: [1.90334, 0]
          output_variables:
            - {field_name: tau_wall}

    post_processing:
      - type: surface
        physics: surface_force_and_moment
        output_file_name: plate_forces.dat
        frequency: 100
        target_name: plate

    output:
      output_data_base_name: plate.e
      output_frequency: 200
      output_variables: [velocity, pressure, turbulent_viscosity, minimum_distance_to_wall, tau_wall]

Time_Integrators:
  - StandardTimeIntegrator:
      time_step: 0.01
      termination_step_count: 600
