#include "keel/wind/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "keel/runtime/error.hpp"

namespace keel::wind {
namespace {

void transform(Domain& domain, const Chunk& chunk, const std::vector<Body>& transformations) {
  MeshSlab& slab = domain.slab;
  domain.is_transformed = !transformations.empty();
  if (domain.is_transformed) domain.untransformed = slab.coordinates;
  for (const Body& body : transformations) {
    const Pose pose = body.pose_at(0);
    for (const int node :
         chunk.at_home(slab, chunk.mesh.nodes_of_blocks(slab.find_blocks(body.blocks))))
      slab.coordinates[node] = pose.placed(slab.coordinates[node]);
  }
}

void require_plane_flow(const Mesh& mesh, const Settings& settings) {
  bool leaves_plane = settings.forces.earth_spin.x != 0 || settings.forces.earth_spin.y != 0 ||
                      settings.forces.buoyancy.z != 0 || settings.forces.body_force.z != 0 ||
                      settings.boundary_layer.has_statistics;
  for (const auto* bodies : {&settings.transformations, &settings.bodies}) {
    for (const Body& body : *bodies) {
      for (const Movement& m : body.movements) {
        leaves_plane = leaves_plane || m.displacement.z != 0 || m.velocity.z != 0 ||
                       (m.kind == Movement::Kind::rotation && std::abs(m.direction.z) != 1) ||
                       (m.kind == Movement::Kind::oscillation && m.direction.z != 0);
      }
    }
  }
  if (mesh.dimensions == 3 || !leaves_plane) return;
  refuse_at(settings.mesh_place,
            "the mesh is 2-D, but the deck's motion, gravity, body force, Coriolis force or "
            "statistics need a z axis",
            "Keep to x and y, or use a 3-D mesh, which may be one cell thick.");
}

/// Gives each block the number, from 1, of the list item that names it, and otherwise 0.
template <class Item>
std::vector<int> label_blocks(const Domain& domain, const std::vector<Item>& items,
                              const std::string& what) {
  const Mesh& mesh = domain.mesh;
  std::vector<int> labels(mesh.blocks.size());
  for (int n = 0; n < std::ssize(items); ++n) {
    for (const int block : mesh.find_blocks(items[n].blocks)) {
      if (std::exchange(labels[block], n + 1) == 0) continue;
      refuse_at(items[n].blocks.place,
                fmt::format("{} is in two items of {}", name_of(mesh.blocks[block]), what),
                "Name it once.");
    }
  }
  for (int point = 0; point < domain.owned && !items.empty(); ++point) {
    const int first = domain.block_of(point);
    for (const Corner& corner : domain.corners[point]) {
      const int other = mesh.element(corner.element).block;
      if (labels[other] == labels[first]) continue;
      refuse_at(items[max(labels[other], labels[first]) - 1].blocks.place,
                fmt::format("{} and {} share the node at {}, but not an item of {}",
                            name_of(mesh.blocks[first]), name_of(mesh.blocks[other]),
                            format_position(domain.positions[point]), what),
                "List them together. keel does not have deforming or sliding meshes.");
    }
  }
  return labels;
}

void find_grids(Domain& domain, const OversetSettings& overset) {
  domain.grid_of_block = label_blocks(domain, overset.grids, "mesh_group");
  if (overset.grids.empty()) return;
  std::vector<int> body_of_grid(overset.grids.size(), -1);
  for (int b = 0; b < std::ssize(domain.mesh.blocks); ++b) {
    const int grid = --domain.grid_of_block[b];
    if (domain.mesh.blocks[b].total == 0) continue;
    if (grid < 0) {
      refuse_at(overset.grids[0].blocks.place,
                name_of(domain.mesh.blocks[b]) + " holds fluid, but is in no overset grid",
                "Add it to the mesh_parts of one.");
    }
    const int earlier = std::exchange(body_of_grid[grid], domain.body_of_block[b]);
    if (earlier >= 0 && earlier != body_of_grid[grid]) {
      refuse_at(overset.grids[grid].blocks.place, "the blocks of this grid do not move as one",
                "Give each moving body a grid of its own.");
    }
  }
}

}  // namespace

Domain::Domain(MeshSlab given, const Settings& settings) : slab(std::move(given)) {
  slab.keep_blocks(slab.find_blocks(settings.fluid_blocks));
  if (slab.element_slabs.all() == 0) {
    refuse_at(settings.fluid_blocks.place, "these blocks have no elements", "Check the mesh.");
  }
  for (const InitialCondition& condition : settings.initial_conditions)
    slab.find_blocks(condition.blocks);
  require_plane_flow(slab, settings);

  Chunk chunk(slab);
  transform(*this, chunk, settings.transformations);
  Periodicity periodicity = find_periodicity(slab, chunk, settings.periodic);
  fates.leaders = std::move(periodicity.leaders);
  periods = std::move(periodicity.periods);
  fates.owners = partition(slab, chunk, fates.leaders);
  used_nodes =
      ranks::sum(slab.nodes() - std::count(fates.leaders.begin(), fates.leaders.end(), -1));
  static_cast<Share&>(*this) = share_of(slab, std::move(chunk), fates);

  ranks::together([&] {
    body_of_block = label_blocks(*this, settings.bodies, "mesh_motion");
    find_grids(*this, settings.overset);
  });
  find_boundary(*this, settings);
  pin_closed_regions(*this, settings);
}

}  // namespace keel::wind
