// This rank's control volumes on the device.
#pragma once

#include <memory>

#include "keel/runtime/launch.hpp"
#include "keel/wind/dual_view.hpp"
#include "keel/wind/geometry.hpp"
#include "keel/wind/halo.hpp"

namespace keel::wind {

class Overset;

class Dual {
 public:
  /// The settings must outlive this. Collective.
  Dual(const Settings& settings, const Domain& domain, const Geometry& geometry);
  ~Dual();

  DualView view() const;
  const Graph& links() const { return links_; }
  const Halo& halo() const { return halo_; }
  const Places& points() const { return points_; }
  Places link_places() const { return {links_.places()}; }
  Places patch_places() const { return {patches_.size()}; }
  int dimensions() const { return dimensions_; }
  bool moves() const { return !settings_.bodies.empty(); }
  bool has_open_boundary() const { return has_open_boundary_; }

  /// The point whose pressure the deck fixes, or -1 if that is not one of this rank's.
  int pinned_point() const { return pinned_point_; }

  const Overset* overset() const { return overset_.get(); }
  /// 0 in holes. Empty without overset grids.
  In<double> iblank() const;
  const Field<Vec3>& positions() const { return position_; }
  const Field<Vec3>& positions_at_rest() const { return moves() ? position_at_rest_ : position_; }
  const std::vector<Pose>& poses() const { return host_poses_; }

  /// The shape of a launch over this rank's points, which moves so many doubles for each.
  Indices each_point(int doubles) const { return {points_.owned, points_.owned * doubles * 8}; }
  Indices each_point_and_ghost(int doubles) const {
    return {points_.all, points_.all * doubles * 8};
  }
  Indices each_row(int per_link, int per_point) const {
    return {points_.owned, links_.bytes(8 * per_link, 8 * per_point)};
  }

  /// Puts the mesh where it is at a time, and connects overset grids. Collective.
  void place(double time);
  double time() const { return time_; }

  /// Fills a field's ghosts and overset fringes. Collective.
  void complete(Columns& field) const;

  /// Collective.
  template <class T>
  void take_gradient(Unknown unknown, const Field<T>& values, Field<GradientOf<T>>& gradient) const;

  /// y = keep y + add x, ghosts included.
  void mix(double keep, Columns& y, double add, const Columns& x) const;

 private:
  void set_flags(const Domain& domain, const Geometry& geometry);
  void prepare_motion(const Domain& domain);

  const Settings& settings_;
  int dimensions_;
  Places points_;
  Halo halo_;
  Graph links_;
  Field<Vec3> area_{"areas", link_places()};
  Field<Vec3> span_{"spans", link_places()};
  Field<double> weight_{"link weights", link_places()};
  Field<double> volume_{"volumes", points_};
  Field<Vec3> position_{"positions", points_};
  Buffer<Flags> flags_{"flags"};
  Buffer<int> patch_starts_{"rows of patches"};
  Buffer<Patch> patches_;
  Buffer<Condition> conditions_;
  bool has_open_boundary_ = false;
  int pinned_point_ = -1;
  Graph neighbours_;
  Field<Vec3> gradient_weights_;

  double time_ = NAN;
  std::vector<Pose> host_poses_{1};  ///< The first is of what does not move.
  Buffer<Pose> poses_{"poses"};
  Buffer<int> bodies_{"bodies"};
  Field<Vec3> area_at_rest_;
  Field<Vec3> span_at_rest_;
  Field<Vec3> position_at_rest_;
  Buffer<Patch> patches_at_rest_{"patches at rest"};
  Field<Vec3> mesh_velocity_;
  Field<double> swept_excess_;
  std::unique_ptr<Overset> overset_;
};

}  // namespace keel::wind
