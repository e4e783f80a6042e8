#include <fmt/core.h>

#include "keel/wind/motion.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

/// A patch without a body, in a stream that nothing disturbs.
std::string patch_deck(const Folder& folder) {
  std::string deck = read_file(wind_example("cylinder"));
  const auto cut = [&](const std::string& from, const std::string& to) {
    deck.erase(deck.find(from), deck.find(to) - deck.find(from));
  };
  cut("      - wall_boundary_condition", "      - overset_boundary_condition");
  cut("    post_processing", "    output:");
  cut("wall_parts", "ovset_parts");
  return folder.write("patch.yaml", deck);
}

TEST(Overset, AUniformStreamPassesThroughARotatingPatchUnchanged) {
  const Words flat{
      in_realm(
          "mesh=generated:14x14|bbox:-1,-1,1,1|distort:0.04|block:ring|sideset:xXyY|names:a,b,c,d"
          "|and:20x16|bbox:-2.5,-2,2.5,2|block:background|sideset:xXyY|names:inlet,outlet,bottom,"
          "top"),
      in_realm("boundary_conditions.3.overset_user_data.mesh_group.0.ovset_parts=[a, b, c, d]")};
  const Words solid{
      in_realm("mesh=generated:9x9x9|bbox:-1,-1,-1,1,1,1|distort:0.03|tets|block:ring|sideset:"
               "xXyYzZ|names:a,b,c,d,e,f"
               "|and:12x10x10|bbox:-2.5,-2,-2,2.5,2,2|block:background|sideset:xXyYzZ|names:inlet,"
               "outlet,bottom,top,back,front"),
      in_realm(
          "boundary_conditions.3.overset_user_data.mesh_group.0.ovset_parts=[a, b, c, d, e, f]"),
      in_realm("boundary_conditions.2.target_name=[bottom, top, back, front]"),
      in_realm("mesh_motion.0.motion.0.axis=[1, 2, 3]")};
  for (const Words& mesh : {flat, solid}) {
    const Folder folder;
    const auto summary =
        run_wind(folder, patch_deck(folder),
                 mesh + Words{steps(10), in_realm("output.output_frequency=10"),
                              in_realm("equation_systems.max_iterations=2"),
                              in_realm("mesh_motion.0.motion.1={type: oscillation, amplitude: 0.1, "
                                       "period: 0.5, direction: [1, 1]}")});

    EXPECT_GT(summary["fringe_nodes"], 100);
    EXPECT_LT(largest_difference(nodal(folder / "cylinder.e", "velocity_x"), 1), 1e-11);
    EXPECT_LT(largest_difference(nodal(folder / "cylinder.e", "velocity_y"), 0), 1e-11);
    EXPECT_LT(largest_difference(nodal(folder / "cylinder.e", "pressure"), 0), 1e-10);
  }
}

TEST(Overset, CutsTheHoleWhereTheBodyIsAndTurnsItsWall) {
  const Folder folder;
  run_wind(folder, wind_example("cylinder"),
           small_cylinder() +
               Words{steps(10),
                     in_realm("mesh_motion.0.motion.1={type: translation, velocity: [0, 1.7]}")});
  const std::vector<wind::Vec3> nodes = nodes_in(folder / "cylinder.e");
  const Numbers iblank = nodal(folder / "cylinder.e", "iblank");

  for (std::size_t n = 13 * 32; n < nodes.size(); ++n) {
    const double radius = std::hypot(nodes[n].x, nodes[n].y - 0.34);
    if (radius < 0.49 || radius > 0.5) {
      ASSERT_EQ(iblank[n] == 0, radius < 0.5) << radius;
    }
    if (radius > 2) {
      ASSERT_EQ(iblank[n], 1);
    }
  }
  EXPECT_NEAR(nodal(folder / "cylinder.e", "mesh_displacement_x")[0], 0.5 * std::cos(0.4) - 0.5,
              1e-12);
  EXPECT_NEAR(nodal(folder / "cylinder.e", "velocity_x")[0], -std::sin(0.4), 1e-12);
  EXPECT_NEAR(nodal(folder / "cylinder.e", "velocity_y")[0], std::cos(0.4) + 1.7, 1e-12);
}

TEST(Overset, LeavesHolesOutOfNorms) {
  const Folder folder;
  run_wind(
      folder, wind_example("cylinder"),
      small_cylinder() +
          Words{steps(1), in_realm("solution_norm={file_name: errors.dat, dof_user_function_pair: "
                                   "[[velocity, convecting_taylor_vortex]]}")});
  const Numbers iblank = nodal(folder / "cylinder.e", "iblank");
  const auto holes = std::count(iblank.begin(), iblank.end(), 0);
  const Numbers row = table_in(folder / "errors.dat").back();

  EXPECT_GT(holes, 0);
  EXPECT_EQ(row[row.size() - 4], std::ssize(iblank) - holes);
}

