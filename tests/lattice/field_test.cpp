#include <numbers>

#include "keel/lattice/random.hpp"
#include "keel/lattice/su3.hpp"
#include "lattice/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

/// Expects each of this rank's sites to hold the label of the site `offset` away.
void expect_labels(const Field<double>& field, const Int4& offset) {
  const Geometry& geometry = *field.lattice();
  const std::vector<double> values = field.storage().read_sites(0, volume_of(geometry.local()));
  std::vector<double> expected(values.size());
  for (std::size_t site = 0; site < values.size(); ++site) {
    auto rest = static_cast<int>(site);
    for (int mu = 0; mu < 4; rest /= geometry.local()[mu++]) {
      const int extent = geometry.extents()[mu];
      const int x = geometry.origin()[mu] + rest % geometry.local()[mu];
      expected[site] += std::pow(100, mu) * ((x + offset[mu] + 3 * extent) % extent);
    }
  }
  EXPECT_EQ(values, expected);
}

TEST(RanksField, ShiftsReachDiagonalNeighboursAndMayOverwriteTheirOperand) {
  for (const Int4& split : splits()) {
    const Lattice lattice = make_lattice({12, 4, 4, 8}, split);
    for (int mu = 0; mu < 4; ++mu) {
      const int nu = (mu + 1) % 4;
      Field<double> field = site_labels(lattice);
      shift_in_place(field, mu, 1, nu, -1);
      Int4 offset{};
      offset[mu] = 1;
      offset[nu] = -1;
      expect_labels(field, offset);
      shift_in_place(field, mu, -1, nu, 1);  // Wrong if the ghosts are stale.
      expect_labels(field, {});
    }
  }
}

TEST(RanksField, LongShiftsWorkUnlessTheDirectionIsSplit) {
  Field<double> field = site_labels(make_lattice({6, 10, 2, 8}, Int4{1, 1, 1, ranks::size()}));
  shift_in_place(field, 0, -7, 1, 4);
  expect_labels(field, {-7, 4, 0, 0});
  if (ranks::size() == 1) return;
  EXPECT_THAT(error_of(Status::bad_input, [&] { shift_in_place(field, 3, 1, 3, 1); }),
              HasSubstr("more than one site along t"));
}

TEST(RanksField, FourDimensionalOperandsServeEverySliceOfFive) {
  const Lattice lattice = make_lattice({4, 4, 4, 8});
  Field<double> field(lattice, 3);
  field.poke({1, 2, 0, 7}, {1, 2, 3});
  rotate_copies(field, site_labels(lattice));
  const double label = 7'000'201;
  EXPECT_EQ(field.peek({1, 2, 0, 7}), std::vector({2 * label, 3 * label, label}));
  EXPECT_EQ(slice_sums(field, 1), std::vector<double>({0, 0, 6 * label, 0}));
}

TEST(Geometry, RefusesWhatItCannotLayOut) {
  const auto refusal = [](const Int4& extents, const Int4& split) {
    return error_of(Status::bad_input, [&] { make_lattice(extents, split); });
  };
  EXPECT_THAT(refusal({4, 5, 4, 4}, {1, 1, 1, 1}), HasSubstr("an extent of 5"));
  EXPECT_THAT(refusal({4, 4, 4, 8}, {1, 1, 1, 3}), HasSubstr("8 sites along t"));
  EXPECT_THAT(refusal({2, 2, 2, 6}, {1, 1, 1, 2}), HasSubstr("2.2.2.3, are no multiple of 16"));
  EXPECT_THAT(refusal({4, 4, 4, 8}, {1, 1, 1, 2}), HasSubstr("asks for 2 ranks"));
  EXPECT_THAT(error_of(Status::cannot_run, [] { make_lattice({512, 512, 512, 512}); }),
              HasSubstr("limit of 2^30"));
  for (const char* text : {"", "8.8.8", "8.8.8.8.8", "8x8x8x8", "8.8.-8.8", "8.8.8.99999999999"}) {
    error_of(Status::bad_input, [&] { parse_extents(text, "--grid"); });
  }
}

TEST(Su3, ExponentialOfLambdaTwoIsARotationForAnyAngle) {
  for (const double angle : {0.0, 1e-9, 0.7, 3.0, 40.0}) {
    const ColourMatrix u = exponential(algebra_element({0, angle, 0, 0, 0, 0, 0, 0}));
    const double c = std::cos(angle);
    const double s = std::sin(angle);
    const ColourMatrix exact{{{c, 0}, {s, 0}, {}, {-s, 0}, {c, 0}, {}, {}, {}, {1, 0}}};
    EXPECT_LT(std::sqrt(squared_size(u - exact)), 1e-15 * (1 + angle * angle)) << angle;
  }
}

TEST(RanksGauge, ObservablesAreGaugeInvariantAndTheSameOnAnySplit) {
  for (const Int4& split : splits()) {
    const Lattice lattice = make_lattice({8, 8, 8, 8}, split);
    GaugeField u = test_links(lattice, 0.375);
    EXPECT_NEAR(plaquette(u), 0.598009908956, 1e-12);  // Grid's value.
    Field<ColourMatrix> g(lattice);
    fill_haar(g, {.seed = 3});
    GaugeField v = gauge_transformed(u, g);
    EXPECT_GT(distance(u, v), 1);
    for (GaugeField* field : {&u, &v}) wilson_flow(*field, 0.02, 1);
    EXPECT_NEAR(plaquette(v), plaquette(u), 1e-14);
    EXPECT_NEAR(polyakov_loop(v).im, polyakov_loop(u).im, 1e-14);
    const CloverObservables before = clover_observables(u);
    const CloverObservables after = clover_observables(v);
    EXPECT_NEAR(after.energy, before.energy, 1e-13);
    EXPECT_NEAR(after.charge, before.charge, 1e-13);
  }
}

TEST(RanksGauge, PolyakovLoopOfAConstantFieldIsTheTraceOfItsPower) {
  GaugeField u(make_lattice({2, 2, 2, 8}));
  fill_with(u, exponential(algebra_element({0, 0, 0.1, 0, 0, 0, 0, 0})));
  EXPECT_NEAR(polyakov_loop(u).re, (1 + 2 * std::cos(0.8)) / 3, 1e-14);
}

TEST(RanksGauge, PolyakovLoopIsTheOrderedProductOfItsLinks) {
  const Int4 extents{2, 4, 2, 12};
  const GaugeField u = test_links(make_lattice(extents, Int4{1, 1, 1, ranks::size()}), 1);
  Complex<double> sum{};
  for (int point = 0; point < 16; ++point) {
    ColourMatrix line = ColourMatrix::identity();
    for (int t = 0; t < 12; ++t) line = line * u.peek({point % 2, point / 2 % 4, point / 8, t})[3];
    sum = sum + trace(line);
  }
  EXPECT_LT(std::sqrt(norm2(polyakov_loop(u) - (1.0 / 48) * sum)), 1e-15);
}

TEST(Random, DistributionsHaveTheirMoments) {
  const Lattice lattice = make_lattice({8, 8, 8, 8});
  Field<Spinor> eta(lattice);
  fill_gaussian(eta, {.seed = 1});
  const double complexes = 12 * 4096;
  EXPECT_NEAR(inner_product(eta, eta).re / complexes, 1, 4 / std::sqrt(complexes));
  GaugeField momenta(lattice);
  fill_momenta(momenta, {.seed = 1});
  const double generators = 32 * 4096;
  EXPECT_NEAR(inner_product(momenta, momenta) / generators, 1, 4 * std::sqrt(2 / generators));
}

}  // namespace
}  // namespace keel::test
