// The statistics of a boundary layer, and the history of its forcing.
#include <fmt/format.h>
#include <netcdf.h>

#include "keel/wind/lineage.hpp"
#include "keel/wind/output_names.hpp"
#include "keel/wind/series.hpp"

namespace keel::wind {
namespace {

/// A quantity on every plane.
struct Statistic {
  std::string name;
  int width;
  std::vector<double> values;
};

/// Those that have a twin for the running mean.
std::vector<Statistic> statistics_of(const std::vector<PlaneSums>& planes, const Settings& settings,
                                     const std::string& end) {
  std::vector<Statistic> all;
  const auto add = [&](const std::string& name, int width, const auto& value_of) {
    Statistic& statistic = all.emplace_back(Statistic{name + end, width});
    for (const PlaneSums& plane : planes) {
      for (int c = 0; c < width; ++c) statistic.values.push_back(value_of(plane, c));
    }
  };
  add("velocity", 3, [](const PlaneSums& m, int c) { return m[Slot::velocity + c]; });
  add("resolved_stress", 6, [](const PlaneSums& m, int c) {
    const Vec3 u{m[Slot::velocity], m[Slot::velocity + 1], m[Slot::velocity + 2]};
    return m[Slot::stress + c] - upper_triangle(outer(u, u))[c];
  });
  add("sfs_stress", 6, [](const PlaneSums& m, int c) { return m[Slot::subfilter_stress + c]; });
  if (!settings.boundary_layer.has_temperature_statistics) return all;
  add("temperature", 1, [&](const PlaneSums& m, int) {
    return settings.fluid.zero_enthalpy_temperature + m[Slot::warmth];
  });
  add("temperature_variance", 1, [](const PlaneSums& m, int) {
    return m[Slot::warmth_squared] - m[Slot::warmth] * m[Slot::warmth];
  });
  add("temperature_resolved_flux", 3, [](const PlaneSums& m, int c) {
    return m[Slot::warmth_flux + c] - m[Slot::warmth] * m[Slot::velocity + c];
  });
  add("temperature_sfs_flux", 3,
      [](const PlaneSums& m, int c) { return m[Slot::subfilter_flux + c]; });
  return all;
}

std::vector<Statistic> all_statistics(Solver& solver) {
  const Atmosphere& atmosphere = solver.atmosphere();
  std::vector<Statistic> all = statistics_of(atmosphere.means().latest, solver.settings(), "");
  for (const Statistic& twin :
       statistics_of(atmosphere.means().running, solver.settings(), "_tavg"))
    all.push_back(twin);
  all.push_back(
      {"density", 1, std::vector(atmosphere.heights().size(), solver.settings().fluid.density)});
  return all;
}

class StatisticsHistory {
 public:
  explicit StatisticsHistory(const OutputContext& context)
      : solver_(context.solver),
        run_id_(context.job.run_id),
        series_(context.folder.claim(solver_.settings().boundary_layer.statistics_file),
                fmt::format("{} planes, {} statistics", solver_.atmosphere().heights().size(),
                            all_statistics(solver_).size()),
                "time", context) {}

  void write() {
    ranks::on_root([&] {
      const std::vector<Statistic> statistics = all_statistics(solver_);
      if (series_.needs_creating()) create(statistics);
      RecordWriter record(series_.path(), "num_timesteps");
      record.write("time", std::array{solver_.state().time});
      record.write("utau", std::array{solver_.atmosphere().mean_friction_velocity()});
      for (const Statistic& statistic : statistics) record.write(statistic.name, statistic.values);
      record.finish(false);
    });
  }

 private:
  void create(const std::vector<Statistic>& statistics) const {
    const std::vector<double>& heights = solver_.atmosphere().heights();
    PendingFile pending(series_.path());
    Netcdf file(pending.draft(), Netcdf::Writing::small_variables);
    file.set(Netcdf::global, RecordSeries::layout_attribute, series_.layout());
    file.set(Netcdf::global, run_attribute, run_id_);
    const int time = file.add_dimension({"num_timesteps", 0, true});
    const int planes = file.add_dimension({"num_heights", std::ssize(heights), false});
    const int vector = file.add_dimension({"vec_dim", 3, false});
    const int stress = file.add_dimension({"stress_dim", 6, false});
    const int of_heights = file.add_variable("heights", NC_DOUBLE, {planes}).id;
    for (const char* name : {"time", "utau"}) file.add_variable(name, NC_DOUBLE, {time});
    for (const Statistic& statistic : statistics) {
      std::vector<int> dimensions{time, planes};
      if (statistic.width > 1) dimensions.push_back(statistic.width == 3 ? vector : stress);
      file.add_variable(statistic.name, NC_DOUBLE, dimensions);
    }
    file.check(nc_enddef(file.id()), "its header");
    file.check(nc_put_var_double(file.id(), of_heights, heights.data()), "heights");
    file.close();
    pending.commit();
  }

