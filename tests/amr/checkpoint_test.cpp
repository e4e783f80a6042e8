#include <csignal>
#include <thread>

#include "amr/runs.hpp"

namespace keel::test {
namespace {

namespace fs = std::filesystem;

const std::string small_blast =
    "parthenon/mesh/numlevel=3 parthenon/time/tlim=0.06 parthenon/output2/dt=0.025 "
    "parthenon/mesh/derefine_count=3";

void wait_for(const fs::path& path) {
  for (int tries = 0; tries < 6000 && !fs::exists(path); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  ASSERT_TRUE(fs::exists(path)) << path;
}

/// A run that would go on for ever.
Words endless(const std::string& overrides) {
  Words command = words("parthenon/time/tlim=1e9 parthenon/output1/dt=1e8 " + overrides);
  command.insert(command.begin(), {program_path(), "run", test_deck("adv2d-static")});
  return command;
}

TEST(Restart, IsBitIdenticalOnAnyNumberOfRanks) {
  const Folder whole;
  run_deck(whole, example_deck("blast"), small_blast);
  for (const int ranks : {1, 3}) {
    const Folder half;
    summary_of(half, {"run", "--restart", whole / "blast.out2.00001.rhdf"}, ranks);
    EXPECT_EQ(
        half.names(),
        words(
            "blast.out0.final.phdf blast.out0.final.phdf.xdmf blast.out1.hst blast.out2.00002.rhdf "
            "blast.out2.00002.rhdf.xdmf blast.out2.final.rhdf blast.out2.final.rhdf.xdmf "
            "summary.json"));
    for (const char* name : {"cons", "LogicalLocations", "Blocks/derefinement_count"}) {
      EXPECT_TRUE(dataset_of(half / "blast.out2.final.rhdf", name) ==
                  dataset_of(whole / "blast.out2.final.rhdf", name))
          << name;
    }
    EXPECT_EQ(rows_of(half / "blast.out1.hst").back(), rows_of(whole / "blast.out1.hst").back());
  }
}

TEST(Restart, OpensTheCheckpointOfEveryReleasedFormat) {
  const Folder folder;
  const Summary resumed =
      run_deck(folder, "", "", source_path("tests/amr/checkpoints/version-1.rhdf"));
  EXPECT_EQ(resumed.get<Index>("steps"), 9);
  EXPECT_NEAR(values_of(resumed, "max")[0], 1.6251217059780907, 1e-14);
}

TEST(Restart, ExtendsAFinishedRunWithoutCreepingUpFromItsLastStep) {
  const Folder folder;
  run_deck(folder, test_deck("sample-output"));
  EXPECT_EQ(run_deck(folder, "", "parthenon/time/tlim=0.195", folder / "advection.out2.final.rhdf")
                .get<Index>("steps"),
            17);
}

TEST(Restart, KeepsItsOwnFileCountersAndFollowsANewInterval) {
  const Folder folder;
  const std::string deck =
      folder.write("a.in", read_file(test_deck("sample-output")) +
                               "<parthenon/output0>\nfile_number = 10\nnext_time = 0\n");
  run_deck(folder, deck);
  const auto dumps_after_restart = [&](const std::string& overrides) {
    const Folder later;
    run_deck(later, deck, "parthenon/output0/write_xdmf=false " + overrides,
             folder / "advection.out2.00001.rhdf");
    Words names = later.names();
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(".phdf"); });
    return names;
  };
  EXPECT_EQ(dumps_after_restart(""), words("advection.out0.final.phdf"));
  EXPECT_EQ(dumps_after_restart("parthenon/output0/dt=0.03"),
            words("advection.out0.00012.phdf advection.out0.final.phdf"));
}

TEST(Stop, TheCheckpointIsWrittenEvenIfADumpThenFails) {
  const Folder folder;
  fs::create_directory(folder / "advection.out0.final.phdf");
  EXPECT_EQ(run_keel(folder, {"run", test_deck("sample-output"), "-t", "00:00:00"}).status, 1);
  EXPECT_TRUE(fs::exists(folder / "advection.out2.final.rhdf"));
}

TEST(Restart, RefusesByNameAFileDamagedOrCutAnywhere) {
  const Folder folder;
  run_deck(folder, test_deck("sample-output"));
  const std::string good = read_file(folder / "advection.out2.00001.rhdf");
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < good.size(); at += at + 300 < good.size() ? 293 : 3)
    places.push_back(at);
  for (const std::size_t at : places) {
    std::string damaged = good;
    damaged[at] ^= 0x10;
    for (const std::string& text : {damaged, good.substr(0, at)}) {
      const fs::path path = folder.write("bad.rhdf", text);
      ASSERT_THAT(error_of(Status::bad_input, [&] { run_deck(folder, "", "", path); }),
                  HasSubstr("bad.rhdf"))
          << at;
    }
  }
}

