// A mesh, or a part of one, on the host.
#pragma once

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "keel/input/deck.hpp"
#include "keel/wind/shape.hpp"

namespace keel::wind {

/// Nodes and elements are numbered in 32 bits, which halves the bytes of every table.
inline constexpr Index most_nodes = 2'000'000'000;

/// The least that a rank needs during set-up, for each node of its slab.
inline constexpr Index host_bytes_per_node = 200;

/// Throws an Error with Status::cannot_run unless this rank's host has so much memory free.
void require_host_memory(Index bytes, const std::string& purpose);

/// One of some equal parts of any list.
struct Portion {
  struct Run {
    Index first;
    Index count;
  };

  int part = 0;
  int parts = 1;

  Run of(Index count) const {
    const Index first = count * part / parts;
    return {first, count * (Index{part} + 1) / parts - first};
  }
};

struct Bounds {
  Vec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3 high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void add(const Vec3& position) { add(Bounds{position, position}); }
  void add(const Bounds& other) {
    low = min(low, other.low);
    high = max(high, other.high);
  }
  Vec3 middle() const { return mean(low, high); }
};

/// Around the positions of all ranks. Collective.
Bounds bounds_of_all(const std::vector<Vec3>& positions);

/// A block or a side set. One without a name answers to block_ID or surface_ID, as all do.
/// Several may share a name.
struct Part {
  std::string name;
  Index id = 0;
};

struct Block : Part {
  Shape shape = Shape::hexahedron;
  std::vector<int> nodes;  ///< Element after element.
  int total = 0;           ///< Its elements on all ranks, once there are slabs.

  int size() const { return static_cast<int>(nodes.size() / facts_of(shape).corners); }
};

struct Side {
  int element;  ///< Counted through all blocks.
  int side;

  friend auto operator<=>(const Side&, const Side&) = default;
};

struct SideSet : Part {
  std::vector<Side> sides;
};

struct Element {
  int block;
  Shape shape;
  std::span<const int> nodes;
};

/// Names of parts, and where the deck gives them.
struct Targets {
  std::vector<std::string> names;
  Place place;
};

struct Mesh {
  /// A file of a pre-split mesh, and the mesh's number for each of its nodes.
  struct Piece {
    std::filesystem::path path;
    std::vector<int> nodes;
  };

  std::string name;
  int dimensions = 3;
  std::vector<Vec3> coordinates;
  std::vector<Block> blocks;
  std::vector<SideSet> side_sets;
  std::vector<Index> node_ids;     ///< The numbers that users see; empty if 1, 2, 3 and so on.
  std::vector<Index> element_ids;  ///< Likewise.
  std::vector<std::filesystem::path> files;  ///< All that the mesh came from.
  std::vector<Piece> pieces;                 ///< Those that this rank read, if it is pre-split.

  /// Call it after changing the blocks.
  void count_elements();

  int nodes() const { return static_cast<int>(coordinates.size()); }
  int elements() const { return block_starts.back(); }
  Element element(int number) const {
    const auto after = std::upper_bound(block_starts.begin(), block_starts.end(), number);
    const int block = static_cast<int>(after - block_starts.begin()) - 1;
    const std::size_t corners = corners_in(blocks[block].shape);
    return {
        block, blocks[block].shape,
        std::span(blocks[block].nodes).subspan((number - block_starts[block]) * corners, corners)};
  }
  PerCorner<Vec3> corners_of(const Element& element) const;
  std::vector<int> nodes_of(const Side& side) const;

  /// Such as "element 17 of block_1, at (0.5, 1, 0)".
  std::string describe_element(int number) const;

  /// The numbers of the named parts. Throws an Error that lists the mesh's own if one is missing.
  std::vector<int> find_blocks(const Targets& targets) const;
  std::vector<int> find_side_sets(const Targets& targets) const;

  /// Each node of the parts once, in order.
  std::vector<int> nodes_of_blocks(const std::vector<int>& numbers) const;
  std::vector<int> nodes_of_side_sets(const std::vector<int>& numbers) const;

  std::vector<int> block_starts{0};
};

std::string name_of(const Block& block);
std::string name_of(const SideSet& set);
std::string format_position(const Vec3& position);

/// Throws an Error with Status::bad_input that points into the deck.
[[noreturn]] void refuse_at(const Place& place, const std::string& cause,
                            const std::string& remedy);

/// The files NAME.N.0 to NAME.N.(N-1) of a pre-split mesh, for the least N that is there.
std::vector<std::filesystem::path> pieces_of(const std::filesystem::path& path);

/// Builds a portion of the mesh of a recipe such as "generated:10x10x4|sideset:xXyYzZ". It names
/// nodes and elements by their numbers in the whole mesh.
Mesh generate_mesh(const std::string& recipe, const Place& place, const Portion& portion = {});

}  // namespace keel::wind
