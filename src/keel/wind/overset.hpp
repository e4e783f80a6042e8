#pragma once

#include "keel/wind/halo.hpp"
#include "keel/wind/overset_kernels.hpp"
#include "keel/wind/search.hpp"
#include "keel/wind/share.hpp"

namespace keel::wind {

/// The links between overlapping grids. Every rank works out all of them on its device, from the
/// geometry alone, so they do not depend on the number of ranks.
class Overset {
 public:
  /// The share must outlive this.
  Overset(const Settings& settings, const Domain& domain, const Share& share);

  /// Cuts holes, finds donors, and sets the blanked bit of `flags`. `poses` are of the bodies.
  /// Throws an Error if a fringe node has no donor.
  void connect(const std::vector<Pose>& poses, double time, View<Flags> flags);

  /// Sets the fringes of a field whose ghosts are filled. Collective.
  void interpolate(Columns& field) const;

  /// The distance to the nearest wall of any grid.
  void measure_wall_distance(In<Vec3> positions, Field<double>& distance) const;

  /// 1 where the flow is solved, 0 in a hole and -1 on a fringe.
  const Field<double>& iblank() const { return iblank_; }
  const Tallies& tallies() const { return counts_; }

  /// The wall time of each connection after the first, on average.
  double seconds_per_connection() const {
    return connections_ > 1 ? seconds_ / (connections_ - 1) : 0;
  }

 private:
  void find_sites(const Domain& domain, const std::vector<int>& walls,
                  const std::vector<int>& outer);
  void plan_messages();
  [[noreturn]] void refuse_orphans(double time) const;

  const OversetSettings& settings_;
  const Share& share_;
  std::vector<int> body_of_grid_;
  CellSearch cells_;
  SurfaceSearch boundaries_;
  SurfaceSearch cutting_walls_;
  SurfaceSearch all_walls_;
  Buffer<Site> sites_{"overset sites"};
  Buffer<int> states_;  ///< The lists of an Assembly, one after another.
  Buffer<int> points_;
  Buffer<Pose> poses_{"poses of grids"};
  Buffer<Tallies> tallies_{"overset tallies", 1};
  Buffer<Donation> donations_{"overset donors"};
  Field<double> iblank_;
  mutable Delivery delivery_;
  Tallies counts_{};
  int connections_ = 0;
  double seconds_ = 0;
};

}  // namespace keel::wind