TEST(Restart, RefusesAnotherMeshOrOtherFields) {
  const Folder folder;
  run_deck(folder, test_deck("sample-output"));
  const auto refusal = [&](const std::string& overrides) {
    return error_of(Status::bad_input,
                    [&] { run_deck(folder, "", overrides, folder / "advection.out2.00001.rhdf"); });
  };
  EXPECT_THAT(refusal("parthenon/mesh/nx1=32"),
              HasSubstr("has 2 x 2 x 1 root blocks of 8 x 8 x 1 cells"));
  EXPECT_THAT(refusal("Advection/num_vars=3"), HasSubstr("lacks the field advected_2"));
}

TEST(Stop, ASignalLeavesACheckpointThatContinuesTheRunExactly) {
  for (const auto& [signal, ranks] : {std::pair{SIGTERM, 1}, {SIGINT, 1}, {SIGUSR1, 2}}) {
    const Folder folder;
    // Only one rank gets the signal. Each notes its process number first.
    Words noted = endless("--summary stopped.json -t 00:01:00");
    noted.insert(noted.begin(), {"-c", "echo $$ >>ranks; exec \"$@\"", "sh"});
    const Process process(launch_words("sh", noted, ranks), folder.path());
    wait_for(folder / "advection.out1.hst");
    kill(std::stoi(read_file(folder / "ranks")), signal);
    const Outcome outcome = process.wait();
    ASSERT_EQ(outcome.status, 0) << outcome.output;
    EXPECT_THAT(outcome.output, HasSubstr(", by SIG"));
    EXPECT_THAT(outcome.output,
                HasSubstr("Continue with: --restart ./advection.restart.final.rhdf"));
    const Index steps = nlohmann::json::parse(read_file(folder / "stopped.json"))["steps"];
    const std::string further =
        "parthenon/time/tlim=1e9 parthenon/time/nlim=" + std::to_string(steps + 5);
    EXPECT_EQ(values_of(run_deck(folder, "", further, folder / "advection.restart.final.rhdf"),
                        "total_of_squares"),
              values_of(run_deck(folder, test_deck("adv2d-static"), further), "total_of_squares"));
  }
}

TEST(Stop, TheWallTimeEndsARunAndOutputNowDumpsIt) {
  const Folder folder;
  folder.write("output_now", "");
  const Outcome outcome = Process(endless("-t 00:00:01"), folder.path()).wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("by the wall-time limit"));
  EXPECT_EQ(
      folder.names(),
      words("advection.out1.hst advection.restart.final.rhdf advection.restart.final.rhdf.xdmf "
            "advection.restart.now.rhdf advection.restart.now.rhdf.xdmf"));
}

TEST(Progress, IsPlainLinesInALogAlsoUnderMpirun) {
  const Folder folder;
  const Words command = endless("-t 00:00:03");
  const Outcome outcome = run_keel(folder, {command.begin() + 1, command.end()}, 2);
  EXPECT_THAT(outcome.output, ::testing::ContainsRegex("left  cycle=[0-9]+ time=.* blocks=172\n"));
  EXPECT_THAT(outcome.output, Not(HasSubstr("\033")));
}

TEST(Stop, AKillWhileWritingLeavesOnlyWholeCheckpoints) {
  for (const int delay : {0, 3, 7}) {
    const Folder folder;
    const Process process(endless("parthenon/output2/file_type=rst parthenon/output2/dt=0"),
                          folder.path());
    wait_for(folder / "advection.out2.00001.rhdf");
    std::this_thread::sleep_for(std::chrono::milliseconds(delay));
    process.signal(SIGKILL);
    process.wait();
    for (const std::string& name : folder.names()) {
      if (!name.ends_with(".rhdf")) continue;
      const Folder elsewhere;
      EXPECT_NEAR(
          values_of(run_deck(elsewhere, "", "parthenon/time/nlim=0", folder / name), "total")[0],
          1.0314074933341677, 1e-14);
    }
  }
}

TEST(Stop, AWriteThatRunsOutOfRoomKeepsTheEarlierFile) {
  const Folder folder;
  const Words run{program_path(),
                  "run",
                  test_deck("adv2d-static"),
                  "parthenon/output1/dt=-1",
                  "parthenon/output2/file_type=rst",
                  "parthenon/time/nlim=0"};
  ASSERT_EQ(Process(run, folder.path()).wait().status, 0);
  const Words names = folder.names();
  const std::string earlier = read_file(folder / "advection.out2.final.rhdf");
  // The room runs out in the layout, in the values, and in the seal.
  for (const std::size_t room : {std::size_t{4096}, earlier.size() - 20'000, earlier.size() - 8}) {
    Words limited = run;
    limited.insert(limited.begin(), {"prlimit", "--fsize=" + std::to_string(room)});
    const Outcome outcome = Process(limited, folder.path()).wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.output,
                HasSubstr("cannot write ./advection.out2.final.rhdf: File too large"));
    EXPECT_EQ(folder.names(), names);
    EXPECT_TRUE(read_file(folder / "advection.out2.final.rhdf") == earlier);
  }
}

}  // namespace
}  // namespace keel::test
