#pragma once

#include "keel/flow/settings.hpp"
#include "keel/mesh/mesh.hpp"

namespace keel::flow {

/// The device memory that one rank's blocks take, without their halos and the body's tables.
Index field_bytes(const Settings& settings, const mesh::Mesh& mesh);

}  // namespace keel::flow
