#include "keel/wind/series.hpp"

#include <fmt/format.h>

namespace keel::wind {
namespace {

namespace fs = std::filesystem;

bool can_continue(const fs::path& path, const std::string& layout, const std::string& time_variable,
                  double start) {
  try {
    if (!start_of_file(path, 3).starts_with("CDF")) return false;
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

OutputFolder::OutputFolder(fs::path folder, const Job& job, const Mesh& mesh)
    : folder_(std::move(folder)),
      is_restart_(job.is_restart),
      inputs_{job.deck_path, job.settings.mesh} {
  for (const Mesh::Source& source : mesh.sources) inputs_.push_back(source.path);
}

fs::path OutputFolder::claim(const std::string& name, bool may_be_restart_file) {
  fs::path path = (folder_ / name).lexically_normal();
  if (!claimed_.insert(path).second) {
    throw Error(Status::bad_input, fmt::format("two outputs of the deck are both named {}", name),
                "Give each a name of its own.");
  }
  ranks::on_root([&] {
    std::error_code failure;  // The next call reports it.
    fs::create_directories(path.parent_path(), failure);
    check_output(path, may_be_restart_file && is_restart_ ? std::vector{inputs_[0]} : inputs_);
  });
  return path;
}

TextSeries::TextSeries(OutputFolder& folder, const std::string& name, std::string header)
    : path_(folder.claim(name)), header_(std::move(header)), is_fresh_(!folder.is_restart()) {}

void TextSeries::append(const std::string& rows) {
  const bool is_first = std::exchange(is_fresh_, false);
  ranks::on_root([&] {
    is_first || !fs::exists(path_) ? write_text_file(path_, header_ + rows)
                                   : append_to_file(path_, rows);
  });
}

RecordSeries::RecordSeries(fs::path path, std::string layout, const std::string& time_variable,
                           std::optional<double> start)
    : path_(std::move(path)), layout_(std::move(layout)) {
  if (!start) return;
  const auto numbered = [&](Index n) {
    return n == 1 ? path_ : fs::path(fmt::format("{}-s{:04}", path_.string(), n));
  };
  Index number = 0;
  ranks::on_root([&] {
    while (fs::exists(numbered(number + 1))) ++number;
    is_new_ = number == 0 || !can_continue(numbered(number), layout_, time_variable, *start);
    if (is_new_) ++number;
  });
  path_ = numbered(ranks::max(number));
}

std::string fingerprint_of(const Mesh& mesh) {
  Checksum sum;
  for (const Vec3& position : mesh.coordinates)
    sum.add<double>(std::array{position.x, position.y, position.z});
  for (const Block& block : mesh.blocks) sum.add<int>(block.nodes);
  return fmt::format("{:.0f}", sum.value());
}

}  // namespace keel::wind
