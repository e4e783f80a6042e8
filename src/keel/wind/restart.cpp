#include "keel/wind/restart.hpp"

#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/output/seal.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/lineage.hpp"
#include "keel/wind/slab_writer.hpp"

namespace keel::wind {
namespace {

constexpr const char* version_attribute = "keel_wind_restart_version";
constexpr const char* row_checksums_name = "keel_row_checksums";
constexpr int format_version = 2;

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

bool is_format_one(const ExodusReader& reader) {
  return reader.file().text(Netcdf::global, version_attribute) == "1";
}

void require_restart_file(const ExodusReader& reader) {
  const std::string version = reader.file().text(Netcdf::global, version_attribute);
  if (version.empty()) {
    refuse_file(reader.file().path(), "it is not one of keel's restart files",
                "To start from its fields, give it as the mesh and name them in "
                "input_variables_from_file.");
  }
  require_known_version(reader.file().path(), std::strtol(version.c_str(), nullptr, 10),
                        format_version);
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
  explicit RestartWriter(const OutputContext& context)
      : context_(context), slab_(context.domain.slab) {
    for (const NamedField& named : restart_fields(context)) {
      for (const auto& [name, column] : component_names(named.name, named.field->width(), 3))
        contents_.nodal.push_back(name);
    }
    contents_.arrays = {{"keel_clock", clock_size},
                        {"keel_checksums", std::ssize(contents_.nodal) + 1}};
    if (const Index planes = std::ssize(context.solver.atmosphere().heights()); planes > 0) {
      contents_.arrays["keel_plane_means"] = 2 * planes * Slot::count;
    }
    if (const Index texts = context.row_files.count(); texts > 0)
      contents_.arrays[row_checksums_name] = texts;
    std::vector<std::string> overrides = context.job.overrides;
    for (std::string& text : overrides) std::replace(text.begin(), text.end(), '\n', ' ');
    contents_.attributes = {{version_attribute, std::to_string(format_version)},
                            {"keel_deck", context.job.deck_text},
                            {"keel_overrides", fmt::format("{}", fmt::join(overrides, "\n"))}};
    contents_.attributes["keel_mesh_checksum"] = fingerprint_of(slab_, original_coordinates());

    if (context.solver.dual().moves() || context.domain.is_transformed)
      contents_.attributes["keel_mesh_is_displaced"] = "yes";

    // A file holds one deck, so a run that changes it begins another.
    Checksum deck;
    deck.add<char>(context.job.deck_text + contents_.attributes["keel_overrides"]);
    const std::string layout =
        fmt::format("{} {:.0f} {}", contents_.attributes["keel_mesh_checksum"], deck.value(),
                    context.row_files.count());
    contents_.attributes[RecordSeries::layout_attribute] = layout;
    contents_.attributes[run_attribute] = context.job.run_id;
    series_.emplace(
        context.folder.claim(context.job.settings.output.restart.name, resumed_files(context.job)),
        layout, "time_whole", context);
  }

  std::filesystem::path write() {
    const State& state = context_.solver.state();
    if (!state.has_stepped) return series_->path();
    if (series_->needs_creating()) {
      keep_aside(series_->path());
      create_exodus(series_->path(), slab_, original_coordinates(), contents_);
    }
    SlabWriter out(series_->path());
    std::vector<double> checksums;
    for (const NamedField& named : restart_fields(context_)) {
      for (int column = 0; column < named.field->width(); ++column) {
        std::vector<double> values = context_.transfer.gather(*named.field, column);
        SlabChecksum sum;
        sum.add<double>(values);
        checksums.push_back(sum.value());
        out.write(fmt::format("vals_nod_var{}", checksums.size()), slab_.node_slabs.first(),
                  std::move(values));
      }
    }
    out.sync();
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
    const std::vector<double> of_rows = context_.row_files.flush();
    ranks::on_root([&] {
      RecordWriter record(series_->path(), "time_step");
      record.write("time_whole", std::span(&state.time, 1));
      record.write("keel_clock", clock);
      if (!means.empty()) record.write("keel_plane_means", means);
      if (!of_rows.empty()) record.write(row_checksums_name, of_rows);
      record.write("keel_checksums", checksums);
      record.finish(true);
    });
    return series_->path();
  }

 private:
  /// A restart applies mesh_transformation again, so its file has the mesh from before that.
  const std::vector<Vec3>& original_coordinates() const {
    return context_.domain.is_transformed ? context_.domain.untransformed : slab_.coordinates;
  }

  OutputContext context_;
  const MeshSlab& slab_;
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
    clock_ = reader_.read_record("keel_clock", record_);
    if (reader_.file().find_variable("keel_plane_means"))
      means_ = reader_.read_record("keel_plane_means", record_);
    if (clock_.size() != clock_size || checksum_of(time_, clock_, means_) != checksums_.back())
      refuse_record("its clock");
    if (reader_.file().find_variable(row_checksums_name))
      context_.row_files.checksums_at_restart = reader_.read_record(row_checksums_name, record_);
  }