TEST(Overset, ProbesTheAverageOfAFixedPlaceWithinATurningGrid) {
  const Folder folder;
  run_wind(
      folder, wind_example("cylinder"),
      small_cylinder() +
          Words{steps(40), in_realm("output.output_frequency=0"), "linear_solvers.0.tolerance=1e-6",
                in_realm("turbulence_averaging.specifications.0={name: a, "
                         "reynolds_averaged_variables: [velocity]}"),
                in_realm("data_probes={output_frequency: 1, specifications: [{output_variables: "
                         "[{field_name: velocity}, {field_name: velocity_ra_a}], "
                         "line_of_site_specifications: "
                         "[{name: p, number_of_points: 2, tail_coordinates: [0.55, 0], "
                         "tip_coordinates: [1, 0]}]}]}")});
  const std::vector<Numbers> rows = table_in(folder / "p_0.dat");
  double mean = 0;
  for (std::size_t n = 1; n < rows.size(); n += 2) mean += rows[n][3] / 40;

  ASSERT_EQ(rows.size(), 80U);
  EXPECT_NEAR(rows[79][5], mean, 0.03);
  // Beside the body the background has a hole.
  EXPECT_TRUE(std::isfinite(rows[78][3]));
  EXPECT_TRUE(std::isnan(rows[78][5]));
}

TEST(Overset, StaysStableWithAnOddNumberOfIterations) {
  const Numbers norms =
      run_wind(Folder(), wind_example("cylinder"),
               small_cylinder() + Words{steps(60), in_realm("equation_systems.max_iterations=3"),
                                        in_realm("output.output_frequency=0"),
                                        "linear_solvers.0.tolerance=1e-5"})["mean_system_norm"];

  EXPECT_LT(norms.back(), 0.1 * norms.front());
}

TEST(Overset, MeasuresTheDistanceToTheWallsOfAllGrids) {
  const Folder folder;
  run_wind(
      folder, wind_example("cylinder"),
      small_cylinder() +
          Words{steps(1), in_realm("equation_systems.systems.WallDistance.convergence_tolerance=0"),
                in_realm("output.output_variables=[minimum_distance_to_wall]")});
  const Numbers distance = nodal(folder / "cylinder.e", "minimum_distance_to_wall");

  EXPECT_NEAR(distance.back(), std::hypot(7, 4.5) - 0.5, 0.003);
  EXPECT_NEAR(distance[12], 1.5, 1e-12);
}

TEST(Overset, MeasuresTheDistanceToPeriodicImagesOfWalls) {
  const Folder folder;
  std::string deck = read_file(wind_example("cylinder"));
  deck.erase(deck.find("      - symmetry"),
             deck.find("      - wall") - deck.find("      - symmetry"));
  run_wind(
      folder, folder.write("array.yaml", deck),
      small_cylinder() +
          Words{steps(1), in_realm("equation_systems.systems.WallDistance.convergence_tolerance=0"),
                in_realm("boundary_conditions.0={periodic_boundary_condition: x, target_name: "
                         "[inlet, outlet]}"),
                in_realm("boundary_conditions.1={periodic_boundary_condition: y, target_name: "
                         "[bottom, top]}"),
                in_realm("mesh_transformation.0={mesh_parts: ring, motion: [{type: translation, "
                         "displacement: [-2, 2]}]}"),
                in_realm("mesh_motion=[]"),
                in_realm("output.output_variables=[minimum_distance_to_wall]")});
  const std::vector<wind::Vec3> nodes = nodes_in(folder / "cylinder.e");
  const Numbers distance = nodal(folder / "cylinder.e", "minimum_distance_to_wall");

  for (std::size_t n = 13 * 32; n < nodes.size(); ++n) {
    const double radius =
        std::hypot(std::remainder(nodes[n].x + 2, 12), std::remainder(nodes[n].y - 2, 9));
    ASSERT_NEAR(distance[n], std::abs(radius - 0.5), 0.003) << n;
  }
}

TEST(Overset, NamesAFringeNodeThatHasNoDonor) {
  const std::string at_start = failure_of(
      Status::bad_input, wind_example("cylinder"),
      small_cylinder() + Words{in_realm("mesh_transformation.0={mesh_parts: ring, motion: [{type: "
                                        "translation, displacement: [5.01, 0]}]}")});
  const std::string later =
      failure_of(Status::solution_failed, wind_example("cylinder"),
                 small_cylinder() + Words{in_realm("mesh_motion.0.motion.1={type: translation, "
                                                   "displacement: [0, 3], start_time: 0.05}")});

  EXPECT_THAT(at_start, HasSubstr("1 fringe nodes have no donor; one is at (7.01, 0, 0), on the "
                                  "outer boundary of the grid \"near\""));
  EXPECT_THAT(later, HasSubstr("at time 0.06"));
}

