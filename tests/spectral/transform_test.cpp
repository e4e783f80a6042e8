#include "keel/runtime/memory.hpp"
#include "spectral/samples.hpp"

namespace keel::test {
namespace {

template <class Real>
double inverse_error(const Grid& grid, int truncation, int levels, int ring_step = 1,
                     int point_step = 1) {
  Sample<Real> sample(grid, truncation, levels);
  sample.transform.inverse(sample.spectra(), sample.grids());
  return sample.inverse_error(ring_step, point_step);
}

TEST(RanksTransform, TheInverseEqualsTheExactSums) {
  const std::vector<std::pair<Grid, int>> cases{{Grid::named("O24"), 23}, {Grid::named("O12"), 23},
                                                {Grid::named("F8"), 10},  {Grid::named("F1"), 1},
                                                {Grid::named("O3"), 0},   {ragged_grid(), 31},
                                                {ragged_grid(), 15}};
  for (const auto& [grid, truncation] : cases) {
    EXPECT_LT(inverse_error<double>(grid, truncation, 3), 5e-14)
        << grid.name() << " " << truncation;
    EXPECT_LT(inverse_error<float>(grid, truncation, 2), 2e-6) << grid.name() << " " << truncation;
  }
}

TEST(Transform, StaysAccurateWhereTermsAreLeftOutNearThePoles) {
  for (const char* grid : {"O200", "F100"}) {
    EXPECT_LT(inverse_error<double>(Grid::named(grid), 199, 1, 11, 37), 1e-12) << grid;
    EXPECT_LT(inverse_error<float>(Grid::named(grid), 199, 1, 11, 37), 2e-6) << grid;
  }
}

template <class Real>
double round_trip_error(const Grid& grid, int truncation, int levels,
                        const TransformOptions& options = {}) {
  Sample<Real> sample(grid, truncation, levels, options);
  sample.transform.inverse(sample.spectra(), sample.grids());
  std::vector<Real> back(sample.coefficients.size(), NAN);
  sample.transform.direct(sample.grids(), sample.spectra_in(back));
  return relative_error(back, sample.coefficients);
}

TEST(RanksTransform, TheDirectTransformUndoesTheInverse) {
  EXPECT_LT(round_trip_error<double>(Grid::named("F17"), 33, 27), 1e-13);
  EXPECT_LT(round_trip_error<double>(Grid::named("F17"), 22, 7, {.batch = 3, .split_rings = false}),
            1e-13);
  EXPECT_LT(round_trip_error<float>(Grid::named("F17"), 33, 27), 1e-5);
  EXPECT_LT(round_trip_error<double>(Grid::named("O160"), 159, 1), 1e-9);
}

TEST(Transform, SinglePrecisionKeepsSmallScalesBesideALargeMean) {
  Sample<float> sample(Grid::named("O160"), 159, 1);
  std::vector<float> spectrum(sample.transform.spectral_size());
  spectrum[0] = 300;
  spectrum[spectral_index(159, 150, 0)] = 1e-3;
  const GridFields<float> grid = sample.grids().scalars;
  std::vector<float> back(spectrum.size());
  sample.transform.inverse({.scalars = {spectrum, 1}}, {.scalars = grid});
  sample.transform.direct({.scalars = grid}, {.scalars = {back, 1}});
  EXPECT_LT(relative_error(back, spectrum), 2e-7);
}

/// Over all ranks, with the values from `doubled_from` on counted twice.
double dot(const std::vector<double>& a, const std::vector<double>& b,
           std::size_t doubled_from = -1) {
  long double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (i < doubled_from ? 1.0L : 2.0L) * a[i] * b[i];
  auto total = static_cast<double>(sum);
  ranks::sum(std::span(&total, 1));
  return total;
}

TEST(RanksTransform, BothAdjointsAreExact) {
  for (const auto& [grid, truncation] : {std::pair{Grid::named("O48"), 47}, {ragged_grid(), 31}}) {
    // On a unit sphere all kinds of field weigh about the same in the sums.
    Sample<double> sample(grid, truncation, 2, {.radius = 1});
    const std::size_t zonal = ranks::is_root() ? 2 * (truncation + 1) * 6 : 0;
    std::vector<double> other = random_values<double>(std::ssize(sample.points), 5 + ranks::rank());
    for (const bool of_inverse : {true, false}) {
      std::vector<double> back(sample.coefficients.size());
      std::ranges::fill(sample.points, 0);
      if (of_inverse) {
        sample.transform.inverse(sample.spectra(), sample.grids());
        sample.transform.inverse_adjoint(sample.grids_in(other), sample.spectra_in(back));
      } else {
        sample.transform.direct_adjoint(sample.spectra(), sample.grids());
        sample.transform.direct(sample.grids_in(other), sample.spectra_in(back));
      }
      EXPECT_NEAR(dot(sample.points, other) / dot(sample.coefficients, back, zonal), 1, 1e-13)
          << grid.name() << of_inverse;
    }
  }
}

TEST(Transform, TheAdjointOfTheInverseAddsToItsResult) {
  Sample<double> sample(Grid::named("O8"), 7, 1);
  std::ranges::fill(sample.points, 0);
  sample.transform.inverse_adjoint(sample.grids(), sample.spectra());
  EXPECT_EQ(sample.coefficients, sample.whole);
}

TEST(Transform, ImaginaryPartsOfZonalMeansAreIgnored) {
  Sample<double> sample(Grid::named("O8"), 7, 1);
  for (int n = 0; n <= 7; ++n) std::fill_n(&sample.coefficients[(2 * n + 1) * 3], 3, NAN);
  sample.transform.inverse(sample.spectra(), sample.grids());
  EXPECT_LT(sample.inverse_error(), 1e-14);
}

TEST(RanksTransform, TheNormIsTheRootMeanSquareOverTheSphere) {
  const Grid grid = Grid::named("F12");
  Sample<double> sample(grid, 20, 1);
  sample.transform.inverse(sample.spectra(), sample.grids());
  const std::vector<Latitude> latitudes = gaussian_latitudes(grid.rings());
  const Interval mine = sample.transform.distribution().points(ranks::rank());
  double mean = 0;
  for (Index i = 0; i < mine.size(); ++i) {
    mean += latitudes[grid.ring_of(mine.first + i)].weight / 48 *
            std::pow(sample.points[4 * mine.size() + i], 2);
  }
  ranks::sum(std::span(&mean, 1));
  EXPECT_NEAR(sample.transform.norms(sample.spectra().scalars)[0] / std::sqrt(mean), 1, 1e-14);
  std::vector<double> only_the_mean(21);
  only_the_mean[0] = 4;
  EXPECT_DOUBLE_EQ(sample.transform.norms(sample.spectra().scalars, only_the_mean)[0],
                   2 * std::abs(sample.whole[2]));
}

/// Runs the inverse into interleaved slices of one array that has spare fields, and the direct
/// transform from there. Both must give the bits of the plain layout and leave the gaps alone.
template <class Real>
void check_layout(Sample<Real>& plain, const std::vector<Real>& plain_back, Index nproma,
                  bool on_device) {
  constexpr Real gap = -77;
  const Index points = plain.transform.points();
  const int fields = 9 * plain.levels;
  const Index stride = (fields + 2) * nproma + 3;
  std::vector<Real> blocks(ceil_div(points, nproma) * stride, gap);
  std::vector<Real> expected = blocks;
  for (Index i = 0; i < fields * points; ++i) {
    expected[i % points / nproma * stride + (1 + i / points) * nproma + i % points % nproma] =
        plain.points[i];
  }
  std::vector<Real> back(plain_back.size(), NAN);
  Buffer<Real> device_blocks("blocks", blocks);
  Buffer<Real> device_back("spectra", back);
  const Buffer<Real> device_spectra("spectra", plain.coefficients);
  const GridFields<Real> all{on_device ? Memory<Real>(device_blocks.view()) : blocks, fields + 2,
                             nproma, stride};
  const auto grids =
      Grids<Real>::packed(all.slice(1, fields), plain.levels, plain.levels, all_extras);
  copy(device_back.view(), device_spectra.view());
  plain.transform.inverse(on_device ? plain.spectra_in(device_back.view()) : plain.spectra(),
                          grids);
  plain.transform.direct(grids,
                         plain.spectra_in(on_device ? Memory<Real>(device_back.view()) : back));
  EXPECT_TRUE((on_device ? download(device_blocks.view()) : blocks) == expected)
      << nproma << on_device;
  EXPECT_TRUE((on_device ? download(device_back.view()) : back) == plain_back)
      << nproma << on_device;
}

template <class Real>
void check_layouts() {
  Sample<Real> plain(Grid::named("O24"), 23, 3);
  std::vector<Real> back(plain.coefficients.size());
  plain.transform.inverse(plain.spectra(), plain.grids());
  plain.transform.direct(plain.grids(), plain.spectra_in(back));
  const Index points = plain.transform.points();
  for (const Index nproma : {Index{1}, Index{32}, Index{37}, points - 1, points, points + 5}) {
    for (const bool on_device : {false, true}) check_layout(plain, back, nproma, on_device);
  }
}

TEST(RanksTransform, EveryLayoutGivesTheSameBitsAndGapsStayUntouched) {
  check_layouts<double>();
  check_layouts<float>();
}

std::vector<double> all_results(const TransformOptions& options) {
  Sample<double> sample(Grid::named("O48"), 47, 7, options);
  sample.transform.inverse(sample.spectra(), sample.grids());
  sample.transform.direct(sample.grids(), sample.spectra());
  sample.points.insert(sample.points.end(), sample.coefficients.begin(), sample.coefficients.end());
  return sample.points;
}

TEST(Transform, BatchesDoNotChangeTheBits) {
  const std::vector<double> whole = all_results({});
  for (const int batch : {1, 3, 4}) EXPECT_TRUE(all_results({.batch = batch}) == whole) << batch;
}

TEST(Transform, TheThreadCountDoesNotChangeTheBits) {
  const DeviceOptions before = device_options();
  std::vector<std::vector<double>> results;
  for (const int threads : {1, 2, 5}) {
    select_device({.choice = DeviceChoice::cpu, .threads = threads});
    results.push_back(all_results({}));
  }
  select_device(before);
  EXPECT_TRUE(results[1] == results[0]);
  EXPECT_TRUE(results[2] == results[0]);
}

TEST(Transform, RefusesArraysThatDoNotFit) {
  Sample<double> sample(Grid::named("O8"), 7, 2);
  const auto refusal = [&](const auto& change) {
    Spectra<double> spectra = sample.spectra();
    Grids<double> grids = sample.grids();
    change(spectra, grids);
    return error_of(Status::bad_input, [&] { sample.transform.inverse(spectra, grids); });
  };
  EXPECT_THAT(refusal([](auto&, auto& grids) { --grids.scalars_east.memory.size; }),
              HasSubstr("the array holds"));
  EXPECT_THAT(refusal([](auto&, auto& grids) { grids.v.count = 1; }), HasSubstr("v: 1 fields"));
  EXPECT_THAT(refusal([](auto&, auto& grids) { grids.u.nproma = 0; }), HasSubstr("nproma is 0"));
  EXPECT_THAT(refusal([](auto&, auto& grids) { grids.u.nproma = grids.u.block_stride = 8; }),
              HasSubstr("block stride of 8"));
  EXPECT_THAT(refusal([](auto& spectra, auto&) { spectra.divergence = {}; }),
              HasSubstr("divergence"));
  EXPECT_TRUE(std::isnan(sample.points[0]));
}

TEST(LongTransform, TCo1279MakesTheRoundTripAndEqualsTheExactSums) {
  Sample<double> sample(Grid::named("O1280"), 1279, 1);
  sample.transform.inverse(sample.spectra(), sample.grids());
  std::vector<double> back(sample.coefficients.size(), NAN);
  sample.transform.direct(sample.grids(), sample.spectra_in(back));
  const double round_trip = relative_error(back, sample.coefficients);
  const double inverse = sample.inverse_error(213, 401);
  const double single = inverse_error<float>(Grid::named("O1280"), 1279, 1, 213, 401);
  std::printf("round trip %.1e, inverse %.1e, in single precision %.1e\n", round_trip, inverse,
              single);
  EXPECT_LT(round_trip, 1e-9);
  EXPECT_LT(inverse, 1e-10);
  EXPECT_LT(single, 1e-5);
}

}  // namespace
}  // namespace keel::test
