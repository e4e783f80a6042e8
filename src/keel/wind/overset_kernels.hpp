// Hole cutting and the search for donors.
//
// A point sends a query to each rank whose cells of another grid may lie around it. Kernels over a
// rank's own points then take turns with kernels over the queries that it was sent.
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
  bool is_on_wall;
};

struct Query {
  Vec3 position;  ///< In the frame of the grid.
  int point;
  int next;  ///< The same point's next query, or -1.
  int from;  ///< Ranks.
  int to;
  int grid;
  int is_near_wall;  ///< Within the box around the grid's walls. An int, so that no padding is
                     ///< sent.
};

/// The best cell that a rank has for a query. Their order does not depend on the ranks.
struct Offer {
  enum Quality { good, near_edge, has_fringe, has_hole, none };

  int quality = none;
  float volume = 0;
  int element = -1;  ///< In the whole mesh.

  KEEL_INLINE bool beats(const Offer& other) const {
    return quality != other.quality ? quality < other.quality
           : volume != other.volume ? volume < other.volume
                                    : element < other.element;
  }
};

struct Tallies {
  Counter holes;
  Counter orphans;
  Counter last_orphan;
};

/// What the passes share. Fields have ghosts.
struct Assembly {
  View<const Site> sites;
  Cells cells;
  int fringe_layers;
  int excluded_layers;
  In<double> outer_layer;   ///< 0 on a grid's outer boundary.
  Out<double> hole_layer;   ///< 0 in a hole.
  Out<double> would_yield;  ///< 1 if it has a donor, and no point needs it as one.
  View<int> first_query;    ///< Of each point, or -1.
  View<int> donors;         ///< For each point the query that found its donor, or -1.
  View<const Query> sent;
  View<const Query> received;
  View<int> offered;  ///< The cell for each query received, or -1.
  View<Tallies> tallies;

  KEEL_INLINE bool must_be_fringe(Index point) const {
    return hole_layer[point] <= fringe_layers || outer_layer[point] <= 1;
  }

  /// Calls `work(number, query)` for each query of a point.
  template <class Work>
  KEEL_INLINE void for_each_query(Index point, const Work& work) const {
    for (int q = first_query[point]; q >= 0; q = sent[q].next) work(q, sent[q]);
  }
};

/// Counts the queries for each rank if `queries` is empty, and otherwise lists them. Their order
/// varies from run to run, and changes no result.
struct ListQueries {
  View<const Site> sites;
  View<const Pose> poses;  ///< Of each grid.
  Forest boxes_of_ranks;
  Forest walls;
  int rank;
  View<Counter> cursors;  ///< For each rank.
  View<Query> queries;
  View<int> first_query;

  KEEL_HD void operator()(Index point) const {
    const Site site = sites[point];
    const Vec3 placed = poses[site.grid].placed(site.at_rest);
    int latest = -1;
    for (int grid = 0; grid < boxes_of_ranks.groups(); ++grid) {
      if (grid == site.grid) continue;
      const Vec3 position = poses[grid].at_rest(placed);
      boxes_of_ranks.walk(grid, position, 0.0, [&](int to) {
        const auto at = static_cast<int>(atomic_add(cursors[to], 1));
        if (queries.empty()) return;
        queries[at] = {position, static_cast<int>(point),       latest, rank, to,
                       grid,     walls.encloses(grid, position)};
        latest = at;
      });
    }
    first_query[point] = latest;
  }
};

struct FindFluid {
  Assembly assembly;
  View<int> is_in_fluid;

  KEEL_HD void operator()(Index q) const {
    const Query query = assembly.received[q];
    int found = 0;
    if (query.is_near_wall != 0)
      assembly.cells.for_each_around(query.grid, query.position,
                                     [&](int, const Stencil&) { found = 1; });
    is_in_fluid[q] = found;
  }
};

/// A point outside a grid is in its body if the nearest part of that grid's boundary is a wall.
struct CutHoles {
  Assembly assembly;
  View<const Pose> poses;
  Surfaces outer;
  Surfaces walls;
  View<const int> is_in_fluid;

