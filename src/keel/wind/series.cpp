#include "keel/wind/series.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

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

std::optional<double> number_in(const std::string& row, int column) {
  std::istringstream words(row);
  std::string word;
  for (int n = 0; n <= column; ++n) words >> word;
  return words ? parse_number(word) : std::nullopt;
}

/// Copies a file to the first free name of NAME.old-1, NAME.old-2 and so on.
fs::path set_aside(const fs::path& path) {
  fs::path copy;
  for (int n = 1; copy.empty() || fs::exists(copy); ++n)
    copy = fmt::format("{}.old-{}", path.string(), n);
  PendingFile pending(copy);
  std::error_code failure;
  fs::copy_file(path, pending.draft(), fs::copy_options::overwrite_existing, failure);
  if (failure) throw write_failure(copy, failure.message());
  pending.commit();
  return copy;
}

}  // namespace

OutputFolder::OutputFolder(fs::path folder, const Job& job, const Mesh& mesh)
    : folder_(std::move(folder)),
      is_restart_(job.is_restart),
      inputs_{job.deck_path, job.settings.mesh} {
  inputs_.insert(inputs_.end(), mesh.files.begin(), mesh.files.end());
}

fs::path OutputFolder::reserve(const std::string& name, bool may_be_restart_file) {
  fs::path path = (folder_ / name).lexically_normal();
  if (!claimed_.insert(path).second) {
    throw Error(Status::bad_input, fmt::format("two outputs of the deck are both named {}", name),
                "Give each a name of its own.");
  }
  ranks::on_root([&] {
    for (const fs::path& input :
         may_be_restart_file&& is_restart_ ? std::vector{inputs_[0]} : inputs_) {
      // Only to refuse: otherwise check_output would try writing.
      if (std::error_code absent; fs::equivalent(input, path, absent)) check_output(path, {input});
    }
  });
  return path;
}

fs::path OutputFolder::claim(const std::string& name, bool may_be_restart_file) {
  fs::path path = reserve(name, may_be_restart_file);
  ranks::on_root([&] {
    std::error_code failure;  // The next call reports it.
    fs::create_directories(path.parent_path(), failure);
    check_output(path, {});
  });
  return path;
}

TextSeries::TextSeries(const OutputContext& context, const std::string& name, std::string header,
                       Stamp stamp)
    : path_(context.folder.claim(name)),
      header_(std::move(header)),
      is_fresh_(!context.job.is_restart),
      checksum_(context.folder.row_checksums.emplace_back()) {
  if (is_fresh_) return;
  const State& state = context.solver.state();
  ranks::on_root([&] {
    if (!fs::exists(path_)) return;
    const auto& known = context.folder.row_checksums_at_restart;
    stamp == Stamp::step ? rewind(1, static_cast<double>(state.step_number), known)
                         : rewind(0, std::stod(fmt::format("{:.10g}", state.time)), known);
  });
}

void TextSeries::rewind(int column, double last, const std::optional<std::vector<double>>& known) {
  std::uintmax_t kept = header_.size();
  std::ifstream file(path_, std::ios::binary);
  file.seekg(std::ssize(header_));
  // A row without its end of line was cut short.
  for (std::string row; std::getline(file, row) && !file.eof(); kept += row.size() + 1) {
    if (number_in(row, column).value_or(last) > last) break;
    checksum_.add<char>(row + '\n');
  }
  const bool is_own = start_of_file(path_, std::ssize(header_)) == header_ &&
                      (!known || kept == header_.size() ||
                       std::count(known->begin(), known->end(), checksum_.value()) > 0);
  if (is_own && kept == fs::file_size(path_)) return;
  say(fmt::format("{} {}; it is kept as it was in {}.", path_.string(),
                  is_own ? "has rows from after the restart's time"
                         : "has other columns or rows than this run wrote",
                  set_aside(path_).string()));
  if (!is_own) {
    checksum_ = {};
    return write_text_file(path_, header_);
  }
  std::error_code failure;
  fs::resize_file(path_, kept, failure);
  if (failure) throw write_failure(path_, failure.message());
}

void TextSeries::append(const std::string& rows) {
  const bool is_first = std::exchange(is_fresh_, false);
  checksum_.add<char>(rows);
  ranks::on_root([&] {
    is_first || !fs::exists(path_) ? write_text_file(path_, header_ + rows)
                                   : append_to_file(path_, rows);
  });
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
  number = ranks::max(number);
  is_new_ = ranks::max(Index{ranks::is_root() && is_new_}) != 0;
  if (number > 0) path_ = numbered(path_, static_cast<int>(number));
}

bool RecordSeries::needs_creating() {
  if (is_new_ && number_of(path_) > 1) say(fmt::format("Going on in {}.", path_.string()));
  return std::exchange(is_new_, false);
}

}  // namespace keel::wind
