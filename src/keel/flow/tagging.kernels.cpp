#include "keel/flow/tagging.hpp"
#include "keel/flow/layout.hpp"
#include "keel/mesh/runs.hpp"
#include "keel/runtime/atomics.hpp"

namespace keel::flow {

/// For each block and both levels, keeps how far tags reach towards each of its six sides.
struct TagCells {
  QuantityView view;
  View<const Tagger::Test> tests;
  View<Counter> bounds;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const GridView& grid = view.state.grid;
    if (grid.walls.id(block, cell) == WallsView::solid) return;
    for (Index i = 0; i < tests.size(); ++i) {
      const int below = grid.level(block) - tests[i].level;
      if ((below != 0 && below != 1) || !passes(tests[i], below, block, cell)) continue;
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) {
        const Index first = 12 * Index{block} + 6 * below + 2 * d;
        atomic_max(bounds[first], grid.shape.cells()[d] - cell[d]);
        atomic_max(bounds[first + 1], cell[d] + 1);
      }
    }
  }

  KEEL_INLINE bool passes(const Tagger::Test& test, int below, int block, const Int3& cell) const {
    const GridView& grid = view.state.grid;
    Real3 to_parent{};
    for (int d = 0; d < grid.dimensions(); ++d) to_parent[d] = below * (0.5 - (cell[d] & 1));
    const Real3 centre = grid.position(block, cell, to_parent);
    for (int d = 0; d < grid.dimensions(); ++d) {
      if (centre[d] < test.region.lower[d] || centre[d] > test.region.upper[d]) return false;
    }
    if (test.kind == Indicator::Test::box) return true;
    const double value = view(block, cell, test.sampled);
    if (test.kind == Indicator::Test::less) return value <= test.threshold;
    if (test.kind != Indicator::Test::difference) return value >= test.threshold;

    // A derived field is known only within its block.
    const int id = grid.walls.id(block, cell);
    const bool is_stored =
        test.sampled.component != Fields::absent && test.sampled.quantity < Quantity::x_vel_average;
    double largest = 0;
    for (int face = 0; face < 2 * grid.dimensions(); ++face) {
      const Int3 other = mesh::stepped(cell, face / 2, 2 * (face % 2) - 1);
      if (grid.walls.aperture(id, face / 2, face % 2) == 0 ||
          (!is_stored && grid.is_at_end(cell, face / 2, face % 2)))
        continue;
      const double beside = is_stored
                                ? view.state.values.cursor(block, other)[test.sampled.component]
                                : view(block, other, test.sampled);
      largest = max(largest, abs(beside - value));
    }
    return (1 + below) * largest >= test.threshold;
  }
};

KEEL_LAUNCHES std::vector<TaggedBox> Tagger::tag(const QuantityView& view, double time) {
  const Refinement& refinement = grid_.settings().refinement;
  const Region everywhere{{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, HUGE_VAL, HUGE_VAL}};
  std::vector<Test> tests;
  for (const Indicator& indicator : refinement.indicators) {
    if (time < indicator.start_time || time > indicator.end_time) continue;
    for (int level = 0; level < finest_tree_level(refinement); ++level) {
      const int named = deck_level(refinement, level);
      if (named >= indicator.max_level) break;
      tests.push_back({level,
                       indicator.test,
                       {indicator.quantity, grid_.fields().component_of(indicator.quantity)},
                       indicator.test == Indicator::Test::box ? 0 : indicator.thresholds[named],
                       indicator.region.value_or(everywhere)});
    }
  }
  if (tests.empty()) return {};
  tests_.assign(tests);
  bounds_.reset(12 * Index{grid_.blocks()});
  zero(bounds_.view());
  const Int3 size = grid_.shape().cells();
  mesh::walk(grid_.blocks(), size, 8 * Index{grid_.fields().advected},
             TagCells{view, tests_.view(), bounds_.view()});

  const std::vector<Counter> bounds = download(bounds_.view());
  std::vector<TaggedBox> boxes;
  for (Index entry = 0; entry < 2 * Index{grid_.blocks()}; ++entry) {
    if (bounds[6 * entry] == 0) continue;
    const mesh::Location& location = grid_.mesh().location(static_cast<int>(entry / 2));
    const int below = static_cast<int>(entry % 2);
    TaggedBox& box = boxes.emplace_back(TaggedBox{location.level - below});
    for (int d = 0; d < 3; ++d) {
      const int corner = location.at[d] * size[d];
      box.cells.first[d] =
          (corner + size[d] - static_cast<int>(bounds[6 * entry + 2 * d])) >> below;
      box.cells.last[d] = (corner + static_cast<int>(bounds[6 * entry + 2 * d + 1]) - 1) >> below;
    }
  }
  return boxes;
}

}  // namespace keel::flow
