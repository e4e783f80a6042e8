// Works out, on the host and without any field, how one rank's halos are filled.
#pragma once

#include <vector>

#include "keel/mesh/jobs.hpp"
#include "keel/mesh/mesh.hpp"
#include "keel/mesh/post.hpp"

namespace keel::mesh {

struct HaloShape {
  Components components;
  int depth = 1;  ///< Blocks must be this wide; twice this, and at least 4, if there are levels.
  bool has_corners = false;  ///< Edges and corners too, not only faces.
  bool has_fluxes = false;   ///< Also keeps fluxes on the faces between levels.
};

/// What a kernel needs to know of a block.
struct BlockInfo {
  Real3 lower;
  Real3 inverse_width;  ///< Of a cell.
  int block;
  int finer_faces;  ///< Bit 2 * axis + side is set where the finer neighbours supply the flux.

  KEEL_INLINE bool has_finer(int axis, int side) const {
    return (finer_faces >> (2 * axis + side) & 1) != 0;
  }

  KEEL_INLINE double centre(int axis, double cell) const {
    return lower[axis] + (cell + 0.5) / inverse_width[axis];
  }
};

/// A face of a fine block whose fluxes, averaged, the coarser neighbour will use.
struct LevelFace {
  Link to;  ///< In coarse faces, with coordinate 0 along `axis`.
  int block;
  int axis;
  int side;
};

struct HaloPlan {
  HaloPlan(const Mesh& mesh, const HaloShape& shape);

  /// What a Halo allocates for this plan.
  Index device_bytes() const;

  Index buffer_size = 0;
  std::vector<Link> links;
  std::vector<Link> coarse_links;
  std::vector<Link> flux_links;  ///< 2 * dimensions per block, or none if no face needs one.

  Shipment values;
  Phased<Transfer> restrictions;
  Phased<Prolongation> prolongations;
  Phased<WallFill> wall_fills;
  Phased<LevelFace> level_faces;
  Shipment fluxes;
  Phased<BlockInfo> blocks;
};

}  // namespace keel::mesh
