// Hole cutting and the search for donors. These kernels run over the points of the whole mesh.
#pragma once

#include "keel/runtime/atomics.hpp"
#include "keel/wind/dual_view.hpp"
#include "keel/wind/search_kernels.hpp"

namespace keel::wind {

/// Layers of elements are counted up to here.
inline constexpr int far_layer = 100;

/// What does not change about a point.
struct Site {
  Vec3 at_rest;
  float volume;  ///< The mean of its elements'.
  std::int16_t grid;
  std::int8_t outer_layer;  ///< 0 on its grid's outer boundary.
  bool is_on_wall;
};

struct Donation {
  int receiver;
  Stencil stencil;
};

struct Tallies {
  Counter fringes;
  Counter listed;
  Counter holes;
  Counter orphans;
  Counter last_orphan;
};

/// What the passes share.
struct Assembly {
  View<const Site> sites;
  View<const Pose> poses;  ///< Of each grid.
  Cells cells;
  int fringe_layers;
  int excluded_layers;
  View<int> hole_layer;  ///< 0 in a hole.
  View<int> donors;      ///< A cell, or -1.
  View<int> donor_grids;
  View<int> is_needed;  ///< By a point that must be a fringe.
  View<int> iblank;
  View<Tallies> tallies;

  KEEL_INLINE Vec3 seen_from(int grid, const Site& site) const {
    return poses[grid].at_rest(poses[site.grid].placed(site.at_rest));
  }
  KEEL_INLINE bool must_be_fringe(Index point) const {
    return hole_layer[point] <= fringe_layers || sites[point].outer_layer <= 1;
  }
  KEEL_INLINE bool wants_to_be_fringe(Index point) const {
    return donors[point] >= 0 && is_needed[point] == 0;
  }
  KEEL_INLINE int point_of(int cell, int corner) const {
    return cells.points[cells.cells[cell].vertices[corner]];
  }
};

/// A point outside a grid is in its body if the nearest part of that grid's boundary is a wall.
struct CutHoles {
  Assembly assembly;
  Surfaces boundaries;
  Forest walls;

  KEEL_HD void operator()(Index point) const {
    const Site site = assembly.sites[point];
    bool is_hole = false;
    for (int grid = 0; grid < walls.groups() && !is_hole; ++grid) {
      if (grid == site.grid || walls.is_empty(grid)) continue;
      const Vec3 position = assembly.seen_from(grid, site);
      if (walls.nodes[walls.roots[grid]].distance2(position) > 0) continue;
      bool is_in_fluid = false;
      assembly.cells.for_each_around(grid, position,
                                     [&](int, const Stencil&) { is_in_fluid = true; });
      is_hole = !is_in_fluid && boundaries.nearest(grid, position).is_wall;
    }
    assembly.hole_layer[point] = is_hole ? 0 : far_layer;
    assembly.is_needed[point] = 0;
  }
};

/// Threads that meet at a point write the same value, which no other thread's test depends on.
struct GrowHoleLayer {
  Assembly assembly;
  int layer;

  KEEL_HD void operator()(Index cell) const {
    bool touches = false;
    for (int c = 0; c < most_corners; ++c)
      touches = touches || assembly.hole_layer[assembly.point_of(cell, c)] < layer;
    for (int c = 0; c < most_corners && touches; ++c) {
      int& own = assembly.hole_layer[assembly.point_of(cell, c)];
      if (own > layer) own = layer;
    }
  }
};

/// A point that must be a fringe takes the best donor that it can get. Any other takes only a good
/// one that is finer than itself.
struct FindDonors {
  enum Quality { good, near_edge, has_fringe, has_hole };

  Assembly assembly;

  KEEL_HD void operator()(Index point) const {
    const Site site = assembly.sites[point];
    const bool is_hole = assembly.hole_layer[point] == 0;
    const bool must = assembly.must_be_fringe(point);
    int best_quality = must ? has_fringe : good;
    float best_volume = must ? HUGE_VALF : 0.9999F * site.volume;
    int donor = -1;
    for (int grid = 0;
         grid < assembly.cells.forest.groups() && !is_hole && (must || !site.is_on_wall); ++grid) {
      if (grid == site.grid) continue;
      assembly.cells.for_each_around(
          grid, assembly.seen_from(grid, site), [&](int cell, const Stencil& stencil) {
            const int quality = quality_of(stencil);
            const float volume = assembly.cells.cells[cell].volume;
            if (quality > best_quality || (quality == best_quality && volume >= best_volume))
              return;
            best_quality = quality;
            best_volume = volume;
            donor = cell;
            assembly.donor_grids[point] = grid;
          });
    }
    assembly.donors[point] = donor;
    if (is_hole || !must) return;
    for (int c = 0; c < most_corners && donor >= 0; ++c)
      assembly.is_needed[assembly.point_of(donor, c)] = 1;
    if (donor >= 0) return;
    atomic_add(assembly.tallies[0].orphans, 1);
    atomic_max(assembly.tallies[0].last_orphan, point);
  }

