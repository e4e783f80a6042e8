#include "keel/mesh/regrid.hpp"

#include <algorithm>
#include <numeric>

namespace keel::mesh {
namespace {

/// In order, the new leaves that this rank owns or that cover what it owned.
std::vector<int> leaves_of_concern(const Mesh& before, const Mesh& after) {
  std::vector<int> leaves(after.blocks());
  std::iota(leaves.begin(), leaves.end(), after.first_leaf());
  const Tree& tree = after.tree();
  for (int block = 0; before.ranks() > 1 && block < before.blocks(); ++block) {
    const Tree::Found found = tree.find(before.location(block));
    const bool is_split = found.relation == Relation::finer;
    const int first = is_split ? tree.child_leaf(found.node, {}) : tree.leaf(found.node);
    for (int leaf = first; leaf < first + (is_split ? tree.geometry().children() : 1); ++leaf) {
      if (!after.owns(leaf)) leaves.push_back(leaf);
    }
  }
  std::sort(leaves.begin(), leaves.end());
  leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
  return leaves;
}

}  // namespace

void Regridder::plan(const Mesh& before, const Mesh& after, int components) {
  const Geometry& geometry = before.geometry();
  const Tree& old_tree = before.tree();
  const Box whole = geometry.interior();
  const auto octant = [&](const Int3& half) {
    Box box{};
    for (int d = 0; d < 3; ++d) {
      box.size[d] = ceil_div(whole.size[d], 2);
      box.lower[d] = (half[d] & 1) * box.size[d];
    }
    return box;
  };
  origins_.assign(after.blocks(), arrives);
  shipment_ = {};
  prolongations_ = {};
  BufferLayout layout(components);
  Arrivals arrivals;

  for (const int leaf : leaves_of_concern(before, after)) {
    const Tree::Found old = old_tree.find(after.tree().location(leaf));
    const int block = leaf - after.first_leaf();

    // Where this rank must put the part of the new leaf that an old one fills, if anywhere.
    const auto destination = [&](int old_leaf, const Box& part) -> std::optional<Link> {
      const Link place = Link::packed(block, 0, whole).from(part.lower);
      if (before.owns(old_leaf)) {
        if (after.owns(leaf)) return place;
        return layout.place_in_message(shipment_.sends, after.owner(leaf), {.size = part.size});
      }
      if (after.owns(leaf)) arrivals.expect(before.owner(old_leaf), place, part.size);
      return std::nullopt;
    };
    const auto transfer = [&](int old_leaf, const Box& part, bool restricts) {
      const Link from = Link::packed(old_leaf - before.first_leaf(), 0, whole);
      if (const auto to = destination(old_leaf, part)) {
        shipment_.transfers.early.push_back({from, *to, part.size, restricts});
      }
    };

    if (old.relation == Relation::finer) {
      for_each_cell(old_tree.halves(), [&](const Int3& half) {
        transfer(old_tree.child_leaf(old.node, half), octant(half), true);
      });
      continue;
    }
    const int old_leaf = old_tree.leaf(old.node);
    const int old_block = old_leaf - before.first_leaf();
    if (old.relation == Relation::coarser) {
      if (after.owns(leaf)) origins_[block] = is_child;
      const auto to = destination(old_leaf, whole);
      if (!to) continue;
      const Box coarse = octant(old.location.at);
      const Int3 corner = negated(doubled(coarse.lower));
      prolongations_.early.push_back({to->from(corner), coarse, Walls{}, old_block, old_block});
    } else if (before.owns(old_leaf) && after.owns(leaf)) {
      origins_[block] = old_block;
    } else {
      transfer(old_leaf, whole, false);
    }
  }
  shipment_.transfers.late = arrivals.place(layout, shipment_.receives);
  buffer_size_ = layout.size();
}

Index Regridder::bytes_to_run() const {
  return std::max<Index>(0, buffer_size_ - buffer_.size()) * bytes_of<double> * 3 / 2;
}

void Regridder::run(BlockField& field, Halo& halo, BlockPool& pool) {
  std::vector<Slot> slots(origins_.size());
  std::vector<bool> is_kept(field.slots().size());
  for (std::size_t block = 0; block < slots.size(); ++block) {
    const int origin = origins_[block];
    slots[block] = origin >= 0 ? field.slots()[origin] : pool.take();
    if (origin >= 0) is_kept[origin] = true;
  }
  next_.adopt(std::move(slots));
  buffer_.reset(buffer_size_);
  transfer_jobs_.assign(shipment_.transfers);
  prolongation_jobs_.assign(prolongations_);

  const HaloView old = halo.view(field);
  const LinkedStorage to{next_.view(), buffer_.view()};
  const Components& components = halo.shape().components;
  // A parent's own halo, walls included, is the coarse data around it.
  run_jobs(prolongation_jobs_[Phase::early], old, {old.links, old.block_size}, to, components);
  run_jobs(transfer_jobs_[Phase::early], old.storage, to, old.dimensions, components.count);
  exchange_.start(buffer_.view(), shipment_.sends, buffer_.view(), shipment_.receives);
  exchange_.finish();
  run_jobs(transfer_jobs_[Phase::late], to, to, old.dimensions, components.count);

  for (std::size_t block = 0; block < is_kept.size(); ++block) {
    if (!is_kept[block]) pool.give_back(field.slots()[block]);
  }
  std::swap(field, next_);
}

}  // namespace keel::mesh
