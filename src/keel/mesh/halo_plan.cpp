#include "keel/mesh/halo_plan.hpp"

#include <algorithm>

#include "keel/mesh/adjacency.hpp"

namespace keel::mesh {
namespace {

/// One zone around a block that the halo covers.
struct Border {
  Int3 offset;
  Tree::Found found;
  bool is_wanted;  ///< Otherwise it is only read while prolonging into another zone.

  bool is_face() const {
    return std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]) == 1;
  }
  int axis() const { return offset[0] != 0 ? 0 : offset[1] != 0 ? 1 : 2; }
  int side() const { return offset[axis()] > 0 ? 1 : 0; }
};

/// The part of a zone that one leaf supplies.
struct Supply {
  int leaf;
  Int3 from;  ///< In that leaf's cells.
  Box to;     ///< In the block's cells, or in cells twice as wide if the leaf is coarser.
};

class Planner {
 public:
  Planner(const Mesh& mesh, const HaloShape& shape, HaloPlan& plan)
      : mesh_(mesh),
        tree_(mesh.tree()),
        geometry_(mesh.geometry()),
        shape_(shape),
        plan_(plan),
        layout_(shape.components.count),
        first_leaf_(mesh.first_leaf()),
        zones_per_block_(zone_count(geometry_.dimensions)) {
    const bool has_levels = tree_.size() > volume_of(geometry_.root_blocks);
    // Prolonging reads whole pairs of cells, and fills whole pairs.
    paired_depth_ = has_levels ? round_up(shape.depth, 2) : shape.depth;
  }

  void plan() {
    plan_.links.resize(static_cast<std::size_t>(mesh_.blocks()) * zones_per_block_);
    phases_.resize(mesh_.blocks(), Phase::early);
    for (int block = 0; block < mesh_.blocks(); ++block) plan_block(block);
    finer_faces_.resize(mesh_.blocks());
    for (const auto& [block, zone] : finer_zones_) plan_fluxes_into(block, zone);
    list_blocks();
    plan_sends();
    plan_.values.transfers.late = arrivals_.place(layout_, plan_.values.receives);
    plan_.fluxes.transfers.late = flux_arrivals_.place(layout_, plan_.fluxes.receives);
    plan_.buffer_size = layout_.size();
  }

 private:
  Link own_link(int leaf) const {
    return Link::packed(leaf - first_leaf_, 0, geometry_.interior());
  }

  static Box zone_box(const Int3& offset, const Int3& size, int depth) {
    Box box{.size = size};
    for (int d = 0; d < 3; ++d) {
      if (offset[d] == 0) continue;
      box.lower[d] = offset[d] < 0 ? -depth : size[d];
      box.size[d] = depth;
    }
    return box;
  }

  const std::vector<Border>& zones_of(const Location& block) {
    zones_.clear();
    Array<Array<bool, 2>, 3> is_coarser{};
    for (int d = 0; d < geometry_.dimensions; ++d) {
      for (int side = 0; side < 2; ++side) {
        const Int3 offset = replaced({}, d, 2 * side - 1);
        zones_.push_back({offset, tree_.neighbour(block, offset), true});
        is_coarser[d][side] = zones_.back().found.relation == Relation::coarser;
      }
    }
    for_each_cell(tree_.neighbourhood(), [&](const Int3& offset) {
      int steps = 0;
      bool borders_coarser = false;
      for (int d = 0; d < 3; ++d) {
        steps += std::abs(offset[d]);
        borders_coarser |= offset[d] != 0 && is_coarser[d][offset[d] > 0 ? 1 : 0];
      }
      if (steps < 2 || !(shape_.has_corners || (steps == 2 && borders_coarser))) return;
      zones_.push_back({offset, tree_.neighbour(block, offset), shape_.has_corners});
    });
    return zones_;
  }

  /// Calls `visit(leaf, half)` for those children of a finer zone that touch the block.
  template <class Visit>
  void for_each_touching_child(const Border& zone, const Visit& visit) const {
    Box halves = tree_.halves();
    for (int d = 0; d < 3; ++d) {
      if (zone.offset[d] == 0) continue;
      halves.lower[d] = zone.offset[d] < 0 ? 1 : 0;
      halves.size[d] = 1;
    }
    for_each_cell(halves,
                  [&](const Int3& half) { visit(tree_.child_leaf(zone.found.node, half), half); });
  }

  /// The part of `box`, which spans the block along the axes where `offset` is 0, beside one child.
  Box beside_child(Box box, const Int3& offset, const Int3& half) const {
    for (int d = 0; d < geometry_.dimensions; ++d) {
      if (offset[d] != 0) continue;
      box.lower[d] = half[d] * half_size_[d];
      box.size[d] = half_size_[d];
    }
    return box;
  }

