#include "keel/mesh/elliptic/leaning.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace keel::mesh {
namespace {

/// A bit for each axis.
struct LeaningAxes {
  unsigned periodic = 0;
  unsigned walled = 0;
};

/// Without leaning, iterations grow with the cells' length. With it, they double at a jump in
/// sigma, and each walled axis doubles the coarse work. So it pays from these lengths, over the
/// width.
LeaningAxes axes_to_lean_along(const Geometry& geometry) {
  constexpr double for_any = 6;
  constexpr double for_one_more_periodic = 3;
  constexpr double for_two_walled = 32;
  std::vector<double> widths(geometry.dimensions);
  for (int d = 0; d < geometry.dimensions; ++d) widths[d] = geometry.cell_width(0, d);
  const auto [narrowest, widest] = std::ranges::minmax(widths);
  if (widest < for_any * narrowest) return {};

  LeaningAxes axes;
  std::vector<std::pair<double, unsigned>> walled(2, {1.0, 0U});
  for (int d = 0; d < geometry.dimensions; ++d) {
    if (geometry.sides[d][0] != Side::periodic) {
      walled.emplace_back(widths[d] / narrowest, 1U << d);
    } else if (widths[d] >= for_one_more_periodic * narrowest) {
      axes.periodic |= 1U << d;
    }
  }
  std::sort(walled.rbegin(), walled.rend());
  if (walled[0].first >= std::max(for_any, 2 * walled[1].first)) axes.walled = walled[0].second;
  if (walled[1].first >= for_two_walled) axes.walled = walled[0].second | walled[1].second;
  return axes;
}

}  // namespace

std::vector<Array<float, 8>> leaning_biases(const Geometry& geometry) {
  constexpr double other_side = 0.05;
  const auto [periodic, walled] = axes_to_lean_along(geometry);
  const unsigned leaning = periodic | walled;
  std::vector<Array<float, 8>> biases;
  for (unsigned favoured = 0; leaning != 0 && favoured < 8; ++favoured) {
    if ((favoured & ~walled) != 0) continue;
    Array<float, 8>& bias = biases.emplace_back();
    for (int corner = 0; corner < 8; ++corner)
      bias[corner] =
          static_cast<float>(std::pow(other_side, std::popcount((corner ^ favoured) & leaning)));
  }
  return biases;
}

}  // namespace keel::mesh
