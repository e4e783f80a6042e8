#include "keel/wind/overlap.hpp"

#include <algorithm>
#include <set>

#include "keel/runtime/launch.hpp"

namespace keel::wind {
namespace {

int grid_of(const Domain& domain, const Side& side) {
  return domain.grid_of_block[domain.mesh.element(side.element).block];
}

/// The grids that have any of the faces. Those that cut holes come first, and then the finer.
std::vector<int> grids_in_order(const Domain& domain, const OversetSettings& overset,
                                const std::vector<BoundaryFace>& faces) {
  std::vector<double> largest(max<Index>(std::ssize(overset.grids), 1));
  for (const BoundaryFace& face : faces) {
    double& area = largest[grid_of(domain, face.side)];
    area = max(area, length(area_of(domain.mesh, face.side)));
  }
  std::vector<int> grids;
  for (int grid = 0; grid < std::ssize(largest); ++grid) {
    largest[grid] = ranks::max(largest[grid]);
    if (largest[grid] > 0) grids.push_back(grid);
  }
  std::ranges::stable_sort(grids, {}, [&](int grid) {
    return std::pair(overset.grids[grid].walls.names.empty(), largest[grid]);
  });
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
    const double width = length(area) / max(length(ahead - ring[n]), length(behind - ring[n]));
    parts.push_back({.patch = {.area = area,
                               .position = ring[n],
                               .point = point,
                               .side_set = face.side_set,
                               .condition = face.condition},
                     .ahead = ahead,
                     .centre = centre,
                     .behind = behind,
                     .gap = count == 2 ? length(area) : width,
                     .grid = grid,
                     .body = domain.body_of_block[domain.mesh.element(face.side.element).block],
                     .is_repeat = is_repeat});
  }
}

}  // namespace

Overlap::Overlap(const Domain& domain, const OversetSettings& overset,
                 const std::vector<int>& side_sets) {
  std::vector<BoundaryFace> faces;
  std::ranges::copy_if(domain.faces, std::back_inserter(faces), [&](const BoundaryFace& face) {
    return std::ranges::count(side_sets, face.side_set) > 0;
  });
  const std::vector<int> grids = grids_in_order(domain, overset, faces);
  const auto place_of = [&](int grid) {
    return static_cast<int>(std::ranges::find(grids, grid) - grids.begin());
  };
  std::vector<FacePart> parts;
  std::set<Side> seen;
  for (const BoundaryFace& face : faces) {
    const int place = place_of(grid_of(domain, face.side));
    const bool is_repeat = !seen.insert(face.side).second;
    if (is_repeat || place > 0) add_parts(domain, face, place, is_repeat, parts);
  }
  is_empty_ = ranks::sum(std::ssize(parts)) == 0;
  parts_.assign(parts);
  patches_.reset(parts_.size());
  if (grids.size() < 2) return;

  // The blocks of all other grids make one more group.
  const std::vector<int> place_of_block = mapped(domain.grid_of_block, place_of);
  const int groups = static_cast<int>(grids.size()) + 1;
  std::vector<int> bodies(groups);
  for (std::size_t b = 0; b < place_of_block.size(); ++b) {
    if (domain.mesh.blocks[b].total > 0) bodies[place_of_block[b]] = domain.body_of_block[b];
  }
  body_of_grid_.assign(bodies);
  std::vector<int> cutting;
  for (const int grid : grids)
    std::ranges::copy(domain.mesh.find_side_sets(overset.grids[grid].walls),
                      std::back_inserter(cutting));
  walls_ = SurfaceSearch(domain, place_of_block, groups, side_sets);
  cutting_walls_ = SurfaceSearch(domain, place_of_block, groups, cutting);
}

View<const Patch> Overlap::patches(const std::vector<Pose>& poses) {
  if (poses.size() > 1 || poses_.size() == 0) {
    poses_.assign(poses);
    for_each({parts_.size(), parts_.size() * (bytes_of<FacePart> + bytes_of<Patch>)},
             MeasureOverlap{parts_.view(), walls_.view(), cutting_walls_.view(),
                            body_of_grid_.view(), poses_.view(), patches_.view()});
  }
  return patches_.view();
}

}  // namespace keel::wind
