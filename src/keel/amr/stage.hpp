#pragma once

#include "keel/amr/clock.hpp"
#include "keel/amr/reconstruction.hpp"
#include "keel/mesh/halo.hpp"

namespace keel::amr {

/// out = base * (the state at the step's start) + (1 - base) * in + rate * dt * L(in)
struct StageWeights {
  double base;
  double rate;
  double time;  ///< Where `in` stands within the step, from 0 to 1.
};

/// Where kernels report what they find.
struct Reporter {
  View<Clock> clock;
  int stage;
  int first_leaf;
  Int3 block_size;

  KEEL_INLINE void report_unsound(int block, const Int3& cell) const {
    const Index number = Index{first_leaf + block} * mesh::volume_of(block_size) +
                         mesh::Link::packed(block, 0, {.size = block_size}).at(cell);
    atomic_max(clock[0].findings.failures[stage], ~static_cast<Counter>(number));
  }
};

enum class Floors { none, noted, applied };

/// What the kernels of one stage work on.
struct Stage {
  mesh::HaloView in;
  View<const mesh::Slot> base;
  View<const mesh::Slot> out;  ///< May be `base`, but not `in`.
  mesh::LevelFluxes level_fluxes;
  /// Empty, or above 0 in the cells whose faces must use the safe first-order flux.
  mesh::HaloView marks;
  StageWeights weights;
  Reconstruction reconstruction;
  int scalars;
  Floors floors;
  bool finds_step;
  Reporter reporter;

  KEEL_INLINE bool has_marks() const { return !marks.links.empty(); }

  /// The halo that the stage reads. With marks, a cell outside a tile looks at both its neighbours.
  KEEL_INLINE int depth() const { return max(depth_of(reconstruction), has_marks() ? 2 : 1); }

  KEEL_INLINE const Clock& clock() const { return reporter.clock[0]; }
};

}  // namespace keel::amr
