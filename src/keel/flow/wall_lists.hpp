#pragma once

#include <span>

#include "keel/flow/wall_survey.hpp"
#include "keel/mesh/geometry.hpp"

namespace keel::flow {

/// The tables of wall_tables.hpp, on the host.
struct WallLists {
  std::vector<int> ids;
  std::vector<WallCell> cells;
  std::vector<PatchCell> cut_cells;
  std::vector<Neighbourhood> neighbourhoods;
  std::vector<Member> members;
  std::vector<Recipient> recipients;
  std::vector<Share> shares;
  std::vector<Int3> thin_places;  ///< At most one.
};

/// Lists the patches of these blocks. Each survey serves a thread, which takes a run of them.
WallLists list_walls(std::deque<WallSurvey>& surveys, std::span<const mesh::Location> patches,
                     const Int3& block_size, int dimensions);

}  // namespace keel::flow
