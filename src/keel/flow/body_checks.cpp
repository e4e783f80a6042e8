#include "keel/flow/body_checks.hpp"

#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

bool has_open_side(Grid& grid, BoundaryKind kind) {
  bool is_open = false;
  for (int face = 0; face < 2 * grid.fields().dimensions; ++face) {
    const int axis = face / 2;
    const int side = face % 2;
    if (grid.sides().condition(axis, side).kind != kind) continue;
    for (int block = 0; block < grid.blocks(); ++block) {
      const mesh::Location& location = grid.mesh().location(block);
      if (location.at[axis] != side * (grid.geometry().blocks_across(location.level, axis) - 1))
        continue;
      is_open = is_open || grid.walls().is_open(location, axis, side);
    }
  }
  return ranks::max(Index{is_open ? 1 : 0}) != 0;
}

}  // namespace

void inspect_body(Grid& grid) {
  const Walls& walls = grid.walls();
  if (!walls.exist()) return;
  const bool is_fed = has_open_side(grid, BoundaryKind::inflow);
  for (const auto& pair : grid.settings().boundaries) {
    if (is_fed || (pair[0].kind != BoundaryKind::inflow && pair[1].kind != BoundaryKind::inflow))
      continue;
    say("Note: the body covers all of the inflow, so no fluid enters. Are solid and fluid "
        "swapped?");
    break;
  }
  if (is_fed && !has_open_side(grid, BoundaryKind::outflow)) {
    throw Error(Status::bad_input,
                "fluid enters the domain, but the body covers all of its outflow",
                "Move the body, or make another side an outflow.");
  }
  if (ranks::sum(walls.cut_cells().size()) == 0) {
    say("Note: no cell is cut. The body lies outside the domain, or between the corners of cells.");
  }
  const std::vector<Int3> thin = ranks::gather(walls.thin_places());
  if (thin.empty()) return;
  const mesh::Geometry& geometry = grid.geometry();
  std::vector<double> position(geometry.dimensions);
  for (int d = 0; d < geometry.dimensions; ++d)
    position[d] = geometry.centre({grid.finest_level()}, d, thin[0][d]);
  say(
      fmt::format("Note: near ({:.6g}) the body is less than two cells thick. Its sides share "
                  "their pressure there, "
                  "so forces come out too small. Add a level.",
                  fmt::join(position, ", ")));
}

}  // namespace keel::flow
