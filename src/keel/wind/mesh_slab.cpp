#include "keel/wind/mesh_slab.hpp"

#include <numeric>

#include "keel/runtime/sizes.hpp"

namespace keel::wind {
namespace {

Mesh elements_of(const MeshSlab& slab) {
  Mesh mesh{.name = slab.name,
            .dimensions = slab.dimensions,
            .blocks = slab.blocks,
            .side_sets = slab.side_sets,
            .element_ids = slab.element_ids};
  mesh.count_elements();
  return mesh;
}

}  // namespace

Portion own_portion() { return {ranks::rank(), ranks::size()}; }

MeshSlab::MeshSlab(Mesh portion)
    : Mesh(std::move(portion)), node_slabs(nodes()), element_slabs(elements()) {
  checked_int(element_slabs.all(), "the number of elements");
  std::vector<Index> totals =
      mapped(blocks, [](const Block& block) { return Index{block.size()}; });
  ranks::sum_counts(totals);
  for (std::size_t b = 0; b < blocks.size(); ++b) blocks[b].total = static_cast<int>(totals[b]);

  for (SideSet& set : side_sets) {
    std::vector<Side>& sides = set.sides;
    sides =
        element_slabs.route_to(mapped(sides, [](const Side& s) { return s.element; })).send(sides);
    for (Side& side : sides) side.element -= static_cast<int>(element_slabs.first());
    std::sort(sides.begin(), sides.end());
    sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
  }
}

void MeshSlab::keep_blocks(const std::vector<int>& numbers) {
  if (numbers.size() == blocks.size()) return;
  std::vector<int> renumbered(elements(), -1);
  std::vector<Index> ids;
  for (int b = 0; b < std::ssize(blocks); ++b) {
    if (std::count(numbers.begin(), numbers.end(), b) == 0) {
      blocks[b].nodes.clear();
      blocks[b].total = 0;
      continue;
    }
    for (int e = block_starts[b]; e < block_starts[b + 1]; ++e) {
      renumbered[e] = static_cast<int>(ids.size());
      ids.push_back(id_of_element(e));
    }
  }
  element_ids = std::move(ids);
  for (SideSet& set : side_sets) {
    for (Side& side : set.sides) side.element = renumbered[side.element];
    std::erase_if(set.sides, [](const Side& side) { return side.element < 0; });
  }
  count_elements();
  element_slabs = Slabs(elements());
}

std::vector<Index> MeshSlab::firsts_in_blocks() const {
  std::vector<Index> firsts;
  Index start = 0;
  for (const Block& block : blocks) {
    firsts.push_back(max<Index>(element_slabs.first() - start, 0));
    start += block.total;
  }
  return firsts;
}

Chunk::Chunk(const MeshSlab& slab)
    : mesh(elements_of(slab)),
      node_numbers(compact_nodes(mesh)),
      homes(slab.node_slabs, node_numbers) {}

void add_elements(const std::vector<ElementRecord>& records, Mesh& mesh) {
  mesh.element_ids.reserve(records.size());
  for (const ElementRecord& record : records) {
    Block& block = mesh.blocks[record.block];
    block.nodes.insert(block.nodes.end(), record.nodes.begin(),
                       record.nodes.begin() + facts_of(block.shape).corners);
    mesh.element_ids.push_back(record.id);
  }
  mesh.count_elements();
}

Mesh outline_of(const Mesh& mesh) {
  Mesh outline{.name = mesh.name, .dimensions = mesh.dimensions};
  for (const Block& block : mesh.blocks)
    outline.blocks.push_back({Part(block), block.shape, {}, block.total});
  for (const SideSet& set : mesh.side_sets) outline.side_sets.push_back({Part(set)});
  return outline;
}

std::vector<int> compact_nodes(Mesh& mesh) {
  std::vector<std::span<int>> lists;
  lists.reserve(mesh.blocks.size());
  for (Block& block : mesh.blocks) lists.emplace_back(block.nodes);
  std::vector<int> numbers = compact(lists);
  mesh.coordinates.resize(numbers.size());
  return numbers;
}

}  // namespace keel::wind
