#include "keel/wind/share.hpp"

#include <algorithm>

namespace keel::wind {
namespace {

/// Sends each item to every rank that owns a point of its element.
template <class Item>
class Parcels {
 public:
  explicit Parcels(const std::vector<int>& owner_of_node) : owner_of_node_(owner_of_node) {}

  void add(const Element& element, const Item& item) {
    const Index first = std::ssize(owners_);
    for (const int node : element.nodes) {
      const int owner = owner_of_node_[node];
      if (std::find(owners_.begin() + first, owners_.end(), owner) != owners_.end()) continue;
      owners_.push_back(owner);
      items_.push_back(item);
    }
  }

  std::vector<Item> send() { return ranks::Route(owners_).send(std::move(items_)); }

 private:
  const std::vector<int>& owner_of_node_;
  std::vector<int> owners_;
  std::vector<Item> items_;
};

void move_elements(const MeshSlab& slab, const Mesh& chunk, const std::vector<int>& owner_of_node,
                   Share& share) {
  const auto first = static_cast<int>(slab.element_slabs.first());
  Parcels<ElementRecord> parcels(owner_of_node);
  for (int e = 0; e < slab.elements(); ++e) {
    const Element element = slab.element(e);
    ElementRecord record{slab.id_of_element(e), first + e, element.block};
    std::copy(element.nodes.begin(), element.nodes.end(), record.nodes.begin());
    parcels.add(chunk.element(e), record);
  }
  const std::vector<ElementRecord> records = parcels.send();
  share.mesh = outline_of(slab);
  add_elements(records, share.mesh);
  const std::vector<int>& numbers = share.element_numbers =
      mapped(records, [](const ElementRecord& record) { return record.number; });

  for (std::size_t s = 0; s < chunk.side_sets.size(); ++s) {
    Parcels<Side> sides(owner_of_node);
    for (const Side& side : chunk.side_sets[s].sides)
      sides.add(chunk.element(side.element), {first + side.element, side.side});
    for (Side& side : share.mesh.side_sets[s].sides = sides.send()) {
      side.element = static_cast<int>(
          std::lower_bound(numbers.begin(), numbers.end(), side.element) - numbers.begin());
    }
  }
}

/// Puts this rank's own points first, and the ghosts in the order of their owners.
void number_points(const MeshSlab& slab, const NodeFates& fates, Share& share) {
  const std::vector<int> leaders = compact({share.point_of});
  const Lookup homes(slab.node_slabs, leaders);
  const std::vector<int> owners = homes.fetch(fates.owners);
  const Rows<int> by_owner = sort_into_rows<int>(ranks::size() + 1, [&](const auto& put) {
    for (int i = 0, me = ranks::rank(); i < std::ssize(owners); ++i)
      put(owners[i] == me ? 0 : owners[i] + 1, i);
  });
  const std::span<const int> order = by_owner.entries;
  share.owned = static_cast<int>(by_owner.starts[1]);
  share.leaders = picked(leaders, order);
  share.positions = picked(homes.fetch(slab.coordinates), order);
  std::vector<int> place_of(order.size());
  for (int point = 0; point < share.points(); ++point) place_of[order[point]] = point;
  for (int& point : share.point_of) point = place_of[point];

  const std::vector<int> hosts = picked(owners, order.subspan(share.owned));
  const ranks::Route route(hosts);
  const auto own = std::span(share.leaders).first(share.owned);
  const std::vector<int> numbers = route.reply(mapped(
      route.send(std::vector(share.leaders.begin() + share.owned, share.leaders.end())),
      [&](int leader) {
        return static_cast<int>(std::lower_bound(own.begin(), own.end(), leader) - own.begin());
      }));
  for (std::size_t g = 0; g < hosts.size(); ++g) share.ghosts.push_back({hosts[g], numbers[g]});
}

}  // namespace

Share share_of(const MeshSlab& slab, Chunk chunk, const NodeFates& fates) {
  Share share;
  if (ranks::size() == 1) {
    share.mesh = std::move(chunk.mesh);
    share.element_numbers.resize(share.mesh.elements());
    std::iota(share.element_numbers.begin(), share.element_numbers.end(), 0);
  } else {
    move_elements(slab, chunk.mesh, chunk.homes.fetch(fates.owners), share);
    chunk.mesh = {};
    chunk.homes = Lookup(slab.node_slabs, compact_nodes(share.mesh));
  }
  share.mesh.coordinates = chunk.homes.fetch(slab.coordinates);
  share.point_of = chunk.homes.fetch(fates.leaders);
  number_points(slab, fates, share);
  share.corners = sort_into_rows<Corner>(share.points(), [&](const auto& put) {
    for (int e = 0; e < share.mesh.elements(); ++e) {
      const std::span<const int> nodes = share.mesh.element(e).nodes;
      for (int c = 0; c < std::ssize(nodes); ++c) put(share.point_of[nodes[c]], {e, c});
    }
  });
  return share;
}

bool Share::touches(int point, const std::vector<int>& blocks) const {
  return std::any_of(corners[point].begin(), corners[point].end(), [&](const Corner& corner) {
    return std::count(blocks.begin(), blocks.end(), mesh.element(corner.element).block) > 0;
  });
}

bool Share::owns(const Side& side) const {
  const Element element = mesh.element(side.element);
  return point_of[element.nodes[facts_of(element.shape).sides[side.side][0]]] < owned;
}

}  // namespace keel::wind
