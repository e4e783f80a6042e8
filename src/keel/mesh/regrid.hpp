#pragma once

#include <vector>

#include "keel/mesh/halo.hpp"

namespace keel::mesh {

/// Carries a field from one mesh to the next. A block that stays on its rank keeps its slot, so the
/// device's work is in proportion to what changed.
class Regridder {
 public:
  /// Works out the moves, on the host. The meshes differ by at most one level anywhere.
  void plan(const Mesh& before, const Mesh& after, int components);

  /// The memory that run() must still allocate for blocks in transit.
  Index bytes_to_run() const;

  /// For each new block, its number before; or `arrives` or `is_child`.
  const std::vector<int>& origins() const { return origins_; }
  static constexpr int arrives = -1;   ///< Merged from its children, or moved from another rank.
  static constexpr int is_child = -2;  ///< Prolonged from its parent.

  /// `halo` must hold the filled halo of `field` on the old mesh. Collective.
  void run(BlockField& field, Halo& halo, BlockPool& pool);

 private:
  Index buffer_size_ = 0;
  std::vector<int> origins_;
  Shipment shipment_;
  Phased<Prolongation> prolongations_;

  Buffer<double> buffer_{"blocks in transit"};
  JobBuffer<Transfer> transfer_jobs_;
  JobBuffer<Prolongation> prolongation_jobs_;
  BlockField next_;
  Exchange exchange_;
};

}  // namespace keel::mesh
