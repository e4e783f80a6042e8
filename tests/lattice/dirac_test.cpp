#include "keel/lattice/dirac.hpp"

#include <complex>
#include <numbers>

#include "keel/lattice/propagator.hpp"
#include "keel/lattice/random.hpp"
#include "keel/lattice/su3.hpp"
#include "lattice/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

using Kind = Action::Kind;

constexpr Phases mixed_signs{{{-1, 0}, {1, 0}, {-1, 0}, {-1, 0}}};
constexpr Phases twisted{{{0.6, 0.8}, {1, 0}, {0, 1}, {-1, 0}}};

const Action every_action[] = {
    {.mass = 0.2, .boundary = twisted},
    {.kind = Kind::clover, .mass = 0.2, .boundary = mixed_signs, .csw = 1.3, .csw_time = 0.7},
    {.kind = Kind::domain_wall, .mass = 0.2, .ls = 4},
    {.kind = Kind::domain_wall, .mass = 0.2, .boundary = twisted, .ls = 3, .b = 1.5, .c = 0.5}};

template <class P>
double hop_error(const GaugeField& u, const Phases& phases, int copies, int reals) {
  const Field<Spinor> psi = test_sources(u.lattice(), copies);
  const Hop<P> hop({u, phases}, copies, reals);
  Field<Spinor> result(u.lattice(), copies);
  for (const int parity : {even, odd}) {
    Fermion<double> wide = take_parity(psi, parity ^ 1);
    Fermion<P> in = wide.like<P>();
    Fermion<P> out = wide.like<P>();
    convert(in, wide);
    hop.apply(out, parity, in);
    convert(wide, out);
    put_parity(result, parity, wide);
  }
  return relative_difference(result, hop_by_shifts(u, phases, psi));
}

void expect_every_format_to_agree(const GaugeField& u, int copies) {
  for (const int reals : {8, 12, 18}) {
    const Phases& phases = reals == 18 ? twisted : mixed_signs;
    EXPECT_LT(hop_error<double>(u, phases, copies, reals), 2e-15) << reals;
    EXPECT_LT(hop_error<float>(u, phases, copies, reals), 5e-7) << reals;
  }
  EXPECT_LT(hop_error<Half>(u, mixed_signs, copies, 12), 1e-4);
}

TEST(RanksHop, EveryPrecisionAndCompressionAgreesWithShifts) {
  for (const Int4& split : splits()) {
    expect_every_format_to_agree(test_links(make_lattice({12, 4, 4, 8}, split), 1), 3);
  }
}

TEST(RanksHop, PartsMayHaveOddExtents) {
  for (int mu = 0; mu < 4; ++mu) {
    for (const int extent : {1, 3}) {
      Int4 extents{4, 2, 6, 4};
      Int4 split{1, 1, 1, 1};
      split[mu] = ranks::size();
      extents[mu] = extent * max(ranks::size(), 2);
      SCOPED_TRACE(format_extents(extents));
      const GaugeField u = test_links(make_lattice(extents, split), 1);
      expect_every_format_to_agree(u, 2);
      const std::vector<double> sums = slice_sums(site_labels(u.lattice()), mu);
      EXPECT_EQ(sums[1] - sums[0], std::pow(100, mu) * volume_of(extents) / extents[mu]);
    }
  }
}

TEST(Hop, WorksForAnyEvenExtents) {
  for (const Int4& extents : {Int4{2, 2, 2, 2}, {6, 10, 2, 6}, {14, 2, 6, 4}, {52, 4, 2, 2}}) {
    SCOPED_TRACE(format_extents(extents));
    expect_every_format_to_agree(test_links(make_lattice(extents), 1), 1);
  }
}

TEST(Hop, EightRealsHoldTheLinksAtAndNearThePolesOfTheProjection) {
  GaugeField u(make_lattice({2, 2, 2, 2}));
  for (const auto& [a, b, c] : {std::tuple{1., 1., 1.}, {-1, -1, 1}, {1, -1, -1}, {-1, 1, -1}}) {
    const ColourMatrix pole{{{a, 0}, {}, {}, {}, {b, 0}, {}, {}, {}, {c, 0}}};
    for (const double size : {0.0, 1e-20, 1e-14, 1e-8, 1e-3}) {
      SCOPED_TRACE(size);
      fill_with(u, pole * exponential(size * algebra_element({1, 2, 3, -1, 2, 1, -2, 1})));
      expect_every_format_to_agree(u, 1);
    }
  }
}

TEST(Hop, CompressesOnlyLinksThatAreSu3) {
  GaugeField u = test_links(make_lattice({4, 4, 4, 4}), 1);
  EXPECT_LT(Hop<double>({u, antiperiodic_in_time}, 1).reals_per_link(), 18);
  EXPECT_EQ(Hop<double>({u, twisted}, 1).reals_per_link(), 18);
  std::vector<ColourMatrix> links = u.peek({1, 2, 3, 0});
  links[2](2, 1).re += 1e-9;
  u.poke({1, 2, 3, 0}, links);
  EXPECT_EQ(Hop<double>({u, periodic}, 1).reals_per_link(), 18);
  EXPECT_LT(Hop<float>({u, periodic}, 1).reals_per_link(), 18);
  EXPECT_THAT(error_of(Status::bad_input, [&] { Hop<double>({u, periodic}, 1, 12); }),
              HasSubstr("not SU(3)"));
}

