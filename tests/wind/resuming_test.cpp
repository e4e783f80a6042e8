// The files of a run that is resumed again and again, or from an earlier time.
#include "keel/wind/exodus_reader.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

class Resuming : public ::testing::Test {
 protected:
  void start(const Words& overrides) const {
    run_wind(folder, channel_deck(folder),
             Words{in_realm("restart.restart_frequency=2"),
                   in_realm("post_processing.0={output_file_name: forces.dat, target_name: top}"),
                   in_realm("solution_norm={output_frequency: 1, file_name: norms.dat, "
                            "dof_user_function_pair: [[velocity, convecting_taylor_vortex]]}")} +
                 overrides);
  }

  std::string resume(const Words& overrides) const {
    const Outcome outcome = run_keel(folder, Words{"run", "--restart", "restart.rst"} + overrides);
    EXPECT_EQ(outcome.status, 0) << outcome.output;
    return outcome.output;
  }

  static Numbers steps_at(Numbers times) {
    for (double& time : times) time = std::round(time / 0.05);
    return times;
  }

  Numbers steps_of_records(const std::string& name) const {
    return steps_at(wind::ExodusReader(folder / name).times());
  }

  Numbers column(const std::string& name, int number) const {
    Numbers values;
    for (const Numbers& row : table_in(folder / name)) values.push_back(row[number]);
    return values;
  }

  Folder folder;
};

TEST_F(Resuming, GoesOnFromTheLatestStateEachTime) {
  start({steps(2)});

  EXPECT_THAT(resume({steps(4)}), HasSubstr("Going on in restart.rst-s0002"));
  EXPECT_THAT(resume({steps(6)}), HasSubstr("Restarting from step 4"));
  std::filesystem::remove(folder / "restart.rst-s0002");
  EXPECT_THAT(resume({steps(7)}), HasSubstr("Restarting from step 6"));
  EXPECT_EQ(steps_of_records("channel.e"), (Numbers{0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(steps_at(column("forces.dat", 0)), (Numbers{1, 2, 3, 4, 5, 6, 7}));
  EXPECT_FALSE(std::filesystem::exists(folder / "forces.dat.old-1"));
}

TEST_F(Resuming, AdvancesUnderOneCommandThatIsGivenAgain) {
  start({steps(2), in_realm("output.output_frequency=0")});
  const Words command{"run", "--restart", "restart.rst", steps(1000000), "--wall-time", "00:00:01"};
  const int first = summary_of(folder, command)["steps"];
  const auto second = summary_of(folder, command);

  EXPECT_GT(first, 2);
  EXPECT_EQ(second["steps"], first + second["mean_system_norm"].size());
  EXPECT_FALSE(std::filesystem::exists(folder / "restart.rst-s0003"));
}

TEST_F(Resuming, LeavesTheFilesOfAnEarlierRunAlone) {
  start({steps(4)});
  resume({steps(3), in_realm("restart.restart_time=0.1")});
  const std::string earlier = read_file(folder / "channel.e-s0002");
  start({steps(4), in_realm("material_properties.specifications.1.value=5")});

  EXPECT_THAT(resume({steps(5)}), HasSubstr("Restarting from step 4"));
  EXPECT_EQ(read_file(folder / "channel.e-s0002"), earlier);
  EXPECT_EQ(steps_of_records("channel.e"), (Numbers{0, 1, 2, 3, 4, 5}));
}

TEST_F(Resuming, KeepsBranchesApart) {
  start({steps(4)});
  resume({steps(3), in_realm("restart.restart_time=0.1"),
          in_realm("material_properties.specifications.1.value=5")});
  resume({steps(4)});
  resume({steps(5), in_realm("restart.restart_time=0.2")});

  EXPECT_EQ(steps_of_records("channel.e-s0002"), (Numbers{3, 4}));
  EXPECT_EQ(steps_of_records("channel.e-s0003"), (Numbers{5}));
  EXPECT_EQ(steps_at(column("forces.dat", 0)), (Numbers{5}));
  EXPECT_EQ(steps_at(column("forces.dat.old-2", 0)), (Numbers{1, 2, 3, 4}));
}

TEST_F(Resuming, RepeatsNoRowAndLosesNone) {
  start({steps(5)});
  const std::string forces = read_file(folder / "forces.dat");
  resume({steps(4), in_realm("restart.restart_time=0.1")});

  EXPECT_EQ(steps_at(column("forces.dat", 0)), (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(column("norms.dat", 0), (Numbers{1, 1, 2, 2, 3, 3, 4, 4}));
  EXPECT_EQ(read_file(folder / "forces.dat.old-1"), forces);
}

TEST_F(Resuming, PutsNoRowUnderOtherColumns) {
  start({steps(2)});
  folder.write("forces.dat", "Time Lift\n0.05 1\n");
  resume({steps(3)});

  EXPECT_EQ(steps_at(column("forces.dat", 0)), (Numbers{3}));
  EXPECT_EQ(read_file(folder / "forces.dat.old-1"), "Time Lift\n0.05 1\n");
}

}  // namespace
}  // namespace keel::test
