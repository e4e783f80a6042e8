// A run gives the same answer in two halves, and on any number of ranks.
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/output_names.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

struct Model {
  std::string name;
  Words (*overrides)();
};

std::ostream& operator<<(std::ostream& out, const Model& model) { return out << model.name; }

Words with_everything(const Model& model) {
  Words words =
      model.overrides() +
      Words{in_realm("restart={restart_data_base_name: state.rst, restart_frequency: 3}"),
            in_realm("turbulence_averaging.specifications.0={name: all, "
                     "reynolds_averaged_variables: [pressure], compute_reynolds_stress: yes}")};
  if (model.name != "cylinder") return words + Words{in_time("time_stepping_type=adaptive")};
  return words + Words{in_realm("mesh_transformation.0={mesh_parts: ring, motion: [{type: "
                                "translation, displacement: [0.1, 0]}]}"),
                       in_realm("mesh_motion.0.motion.1={type: oscillation, amplitude: 0.3, "
                                "period: 0.8, direction: [0, 1]}")};
}

void expect_same_records(const std::filesystem::path& a, const std::filesystem::path& b) {
  const wind::ExodusReader reader(a);
  ASSERT_EQ(reader.times(), wind::ExodusReader(b).times());
  for (const std::string& name : reader.nodal_names()) {
    for (int record = 0; record < std::ssize(reader.times()); ++record)
      EXPECT_EQ(nodal(a, name, record), nodal(b, name, record)) << name << " " << record;
  }
}

class EachModel : public ::testing::TestWithParam<Model> {};

TEST_P(EachModel, RestartsBitForBit) {
  const std::string deck = wind_example(GetParam().name);
  const Words overrides = with_everything(GetParam());
  const Folder whole;
  const Folder halves;
  const Numbers norms = run_wind(whole, deck, overrides + Words{steps(8)})["mean_system_norm"];
  run_wind(halves, deck, overrides + Words{steps(4)});
  const Numbers later =
      summary_of(halves, {"run", "--restart", "state.rst", steps(8)})["mean_system_norm"];

  EXPECT_EQ(later, Numbers(norms.begin() + 4, norms.end()));
  const wind::ExodusReader state(whole / "state.rst");
  for (const std::string& name : state.nodal_names()) {
    EXPECT_EQ(nodal(whole / "state.rst", name), nodal(halves / "state.rst-s0002", name)) << name;
  }
  expect_same_records(whole / (GetParam().name + ".e"), halves / (GetParam().name + ".e"));
  for (const auto& entry : std::filesystem::directory_iterator(whole.path())) {
    if (entry.path().extension() != ".dat") continue;
    EXPECT_EQ(read_file(entry.path()), read_file(halves.path() / entry.path().filename()));
  }
}

TEST_P(EachModel, HasTheFieldsAndFilesThatItsDeckForetells) {
  const std::string deck = wind_example(GetParam().name);
  const Words overrides =
      with_everything(GetParam()) + Words{steps(10), in_realm("output.output_variables=[none]")};
  const Deck parsed = wind::parse_deck(read_file(deck), deck, overrides);
  Keys keys(parsed);
  const wind::Settings settings = wind::read_settings(keys);
  const Folder folder;
  const Outcome outcome = run_keel(folder, Words{"run", deck} + overrides);
  std::string fields;
  for (const std::string& name : wind::field_names(settings))
    fields += (fields.empty() ? "" : ", ") + name;
  const Words files = wind::output_file_names(settings) + Words{"state.rst"};

  EXPECT_THAT(outcome.output, HasSubstr("It has: " + fields + "."));
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    EXPECT_THAT(files, ::testing::Contains(entry.path().filename().string()));
  }
}

class RanksOfEachModel : public EachModel {};

TEST_P(RanksOfEachModel, AgreeWithOneAndRestartOnAnotherCount) {
  const std::string results = GetParam().name + ".e";
  const Words command = Words{"run", wind_example(GetParam().name)} + with_everything(GetParam());
  const Folder one;
  const Folder several;
  run_wind(one, command[1], Words(command.begin() + 2, command.end()) + Words{steps(6)});
  const int first = GetParam().name == "plate" ? 3 : 4;
  summary_of(several, command + Words{steps(3)}, first);
  summary_of(several, command + Words{steps(6), "--restart", "state.rst"}, 2);

  for (const char* name : {"velocity_x", "velocity_y"}) {
    EXPECT_LT(largest_difference(nodal(one / results, name), nodal(several / results, name)), 1e-8)
        << name;
  }
  EXPECT_LT(largest_difference(nodal(one / "state.rst", "pressure"),
                               nodal(several / "state.rst-s0002", "pressure")),
            1e-7);
  for (const char* name : {"cylinder_forces.dat", "plate_friction_0.dat"}) {
    if (!std::filesystem::exists(one / name)) continue;
    EXPECT_LT(largest_difference(table_in(one / name).back(), table_in(several / name).back()),
              1e-7);
  }
}

