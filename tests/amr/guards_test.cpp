// What a user is told when a run cannot start or cannot go on.
#include "amr/runs.hpp"

namespace keel::test {
namespace {

Words command(const std::string& name, const std::string& deck, const std::string& rest) {
  Words arguments = words(rest);
  arguments.insert(arguments.begin(), {name, deck});
  return arguments;
}

const std::string benchmark = "benchmarks/amr/bench-a-seed-smr.in";

TEST(Check, SizesAJobForManyRanksAndRefusesTooFew) {
  const Folder folder;
  const auto on = [&](int ranks) {
    return command(
        "check", source_path(benchmark),
        resolution(1024, 128, 3) + "--device-memory 64GiB --ranks " + std::to_string(ranks));
  };
  const nlohmann::json summary = summary_of(folder, on(1024));
  EXPECT_EQ(summary["blocks_per_level"], nlohmann::json({448, 448, 296, 1216, 3584, 4096}));
  EXPECT_EQ(summary["cells"], 21'156'069'376);
  EXPECT_EQ(summary["fits"], true);
  const int fewest = summary["fewest_ranks"];
  EXPECT_EQ(run_keel(folder, on(fewest)).status, 0);
  const Outcome outcome = run_keel(folder, on(fewest - 1));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.output, HasSubstr("Use at least " + std::to_string(fewest) + " ranks."));
}

TEST(Check, PredictsTheMemoryThatARunTakes) {
  const Folder folder;
  const std::string ghosts = dump_of("advected$") + "parthenon/output9/ghost_zones=true ";
  for (const int ranks : {1, 2}) {
    const std::string small =
        resolution(32, 8, 3) + "parthenon/time/nlim=1 " + (ranks == 1 ? ghosts : "");
    const double peak = summary_of(folder, command("run", source_path(benchmark), small),
                                   ranks)["peak_device_bytes"];
    const double predicted = summary_of(
        folder, command("check", source_path(benchmark),
                        small + "--ranks " + std::to_string(ranks)))["device_bytes_per_rank"];
    EXPECT_NEAR(predicted / peak, 1, 0.01);
  }
}

TEST(Guards, AMeshTooLargeIsRefusedWithTheBytes) {
  const Folder folder;
  for (const std::string& size :
       {resolution(4096, 512, 3), resolution(1 << 20, 4, 3), resolution(1 << 30, 1024, 3)}) {
    const Outcome outcome = run_keel(folder, command("run", source_path(benchmark), size));
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.output,
                ::testing::ContainsRegex("needs .*[0-9]{12} bytes.* bytes. are available"));
  }
}

TEST(Guards, AnAdaptiveRunThatOutgrowsMemoryStopsWithACheckpoint) {
  const Folder folder;
  const Outcome outcome = run_keel(
      folder,
      command("run", example_deck("blast"), "parthenon/mesh/numlevel=3 --device-memory 4MiB"));
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr("by lack of memory"));
  const std::string checkpoint = folder / "blast.out2.final.rhdf";
  EXPECT_EQ(run_keel(folder, {"run", "-r", checkpoint, "--device-memory", "3MiB"}).status, 3);

  const Folder resumed;
  const Folder whole;
  const std::string further = "parthenon/mesh/numlevel=3 parthenon/time/tlim=0.1";
  EXPECT_EQ(values_of(run_deck(resumed, "", further, checkpoint), "total_of_squares"),
            values_of(run_deck(whole, example_deck("blast"), further), "total_of_squares"));
}

TEST(Guards, ASlipOfTheHandDoesNotReplaceAnInputFile) {
  const Folder folder;
  const std::string text = read_file(test_deck("adv1d-wave"));
  folder.write("a.in", text);
  EXPECT_EQ(run_keel(folder, words("run a.in --summary a.in")).status, 2);
  EXPECT_EQ(read_file(folder / "a.in"), text);
  ASSERT_EQ(run_keel(folder, words("run a.in" + dump_of("advected"))).status, 0);
  EXPECT_EQ(run_keel(folder, {"plot", last_dump(folder), "-o", last_dump(folder)}).status, 2);
}

TEST(Guards, AnInfinityIsNamedOnceAndTheLastCheckpointSurvives) {
  std::string alone;
  for (const int ranks : {1, 3}) {
    const Folder folder;
    const Outcome outcome =
        run_keel(folder,
                 command("run", test_deck("sample-output"),
                         "Advection/cfl=1e6 parthenon/time/tlim=1e12 parthenon/output2/dt=1e5 "
                         "parthenon/output2/use_final_label=false"),
                 ranks);
    EXPECT_EQ(outcome.status, 4);
    EXPECT_EQ(count_of(outcome.output, "keel: error"), 1) << outcome.output;
    EXPECT_THAT(outcome.output,
                ::testing::ContainsRegex("advected_0_0 is (NaN|infinite) at x = .*, y = .* .level "
                                         "., block ., rank .. in step 2[0-9]"));
    const std::size_t start = outcome.output.find("keel: error");
    const std::string place =
        outcome.output.substr(start, outcome.output.find(", rank", start) - start);
    if (ranks == 1) alone = place;
    EXPECT_EQ(place, alone);
    EXPECT_EQ(run_deck(folder, "", "parthenon/time/nlim=0", folder / "advection.out2.00001.rhdf")
                  .get<Index>("steps"),
              4);
  }
}

TEST(Guards, ABadStartIsNamedBeforeAnyFileIsWritten) {
  const Folder folder;
  const std::string message = error_of(Status::solution_failed, [&] {
    run_deck(folder, example_deck("shear"), "initial/scalar_0=sqrt(x)");
  });
  EXPECT_THAT(message, HasSubstr("cons_scalar_density_0 is NaN at x = -0.49"));
  EXPECT_THAT(message, HasSubstr("Check the initial conditions."));
  EXPECT_EQ(folder.names(), Words{});
}

TEST(Guards, WaitingAfterEachKernelChangesNoBit) {
  const Folder folder;
  const auto run = [&](const std::string& option) {
    return summary_of(folder, command("run", test_deck("adv2d-static"),
                                      "parthenon/time/nlim=60 " + option))["total_of_squares"];
  };
  EXPECT_EQ(run("--sync-kernels"), run(""));
}

}  // namespace
}  // namespace keel::test
