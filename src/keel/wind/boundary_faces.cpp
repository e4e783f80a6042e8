#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "keel/wind/domain.hpp"
#include "keel/wind/parallel_rows.hpp"

namespace keel::wind {
namespace {

/// Adds the exposed sides that begin at a point. Whatever shares one has that node too.
void add_exposed_sides(const Domain& domain, int point, UnsetVector<Side>& found) {
  const std::span<const Corner> corners = domain.corners[point];
  thread_local std::vector<Element> around;
  around.clear();
  for (const Corner& corner : corners) around.push_back(domain.mesh.element(corner.element));
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const std::span<const int> own = around[k].nodes;
    const auto& sides = facts_of(around[k].shape).sides;
    for (int s = 0; s < std::ssize(sides); ++s) {
      if (sides[s][0] != corners[k].corner) continue;
      const auto shares_it = [&](const Element& other) {
        return other.nodes.data() != own.data() &&
               std::all_of(sides[s].rbegin(), sides[s].rend(), [&](int c) {
                 return std::find(other.nodes.begin(), other.nodes.end(), own[c]) !=
                        other.nodes.end();
               });
      };
      if (std::none_of(around.begin(), around.end(), shares_it))
        found.push_back({corners[k].element, s});
    }
  }
}

/// Those that this rank owns, in order.
UnsetVector<Side> exposed_sides(const Domain& domain) {
  UnsetVector<Side> sides = build_rows<Side>(domain.owned, [&](int point, auto& found) {
                              add_exposed_sides(domain, point, found);
                            }).entries;
  std::sort(sides.begin(), sides.end());
  return sides;
}

/// Keeps track of which side set gives each exposed face of this rank its condition.
class Coverage {
 public:
  explicit Coverage(const Domain& domain)
      : domain_(domain),
        mesh_(domain.mesh),
        exposed_(exposed_sides(domain)),
        covers_(exposed_.size(), -1) {}

  void cover(int set, const Place& place) {
    for (const Side& side : mesh_.side_sets[set].sides) {
      if (!domain_.owns(side)) continue;
      const int earlier = std::exchange(covers_[find(side, set, place)], set);
      if (earlier < 0) continue;
      if (earlier == set)
        refuse_at(place,
                  name_of(mesh_.side_sets[set]) +
                      " has two boundary conditions: this one, and one before it",
                  "Name it once.");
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

  Index bare_sides() const { return std::count(covers_.begin(), covers_.end(), -1); }

  /// `count` is of the bare sides on all ranks.
  void require_all(Index count, const Place& place) const {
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
              fmt::format("{} exposed faces have no boundary condition; the first is {}", count,
                          describe(side)),
              remedy);
  }

 private:
  std::string describe(const Side& side) const {
    return fmt::format("side {} of {}", side.side + 1, mesh_.describe_element(side.element));
  }

  const Domain& domain_;
  const Mesh& mesh_;
  UnsetVector<Side> exposed_;
  std::vector<int> covers_;
};

/// Such a wall goes with the mesh, and in which frame another velocity is meant is not clear.
void refuse_velocity_of_moving_wall(const Domain& domain, const Settings& settings,
                                    const Boundary& boundary) {
  const Condition& condition = boundary.condition;
  const bool has_velocity = condition.velocity.kind != UserFunction::Kind::constant ||
                            length(condition.velocity({}, 0)) > 0;
  if (!condition.is_wall() || !has_velocity) return;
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

/// Copies the faces of a side set that only a force names. Each is loaded as its own wall is.
void add_watched_faces(Domain& domain, int set) {
  std::vector<Side> modelled;
  for (const BoundaryFace& face : domain.faces) {
    if (domain.conditions[face.condition].kind == Condition::Kind::modelled_wall)
      modelled.push_back(face.side);
  }
  std::sort(modelled.begin(), modelled.end());
  for (const bool is_modelled : {false, true}) {
    for (const Side& side : domain.mesh.side_sets[set].sides) {
      if (std::binary_search(modelled.begin(), modelled.end(), side) == is_modelled)
        domain.faces.push_back({side, set, static_cast<int>(domain.conditions.size())});
    }
    domain.conditions.push_back(
        {.kind = Condition::Kind::watched, .watches_modelled_wall = is_modelled});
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
  const auto impose = [&](const Targets& targets, const Condition& condition) {
    for (const int set : mesh.find_side_sets(targets)) {
      coverage.cover(set, targets.place);
      for (const Side& side : mesh.side_sets[set].sides)
        domain.faces.push_back({side, set, static_cast<int>(domain.conditions.size())});
      domain.conditions.push_back(condition);
      has_faces[set] = true;
    }
  };
  ranks::together([&] {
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
  });
  const Index bare_sides = ranks::sum(coverage.bare_sides());
  ranks::together([&] {
    coverage.require_all(bare_sides, settings.boundaries_place);
    for (const ForceSettings& forces : settings.output.forces) {
      for (const int set : mesh.find_side_sets(forces.side_sets)) {
        if (has_faces[set]) continue;
        for (const Side& side : mesh.side_sets[set].sides) {
          if (domain.owns(side)) coverage.find(side, set, forces.side_sets.place);
        }
        add_watched_faces(domain, set);
        has_faces[set] = true;
      }
    }
  });
}

}  // namespace keel::wind
