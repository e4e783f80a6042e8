#pragma once

#include "keel/wind/domain.hpp"
#include "keel/wind/overlap_kernels.hpp"
#include "keel/wind/search.hpp"

namespace keel::wind {

/// What a sum over some side sets counts once too often: faces that an earlier one has too, and
/// walls on which another overset grid has its wall or its body.
class Overlap {
 public:
  /// Collective.
  Overlap(const Domain& domain, const OversetSettings& overset, const std::vector<int>& side_sets);

  /// Whether no rank can have any.
  bool is_empty() const { return is_empty_; }

  /// This rank's, with the bodies at these poses. One without area has no side set.
  View<const Patch> patches(const std::vector<Pose>& poses);

 private:
  SurfaceSearch walls_;
  SurfaceSearch cutting_walls_;
  Buffer<int> body_of_grid_{"bodies of grids"};
  Buffer<FacePart> parts_{"parts of faces"};
  Buffer<Pose> poses_{"poses"};
  Buffer<Patch> patches_{"overlap of walls"};
  bool is_empty_ = true;
};

}  // namespace keel::wind
