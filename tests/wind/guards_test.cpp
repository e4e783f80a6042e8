// Each way in which a mesh and a deck can fail to go together.
#include "keel/wind/exodus_writer.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

class WindGuards : public ::testing::Test {
 protected:
  std::string refusal(const Words& overrides) const {
    return failure_of(Status::bad_input, deck, overrides);
  }

  /// Writes the channel's mesh, after a change, and returns the override that names it.
  Words changed_mesh(const std::function<void(wind::Mesh&)>& change) const {
    wind::Mesh mesh = wind::generate_mesh(
        "generated:6x4|bbox:0,0,3,1|sideset:xXyY|names:left,right,bottom,top", {});
    change(mesh);
    wind::create_exodus(folder / "mesh.g", wind::MeshSlab(mesh), mesh.coordinates, {});
    return {in_realm("mesh=mesh.g")};
  }

  Folder folder;
  std::string deck = channel_deck(folder);
};

TEST_F(WindGuards, AMissingPartIsRefusedWithThoseThatTheMeshHas) {
  const std::string report = refusal({in_realm("boundary_conditions.2.target_name=botom")});

  EXPECT_THAT(report, HasSubstr("has no side set \"botom\""));
  EXPECT_THAT(report, HasSubstr("Did you mean \"bottom\"? It has: left, right, bottom, top."));
  EXPECT_THAT(refusal({in_realm("material_properties.target_name=air")}),
              HasSubstr("It has: block_1."));
}

TEST_F(WindGuards, AnInvertedElementIsNamed) {
  const Words mesh = changed_mesh(
      [](wind::Mesh& m) { std::swap(m.blocks[0].nodes[4 * 8 + 1], m.blocks[0].nodes[4 * 8 + 3]); });

  EXPECT_THAT(refusal(mesh), HasSubstr("element 9 of block_1, at (1.25, 0.375, 0), is inverted"));
}

TEST_F(WindGuards, EachExposedFaceNeedsOneCondition) {
  const std::string bare =
      refusal(changed_mesh([](wind::Mesh& m) { m.side_sets[3].sides.pop_back(); }));

  EXPECT_THAT(
      bare,
      HasSubstr("1 exposed faces have no boundary condition; the first is side 3 of element 24"));
  EXPECT_THAT(refusal({in_realm("boundary_conditions.3.target_name=[top, bottom]")}),
              HasSubstr("has two boundary conditions"));
  EXPECT_THAT(refusal(changed_mesh([](wind::Mesh& m) { m.side_sets[3].sides.push_back({0, 2}); })),
              HasSubstr("top is not on the boundary"));
}

TEST_F(WindGuards, PeriodicNodesMustMatch) {
  const Words mesh = changed_mesh([](wind::Mesh& m) { m.coordinates[13].y += 0.01; });

  EXPECT_THAT(failure_of(Status::bad_input, wind_example("vortex"),
                         {in_realm("mesh=" + (folder / "mesh.g").string())}),
              HasSubstr("the node at (3, 0.26, 0) on right has no periodic image on left"));
  EXPECT_EQ(run_wind(folder, deck, mesh)["steps"], 2);
}

TEST_F(WindGuards, ADamagedMeshIsRefused) {
  EXPECT_THAT(refusal(changed_mesh([](wind::Mesh& m) { m.blocks[0].nodes[5] = 99; })),
              HasSubstr("entry 6 of connect1 is 100, outside 1 to 35"));
  EXPECT_THAT(refusal(changed_mesh([](wind::Mesh& m) { m.coordinates[2].x = NAN; })),
              HasSubstr("node 3 is at nan"));
  EXPECT_THAT(refusal(changed_mesh([](wind::Mesh& m) { m.side_sets[0].sides[0].side = 5; })),
              HasSubstr("left names side 6 of element 1"));
  const Words mesh = changed_mesh([](wind::Mesh& /*mesh*/) {});
  folder.write("mesh.g", read_file(folder / "mesh.g").substr(0, 3000));
  EXPECT_THAT(refusal(mesh), HasSubstr("truncated"));
  folder.write("mesh.g", read_file(folder / "mesh.g").replace(12, 4, "\x7f\xff\xff\xff"));
  EXPECT_THAT(refusal(mesh), HasSubstr("damaged within its header"));
  folder.write("mesh.g", "not a mesh");
  EXPECT_THAT(refusal(mesh), HasSubstr("it is not an Exodus II file"));
  EXPECT_THAT(refusal({in_realm("mesh=absent.g")}), HasSubstr("absent.g: No such file"));
}

TEST_F(WindGuards, AnInflowNeedsAWayOut) {
  std::string text = read_file(deck);
  text.replace(text.find("open_boundary"), 4, "wall")
      .replace(text.find("open_user_data: {pressure: 0,"), 29, "wall_user_data: {");

  EXPECT_THAT(failure_of(Status::bad_input, folder.write("shut.yaml", text), {}),
              HasSubstr("let in a volume of 1 and let out 0"));
}

