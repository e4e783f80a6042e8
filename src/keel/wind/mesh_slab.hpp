// A mesh in the order of its file, of which each rank holds one slab.
#pragma once

#include "keel/wind/mesh.hpp"
#include "keel/wind/slabs.hpp"

namespace keel::wind {

/// A run of the nodes and a run of the elements. Elements name nodes by their numbers in the whole
/// mesh, and sides name elements by their places here. All of it is collective.
struct MeshSlab : Mesh {
  /// From this rank's portion, whose sides may be of any rank's elements.
  explicit MeshSlab(Mesh portion);

  /// Empties all other blocks, and drops their sides.
  void keep_blocks(const std::vector<int>& numbers);

  Index id_of_element(int place) const {
    return element_ids.empty() ? element_slabs.first() + place + 1 : element_ids[place];
  }

  /// For each block, the place in it of the first element that is here.
  std::vector<Index> firsts_in_blocks() const;

  Slabs node_slabs;
  Slabs element_slabs;
};

/// The elements of a slab as a mesh of their own, with the nodes that they use.
struct Chunk {
  /// Collective.
  explicit Chunk(const MeshSlab& slab);

  /// The places in this rank's slab of the nodes that any rank lists. Collective.
  std::vector<int> at_home(const MeshSlab& slab, const std::vector<int>& nodes) const {
    return Lookup(slab.node_slabs, picked(node_numbers, nodes)).named();
  }

  Mesh mesh;
  std::vector<int> node_numbers;  ///< In the whole mesh.
  Lookup homes;                   ///< Of those nodes.
};

/// An element on its way to another rank.
struct ElementRecord {
  Index id;
  int number;
  int block;
  PerCorner<int> nodes;
};

/// Adds elements, which are in order, to a mesh that has their blocks.
void add_elements(const std::vector<ElementRecord>& records, Mesh& mesh);

/// The blocks and side sets of a mesh, with nothing in them.
Mesh outline_of(const Mesh& mesh);

/// Numbers from 0 the nodes that the elements use. Returns the numbers that they had.
std::vector<int> compact_nodes(Mesh& mesh);

/// This rank's portion.
Portion own_portion();

/// Reads an Exodus II file, or joins the files NAME.N.0 and so on of a pre-split mesh. Collective.
MeshSlab read_exodus(const std::filesystem::path& path);

}  // namespace keel::wind
