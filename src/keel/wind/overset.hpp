#pragma once

#include "keel/wind/domain.hpp"
#include "keel/wind/halo.hpp"
#include "keel/wind/overset_kernels.hpp"
#include "keel/wind/search.hpp"

namespace keel::wind {

/// The links between overlapping grids. They follow from the geometry alone, and do not depend on
/// the ranks. A rank has its own cells, and every grid's walls and outer boundary. All of it is
/// collective.
class Overset {
 public:
  /// The settings and the halo must outlive this.
  Overset(const Settings& settings, const Domain& domain, const Halo& halo);

  /// Cuts holes, finds donors, and sets the blanked bit of `flags`, if there are any. `poses` are
  /// of the bodies. Throws an Error if a fringe node has no donor.
  void connect(const std::vector<Pose>& poses, double time, View<Flags> flags);

  /// Sets the fringes of a field whose ghosts are filled.
  void interpolate(Columns& field) const;

  /// The distance to the nearest wall of any grid, or periodic image of one.
  void measure_wall_distance(In<Vec3> positions, Field<double>& distance) const;

  /// 1 where the flow is solved, 0 in a hole and -1 on a fringe.
  const Field<double>& iblank() const { return iblank_; }
  Index fringes() const { return fringes_; }
  Index holes() const { return holes_; }

  /// The wall time of each connection after the first, on average.
  double seconds_per_connection() const {
    return connections_ > 1 ? seconds_ / (connections_ - 1) : 0;
  }

 private:
  /// A value for each query, at both of its ends.
  template <class T>
  struct Ends {
    Buffer<T> asker{"overset queries sent"};
    Buffer<T> searcher{"overset queries received"};
  };

  void find_sites(const Domain& domain, const std::vector<int>& walls,
                  const std::vector<int>& outer);
  void grow(Field<double>& layers, int count) const;
  std::vector<Index> counts() const;
  View<Counter> starts_of(const std::vector<Index>& counts);
  void send_queries();
  template <class T>
  void ask(Ends<T>& values);
  template <class T>
  void answer(Ends<T>& values);
  void plan_delivery(const Assembly& assembly, double time);
  [[noreturn]] void refuse_orphans(const Tallies& own, Index count, double time) const;

  const OversetSettings& settings_;
  const Halo& halo_;
  std::vector<int> body_of_grid_;
  CellSearch cells_;
  Buffer<int> element_numbers_;
  Trees boxes_of_ranks_;
  SurfaceSearch outer_sides_;
  SurfaceSearch cutting_walls_;
  SurfaceSearch all_walls_;
  Buffer<Vec3> shifts_{"periodic shifts"};
  Buffer<Site> sites_{"overset sites"};
  Field<double> iblank_;
  Field<double> outer_layer_{iblank_.like()};
  Field<double> hole_layer_{iblank_.like()};
  Field<double> would_yield_{iblank_.like()};
  Buffer<int> first_query_{"overset queries", iblank_.places().owned};
  Buffer<int> donors_{"overset donors", iblank_.places().owned};
  Buffer<Pose> poses_{"poses of grids"};
  Buffer<Tallies> tallies_{"overset tallies", 1};
  Buffer<Counter> counters_{"overset counts", ranks::size()};
  std::vector<Index> sent_;  ///< The queries for each rank, and from each.
  std::vector<Index> received_;
  Ends<Query> queries_;
  Ends<Offer> offers_;
  Ends<int> notes_;
  Buffer<int> offered_{"overset donors"};
  Exchange exchange_;
  Buffer<Stencil> stencils_{"overset stencils"};
  mutable Delivery delivery_;
  Index fringes_ = 0;
  Index holes_ = 0;
  int connections_ = 0;
  double seconds_ = 0;
};

}  // namespace keel::wind
