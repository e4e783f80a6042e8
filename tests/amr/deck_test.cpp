#include <random>

#include "amr/runs.hpp"
#include "keel/amr/engine.hpp"
#include "keel/amr/job.hpp"
#include "keel/input/parthenon_deck.hpp"

namespace keel::test {
namespace {

TEST(Deck, EveryFaultIsReportedBeforeAnyWork) {
  const Folder folder;
  std::string text = read_file(test_deck("adv2d-static"));
  text += "<parthenon/meshblock>\nnx1 = 24\n<Advection>\ncfl = 0,4\nvxx = 1\nnum_vars = 0\n";
  const Outcome outcome = run_keel(folder, {"run", folder.write("a.in", text)}, 2);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.output, HasSubstr("block size 24 does not divide the 64 cells along x"));
  EXPECT_THAT(outcome.output, HasSubstr("Use 16 or 32, or make the mesh 48 or 72 cells wide."));
  EXPECT_THAT(outcome.output, HasSubstr("Did you mean \"vx\"?"));
  EXPECT_EQ(count_of(outcome.output, "4 errors; the run was not started."), 1) << outcome.output;
  EXPECT_EQ(folder.names(), Words{"a.in"});
}

TEST(Deck, EachKindOfFaultHasItsOwnMessage) {
  const Folder folder;
  for (const auto& [overrides, message] : std::vector<std::pair<std::string, std::string>>{
           {"parthenon/mesh/ox1_bc=outflow", "only one side along x is periodic"},
           {"parthenon/mesh/x2max=-1", "x2max = -1 is not above x2min = -0.5"},
           {"parthenon/mesh/nx2=1 parthenon/mesh/nx3=8 parthenon/meshblock/nx3=8",
            "nx2 is 1 while nx3 is not"},
           {"parthenon/meshblock/nx1=2", "too small"},
           {"parthenon/mesh/nx1=15 parthenon/meshblock/nx1=5", "cannot be refined"},
           {"parthenon/mesh/x1rat=1.1", "It must be 1."},
           {"parthenon/static_refinement0/x1max=0.7", "not a part of the domain"},
           {"parthenon/static_refinement0/level=25", "from 1 to 24"},
           {"parthenon/mesh/refinement=adaptive", "needs a numlevel above 1"},
           {"parthenon/time/integrator=rk4", "keel does not have integrator = rk4"},
           {"parthenon/output1/data_format=%s%n", "is not the format of one number"},
           {"parthenon/output0/variables=density", "none of these variables exists"},
           {"parthenon/output3/file_type=hdf5 parthenon/output3/id=out0",
            "would overwrite the other"},
           {"parthenon/refinement0/method=derivative_order_1 parthenon/refinement0/field=q",
            "Use one of: advected, advected_1."},
           {"hydro/gamma=1.4", "has both <Advection> and <hydro>"}}) {
    const std::string& faulty = overrides;
    EXPECT_THAT(
        error_of(Status::bad_input, [&] { run_deck(folder, test_deck("sample-output"), faulty); }),
        HasSubstr(message));
  }
}

TEST(Deck, StepRulesShapeTheSteps) {
  const auto steps = [](const std::string& overrides) {
    const Folder folder;
    run_deck(folder, test_deck("sample-output"),
             "parthenon/time/nlim=3 parthenon/output1/dt=0 " + overrides);
    std::vector<double> sizes;
    for (const auto& row : rows_of(folder / "advection.out1.hst")) sizes.push_back(row[1]);
    return sizes;
  };
  EXPECT_EQ(steps("parthenon/time/dt_init=0.002"), (std::vector{0.002, 0.004, 0.008, 0.0125}));
  EXPECT_EQ(steps("parthenon/time/dt_user=0.01"), std::vector(4, 0.01));
  EXPECT_EQ(steps("parthenon/time/dt_force=0.015"), std::vector(4, 0.015));
  EXPECT_THAT(
      error_of(Status::solution_failed,
               [&] { steps("parthenon/time/dt_min=1 parthenon/time/dt_min_cycle_limit=2"); }),
      HasSubstr("too small"));
}

TEST(Deck, RandomValuesAreAcceptedOrRefusedButNeverCrash) {
  const Words values = words(
      "0 1 -1 2 3 4 7 64 1e9 1073741824 1e300 -1e300 inf 1e-320 nan true adaptive static rst ( x");
  std::mt19937 random(11);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    static const Words originals{read_file(test_deck("sample-output")),
                                 read_file(example_deck("blast")),
                                 read_file(test_deck("burgers3d-adaptive"))};
    Deck deck = parse_parthenon_deck(originals[trial % 3], "a.in");
    for (auto changes = 1 + random() % 3; changes > 0; --changes) {
      const Deck::Block& block = deck.blocks()[random() % deck.blocks().size()];
      const auto entry =
          std::next(block.entries.begin(), static_cast<long>(random() % block.entries.size()));
      deck.set(block.name, {entry->first, values[random() % values.size()]});
    }
    Keys keys(deck);
    const amr::Settings settings =
        amr::read_settings(keys, amr::law_of(deck, amr::built_in_laws()));
    refused += keys.has_complaints() ? 1 : 0;
    if (keys.has_complaints()) continue;
    ASSERT_GT(settings.mesh.geometry.cells_per_block(), 0);
    ASSERT_GE(mesh::Tree::least_blocks(settings.mesh.geometry, settings.mesh.regions), 1);
  }
  EXPECT_GT(refused, 1000);
  EXPECT_LT(refused, 2900);
}

TEST(Deck, TheManualListsTheKeysAsTheyAre) {
  const std::string reference = amr::key_reference(amr::built_in_laws());
  EXPECT_THAT(read_file(source_path("docs/amr-keys.md")),
              HasSubstr(reference.substr(0, reference.size() - 1)))
      << "Update the page from `keel keys amr`.";
}

}  // namespace
}  // namespace keel::test