  /// Returns whether the file has the deck's plane means. Collective.
  bool read() {
    State& state = context_.solver.state();
    state.time = time_;
    state.step_number = static_cast<Index>(clock_[at_step]);
    state.step = {.dt = clock_[at_dt], .now = clock_[at_now]};
    state.has_stepped = true;
    if (read_fields(context_.solver.saved_fields())) {
      Poisson::Memory& memory = context_.solver.poisson().memory();
      memory.first_iterations = clock_[at_first_iterations];
      memory.extra_iterations = clock_[at_extra_iterations];
    }
    if (!read_fields(context_.fields.averages())) {
      say("keel: warning: the restart file lacks some of the deck's averages. They share one span "
          "of time, so all start afresh.");
    } else if (!context_.job.settings.output.averages.resets_at_start) {
      context_.fields.averaged_time() = clock_[at_averaged_time];
    }
    Atmosphere::Means& planes = context_.solver.atmosphere().means();
    if (means_.size() != 2 * planes.latest.size() * Slot::count) return false;
    for_each_mean(planes, [next = means_.begin()](double& value) mutable { value = *next++; });
    planes.span = clock_[at_plane_span];
    return true;
  }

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
        const MeshSlab& slab = context_.domain.slab;
        std::vector<double> values(slab.nodes());
        ranks::together(
            [&] { reader_.read_nodal(*variable, record_, slab.node_slabs.first(), values); });
        SlabChecksum sum(is_format_one(reader_));
        sum.add<double>(values);
        if (sum.value() != checksums_[*variable]) refuse_record(name);
        context_.transfer.scatter(values, *named.field, column);
      }
    }
    return has_all;
  }

  const OutputContext& context_;
  ExodusReader reader_;
  Index record_ = 0;
  double time_ = 0;
  std::vector<double> checksums_;
  std::vector<double> clock_;
  std::vector<double> means_;
};

}  // namespace

std::pair<std::string, std::vector<std::string>> deck_in_restart(
    const std::filesystem::path& path) {
  const ExodusReader reader(path);
  require_restart_file(reader);
  return {reader.file().text(Netcdf::global, "keel_deck"),
          split_lines(reader.file().text(Netcdf::global, "keel_overrides"))};
}

void check_restart_mesh(const MeshSlab& slab) {
  std::optional<ExodusReader> reader;
  ranks::together([&] { require_restart_file(reader.emplace(slab.files[0])); });
  if (reader->file().text(Netcdf::global, "keel_mesh_checksum") !=
      fingerprint_of(slab, slab.coordinates, is_format_one(*reader))) {
    reader->refuse("its mesh does not match its checksum");
  }
}

void read_restart(const OutputContext& context) {
  std::optional<RestartReader> reader;
  ranks::together([&] { reader.emplace(context); });
  const bool has_planes = reader->read();
  for (const NamedField& average : context.fields.averages())
    context.solver.dual().halo().fill(*average.field);
  context.solver.resume();
  if (!has_planes) context.solver.atmosphere().measure(0);
  say(fmt::format("Restarting from step {}, time {}, of {}.", context.solver.state().step_number,
                  context.solver.state().time, context.job.mesh_path.string()));
}

Output restart_output(const OutputContext& context) {
  return {context.job.settings.output.restart,
          [writer = std::make_shared<RestartWriter>(context)] { return writer->write(); }, true};
}

}  // namespace keel::wind
