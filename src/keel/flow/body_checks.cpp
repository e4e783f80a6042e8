#include "keel/flow/body_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "keel/flow/needs.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::flow {
namespace {

/// Whether the test holds for a block of any rank.
template <class Test>
bool any_block(const mesh::Mesh& mesh, const Test& test) {
  bool holds = false;
  ranks::together([&] { holds = std::ranges::any_of(mesh.locations(), test); });
  return ranks::max(Index{holds ? 1 : 0}) != 0;
}

bool has_open_side(const Settings& settings, const mesh::Mesh& mesh, Walls& walls,
                   BoundaryKind kind) {
  return any_block(mesh, [&](const mesh::Location& block) {
    for (int face = 0; face < 2 * settings.domain.dimensions; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      if (settings.boundaries[axis][side].kind == kind &&
          block.at[axis] == side * (mesh.geometry().blocks_across(block.level, axis) - 1) &&
          walls.is_open(block, axis, side))
        return true;
    }
    return false;
  });
}

}  // namespace

void inspect_body(const Settings& settings, const mesh::Mesh& mesh, Walls& walls) {
  if (!walls.exist()) return;
  const auto has_block = [&](CellKind kind) {
    return any_block(mesh,
                     [&](const mesh::Location& block) { return walls.kind_of(block) == kind; });
  };
  const bool is_cut = has_block(CellKind::cut);
  if (!is_cut && !has_block(CellKind::fluid)) throw no_fluid(settings.body);
  const bool is_fed = has_open_side(settings, mesh, walls, BoundaryKind::inflow);
  for (const auto& pair : settings.boundaries) {
    if (is_fed || (pair[0].kind != BoundaryKind::inflow && pair[1].kind != BoundaryKind::inflow))
      continue;
    say("Note: the body covers all of the inflow, so no fluid enters. Are solid and fluid "
        "swapped?");
    break;
  }
  if (is_fed && !has_open_side(settings, mesh, walls, BoundaryKind::outflow)) {
    throw Error(Status::bad_input,
                "fluid enters the domain, but the body covers all of its outflow",
                "Move the body, or make another side an outflow.");
  }
  if (!is_cut) {
    say("Note: no cell is cut. The body lies outside the domain, or between the corners of cells.");
  }
  const std::vector<Int3> thin = ranks::gather(walls.thin_places());
  if (thin.empty()) return;
  const mesh::Geometry& geometry = mesh.geometry();
  std::vector<double> position(geometry.dimensions);
  for (int d = 0; d < geometry.dimensions; ++d)
    position[d] = geometry.centre({mesh.tree().finest_level()}, d, thin[0][d]);
  say(
      fmt::format("Note: near ({:.6g}) the body is less than two cells thick. Its sides share "
                  "their pressure there, "
                  "so forces come out too small. Add a level.",
                  fmt::join(position, ", ")));
}

}  // namespace keel::flow
