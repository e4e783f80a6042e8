#include "keel/spectral/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <numbers>
#include <span>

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

/// Rings whose recurrences run side by side, which hides the wait for each division.
constexpr int rings_at_once = 32;
using RingValues = std::array<double, rings_at_once>;

/// The Legendre polynomial of this degree at cos(colatitude), and its derivative in colatitude.
/// Recurring on differences keeps the digits that the cosine loses near a pole.
std::pair<RingValues, RingValues> legendre_polynomial(int degree, const RingValues& colatitudes) {
  RingValues below_one;
  RingValues value;
  RingValues rise{};
  value.fill(1);
  for (int i = 0; i < rings_at_once; ++i)
    below_one[i] = 2 * std::pow(std::sin(colatitudes[i] / 2), 2);
  for (int n = 0; n < degree; ++n) {
    for (int i = 0; i < rings_at_once; ++i) {
      rise[i] = (n * rise[i] - (2 * n + 1) * below_one[i] * value[i]) / (n + 1);
      value[i] += rise[i];
    }
  }
  for (int i = 0; i < rings_at_once; ++i)
    rise[i] = degree * (rise[i] - below_one[i] * value[i]) / std::sin(colatitudes[i]);
  return {value, rise};
}

/// Finds up to rings_at_once latitudes of the northern hemisphere, from ring `first`.
void find_latitudes(int rings, int first, std::span<Latitude> latitudes) {
  RingValues colatitudes;
  for (int i = 0; i < rings_at_once; ++i) {
    const double guess =
        std::numbers::pi * (std::min(first + i, rings / 2 - 1) + 0.75) / (rings + 0.5);
    colatitudes[i] = guess + 1 / (8 * std::pow(rings + 0.5, 2) * std::tan(guess));
  }
  // Newton's method. The last step is below the rounding of the angle, so it is added afterwards.
  for (bool done = false; !done;) {
    const auto [values, slopes] = legendre_polynomial(rings, colatitudes);
    done = true;
    for (std::size_t i = 0; i < latitudes.size(); ++i) {
      const double step = -values[i] / slopes[i];
      if (std::abs(step) > 1e-14 * colatitudes[i]) {
        colatitudes[i] += step;
        done = false;
        continue;
      }
      const long double root = static_cast<long double>(colatitudes[i]) + step;
      latitudes[i] = {static_cast<double>(std::cos(root)), static_cast<double>(std::sin(root)),
                      1 / (slopes[i] * slopes[i])};
    }
  }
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
              "Use O<N> for an octahedral or F<N> for a regular Gaussian grid, such as O48. The "
              "commands also know the classic N<N> of ecCodes.");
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
  for (int first = 0; first < rings / 2; first += rings_at_once) {
    find_latitudes(rings, first,
                   std::span(latitudes).subspan(first, std::min(rings_at_once, rings / 2 - first)));
  }
  for (int ring = 0; ring < rings / 2; ++ring) {
    latitudes[rings - 1 - ring] = latitudes[ring];
    latitudes[rings - 1 - ring].sine = -latitudes[ring].sine;
  }
  return latitudes;
}

Latitude northernmost_latitude(int rings) {
  Latitude latitude{};
  find_latitudes(rings, 0, {&latitude, 1});
  return latitude;
}

}  // namespace keel::spectral
