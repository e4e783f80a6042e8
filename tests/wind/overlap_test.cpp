// A force counts each piece of a surface once, however many side sets or grids have it.
#include <fmt/core.h>

#include "wind/runs.hpp"

namespace keel::test {
namespace {

/// A uniform stream at a pressure of 3 over the ground, and through a patch that lies on it.
std::string ground_deck(const Folder& folder) {
  return folder.write("ground.yaml", R"(linear_solvers:
  - {name: all, tolerance: 1e-10}
realms:
  - mesh: "generated:24x12|bbox:0,0,6,3|block:far|sideset:xXyY|names:in,out,ground,sides
      |and:23x14|bbox:1.93,0,4.11,1.4|block:near|sideset:yxXY|names:patch,rim,rim,rim"
    use_edges: yes
    equation_systems:
      max_iterations: 2
      decoupled_overset_solve: yes
      solver_system_specification: {velocity: all, pressure: all}
      systems:
        - LowMachEOM: {convergence_tolerance: 0}
    material_properties:
      target_name: all_blocks
      specifications:
        - {name: density, type: constant, value: 1}
        - {name: viscosity, type: constant, value: 0.1}
    initial_conditions:
      - {target_name: all_blocks, value: {velocity: [1, 0], pressure: 3}}
    boundary_conditions:
      - {inflow_boundary_condition: in, target_name: in, inflow_user_data: {velocity: [1, 0]}}
      - {open_boundary_condition: out, target_name: out, open_user_data: {pressure: 3}}
      - {symmetry_boundary_condition: slip, target_name: [ground, patch, sides]}
      - overset_boundary_condition: overlap
        overset_user_data:
          mesh_group:
            - {overset_name: far, mesh_parts: far}
            - {overset_name: near, mesh_parts: near, ovset_parts: rim}
Time_Integrators:
  - StandardTimeIntegrator: {time_step: 0.05, termination_step_count: 3}
)");
}

/// Asks for a force on each list of side sets, in the files 0.dat, 1.dat and so on.
Words forces_on(const Words& lists) {
  Words overrides;
  for (std::size_t n = 0; n < lists.size(); ++n) {
    overrides.push_back(
        in_realm(fmt::format("post_processing.{0}={{type: surface, output_file_name: {0}.dat, "
                             "target_name: [{1}]}}",
                             n, lists[n])));
  }
  return overrides;
}

/// The three forces and moments.
Numbers last_loads(const Folder& folder, int list) {
  const Numbers row = table_in(folder / fmt::format("{}.dat", list)).back();
  return {row.begin() + 1, row.begin() + 10};
}

constexpr int pressure_along_y = 1;
constexpr int friction_along_x = 3;
constexpr int moment_about_z = 8;

TEST(Overlap, OfAPatchThatSlidesOverTheGroundCountsOnce) {
  const Words sliding{in_realm(
      "mesh_motion.0={mesh_parts: near, motion: [{type: translation, velocity: [4.3, 0]}]}")};
  for (const int ranks : {1, 3}) {
    const Folder folder;
    summary_of(folder,
               Words{"run", ground_deck(folder)} + sliding + forces_on({"ground, patch", "ground"}),
               ranks);
    const std::vector<Numbers> rows = table_in(folder / "0.dat");

    ASSERT_EQ(rows.size(), 3U);
    // Each of the two seams is found to a 68th of half a cell.
    for (const Numbers& row : rows) EXPECT_NEAR(row[1 + pressure_along_y], -3 * 6, 3 * 0.25 / 68);
    EXPECT_NEAR(last_loads(folder, 0)[moment_about_z], -3 * 6 * 3, 0.01 * 3 * 6 * 3);
    EXPECT_NEAR(last_loads(folder, 1)[pressure_along_y], -3 * 6, 1e-9);
  }
}

TEST(Overlap, OfTrianglesAtAnAngleToQuadrilateralsCountsOnce) {
  const Folder folder;
  run_wind(
      folder, ground_deck(folder),
      forces_on({"ground, patch"}) +
          Words{in_realm("mesh=generated:16x8x16|bbox:-3,0,-3,3,3,3|block:far|sideset:xXyYzZ|names:"
                         "in,out,ground,sides,sides,sides"
                         "|and:12x8x12|bbox:-1.5,0,-1.5,1.5,1.9,1.5|tets|rotate:y,25|block:near"
                         "|sideset:yxXYzZ|names:patch,rim,rim,rim,rim,rim")});

  EXPECT_NEAR(last_loads(folder, 0)[pressure_along_y], -3 * 36, 1e-3 * 3 * 36);
}

TEST(Overlap, OfTwoMeshesOfACurvedWallIsLeftToTheFiner) {
  const Folder folder;
  run_wind(
      folder, ground_deck(folder),
      forces_on({"ground, patch", "patch"}) +
          Words{
              in_realm("mesh=generated:16x24|ring:1,4|block:far|sideset:xX|names:ground,out"
                       "|and:14x50|ring:1,2.6|block:near|sideset:xX|names:patch,rim"),
              in_realm("boundary_conditions.0={wall_boundary_condition: a, target_name: ground}"),
              in_realm("boundary_conditions.2={wall_boundary_condition: b, target_name: patch}")});

  EXPECT_GT(std::abs(last_loads(folder, 1)[friction_along_x]), 0.1);
  EXPECT_LT(largest_difference(last_loads(folder, 0), last_loads(folder, 1)), 1e-7);
}

TEST(Overlap, LeavesTheRoofOfABlockAndNotTheGroundBeneathIt) {
  // The faces are wider than the block is high. One background is finer than the block's grid.
  for (const int cells : {41, 55}) {
    const Folder folder;
    run_wind(
        folder, ground_deck(folder),
        forces_on({"ground, patch, block"}) +
            Words{
                steps(1),
                in_realm(fmt::format("mesh=generated:{}x23x1|bbox:0,0,0,6,3,2|block:far|sideset:"
                                     "xXyYzZ|names:in,out,ground,sides,sides,sides"
                                     "|and:8x4x1|bbox:1.5,0,0,2.5,0.5,2|block:near|sideset:xXyzZ|"
                                     "names:rim,block,patch,sides,sides"
                                     "|joined:8x8x1|bbox:1.5,0.5,0,2.5,1.5,2|block:near|sideset:"
                                     "xYzZ|names:rim,rim,sides,sides"
                                     "|joined:8x8x1|bbox:2.5,0.5,0,3.5,1.5,2|block:near|sideset:"
                                     "yYzZ|names:block,rim,sides,sides"
                                     "|joined:8x8x1|bbox:3.5,0.5,0,4.5,1.5,2|block:near|sideset:"
                                     "XYzZ|names:rim,rim,sides,sides"
                                     "|joined:8x4x1|bbox:3.5,0,0,4.5,0.5,2|block:near|sideset:"
                                     "xXyzZ|names:block,rim,patch,sides,sides",
                                     cells)),
                in_realm("initial_conditions.0.value.velocity=[0, 0]"),
                in_realm("boundary_conditions.0.inflow_user_data.velocity=[0, 0]"),
                in_realm("boundary_conditions.2.target_name=[ground, patch, block, sides]"),
                in_realm("boundary_conditions.3.overset_user_data.mesh_group.1.wall_parts=block")});

    EXPECT_NEAR(last_loads(folder, 0)[pressure_along_y], -3 * 6 * 2, 0.02) << cells;
  }
}

TEST(Overlap, OfTwoSideSetsStaysWithTheirBlockWhenAnotherTurns) {
  const Folder folder;
  run_wind(
      folder, channel_deck(folder),
      forces_on({"bottom", "bottom, again"}) +
          Words{
              in_realm(
                  "mesh=generated:24x8|bbox:0,0,3,1|sideset:xXyYy|names:left,right,bottom,top,again"
                  "|and:4x4|bbox:5,0,6,1|block:drum|sideset:xXyY|names:top,top,top,top"),
              in_realm("mesh_motion.0={mesh_parts: drum, motion: [{type: rotation, omega: 3, axis: "
                       "[0, 0, 1]}]}")});

  EXPECT_GT(last_loads(folder, 0)[friction_along_x], 1);
  EXPECT_LT(largest_difference(last_loads(folder, 0), last_loads(folder, 1)), 1e-6);
}

TEST(Overlap, OfTwoSideSetsOfAModelledWallHasTheModelsForceOnce) {
  const Folder folder;
  run_wind(folder, wind_example("boundary_layer"),
           small_boundary_layer() + forces_on({"ground", "field", "ground, field"}) +
               Words{steps(1), in_realm("mesh=generated:10x10x8|bbox:0,0,0,500,500,400|sideset:"
                                        "xXyYzZz|names:west,east,south,north,ground,top,field")});
  const double friction = last_loads(folder, 0)[friction_along_x];

  EXPECT_GT(friction, 1000);
  EXPECT_NEAR(last_loads(folder, 1)[friction_along_x], friction, 1e-9 * friction);
  EXPECT_NEAR(last_loads(folder, 2)[friction_along_x], friction, 1e-9 * friction);
}

}  // namespace
}  // namespace keel::test
