// The scheme against exact solutions.
#include <fmt/core.h>

#include "keel/wind/geometry.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

/// The rms error of u in Taylor's vortices, on a mesh bent by up to 4% of its width.
double vortex_error(int cells, const std::string& kind, const std::string& gradient) {
  const bool is_flat = kind.empty() || kind == "|tris";
  const Folder folder;
  Words overrides{
      in_realm(fmt::format(
          "mesh=generated:{0}x{0}{1}|distort:0.04{2}|sideset:xXyY{3}|names:left,right,bottom,top,"
          "back,front",
          cells, is_flat ? "|bbox:0,0,2,2" : fmt::format("x2|bbox:0,0,0,2,2,{}", 4.0 / cells), kind,
          is_flat ? "" : "zZ")),
      in_time(fmt::format("time_step={}", 0.2 / cells)),
      in_time("termination_time=0.1"),
      in_realm("output.output_frequency=0"),
      "linear_solvers.0.tolerance=1e-6",
      in_options(
          fmt::format("projected_nodal_gradient={{velocity: {0}, pressure: {0}}}", gradient))};
  if (!is_flat)
    overrides.push_back(in_realm(
        "boundary_conditions.2={periodic_boundary_condition: z, target_name: [back, front]}"));
  run_wind(folder, wind_example("vortex"), overrides);
  const std::vector<Numbers> errors = table_in(folder / "vortex_errors.dat");
  return errors[errors.size() - (is_flat ? 2 : 3)].back();
}

class VortexOn : public ::testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(VortexOn, ADistortedMeshConvergesAtSecondOrder) {
  const double coarse = vortex_error(20, GetParam().first, GetParam().second);
  const double fine = vortex_error(40, GetParam().first, GetParam().second);

  fmt::print("order {:.2f}, error {:.2e}\n", std::log2(coarse / fine), fine);
  EXPECT_GT(std::log2(coarse / fine), 1.85);
  EXPECT_LT(fine, 4e-3);
}

INSTANTIATE_TEST_SUITE_P(Wind, VortexOn,
                         ::testing::Values(std::pair("", "edge"), std::pair("", "element"),
                                           std::pair("|tris", "edge"),
                                           std::pair("|show", "element"),
                                           std::pair("|tets", "edge"), std::pair("|wedges", "edge"),
                                           std::pair("|pyramids", "element")));

TEST(ControlVolumes, AreClosedAndFillTheDomainForEveryKindOfElement) {
  for (const char* kind : {"show", "tets", "wedges", "pyramids"}) {
    wind::Settings settings{.fluid_blocks = {{"block_1"}}};
    for (int s = 1; s <= 6; ++s)
      settings.boundaries.push_back(
          {{{fmt::format("surface_{}", s)}}, {wind::Condition::Kind::wall}});
    const wind::Domain domain(
        wind::MeshSlab(wind::generate_mesh(
            fmt::format("generated:4x5x6|bbox:0,0,0,1,2,3|distort:0.05|sideset:xXyYzZ|{}", kind),
            {})),
        settings);
    const wind::Geometry geometry = wind::geometry_of(domain, false);

    EXPECT_NEAR(std::accumulate(geometry.volumes.begin(), geometry.volumes.end(), 0.0), 6, 1e-12)
        << kind;
    for (int point = 0; point < domain.owned; ++point) {
      wind::Vec3 sum{};
      for (const wind::Link& link : geometry.links[point]) sum += link.area;
      for (const wind::Patch& patch : geometry.patches[point]) sum += patch.area;
      ASSERT_LT(length(sum), 1e-14) << kind;
    }
  }
}

/// A square or a cube at a Reynolds number of 10, whose top moves.
Words cavity(const std::string& cells) {
  const bool is_flat = cells.ends_with("tris");
  return {
      in_realm(fmt::format("mesh=generated:{}|{}", cells,
                           is_flat ? "bbox:0,0,1,1|sideset:YxXy|names:lid,a,b,c"
                                   : "bbox:0,0,0,1,1,1|sideset:YxXyzZ|names:lid,a,b,c,d,e")),
      in_realm(fmt::format(
          "boundary_conditions=[{{wall_boundary_condition: a, target_name: lid, wall_user_data: "
          "{{velocity: [1, 0]}}}}, {{wall_boundary_condition: b, target_name: [a, b, c{}]}}]",
          is_flat ? "" : ", d, e")),
      in_realm("initial_conditions=[]"),
      in_realm("material_properties.specifications.1.value=0.2"),
      in_realm("output.output_frequency=0"),
      in_time("time_step=0.06"),
      "linear_solvers.0.tolerance=1e-6"};
}

