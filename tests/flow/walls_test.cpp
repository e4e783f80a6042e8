// Flows around and inside bodies.
#include <numbers>

#include "flow/runs.hpp"

namespace keel::flow {
namespace {

using namespace test;

TEST(Walls, LetAStreamSlideAlongAnInclinedPlane) {
  for (const int dimensions : {2, 3}) {
    Flow flow(dimensions, R"(geometry.is_periodic = 0 0 1
ns.lo_bc = 1 4 0
ns.hi_bc = 2 2 0
xlo.velocity = 1 0.37 0
prob.probtype = 4
prob.velocity_ic = 1 0.37 0
eb2.geom_type = plane
eb2.plane_point = 0 0.11 0
eb2.plane_normal = 0.37 -1 0
)" + std::string(dimensions == 2 ? "amr.max_level = 1\n" + cells_line(32) : ""));
    flow.take_steps(10);
    EXPECT_LT(flow.largest_difference(Quantity::x_velocity, 1), 1e-9) << dimensions;
    EXPECT_LT(flow.largest_difference(Quantity::y_velocity, 0.37), 1e-9) << dimensions;
  }
}

TEST(Walls, FeelTheWeightOfTheFluidThatTheyDisplace) {
  for (const int dimensions : {2, 3}) {
    Flow flow(dimensions, closed_box + ball +
                              "ns.gravity = -10\nns.fixed_dt = 0.01\nprob.density_function = "
                              "3\nkeel.torque_center = 0 0.41 0.52\n");
    flow.take_steps(2);
    const double buoyancy = 30 * (1 - flow->totals().volume);
    const Loads loads = flow->loads();
    EXPECT_NEAR(loads.pressure[dimensions - 1], buoyancy, 2e-3 * buoyancy);
    EXPECT_NEAR(loads.pressure[0], 0, 2e-3 * buoyancy);
    EXPECT_NEAR(dimensions == 2 ? loads.torque[2] : -loads.torque[1], 0.47 * buoyancy,
                3e-3 * buoyancy);
    EXPECT_LT(flow->totals().largest_speed, dimensions == 2 ? 1e-10 : 1e-3);
  }
}

TEST(Walls, GivePoiseuillesFlowInAPipeAtSecondOrder) {
  const auto error = [](int cells) {
    Flow flow(3, fmt::format(R"(amr.n_cell = {0} {0} 4
geometry.prob_hi = 1 1 {1}
eb2.geom_type = cylinder
eb2.cylinder_center = 0.51 0.48 0
eb2.cylinder_radius = 0.4
eb2.cylinder_direction = 2
eb2.cylinder_has_fluid_inside = 1
ns.gravity = 1
ns.vel_visc_coef = 1
ns.be_cn_theta = 1
ns.fixed_dt = 0.1
)",
                             cells, 4.0 / cells));
    flow.take_steps(15);
    const Totals totals = flow->totals();
    EXPECT_NEAR(flow->loads().friction[2], totals.mass, 1e-6 * totals.mass);
    return std::abs(totals.momentum[2] * cells / 4 / (std::numbers::pi * std::pow(0.4, 4) / 8) - 1);
  };
  const double coarse = error(16);
  const double fine = error(64);
  EXPECT_GT(std::log2(coarse / fine) / 2, 1.7);
  EXPECT_LT(fine, 2e-3);
}

TEST(Conservation, HoldsToRoundingAroundABodyOnAMovingMesh) {
  for (const int dimensions : {2, 3}) {
    Flow flow(dimensions,
              closed_box + ball + cells_line(dimensions == 2 ? 48 : 24) + R"(ns.gravity = -10
ns.vel_visc_coef = 1e-3
ns.do_cons_trac = 1
prob.probtype = 2
prob.density_ic = 5
prob.blob_center = 0.55 0.65 0.65
prob.blob_radius = 0.15
amr.max_level = 1
amr.refinement_indicators = drop
amr.drop.field_name = density
amr.drop.value_greater = 1.5
eb2.sphere_radius = 0.1
)");
    const Totals before = flow->totals();
    flow.take_steps(dimensions == 2 ? 30 : 2);
    EXPECT_NEAR(flow->totals().mass / before.mass, 1, 1e-13);
    EXPECT_NEAR(flow->totals().tracer / before.tracer, 1, 1e-13);
    EXPECT_GT(flow->totals().kinetic_energy, 1e-3);
    EXPECT_GT(flow->stepper().extremes().least_density, 0.95);
  }
}

TEST(Conservation, KeepsTheDensityPositiveAtARatioOfAThousand) {
  for (const std::string form : {"ns.do_mom_diff=0", "ns.do_mom_diff=1"}) {
    Flow flow(Flow::example(
        "drop.2d", {form, "amr.max_level=1", "prob.density_ic=1000", "prob.interface_width=0.1"}));
    const double before = flow->totals().mass;
    flow.run_to(0.4);
    EXPECT_NEAR(flow->totals().mass / before, 1, 1e-13) << form;
    EXPECT_GT(flow->stepper().extremes().least_density, 0.99) << form;
    // No more than a free fall would give.
    EXPECT_LT(flow->totals().kinetic_energy, before * std::pow(9.8 * 0.4, 2) / 2) << form;
  }
}

TEST(Conservation, KeepsAUniformFieldUniformAcrossLevelsAndCutCells) {
  Flow flow(2, cells_line(48) + ball + R"(prob.probtype = 11
prob.velocity_factor = 1
prob.tracer_function = 1
ns.do_cons_trac = 1
amr.max_level = 2
amr.refinement_indicators = spin
amr.spin.vorticity_greater = 12
)");
  flow.take_steps(5);
  EXPECT_EQ(flow->grid().mesh().tree().blocks_per_level().size(), 3);
  EXPECT_LT(flow.largest_difference(Quantity::tracer, 1), 1e-10);
  EXPECT_EQ(flow.largest_difference(Quantity::density, 1), 0);
}

TEST(Walls, AreCheckedBeforeTheRun) {
  const std::string channel =
      "geometry.is_periodic = 0 1\nns.lo_bc = 1 0\nns.hi_bc = 2 0\nxlo.velocity = 1 "
      "0\neb2.geom_type = box\neb2.box_has_fluid_inside = 0\n";
  EXPECT_THAT(error_of(Status::bad_input,
                       [&] { Flow(2, channel + "eb2.box_lo = 0.9 -1\neb2.box_hi = 2 2\n"); }),
              HasSubstr("covers all of its outflow"));
  const auto is_thin = [&](double thickness) {
    Flow flow(2, channel + fmt::format("eb2.box_lo = 0.46 0.3\neb2.box_hi = {} 0.7\n",
                                       0.46 + thickness / 16));
    return !flow->grid().walls().thin_places().empty();
  };
  EXPECT_TRUE(is_thin(1.2));
  EXPECT_FALSE(is_thin(2));
}

TEST(Walls, BearCellsOfAnySmallness) {
  for (const double sliver : {1e-3, 1e-6, 1e-11}) {
    Flow flow(2, cells_line(32) + fmt::format(R"(prob.probtype = 4
prob.velocity_ic = 1 0.3
ns.vel_visc_coef = 1e-3
eb2.geom_type = box
eb2.box_lo = {0} {0}
eb2.box_hi = 0.5 0.61
eb2.box_has_fluid_inside = 0
)",
                                              0.25 + sliver / 32));
    const double before = flow->totals().kinetic_energy;
    flow.take_steps(40);
    EXPECT_LT(flow->totals().kinetic_energy, before) << sliver;
    EXPECT_GT(flow.time(), 0.2) << sliver;
  }
}

}  // namespace
}  // namespace keel::flow
