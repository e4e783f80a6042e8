#include "keel/wind/restart.hpp"

#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/lineage.hpp"

namespace keel::wind {
namespace {

constexpr const char* version_attribute = "keel_wind_restart_version";
constexpr const char* row_checksums_name = "keel_row_checksums";
constexpr const char* format_version = "1";

/// The places in the array keel_clock.
enum ClockEntry {
  at_step,
  at_dt,
  at_now,
  at_first_iterations,
  at_extra_iterations,
  at_averaged_time,
  at_plane_span,
  clock_size
};

void require_restart_file(const ExodusReader& reader) {
  const std::string version = reader.file().text(Netcdf::global, version_attribute);
  if (version == format_version) return;
  refuse_file(reader.file().path(),
              version.empty()
                  ? "it is not one of keel's restart files"
                  : fmt::format("it has restart format {}, and this keel reads format {}", version,
                                format_version),
              version.empty() ? "To start from its fields, give it as the mesh and name them in "
                                "input_variables_from_file."
                              : "Use the keel that wrote it, or a later one.");
}

std::vector<NamedField> restart_fields(const OutputContext& context) {
  std::vector<NamedField> fields = context.solver.saved_fields();
  for (const NamedField& average : context.fields.averages()) fields.push_back(average);
  return fields;
}

/// The latest plane means, and then the running ones.
template <class Visit>
void for_each_mean(Atmosphere::Means& means, Visit visit) {
  for (auto* planes : {&means.latest, &means.running}) {
    for (PlaneSums& plane : *planes) {
      for (double& value : plane) visit(value);
    }
  }
}

double checksum_of(double time, const std::vector<double>& clock,
                   const std::vector<double>& means) {
  Checksum sum;
  sum.add(std::span<const double>(&time, 1));
  sum.add<double>(clock);
  sum.add<double>(means);
  return sum.value();
}

class RestartWriter {
 public:
  explicit RestartWriter(const OutputContext& context) : context_(context) {
    for (const NamedField& named : restart_fields(context)) {
      for (const auto& [name, column] : component_names(named.name, named.field->width(), 3))
        contents_.nodal.push_back(name);
    }
    contents_.arrays = {{"keel_clock", clock_size},
                        {"keel_checksums", std::ssize(contents_.nodal) + 1}};
    if (const Index planes = std::ssize(context.solver.atmosphere().heights()); planes > 0) {
      contents_.arrays["keel_plane_means"] = 2 * planes * Slot::count;
    }
    if (const Index texts = std::ssize(context.folder.row_checksums); texts > 0)
      contents_.arrays[row_checksums_name] = texts;
    std::vector<std::string> overrides = context.job.overrides;
    for (std::string& text : overrides) std::replace(text.begin(), text.end(), '\n', ' ');
    contents_.attributes = {{version_attribute, format_version},
                            {"keel_deck", context.job.deck_text},
                            {"keel_overrides", fmt::format("{}", fmt::join(overrides, "\n"))}};
    with_original_mesh([&](const Mesh& mesh) {
      contents_.attributes["keel_mesh_checksum"] = fingerprint_of(mesh);
    });

    if (context.solver.dual().moves() || !context.domain.untransformed.empty())
      contents_.attributes["keel_mesh_is_displaced"] = "yes";

    // A file holds one deck, so a run that changes it begins another.
    Checksum deck;
    deck.add<char>(context.job.deck_text + contents_.attributes["keel_overrides"]);
    const std::string layout =
        fmt::format("{} {:.0f} {}", contents_.attributes["keel_mesh_checksum"], deck.value(),
                    context.folder.row_checksums.size());
    contents_.attributes[RecordSeries::layout_attribute] = layout;
    contents_.attributes[run_attribute] = context.job.run_id;
    series_.emplace(context.folder.claim(context.job.settings.output.restart.name, true), layout,
                    "time_whole", context);
  }

