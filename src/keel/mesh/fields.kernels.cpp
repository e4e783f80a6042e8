// The kernels that pass over whole fields.
#include "keel/mesh/block_sums.hpp"
#include "keel/mesh/copy_batch.hpp"
#include "keel/mesh/gather.hpp"
#include "keel/runtime/kernel.hpp"

namespace keel::mesh {

// Cells that two tiles share are copied twice, to the same effect.
template <class Team>
KEEL_HD void CopyBatch::operator()(const Team& team) const {
  const Tiling::Tile tile = tiling.tile(team.tile());
  const Index start = Index{tile.item} * components * layout.component_stride;
  gather(team, field, first_block + tile.item, tile.lower, extent,
         [&](const Int3& cell, const Cursor& stored, int count) {
           const Cursor in_batch{packed, start + layout.at(cell), layout.component_stride};
           const Cursor from = into_field ? in_batch : stored;
           const Cursor to = into_field ? stored : in_batch;
           for (int c = 0; c < components; ++c) {
             store(to.values, to.at(c), load(from.values, from.at(c), count), count);
           }
         });
}

}  // namespace keel::mesh

KEEL_KERNEL(keel::mesh::CopyBatch);
KEEL_KERNEL(keel::mesh::ReduceBlocks<keel::mesh::Statistics>);
