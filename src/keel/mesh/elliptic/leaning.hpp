// Along an axis on which cells are long, multigrid's second grid is no coarser, and a mean of two
// of its cells cannot hold what alternates from node to node. So each node leans on one of them.
// Between walls there is a node more than there are cells, and the cycle runs once more, leaning
// the other way. Cut cells are never long.
#pragma once

#include <vector>

#include "keel/mesh/geometry.hpp"

namespace keel::mesh {

/// For each run of the cycle, how much a cell counts at each corner. None if leaning would not pay.
std::vector<Array<float, 8>> leaning_biases(const Geometry& geometry);

}  // namespace keel::mesh