  Solver& solver_;
  std::string run_id_;
  RecordSeries series_;
};

/// A text file of the latest profiles.
class ProfileTable {
 public:
  ProfileTable(const OutputContext& context, const std::string& name, std::string header,
               std::vector<std::string> columns)
      : solver_(context.solver),
        path_(context.folder.claim(name)),
        header_(std::move(header)),
        columns_(std::move(columns)) {}

  void write() const {
    const std::vector<Statistic> statistics = all_statistics(solver_);
    const std::vector<double>& heights = solver_.atmosphere().heights();
    std::string text = fmt::format("# Time = {:f}\n# Height, {}\n", solver_.state().time, header_);
    for (std::size_t plane = 0; plane < heights.size(); ++plane) {
      text += fmt::format("{:.10g}", heights[plane]);
      for (const std::string& column : columns_) {
        const Statistic& s = *std::find_if(statistics.begin(), statistics.end(),
                                           [&](auto& one) { return one.name == column; });
        text += fmt::format(" {:.10g}",
                            fmt::join(std::span(s.values).subspan(plane * s.width, s.width), " "));
      }
      text += '\n';
    }
    ranks::on_root([&] { write_text_file(path_, text); });
  }

 private:
  Solver& solver_;
  std::filesystem::path path_;
  std::string header_;
  std::vector<std::string> columns_;
};

/// The source of one component at each height, through time.
class SourceHistory {
 public:
  SourceHistory(const OutputContext& context, const std::string& label, const Forcing& forcing,
                const std::vector<Vec3>& sources, int component)
      : state_(context.solver.state()),
        sources_(sources),
        component_(component),
        file_(context.row_files.add(context,
                                    source_file_name(context.job.settings.boundary_layer, label),
                                    fmt::format("# Time, {}\n", fmt::join(forcing.heights, " ")))) {
  }

  void write() {
    std::string row = fmt::format("{:.10g}", state_.time);
    for (const Vec3& source : sources_) row += fmt::format(" {:.10g}", source[component_]);
    file_.append(sources_.empty() ? "" : row + '\n');
  }

 private:
  const State& state_;
  const std::vector<Vec3>& sources_;
  int component_;
  RowFiles::File& file_;
};

}  // namespace

void add_boundary_layer_files(const OutputContext& context, std::vector<Output>& outputs) {
  const BoundaryLayerSettings& layer = context.job.settings.boundary_layer;
  const Atmosphere& atmosphere = context.solver.atmosphere();
  const auto add_source = [&](const std::string& label, const std::optional<Forcing>& forcing,
                              const std::vector<Vec3>& sources, int component) {
    if (!forcing || !forcing->is_computed) return;
    outputs.push_back(
        output_of({.interval = layer.source_interval},
                  std::make_shared<SourceHistory>(context, label, *forcing, sources, component)));
  };
  for (int c = 0; c < 3; ++c)
    add_source(std::string("U") + "xyz"[c], layer.momentum_forcing, atmosphere.momentum_sources(),
               c);
  add_source("T", layer.temperature_forcing, atmosphere.temperature_sources(), 0);
  if (!layer.has_statistics) return;

  outputs.push_back(output_of({.interval = layer.history_interval},
                              std::make_shared<StatisticsHistory>(context)));
  const auto add_table = [&](const std::string& name, const std::string& header,
                             const std::vector<std::string>& columns) {
    outputs.push_back(output_of(
        {.interval = layer.text_interval},
        std::make_shared<ProfileTable>(context, profile_file_name(name), header, columns)));
  };
  add_table("velocity", "<Ux>, <Uy>, <Uz>, Ux, Uy, Uz, rho",
            {"velocity_tavg", "velocity", "density"});
  add_table("resolved_stress", "u11, u12, u13, u22, u23, u33", {"resolved_stress"});
  add_table("sfs_stress", "t11, t12, t13, t22, t23, t33", {"sfs_stress_tavg"});
  if (layer.has_temperature_statistics) {
    add_table("temperature", "<T>, T, T' sqr",
              {"temperature_tavg", "temperature", "temperature_variance"});
  }
}

}  // namespace keel::wind
