#include "keel/runtime/device.hpp"
#include "keel/wind/engine.hpp"

namespace keel::wind {
namespace {

constexpr const char* vortex_deck = R"(
linear_solvers: [{name: all, tolerance: 1e-8}]
realms:
  - use_edges: yes
    equation_systems:
      max_iterations: 2
      solver_system_specification: {velocity: all, pressure: all}
      systems: [{LowMachEOM: {convergence_tolerance: 0}}]
    material_properties:
      target_name: block_1
      specifications:
        - {name: density, type: constant, value: 1}
        - {name: viscosity, type: constant, value: 0.000625}
    initial_conditions:
      - {target_name: block_1, user_function_name: {velocity: TaylorGreen, pressure: TaylorGreen}}
    boundary_conditions:
      - {periodic_boundary_condition: x, target_name: [surface_1, surface_2]}
      - {periodic_boundary_condition: y, target_name: [surface_3, surface_4]}
      - {periodic_boundary_condition: z, target_name: [surface_5, surface_6]}
Time_Integrators:
  - StandardTimeIntegrator: {time_step: 0.02, termination_step_count: 5, second_order_accuracy: yes}
)";

}  // namespace

std::vector<BenchCase> bench_cases() {
  const std::string cells = device().is_gpu ? "96x96x96" : "40x40x40";
  const std::string box =
      "|bbox:0,0,0,6.283185307179586,6.283185307179586,6.283185307179586|sideset:xXyYzZ";
  return {deck_case("Taylor-Green vortex, " + cells, run, vortex_deck,
                    {"realms.0.mesh=generated:" + cells + box})};
}

}  // namespace keel::wind
