// Flows without a body whose solutions are known.
#include <numbers>

#include "flow/runs.hpp"
#include "keel/flow/eddy_viscosity.hpp"

namespace keel::flow {
namespace {

using namespace test;
using std::numbers::pi;

/// The error of u in the decaying two-dimensional vortex at time 0.5.
double vortex_error(int dimensions, const std::string& lines) {
  Flow flow(dimensions,
            "prob.probtype = 11\nprob.velocity_factor = 1\nprob.c = 0\nns.cfl = "
            "0.7\nns.vel_visc_coef = 0.01\n" +
                lines);
  flow.run_to(0.5);
  const auto exact = [](const Real3& p) {
    return std::sin(2 * pi * p[0]) * std::cos(2 * pi * p[1]) * std::exp(-8 * pi * pi * 0.01 * 0.5);
  };
  return flow.difference(Quantity::x_velocity, exact).root_mean_square;
}

TEST(TaylorGreen, ErrorsAreWithinAFifthOfIamrs) {
  EXPECT_LT(vortex_error(2, cells_line(32)), 1.2 * 1.2953e-3);
  EXPECT_LT(vortex_error(2, cells_line(64)), 1.2 * 3.9033e-4);
  EXPECT_LT(vortex_error(2, cells_line(128)), 1.2 * 1.0598e-4);
}

TEST(TaylorGreen, IsTheSameInThreeDimensionsAndInOtherBlocks) {
  const double flat = vortex_error(2, cells_line(30));
  EXPECT_NEAR(vortex_error(3, "amr.n_cell = 30 30 4\ngeometry.prob_hi = 1 1 0.2\n"), flat, 1e-10);
  EXPECT_NEAR(vortex_error(2, cells_line(30) + "keel.block_size = 5\n"), flat, 1e-10);
}

TEST(TaylorGreen, IsTheSameBetweenPlanesOfSymmetry) {
  const std::string quarter =
      "geometry.is_periodic = 0 0\ngeometry.prob_hi = 0.5 0.5\nns.lo_bc = 3 4\nns.hi_bc = 4 3\n";
  EXPECT_NEAR(vortex_error(2, cells_line(16) + quarter), vortex_error(2, cells_line(32)), 1e-9);
}

TEST(TaylorGreen, GainsFromAFinerLevelAtEachSize) {
  for (const int cells : {32, 64}) {
    EXPECT_LT(vortex_error(2, cells_line(cells) + refined_middle),
              0.9 * vortex_error(2, cells_line(cells)))
        << cells;
  }
}

/// The error of a smooth tracer that has crossed the box diagonally.
double advection_error(int dimensions, int cells, const std::string& lines) {
  Flow flow(dimensions, cells_line(cells) + R"deck(prob.probtype = 4
prob.velocity_ic = 1 -1 1
prob.tracer_function = "sin(2 * pi * (x - y + z))"
)deck" + lines);
  flow.run_to(1);
  const auto exact = [&](const Real3& p) {
    return std::sin(2 * pi * (p[0] - p[1] + (dimensions > 2 ? p[2] : 0)));
  };
  return flow.difference(Quantity::tracer, exact).root_mean_square;
}

TEST(Advection, ConvergesWithLinesAndParabolas) {
  for (const std::string scheme : {"Godunov_PLM", "Godunov_PPM"}) {
    const std::string lines = "ns.cfl = 0.8\nns.advection_scheme = " + scheme + "\n";
    const double coarse = advection_error(2, 32, lines);
    EXPECT_GT(std::log2(coarse / advection_error(2, 64, lines)), 1.7) << scheme;
    EXPECT_LT(coarse, 0.03) << scheme;
  }
}

TEST(Advection, ShiftsExactlyThroughCornersAtACflNumberOfOne) {
  EXPECT_LT(advection_error(2, 16, "ns.cfl = 1\n"), 1e-13);
  EXPECT_LT(advection_error(3, 16, "ns.cfl = 1\n"), 1e-13);
}

TEST(Diffusion, DampsAWaveAtItsRateInBothFormsOfTracer) {
  // In conservative form the tracer is density times what diffuses, so it decays half as fast here.
  Flow flow(2, cells_line(32) + refined_middle + R"deck(ns.fixed_dt = 0.01
ns.do_trac2 = 1
ns.do_cons_trac2 = 1
ns.scal_diff_coefs = 0.1 0.1
prob.density_function = 2
prob.tracer_function = "cos(2 * pi * x)"
prob.tracer2_function = "cos(2 * pi * x)"
)deck");
  flow.run_to(0.2);
  for (const auto& [quantity, rate] :
       {std::pair{Quantity::tracer, 0.4 * pi * pi}, {Quantity::tracer2, 0.2 * pi * pi}}) {
    const auto exact = [&, rate = rate](const Real3& p) {
      return std::cos(2 * pi * p[0]) * std::exp(-0.2 * rate);
    };
    EXPECT_LT(flow.difference(quantity, exact).root_mean_square, 1.5e-3) << name_of(quantity);
  }
}

TEST(Inflow, ThatChangesInTimeMovesThePlugAndSetsItsPressure) {
  Flow flow(2, refined_middle + R"deck(amr.n_cell = 32 32
geometry.is_periodic = 0 1
xlo.type = mass_inflow
xhi.type = pressure_outflow
xlo.x_velocity_function = "1 + 3 * t"
xlo.density = 2
prob.probtype = 4
prob.density_ic = 2
prob.velocity_ic = 1 0
ns.vel_visc_coef = 0.01
)deck");
  flow.run_to(0.3);
  EXPECT_LT(flow.largest_difference(Quantity::x_velocity, 1.9), 1e-9);
  EXPECT_LT(flow.largest_difference(Quantity::gradpx, -6), 1e-7);
}

TEST(Inflow, ThatStartsFromRestOrJumpsKeepsToTheCflNumber) {
  for (const std::string speed : {"min(t, 1)^3", "t < 0.8 ? 0.001 : 1"}) {
    Flow flow(2,
              "geometry.is_periodic = 0 1\nns.lo_bc = 1 0\nns.hi_bc = 2 0\nns.init_dt = "
              "0.01\nns.stop_when_steady = 1\nxlo.x_velocity_function = " +
                  speed + "\n");
    double before = 0;
    flow.run_to(1.5, [&] {
      EXPECT_LE(flow->totals().largest_speed * (flow.time() - before) * 16, 0.5001) << speed;
      before = flow.time();
    });
    EXPECT_NEAR(flow->totals().momentum[0], 1, 1e-10);
  }
}

TEST(Gravity, LeavesLayersAtRestBesideAnOutflow) {
  for (const int dimensions : {2, 3}) {
    Flow flow(dimensions,
              closed_box + fmt::format("ns.hi_bc = 2 5 4\nns.gravity = -10\nns.fixed_dt = 0.01\n"
                                       "prob.density_function = \"2 - tanh(10 * ({} - 0.5))\"\n",
                                       dimensions > 2 ? 'z' : 'y'));
    flow.take_steps(5);
    EXPECT_LT(flow->totals().largest_speed, 1e-11);
  }
}

TEST(Temperature, ExpandsTheFluidSoThatDensityTimesTemperatureStays) {
  Flow flow(2, cells_line(64) + R"deck(ns.do_temp = 1
ns.temp_cond_coef = 0.02
ns.fixed_dt = 0.01
prob.temp_function = "1.5 + 0.5 * cos(2 * pi * x)"
prob.density_function = "1 / (1.5 + 0.5 * cos(2 * pi * x))"
)deck");
  flow.run_to(0.5);
  for (const double x : {0.0, 0.2, 0.5}) {
    const std::vector<double> state = flow.at({x, 0.5, 0});
    EXPECT_NEAR(state[2] * state[4], 1, 2e-3) << x;
  }
  EXPECT_LT(flow.at({0, 0.5, 0})[4], 1.8);
}

TEST(Les, SmagorinskyDrainsAShearWaveAtItsRateAndSigmaDoesNot) {
  const auto drain = [](const std::string& model) {
    Flow flow(3,
              "amr.n_cell = 4 64 4\ngeometry.prob_hi = 0.0625 1 0.0625\nns.do_LES = "
              "1\nprob.density_function = 3\n"
              "prob.x_velocity_function = \"sin(2 * pi * y)\"\nns.LES_model = " +
                  model + "\n");
    const double before = flow->totals().kinetic_energy;
    flow.run_to(0.1);
    return (before - flow->totals().kinetic_energy) / (0.1 * flow->totals().mass);
  };
  // (Cs h)^2 times the mean of |du/dy|^3
  const double exact = std::pow(0.18 / 64, 2) * std::pow(2 * pi, 3) * 4 / (3 * pi);
  EXPECT_NEAR(drain("Smagorinsky"), exact, 0.01 * exact);
  EXPECT_NEAR(drain("Sigma"), 0, 1e-3 * exact);
}

TEST(Les, SigmaFollowsFromTheSingularValues) {
  // A rotation about z times diag(3, 2, 0.5).
  const Array<Real3, 3> gradient{Real3{1.8, -1.6, 0}, Real3{2.4, 1.2, 0}, Real3{0, 0, 0.5}};
  EXPECT_NEAR(sigma_rate(gradient), 0.5 * (3 - 2) * (2 - 0.5) / 9, 1e-14);
}

TEST(TimeStep, AllowsForAMovingWallBesideFluidThatHardlyMoves) {
  const auto energy = [](const std::string& change) {
    Flow flow(Flow::example("cavity.2d", {"amr.n_cell=32 32", "ns.init_dt=0.02", change}));
    flow.run_to(1);
    return flow->totals().kinetic_energy;
  };
  const double plain = energy("ns.gravity=0");
  EXPECT_NEAR(energy("ns.gravity=-9.8"), plain, 0.01 * plain);
  EXPECT_NEAR(energy("prob.x_velocity_function=1e-4*sin(pi*x)*sin(2*pi*y)"), plain, 0.01 * plain);
}

/// The gravest internal wave of a box swings at N / sqrt(2), however small it is.
TEST(TimeStep, FollowsASmallWaveInStableLayers) {
  Flow flow(2, cells_line(32) + R"deck(geometry.is_periodic = 0 0
ns.lo_bc = 4 4
ns.hi_bc = 4 4
ns.gravity = -100
prob.density_function = exp(-0.01 * y)
prob.x_velocity_function = 1e-3 * sin(pi * x) * cos(pi * y)
prob.y_velocity_function = -1e-3 * cos(pi * x) * sin(pi * y)
)deck");
  const double first = flow->totals().kinetic_energy;
  flow.run_to(pi * std::sqrt(2), [&] {
    const double expected = std::pow(std::cos(flow.time() / std::sqrt(2)), 2);
    EXPECT_NEAR(flow->totals().kinetic_energy / first, expected, 0.1) << flow.time();
  });
  EXPECT_GT(flow->clock().step, 4);
}

const std::string channel = "geometry.is_periodic = 1 0\nns.lo_bc = 0 5\nns.hi_bc = 0 5\n";

TEST(TimeStep, GivesWhatShortStepsDoInAFluidThatHardlyMoves) {
  const std::string viscous = "ns.vel_visc_coef = 0.01\n";
  const std::string lid = viscous + "yhi.x_velocity_function = ";
  const std::pair<std::string, double> cases[] = {
      {lid + "exp(-((t - 1) / 0.2)^2)\nprob.density_function = 1 - 1e-4 * y\nns.gravity = "
             "-9.8\nns.init_dt = 0.01\n",
       2},
      {lid + "sin(2 * pi * t)\nprob.x_velocity_function = 1e-6\n", 3.25},
      {"ns.vel_visc_coef = 1\nprob.x_velocity_function = 1e-3 * sin(pi * y)\n", 0.3},
      {viscous + "prob.density_function = 1 + y + 1e-7 * cos(2 * pi * x) * sin(pi * y)\nns.gravity "
                 "= -9.8\n",
       2}};
  for (const auto& [lines, end] : cases) {
    const std::string deck = fmt::format("{}{}stop_time = {}\n", channel, lines, end);
    Flow flow(2, deck);
    Flow careful(2, deck + "ns.fixed_dt = 0.005\n");
    flow.run_to(end);
    careful.run_to(end);
    EXPECT_NEAR(std::sqrt(flow->totals().kinetic_energy / careful->totals().kinetic_energy), 1, 0.1)
        << lines;
  }
}

TEST(TimeStep, ThatTheDeckGivesStartsAtACourantNumberOfAtMostOne) {
  for (const char* given : {"ns.fixed_dt = 1\n", "ns.init_dt = 1\n"}) {
    Flow flow(2, channel + "yhi.velocity = 2 0\n" + given);
    flow.take_steps(1);
    EXPECT_DOUBLE_EQ(flow.time(), 1.0 / 32) << given;
  }
}

TEST(Units, ChangeNoFlowHoweverSlowOrLarge) {
  const auto rise = [](double length, double speed) {
    Flow flow(Flow::example("cavity.2d", {"amr.n_cell=16 16", "stop_time=1e30",
                                          fmt::format("geometry.prob_hi={0} {0}", length),
                                          fmt::format("yhi.velocity={} 0", speed),
                                          fmt::format("ns.vel_visc_coef={}", 0.01 * length * speed),
                                          fmt::format("ns.fixed_dt={}", 0.05 * length / speed)}));
    flow.take_steps(40);
    return flow.at({0.5 * length, 0.8 * length, 0})[1] / speed;
  };
  const double usual = rise(1, 1);
  EXPECT_GT(usual, 0.01);
  EXPECT_NEAR(rise(1e6, 1e-7), usual, 1e-6);
  EXPECT_NEAR(rise(1, 1e-9), usual, 1e-6);
}

TEST(TimeStep, LooksAtNoFormulaBeyondTheEnd) {
  Flow flow(2, R"deck(geometry.is_periodic = 0 1
ns.lo_bc = 1 0
ns.hi_bc = 2 0
stop_time = 0.3
xlo.x_velocity_function = 1 + sqrt(0.30001 - t)
)deck");
  flow.run_to(0.3);
  EXPECT_LT(flow.largest_difference(Quantity::x_velocity, 1 + std::sqrt(1e-5)), 1e-9);
}

TEST(Averages, GiveTheMeanAndTheSpreadOfAnAcceleratingStream) {
  Flow flow(2, "ns.gravity = 2\nns.fixed_dt = 0.01\nns.avg_interval = 1\n");
  flow.take_steps(10);
  EXPECT_LT(flow.largest_difference(Quantity::y_vel_average, 0.11), 1e-14);
  EXPECT_LT(flow.largest_difference(Quantity::y_vel_rms, 0.02 * std::sqrt(99.0 / 12)), 1e-14);
}

}  // namespace
}  // namespace keel::flow
