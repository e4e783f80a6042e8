#include "keel/wind/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "keel/output/console.hpp"
#include "keel/runtime/error.hpp"

namespace keel::wind {
namespace {

void transform(Domain& domain, const std::vector<Body>& transformations) {
  Mesh& mesh = domain.mesh;
  if (!transformations.empty()) domain.untransformed = mesh.coordinates;
  for (const Body& body : transformations) {
    const Pose pose = body.pose_at(0);
    for (const int node : mesh.nodes_of_blocks(mesh.find_blocks(body.blocks))) {
      mesh.coordinates[node] = pose.placed(mesh.coordinates[node]);
    }
  }
}

void require_plane_flow(const Mesh& mesh, const Settings& settings) {
  bool leaves_plane = settings.forces.earth_spin.x != 0 || settings.forces.earth_spin.y != 0 ||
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
            "the mesh is 2-D, but the deck's motion, Coriolis force or statistics need a z axis",
            "Use a 3-D mesh, which may be one cell thick.");
}

void find_points(Domain& domain, const Settings& settings) {
  const Mesh& mesh = domain.mesh;
  Groups images(mesh.nodes());
  for (const PeriodicPair& pair : settings.periodic) merge_periodic_nodes(mesh, pair, images);
  const std::vector<int> used = mesh.nodes_of_blocks(mesh.find_blocks({{"all_blocks"}}));
  domain.point_of.assign(mesh.nodes(), -1);
  for (const int node : used) {
    if (images.leader_of(node) != node) continue;
    domain.point_of[node] = domain.points();
    domain.node_of.push_back(node);
  }
  for (const int node : used) domain.point_of[node] = domain.point_of[images.leader_of(node)];

  domain.corners = sort_into_rows<Corner>(domain.points(), [&](const auto& put) {
    for (int e = 0; e < mesh.elements(); ++e) {
      const std::span<const int> nodes = mesh.element(e).nodes;
      for (int c = 0; c < std::ssize(nodes); ++c) put(domain.point_of[nodes[c]], {e, c});
    }
  });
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
  for (int point = 0; point < domain.points() && !items.empty(); ++point) {
    const int first = domain.block_of(point);
    for (const Corner& corner : domain.corners[point]) {
      const int other = mesh.element(corner.element).block;
      if (labels[other] == labels[first]) continue;
      refuse_at(items[max(labels[other], labels[first]) - 1].blocks.place,
                fmt::format("{} and {} share the node at {}, but not an item of {}",
                            name_of(mesh.blocks[first]), name_of(mesh.blocks[other]),
                            format_position(domain.position_of(point)), what),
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
    if (domain.mesh.blocks[b].nodes.empty()) continue;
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

int nearest_point(const Domain& domain, const PressurePin& pin) {
  const std::vector<int> blocks =
      domain.mesh.find_blocks(pin.blocks.names.empty() ? Targets{{"all_blocks"}} : pin.blocks);
  const std::vector<int> nodes = domain.mesh.nodes_of_blocks(blocks);
  if (nodes.empty())
    refuse_at(pin.blocks.place, "these blocks hold no fluid", "Name one that does.");
  const auto distance = [&](int node) {
    return length(domain.mesh.coordinates[node] - pin.position);
  };
  return domain.point_of[*std::min_element(
      nodes.begin(), nodes.end(), [&](int a, int b) { return distance(a) < distance(b); })];
}

/// In a closed region the pressure needs a level, and what flows in must flow out.
void pin_closed_regions(Domain& domain, const Settings& settings) {
  const Mesh& mesh = domain.mesh;
  Groups regions(domain.points());
  for (int e = 0; e < mesh.elements(); ++e) {
    const std::span<const int> nodes = mesh.element(e).nodes;
    for (const int node : nodes) regions.merge(domain.point_of[nodes[0]], domain.point_of[node]);
  }
  const auto region_of = [&](const Side& side) {
    return regions.leader_of(domain.point_of[mesh.element(side.element).nodes[0]]);
  };
  std::set<int> levelled;
  for (const OversetSettings::Grid& grid : settings.overset.grids) {
    for (const int set : mesh.find_side_sets(grid.outer_sides)) {
      for (const Side& side : mesh.side_sets[set].sides) levelled.insert(region_of(side));
    }
  }
  std::map<int, Array<double, 2>> flows;  // In and out.
  for (const BoundaryFace& face : domain.faces) {
    const Condition& condition = domain.conditions[face.condition];
    if (condition.kind == Condition::Kind::open) levelled.insert(region_of(face.side));
    if (condition.kind != Condition::Kind::inflow) continue;
    const std::vector<int> nodes = mesh.nodes_of(face.side);
    for (const int node : nodes) {
      const double flow = dot(condition.velocity(mesh.coordinates[node], settings.time.start),
                              area_of(mesh, face.side));
      flows[region_of(face.side)][flow > 0] += std::abs(flow) / static_cast<double>(nodes.size());
    }
  }
  for (const auto& [region, flow] : flows) {
    const double imbalance = std::abs(flow[0] - flow[1]);
    if (levelled.contains(region) || imbalance <= 1e-6 * flow[0]) continue;
    const std::string cause = fmt::format(
        "the inflow conditions let in a volume of {:.7g} and let out {:.7g}, and no boundary is "
        "open",
        flow[0], flow[1]);
    if (imbalance > 1e-2 * flow[0])
      refuse_at(settings.boundaries_place, cause, "Make the outlet an open_boundary_condition.");
    say(fmt::format("keel: warning: {}. The rest passes through the node whose pressure is held.",
                    cause));
  }
  if (settings.pin) {
    const int point = nearest_point(domain, *settings.pin);
    domain.pins.push_back(point);
    levelled.insert(regions.leader_of(point));
  }
  for (int point = 0; point < domain.points(); ++point) {
    if (levelled.insert(regions.leader_of(point)).second) domain.pins.push_back(point);
  }
}

}  // namespace

Domain::Domain(Mesh given, const Settings& settings) : mesh(std::move(given)) {
  mesh.keep_blocks(mesh.find_blocks(settings.fluid_blocks));
  if (mesh.elements() == 0) {
    refuse_at(settings.fluid_blocks.place, "these blocks have no elements", "Check the mesh.");
  }
  for (const InitialCondition& condition : settings.initial_conditions)
    mesh.find_blocks(condition.blocks);
  require_plane_flow(mesh, settings);
  transform(*this, settings.transformations);
  find_points(*this, settings);
  body_of_block = label_blocks(*this, settings.bodies, "mesh_motion");
  find_grids(*this, settings.overset);
  find_boundary(*this, settings);
  pin_closed_regions(*this, settings);
}

bool Domain::touches(int point, const std::vector<int>& blocks) const {
  return std::any_of(corners[point].begin(), corners[point].end(), [&](const Corner& corner) {
    return std::count(blocks.begin(), blocks.end(), mesh.element(corner.element).block) > 0;
  });
}

}  // namespace keel::wind
