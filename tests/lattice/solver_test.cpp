#include "keel/lattice/solver.hpp"

#include "keel/lattice/gauge_file.hpp"
#include "keel/lattice/propagator.hpp"
#include "lattice/samples.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

/// Solves the formula's system, checks M x = b from scratch, and expects Grid's |x|^2.
SolveReport expect_norm(const Lattice& lattice, double eps, double mass, double expected,
                        SolverOptions options = {}) {
  const GaugeField u = test_links(lattice, eps);
  const Action action{.mass = mass, .boundary = antiperiodic_in_time};
  const Field<Spinor> b = test_sources(lattice);
  Field<Spinor> x(lattice);
  options.tolerance = 1e-10;
  SolveReport report = Solver(u, action, options).solve(x, b);
  EXPECT_NEAR(relative_difference(apply_dirac(u, action, x), b), report.worst_residual(), 1e-14);
  EXPECT_LE(report.worst_residual(), 1e-10);
  EXPECT_NEAR(norm2_of_copy(x, 0) / expected, 1, 1e-9) << report.path;
  return report;
}

TEST(RanksSolver, GivesGridsNormOnAnySplit) {
  for (const Int4& split : splits()) {
    expect_norm(make_lattice({8, 8, 8, 8}, split), 0.375, -0.45, 3.9873406554e3);
  }
}

TEST(Solver, EveryMethodAndPrecisionReachesTheSameSolutionUnaided) {
  const Lattice lattice = make_lattice({8, 8, 8, 8});
  for (const Method method : {Method::cg, Method::bicgstab}) {
    for (const Precision precision : {Precision::half, Precision::single, Precision::full}) {
      const SolveReport report =
          expect_norm(lattice, 1, -1.8, 3.9431422131e4, {.method = method, .precision = precision});
      EXPECT_THAT(report.path, Not(HasSubstr("then")));
      // Grid's CG takes 386 iterations, to a residual 3.3 times as large.
      EXPECT_LT(report.iterations, 430) << report.path;
    }
  }
}

TEST(LongSolver, GivesGridsNormsOnLargeLattices) {
  expect_norm(make_lattice({16, 16, 16, 16}), 1, -1.8, 6.3194473267e5);
  const Lattice large = make_lattice({32, 32, 32, 32});
  expect_norm(large, 1, -1.8, 1.0205538911e7);
  expect_norm(large, 0.375, -0.45, 1.0058812245e6);
}

TEST(Solver, ChangesMethodByItselfWhenBiCgStabStalls) {
  // At this mass the spectrum surrounds the origin.
  const Lattice lattice = make_lattice({4, 4, 4, 4});
  Field<Spinor> x = test_sources(lattice);
  const SolveReport report = Solver(test_links(lattice, 1), {.mass = -2.6}).solve(x, x);
  EXPECT_THAT(report.path, HasSubstr("then CG"));
  EXPECT_LE(report.worst_residual(), 1e-12);
}

TEST(Solver, RaisesItsPrecisionByItselfWhenSixteenBitsStall) {
  // The free field's smallest eigenvalue is the mass, which is far below 16-bit rounding.
  const Lattice lattice = make_lattice({4, 4, 4, 4});
  Field<Spinor> x = test_sources(lattice);
  const SolveReport report =
      Solver(unit_gauge(lattice), {.mass = 1e-6},
             {.tolerance = 1e-8, .method = Method::bicgstab, .precision = Precision::half})
          .solve(x, x);
  EXPECT_THAT(report.path, HasSubstr("half precision, then BiCGStab in single"));
  EXPECT_LE(report.worst_residual(), 1e-8);
}

TEST(RanksSolver, FailureSaysHowFarItCame) {
  const Lattice lattice = make_lattice({4, 4, 4, 8});
  const GaugeField u = test_links(lattice, 0.3);
  const Field<Spinor> b = test_sources(lattice);
  Field<Spinor> x(lattice);
  const auto failure = [&](const SolverOptions& options) {
    return error_of(Status::solution_failed, [&] { Solver(u, {.mass = 1}, options).solve(x, b); });
  };
  EXPECT_THAT(failure({.most_iterations = 4}), HasSubstr("after 4 iterations"));
  EXPECT_THAT(failure({.tolerance = 1e-19}), HasSubstr("CG in double precision"));
}

TEST(Pion, EffectiveMassOfACoshIsItsMass) {
  std::vector<double> correlator(12);
  for (int t = 0; t < 12; ++t) correlator[t] = 3 * std::cosh(0.4 * (t - 6));
  for (const double mass : effective_masses(correlator)) EXPECT_NEAR(mass, 0.4, 1e-13);
  EXPECT_TRUE(std::isnan(effective_masses({1, 2, 3, 2})[0]));
}

TEST(Reference, ProbesAndIterationCountsMatchGrids) {
  KEEL_SKIP_WITHOUT_REFERENCE("lattice");
  const auto expected = nlohmann::json::parse(read_file(reference_path("lattice/expected.json")));
  const GaugeField u =
      read_gauge_file(reference_path("lattice/su3_4x4x4x8_3x3.nersc"), splits()[0]).u;
  using Kind = Action::Kind;
  const Phases& phases = antiperiodic_in_time;
  const std::pair<const char*, Action> cases[] = {
      {"wilson", {.mass = 0.1, .boundary = phases}},
      {"wilson_periodic", {.mass = 0.1}},
      {"clover", {.kind = Kind::clover, .mass = 0.1, .boundary = phases, .csw = 1}},
      {"shamir", {.kind = Kind::domain_wall, .mass = 0.1, .boundary = phases}},
      {"mobius", {.kind = Kind::domain_wall, .mass = 0.1, .boundary = phases, .b = 1.5, .c = 0.5}}};
  for (const auto& [name, action] : cases) {
    SCOPED_TRACE(name);
    // Where a residual lands on the tolerance, rounding decides the last iteration.
    const std::vector<int> counts = cg_iterations(u, action);
    for (int i = 0; i < 12; ++i) {
      EXPECT_NEAR(counts[i], expected[name]["cg_iterations"][i], 1);
    }
    Solver solver(u, action);
    Field<Spinor> quark = point_sources(u.lattice(), {0, 0, 0, 0}, 0, 1);
    EXPECT_THAT(propagate(solver, quark, quark).path, Not(HasSubstr("then")));
    Spinor probe;
    for (int i = 0; i < 12; ++i) {
      probe.entries[i] = {expected[name]["probe"][i][0], expected[name]["probe"][i][1]};
    }
    EXPECT_LT(std::sqrt(squared_size(quark.peek({1, 2, 3, 5})[0] - probe) / squared_size(probe)),
              1e-9);
  }
}

}  // namespace
}  // namespace keel::test
