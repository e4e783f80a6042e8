#include <fmt/core.h>

#include "keel/lattice/bench.hpp"
#include "keel/lattice/test_problem.hpp"
#include "keel/output/console.hpp"
#include "keel/runtime/profile.hpp"

namespace keel::lattice {
namespace {

struct CallTimes {
  double queued;  ///< Seconds per call, when calls follow each other without a wait.
  double waited;  ///< The same with a wait after each, as Grid times them.
};

/// The median of five batches of about 10 ms.
CallTimes time_calls(const std::function<void()>& call) {
  const auto per_call = [&](int calls, bool wait_for_each) {
    const auto batch = [&] {
      for (int i = 0; i < calls; ++i) {
        call();
        if (wait_for_each) wait_for_device();
      }
    };
    return seconds_of(batch) / calls;
  };
  per_call(1, false);
  const int calls = static_cast<int>(std::clamp(0.01 / per_call(2, false), 2.0, 5000.0));
  const auto median = [&](bool wait_for_each) {
    std::vector<double> times(5);
    for (double& time : times) time = per_call(calls, wait_for_each);
    std::sort(times.begin(), times.end());
    return times[2];
  };
  const double queued = median(false);
  return {queued, device().is_gpu ? median(true) : queued};
}

template <class P>
void bench_hop_in(const BenchOptions& options, int copies, const char* precision, double accuracy,
                  Summary& summary) {
  const Lattice lattice = make_lattice(options.extents, options.split);
  const GaugeField u = test_links(lattice, options.eps);
  const Hop<P> hop({u, options.action.boundary}, copies, options.reals_per_link);
  Field<Spinor> psi = test_sources(lattice, copies);
  const Field<Spinor> expected = hop_by_shifts(u, options.action.boundary, psi);
  std::vector<Fermion<P>> in;
  std::vector<Fermion<P>> out;
  for (const int parity : {even, odd}) {
    convert(in.emplace_back(lattice, 1, copies), take_parity(psi, parity));
    out.emplace_back(lattice, 1, copies);
  }
  summary.end_setup();

  // The parities alternate, as in a solver, so that neither finds its data in a cache.
  const auto apply = [&] {
    for (const int parity : {even, odd}) hop.apply(out[parity], parity, in[parity ^ 1]);
  };
  const CallTimes times = time_calls(apply);
  const double bytes_before = launched_bytes();
  apply();
  summary.set("bytes", launched_bytes() - bytes_before);
  summary.set("seconds", times.queued);
  Fermion<double> half(lattice, 1, copies);
  for (const int parity : {even, odd}) {
    convert(half, out[parity]);
    put_parity(psi, parity, half);
  }
  const double error = relative_difference(psi, expected);
  if (!(error <= accuracy)) {
    throw Error(Status::solution_failed,
                fmt::format("the hopping kernel differs from the sum of shifts by {:.2g}", error),
                "The build or the device is at fault: try keel doctor, and --device cpu.");
  }

  const double gigaflop = 1320e-9 * lattice->volume() * copies;
  say(fmt::format("Hopping term on {} x {}, {} precision, {} reals per link; error {:.1e}",
                  format_extents(options.extents), copies, precision, hop.reals_per_link(), error));
  say(fmt::format("Deo: {:.1f} us, {:.1f} Gflop/s; waiting after each Dhop, {:.1f} Gflop/s",
                  times.queued / 2 * 1e6, gigaflop / times.queued, gigaflop / times.waited));
  summary.set("gflops", gigaflop / times.queued);
  summary.set("gflops_waited", gigaflop / times.waited);
}

}  // namespace

void SizeTables::measure(const std::string& key, const std::string& formula,
                         const Geometry& geometry, double site_bytes, double site_flops,
                         const std::function<void()>& call) {
  auto table = std::find_if(tables_.begin(), tables_.end(), [&](auto& t) { return t.key == key; });
  if (table == tables_.end()) {
    const char* const heading = "     L       bytes      GB/s   Gflop/s   us each   GB/s waited";
    table = tables_.insert(table, {key, fmt::format("\n{}\n{}", formula, heading)});
  }
  const int length = geometry.local()[0];
  if (table == tables_.begin()) sizes_.push_back(length);
  const auto [queued, waited] = time_calls(call);
  const double bytes = site_bytes * geometry.volume();
  table->queued.push_back(bytes / queued / 1e9);
  table->waited.push_back(bytes / waited / 1e9);
  table->text += fmt::format("\n{:6}{:12.3e}{:10.1f}{:10.1f}{:10.1f}{:14.1f}", length, bytes,
                             table->queued.back(), site_flops * geometry.volume() / queued / 1e9,
                             queued * 1e6, table->waited.back());
}

void SizeTables::report(Summary& summary) const {
  summary.set("sizes", sizes_);
  for (const Table& table : tables_) {
    say(table.text);
    summary.set(table.key + "_gb_per_second", table.queued);
    summary.set(table.key + "_gb_per_second_waited", table.waited);
  }
}

Lattice lattice_per_rank(int length, const std::optional<Int4>& split) {
  const Int4 ranks_along = split.value_or(Int4{1, 1, 1, ranks::size()});
  Int4 extents{};
  for (int mu = 0; mu < 4; ++mu) {
    extents[mu] = checked_int(Index{length} * ranks_along[mu], "an extent");
  }
  return make_lattice(extents, ranks_along);
}

void bench_hop(const BenchOptions& options, int copies, Summary& summary) {
  switch (options.solver.precision) {
    case Precision::half:
      return bench_hop_in<Half>(options, copies, "half", 1e-4, summary);
    case Precision::single:
      return bench_hop_in<float>(options, copies, "single", 1e-6, summary);
    default:
      return bench_hop_in<double>(options, copies, "double", 1e-14, summary);
  }
}

void bench_solve(const BenchOptions& options, Summary& summary) {
  const Lattice lattice = make_lattice(options.extents, options.split);
  const GaugeField u = test_links(lattice, options.eps);
  const Field<Spinor> b = test_sources(lattice, options.sources * options.action.slices());
  Field<Spinor> x(lattice, b.copies());
  say(fmt::format("Lattice {}, eps {}, plaquette {:.12f}, mass {}", format_extents(options.extents),
                  options.eps, plaquette(u), options.action.mass));
  summary.end_setup();

  // The time runs from the links and the sources to the checked solution.
  const double bytes_before = launched_bytes();
  ranks::barrier();
  const Stopwatch watch;
  Solver solver(u, options.action, options.solver, options.sources);
  const SolveReport report = solver.solve(x, b);
  wait_for_device();
  const double seconds = ranks::max(watch.seconds());

  summary.set("bytes", launched_bytes() - bytes_before);
  double norm2 = 0;
  for (int s = 0; s < options.action.slices(); ++s) norm2 += norm2_of_copy(x, s);
  say(fmt::format("{}: {} iterations and {} updates in double", report.path, report.iterations,
                  report.updates));
  say(fmt::format("{:.4f} s, {:.4f} s per source; |M x - b| / |b| = {:.2e}; |x|^2 = {:.10e}",
                  seconds, seconds / options.sources, report.worst_residual(), norm2));
  summary.set("seconds", seconds);
  summary.set("seconds_per_source", seconds / options.sources);
  summary.set("iterations", Index{report.iterations});
  summary.set("residual", report.worst_residual());
  summary.set("solution_norm2", norm2);
}

}  // namespace keel::lattice
