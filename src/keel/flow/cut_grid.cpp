#include "keel/flow/cut_grid.hpp"

#include <algorithm>
#include <cmath>

#include "keel/mesh/flat_shape.hpp"

namespace keel::flow {
namespace {

Int3 corner_of(const Int3& cell, int corner) {
  return mesh::shifted(cell, mesh::corner_of(corner));
}

}  // namespace

CutGrid::CutGrid(Body body, const Domain& domain)
    : body_(std::move(body)),
      domain_(domain),
      smallest_fraction_(std::max(body_.settings().small_volume_fraction, 1e-14)),
      // A fluid corner brings at least the simplex of its edges into a cell.
      shortest_safe_edge_(domain.dimensions == 2 ? std::sqrt(2 * smallest_fraction_)
                                                 : std::cbrt(6 * smallest_fraction_)) {}

Int3 CutGrid::in_domain(Int3 node) const {
  for (int d = 0; d < 3; ++d) {
    const int cells = domain_.cells[d];
    if (node[d] >= 0 && node[d] < cells) continue;
    node[d] =
        domain_.is_periodic[d] ? (node[d] % cells + cells) % cells : std::clamp(node[d], 0, cells);
  }
  return node;
}

Real3 CutGrid::position_of(const Int3& node) const {
  Real3 position;
  for (int d = 0; d < 3; ++d) position[d] = domain_.lower[d] + node[d] * domain_.spacing(d);
  return position;
}

bool CutGrid::is_in_body(const Int3& node) {
  const Int3 inside = in_domain(node);
  return remembered(nodes_[inside].is_solid[0], [&] { return body_(position_of(inside)) >= 0; });
}

/// Of the edge from a fluid node to its neighbour, before any cell is closed.
double CutGrid::fluid_share(const Int3& fluid_node, int axis, int direction) {
  if (!is_in_body(mesh::stepped(fluid_node, axis, direction))) return 1;
  const Int3 lower = in_domain(mesh::stepped(fluid_node, axis, std::min(direction, 0)));
  return remembered(nodes_[lower].fluid_shares[axis], [&] {
    const Int3 upper = mesh::stepped(lower, axis, 1);
    const double share = body_.fluid_share(position_of(direction > 0 ? lower : upper), axis,
                                           position_of(direction > 0 ? upper : lower)[axis]);
    // A wall that lies on the grid's lines should leave whole faces, despite rounding.
    constexpr double rounding = 1e-12;
    return share > 1 - rounding ? 1 : share < rounding ? 0 : share;
  });
}

bool CutGrid::is_near_wall(const Int3& node) {
  return remembered(nodes_[node].is_near_wall, [&] {
    for (int axis = 0; axis < domain_.dimensions; ++axis) {
      if (std::min(fluid_share(node, axis, -1), fluid_share(node, axis, 1)) < shortest_safe_edge_)
        return true;
    }
    return false;
  });
}

/// A small cell is closed by making its corners solid, as every cell around them can work out
/// alone.
bool CutGrid::is_solid(const Int3& node, int pass) {
  if (is_in_body(node)) return true;
  const Int3 inside = in_domain(node);
  if (pass == 0 || !is_near_wall(inside)) return false;
  return remembered(nodes_[inside].is_solid[pass], [&] {
    if (is_solid(inside, pass - 1)) return true;
    for (int corner = 0; corner < 1 << domain_.dimensions; ++corner) {
      if (cell_after(mesh::shifted(inside, mesh::negated(mesh::corner_of(corner))), pass - 1)
              .volume_fraction < smallest_fraction_)
        return true;
    }
    return false;
  });
}

CutCell CutGrid::cell_after(const Int3& index, int pass) {
  CellCorners corners;
  for (int corner = 0; corner < 8; ++corner) {
    corners.is_solid[corner] = corner < 1 << domain_.dimensions
                                   ? is_solid(corner_of(index, corner), pass)
                                   : corners.is_solid[corner - 4];
  }
  for (int axis = 0; axis < domain_.dimensions; ++axis) {
    for (int lower = 0; lower < 8; ++lower) {
      const int upper = lower | 1 << axis;
      if (corners.is_solid[lower] == corners.is_solid[upper]) continue;
      corners.crossings[axis][lower] = corners.is_solid[upper]
                                           ? fluid_share(corner_of(index, lower), axis, 1)
                                           : 1 - fluid_share(corner_of(index, upper), axis, -1);
    }
  }
  return cut_cell(corners);
}

CutCell CutGrid::cell(const Int3& index) {
  constexpr std::size_t most_bytes = 8 << 20;
  if (nodes_.bytes() > most_bytes) nodes_ = {};
  return cell_after(index, closing_passes);
}

CellKind CutGrid::sampled_kind(const Int3& first, const Int3& last) const {
  const auto is_inside = [&](const Int3& node) { return body_(position_of(in_domain(node))) >= 0; };
  const bool is_solid = is_inside(first);
  for (int k = first[2]; k <= last[2]; ++k) {
    for (int j = first[1]; j <= last[1]; ++j) {
      for (int i = first[0]; i <= last[0]; ++i) {
        if (is_inside({i, j, k}) != is_solid) return CellKind::cut;
      }
    }
  }
  return is_solid ? CellKind::solid : CellKind::fluid;
}

CellKind CutGrid::kind_of_nodes(const Int3& first, const Int3& last) const {
  int axis = 0;
  for (int d = 1; d < 3; ++d) axis = last[d] - first[d] > last[axis] - first[axis] ? d : axis;
  if (last[axis] - first[axis] < 2 || body_.settings().formula) return sampled_kind(first, last);

  // Nodes that wrap around a periodic axis form no region.
  const Int3 lower = in_domain(first);
  const Int3 upper = in_domain(last);
  bool is_region = true;
  for (int d = 0; d < 3; ++d) {
    if (!domain_.is_periodic[d] || upper[d] - lower[d] == last[d] - first[d]) continue;
    is_region = false;
    axis = d;
  }
  const CellKind bound =
      is_region ? body_.kind_of({position_of(lower), position_of(upper)}) : CellKind::cut;
  if (bound != CellKind::cut) return bound;
  const int half = (last[axis] - first[axis] + 1) / 2;
  const CellKind kind = kind_of_nodes(first, mesh::stepped(last, axis, -half));
  if (kind == CellKind::cut) return kind;
  return kind == kind_of_nodes(mesh::stepped(first, axis, last[axis] - first[axis] - half + 1),
                               last)
             ? kind
             : CellKind::cut;
}

CellKind CutGrid::kind_of(const Int3& first, const Int3& count) const {
  // A node next to the body may be closed along with a small cell.
  Int3 lower{};
  Int3 upper{};
  for (int d = 0; d < domain_.dimensions; ++d) {
    lower[d] = first[d] - 1;
    upper[d] = first[d] + count[d] + 1;
  }
  return kind_of_nodes(lower, upper);
}

}  // namespace keel::flow
