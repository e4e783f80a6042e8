// Fields store the interiors of blocks and nothing else: [component][z][y][x], one slot per block.
#pragma once

#include <vector>

#include "keel/runtime/memory.hpp"

namespace keel::mesh {

/// One block's values.
using Slot = View<double>;

/// Hands out slots of one size from large chunks, so that regridding moves only what changed and
/// fields can lend each other their memory.
class BlockPool {
 public:
  /// `name` must be a string literal.
  BlockPool(const char* name, Index values_per_slot);

  /// The memory that a pool takes for this many slots, with the tables that point to them.
  static Index bytes_for(Index values_per_slot, Index slots);

  Index capacity() const { return capacity_; }

  /// The memory that reserve() would allocate.
  Index bytes_to_reserve(Index slots) const;

  /// Grows the pool to at least this many slots.
  void reserve(Index slots);

  Slot take();
  void give_back(const Slot& slot) { free_.push_back(slot); }

 private:
  Index growth_for(Index slots) const;

  const char* name_;
  Index values_per_slot_;
  Index capacity_ = 0;
  std::vector<Buffer<double>> chunks_;
  std::vector<Slot> free_;
};

class BlockField {
 public:
  /// Takes new slots, whose values are undefined, after giving back the old ones.
  void allocate(BlockPool& pool, int blocks);
  void release(BlockPool& pool);

  /// Takes over slots that the caller took from a pool.
  void adopt(std::vector<Slot> slots);

  const std::vector<Slot>& slots() const { return slots_; }

  /// The same slots, as a table for kernels.
  View<const Slot> view() const { return table_.view(); }

 private:
  std::vector<Slot> slots_;
  Buffer<Slot> table_{"block table"};
};

}  // namespace keel::mesh
