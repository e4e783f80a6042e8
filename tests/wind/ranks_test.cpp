// Meshes are read, shared out and written in slabs, with the same outcome on any number of ranks.
#include <fmt/core.h>

#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/exodus_writer.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

void expect_same_mesh(const wind::Mesh& a, const wind::Mesh& b) {
  EXPECT_TRUE(a.coordinates == b.coordinates);
  EXPECT_EQ(a.node_ids, b.node_ids);
  EXPECT_EQ(a.element_ids, b.element_ids);
  ASSERT_EQ(a.blocks.size(), b.blocks.size());
  for (std::size_t n = 0; n < a.blocks.size(); ++n) EXPECT_EQ(a.blocks[n].nodes, b.blocks[n].nodes);
  ASSERT_EQ(a.side_sets.size(), b.side_sets.size());
  for (std::size_t n = 0; n < a.side_sets.size(); ++n)
    EXPECT_TRUE(a.side_sets[n].sides == b.side_sets[n].sides);
}

void expect_same_results(const std::filesystem::path& a, const std::filesystem::path& b) {
  const wind::ExodusReader reader(a);
  expect_same_mesh(reader.mesh(), wind::ExodusReader(b).mesh());
  for (const std::string& name : reader.nodal_names())
    EXPECT_LT(largest_difference(nodal(a, name), nodal(b, name)), 1e-7) << name;
}

