// `keel lattice bench`: Grid's tables, with its byte and flop counts. Rates are totals over the
// ranks. Everything here is collective.
#pragma once

#include <functional>

#include "keel/lattice/solver.hpp"
#include "keel/output/summary.hpp"

namespace keel::lattice {

struct BenchOptions {
  Int4 extents{8, 8, 8, 8};
  std::optional<Int4> split;
  int largest = 48;  ///< The last L, per rank, of the tables over sizes.
  int sources = 1;
  int reals_per_link = 0;
  double eps = 1;
  Action action{.mass = -1.8, .boundary = antiperiodic_in_time};
  SolverOptions solver{.tolerance = 1e-10};  ///< Its precision is that of the hops too.
};

void bench_bandwidth(const BenchOptions& options, Summary& summary);
void bench_su3(const BenchOptions& options, Summary& summary);

/// The hopping term on `copies` fields that share the links. Checks its result first.
void bench_hop(const BenchOptions& options, int copies, Summary& summary);

/// Solves test_problem.hpp's system.
void bench_solve(const BenchOptions& options, Summary& summary);

/// Prints a table's rows, and keeps its columns for the summary.
class SizeTables {
 public:
  /// Times `call` on a lattice, where it moves and computes this much at each site.
  void measure(const std::string& key, const std::string& formula, const Geometry& geometry,
               double site_bytes, double site_flops, const std::function<void()>& call);

  /// Prints the tables, and sets `<key>_gb_per_second` and `<key>_gb_per_second_waited`.
  void report(Summary& summary) const;

 private:
  struct Table {
    std::string key;
    std::string text;
    std::vector<double> queued;
    std::vector<double> waited;
  };
  std::vector<Table> tables_;
  std::vector<Index> sizes_;
};

/// L^4 sites on each rank.
Lattice lattice_per_rank(int length, const std::optional<Int4>& split);

}  // namespace keel::lattice
