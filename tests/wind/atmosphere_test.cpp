// The models of the boundary layer, on states whose answers are known.
#include <fmt/core.h>

#include "keel/output/netcdf.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

constexpr const char* ground = "boundary_conditions.3.wall_user_data.abl_wall_function.";

Numbers statistic(const Folder& folder, const std::string& name) {
  const Netcdf file(folder / "boundary_layer.nc");
  return file.read(file.find_variable(name).value());
}

/// A wind of 8 m/s along x at every height, over a ground with the given row of surface heating.
Words uniform_wind(const std::string& heating) {
  return small_boundary_layer() +
         Words{
             in_realm("initial_conditions.1={target_name: block_1, value: {velocity: [8, 0, 0]}}"),
             in_realm(ground + ("surface_heating_table=[" + heating + "]"))};
}

/// The speed at 50 m that goes with a friction velocity and a heat flux.
double speed_by_similarity(double friction_velocity, double flux) {
  const double stability = -50 * 0.41 * 9.81 * flux / (300 * std::pow(friction_velocity, 3));
  const double x = std::pow(1 - 16 * stability, 0.25);
  const double correction =
      stability >= 0 ? -5 * stability
                     : std::log((1 + x * x) * (1 + x) * (1 + x) / 8) - 2 * std::atan(x) + M_PI / 2;
  return friction_velocity / 0.41 * (std::log(50 / 0.1) - correction);
}

TEST(WallModel, ObeysTheSimilarityLawInNeutralStableAndUnstableAir) {
  for (const double flux : {0.0, -0.01, 0.2}) {
    const Folder folder;
    run_wind(folder, wind_example("boundary_layer"),
             uniform_wind(fmt::format("[0, {}, 300, 1]", flux)) + Words{steps(0)});

    EXPECT_NEAR(speed_by_similarity(statistic(folder, "utau")[0], flux), 8, 1e-7) << flux;
  }
}

TEST(WallModel, FindsTheFluxFromASurfaceTemperature) {
  const Folder folder;
  run_wind(folder, wind_example("boundary_layer"),
           uniform_wind("[0, 0, 303, 2]") +
               Words{steps(0), in_realm("output.output_variables=[wall_model_heat]")});
  const double friction_velocity = statistic(folder, "utau")[0];
  const double flux =
      nodal(folder / "boundary_layer.e", "wall_model_heat")[0] / (50 * 50 * 1.2 * 1005);

  EXPECT_NEAR(flux, 3 * friction_velocity * friction_velocity / 8, 1e-9);
  EXPECT_NEAR(speed_by_similarity(friction_velocity, flux), 8, 1e-7);
}

TEST(WallModel, GivesTheForceAndShearThatItApplies) {
  const Folder folder;
  run_wind(
      folder, wind_example("boundary_layer"),
      uniform_wind("[0, 0, 300, 1]") +
          Words{steps(1), in_realm("output.output_variables=[tau_wall]"),
                in_realm("post_processing.0={type: surface, physics: surface_force_and_moment, "
                         "output_file_name: forces.dat, target_name: ground}")});
  const double stress = 1.2 * std::pow(statistic(folder, "utau").back(), 2);
  const Numbers force = table_in(folder / "forces.dat").back();

  EXPECT_NEAR(nodal(folder / "boundary_layer.e", "tau_wall")[0], stress, 1e-3 * stress);
  EXPECT_NEAR(force[4] / (500 * 500), stress, 1e-3 * stress);
}

TEST(WallModel, TakesEachOversetGridsWindAtItsOwnHeight) {
  const Folder folder;
  run_wind(
      folder, wind_example("boundary_layer"),
      uniform_wind("[0, 0, 300, 1]") +
          Words{steps(0), in_realm("output.output_variables=[tau_wall]"),
                in_realm("mesh=generated:10x10x8|bbox:0,0,0,500,500,400|sideset:xXyYzZ|names:west,"
                         "east,south,north,ground,top"
                         "|and:10x10x20|bbox:130,130,0,370,370,200|block:patch|sideset:zxXyYZ|"
                         "names:ground,rim,rim,rim,rim,rim"),
                in_realm("material_properties.target_name=all_blocks"),
                in_realm("initial_conditions.0.target_name=all_blocks"),
                in_realm("initial_conditions.1={target_name: all_blocks, user_function_name: "
                         "{velocity: wind_energy_power_law}, "
                         "user_function_parameters: {velocity: [2, 0, 50, 0.2, 8, 0, 0, 0, 99]}}"),
                in_realm("equation_systems.decoupled_overset_solve=yes"),
                in_realm("boundary_conditions.4={overset_boundary_condition: o, overset_user_data: "
                         "{mesh_group: "
                         "[{mesh_parts: patch, ovset_parts: rim}, {mesh_parts: block_1}]}}")});
  const Numbers stress = nodal(folder / "boundary_layer.e", "tau_wall");
  const auto by_log_law = [](double height) {
    return 1.2 * std::pow(0.41 * 8 * std::pow(height / 50, 0.2) / std::log(height / 0.1), 2);
  };

  EXPECT_EQ(statistic(folder, "heights").size(), 9U);
  EXPECT_NEAR(stress[0] / by_log_law(50), 1, 0.01);
  EXPECT_NEAR(stress[11 * 11 * 9 + 5 * 11 + 5] / by_log_law(10), 1, 1e-6);
}