TEST(Portions, OfAGeneratedMeshMakeUpTheWhole) {
  const std::string recipe =
      "generated:3x2x2|pyramids|sideset:xyY|joined:2x2x2|offset:3,0,0|tets|sideset:Xz"
      "|and:2x5x1|ring:1,2|wedges|sideset:xX";
  const wind::Mesh whole = wind::generate_mesh(recipe, {});
  wind::Mesh joined = wind::outline_of(whole);
  for (int part = 0; part < 7; ++part) {
    const wind::Mesh portion = wind::generate_mesh(recipe, {}, {part, 7});
    const auto append = [](auto& to, const auto& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    append(joined.coordinates, portion.coordinates);
    for (std::size_t b = 0; b < whole.blocks.size(); ++b)
      append(joined.blocks[b].nodes, portion.blocks[b].nodes);
    for (std::size_t s = 0; s < whole.side_sets.size(); ++s)
      append(joined.side_sets[s].sides, portion.side_sets[s].sides);
  }

  EXPECT_EQ(whole.nodes(), 36 + 12 + 18 + 30);
  expect_same_mesh(joined, whole);
}

TEST(ManyRanks, CutTheSameHolesAndWriteTheSameFile) {
  const Words command =
      Words{"run", wind_example("cylinder")} + small_cylinder() +
      Words{steps(2),
            in_realm("output.output_variables=[velocity, pressure, iblank, iblank_cell]")};
  const Folder one;
  const Folder many;
  const auto alone = summary_of(one, command);
  const auto shared = summary_of(many, command, 16);

  EXPECT_EQ(shared["fringe_nodes"], alone["fringe_nodes"]);
  EXPECT_EQ(shared["hole_nodes"], alone["hole_nodes"]);
  expect_same_results(one / "cylinder.e", many / "cylinder.e");
  for (const char* name : {"vals_elem_var1eb1", "vals_elem_var1eb2"}) {
    EXPECT_EQ(wind::ExodusReader(one / "cylinder.e").read_record(name, 2),
              wind::ExodusReader(many / "cylinder.e").read_record(name, 2));
  }
}

TEST(ManyRanks, PairTheCornersOfATriplyPeriodicBoxAndSkipOtherBlocks) {
  const Words command{
      "run",
      wind_example("vortex"),
      steps(2),
      in_realm("output.output_frequency=1"),
      in_realm("mesh=generated:3x3x3|block:solid|and:7x6x3|bbox:0,0,0,2,2,1|tets|block:block_1"
               "|sideset:xXyYzZ|names:left,right,bottom,top,back,front"),
      in_realm(
          "boundary_conditions.2={periodic_boundary_condition: z, target_name: [front, back]}")};
  const Folder one;
  const Folder many;
  summary_of(one, command);
  summary_of(many, command, 5);

  expect_same_results(one / "vortex.e", many / "vortex.e");
}

TEST(ManyRanks, NeedNoMoreIterationsOrMemoryThanOneWithAsManyNodesEach) {
  const auto summary_with = [](int x, int y, int z) {
    return summary_of(
        Folder(),
        {"run", wind_example("vortex"), steps(1), in_realm("output.output_frequency=0"),
         "linear_solvers.0.tolerance=1e-6", in_realm("equation_systems.max_iterations=1"),
         in_realm(fmt::format("mesh=generated:{}x{}x{}|bbox:0,0,0,{},{},{}|sideset:xXyYzZ|names:"
                              "left,right,bottom,top,back,front",
                              30 * x, 30 * y, 30 * z, 2 * x, 2 * y, 2 * z)),
         in_realm(
             "boundary_conditions.2={periodic_boundary_condition: z, target_name: [back, front]}")},
        x * y * z);
  };
  const auto one = summary_with(1, 1, 1);
  const auto many = summary_with(4, 2, 2);

  EXPECT_LE(many["pressure_iterations"], one["pressure_iterations"].get<double>() + 1);
  // Ghosts add 21% to the nodes.
  EXPECT_LT(many["peak_device_bytes"], 1.21 * one["peak_device_bytes"].get<double>());
}

/// Writes the channel as channel.g.3.K, whose pieces have a pressure that is their nodes' x.
void write_pieces(const Folder& folder) {
  for (int k = 0; k < 3; ++k) {
    wind::Mesh piece = wind::generate_mesh(
        fmt::format("generated:4x4|bbox:{},0,{},1|sideset:xXyY|names:left,right,bottom,top", k,
                    k + 1),
        {});
    if (k > 0) piece.side_sets[0].sides.clear();
    if (k < 2) piece.side_sets[1].sides.clear();
    for (const wind::Vec3& node : piece.coordinates)
      piece.node_ids.push_back(std::lround(7 + 4 * node.x + 400 * node.y));
    const std::filesystem::path path = folder / fmt::format("channel.g.3.{}", k);
    wind::create_exodus(path, wind::MeshSlab(piece), piece.coordinates, {.nodal = {"p"}});
    wind::RecordWriter record(path, "time_step");
    record.write("time_whole", Numbers{0.5});
    record.write("vals_nod_var1",
                 wind::mapped(piece.coordinates, [](auto& node) { return node.x; }));
    record.finish(false);
  }
}

TEST(ManyRanks, JoinMorePiecesThanTheyAreOrFewer) {
  const Folder one;
  write_pieces(one);
  const Words command{"run", channel_deck(one), in_realm("mesh=channel.g"),
                      in_options("input_variables_from_file.pressure=p")};
  EXPECT_EQ(summary_of(one, command)["nodes"], 65);
  EXPECT_EQ(nodal(one / "channel.e", "pressure", 0),
            wind::mapped(nodes_in(one / "channel.e"), [](auto& node) { return node.x; }));

  for (const int ranks : {2, 5}) {
    const Folder many;
    summary_of(many, command, ranks);
    expect_same_results(one / "channel.e", many / "channel.e");
  }
}

TEST(ManyRanks, HoldThePressureOnceInEachClosedRegion) {
  const Folder one;
  const Folder many;
  const Words command{"run", channel_deck(one),
                      in_realm("mesh=generated:30x3|bbox:0,0,3,1|sideset:xXyY|names:a,b,c,d"
                               "|and:30x3|bbox:0,2,3,3|sideset:xXyY|names:e,f,g,h"),
                      in_realm("boundary_conditions=[{wall_boundary_condition: w, target_name: [a, "
                               "b, c, d, e, f, g, h]}]")};
  summary_of(one, command);
  summary_of(many, command, 6);

  EXPECT_EQ(nodal(many / "channel.e", "pressure")[0], 0);
  EXPECT_EQ(nodal(many / "channel.e", "pressure")[124], 0);
  expect_same_results(one / "channel.e", many / "channel.e");
}

}  // namespace
}  // namespace keel::test
