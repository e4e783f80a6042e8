#include "keel/wind/overlap.hpp"

#include <algorithm>
#include <set>

#include "keel/runtime/launch.hpp"

namespace keel::wind {
namespace {

/// The grids that have any of the faces, in the order of their smallest ones.
std::vector<int> grids_from_finest(const Domain& domain, const std::vector<BoundaryFace>& faces) {
  std::vector<double> smallest(std::ranges::max(domain.grid_of_block) + 1, HUGE_VAL);
  for (const BoundaryFace& face : faces) {
    double& least = smallest[domain.grid_of_block[domain.mesh.element(face.side.element).block]];
    least = min(least, length(area_of(domain.mesh, face.side)));
  }
  std::vector<int> grids;
  for (int grid = 0; grid < std::ssize(smallest); ++grid) {
    smallest[grid] = ranks::min(smallest[grid]);
    if (smallest[grid] < HUGE_VAL) grids.push_back(grid);
  }
  std::ranges::stable_sort(grids, {}, [&](int grid) { return smallest[grid]; });
  return grids;
}

void add_parts(const Domain& domain, const BoundaryFace& face, int grid, bool is_repeat,
               std::vector<FacePart>& parts) {
  const std::vector<int> nodes = domain.mesh.nodes_of(face.side);
  const std::vector<Vec3> ring = picked(domain.mesh.coordinates, nodes);
  const Index count = std::ssize(ring);
  const Vec3 centre = 1 / static_cast<double>(count) * std::reduce(ring.begin(), ring.end());
  for (Index n = 0; n < count; ++n) {
    const int point = domain.point_of[nodes[n]];
    if (point >= domain.owned) continue;
    const Vec3 ahead = mean(ring[n], ring[(n + 1) % count]);
    const Vec3 behind = count == 2 ? ring[n] : mean(ring[n], ring[(n + count - 1) % count]);
    const Vec3 area = 0.5 * (count == 2 ? area_of(domain.mesh, face.side)
                                        : cross(centre - ring[n], behind - ahead));
    parts.push_back({{.area = area,
                      .position = ring[n],
                      .point = point,
                      .side_set = face.side_set,
                      .condition = face.condition},
                     ahead,
                     centre,
                     behind,
                     grid,
                     is_repeat});
  }
}

}  // namespace

Overlap::Overlap(const Domain& domain, const std::vector<int>& side_sets) {
  std::vector<BoundaryFace> faces;
  std::ranges::copy_if(domain.faces, std::back_inserter(faces), [&](const BoundaryFace& face) {
    return std::ranges::count(side_sets, face.side_set) > 0;
  });
  const std::vector<int> grids = grids_from_finest(domain, faces);
  const std::vector<int> order_of_block = mapped(domain.grid_of_block, [&](int grid) {
    return static_cast<int>(std::ranges::find(grids, grid) - grids.begin());
  });
  body_of_grid_.resize(grids.size());
  for (std::size_t b = 0; b < order_of_block.size(); ++b) {
    if (domain.mesh.blocks[b].total > 0 && order_of_block[b] < std::ssize(grids))
      body_of_grid_[order_of_block[b]] = domain.body_of_block[b];
  }
  std::vector<FacePart> parts;
  std::set<Side> seen;
  for (const BoundaryFace& face : faces) {
    const int grid = order_of_block[domain.mesh.element(face.side.element).block];
    const bool is_repeat = !seen.insert(face.side).second;
    if (is_repeat || grid > 0) add_parts(domain, face, grid, is_repeat, parts);
  }
  is_empty_ = ranks::sum(std::ssize(parts)) == 0;
  parts_.assign(parts);
  patches_.reset(parts_.size());
  if (grids.size() > 1)
    walls_ = SurfaceSearch(domain, order_of_block, static_cast<int>(grids.size()), side_sets);
}

View<const Patch> Overlap::patches(const std::vector<Pose>& poses) {
  if (!is_known_) {
    poses_.assign(picked(poses, body_of_grid_));
    for_each({parts_.size(), parts_.size() * (bytes_of<FacePart> + bytes_of<Patch>)},
             MeasureOverlap{parts_.view(), walls_.view(), poses_.view(), patches_.view()});
  }
  is_known_ = std::ranges::max(body_of_grid_) == 0;
  return patches_.view();
}

}  // namespace keel::wind
