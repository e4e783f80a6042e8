// The decks of examples/flow against the literature: coarsely, and in the Long suite as they stand.
#include <iostream>

#include "flow/runs.hpp"

namespace keel::flow {
namespace {

using namespace test;
using Overrides = std::vector<std::string>;

void expect_within(const char* name, double value, double published, double share) {
  std::cout << fmt::format("{} {:.6g}, {:+.2f}% from {}\n", name, value,
                           100 * (value / published - 1), published);
  EXPECT_NEAR(value, published, share * published) << name;
}

Real3 force_on_body(Flow& flow) {
  const Loads loads = flow->loads();
  return {loads.pressure[0] + loads.friction[0], loads.pressure[1] + loads.friction[1], 0};
}

// The values for the cylinder are FeatFlow's.
void check_steady_cylinder(const Overrides& overrides, double share, double lift_share) {
  Flow flow(Flow::example("cylinder-steady.2d", overrides));
  flow.run_to(flow.settings().time.stop_time);
  expect_within("drag", 500 * force_on_body(flow)[0], 5.57953523384, share);
  expect_within("lift", 500 * force_on_body(flow)[1], 0.010618948146, lift_share);
  expect_within("pressure drop", flow.at({0.15, 0.2, 0}).back() - flow.at({0.25, 0.2, 0}).back(),
                0.11752016697, share);
}

void check_shedding_cylinder(const Overrides& overrides, double share) {
  Flow flow(Flow::example("cylinder-shedding.2d", overrides));
  std::vector<double> rises;  // When the lift passes 0 on its way up.
  std::vector<double> peak_drags{0};
  double time = 0;
  double lift = 0;
  flow.run_to(flow.settings().time.stop_time, [&] {
    const Real3 force = force_on_body(flow);
    if (lift < 0 && force[1] >= 0) {
      rises.push_back(time + (flow.time() - time) * lift / (lift - force[1]));
      peak_drags.push_back(0);
    }
    peak_drags.back() = std::max(peak_drags.back(), 20 * force[0]);
    time = flow.time();
    lift = force[1];
  });
  ASSERT_GE(rises.size(), 4);
  expect_within("peak drag", peak_drags.end()[-2], 3.2274, share);
  expect_within("Strouhal number", 0.1 / (rises.back() - rises.end()[-2]), 0.30184, share);
}

/// Ghia, Ghia and Shin's u on x = 0.5 and v on y = 0.5, each after its coordinate.
constexpr std::array<std::array<double, 4>, 15> cavity_profiles{
    {{0.0547, -0.18109, 0.0625, 0.27485},
     {0.0625, -0.20196, 0.0703, 0.29012},
     {0.0703, -0.22220, 0.0781, 0.30353},
     {0.1016, -0.29730, 0.0938, 0.32627},
     {0.1719, -0.38289, 0.1563, 0.37095},
     {0.2813, -0.27805, 0.2266, 0.33075},
     {0.4531, -0.10648, 0.2344, 0.32235},
     {0.5000, -0.06080, 0.5000, 0.02526},
     {0.6172, 0.05702, 0.8047, -0.31966},
     {0.7344, 0.18719, 0.8594, -0.42665},
     {0.8516, 0.33304, 0.9063, -0.51550},
     {0.9531, 0.46604, 0.9453, -0.39188},
     {0.9609, 0.51117, 0.9531, -0.33714},
     {0.9688, 0.57492, 0.9609, -0.27669},
     {0.9766, 0.65928, 0.9688, -0.21388}}};

double cavity_difference(const Overrides& overrides) {
  Flow flow(Flow::example("cavity.2d", overrides));
  flow.run_to(flow.settings().time.stop_time);
  double largest = 0;
  for (const auto& [y, u, x, v] : cavity_profiles) {
    largest = std::max(
        {largest, std::abs(flow.at({0.5, y, 0})[0] - u), std::abs(flow.at({x, 0.5, 0})[1] - v)});
  }
  std::cout << fmt::format("largest difference {:.4f}\n", largest);
  return largest;
}

// The values are the spectral ones at 512^3 of the High-Order CFD Workshop.
void check_vortex_breakdown(const Overrides& overrides, double share) {
  Flow flow(Flow::example("taylor-green.3d", overrides));
  const auto mean_energy = [&] { return flow->totals().kinetic_energy / flow->totals().mass; };
  double energy = mean_energy();
  double time = 0;
  double peak = 0;
  double peak_time = 0;
  flow.run_to(flow.settings().time.stop_time, [&] {
    const double lost = energy - mean_energy();
    const double dt = flow.time() - std::exchange(time, flow.time());
    energy -= lost;
    if (lost / dt > peak) std::tie(peak, peak_time) = std::pair(lost / dt, time - dt / 2);
  });
  expect_within("peak dissipation", peak, 0.0128575, share);
  expect_within("its time", peak_time, 8.97, share);
  expect_within("last energy", energy, 0.0744792, share);
}

TEST(Published, SteadyCylinderCoarsely) {
  check_steady_cylinder({"amr.max_level=1", "stop_time=6"}, 0.02, 0.2);
}
TEST(Published, SheddingCylinderCoarsely) {
  check_shedding_cylinder({"amr.max_level=0", "amr.n_cell=192 72",
                           "geometry.prob_hi=1.0933333333333333 0.41", "stop_time=3"},
                          0.06);
}
TEST(Published, CavityCoarsely) {
  EXPECT_LT(cavity_difference({"amr.n_cell=64 64", "stop_time=30"}), 0.03);
}
/// One eighth of the box at 64^3.
TEST(Published, VortexBreakdownCoarsely) {
  check_vortex_breakdown(
      {"amr.n_cell=32 32 32", "geometry.is_periodic=0 0 0", "ns.lo_bc=3 3 3", "ns.hi_bc=3 3 3",
       "geometry.prob_hi=3.141592653589793 3.141592653589793 3.141592653589793"},
      0.2);
}

TEST(LongPublished, SteadyCylinder) { check_steady_cylinder({}, 0.005, 0.05); }
TEST(LongPublished, SheddingCylinder) { check_shedding_cylinder({}, 0.01); }
TEST(LongPublished, Cavity) { EXPECT_LT(cavity_difference({}), 0.02); }
TEST(LongPublished, VortexBreakdown) { check_vortex_breakdown({}, 0.05); }

}  // namespace
}  // namespace keel::flow
