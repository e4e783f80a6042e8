// The cases whose results were recorded with IAMR.
#include "flow/runs.hpp"

namespace keel::flow {
namespace {

using namespace test;

/// How a change over the run is judged. One that the scheme's dissipation causes may be smaller.
void expect_change(const std::string& what, double ours, double initial, double last,
                   bool is_physical) {
  const double theirs = last - initial;
  if (std::abs(theirs) < 1e-12 * std::abs(initial) || std::abs(initial + last) < 1e-20) return;
  EXPECT_LT((ours - initial) / theirs, 1.2) << what;
  EXPECT_GT((ours - initial) / theirs, is_physical ? 0.8 : 0) << what;
}

class PeerCase : public ::testing::TestWithParam<std::string> {};

TEST_P(PeerCase, AgreesWithIamr) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/expected.json");
  const nlohmann::json item = expected_flow_cases()[GetParam()];
  const nlohmann::json& first = item["initial"];
  const nlohmann::json& last = item["final"];
  Flow flow(settings_of_case(item));
  const Physics& physics = flow.settings().physics;
  flow.run_to(item["final_time"]);
  const Totals totals = flow->totals();

  double energy = last["kinetic_energy"];
  // With ns.do_mom_diff and any viscosity, IAMR multiplies the velocity by the old density over the
  // new one in each step. This is its result with ns.do_mom_diff = 0.
  if (GetParam() == "regtest_hotspot_eb") energy = 0.0574139126857;
  EXPECT_NEAR(totals.mass / last["mass"].get<double>(), 1, 1e-3);
  EXPECT_NEAR(totals.kinetic_energy / energy, 1, flow.settings().body.exists() ? 0.02 : 0.01);
  // That disc is 7 cells across. The Long suite refines it.
  if (GetParam() != "flow_past_cylinder") {
    expect_change("kinetic energy", totals.kinetic_energy, first["kinetic_energy"], energy,
                  physics.viscosity > 0 || physics.gravity != 0);
  }
  expect_change("squared tracer", totals.tracer_square, first["tracer_square_integral"],
                last["tracer_square_integral"], physics.tracers[0].diffusivity > 0);
}

INSTANTIATE_TEST_SUITE_P(Recorded, PeerCase,
                         ::testing::Values("flow_past_cylinder", "double_shear_layer_rotate",
                                           "taylorgreen_2d_32", "taylorgreen_2d_64",
                                           "taylorgreen_2d_128", "lid_driven_cavity_2d", "bubble",
                                           "rayleightaylor_2d", "poiseuille_2d",
                                           "convectedvortex_2d", "traceradvect_2d",
                                           "regtest_cylinder", "regtest_shear_box",
                                           "regtest_hotspot_eb", "double_shear_layer_uniform",
                                           "taylorgreen_3d", "lid_driven_cavity_3d", "euler_3d"),
                         [](const auto& named) { return named.param; });

TEST(LongPeerCase, TheCylindersGainOfEnergyNearsIamrsAsLevelsAreAdded) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/expected.json");
  // IAMR's gains with 1, 2 and 3 finer levels.
  const std::array gains{1.01086e-5, 2.54397e-5, 3.39128e-5};
  double gap = HUGE_VAL;
  for (int levels = 1; levels <= 3; ++levels) {
    nlohmann::json item = expected_flow_cases()["flow_past_cylinder"];
    item["overrides"].push_back(fmt::format("amr.max_level={}", levels));
    Flow flow(settings_of_case(item));
    const double before = flow->totals().kinetic_energy;
    flow.run_to(0.02);
    const double ratio = (flow->totals().kinetic_energy - before) / gains[levels - 1];
    EXPECT_LT(std::abs(ratio - 1), gap);
    gap = std::abs(ratio - 1);
  }
  EXPECT_LT(gap, 0.2);
}

TEST(PeerSteps, ReachTheTimesOfIamrsBenchmarks) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/bench.json");
  const auto cases = nlohmann::json::parse(read_file(reference_path("flow/bench.json")))["cases"];
  for (const std::string name : {"cyl", "dsl"}) {
    Flow flow(settings_of_case(cases[name]));
    flow.take_steps(cases[name]["steps"]);
    EXPECT_NEAR(flow.time() / cases[name]["cpu_t_end"].get<double>(), 1, 0.02) << name;
  }
}

}  // namespace
}  // namespace keel::flow
