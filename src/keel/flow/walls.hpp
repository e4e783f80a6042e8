#pragma once

#include <span>

#include "keel/flow/wall_survey.hpp"
#include "keel/mesh/mesh.hpp"
#include "keel/runtime/memory.hpp"

namespace keel::flow {

/// The body, if there is one, on the blocks of this rank.
class Walls {
 public:
  Walls(const Settings& settings, const Int3& block_size);

  bool exist() const { return !surveys_.empty(); }

  /// `cut` if the wall touches a block or comes so close that the block must be on the finest
  /// level.
  CellKind kind_of(const mesh::Location& block);

  /// Works that out for many blocks at once, on all threads.
  void classify(std::span<const mesh::Location> blocks);

  /// The tables are built again only if this rank's cut blocks are no longer the same.
  void assign(const mesh::Mesh& mesh);

  /// Whether any fluid touches one side of a leaf.
  bool is_open(const mesh::Location& leaf, int axis, int side);

  /// At most one cell of the finest level that has a closed face with fluid behind it.
  const std::vector<Int3>& thin_places() const { return thin_places_; }

  WallsView view() const;
  View<const PatchCell> cut_cells() const { return cut_cells_.view(); }
  View<const Neighbourhood> neighbourhoods() const { return neighbourhoods_.view(); }
  View<const Member> members() const { return members_.view(); }
  View<const Recipient> recipients() const { return recipients_.view(); }
  View<const Share> shares() const { return shares_.view(); }

 private:
  CellKind find_kind(const mesh::Location& block, int thread) const;

  int dimensions_;
  Int3 block_size_;
  int finest_;
  int margin_ = 0;
  std::deque<WallSurvey> surveys_;                       ///< One for each thread.
  std::vector<CellMap<std::optional<CellKind>>> kinds_;  ///< Of the blocks of each level.
  std::vector<mesh::Location> patches_;
  std::vector<Int3> thin_places_;

  Buffer<int> patch_of_block_{"body"};
  Buffer<int> block_of_patch_{"body"};
  Buffer<int> ids_{"body"};
  Buffer<WallCell> cells_{"body"};
  Buffer<PatchCell> cut_cells_{"body"};
  Buffer<Neighbourhood> neighbourhoods_{"body"};
  Buffer<Member> members_{"body"};
  Buffer<Recipient> recipients_{"body"};
  Buffer<Share> shares_{"body"};
};

}  // namespace keel::flow
