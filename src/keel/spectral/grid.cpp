#include "keel/spectral/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <numbers>

#include "keel/runtime/error.hpp"

namespace keel::spectral {
namespace {

constexpr int most_rings_per_hemisphere = highest_truncation + 1;
constexpr int longest_ring = 1 << 17;

void check_hemisphere(Index rings) {
  if (rings >= 1 && rings <= most_rings_per_hemisphere) return;
  throw Error(Status::bad_input, fmt::format("a grid cannot have {} rings per hemisphere", rings),
              fmt::format("Use from 1 to {}.", most_rings_per_hemisphere));
}

/// The Legendre polynomial of this degree at cos(colatitude), and its derivative in colatitude.
/// Recurring on differences keeps the digits that the cosine loses near a pole.
std::pair<double, double> legendre_polynomial(int degree, double colatitude) {
  const double below_one = 2 * std::pow(std::sin(colatitude / 2), 2);
  double value = 1;
  double rise = 0;
  for (int n = 0; n < degree; ++n) {
    rise = (n * rise - (2 * n + 1) * below_one * value) / (n + 1);
    value += rise;
  }
  return {value, degree * (rise - below_one * value) / std::sin(colatitude)};
}

}  // namespace

Grid::Grid(std::vector<int> ring_lengths) : lengths_(std::move(ring_lengths)), starts_{0} {
  const char* const remedy =
      "Give pl for all rings of a global Gaussian grid, from north to south.";
  if (lengths_.size() % 2 != 0) {
    throw Error(Status::bad_input, fmt::format("pl has {} rings, an odd number", lengths_.size()),
                remedy);
  }
  check_hemisphere(std::ssize(lengths_) / 2);
  for (int ring = 0; ring < rings(); ++ring) {
    const int length = lengths_[ring];
    if (length < 1 || length > longest_ring) {
      throw Error(Status::bad_input,
                  fmt::format("pl gives ring {} {} points, outside 1 to {}", ring + 1, length,
                              longest_ring),
                  remedy);
    }
    if (const int mirrored = lengths_[rings() - 1 - ring]; mirrored != length) {
      throw Error(Status::bad_input,
                  fmt::format("pl gives ring {} {} points, but its southern mirror image {}",
                              ring + 1, length, mirrored),
                  remedy);
    }
    starts_.push_back(starts_.back() + length);
  }
  if (points() > INT_MAX) {
    throw Error(Status::bad_input,
                fmt::format("the grid has {} points, and the limit is {}", points(), INT_MAX),
                "Use a reduced or a coarser grid.");
  }
}

Grid Grid::octahedral(int rings_per_hemisphere) {
  check_hemisphere(rings_per_hemisphere);
  std::vector<int> lengths(2 * rings_per_hemisphere);
  for (int ring = 0; ring < rings_per_hemisphere; ++ring) {
    lengths[ring] = lengths[lengths.size() - 1 - ring] = 20 + 4 * ring;
  }
  return Grid(std::move(lengths));
}

Grid Grid::regular(int rings_per_hemisphere) {
  check_hemisphere(rings_per_hemisphere);
  return Grid(std::vector<int>(2 * rings_per_hemisphere, 4 * rings_per_hemisphere));
}

Grid Grid::named(const std::string& name) {
  if (name.size() > 1) {
    int rings = 0;
    const char* const end = name.data() + name.size();
    const auto [last, error] = std::from_chars(name.data() + 1, end, rings);
    if (error == std::errc() && last == end) {
      if (std::toupper(name[0]) == 'O') return octahedral(rings);
      if (std::toupper(name[0]) == 'F') return regular(rings);
    }
  }
  throw Error(Status::bad_input, fmt::format("unknown grid \"{}\"", name),
              "Use O<N> for an octahedral or F<N> for a regular Gaussian grid, such as O48.");
}

std::string Grid::name() const {
  return fmt::format("{}{}", is_octahedral() ? 'O' : is_regular() ? 'F' : 'N', rings() / 2);
}

int Grid::ring_of(Index point) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, point) - starts_.begin()) - 1;
}

bool Grid::is_regular() const { return std::ranges::count(lengths_, lengths_[0]) == rings(); }
bool Grid::is_octahedral() const { return lengths_ == octahedral(rings() / 2).lengths_; }

std::vector<int> Grid::highest_waves(int truncation) const {
  const int most =
      std::min({rings() - 1, (std::ranges::max(lengths_) - 1) / 2, highest_truncation});
  if (truncation < 0 || truncation > most) {
    throw Error(Status::bad_input,
                fmt::format("grid {} cannot hold truncation {}", name(), truncation),
                fmt::format("Use a truncation from 0 to {}, or a finer grid.", most));
  }
  const bool linear = is_regular() || truncation >= rings() - 1;
  const bool quadratic = truncation >= 2 * rings() / 3 - 1;
  const int margin = quadratic ? 3 * (rings() - 1 - truncation) / rings() : 1;
  const std::vector<Latitude> latitudes = gaussian_latitudes(rings());
  std::vector<int> highest(rings());
  int so_far = 0;
  for (int ring = 0; ring < rings() / 2; ++ring) {
    const int length = lengths_[ring];
    const double per_wave = 2 + margin * std::pow(latitudes[ring].cosine, 2);
    so_far = std::max(so_far, static_cast<int>((length - 1) / per_wave) - (quadratic ? 0 : 1));
    highest[ring] = highest[rings() - 1 - ring] =
        std::min({truncation, (length - 1) / 2, linear ? truncation : so_far});
  }
  return highest;
}

double Latitude::degrees() const { return std::atan2(sine, cosine) * 180 / std::numbers::pi; }

std::vector<Latitude> gaussian_latitudes(int rings) {
  std::vector<Latitude> latitudes(rings);
#pragma omp parallel for if (rings > 512)
  for (int ring = 0; ring < rings / 2; ++ring) {
    double colatitude = std::numbers::pi * (ring + 0.75) / (rings + 0.5);
    colatitude += 1 / (8 * std::pow(rings + 0.5, 2) * std::tan(colatitude));
    // Newton's method. The last step is below the rounding of the angle, so it is added afterwards.
    double step = 0;
    double slope = 0;
    do {
      colatitude += step;
      const auto [value, derivative] = legendre_polynomial(rings, colatitude);
      slope = derivative;
      step = -value / slope;
    } while (std::abs(step) > 1e-14 * colatitude);
    const long double root = static_cast<long double>(colatitude) + step;
    const auto sine = static_cast<double>(std::cos(root));
    latitudes[ring] = {sine, static_cast<double>(std::sin(root)), 1 / (slope * slope)};
    latitudes[rings - 1 - ring] = latitudes[ring];
    latitudes[rings - 1 - ring].sine = -sine;
  }
  return latitudes;
}

}  // namespace keel::spectral
