#include "keel/output/step_table.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <utility>

#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

/// The bytes of the heading and of the whole rows up to a step.
Index bytes_up_to(const std::filesystem::path& path, const std::string& heading, Index last_step) {
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line) || line + '\n' != heading) {
    throw Error(Status::bad_input,
                fmt::format("{} has other columns than this run would add to it", path.string()),
                "Move it away, or name another file.");
  }
  Index bytes = std::ssize(heading);
  while (std::getline(file, line) && !file.eof()) {
    Index step = 0;
    std::from_chars(line.data(), line.data() + line.size(), step);
    if (step > last_step) break;
    bytes += std::ssize(line) + 1;
  }
  return bytes;
}

}  // namespace

StepTable::StepTable(std::filesystem::path path, const std::vector<std::string>& columns,
                     std::optional<Index> restart_step)
    : path_(std::move(path)) {
  const std::string heading = fmt::format("step,time,{}\n", fmt::join(columns, ","));
  ranks::on_root([&] {
    if (!restart_step || !std::filesystem::exists(path_)) return write_text_file(path_, heading);
    std::filesystem::resize_file(path_, bytes_up_to(path_, heading, *restart_step));
  });
}

StepTable::~StepTable() {
  try {
    write_rows();
  } catch (...) {  // NOLINT(bugprone-empty-catch): an error is on its way already.
  }
}

void StepTable::add(Index step, double time, const std::vector<double>& values) {
  ranks::on_root([&] {
    rows_ += fmt::format("{},{},{}\n", step, time, fmt::join(values, ","));
    if (since_flush_.seconds() > 1) write_rows();
  });
}

void StepTable::flush() {
  ranks::on_root([&] { write_rows(); });
}

void StepTable::write_rows() {
  if (!rows_.empty()) append_to_file(path_, std::exchange(rows_, ""));
  since_flush_ = {};
}

}  // namespace keel