TEST(RanksDirac, IsGaugeCovariant) {
  const Lattice lattice = make_lattice({4, 4, 4, 8}, splits()[0]);
  const GaugeField u = test_links(lattice, 0.5);
  Field<ColourMatrix> g(lattice);
  fill_haar(g, {.seed = 5});
  for (const Action& action : every_action) {
    const Field<Spinor> psi = test_sources(lattice, action.slices());
    EXPECT_LT(
        relative_difference(apply_dirac(gauge_transformed(u, g), action, gauge_transformed(psi, g)),
                            gauge_transformed(apply_dirac(u, action, psi), g)),
        1e-14);
  }
}

TEST(RanksDirac, IsGamma5Hermitian) {
  const Lattice lattice = make_lattice({4, 4, 4, 8});
  const GaugeField u = test_links(lattice, 0.5);
  for (const Action& action : every_action) {
    if (action.c != 0) continue;  // Moebius is so only after dividing by 1 - c D.
    const Field<Spinor> a = test_sources(lattice, action.slices());
    Field<Spinor> b = a;
    fill_gaussian(b, {.seed = 1});
    const Complex<double> left = inner_product(a, reflected(apply_dirac(u, action, b)));
    const Complex<double> right = inner_product(reflected(apply_dirac(u, action, a)), b);
    EXPECT_LT(std::sqrt(norm2(left - right) / norm2(left)), 1e-12);
  }
}

TEST(RanksDirac, SchurComplementHasItsAdjoint) {
  const Lattice lattice = make_lattice({4, 4, 4, 8});
  const GaugeField u = test_links(lattice, 0.5);
  for (const Action& action : every_action) {
    Dirac<double> dirac({u, action.boundary}, action);
    const auto schur = [&](const Field<Spinor>& psi, Dagger dagger) {
      const Fermion<double> in = take_parity(psi, odd, action.slices());
      Fermion<double> out = in.like();
      dirac.schur(out, in, dagger);
      Field<Spinor> result(lattice, psi.copies());
      put_parity(result, odd, out);
      return result;
    };
    const Field<Spinor> a = test_sources(lattice, action.slices());
    Field<Spinor> b = a;
    fill_gaussian(b, {.seed = 1});
    const Complex<double> left = inner_product(a, schur(b, Dagger::no));
    EXPECT_LT(std::sqrt(norm2(left - inner_product(schur(a, Dagger::yes), b)) / norm2(left)),
              1e-12);
  }
}

TEST(Dirac, TheFifthDimensionsInversesHoldForAnyLs) {
  const Lattice lattice = make_lattice({2, 2, 4, 6});
  for (const int ls : {1, 2, 7, 24, 256}) {
    const auto terms = fifth_dimension_terms<double>(
        {.kind = Kind::domain_wall, .mass = 0.3, .ls = ls, .b = 1.2, .c = 0.1});
    const Field<Spinor> psi = test_sources(lattice, 2 * ls);
    const auto applied = [&](Dagger dagger, const std::vector<Local>& sequence) {
      Fermion<double> in = take_parity(psi, odd, ls);
      Fermion<double> out = in.like();
      for (const Local term : sequence) {
        terms->apply(out, odd, term, in, dagger, {});
        std::swap(in, out);
      }
      Field<Spinor> result = psi;
      put_parity(result, odd, in);
      return result;
    };
    for (const Dagger dagger : {Dagger::no, Dagger::yes}) {
      EXPECT_LT(relative_difference(applied(dagger, {Local::a, Local::a_inverse}), psi), 1e-15);
      EXPECT_LT(relative_difference(applied(dagger, {Local::a, Local::b_a_inverse}),
                                    applied(dagger, {Local::b})),
                1e-15);
    }
  }
}

TEST(RanksDirac, FreePropagatorIsItsFourierSum) {
  const Int4 extents{4, 6, 4, 8};
  const Int4 site{1, 2, 3, 5};
  const Lattice lattice = make_lattice(extents);
  const Action action{.mass = 0.3, .boundary = twisted};

  // S(p) = (w - i sum_mu gamma_mu sin p_mu) / (w^2 + sum sin^2), with w = m + sum (1 - cos p_mu).
  using Number = std::complex<double>;
  Number scalar;
  Number vector[4];
  for (int mode = 0; mode < volume_of(extents); ++mode) {
    double w = action.mass;
    double sines2 = 0;
    double phase = 0;
    double p[4];
    for (int mu = 0, rest = mode; mu < 4; rest /= extents[mu++]) {
      const double twist = std::atan2(twisted[mu].im, twisted[mu].re);
      p[mu] = (2 * std::numbers::pi * (rest % extents[mu]) + twist) / extents[mu];
      w += 1 - std::cos(p[mu]);
      sines2 += std::pow(std::sin(p[mu]), 2);
      phase += p[mu] * site[mu];
    }
    const Number term = std::polar(1 / (w * w + sines2) / volume_of(extents), phase);
    scalar += w * term;
    for (int mu = 0; mu < 4; ++mu) vector[mu] += Number(0, -std::sin(p[mu])) * term;
  }
  // The first columns of the gamma matrices: -i and -1 in spin 3, then -i and 1 in spin 2.
  const Number minus_i(0, -1);
  const Number exact[4] = {scalar, 0, minus_i * vector[2] + vector[3],
                           minus_i * vector[0] - vector[1]};

  Field<Spinor> quark = point_sources(lattice, {0, 0, 0, 0}, 0, 1);
  Solver(unit_gauge(lattice), action).solve(quark, quark);
  const Spinor found = quark.peek(site)[0];
  for (int spin = 0; spin < 4; ++spin) {
    EXPECT_LT(std::abs(Number(found(spin, 0).re, found(spin, 0).im) - exact[spin]), 1e-12) << spin;
  }
}

}  // namespace
}  // namespace keel::test