  template <class Visit>
  void for_each_supply(const Border& zone, const Visit& visit) const {
    const Int3& size = geometry_.block_size;
    if (zone.found.relation == Relation::finer) {
      const Box box = zone_box(zone.offset, size, shape_.depth);
      Int3 from{};
      for (int d = 0; d < 3; ++d) from[d] = zone.offset[d] < 0 ? size[d] - 2 * shape_.depth : 0;
      for_each_touching_child(zone, [&](int leaf, const Int3& half) {
        visit(Supply{leaf, from, beside_child(box, zone.offset, half)});
      });
    } else if (zone.found.relation != Relation::outside) {
      const bool is_coarser = zone.found.relation == Relation::coarser;
      const Int3& extent = is_coarser ? half_size_ : size;
      const Box box =
          zone_box(zone.offset, extent, is_coarser ? paired_depth_ / 2 + 1 : paired_depth_);
      Int3 from{};
      for (int d = 0; d < 3; ++d) {
        const int half = is_coarser ? zone.found.location.at[d] & 1 : 0;
        from[d] = box.lower[d] + (half - zone.offset[d]) * extent[d];
      }
      visit(Supply{tree_.leaf(zone.found.node), from, box});
    }
  }

  /// A link to what one leaf supplies as it is: in place, or in a patch that a message fills.
  Link link_to(const Supply& supply) {
    if (mesh_.owns(supply.leaf)) {
      return own_link(supply.leaf).from(shifted(supply.from, negated(supply.to.lower)));
    }
    const Link patch = layout_.place(supply.to);
    arrivals_.expect(mesh_.owner(supply.leaf), patch.from(supply.to.lower), supply.to.size);
    return patch;
  }

  void plan_block(int block) {
    const Location& location = mesh_.location(block);
    const std::vector<Border>& zones = zones_of(location);
    if (mesh_.ranks() > 1) {
      for (const Border& zone : zones) {
        for_each_supply(zone, [&](const Supply& supply) {
          if (!mesh_.owns(supply.leaf)) phases_[block] = Phase::late;
        });
      }
    }
    Link* const links = &plan_.links[static_cast<std::size_t>(block) * zones_per_block_];
    links[zone_at(geometry_.dimensions, {})] = own_link(first_leaf_ + block);
    coarse_table_ = -1;
    walls_ = walls_of(geometry_, location);
    for (const Border& zone : zones) {
      links[zone_at(geometry_.dimensions, zone.offset)] = plan_zone(block, zone);
    }
  }

  Link plan_zone(int block, const Border& zone) {
    const Box box = zone_box(zone.offset, geometry_.block_size, shape_.depth);
    Link link;
    switch (zone.found.relation) {
      case Relation::same:
        for_each_supply(zone, [&](const Supply& supply) { link = link_to(supply); });
        return link;
      case Relation::coarser:
        return plan_coarser_zone(block, zone);
      case Relation::finer:
        link = layout_.place(box);
        for_each_supply(zone, [&](const Supply& supply) {
          const Link to = link.from(supply.to.lower);
          if (!mesh_.owns(supply.leaf))
            return arrivals_.expect(mesh_.owner(supply.leaf), to, supply.to.size);
          plan_.restrictions.early.push_back(
              {own_link(supply.leaf).from(supply.from), to, supply.to.size, true});
        });
        if (shape_.has_fluxes && zone.is_face()) finer_zones_.emplace_back(block, zone);
        return link;
      case Relation::outside:
        if (!zone.is_wanted) return link;
        plan_.wall_fills[phases_[block]].push_back({box, walls_, block});
        return layout_.place(box);
    }
    return link;
  }

  Link plan_coarser_zone(int block, const Border& zone) {
    if (coarse_table_ < 0) {
      coarse_table_ = static_cast<int>(plan_.coarse_links.size() / zones_per_block_);
      plan_.coarse_links.resize(plan_.coarse_links.size() + zones_per_block_);
    }
    const std::size_t entry = static_cast<std::size_t>(coarse_table_) * zones_per_block_ +
                              zone_at(geometry_.dimensions, zone.offset);
    for_each_supply(zone,
                    [&](const Supply& supply) { plan_.coarse_links[entry] = link_to(supply); });
    if (!zone.is_wanted) return {};
    const Link patch = layout_.place(zone_box(zone.offset, geometry_.block_size, paired_depth_));
    plan_.prolongations[phases_[block]].push_back(
        {patch, zone_box(zone.offset, half_size_, paired_depth_ / 2), walls_, block,
         coarse_table_});
    return patch;
  }

  Box face_box(const Border& zone) const {
    return {.size = replaced(geometry_.block_size, zone.axis(), 1)};
  }