TEST_F(WindGuards, NoOutputReplacesAnInputOrAnotherOutput) {
  const Words mesh = changed_mesh([](wind::Mesh& /*mesh*/) {});
  const std::string before = read_file(folder / "mesh.g");

  EXPECT_THAT(error_of(Status::bad_input,
                       [&] {
                         run_wind(folder, deck,
                                  mesh + Words{in_realm("output.output_data_base_name=mesh.g")});
                       }),
              HasSubstr("would replace"));
  EXPECT_EQ(read_file(folder / "mesh.g"), before);
  EXPECT_THAT(refusal({in_realm("restart.restart_data_base_name=channel.e")}),
              HasSubstr("both named channel.e"));
}

TEST_F(WindGuards, TemperatureAndOmegaNeedInitialValues) {
  const Words heated{in_realm("equation_systems.systems.Enthalpy.convergence_tolerance=0")};
  const Words unset{in_realm("initial_conditions.0.value={velocity: [1, 0]}")};
  const Words from_mesh{in_realm("mesh=" + (folder / "channel.e").string()),
                        in_options("input_variables_from_file.temperature=temperature")};

  EXPECT_THAT(refusal(heated + unset), HasSubstr("block_1 has no initial temperature"));
  EXPECT_THAT(failure_of(Status::bad_input, wind_example("plate"), small_plate() + unset),
              HasSubstr("has no initial specific_dissipation_rate"));
  run_wind(folder, deck, {});
  EXPECT_THAT(refusal(heated + unset + from_mesh), HasSubstr("has no initial temperature"));
  run_wind(folder, deck, heated);
  const Folder next;
  run_wind(next, deck, heated + unset + from_mesh);
  EXPECT_LT(largest_difference(nodal(next / "channel.e", "temperature"), 300), 1e-6);
}

TEST_F(WindGuards, ASmallImbalanceOfAClosedRegionIsReported) {
  const Outcome outcome =
      run_keel(folder, {"check", deck,
                        in_realm("boundary_conditions.1={inflow_boundary_condition: out, "
                                 "target_name: right, inflow_user_data: {velocity: [0.995, 0]}}")});

  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("let in a volume of 1 and let out 0.995"));
}

TEST_F(WindGuards, CheckRefusesTheOutputsThatARunWould) {
  const std::pair<std::string, std::string> cases[] = {
      {"turbulence_averaging.specifications.0={name: a, reynolds_averaged_variables: [velocty]}",
       "there is no field \"velocty\" to average"},
      {"mesh=generated:4x4|growth:2,1|focus:1,1,0.1", "growth or focus, not both"},
      {"output.output_data_base_name=channel.yaml", "would replace the input"},
      {"post_processing.0={output_file_name: channel.e, target_name: top}", "both named channel.e"},
      {"restart.restart_data_base_name=channel.e", "both named channel.e"}};
  for (const char* command : {"check", "run"}) {
    for (const auto& [override, cause] : cases) {
      const Outcome outcome = run_keel(folder, {command, deck, in_realm(override)});
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.output, HasSubstr(cause));
    }
    EXPECT_THAT(
        run_keel(folder,
                 {command, wind_example("plate"),
                  in_realm("data_probes.specifications.0.output_variables.0.field_name=no")})
            .output,
        HasSubstr("there is no field \"no\" to probe"));
  }
}

TEST_F(WindGuards, WhatWouldHaveNoEffectIsRefused) {
  EXPECT_THAT(refusal({in_options("source_terms.momentum=body_force"),
                       in_options("source_term_parameters.momentum=[0, 0, 1]")}),
              HasSubstr("need a z axis"));
  EXPECT_THAT(
      refusal({in_realm("boundary_conditions.2.wall_user_data={temperature: 1, heat_flux: 1}")}),
      HasSubstr("both a temperature and a heat flux"));
  EXPECT_THAT(refusal({in_realm("initial_conditions.0.user_function_name.velocity=wind_energy")}),
              HasSubstr("does not have the user function wind_energy"));
}

TEST_F(WindGuards, ARecipeIsChecked) {
  EXPECT_THAT(refusal({in_realm("mesh=generated:4x4|bbox:0,1,0,1")}), HasSubstr("the low corner"));
  EXPECT_THAT(refusal({in_realm("mesh=generated:4x0")}), HasSubstr("whole numbers from 1 up"));
  EXPECT_THAT(refusal({in_realm("mesh=generated:99999x99999x99999")}),
              HasSubstr("at most 250000000 nodes"));
  EXPECT_THAT(refusal({in_realm("mesh=generated:4x4|bbox:0,0,1")}), HasSubstr("Give 4 numbers"));
}

TEST_F(WindGuards, ADivergedRunSaysWhereAndWhen) {
  const std::string report = failure_of(
      Status::solution_failed, deck, {in_realm("initial_conditions.0.value.velocity=[1e200, 0]")});

  EXPECT_THAT(report, HasSubstr("the residual of velocity is not finite at ("));
  EXPECT_THAT(report, HasSubstr("This was in step 1"));
}

TEST_F(WindGuards, RanksReportAFaultOnce) {
  const Words mesh = changed_mesh(
      [](wind::Mesh& m) { std::swap(m.blocks[0].nodes[4 * 8 + 1], m.blocks[0].nodes[4 * 8 + 3]); });
  const Outcome outcome = run_keel(folder, Words{"run", deck} + mesh, 2);

  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(count_of(outcome.output, "inverted or flat"), 1);
}

}  // namespace
}  // namespace keel::test