TEST_P(RanksOfEachModel, RestartBitForBit) {
  const Words command = Words{"run", wind_example(GetParam().name)} + with_everything(GetParam());
  const Folder whole;
  const Folder halves;
  const Numbers norms = summary_of(whole, command + Words{steps(4)}, 2)["mean_system_norm"];
  summary_of(halves, command + Words{steps(2)}, 2);
  const Numbers later =
      summary_of(halves, {"run", "--restart", "state.rst", steps(4)}, 2)["mean_system_norm"];

  EXPECT_EQ(later, Numbers(norms.begin() + 2, norms.end()));
  expect_same_records(whole / (GetParam().name + ".e"), halves / (GetParam().name + ".e"));
}

const auto models =
    ::testing::Values(Model{"cylinder", small_cylinder},
                      Model{"boundary_layer", small_boundary_layer}, Model{"plate", small_plate});
INSTANTIATE_TEST_SUITE_P(Wind, EachModel, models);
INSTANTIATE_TEST_SUITE_P(Wind, RanksOfEachModel, models);

TEST(RanksOfMultigrid, NeedHardlyMoreIterationsThanOne) {
  const Words command{
      "run", wind_example("vortex"), steps(1),
      in_realm("mesh=generated:200x200|bbox:0,0,2,2|sideset:xXyY|names:left,right,bottom,top")};
  const double alone = summary_of(Folder(), command)["pressure_iterations"];

  EXPECT_LT(summary_of(Folder(), command, 3)["pressure_iterations"], 1.5 * alone);
}

TEST(Restart, TakesTheRecordThatTheDeckNamesAndKeepsLaterResults) {
  const Folder folder;
  const std::string deck = channel_deck(folder);
  const Words overrides{in_realm("restart.restart_frequency=2"), steps(6)};
  const Numbers norms = run_wind(folder, deck, overrides)["mean_system_norm"];
  const std::string results = read_file(folder / "channel.e");
  const Numbers later =
      run_wind(folder, deck,
               overrides + Words{in_realm("mesh=restart.rst"),
                                 in_realm("restart.restart_time=0.11")})["mean_system_norm"];

  EXPECT_EQ(later, Numbers(norms.begin() + 2, norms.end()));
  EXPECT_EQ(read_file(folder / "channel.e"), results);
  EXPECT_EQ(nodal(folder / "channel.e-s0002", "pressure"), nodal(folder / "channel.e", "pressure"));
}

TEST(Restart, IsWrittenWhenTheWallTimeRunsOut) {
  const Folder folder;
  const auto stopped =
      summary_of(folder, {"run", channel_deck(folder), steps(1000000),
                          in_realm("output.output_frequency=0"), "--wall-time", "00:00:01"});
  const int step = stopped["steps"];

  EXPECT_FALSE(stopped["finished"]);
  EXPECT_EQ(
      summary_of(folder, {"run", "--restart", "restart.rst", steps(step + 2)})["mean_system_norm"]
          .size(),
      2U);
}

TEST(Restart, OfAnEarlierRunIsKeptByAFreshOne) {
  const Folder folder;
  const Words overrides{in_realm("restart.restart_frequency=2")};
  run_wind(folder, channel_deck(folder), overrides + Words{steps(4)});
  const std::string earlier = read_file(folder / "restart.rst");
  run_wind(folder, channel_deck(folder), overrides);

  EXPECT_EQ(read_file(folder / "restart.rst.old-1"), earlier);
  EXPECT_EQ(wind::ExodusReader(folder / "restart.rst").times().size(), 1U);
}

TEST(Restart, RefusesADamagedFile) {
  const Folder folder;
  run_wind(folder, channel_deck(folder), {in_realm("restart.restart_frequency=2")});
  std::string bytes = read_file(folder / "restart.rst");
  folder.write("short.rst", bytes.substr(0, bytes.size() - 100));
  bytes[bytes.size() - 3000] ^= 1;
  folder.write("flipped.rst", bytes);

  for (const auto& [name, cause] : {std::pair{"short.rst", "truncated"},
                                    {"flipped.rst", "does not match its checksum"},
                                    {"channel.e", "not one of keel's restart files"}}) {
    const Outcome outcome = run_keel(folder, {"run", "channel.yaml", "--restart", name});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }
}

TEST(Restart, OpensEachFormat) {
  for (const std::string name : {"version-1.rst", "version-2.rst"}) {
    const Folder folder;
    const std::filesystem::path sample = source_path("tests/wind/restarts/" + name);
    const Numbers resumed =
        summary_of(folder, {"run", "--restart", sample, steps(4)}, 2)["mean_system_norm"];
    const wind::ExodusReader reader(sample);
    const Numbers whole =
        run_wind(folder, folder.write("deck.yaml", reader.file().text(Netcdf::global, "keel_deck")),
                 split_lines(reader.file().text(Netcdf::global, "keel_overrides")) +
                     Words{steps(4)})["mean_system_norm"];

    ASSERT_EQ(resumed.size(), 2U) << name;
    EXPECT_NEAR(resumed[1] / whole[3], 1, 1e-6) << name;
  }
}

}  // namespace
}  // namespace keel::test