  KEEL_INLINE int quality_of(const Stencil& stencil) const {
    int worst = good;
    for (const int point : stencil.points) {
      worst = max<int>(worst, assembly.hole_layer[point] == 0  ? has_hole
                              : assembly.must_be_fringe(point) ? has_fringe
                              : assembly.sites[point].outer_layer <= assembly.excluded_layers
                                  ? near_edge
                                  : good);
    }
    return worst;
  }
};

/// A point that could be solved for stays so if it is needed as a donor, or its donor is no better
/// off.
struct SettleFringes {
  Assembly assembly;

  KEEL_HD void operator()(Index point) const {
    const bool is_hole = assembly.hole_layer[point] == 0;
    bool is_fringe = assembly.wants_to_be_fringe(point);
    for (int c = 0; c < most_corners && is_fringe; ++c) {
      is_fringe = !assembly.wants_to_be_fringe(assembly.point_of(assembly.donors[point], c));
    }
    is_fringe = !is_hole && (is_fringe || assembly.must_be_fringe(point));
    assembly.iblank[point] = is_hole ? 0 : is_fringe ? -1 : 1;
    if (is_hole || is_fringe)
      atomic_add(is_hole ? assembly.tallies[0].holes : assembly.tallies[0].fringes, 1);
  }
};

/// The order of the list varies from run to run, and changes no result.
struct ListDonations {
  Assembly assembly;
  View<Donation> donations;
  View<int> receivers;  ///< Empty with several ranks.

  KEEL_HD void operator()(Index point) const {
    if (assembly.iblank[point] != -1) return;
    const auto at = static_cast<Index>(atomic_add(assembly.tallies[0].listed, 1));
    Donation donation{static_cast<int>(point)};
    assembly.cells.stencil_at(
        assembly.cells.cells[assembly.donors[point]],
        assembly.seen_from(assembly.donor_grids[point], assembly.sites[point]), donation.stencil);
    donations[at] = donation;
    if (!receivers.empty()) receivers[at] = donation.receiver;
  }
};

/// Runs over this rank's points and ghosts.
struct MarkBlanks {
  View<const int> points;
  View<const int> iblank_of_all;
  View<Flags> flags;
  Out<double> iblank;

  KEEL_HD void operator()(Index local) const {
    const int value = iblank_of_all[points[local]];
    iblank.store(local, value);
    if (local < flags.size())
      flags[local] = (flags[local] & ~(1 << blanked_bit)) | (value == 1 ? 0 : 1 << blanked_bit);
  }
};

KEEL_INLINE double interpolated(const Stencil& stencil, const In<double>& field, int column) {
  // Differences keep a uniform field exactly uniform.
  const double first = field.at(stencil.points[0], column);
  double sum = 0;
  KEEL_UNROLL
  for (int c = 1; c < most_corners; ++c)
    sum += stencil.weights[c] * (field.at(stencil.points[c], column) - first);
  return first + sum;
}

struct Interpolate {
  View<const Donation> donations;
  In<double> field;
  int width;
  View<double> values;

  KEEL_HD void operator()(Index n) const {
    values[n] = interpolated(donations[n / width].stencil, field, static_cast<int>(n % width));
  }
};

struct MeasureWallDistance {
  Surfaces walls;
  View<const Pose> poses;
  In<Vec3> position;
  Out<double> distance;

  KEEL_HD void operator()(Index point) const {
    double least2 = 1e60;
    for (int grid = 0; grid < walls.forest.groups(); ++grid) {
      if (!walls.forest.is_empty(grid))
        least2 = min(least2, walls.nearest(grid, poses[grid].at_rest(position[point])).distance2);
    }
    distance.store(point, sqrt(least2));
  }
};

}  // namespace keel::wind
