#include "keel/flow/wall_survey.hpp"

#include <algorithm>
#include <array>

#include "keel/flow/vectors.hpp"

namespace keel::flow {

using namespace vectors;
using mesh::shifted;
using mesh::stepped;

namespace {

constexpr double target_volume = 0.5;

/// Solves m x = b for a symmetric positive m, given by its rows.
Real3 solved(const Array<Real3, 3>& m, const Real3& b) {
  const Array<Real3, 3> inverse{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])};
  return (1 / dot(m[0], inverse[0])) *
         Real3{dot(inverse[0], b), dot(inverse[1], b), dot(inverse[2], b)};
}

}  // namespace

Int3 WallSurvey::wrapped(Int3 index) const {
  for (int d = 0; d < domain_.dimensions; ++d) {
    if (domain_.is_periodic[d] && (index[d] < 0 || index[d] >= domain_.cells[d]))
      index[d] = (index[d] % domain_.cells[d] + domain_.cells[d]) % domain_.cells[d];
  }
  return index;
}

bool WallSurvey::is_inside(const Int3& index) const {
  for (int d = 0; d < domain_.dimensions; ++d) {
    if (!domain_.is_periodic[d] && (index[d] < 0 || index[d] >= domain_.cells[d])) return false;
  }
  return true;
}

CellKind WallSurvey::kind_around(const Int3& index) {
  return remembered(tiles_[{index[0] >> 2, index[1] >> 2, index[2] >> 2}], [&] {
    return kind_of(
        {{index[0] & ~3, index[1] & ~3, index[2] & ~3}, {4, 4, domain_.dimensions > 2 ? 4 : 1}});
  });
}

const CutCell& WallSurvey::cell(const Int3& index) {
  static const CutCell solid = uniform_cell(CellKind::solid);
  static const CutCell whole = uniform_cell(CellKind::fluid);
  const Int3 place = wrapped(index);
  const auto uniform = [](CellKind kind) { return kind == CellKind::fluid ? &whole : &solid; };
  if (const CellKind kind = kind_around(place); kind != CellKind::cut) return *uniform(kind);
  const CutCell*& known = known_[place].cell;
  if (known == nullptr) {
    const CutCell found = grid_.cell(place);
    known = found.kind == CellKind::cut ? &cells_.emplace_back(found) : uniform(found.kind);
  }
  return *known;
}

bool WallSurvey::is_near_wall(const Int3& index) {
  if (kind_around(wrapped(index)) != CellKind::cut || cell(index).kind == CellKind::solid)
    return false;
  return remembered(known_[wrapped(index)].is_near_wall, [&] {
    bool is_near = false;
    for_each_cell(steps(), [&](const Int3& step) {
      is_near = is_near || cell(shifted(index, step)).kind == CellKind::cut;
    });
    return is_near;
  });
}

WallCell WallSurvey::wall_cell(const Int3& index) {
  const CutCell& cut = cell(index);
  WallCell result{.volume = cut.volume_fraction,
                  .centroid = cut.centroid,
                  .wall_area = cut.wall_area,
                  .wall_centroid = cut.wall_centroid,
                  .cut_number = -1};
  if (cut.wall_size > 0) {
    // A wall that is bent or in pieces has no one normal, but leaves the fluid a mean thickness.
    const double area = length(cut.wall_area);
    const double along_normal =
        area > 0 ? dot(cut.wall_centroid - cut.centroid, cut.wall_area) / area : 0;
    const double thickness = std::min(cut.volume_fraction / cut.wall_size, 0.5);
    // Moving the wall by this much changes nothing, and keeps the equations well scaled.
    constexpr double least_distance = 1e-3;
    result.wall_coupling = cut.wall_size / std::max({along_normal, thickness / 2, least_distance});
  }

  // Directions in which the neighbours tell next to nothing get no slope.
  constexpr double damping = 1e-6;
  Array<Real3, 3> moments{Real3{damping, 0, 0}, Real3{0, damping, 0}, Real3{0, 0, damping}};
  for (int face = 0; face < 2 * domain_.dimensions; ++face) {
    const int axis = face / 2;
    const int side = face % 2;
    WallCell::Face& mine = result.faces[axis][side];
    mine.aperture = cut.faces[axis][side].aperture;
    mine.reach = cut.faces[axis][side].centroid - cut.centroid;
    if (mine.aperture == 0) continue;
    mine.gradient = cell(stepped(index, axis, 2 * side - 1)).centroid - cut.centroid;
    mine.gradient[axis] += 2 * side - 1;
    for (int d = 0; d < 3; ++d) moments[d] = moments[d] + mine.gradient[d] * mine.gradient;
  }
  for (auto& pair : result.faces) {
    for (WallCell::Face& face : pair) face.gradient = solved(moments, face.gradient);
  }
  return result;
}

/// Grows a box of cells away from the wall, one axis at a time, until it holds enough fluid.
const WallSurvey::Merge& WallSurvey::merge_of(const Int3& index) {
  static const Merge none;
  const CutCell& cut = cell(index);
  if (cut.kind != CellKind::cut || cut.volume_fraction >= target_volume || !is_inside(index))
    return none;
  const Merge*& known = known_[wrapped(index)].merge;
  if (known != nullptr) return *known;
  Merge& merge = merges_.emplace_back();
  known = &merge;

  struct Way {
    double aperture;
    int axis;
    int direction;
  };
  std::vector<Way> ways;
  for (int face = 0; face < 2 * domain_.dimensions; ++face) {
    const Way way{cut.faces[face / 2][face % 2].aperture, face / 2, 2 * (face % 2) - 1};
    if (way.aperture > 0 && is_inside(stepped(index, way.axis, way.direction))) ways.push_back(way);
  }
  std::stable_sort(ways.begin(), ways.end(),
                   [](const Way& a, const Way& b) { return a.aperture > b.aperture; });

  mesh::Box box{.size = {1, 1, 1}};
  double volume = 0;
  for (std::size_t i = 0; i < ways.size(); ++i) {
    // Equal ways are taken together, so that a symmetric body gives a symmetric flow.
    const bool ties = i > 0 && ways[i].aperture > (1 - 1e-8) * ways[i - 1].aperture;
    if (cut.volume_fraction + volume >= target_volume && !ties) break;
    box.size[ways[i].axis] += 1;
    box.lower[ways[i].axis] += std::min(ways[i].direction, 0);
    merge.steps.clear();
    volume = 0;
    for_each_cell(box, [&](const Int3& step) {
      const double fraction = cell(shifted(index, step)).volume_fraction;
      if (step == Int3{} || fraction == 0) return;
      merge.steps.push_back(step);
      volume += fraction;
    });
  }
  if (volume > 0) merge.need = std::min(1.0, (target_volume - cut.volume_fraction) / volume);
  return merge;
}

double WallSurvey::share(const Int3& owner, const Int3& step) {
  const Int3 index = shifted(owner, step);
  int neighbourhoods = 1;
  double needs = 0;
  for_each_cell(steps(), [&](const Int3& back) {
    const Merge& merge = merge_of(shifted(index, mesh::negated(back)));
    if (std::find(merge.steps.begin(), merge.steps.end(), back) == merge.steps.end()) return;
    ++neighbourhoods;
    needs += merge.need;
  });
  return step == Int3{} ? 1 - needs / neighbourhoods : merge_of(owner).need / neighbourhoods;
}

}  // namespace keel::flow
