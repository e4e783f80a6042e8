#pragma once

#include "keel/wind/domain.hpp"
#include "keel/wind/overlap_kernels.hpp"
#include "keel/wind/search.hpp"

namespace keel::wind {

/// What a sum over some side sets counts once too often: faces that an earlier one has too, and
/// walls that a finer overset grid has too.
class Overlap {
 public:
  /// Collective.
  Overlap(const Domain& domain, const std::vector<int>& side_sets);

  /// Whether no rank can have any.
  bool is_empty() const { return is_empty_; }

  /// This rank's, with the bodies at these poses. One without area has no side set.
  View<const Patch> patches(const std::vector<Pose>& poses);

 private:
  std::vector<int> body_of_grid_;
  SurfaceSearch walls_;
  Buffer<FacePart> parts_{"parts of faces"};
  Buffer<Pose> poses_{"poses of grids"};
  Buffer<Patch> patches_{"overlap of walls"};
  bool is_empty_ = true;
  bool is_known_ = false;
};

}  // namespace keel::wind
