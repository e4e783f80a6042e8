// Makes winds from vorticity and takes them back, with the library alone.
#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "keel/runtime/error.hpp"
#include "keel/spectral/transform.hpp"

int main() try {
  using namespace keel::spectral;
  constexpr int truncation = 79;
  const Grid grid = Grid::named("O80");
  Transform<double> transform(grid, truncation);

  // A solid-body rotation, u = 40 cos(latitude), has the vorticity 80 sin(latitude) / a.
  std::vector<double> vorticity(transform.spectral_size());
  std::vector<double> divergence(transform.spectral_size());
  const auto only_coefficient = spectral_index(truncation, 1, 0);
  vorticity[only_coefficient] = 80 / earth_radius / std::sqrt(3.0);
  const Spectra<double> spectra{.vorticity = {vorticity, 1}, .divergence = {divergence, 1}};

  // u and v are interleaved slices of one array, in blocks of 32 points.
  constexpr int nproma = 32;
  std::vector<double> blocks(2 * nproma * (transform.points() / nproma + 1));
  const GridFields<double> both{blocks, 2, nproma};
  const Grids<double> winds{.u = both.slice(0, 1), .v = both.slice(1, 1)};

  transform.inverse(spectra, winds);
  fmt::print("u / cos(latitude) on the first ring: {:.6f} m/s\n",
             blocks[0] / gaussian_latitudes(grid.rings())[0].cosine);
  transform.direct(winds, spectra);
  fmt::print("The same from the vorticity of those winds: {:.6f} m/s\n",
             vorticity[only_coefficient] * earth_radius * std::sqrt(3.0) / 2);
} catch (...) {
  std::puts(keel::current_error().what());
  return 1;
}