  KEEL_HD void operator()(Index point) const {
    const Site site = assembly.sites[point];
    const Vec3 placed = poses[site.grid].placed(site.at_rest);
    bool is_hole = false;
    for (int grid = 0; grid < walls.forest.groups() && !is_hole; ++grid) {
      const Vec3 position = poses[grid].at_rest(placed);
      if (grid == site.grid || !walls.forest.encloses(grid, position)) continue;
      bool is_outside = true;
      assembly.for_each_query(point, [&](int q, const Query& query) {
        is_outside = is_outside && (query.grid != grid || is_in_fluid[q] == 0);
      });
      is_hole = is_outside && is_nearest_a_wall(grid, position);
    }
    assembly.hole_layer.store(point, is_hole ? 0 : far_layer);
  }

  /// Deep in a body many walls are about as near, so any one of them is tried first.
  KEEL_INLINE bool is_nearest_a_wall(int grid, const Vec3& position) const {
    const double some_wall2 = walls.guess2(grid, position);
    const double rival2 = outer.least2(grid, position, some_wall2);
    return rival2 == some_wall2 || walls.least2(grid, position, rival2) < rival2;
  }
};

/// Threads that meet at a point write the same value, which no other thread's test depends on.
struct GrowLayer {
  Cells cells;
  Out<double> layers;
  int layer;

  KEEL_HD void operator()(Index cell) const {
    bool touches = false;
    for (int c = 0; c < most_corners; ++c)
      touches = touches || layers[cells.point_of(cell, c)] < layer;
    for (int c = 0; c < most_corners && touches; ++c) {
      if (const int point = cells.point_of(cell, c); layers[point] > layer)
        layers.store(point, layer);
    }
  }
};

struct MakeOffers {
  Assembly assembly;
  View<const int> element_numbers;
  View<Offer> offers;

  KEEL_HD void operator()(Index q) const {
    const Query query = assembly.received[q];
    Offer best;
    int best_cell = -1;
    assembly.cells.for_each_around(
        query.grid, query.position, [&](int cell, const Stencil& stencil) {
          const Offer offer{quality_of(stencil), assembly.cells.cells[cell].volume,
                            element_numbers[cell]};
          if (!offer.beats(best)) return;
          best = offer;
          best_cell = cell;
        });
    offers[q] = best;
    assembly.offered[q] = best_cell;
  }

  KEEL_INLINE int quality_of(const Stencil& stencil) const {
    int worst = Offer::good;
    for (const int point : stencil.points) {
      worst = max<int>(worst, assembly.hole_layer[point] == 0  ? Offer::has_hole
                              : assembly.must_be_fringe(point) ? Offer::has_fringe
                              : assembly.outer_layer[point] <= assembly.excluded_layers
                                  ? Offer::near_edge
                                  : Offer::good);
    }
    return worst;
  }
};

/// A point that must be a fringe takes the best donor that it can get, and tells each rank that has
/// that cell. Any other takes only a good one that is finer than itself.
struct ChooseDonors {
  Assembly assembly;
  View<const Offer> offers;
  View<int> is_needed;

  KEEL_HD void operator()(Index point) const {
    const Site site = assembly.sites[point];
    const bool is_hole = assembly.hole_layer[point] == 0;
    const bool must = assembly.must_be_fringe(point);
    Offer best;
    int donor = -1;
    assembly.for_each_query(point, [&](int q, const Query& /*query*/) {
      if (!offers[q].beats(best)) return;
      best = offers[q];
      donor = q;
    });
    const bool is_taken = !is_hole && (must ? best.quality <= Offer::has_fringe
                                            : best.quality == Offer::good && !site.is_on_wall &&
                                                  best.volume < 0.9999F * site.volume);
    assembly.donors[point] = is_taken ? donor : -1;
    assembly.would_yield.store(point, is_taken ? 1 : 0);
    assembly.for_each_query(point, [&](int q, const Query& /*query*/) {
      is_needed[q] = is_taken && must && offers[q].element == best.element ? 1 : 0;
    });
    if (is_hole || !must || is_taken) return;
    atomic_add(assembly.tallies[0].orphans, 1);
    atomic_max(assembly.tallies[0].last_orphan, point);
  }
};

