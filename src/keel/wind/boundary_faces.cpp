#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "keel/wind/domain.hpp"
#include "keel/wind/parallel_rows.hpp"

namespace keel::wind {
namespace {

bool is_exposed(const Domain& domain, int number, const Element& element,
                const std::vector<int>& ring) {
  for (const Corner& corner : domain.corners[domain.point_of[element.nodes[ring[0]]]]) {
    if (corner.element == number) continue;
    const std::span<const int> nodes = domain.mesh.element(corner.element).nodes;
    const auto is_shared = [&](int c) {
      return std::find(nodes.begin(), nodes.end(), element.nodes[c]) != nodes.end();
    };
    if (std::all_of(ring.rbegin(), ring.rend(), is_shared)) return false;
  }
  return true;
}

/// In order.
std::vector<Side> exposed_sides(const Domain& domain) {
  return build_rows(domain.mesh.elements(),
                    [&](int first, int last) {
                      Rows<Side> found;
                      for (int e = first; e < last; ++e) {
                        const Element element = domain.mesh.element(e);
                        const auto& sides = facts_of(element.shape).sides;
                        for (int s = 0; s < std::ssize(sides); ++s) {
                          if (is_exposed(domain, e, element, sides[s]))
                            found.entries.push_back({e, s});
                        }
                      }
                      return found;
                    })
      .entries;
}

/// Keeps track of which side set gives each exposed face its condition.
class Coverage {
 public:
  explicit Coverage(const Domain& domain)
      : mesh_(domain.mesh), exposed_(exposed_sides(domain)), covers_(exposed_.size(), -1) {}

  void cover(int set, const Place& place) {
    for (const Side& side : mesh_.side_sets[set].sides) {
      const int earlier = std::exchange(covers_[find(side, set, place)], set);
      if (earlier < 0) continue;
      refuse_at(place,
                fmt::format("{} has two boundary conditions, through {} and {}", describe(side),
                            name_of(mesh_.side_sets[earlier]), name_of(mesh_.side_sets[set])),
                "Give each face one.");
    }
  }

  Index find(const Side& side, int set, const Place& place) const {
    const auto found = std::lower_bound(exposed_.begin(), exposed_.end(), side);
    if (found != exposed_.end() && *found == side) return found - exposed_.begin();
    refuse_at(place,
              fmt::format("{} is not on the boundary: it has {}", name_of(mesh_.side_sets[set]),
                          describe(side)),
              "A thin wall needs separate nodes on its two sides.");
  }

  void require_all(const Place& place) const {
    const auto bare = std::find(covers_.begin(), covers_.end(), -1);
    if (bare == covers_.end()) return;
    const Side side = exposed_[bare - covers_.begin()];
    std::string remedy =
        "It is in no side set. Add one to the mesh, or merge the nodes that coincide there.";
    for (const SideSet& set : mesh_.side_sets) {
      if (std::count(set.sides.begin(), set.sides.end(), side) == 0) continue;
      remedy = fmt::format("Add a condition for {}.", name_of(set));
    }
    refuse_at(place,
              fmt::format("{} exposed faces have no boundary condition; the first is {}",
                          std::count(bare, covers_.end(), -1), describe(side)),
              remedy);
  }

 private:
  std::string describe(const Side& side) const {
    return fmt::format("side {} of {}", side.side + 1, mesh_.describe_element(side.element));
  }

  const Mesh& mesh_;
  std::vector<Side> exposed_;
  std::vector<int> covers_;
};

/// Such a wall goes with the mesh, and in which frame another velocity is meant is not clear.
void refuse_velocity_of_moving_wall(const Domain& domain, const Settings& settings,
                                    const Boundary& boundary) {
  const Condition& condition = boundary.condition;
  const bool is_wall =
      condition.kind == Condition::Kind::wall || condition.kind == Condition::Kind::modelled_wall;
  const bool has_velocity = condition.velocity.kind != UserFunction::Kind::constant ||
                            length(condition.velocity({}, 0)) > 0;
  if (!is_wall || !has_velocity) return;
  const Mesh& mesh = domain.mesh;
  for (const int set : mesh.find_side_sets(boundary.side_sets)) {
    for (const Side& side : mesh.side_sets[set].sides) {
      const int body = domain.body_of_block[mesh.element(side.element).block];
      if (body == 0 || settings.bodies[body - 1].movements.empty()) continue;
      refuse_at(boundary.side_sets.place,
                fmt::format("the wall {} has a velocity, but mesh_motion moves it",
                            name_of(mesh.side_sets[set])),
                "Remove the velocity from wall_user_data, and the wall goes with the mesh.");
    }
  }
}

}  // namespace

Vec3 area_of(const Mesh& mesh, const Side& side) {
  const std::vector<int> ring = mesh.nodes_of(side);
  const auto at = [&](std::size_t k) { return mesh.coordinates[ring[k % ring.size()]]; };
  if (ring.size() == 2) return cross(at(1) - at(0), {0, 0, 1});
  return 0.5 * cross(at(2) - at(0), at(3) - at(1));
}

void find_boundary(Domain& domain, const Settings& settings) {
  const Mesh& mesh = domain.mesh;
  Coverage coverage(domain);
  std::vector<bool> has_faces(mesh.side_sets.size());
  const auto add_faces = [&](int set, const Condition& condition) {
    for (const Side& side : mesh.side_sets[set].sides) {
      domain.faces.push_back({side, set, static_cast<int>(domain.conditions.size())});
    }
    domain.conditions.push_back(condition);
    has_faces[set] = true;
  };
  const auto impose = [&](const Targets& targets, const Condition& condition) {
    for (const int set : mesh.find_side_sets(targets)) {
      coverage.cover(set, targets.place);
      add_faces(set, condition);
    }
  };
  for (const PeriodicPair& pair : settings.periodic) {
    for (const int set : mesh.find_side_sets(pair.side_sets))
      coverage.cover(set, pair.side_sets.place);
  }
  for (const Boundary& boundary : settings.boundaries) {
    refuse_velocity_of_moving_wall(domain, settings, boundary);
    impose(boundary.side_sets, boundary.condition);
  }
  for (const OversetSettings::Grid& grid : settings.overset.grids) {
    mesh.find_side_sets(grid.walls);
    impose(grid.outer_sides, {});
  }
  coverage.require_all(settings.boundaries_place);

  for (const ForceSettings& forces : settings.output.forces) {
    for (const int set : mesh.find_side_sets(forces.side_sets)) {
      if (has_faces[set]) continue;
      for (const Side& side : mesh.side_sets[set].sides)
        coverage.find(side, set, forces.side_sets.place);
      add_faces(set, {.kind = Condition::Kind::watched});
    }
  }
}

}  // namespace keel::wind