  std::filesystem::path write() {
    const State& state = context_.solver.state();
    if (!state.has_stepped) return series_->path();
    std::optional<RecordWriter> record;
    ranks::on_root([&] {
      if (series_->needs_creating()) {
        with_original_mesh(
            [&](const Mesh& mesh) { create_exodus(series_->path(), mesh, contents_); });
      }
      record.emplace(series_->path(), "time_step");
    });
    std::vector<double> checksums;
    for (const NamedField& named : restart_fields(context_)) {
      for (int column = 0; column < named.field->width(); ++column) {
        Checksum sum;
        context_.transfer.gather(*named.field, column, [&](Index first, std::span<double> values) {
          record->write(fmt::format("vals_nod_var{}", checksums.size() + 1), first, values);
          sum.add<double>(values);
        });
        checksums.push_back(sum.value());
      }
    }
    const Poisson::Memory& memory = context_.solver.poisson().memory();
    Atmosphere::Means& planes = context_.solver.atmosphere().means();
    const std::vector<double> clock{static_cast<double>(state.step_number),
                                    state.step.dt,
                                    state.step.now,
                                    memory.first_iterations,
                                    memory.extra_iterations,
                                    context_.fields.averaged_time(),
                                    planes.span};
    std::vector<double> means;
    for_each_mean(planes, [&](double value) { means.push_back(value); });
    checksums.push_back(checksum_of(state.time, clock, means));
    ranks::on_root([&] {
      record->write("time_whole", 0, std::span(&state.time, 1));
      record->write("keel_clock", 0, clock);
      if (!means.empty()) record->write("keel_plane_means", 0, means);
      std::vector<double> of_rows;
      of_rows.reserve(context_.folder.row_checksums.size());
      for (const Checksum& sum : context_.folder.row_checksums) of_rows.push_back(sum.value());
      if (!of_rows.empty()) record->write(row_checksums_name, 0, of_rows);
      record->write("keel_checksums", 0, checksums);
      record->finish(true);
    });
    return series_->path();
  }

 private:
  /// A restart applies mesh_transformation again, so its file has the mesh from before that.
  template <class Work>
  void with_original_mesh(const Work& work) const {
    Domain& domain = context_.domain;
    if (domain.untransformed.empty()) return work(domain.mesh);
    Mesh original = domain.mesh;
    original.coordinates = domain.untransformed;
    work(original);
  }

  OutputContext context_;
  ExodusContents contents_;
  std::optional<RecordSeries> series_;
};

class RestartReader {
 public:
  explicit RestartReader(const OutputContext& context)
      : context_(context), reader_(context.job.mesh_path) {
    const std::vector<double> times = reader_.times();
    if (times.empty())
      refuse_file(context.job.mesh_path, "it has no record to restart from",
                  "Start the run afresh.");
    record_ = nearest_record(times, context.job.settings.output.restart_time);
    time_ = times[record_];
    checksums_ = reader_.read_record("keel_checksums", record_);
    if (checksums_.size() != reader_.nodal_names().size() + 1)
      reader_.refuse("keel_checksums has the wrong size");
  }

  void read() {
    const std::vector<double> clock = reader_.read_record("keel_clock", record_);
    std::vector<double> means;
    if (reader_.file().find_variable("keel_plane_means"))
      means = reader_.read_record("keel_plane_means", record_);
    if (clock.size() != clock_size || checksum_of(time_, clock, means) != checksums_.back())
      refuse_record("its clock");

    if (reader_.file().find_variable(row_checksums_name))
      context_.folder.row_checksums_at_restart = reader_.read_record(row_checksums_name, record_);

    State& state = context_.solver.state();
    state.time = time_;
    state.step_number = static_cast<Index>(clock[at_step]);
    state.step = {.dt = clock[at_dt], .now = clock[at_now]};
    state.has_stepped = true;
    if (read_fields(context_.solver.saved_fields())) {
      Poisson::Memory& memory = context_.solver.poisson().memory();
      memory.first_iterations = clock[at_first_iterations];
      memory.extra_iterations = clock[at_extra_iterations];
    }
    if (!read_fields(context_.fields.averages())) {
      say("keel: warning: the restart file lacks some of the deck's averages. They share one span "
          "of time, so all start afresh.");
    } else if (!context_.job.settings.output.averages.resets_at_start) {
      context_.fields.averaged_time() = clock[at_averaged_time];
    }
    Atmosphere::Means& planes = context_.solver.atmosphere().means();
    has_planes = means.size() == 2 * planes.latest.size() * Slot::count;
    if (!has_planes) return;
    for_each_mean(planes, [next = means.begin()](double& value) mutable { value = *next++; });
    planes.span = clock[at_plane_span];
  }

  bool has_planes = false;

 private:
  [[noreturn]] void refuse_record(const std::string& part) const {
    refuse_file(context_.job.mesh_path,
                fmt::format("the record at time {} is damaged: {} does not match its checksum",
                            time_, part),
                "Copy the file again, or choose an earlier record with "
                "realms.0.restart.restart_time=TIME.");
  }