struct KeepDonors {
  Assembly assembly;
  View<const int> is_needed;

  KEEL_HD void operator()(Index q) const {
    for (int c = 0; c < most_corners && is_needed[q] != 0; ++c)
      assembly.would_yield.store(assembly.cells.point_of(assembly.offered[q], c), 0);
  }
};

struct TestDonors {
  Assembly assembly;
  View<int> is_firm;  ///< 1 if no point of the cell would yield.

  KEEL_HD void operator()(Index q) const {
    const int cell = assembly.offered[q];
    bool firm = cell >= 0;
    for (int c = 0; c < most_corners && firm; ++c)
      firm = assembly.would_yield[assembly.cells.point_of(cell, c)] == 0;
    is_firm[q] = firm ? 1 : 0;
  }
};

/// A point that could be solved for stays so if it is needed as a donor, or its donor is no better
/// off.
struct SettleFringes {
  Assembly assembly;
  /// Comes with each query's `is_firm`. Leaves with its place among the values from its rank, or
  /// -1.
  View<int> notes;
  View<Counter> counts;  ///< Of the values from each rank.
  View<Flags> flags;
  Out<double> iblank;

  KEEL_HD void operator()(Index point) const {
    const bool is_hole = assembly.hole_layer[point] == 0;
    const int donor = assembly.donors[point];
    const bool is_fringe = donor >= 0 && (assembly.must_be_fringe(point) ||
                                          (assembly.would_yield[point] != 0 && notes[donor] != 0));
    assembly.for_each_query(point, [&](int q, const Query& query) {
      notes[q] = is_fringe && q == donor ? static_cast<int>(atomic_add(counts[query.to], 1)) : -1;
    });
    iblank.store(point, is_hole ? 0 : is_fringe ? -1 : 1);
    if (!flags.empty())
      flags[point] =
          (flags[point] & ~(1 << blanked_bit)) | (is_hole || is_fringe ? 1 << blanked_bit : 0);
    if (is_hole) atomic_add(assembly.tallies[0].holes, 1);
  }
};

struct ListReceivers {
  View<const Query> sent;
  View<const int> places;
  View<const Counter> starts;  ///< For each rank.
  View<int> receivers;

  KEEL_HD void operator()(Index q) const {
    if (places[q] >= 0)
      receivers[static_cast<Index>(starts[sent[q].to]) + places[q]] = sent[q].point;
  }
};

struct ListStencils {
  Assembly assembly;
  View<const int> places;
  View<const Counter> starts;
  View<Stencil> stencils;

  KEEL_HD void operator()(Index q) const {
    if (places[q] < 0) return;
    const Query query = assembly.received[q];
    Stencil stencil;
    assembly.cells.stencil_at(assembly.cells.cells[assembly.offered[q]], query.position, stencil);
    stencils[static_cast<Index>(starts[query.from]) + places[q]] = stencil;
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
  View<const Stencil> stencils;
  In<double> field;
  int width;
  View<double> values;

  KEEL_HD void operator()(Index n) const {
    values[n] = interpolated(stencils[n / width], field, static_cast<int>(n % width));
  }
};

struct MeasureWallDistance {
  Surfaces walls;
  View<const Pose> poses;
  View<const Vec3> shifts;  ///< To a point's periodic images, after one of zero.
  In<Vec3> position;
  Out<double> distance;

  KEEL_HD void operator()(Index point) const {
    double least2 = 1e60;
    for (Index image = 0; image < shifts.size(); ++image) {
      for (int grid = 0; grid < walls.forest.groups(); ++grid)
        least2 = walls.nearest2(grid, poses[grid].at_rest(position[point] + shifts[image]), least2);
    }
    distance.store(point, sqrt(least2));
  }
};

}  // namespace keel::wind
