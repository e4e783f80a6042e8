#include "keel/driver/bench.hpp"

#include "keel/runtime/memory.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

TEST(Bench, GivesEachCaseItsOwnPeakAndPassesOverWhatCannotRun) {
  const auto holding = [](Index values) {
    return BenchCase{"case", "things", [=] {
                       const Buffer<double> buffer("test", values);
                       return Pace{6, 8, 2};
                     }};
  };
  Summary summary;
  run_bench({holding(1 << 20), holding(Index{1} << 50), holding(1 << 10)}, summary);
  EXPECT_EQ(summary.get<std::vector<double>>("rates"), (std::vector{3.0, 3.0}));
  EXPECT_EQ(summary.get<std::vector<double>>("peak_bytes"),
            (std::vector{8.0 * (1 << 20), 8.0 * (1 << 10)}));
  EXPECT_EQ(summary.get<std::vector<double>>("shares_of_ceiling")[0],
            4 / summary.get<double>("copy_bytes_per_second"));
}

TEST(Bench, RunsEveryEngineAndLeavesNoFile) {
  const Folder folder;
  const nlohmann::json summary = summary_of(folder, {"bench"});
  for (const std::string engine : {"amr: ", "flow: ", "lattice: ", "spectral: ", "wind: "})
    EXPECT_THAT(summary["cases"].dump(), HasSubstr(engine));
  for (const double share : summary["shares_of_ceiling"]) EXPECT_GT(share, 0);
  EXPECT_LE(folder.names().size(), 1);

  // Advection reads and writes five doubles for each cell.
  const double bytes = summary["shares_of_ceiling"][0].get<double>() *
                       summary["copy_bytes_per_second"].get<double>();
  EXPECT_NEAR(bytes / summary["rates"][0].get<double>(), 80, 1);
}

}  // namespace
}  // namespace keel::test
