#include "keel/flow/initial_state.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

/// A formula need not hold in the body, but slopes reach into it. So values there become harmless.
struct StillSolids {
  GridView grid;
  Cells state;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    if (grid.walls.id(block, cell) != WallsView::solid) return;
    const mesh::Cursor values = state(block, cell);
    for (int c = 0; c < grid.fields.advected; ++c) {
      const bool must_be_positive = c == grid.fields.density || c == grid.fields.temperature;
      if (grid.fields.is_velocity(c) || !is_finite(values[c])) values[c] = 0;
      if (must_be_positive && values[c] <= 0) values[c] = 1;
    }
  }
};

KEEL_LAUNCHES void still_solids(Grid& grid) {
  if (!grid.walls().exist()) return;
  mesh::walk(grid.blocks(), grid.shape().cells(), 8,
             StillSolids{grid.view(), grid.cells(grid.state())});
}

}  // namespace keel::flow