  /// False if an optional one is missing.
  bool read_fields(const std::vector<NamedField>& fields) const {
    bool has_all = true;
    for (const NamedField& named : fields) {
      for (const auto& [name, column] : component_names(named.name, named.field->width(), 3)) {
        const std::optional<int> variable = reader_.find_nodal(name);
        has_all = has_all && variable;
        if (!variable && named.is_optional) continue;
        if (!variable) {
          refuse_file(
              context_.job.mesh_path,
              fmt::format("it lacks {}, which the deck's models need", name),
              "To change models, give the file as the mesh, without restart_time, and name its "
              "fields in input_variables_from_file.");
        }
        Checksum sum;
        const Slab read = [&](Index first, std::span<double> values) {
          reader_.read_nodal(*variable, record_, first, values);
          sum.add<double>(values);
        };
        context_.transfer.scatter({}, read, *named.field, column);
        if (sum.value() != checksums_[*variable]) refuse_record(name);
      }
    }
    return has_all;
  }

  const OutputContext& context_;
  ExodusReader reader_;
  Index record_ = 0;
  double time_ = 0;
  std::vector<double> checksums_;
};

/// False if the file lacks it.
bool read_variable(const OutputContext& context, const Mesh::Source& source, Unknown unknown,
                   const std::string& given) {
  const ExodusReader reader(source.path);
  const std::vector<double> times = reader.times();
  State& state = context.solver.state();
  Columns& field = unknown == velocity   ? static_cast<Columns&>(state.velocity.now)
                   : unknown == pressure ? state.pressure
                                         : state.scalars[unknown].now;
  const Index record = nearest_record(times, context.job.settings.time_in_mesh);
  for (const auto& [name, column] :
       component_names(given, field.width(), context.domain.mesh.dimensions)) {
    std::optional<int> variable = reader.find_nodal(name);
    if (!variable && field.width() == 3) variable = reader.find_nodal(given + name.back());
    if (!variable || times.empty()) return false;
    const Slab read = [&](Index first, std::span<double> values) {
      reader.read_nodal(*variable, record, first, values);
      for (double& value : values) {
        if (!(std::abs(value) < 1e30))
          reader.refuse(fmt::format("{} has the value {}", given, value));
        if (unknown == enthalpy) value = context.job.settings.fluid.enthalpy_at(value);
      }
    };
    context.transfer.scatter(source, read, field, column);
    state.time = times[record];
  }
  return true;
}

}  // namespace

std::pair<std::string, std::vector<std::string>> deck_in_restart(
    const std::filesystem::path& path) {
  const ExodusReader reader(path);
  require_restart_file(reader);
  return {reader.file().text(Netcdf::global, "keel_deck"),
          split_lines(reader.file().text(Netcdf::global, "keel_overrides"))};
}

void check_restart_mesh(const Mesh& mesh) {
  const ExodusReader reader(mesh.sources[0].path);
  require_restart_file(reader);
  if (reader.file().text(Netcdf::global, "keel_mesh_checksum") != fingerprint_of(mesh)) {
    reader.refuse("its mesh does not match its checksum");
  }
}

void read_restart(const OutputContext& context) {
  bool has_planes = false;
  ranks::together([&] {
    RestartReader reader(context);
    reader.read();
    has_planes = reader.has_planes;
  });
  for (const NamedField& average : context.fields.averages())
    context.solver.dual().halo().fill(*average.field);
  context.solver.resume();
  if (!has_planes) context.solver.atmosphere().measure(0);
  say(fmt::format("Restarting from step {}, time {}, of {}.", context.solver.state().step_number,
                  context.solver.state().time, context.job.mesh_path.string()));
}

bool has_scalar(const Mesh& mesh, const std::string& name) {
  return !mesh.sources.empty() &&
         std::all_of(mesh.sources.begin(), mesh.sources.end(), [&](const Mesh::Source& source) {
           const ExodusReader reader(source.path);
           return reader.find_nodal(name) && !reader.times().empty();
         });
}

void read_variables_from_mesh(const OutputContext& context) {
  const Mesh& mesh = context.domain.mesh;
  ranks::together([&] {
    for (const auto& [unknown, name] : context.job.settings.variables_from_mesh) {
      bool is_found = !mesh.sources.empty();
      for (const Mesh::Source& source : mesh.sources)
        is_found = is_found && read_variable(context, source, unknown, name);
      if (!is_found)
        say(fmt::format("keel: warning: {} has no variable {}, so the initial condition stands.",
                        mesh.name, name));
    }
  });
}

Output restart_output(const OutputContext& context) {
  return {context.job.settings.output.restart,
          [writer = std::make_shared<RestartWriter>(context)] { return writer->write(); }, true};
}

}  // namespace keel::wind
