// flow through the program: on several ranks, on IAMR's decks, and when it cannot run.
#include <fmt/format.h>

#include "flow/decks.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

namespace fs = std::filesystem;

const std::string channel_deck = periodic_flow_deck + R"(keel.dim = 2  max_step = 3
amr.n_cell = 32 16  geometry.prob_hi = 2 1  geometry.is_periodic = 0 0
ns.lo_bc = 1 5  ns.hi_bc = 2 4  xlo.velocity = 1 0  ns.vel_visc_coef = 0.01
prob.probtype = 2  prob.density_ic = 3  prob.blob_center = 1.2 0.5 0.5  prob.interface_width = 3
eb2.geom_type = sphere  eb2.sphere_center = 0.5 0.47 0.5  eb2.sphere_radius = 0.2
amr.plot_files_output = 0  amr.checkpoint_files_output = 0
)";

TEST(FlowOnRanks, AgreesWithOneToTheSolversTolerance) {
  const Folder folder;
  folder.write("inputs", channel_deck);
  for (const std::string overrides :
       {"amr.max_level=2 amr.refinement_indicators=a amr.a.value_greater=2 "
        "amr.a.field_name=density ns.gravity=-1",
        "keel.dim=3 amr.n_cell=24 12 12 geometry.prob_hi=2 1 1 geometry.is_periodic=0 0 1 "
        "ns.lo_bc=1 5 0 ns.hi_bc=2 4 0 xlo.velocity=1 0 0 max_step=2"}) {
    const nlohmann::json alone = summary_of(folder, {"run", "inputs", overrides});
    for (const int ranks : {2, 3, 4}) {
      const nlohmann::json many = summary_of(folder, {"run", "inputs", overrides}, ranks);
      EXPECT_EQ(many["cells_per_level"], alone["cells_per_level"]);
      for (const char* key :
           {"time", "mass", "kinetic_energy", "tracer_square_integral", "max_speed"}) {
        EXPECT_NEAR(many[key], alone[key], 1e-8 * alone[key].get<double>())
            << key << " on " << ranks << " with " << overrides;
      }
    }
  }
}

TEST(FlowGuards, GiveTheStatusAndTheCauseOnce) {
  struct Case {
    std::vector<std::string> words;
    int status;
    std::string cause;
    int ranks = 1;  ///< More where only some of them meet the fault.
  };
  const Folder folder;
  folder.write("inputs", channel_deck);
  const std::vector<Case> cases{
      {{"ns.cfl_number=1"}, 2, "unknown key"},
      {{"ns.hi_bc=5", "5"}, 2, "has no outflow"},
      {{"eb2.sphere_radius=9"}, 2, "leaves no fluid"},
      {{"geometry.is_periodic=0 1 ns.lo_bc=1 0 ns.hi_bc=2 0 eb2.sphere_center=0.5 0.1"},
       2,
       "differs on the two periodic sides",
       2},
      {{"amr.n_cell=32 32"}, 2, "needs square cells"},
      {{"keel.block_size=7"}, 2, "cannot be cut into blocks"},
      {{"eb2.geom_type=stl", "eb2.stl_file=absent.stl"}, 2, "cannot read absent.stl"},
      {{"eb2.geom_type=parser", "eb2.parser_function=0.1 - sqrt(1.9 - x)"},
       2,
       "is not a number",
       2},
      {{"eb2.geom_type=parser", "eb2.parser_function=0.1 - r", "amr.max_level=14"},
       3,
       "evaluated at 1.4e+11 points",
       2},
      {{"prob.density_function=1.9 - x"}, 2, "in the initial state", 2},
      {{"xlo.density_function=0.9 - y"}, 2, "xlo.density_function gives", 2},
      {{"amr.plot_files_output=1", "amr.plot_file=inputs/plt"}, 1, "cannot write", 2},
      {{"amr.n_cell=1024 512", "--device-memory", "8MiB"}, 3, "are available"},
      {{"eb2.sphere_radius=0.6", "eb2.sphere_center=1 0.5"},
       4,
       "the nodal projection did not converge"}};
  for (const auto& [words, status, cause, ranks] : cases) {
    std::vector<std::string> arguments{"run", "inputs"};
    arguments.insert(arguments.end(), words.begin(), words.end());
    const Outcome outcome = run_keel(folder, arguments, ranks);
    EXPECT_EQ(outcome.status, status) << outcome.output;
    EXPECT_EQ(count_of(outcome.output, cause), 1) << outcome.output;
  }
}

/// Returns how many ran. keel refuses the others by name, as another test shows.
int run_shipped_decks(const std::string& mark, int steps) {
  int count = 0;
  for (const auto& file : fs::recursive_directory_iterator(reference_path("flow/shipped"))) {
    if (file.path().filename().string().find(mark) == std::string::npos) continue;
    const Folder folder;
    if (run_keel(folder, {"check", file.path()}).status == 2) continue;
    const nlohmann::json summary =
        summary_of(folder, {"run", file.path(), fmt::format("max_step={}", steps)});
    EXPECT_EQ(summary["steps"], steps) << file.path();
    EXPECT_TRUE(fs::exists(folder / fmt::format("plt{:05}/Header", steps))) << file.path();
    ++count;
  }
  return count;
}

TEST(ShippedDecks, RunIn2D) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/shipped");
  EXPECT_EQ(run_shipped_decks(".2d.", 2), 18);
}

TEST(LongShippedDecks, RunIn3D) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/shipped");
  EXPECT_EQ(run_shipped_decks(".3d.", 2), 22);
}

}  // namespace
}  // namespace keel::test
