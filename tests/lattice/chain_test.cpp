#include "keel/lattice/chain.hpp"

#include "keel/lattice/heat_bath.hpp"
#include "lattice/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

constexpr HmcSettings two_flavours{.beta = 5.6, .mass = 0.1, .steps = 4, .tolerance = 1e-12};

GaugeField noise(const Lattice& lattice, std::uint64_t seed) {
  GaugeField momenta(lattice);
  fill_momenta(momenta, {.seed = seed});
  return momenta;
}

TEST(RanksHmc, ForcesAreTheDerivativesOfTheActions) {
  const Lattice lattice = make_lattice({4, 4, 4, 8}, splits()[0]);
  const GaugeField u = test_links(lattice, 0.4);
  const GaugeField direction = noise(lattice, 1);
  for (const HmcSettings& settings :
       {HmcSettings{.beta = 5.6}, HmcSettings{.mass = 0.1,
                                              .boundary = {{{0.6, 0.8}, {1, 0}, {1, 0}, {-1, 0}}},
                                              .tolerance = 1e-12}}) {
    Hmc hmc(lattice, settings);
    hmc.refresh_pseudofermion(u, {.seed = 2});
    const auto action_at = [&](double step) {
      GaugeField moved = u;
      rotate_links(moved, step, direction);
      return hmc.action(moved);
    };
    GaugeField force(lattice);
    hmc.push_by_gauge(force, 1, u);
    hmc.push_by_fermions(force, 1, u);
    const double h = 1e-3;
    const double slope =
        (8 * (action_at(h) - action_at(-h)) - action_at(2 * h) + action_at(-2 * h)) / (12 * h);
    EXPECT_NEAR(-inner_product(direction, force) / slope, 1, 1e-8);
  }
}

TEST(Hmc, IsReversibleAndOfSecondOrder) {
  const Lattice lattice = make_lattice({4, 4, 4, 4});
  const GaugeField start = test_links(lattice, 0.4);
  std::vector<double> changes;
  for (const int steps : {4, 8}) {
    HmcSettings settings = two_flavours;
    settings.steps = steps;
    Hmc hmc(lattice, settings);
    hmc.refresh_pseudofermion(start, {.seed = 2});
    GaugeField u = start;
    GaugeField momenta = noise(lattice, 1);
    const double before = Hmc::kinetic_energy(momenta) + hmc.action(u);
    hmc.integrate(u, momenta, 0.3);
    changes.push_back(Hmc::kinetic_energy(momenta) + hmc.action(u) - before);
    EXPECT_GT(distance(u, start), 0.3);
    hmc.integrate(u, momenta, -0.3);
    EXPECT_LT(distance(u, start), 1e-13);
    EXPECT_LT(distance(momenta, noise(lattice, 1)), 1e-12);
  }
  EXPECT_NEAR(std::log2(changes[0] / changes[1]), 2, 0.1);
}

struct HmcMeans {
  Estimate weight;
  Estimate change;
  Estimate plaquette;
};

HmcMeans run_hmc(const Int4& extents, const HmcSettings& settings, std::uint32_t trajectories) {
  constexpr std::uint32_t thermalisations = 40;
  GaugeField u = test_links(make_lattice(extents), 0.4);
  Hmc hmc(u.lattice(), settings);
  std::vector<double> weights;
  std::vector<double> changes;
  std::vector<double> plaquettes;
  for (std::uint32_t step = 0; step < thermalisations + trajectories; ++step) {
    const double change = hmc.update(u, {.seed = 7, .step = step}, step > 10).energy_change;
    if (step < thermalisations) continue;
    weights.push_back(std::exp(-change));
    changes.push_back(change);
    plaquettes.push_back(plaquette(u));
  }
  return {estimate_mean(weights), estimate_mean(changes), estimate_mean(plaquettes)};
}

Estimate run_heat_bath(const Int4& extents, double beta, std::uint32_t thermalisations,
                       std::uint32_t sweeps, int overrelaxations) {
  GaugeField u = unit_gauge(make_lattice(extents));
  HeatBath bath(u.lattice(), beta);
  std::vector<double> plaquettes;
  for (std::uint32_t step = 0; step < thermalisations + sweeps; ++step) {
    bath.sweep(u, {.seed = 7, .step = step});
    for (int i = 0; i < overrelaxations; ++i) bath.overrelax(u);
    if (step >= thermalisations) plaquettes.push_back(plaquette(u));
  }
  return estimate_mean(plaquettes);
}

TEST(Hmc, MeanOfExpMinusDeltaHIsOneWithFermions) {
  const HmcMeans means = run_hmc(
      {2, 2, 2, 4}, {.beta = 5, .mass = 0.1, .length = 1.5, .steps = 3, .gauge_steps = 1}, 1500);
  EXPECT_NEAR(means.weight.mean, 1, 3 * means.weight.error);
  EXPECT_GT(means.change.mean, 3 * means.weight.error);  // Or the test would say nothing.
}

TEST(Hmc, QuenchedChainSamplesWhatTheHeatBathDoes) {
  const HmcMeans means = run_hmc({4, 4, 4, 4}, {.beta = 7, .steps = 8}, 400);
  EXPECT_NEAR(means.weight.mean, 1, 3 * means.weight.error);
  const Estimate bath = run_heat_bath({4, 4, 4, 4}, 7, 20, 300, 1);
  EXPECT_NEAR(means.plaquette.mean, bath.mean, 3 * std::hypot(means.plaquette.error, bath.error));
  EXPECT_LT(means.plaquette.error, 1e-3);
}

TEST(HeatBath, MatchesTheStrongCouplingSeries) {
  // The series is beta / 18 + beta^2 / 216 - 5 beta^4 / 93312, and the next term is 1e-5 here.
  const Estimate found = run_heat_bath({6, 6, 6, 6}, 1, 10, 200, 0);
  EXPECT_NEAR(found.mean, 1.0 / 18 + 1.0 / 216 - 5.0 / 93312, 3 * found.error);
  EXPECT_LT(found.error, 3e-4);
}

TEST(RanksHeatBath, OverrelaxationMovesTheLinksAndKeepsTheAction) {
  const GaugeField start = test_links(make_lattice({4, 4, 4, 8}, splits()[0]), 0.4);
  GaugeField u = start;
  HeatBath(u.lattice(), 6).overrelax(u);
  EXPECT_GT(distance(u, start), 0.5);
  EXPECT_NEAR(plaquette(u), plaquette(start), 1e-14);
}

TEST(LongHeatBath, GivesThePublishedPlaquetteAtBetaSix) {
  const Estimate found = run_heat_bath({16, 16, 16, 16}, 6, 200, 1500, 3);
  std::printf("plaquette %.6f +- %.6f\n", found.mean, found.error);
  EXPECT_NEAR(found.mean, 0.59368, 3 * found.error);
  EXPECT_LT(found.error, 3e-5);
}

}  // namespace
}  // namespace keel::test
