// The solves reach the default tolerances, of 1e-12, in few iterations on awkward problems.
#include "flow/runs.hpp"

namespace keel::flow {
namespace {

using namespace test;

const std::string falling_drop = closed_box + R"(ns.gravity = -10
prob.probtype = 2
prob.density_ic = 2
prob.blob_center = 0.5 0.7 0.7
prob.blob_radius = 0.15
ns.init_iter = 0
)";

double projection_iterations(int dimensions, const std::string& lines) {
  Flow flow(dimensions, falling_drop + lines);
  flow.take_steps(2);
  return std::max(flow.iterations("MAC projection"), flow.iterations("nodal projection"));
}

TEST(Multigrid, NeedsNoMoreIterationsOnMeshesTenTimesAsWide) {
  const double coarse = projection_iterations(2, cells_line(48));
  EXPECT_LT(coarse, 15);
  EXPECT_LE(projection_iterations(2, cells_line(480)), coarse + 2);
}

TEST(Multigrid, NeedsNoMoreIterationsOnManyLevels) {
  const double flat = projection_iterations(2, cells_line(32) + ball);
  EXPECT_LE(
      projection_iterations(2, cells_line(32) + ball + "amr.max_level = 4\nns.fixed_dt = 1e-3\n"),
      flat + 4);
}

TEST(Multigrid, ConvergesOnOddSizesAndStretchedCells) {
  for (const std::string cells : {"97 101", "45 75", "250 100"}) {
    EXPECT_LT(projection_iterations(2, "amr.n_cell = " + cells + "\n"), 25) << cells;
  }
  EXPECT_LT(projection_iterations(2, "amr.n_cell = 70 50\n" + refined_middle), 25);
  EXPECT_LT(projection_iterations(3,
                                  "amr.n_cell = 21 33 13\ngeometry.is_periodic = 1 0 0\nns.lo_bc = "
                                  "0 4 5\nns.hi_bc = 0 5 4\n"),
            25);
}

TEST(Multigrid, ConvergesOnCellsFiftyTimesAsLongAsWide) {
  EXPECT_LT(projection_iterations(2, "amr.n_cell = 6 300\n"), 35);
  EXPECT_LT(
      projection_iterations(2, "amr.n_cell = 400 8\nprob.density_ic = 1000\n" + refined_middle),
      130);
  EXPECT_LT(projection_iterations(3,
                                  "amr.n_cell = 4 4 200\ngeometry.is_periodic = 1 1 0\nns.lo_bc = "
                                  "0 0 5\nns.hi_bc = 0 0 5\n"),
            45);
}

TEST(Multigrid, IsNotLedAstrayByRoundingInAClosedBox) {
  for (const std::string ratio : {"900", "999", "3000"}) {
    const std::string lines = "amr.n_cell = 800 8\nprob.density_ic = " + ratio + "\n";
    EXPECT_LT(projection_iterations(2, lines + refined_middle), 300) << ratio;
  }
}

TEST(Multigrid, ConvergesAtADensityRatioOfAThousand) {
  const std::string with_body = cells_line(32) + refined_middle + ball;
  for (const std::string ratio : {"1000", "0.001"}) {
    const std::string lines = "prob.interface_width = 0.1\nprob.density_ic = " + ratio + "\n";
    EXPECT_LT(projection_iterations(2, cells_line(128) + lines), 40) << ratio;
    EXPECT_LT(projection_iterations(2, with_body + lines), 40) << ratio;
    EXPECT_LT(projection_iterations(2, lines + "amr.n_cell = 64 128\ngeometry.is_periodic = 1 "
                                               "0\nns.lo_bc = 0 5\nns.hi_bc = 0 5\n"),
              40)
        << ratio;
  }
}

TEST(Multigrid, DoesNotDependOnTheUnitOfDensity) {
  const auto iterations = [](const std::string& density) {
    return projection_iterations(
        2, cells_line(64) + ball +
               "prob.probtype = 11\nprob.velocity_factor = 1\nprob.density_ic = " + density + "\n");
  };
  EXPECT_NEAR(iterations("1000"), iterations("1"), 0.5);
  EXPECT_NEAR(iterations("0.001"), iterations("1"), 0.5);
}

TEST(Multigrid, ConvergesAroundThinPlatesAndInSealedRooms) {
  const std::string plate = cells_line(128) + "eb2.geom_type = box\neb2.box_has_fluid_inside = 0\n";
  EXPECT_LT(projection_iterations(2, plate + "eb2.box_lo = 0.1 0.405\neb2.box_hi = 0.9 0.408\n"),
            60);
  EXPECT_LT(projection_iterations(2, plate + "eb2.box_lo = -1 0.4\neb2.box_hi = 2 0.43\n"), 60);
}

TEST(Multigrid, NamesASolveThatHasNoSolution) {
  const std::string blocked = R"(geometry.is_periodic = 0 1
ns.lo_bc = 1 0
ns.hi_bc = 2 0
xlo.velocity = 1 0
eb2.geom_type = box
eb2.box_lo = 0.4 -1
eb2.box_hi = 0.6 2
eb2.box_has_fluid_inside = 0
)";
  EXPECT_THAT(error_of(Status::solution_failed, [&] { Flow(2, blocked); }),
              AllOf(HasSubstr("the nodal projection did not converge"),
                    HasSubstr("its residual went from")));
}

}  // namespace
}  // namespace keel::flow
