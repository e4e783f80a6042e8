// What a newcomer types.
#include "support/program.hpp"

namespace keel::test {
namespace {

const std::string sod = source_path("examples/amr/sod.in");

TEST(CommandLine, SuggestsWhatWasMeant) {
  const Folder folder;
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"rnu", sod}, "Did you mean \"run\""},
      {{sod}, "Did you mean \"run " + sod},
      {{"run", sod, "--restrat"}, "Did you mean \"--restart\""},
      {{"run", sod, "tlim=1"}, "parthenon/time/tlim=1"},
      {{"run", sod, "time/tlim=1"}, "Did you mean \"parthenon/time\""},
      {{"run", sod, "initial/density=1", "initial/pressure=1", "initial/vx=1"}, "velocity_1"}};
  for (const auto& [words, hint] : cases) {
    const Outcome outcome = run_keel(folder, words);
    EXPECT_EQ(outcome.status, 2) << hint;
    EXPECT_THAT(outcome.output, HasSubstr(hint));
  }
}

TEST(CommandLine, TakesBlanksAroundTheEqualsSignAndSlurmsDays) {
  const Folder folder;
  EXPECT_EQ(summary_of(folder,
                       {"run", sod, "parthenon/time/nlim", "=", "3", "-t", "1-00:00:00"})["steps"],
            3);
}

TEST(CommandLine, TakesPastedFormulas) {
  const Folder folder;
  const auto summary =
      summary_of(folder, {"run", sod, "parthenon/time/nlim=0", "initial/pressure=1",
                          "initial/density=\u201C5\u00A0\u2212 2\u00D71\u201D"});
  EXPECT_EQ(summary["max"][0], 3);
}

TEST(CommandLine, RefusesToMergeTwoOutputs) {
  const Folder folder;
  folder.write("in",
               read_file(sod) +
                   "<parthenon/output9>\nfile_type = hdf5\n<parthenon/output9>\nfile_type = hst\n");
  EXPECT_THAT(run_keel(folder, {"run", "in"}).output, HasSubstr("its own number"));
}

TEST(CommandLine, KeepsTheCheckpointOfAnEarlierRun) {
  const Folder folder;
  const auto run = [&](const std::string& steps) {
    summary_of(folder, {"run", sod, "parthenon/job/problem_id=a", "parthenon/output9/file_type=rst",
                        "parthenon/time/nlim=" + steps});
  };
  run("5");
  const std::string earlier = read_file(folder / "a.out9.final.rhdf");
  run("1");
  EXPECT_TRUE(read_file(folder / "a.out9.final.rhdf.old-1") == earlier);
  EXPECT_THAT(run_keel(folder, {"run", "-r", "a.out9.final.rhdf"}).output,
              HasSubstr("no step is taken"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a.out9.final.rhdf.old-2"));

  const std::string last = read_file(folder / "a.out9.final.rhdf");
  summary_of(folder, {"run", "-r", "a.out9.final.rhdf", "parthenon/time/nlim=0"});
  EXPECT_TRUE(read_file(folder / "a.out9.final.rhdf") == last);
  summary_of(folder, {"run", "-r", "a.out9.00000.rhdf", "parthenon/time/nlim=0"});
  EXPECT_TRUE(read_file(folder / "a.out9.final.rhdf.old-2") == last);
}

TEST(CommandLine, KeepsTheHistoryOfAnEarlierRunApart) {
  const Folder folder;
  const std::vector<std::string> run{"run", sod, "parthenon/job/problem_id=a",
                                     "parthenon/output9/file_type=hst"};
  summary_of(folder, run);
  const std::string earlier = read_file(folder / "a.out9.hst");
  summary_of(folder, run);
  EXPECT_EQ(read_file(folder / "a.out9.hst"), earlier);
  EXPECT_EQ(read_file(folder / "a.out9.hst.old-1"), earlier);
}

TEST(CommandLine, RefusesTasksThatMpiCannotJoin) {
  const Folder folder;
  const Outcome outcome =
      Process({"env", "PMI_RANK=1", "PMI_SIZE=2", program_path(), "run", sod}, folder.path())
          .wait();
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("the launcher started 2 tasks"));
}

TEST(CommandLine, HoldsARunToItsMemoryLimit) {
  const Folder folder;
  const std::vector<std::string> run{"run", source_path("examples/flow/drop.2d"), "max_step=1",
                                     "--device-memory"};
  const auto with_limit = [&](long bytes) {
    std::vector<std::string> words = run;
    words.push_back(std::to_string(bytes));
    return words;
  };
  const long peak = summary_of(folder, with_limit(1 << 30))["peak_device_bytes"];
  EXPECT_EQ(run_keel(folder, with_limit(peak - 1)).status, 3);
}

TEST(CommandLine, DrawsOnTheScaleThatIsAskedFor) {
  const Folder folder;
  summary_of(folder,
             {"run", sod, "parthenon/job/problem_id=a", "parthenon/output9/file_type=hdf5"});
  const auto picture = [&](std::vector<std::string> options) {
    options.insert(options.begin(), {"plot", "a.out9.final.phdf"});
    EXPECT_EQ(run_keel(folder, options).status, 0);
    return read_file(folder / "a.out9.final.phdf.png");
  };
  const std::string plain = picture({});
  EXPECT_TRUE(picture({"--range", "0.125", "1"}) == plain);
  EXPECT_FALSE(picture({"--range", "0", "2"}) == plain);
  EXPECT_FALSE(picture({"--log"}) == plain);
  EXPECT_EQ(run_keel(folder, {"plot", "a.out9.final.phdf", "--log", "--range", "0", "1"}).status,
            2);
}

}  // namespace
}  // namespace keel::test