  void add_level_face(int fine_leaf, const Border& zone, const Link& to) {
    const int fine = fine_leaf - first_leaf_;
    plan_.level_faces[phases_[fine]].push_back({to, fine, zone.axis(), 1 - zone.side()});
  }

  void plan_fluxes_into(int block, const Border& zone) {
    const std::size_t faces = std::size_t{2} * geometry_.dimensions;
    const int face = 2 * zone.axis() + zone.side();
    const Link patch = layout_.place(face_box(zone));
    plan_.flux_links.resize(faces * mesh_.blocks());
    plan_.flux_links[faces * block + face] = patch;
    finer_faces_[block] |= 1 << face;
    for_each_touching_child(zone, [&](int leaf, const Int3& half) {
      const Box part = beside_child(face_box(zone), zone.offset, half);
      if (!mesh_.owns(leaf)) {
        return flux_arrivals_.expect(mesh_.owner(leaf), patch.from(part.lower), part.size);
      }
      add_level_face(leaf, zone, patch.from(part.lower));
      if (phases_[leaf - first_leaf_] == Phase::late) awaiting_fluxes_.push_back(block);
    });
  }

  void list_blocks() {
    std::vector<Phase> phases = phases_;
    for (const int block : awaiting_fluxes_) phases[block] = Phase::late;
    for (int block = 0; block < mesh_.blocks(); ++block) {
      const Location& location = mesh_.location(block);
      BlockInfo info{.block = block, .finer_faces = finer_faces_[block]};
      for (int d = 0; d < 3; ++d) {
        info.lower[d] = geometry_.face(location, d, 0);
        info.inverse_width[d] = 1 / geometry_.cell_width(location.level, d);
      }
      plan_.blocks[phases[block]].push_back(info);
    }
  }

  /// Goes through the zones of foreign leaves as their owners do, and keeps what is ours to send.
  void plan_sends() {
    std::vector<std::pair<int, Border>> flux_zones;
    for (const int leaf : foreign_neighbours(mesh_)) {
      const int rank = mesh_.owner(leaf);
      for (const Border& zone : zones_of(tree_.location(leaf))) {
        const bool restricts = zone.found.relation == Relation::finer;
        for_each_supply(zone, [&](const Supply& supply) {
          if (!mesh_.owns(supply.leaf)) return;
          const Link to =
              layout_.place_in_message(plan_.values.sends, rank, {.size = supply.to.size});
          plan_.values.transfers.early.push_back(
              {own_link(supply.leaf).from(supply.from), to, supply.to.size, restricts});
        });
        if (shape_.has_fluxes && restricts && zone.is_face()) flux_zones.emplace_back(rank, zone);
      }
    }
    for (const auto& entry : flux_zones) {
      const Border& zone = entry.second;
      for_each_touching_child(zone, [&](int leaf, const Int3& half) {
        if (!mesh_.owns(leaf)) return;
        const Box part{.size = beside_child(face_box(zone), zone.offset, half).size};
        add_level_face(leaf, zone, layout_.place_in_message(plan_.fluxes.sends, entry.first, part));
      });
    }
  }

  const Mesh& mesh_;
  const Tree& tree_;
  const Geometry& geometry_;
  const HaloShape& shape_;
  HaloPlan& plan_;
  BufferLayout layout_;
  int first_leaf_;
  int zones_per_block_;
  Int3 half_size_ = halved(geometry_.block_size);
  int paired_depth_;
  Arrivals arrivals_;
  Arrivals flux_arrivals_;
  std::vector<Phase> phases_;  ///< When each block's halo is complete.
  std::vector<int> finer_faces_;
  std::vector<int> awaiting_fluxes_;
  std::vector<std::pair<int, Border>> finer_zones_;

  // Of the block in hand.
  std::vector<Border> zones_;
  Walls walls_{};
  int coarse_table_ = -1;
};

}  // namespace

Walls walls_of(const Geometry& geometry, const Location& block) {
  Walls walls{};
  for (int d = 0; d < geometry.dimensions; ++d) {
    if (block.at[d] == 0) walls[d][0] = geometry.sides[d][0];
    if (block.at[d] + 1 == geometry.blocks_across(block.level, d))
      walls[d][1] = geometry.sides[d][1];
  }
  return walls;
}

HaloPlan::HaloPlan(const Mesh& mesh, const HaloShape& shape) { Planner(mesh, shape, *this).plan(); }

Index HaloPlan::device_bytes() const {
  const Index link_count = std::ssize(links) + std::ssize(coarse_links) + std::ssize(flux_links);
  return buffer_size * bytes_of<double> + link_count * bytes_of<Link> + values.transfers.bytes() +
         restrictions.bytes() + prolongations.bytes() + wall_fills.bytes() + level_faces.bytes() +
         fluxes.transfers.bytes() + blocks.bytes();
}

}  // namespace keel::mesh
