#include "spectral/commands.hpp"

namespace keel::test {
namespace {

TEST(SpectralBenchmark, PassesItsCheckWithThePeersFlags) {
  const Folder folder;
  const auto words = [](std::vector<std::string> more) {
    more.insert(more.begin(), {"spectral", "bench", "--truncation", "47", "--niter", "2", "--nlev",
                               "5", "--nfld", "2", "--vordiv", "--scders", "--uvders"});
    return more;
  };
  EXPECT_GT(summary_of(folder, words({"--check", "100", "--nproma", "32", "--norms"}),
                       2)["seconds_per_step"],
            0);
  EXPECT_LT(summary_of(folder, words({"--precision", "single", "--host-arrays", "-g", "F32",
                                      "--callmode", "1"}))["check_error"],
            1e-5);
  EXPECT_LT(summary_of(folder, words({"-g", "N48"}))["check_error"], 1e-13);
  const Outcome strict = run_keel(folder, words({"--check", "0.01"}));
  EXPECT_EQ(strict.status, 4);
  EXPECT_EQ(count_of(strict.output, "med  (s):"), 3);
  EXPECT_THAT(refusal_of(folder, {"bench", "-t", "79", "-g", "O20"}), HasSubstr("cannot hold"));
  EXPECT_THAT(refusal_of(folder, {"bench", "-l", "2000000", "-f", "0"}), HasSubstr("give 2000000"));
}

TEST(SpectralExample, FindsTheJetOfASolidBodyRotation) {
  const Folder folder;
  const Outcome outcome = Process({program_path("spectral_winds")}, folder.path()).wait();
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(outcome.output, HasSubstr("40.000000 m/s"));
}

}  // namespace
}  // namespace keel::test
