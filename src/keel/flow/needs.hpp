#pragma once

#include "keel/flow/settings.hpp"
#include "keel/mesh/mesh.hpp"
#include "keel/runtime/error.hpp"

namespace keel::flow {

/// Cells under finer ones count too, as in IAMR.
std::vector<Index> cells_per_level(const mesh::Tree& tree);

/// An estimate of the most device memory that any of so many ranks takes, without the body's
/// tables.
Index run_bytes(const Settings& settings, const mesh::Tree& tree, int ranks);

Error too_few_blocks(int blocks, int ranks);
Error no_fluid(const BodySettings& body);

/// The device memory that one rank's blocks take, without their halos and the body's tables.
Index field_bytes(const Settings& settings, const mesh::Mesh& mesh);

}  // namespace keel::flow