TEST(Overset, StaysStableWhenStepsEndEarly) {
  const auto forces_with = [](const Words& overrides) {
    const Folder folder;
    run_wind(folder, wind_example("cylinder"), small_cylinder() + Words{steps(6)} + overrides);
    return table_in(folder / "cylinder_forces.dat");
  };

  // Such a tolerance is met after one iteration, but it takes two for an even number of solves.
  EXPECT_EQ(
      forces_with({in_realm("equation_systems.max_iterations=4"),
                   in_realm("equation_systems.systems.LowMachEOM.convergence_tolerance=1e9")}),
      forces_with({}));
}

TEST(Motion, LeavesAStillWallItsOwnVelocity) {
  const Folder folder;
  run_wind(
      folder, wind_example("cylinder"),
      small_cylinder() +
          Words{steps(2),
                in_realm("boundary_conditions.2={wall_boundary_condition: ground, target_name: "
                         "[bottom, top], wall_user_data: {velocity: [1, 0]}}")});
  const std::vector<wind::Vec3> nodes = nodes_in(folder / "cylinder.e");
  const Numbers velocity = nodal(folder / "cylinder.e", "velocity_x");
  Numbers on_walls;
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    if (std::abs(nodes[n].y) > 4.499) on_walls.push_back(velocity[n]);
  }

  EXPECT_LT(largest_difference(on_walls, 1), 1e-9);
  EXPECT_THAT(
      failure_of(Status::bad_input, wind_example("cylinder"),
                 small_cylinder() +
                     Words{in_realm("boundary_conditions.3.wall_user_data.velocity=[1, 0]")}),
      HasSubstr("the wall cylinder has a velocity, but mesh_motion moves it"));
}

TEST(Motion, GivesTheDerivativeOfThePositionAsTheVelocity) {
  using Kind = wind::Movement::Kind;
  const wind::Body body{{},
                        {{.direction = {0.6, 0, 0.8}, .centre = {1, 2, 3}, .omega = 2},
                         {.kind = Kind::oscillation,
                          .direction = {0, 1, 0},
                          .amplitudes = {0.3, 0.1},
                          .periods = {2, 0.7}},
                         {.direction = {0, 1, 0}, .centre = {-1, 0, 1}, .omega = -0.7}}};
  const wind::Vec3 node{0.3, -0.4, 2};
  const wind::Vec3 slope =
      5e5 * (body.pose_at(1 + 1e-6).placed(node) - body.pose_at(1 - 1e-6).placed(node));

  EXPECT_LT(length(body.pose_at(1).velocity_at(body.pose_at(1).placed(node)) - slope), 1e-8);
}

// Stojkovic, Breuer and Durst, Phys. Fluids 14, 3160 (2002).
TEST(LongRotatingCylinder, HasThePublishedLiftDragAndStrouhalNumber) {
  const Folder folder;
  run_wind(folder, wind_example("cylinder"), {in_realm("output.output_frequency=0")});
  std::vector<Numbers> rows = table_in(folder / "cylinder_forces.dat");
  std::erase_if(rows, [](const Numbers& row) { return row[0] < 85; });
  const auto lift = [&](std::size_t i) { return -2 * (rows[i][2] + rows[i][5]); };
  double middle = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    middle += lift(i) / static_cast<double>(rows.size());
  std::vector<std::size_t> rises;
  for (std::size_t i = 50; i < rows.size(); ++i) {
    if (lift(i - 1) < middle && lift(i) >= middle && (rises.empty() || i > rises.back() + 200) &&
        lift(i - 50) < middle)
      rises.push_back(i);
  }
  ASSERT_GE(rises.size(), 4U);
  double mean_lift = 0;
  double mean_drag = 0;
  for (std::size_t i = rises.front(); i < rises.back(); ++i) {
    mean_lift += lift(i) / static_cast<double>(rises.back() - rises.front());
    mean_drag += 2 * (rows[i][1] + rows[i][4]) / static_cast<double>(rises.back() - rises.front());
  }
  const double strouhal =
      static_cast<double>(rises.size() - 1) / (rows[rises.back()][0] - rows[rises.front()][0]);

  fmt::print("lift {}, drag {}, Strouhal number {}\n", mean_lift, mean_drag, strouhal);
  EXPECT_NEAR(mean_lift / 2.504, 1, 0.05);
  EXPECT_NEAR(mean_drag / 1.108, 1, 0.05);
  EXPECT_NEAR(strouhal / 0.1658, 1, 0.05);
}

}  // namespace
}  // namespace keel::test