TEST(Cavity, SettlesOnEveryKindOfElementByDefault) {
  for (const char* cells : {"12x12|tris", "6x6x6|tets", "6x6x6|wedges", "5x5x5|pyramids"}) {
    const Folder folder;
    const Numbers norms = run_wind(folder, channel_deck(folder),
                                   cavity(cells) + Words{steps(150)})["mean_system_norm"];

    EXPECT_LT(norms.back(), 1e-5 * norms[0]) << cells;
  }
}

TEST(Cavity, DoesNotFinishOnceItHasDiverged) {
  const Folder folder;
  const Words unstable{steps(600), in_time("time_step=0.03"),
                       in_options("projected_nodal_gradient.pressure=edge"),
                       in_options("hybrid_factor.velocity=1")};

  EXPECT_THAT(
      failure_of(Status::solution_failed, channel_deck(folder), cavity("16x16|tris") + unstable),
      HasSubstr("the flow has diverged"));
}

TEST(Channel, TakesHugeStepsTowardsASteadyFlow) {
  const Folder folder;
  run_wind(folder, channel_deck(folder),
           {in_realm("mesh=generated:24x20|bbox:0,0,6,1|sideset:xXyY|names:left,right,bottom,top"),
            steps(2), in_time("time_step=1e11"), in_realm("output.output_frequency=2")});

  EXPECT_THAT(nodal(folder / "channel.e", "velocity_x"), testing::Each(testing::Lt(10)));
}

TEST(Channel, DevelopsPoiseuillesFlow) {
  const Folder folder;
  run_wind(folder, channel_deck(folder),
           {in_realm("mesh=generated:24x20|bbox:0,0,6,1|sideset:xXyY|names:left,right,bottom,top"),
            steps(60), in_realm("output.output_frequency=60"), "linear_solvers.0.tolerance=1e-5"});
  const Numbers u = nodal(folder / "channel.e", "velocity_x");
  const Numbers p = nodal(folder / "channel.e", "pressure");
  const int middle = 10 * 25 + 14;

  EXPECT_NEAR(u[middle], 1.5, 0.006);
  EXPECT_NEAR((p[middle + 2] - p[middle - 2]) / 1.0, -12 * 0.5, 0.02);
  EXPECT_NEAR(nodal(folder / "channel.e", "vorticity_z")[5 * 25 + 14], -3, 0.01);
  EXPECT_NEAR(nodal(folder / "channel.e", "q_criterion")[5 * 25 + 14], 0, 1e-3);
  EXPECT_NEAR(nodal(folder / "channel.e", "tau_wall")[14], 3 * 0.95,
              0.01);  // The slope over the first cell.
}

TEST(Channel, CarriesCouettesFlowAndConductsHeatBetweenItsWalls) {
  const Folder folder;
  std::string deck = read_file(channel_deck(folder));
  const std::size_t first = deck.find("      - inflow_");
  deck.replace(first, deck.find("      - wall_") - first,
               "      - {periodic_boundary_condition: x, target_name: [left, right]}\n");
  run_wind(
      folder, folder.write("couette.yaml", deck),
      {in_realm(
           "mesh=generated:3x8|bbox:0,0,1,1|growth:1,1.2|sideset:xXyY|names:left,right,bottom,top"),
       in_realm("equation_systems.systems.Enthalpy.convergence_tolerance=0"),
       in_options("laminar_prandtl.enthalpy=0.5"),
       in_realm("boundary_conditions.1.wall_user_data.heat_flux=30"),
       in_realm("boundary_conditions.2.wall_user_data={velocity: [2, 0], temperature: 290}"),
       in_realm("post_processing.0={output_file_name: forces.dat, target_name: bottom, parameters: "
                "[0, 1]}"),
       in_time("time_step=10"), steps(14)});
  Numbers speeds;
  Numbers temperatures;
  for (const wind::Vec3& node : nodes_in(folder / "channel.e")) {
    speeds.push_back(2 * node.y);
    temperatures.push_back(290 + 30 / (0.5 / 0.5 * 10) * (1 - node.y));
  }
  const Numbers forces = table_in(folder / "forces.dat").back();

  EXPECT_LT(largest_difference(nodal(folder / "channel.e", "velocity_x"), speeds), 1e-9);
  EXPECT_LT(largest_difference(nodal(folder / "channel.e", "temperature"), temperatures), 1e-9);
  EXPECT_NEAR(forces[4], 0.5 * 2, 1e-8);
  EXPECT_NEAR(forces[9], 0.5 * 2, 1e-8);  // About a point 1 above the wall.
}

