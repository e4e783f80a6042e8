#include <fmt/core.h>

#include <numeric>

#include "keel/lattice/propagator.hpp"
#include "keel/lattice/site_file.hpp"
#include "keel/output/console.hpp"
#include "keel/output/hdf5.hpp"

namespace keel::lattice {
namespace {

/// /propagator is [source][t][z][y][x][spin][colour][re, im].
class PropagatorFile {
 public:
  PropagatorFile(const std::filesystem::path& path, const Geometry& geometry, const Action& action)
      : file_(path) {
    ranks::on_root([&] {
      hdf5::Node root = hdf5::Node::create_file(file_.draft());
      describe(root, action);
      hdf5::Shape shape{12, 0, 0, 0, 0, 4, 3, 2};
      for (int mu = 0; mu < 4; ++mu) shape[4 - mu] = geometry.extents()[mu];
      offset_ = root.create_dataset("propagator", hdf5::type_of<double>(), shape).file_offset();
      root.close();
    });
    offset_ = ranks::broadcast(offset_);
  }

  void write(int first_source, const Field<Spinor>& quark) {
    const Geometry& geometry = *quark.lattice();
    const int copies = quark.copies();
    file_.write_piece([&](const OpenFile& file) {
      for_each_run_read(quark.storage(), [&](Index position, std::span<const double> run) {
        std::vector<double> one_source(run.size() / copies);
        for (int copy = 0; copy < copies; ++copy) {
          for (std::size_t at = 0; at < one_source.size(); at += 24) {
            std::copy_n(&run[at * copies + 24 * copy], 24, &one_source[at]);
          }
          const Index site = (first_source + copy) * geometry.volume() + position;
          file.write(offset_ + site * bytes_of<Spinor>, std::as_bytes(std::span(one_source)));
        }
      });
    });
  }

  void commit() { file_.commit(); }

 private:
  static void describe(const hdf5::Node& root, const Action& action) {
    root.set("keel_propagator_version", 1);
    root.set("order", std::string("source, t, z, y, x, spin, colour, re/im"));
    root.set("mass", action.mass);
    std::vector<double> phases;
    for (const auto& phase : action.boundary) phases.insert(phases.end(), {phase.re, phase.im});
    root.set("boundary_phases", phases);
    const bool is_clover = action.kind == Action::Kind::clover;
    const bool is_wall = action.kind == Action::Kind::domain_wall;
    root.set("action", std::string(is_wall ? "mobius" : is_clover ? "clover" : "wilson"));
    if (is_clover) root.set("csw", std::vector{action.csw, action.csw_time.value_or(action.csw)});
    if (!is_wall) return;
    root.set("Ls", action.ls);
    root.set("M5", action.m5);
    root.set("b", action.b);
    root.set("c", action.c);
  }

  SharedFile file_;
  Index offset_ = 0;
};

/// The most sources, of those that divide 12, whose solve fits in memory at its highest precision.
int sources_at_once(const Geometry& geometry, const Action& action) {
  constexpr Index vectors = 22;  // Of one parity: the solver's, the operator's and ours.
  constexpr Index operator_bytes =
      8000;  // For two sites: links and clover terms in all precisions.
  const Index room = ranks::min(available_device_bytes()) - operator_bytes * geometry.stride();
  const Index each = vectors * bytes_of<Spinor> * geometry.stride() * action.slices();
  for (const int count : {12, 6, 4, 3, 2}) {
    if (count * each <= room) return count;
  }
  return 1;
}

}  // namespace

Field<Spinor> point_sources(const Lattice& lattice, const Int4& site, int first, int count) {
  require(first >= 0 && first + count <= 12, "a spinor has 12 components");
  Field<Spinor> sources(lattice, count);
  std::vector<Spinor> values(count, Spinor::zero());
  for (int i = 0; i < count; ++i) values[i].entries[first + i].re = 1;
  sources.poke(site, values);
  return sources;
}

bool Pion::is_resolved(std::size_t time) const {
  // The residual bounds the error against the whole solution, which a far slice hardly adds to.
  const double whole = std::accumulate(correlator.begin(), correlator.end(), 0.0);
  return std::sqrt(correlator.at(time) / whole) >= 2000 * worst_residual;
}

Pion measure_pion(const GaugeField& u, const Action& action, SolverOptions options,
                  const std::filesystem::path& propagator_file) {
  const Lattice& lattice = u.lattice();
  std::optional<PropagatorFile> file;
  if (!propagator_file.empty()) file.emplace(propagator_file, *lattice, action);
  const int batch = sources_at_once(*lattice, action);
  int first = 0;
  Progress progress;
  options.show_progress = [&](double share) {
    progress.update((first + share * batch) / 12,
                    fmt::format("sources {} to {} of 12", first + 1, first + batch));
  };
  Solver solver(u, action, options, batch);

  Pion pion{.correlator = std::vector<double>(lattice->extents()[time_direction])};
  for (; first < 12; first += batch) {
    Field<Spinor> quark = point_sources(lattice, {0, 0, 0, 0}, first, batch);
    const SolveReport report = propagate(solver, quark, quark);
    pion.worst_residual = std::max(pion.worst_residual, report.worst_residual());
    pion.iterations += report.iterations;
    pion.path = report.path;
    const std::vector<double> norms = slice_norms(quark);
    for (std::size_t t = 0; t < norms.size(); ++t) pion.correlator[t] += norms[t];
    if (file) file->write(first, quark);
  }
  if (file) file->commit();
  return pion;
}

std::vector<double> effective_masses(const std::vector<double>& correlator) {
  const auto extent = std::ssize(correlator);
  std::vector<double> masses;
  for (Index t = 0; t < extent; ++t) {
    // Distances from the middle, and the fall of the correlator towards it, as a logarithm.
    const double far = std::max(std::abs(t - extent / 2), std::abs(t + 1 - extent / 2));
    const double fall = std::log(correlator[t] / correlator[(t + 1) % extent]);
    const double wanted = t < extent / 2 ? fall : -fall;
    const auto fall_for = [&](double m) {
      return m + std::log1p(std::exp(-2 * m * far)) - std::log1p(std::exp(-2 * m * (far - 1)));
    };
    double low = 0;
    double high = wanted + 1;
    for (int halving = 0; halving < 64; ++halving) {
      const double middle = (low + high) / 2;
      (fall_for(middle) < wanted ? low : high) = middle;
    }
    masses.push_back(wanted > 0 && std::isfinite(wanted) ? low : NAN);
  }
  return masses;
}

}  // namespace keel::lattice
