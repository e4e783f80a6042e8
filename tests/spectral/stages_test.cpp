#include <numbers>

#include "keel/spectral/fourier.hpp"
#include "keel/spectral/legendre.hpp"
#include "keel/spectral/transposition.hpp"
#include "spectral/samples.hpp"

namespace keel::test {
namespace {

/// Takes random waves to the points of one ring pair and back. Returns the larger error.
template <class Real>
double ring_error(int length, int fields) {
  // Only the outermost pair is looked at. The others let the grid hold all of its waves.
  const int truncation = std::min((length - 1) / 2, 199);
  std::vector<int> lengths(2 * (truncation / 2 + 1), 1);
  lengths.front() = lengths.back() = length;
  const Distribution distribution(Grid(lengths), truncation, 1, true);
  const Distribution::Pair& pair = distribution.pair(distribution.pair_count() - 1);
  Fourier<Real> fourier(distribution, 0);
  const int width = 4 * row_width(fields);
  const Index first = (fourier.rows() - pair.stored_waves) * width;
  std::vector<Real> waves = random_values<Real>(fourier.rows() * width, length);
  for (int i = 1; i < width; i += 2) waves[first + i] = 0;
  Buffer<Real> on_device("waves", waves);
  Buffer<Real> points("points", fourier.points() * fields);
  fourier.to_points(on_device.view().template as<Parts<Real>>(),
                    one_block(points.view(), fourier.points()), fields, {});
  zero(on_device.view());
  fourier.to_waves(one_block<const Real>(points.view(), fourier.points()),
                   on_device.view().template as<Parts<Real>>(), fields, {.factor = 0.5 / length});

  const std::vector<Real> values = download(points.view());
  const std::vector<Real> back = download(on_device.view());
  const double sine = pair.latitude.sine;
  std::array<std::vector<double>, 4> lists;
  for (int field = 0; field < fields; ++field) {
    for (int point = 0; point < length; point += 1 + length / 16) {
      double sum = 0;
      for (int m = 0; m <= pair.highest_wave; ++m) {
        const Real* const wave = &waves[first + m * width + 4 * field];
        const double angle = 2 * std::numbers::pi * (m * point % length) / length;
        sum += (m == 0 ? 1 : 2) * ((wave[0] + sine * wave[2]) * std::cos(angle) -
                                   (wave[1] + sine * wave[3]) * std::sin(angle));
      }
      lists[0].push_back(values[field * fourier.points() + point]);
      lists[1].push_back(sum);
    }
    for (int i = 0; i < 4 * (pair.highest_wave + 1); ++i) {
      const Index at = first + i / 4 * width + 4 * field + i % 4;
      lists[2].push_back(back[at]);
      lists[3].push_back(waves[at] * (i % 4 < 2 ? 1 : sine * sine));
    }
  }
  return std::max(relative_error(lists[0], lists[1]), relative_error(lists[2], lists[3]));
}

TEST(RingTransform, IsRightForEveryKindOfLength) {
  // The longest do not fit a GPU's scratch memory.
  std::vector<int> lengths{1009, 1125, 2048, 4 * 1283, 5136, 10256, 4 * 4099, 40000};
  for (int length = 1; length < 400; length += length < 130 ? 1 : 7) lengths.push_back(length);
  for (const int length : lengths) {
    EXPECT_LT(ring_error<double>(length, 1 + length % 5), 1e-14) << length;
    EXPECT_LT(ring_error<float>(length, 1 + length % 7), 2e-6) << length;
  }
}

template <class Real>
void compare_walks(int fields, double tolerance) {
  const Distribution distribution(Grid::named("O100"), 150, 7, true);
  std::array<std::vector<Real>, 2> waves;
  std::array<std::vector<double>, 2> terms;
  for (const int walk : {0, 1}) {
    const Legendre legendre(distribution, 0, 1e-18, static_cast<Legendre::Walk>(walk));
    const Index width = 4 * row_width(fields);
    Buffer<double> of_terms("terms", random_values<double>(legendre.term_rows() * width, 2));
    Buffer<Real> of_waves("waves", std::vector<Real>(legendre.wave_rows() * width, NAN));
    legendre.to_waves<Real>(of_terms.view().as<Parts<double>>(),
                            of_waves.view().template as<Parts<Real>>(), fields);
    legendre.to_terms<Real>(of_waves.view().template as<Parts<Real>>(),
                            of_terms.view().as<Parts<double>>(), fields);
    waves[walk] = download(of_waves.view());
    terms[walk] = download(of_terms.view());
  }
  EXPECT_LT(relative_error(waves[0], waves[1]), tolerance);
  EXPECT_LT(relative_error(terms[0], terms[1]), tolerance);
}

TEST(LegendreTransform, TheWalkOfTheGpuAgreesWithThatOfTheCpu) {
  if (device().is_gpu) GTEST_SKIP() << "only the CPU can take both walks";
  for (const int fields : {5, 27}) {
    compare_walks<double>(fields, 1e-13);
    compare_walks<float>(fields, 2e-7);
  }
}

}  // namespace
}  // namespace keel::test
