#pragma once

#include "keel/amr/problem.hpp"

namespace keel::amr {

/// Throws, on all ranks, the Error that names a cell's field, position, step and rank.
/// `number` counts the cells of all leaves in order. Collective.
void throw_unsound_cell(const Problem& problem, const mesh::Mesh& mesh,
                        const mesh::BlockField& field, Index number, const Clock& clock,
                        bool after_step);

}  // namespace keel::amr
