#include "solve/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

using solve::Outcome;

/// With 1 on the right, the second difference is solved by a parabola.
double parabola(int i, int size) { return 0.5 * (i + 1) * (size - i); }

TEST(RanksKrylov, CgEndsAfterAsManyStepsAsThereAreEigenvalues) {
  std::vector<double> values(100, 1);
  const solve::Report report = solve_tridiagonal({}, values, 1, {.replay = true});
  EXPECT_EQ(report.outcome, Outcome::converged);
  EXPECT_EQ(report.iterations, 50);  // The source is even, as half of the eigenvectors are.
  for (int i = 0; i < 100; ++i) EXPECT_NEAR(values[i], parabola(i, 100), 1e-9);
}

TEST(RanksKrylov, FloatsWithReliableUpdatesSolveSystemsOfAnyScaleToDoubleAccuracy) {
  constexpr int size = 60;
  const std::vector<double> scales{1e-60, 0, 1e60};
  std::vector<double> values;
  for (const double scale : scales) values.insert(values.end(), size, scale);
  const solve::Report report = solve_tridiagonal({.use_floats = true}, values, 3,
                                                 {.tolerance = 1e-12, .update_factor = 0.01});
  EXPECT_EQ(report.outcome, Outcome::converged);
  for (int i = 0; i < 3 * size; ++i) {
    EXPECT_NEAR(values[i], scales[i / size] * parabola(i % size, size), 1e-8 * scales[i / size]);
  }
}

TEST(RanksKrylov, PreconditioningSavesIterationsAndKeepsTheAnswer) {
  for (const double drift : {0.0, 0.3}) {
    Tridiagonal problem{.drift = drift, .growth = 1, .use_bicgstab = drift != 0};
    std::vector<double> plain(1000, 1);
    std::vector<double> x = plain;
    const int plain_iterations = solve_tridiagonal(problem, plain, 1, {}).iterations;
    problem.use_jacobi = true;
    EXPECT_LT(5 * solve_tridiagonal(problem, x, 1, {}).iterations, plain_iterations);
    for (int i = 1; i < 999; ++i) {
      EXPECT_NEAR((2 + i) * x[i] - (1 + drift) * x[i - 1] - (1 - drift) * x[i + 1], 1, 1e-8);
      EXPECT_NEAR(x[i], plain[i], 1e-8);
    }
  }
}

TEST(RanksKrylov, SaysWhyItStopped) {
  const auto outcome = [](double entry, const solve::Control& control) {
    std::vector<double> values(100, 1);
    values[7] = entry;
    return solve_tridiagonal({.growth = 0.01}, values, 1, control).outcome;
  };
  EXPECT_EQ(outcome(0.3, {.most_iterations = 8}), Outcome::out_of_iterations);
  EXPECT_EQ(outcome(0.3, {.tolerance = 1e-20}), Outcome::stalled);
  EXPECT_EQ(outcome(NAN, {}), Outcome::stalled);
}

}  // namespace
}  // namespace keel::test
