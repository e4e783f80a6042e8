#include "keel/flow/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "keel/runtime/error.hpp"

namespace keel::flow {
namespace {

bool suits(int size, int cells, bool is_refined) {
  if (size <= 0 || cells % size != 0) return false;
  return is_refined ? size >= 2 * halo_depth && size % 2 == 0 : size >= halo_depth;
}

/// The size nearest to the wish, with a preference for those that multigrid can halve often.
int size_near(int wish, int cells, bool is_refined) {
  int best = 0;
  double least_cost = HUGE_VAL;
  for (int factor = 1; Index{factor} * factor <= cells; ++factor) {
    for (const int size : {factor, cells / factor}) {
      if (!suits(size, cells, is_refined)) continue;
      const int odd_part = size >> std::countr_zero(static_cast<unsigned>(size));
      const double cost =
          std::abs(std::log2(1.0 * size / wish)) + std::log2(odd_part) / 4 + 0.5 * (size % 2);
      if (cost < least_cost) std::tie(best, least_cost) = std::pair(size, cost);
    }
  }
  return best;
}

Int3 sizes_near(int wish, const Settings& settings) {
  const Domain& domain = settings.domain;
  const bool is_refined = settings.refinement.max_level > 0;
  const int given = settings.refinement.block_size;
  Int3 size{1, 1, 1};
  for (int d = 0; d < domain.dimensions; ++d) {
    size[d] =
        given > 0 ? std::min(given, domain.cells[d]) : size_near(wish, domain.cells[d], is_refined);
    if (suits(size[d], domain.cells[d], is_refined)) continue;
    throw Error(Status::bad_input,
                fmt::format("the {} cells along {} (amr.n_cell) cannot be cut into blocks{}",
                            domain.cells[d], "xyz"[d],
                            given > 0 ? fmt::format(" of {} (keel.block_size)", given) : ""),
                is_refined
                    ? "A refined mesh needs blocks of an even size, at least 6, that divides "
                      "the number of cells."
                    : "Blocks need a size of at least 3 that divides the number of cells.");
  }
  return size;
}

}  // namespace

int tree_level(const Refinement& refinement, int deck_level) {
  int level = 0;
  for (int below = 0; below < deck_level; ++below) level += refinement.ratios[below] / 2;
  return level;
}

int deck_level(const Refinement& refinement, int tree_level) {
  int level = 0;
  while (level < refinement.max_level && flow::tree_level(refinement, level + 1) <= tree_level)
    ++level;
  return level;
}

Domain domain_at(Domain domain, int tree_level) {
  for (int d = 0; d < domain.dimensions; ++d) domain.cells[d] <<= tree_level;
  return domain;
}

Int3 choose_block_size(const Settings& settings, int ranks) {
  const Domain& domain = settings.domain;
  const Index cells = mesh::volume_of(domain.cells);
  if (settings.refinement.max_level > 0) {
    // Small blocks follow the tags closely; large ones have less surface. The choice shapes the
    // mesh, so it must not depend on the ranks.
    const Index small_mesh = domain.dimensions == 2 ? 128 * 128 : 64 * 64 * 64;
    return sizes_near(cells <= small_mesh ? 8 : 16, settings);
  }
  constexpr int blocks_per_rank = 4;
  int wish = domain.dimensions == 2 ? 64 : 32;
  while (ranks > 1 && wish > 4 &&
         cells / mesh::volume_of(sizes_near(wish, settings)) < Index{blocks_per_rank} * ranks) {
    wish /= 2;
  }
  return sizes_near(wish, settings);
}

mesh::Geometry geometry_of(const Domain& domain, const Int3& block_size) {
  mesh::Geometry geometry{.dimensions = domain.dimensions,
                          .block_size = block_size,
                          .lower = domain.lower,
                          .upper = domain.upper};
  for (int d = 0; d < 3; ++d) {
    geometry.root_blocks[d] = domain.cells[d] / block_size[d];
    // Kernels turn the mirror image into whatever the side's condition needs.
    const mesh::Side side = domain.is_periodic[d] ? mesh::Side::periodic : mesh::Side::reflecting;
    geometry.sides[d] = {side, side};
  }
  return geometry;
}

}  // namespace keel::flow
