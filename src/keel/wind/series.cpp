#include "keel/wind/series.hpp"

#include <fmt/format.h>

#include "keel/output/console.hpp"
#include "keel/wind/lineage.hpp"
#include "keel/wind/numbered_files.hpp"

namespace keel::wind {
namespace {

namespace fs = std::filesystem;

bool is_of_run(const fs::path& path, const std::string& run_id) {
  try {
    return start_of_file(path, 3).starts_with("CDF") &&
           Netcdf(path).text(Netcdf::global, run_attribute) == run_id;
  } catch (const Error&) {
    return false;
  }
}

bool can_continue(const fs::path& path, const std::string& layout, const std::string& time_variable,
                  double start) {
  try {
    const Netcdf file(path);
    const auto variable = file.find_variable(time_variable);
    if (!variable || file.text(Netcdf::global, RecordSeries::layout_attribute) != layout)
      return false;
    const std::vector<double> times = file.read(*variable);
    return times.empty() || times.back() <= start;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

OutputFolder folder_for(const fs::path& path, const Job& job, const Mesh& mesh) {
  std::vector<fs::path> inputs{job.deck_path, job.settings.mesh};
  inputs.insert(inputs.end(), mesh.files.begin(), mesh.files.end());
  return {path, inputs};
}

std::vector<fs::path> resumed_files(const Job& job) {
  if (!job.is_restart) return {};
  return {job.settings.mesh, job.mesh_path};
}

RowFiles::File::File(const OutputContext& context, const std::string& name, std::string header,
                     Stamp stamp)
    : text_(context.folder.claim(name), std::move(header)) {
  if (!context.job.is_restart) return;
  const State& state = context.solver.state();
  const auto is_own = [&](std::string_view rows) {
    const auto& known = context.row_files.checksums_at_restart;
    Checksum sum;
    sum.add<char>(rows);
    if (known && !rows.empty() && std::count(known->begin(), known->end(), sum.value()) == 0)
      return false;
    checksum_ = sum;
    return true;
  };
  stamp == Stamp::step ? text_.resume(1, static_cast<double>(state.step_number), is_own)
                       : text_.resume(0, std::stod(fmt::format("{:.10g}", state.time)), is_own);
}

std::vector<double> RowFiles::flush() {
  for (File& file : files_) file.text_.flush();
  return mapped(files_, [](const File& file) { return file.checksum_.value(); });
}

RecordSeries::RecordSeries(fs::path path, std::string layout, const std::string& time_variable,
                           const OutputContext& context)
    : path_(std::move(path)), layout_(std::move(layout)) {
  if (!context.job.is_restart) return;
  Index number = 0;
  ranks::on_root([&] {
    const std::map<int, fs::path> files = numbered_files(path_);
    const auto own = std::find_if(files.rbegin(), files.rend(), [&](const auto& file) {
      return is_of_run(file.second, context.job.run_id);
    });
    is_new_ = own == files.rend() ||
              !can_continue(own->second, layout_, time_variable, context.solver.state().time);
    number = !is_new_ ? own->first : files.empty() ? 0 : files.rbegin()->first + 1;
  });
  number = ranks::broadcast(number);
  is_new_ = ranks::broadcast(Index{is_new_}) != 0;
  if (number > 0) path_ = numbered(path_, static_cast<int>(number));
}

bool RecordSeries::needs_creating() {
  if (is_new_ && number_of(path_) > 1) say(fmt::format("Going on in {}.", path_.string()));
  return std::exchange(is_new_, false);
}

}  // namespace keel::wind
