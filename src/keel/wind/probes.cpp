// data_probes: fields along lines and on planes that stand still while the mesh moves.
#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/wind/output_names.hpp"
#include "keel/wind/overset.hpp"
#include "keel/wind/series.hpp"

namespace keel::wind {
namespace {

class Probes {
 public:
  explicit Probes(const OutputContext& context)
      : context_(context),
        settings_(context.job.settings.output.probes),
        dimensions_(context.domain.mesh.dimensions),
        search_(context.domain, context.domain.body_of_block,
                static_cast<int>(context.job.settings.bodies.size()) + 1) {
    for (const ProbeSettings::Set& set : settings_.sets) {
      Series& series = series_.emplace_back();
      std::string header = set.columns == 0 ? "Time" : "#Plane_Number Index_j Index_i";
      for (int axis = 0; axis < dimensions_; ++axis)
        header += fmt::format(" coordinates[{}]", axis);
      for (const std::string& field : set.fields) {
        const int width = context.fields.width_of(field);
        for (const auto& [name, column] : component_names(field, width, dimensions_)) {
          header += fmt::format(" {}_probe[{}]", field, column);
        }
      }
      series.header = header + "\n";
      if (set.columns == 0) {
        series.line = &context.row_files.add(context, probe_file_name(set), series.header);
      } else {
        series.stem = context.folder.claim(probe_file_name(set)).parent_path() /
                      std::filesystem::path(set.name).filename();
      }
    }
  }

  void write() {
    if (!is_due()) return;
    for (std::size_t s = 0; s < series_.size(); ++s) write_set(settings_.sets[s], series_[s]);
  }

 private:
  struct Series {
    std::string header;
    RowFiles::File* line = nullptr;  ///< Null for planes.
    std::filesystem::path stem;
    bool has_warned = false;
  };

  bool is_due() const {
    const State& state = context_.solver.state();
    if (!state.has_stepped) return false;
    if (!settings_.counts_time) return static_cast<double>(state.step_number) >= settings_.start;
    const auto samples_by = [&](double time) {
      return std::floor((time - settings_.start) / settings_.interval + 1e-9);
    };
    return samples_by(state.time) >= 0 &&
           samples_by(state.time) > samples_by(state.time - state.step.dt);
  }

  /// A time average moves with its nodes, so only a grid at rest has the one of a fixed place.
  std::vector<int> bodies_that_have(const std::string& field) const {
    const std::vector<Body>& all = context_.job.settings.bodies;
    std::vector<int> bodies{0};
    for (int n = 0; n < std::ssize(all); ++n) {
      if (all[n].movements.empty() || !context_.fields.is_average(field)) bodies.push_back(n + 1);
    }
    return bodies;
  }

  /// Returns the probes that are this rank's to sample.
  std::vector<int> locate(const ProbeSettings::Set& set, const std::vector<int>& bodies) {
    const Dual& dual = context_.solver.dual();
    const Index count = std::ssize(set.positions);
    positions_.assign(set.positions);
    bodies_.assign(bodies);
    poses_.assign(dual.poses());
    sightings_.reset(count);
    for_each({count, count * 1000},
             LocateProbes{search_.view(), bodies_.view(), poses_.view(), dual.iblank(),
                          positions_.view(), sightings_.view()});
    // The finest cell wins, and among equals the highest rank's.
    constexpr int rank_bits = 24;
    std::vector<Counter> bids;
    for (const Sighting& sighting : download(sightings_.view())) {
      bids.push_back(std::isinf(sighting.coarseness)
                         ? 0
                         : ~ordered_bits(sighting.coarseness) >> rank_bits << rank_bits |
                               ranks::rank());
    }
    std::vector<Counter> best = bids;
    ranks::max(std::span(best));
    std::vector<int> own;
    for (int i = 0; i < count; ++i) {
      if (best[i] != 0 && bids[i] == best[i]) own.push_back(i);
    }
    return own;
  }

  /// A value for each probe, of which each rank samples its own. `located` lists those in the order
  /// of the ranks.
  std::vector<double> sample(const Columns& field, int column, const std::vector<int>& own,
                             const std::vector<int>& located) {
    values_.reset(sightings_.size());
    for_each({values_.size(), values_.size() * 200},
             SampleProbes{sightings_.view(), field.in(), column, values_.view()});
    const std::vector<double> found = ranks::gather(picked(download(values_.view()), own));
    std::vector<double> values(sightings_.size(), NAN);
    for (std::size_t i = 0; i < located.size(); ++i) values[located[i]] = found[i];
    return values;
  }

  std::vector<std::vector<double>> sample_fields(const ProbeSettings::Set& set, Series& series) {
    std::vector<std::vector<double>> columns;
    std::vector<int> bodies;
    std::vector<int> own;
    std::vector<int> located;
    for (const std::string& name : set.fields) {
      if (const std::vector<int> wanted = bodies_that_have(name); wanted != bodies) {
        bodies = wanted;
        own = locate(set, bodies);
        located = ranks::gather(own);
      }
      const auto field = context_.fields.get(name);
      for (const auto& [component, column] : component_names(name, field->width(), dimensions_))
        columns.push_back(sample(*field, column, own, located));
      if (located.size() == set.positions.size() || std::exchange(series.has_warned, true))
        continue;
      const auto lost =
          std::ranges::find_if(columns.back(), [](double v) { return std::isnan(v); });
      say(
          fmt::format("keel: warning: some probes of {} are outside the fluid{}, and read nan; the "
                      "first is at {}.",
                      set.name,
                      bodies.size() > context_.job.settings.bodies.size()
                          ? ""
                          : " of the grids at rest, which have the averages",
                      format_position(set.positions[lost - columns.back().begin()])));
    }
    return columns;
  }

  void write_set(const ProbeSettings::Set& set, Series& series) {
    const std::vector<std::vector<double>> columns = sample_fields(set, series);
    const State& state = context_.solver.state();
    std::string rows;
    for (Index i = 0; i < std::ssize(set.positions) && ranks::is_root(); ++i) {
      rows += series.line != nullptr ? fmt::format("{:.10g}", state.time)
                                     : fmt::format("{} {} {}", i / set.columns / set.rows,
                                                   i / set.columns % set.rows, i % set.columns);
      for (int axis = 0; axis < dimensions_; ++axis)
        rows += fmt::format(" {:.10g}", set.positions[i][axis]);
      for (const std::vector<double>& column : columns) rows += fmt::format(" {:.10g}", column[i]);
      rows += '\n';
    }
    if (series.line != nullptr) return series.line->append(rows);
    ranks::on_root([&] {
      write_text_file(fmt::format("{}_{:07}_0.dat", series.stem.string(), state.step_number),
                      fmt::format("#Time: {:.12e}\n{}{}", state.time, series.header, rows));
    });
  }

  OutputContext context_;
  const ProbeSettings& settings_;
  int dimensions_;
  CellSearch search_;
  std::vector<Series> series_;
  Buffer<Vec3> positions_{"probe positions"};
  Buffer<int> bodies_{"bodies"};
  Buffer<Pose> poses_{"poses"};
  Buffer<Sighting> sightings_{"probe cells"};
  Buffer<double> values_{"probe values"};
};

}  // namespace

void add_probes(const OutputContext& context, std::vector<Output>& outputs) {
  const ProbeSettings& settings = context.job.settings.output.probes;
  if (settings.sets.empty()) return;
  const Index steps =
      settings.counts_time ? 1 : std::llround(std::clamp(settings.interval, 1.0, 1e15));
  outputs.push_back(output_of({.interval = steps}, std::make_shared<Probes>(context)));
}

}  // namespace keel::wind
