#pragma once

#include "keel/amr/stage.hpp"

namespace keel::amr {

/// One stage of first-order advection at a constant velocity. There is so little arithmetic that
/// passing through scratch memory would cost more than it saves, so this reads cells in place.
void advect_upwind(const Stage& stage, View<const mesh::BlockInfo> blocks, const Real3& velocity);

}  // namespace keel::amr
