#include "support/program.hpp"

namespace keel::test {
namespace {

nlohmann::json on_ranks(std::vector<std::string> words, int ranks) {
  words.insert(words.end(), {"--device", "cpu", "--threads", "1"});
  return summary_of(Folder(), words, ranks);
}

TEST(SixteenRanks, AdaptAMeshAsOneDoes) {
  const std::vector<std::string> words{"run", source_path("examples/amr/advection.in"),
                                       "parthenon/time/nlim=40"};
  const nlohmann::json alone = on_ranks(words, 1);
  const nlohmann::json many = on_ranks(words, 16);
  EXPECT_GT(alone["blocks_destroyed"], 0);
  for (const char* key :
       {"total_of_squares", "blocks_per_level", "blocks_created", "blocks_destroyed"})
    EXPECT_EQ(many[key], alone[key]) << key;
}

TEST(SixteenRanks, FollowADropAsOneDoes) {
  const std::vector<std::string> words{"run", source_path("examples/flow/drop.2d"), "max_step=1",
                                       "ns.init_iter=0"};
  const nlohmann::json alone = on_ranks(words, 1);
  const nlohmann::json many = on_ranks(words, 16);
  EXPECT_EQ(many["cells_per_level"], alone["cells_per_level"]);
  EXPECT_NEAR(many["kinetic_energy"], alone["kinetic_energy"], 1e-10);
}

TEST(SixteenRanks, SolveOnALatticeSplitEveryWay) {
  const std::vector<std::string> words{"lattice", "bench", "solve", "--grid", "8.8.8.8"};
  const double alone = on_ranks(words, 1)["solution_norm2"];
  EXPECT_NEAR(on_ranks(words, 16)["solution_norm2"], alone, 1e-9 * alone);
}

TEST(SixteenRanks, TransformExactHarmonics) {
  EXPECT_LT(on_ranks({"spectral", "bench", "-t", "47", "-l", "3", "-n", "1", "--vordiv"},
                     16)["check_error"],
            1e-13);
}

}  // namespace
}  // namespace keel::test