TEST(Pin, HoldsThePressureAtItsNode) {
  const Folder folder;
  run_wind(folder, wind_example("vortex"),
           {in_realm("solution_options.fix_pressure_at_node={value: 7, location: [0.5, 0.25]}"),
            steps(1), in_realm("output.output_frequency=1")});
  const Numbers pressure = nodal(folder / "vortex.e", "pressure");
  run_wind(folder, wind_example("vortex"), {steps(1), in_realm("output.output_frequency=1")});
  const Numbers free = nodal(folder / "vortex.e", "pressure");

  EXPECT_NEAR(pressure[8 * 65 + 16], 7, 1e-12);
  EXPECT_NEAR(pressure[0] - 7, free[0] - free[8 * 65 + 16], 1e-6);
}

TEST(AdaptiveStep, SettlesAtTheTargetCourantNumber) {
  const Folder folder;
  const auto summary = run_wind(
      folder, channel_deck(folder),
      {in_time("time_stepping_type=adaptive"), in_time("time_step=0.005"), steps(40),
       in_realm("time_step_control.target_courant=0.6"), in_realm("output.output_frequency=0")});

  EXPECT_NEAR(summary["courant_number"], 0.6, 0.005);
}

TEST(CentralAdvection, IsSolvedAtLargeCourantNumbers) {
  const auto summary = run_wind(
      Folder(), wind_example("vortex"),
      {in_realm("mesh=generated:32x32|bbox:0,0,2,2|sideset:xXyY|names:left,right,bottom,top"),
       in_time("time_step=1"), steps(1)});

  EXPECT_GT(summary["courant_number"], 16);
  EXPECT_LE(summary["velocity_worst_residual"], 1e-10);
}

TEST(Multigrid, NeedsHardlyMoreIterationsOnAMeshSixteenTimesAsLarge) {
  const auto iterations = [](int cells) -> double {
    return run_wind(
        Folder(), wind_example("vortex"),
        {in_realm(fmt::format(
             "mesh=generated:{0}x{0}|bbox:0,0,2,2|sideset:xXyY|names:left,right,bottom,top",
             cells)),
         steps(1), in_realm("output.output_frequency=0")})["pressure_iterations"];
  };
  const double few = iterations(50);

  EXPECT_LT(few, 14);
  EXPECT_LT(iterations(200), few + 3);
}

TEST(Multigrid, GivesUpSoonAtTheFloorOfRounding) {
  const auto summary = run_wind(
      Folder(), wind_example("plate"),
      {steps(0), in_realm("output.output_frequency=0"),
       in_realm(
           "mesh=generated:125x250|bbox:-0.33333,0,0,1|growth:1,1.04376|sideset:xyY|names:inlet,"
           "ahead,top_ahead"
           "|joined:500x250|bbox:0,0,2,1|growth:1,1.04376|sideset:XyY|names:outlet,plate,top")});

  EXPECT_GT(summary["ndtw_worst_residual"], 1e-10);
  EXPECT_LT(summary["ndtw_iterations"], 40);
}

TEST(WallDistance, IsExactBetweenParallelWalls) {
  const Folder folder;
  run_wind(folder, channel_deck(folder),
           {in_realm("equation_systems.systems.WallDistance.convergence_tolerance=0"),
            in_realm("output.output_variables=[minimum_distance_to_wall]"), steps(0)});
  Numbers expected;
  for (const wind::Vec3& node : nodes_in(folder / "channel.e"))
    expected.push_back(std::max(std::min(node.y, 1 - node.y), 1.0 / 32));

  EXPECT_LT(largest_difference(nodal(folder / "channel.e", "minimum_distance_to_wall"), expected),
            1e-8);
}

TEST(LongFlatPlate, HasTheSkinFrictionOfNasasSolutions) {
  const Folder folder;
  run_wind(folder, wind_example("plate"), {});
  const std::vector<Numbers> probes = table_in(folder / "plate_friction_0.dat");
  const double friction = 2 * probes[probes.size() - 2].back();
  const double drag = table_in(folder / "plate_forces.dat").back()[4];

  fmt::print("skin friction {}, drag coefficient {}\n", friction, drag);
  EXPECT_NEAR(friction / 2.69085e-3, 1, 0.03);
  EXPECT_NEAR(drag / 2.85332e-3, 1, 0.03);
}

}  // namespace
}  // namespace keel::test