TEST(BoundaryLayer, GainsTheHeatThatTheGroundGives) {
  const Folder folder;
  run_wind(
      folder, wind_example("boundary_layer"),
      small_boundary_layer() +
          Words{steps(5), in_realm(ground + std::string("fluctuation_model=Schumann")),
                in_realm("boundary_conditions.2.abltop_user_data.normal_temperature_gradient=0")});
  const Numbers temperature = statistic(folder, "temperature");
  double heat = 0;
  for (int plane = 0; plane <= 8; ++plane)
    heat += (temperature[5 * 9 + plane] - 300) * (plane % 8 == 0 ? 25 : 50);

  EXPECT_NEAR(heat, 0.05 * 10,
              2e-3);  // The plane mean that fluctuations start from lags by a step.
}

TEST(BoundaryLayer, IsDrivenToTheTargetWindAndTurnedByTheEarth) {
  const Folder folder;
  run_wind(folder, wind_example("boundary_layer"),
           uniform_wind("[0, 0, 300, 1]") +
               Words{steps(1), in_realm("abl_forcing.output_frequency=1"),
                     in_realm("abl_forcing.momentum.heights=[200]"),
                     in_realm("abl_forcing.momentum.velocity_x=[[0, 8], [4, 10]]")});
  const Numbers velocity = statistic(folder, "velocity");
  const int plane = 3 * (9 + 5);

  EXPECT_NEAR(table_in(folder / "abl_Ux_sources.dat").back()[1], (9.0 - 8) / 2, 1e-9);
  EXPECT_NEAR(velocity[plane], 9, 1e-5);
  EXPECT_NEAR(velocity[plane + 1], -2 * 7.2921159e-5 * std::sqrt(0.5) * 9 * 2, 1e-6);
}

TEST(Statistics, AreTheMeansOfTheResults) {
  const Folder folder;
  run_wind(folder, wind_example("boundary_layer"),
           small_boundary_layer() +
               Words{steps(2), in_realm("boundary_layer_statistics.output_frequency=2")});
  const Numbers u = nodal(folder / "boundary_layer.e", "velocity_x");
  double mean = 0;
  double mean_square = 0;
  for (int k = 0; k < 100; ++k) {
    const double value = u[121 + k / 10 * 11 + k % 10];
    mean += value / 100;
    mean_square += value * value / 100;
  }
  const Numbers history = statistic(folder, "velocity");

  EXPECT_NEAR(history[3 * (2 * 9 + 1)], mean, 1e-12);
  EXPECT_NEAR(statistic(folder, "resolved_stress")[6 * (2 * 9 + 1)], mean_square - mean * mean,
              1e-11);
  EXPECT_NEAR(statistic(folder, "velocity_tavg")[3 * (2 * 9 + 1)],
              (history[3 * (9 + 1)] + mean) / 2, 1e-12);
  EXPECT_NEAR(table_in(folder / "abl_velocity_stats.dat")[1][4], mean, 1e-8);
}

TEST(Smagorinsky, GivesItsViscosityInAShear) {
  const Folder folder;
  run_wind(folder, channel_deck(folder),
           {in_realm("solution_options.turbulence_model=smagorinsky"), steps(0),
            in_realm("output.output_variables=[turbulent_viscosity]"),
            in_realm("initial_conditions.0={target_name: all_blocks, "
                     "user_function_name: {velocity: wind_energy_power_law}, "
                     "user_function_parameters: {velocity: [1, 0, 1, 1, 3, 0, 0, 0, 9]}}")});

  EXPECT_NEAR(nodal(folder / "channel.e", "turbulent_viscosity")[4 * 25 + 12],
              2 * std::pow(0.17 / 8, 2) * 3, 1e-14);
}

}  // namespace
}  // namespace keel::test
