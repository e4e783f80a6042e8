#include "keel/wind/lineage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "keel/runtime/error.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/numbered_files.hpp"

namespace keel::wind {
namespace {

std::string id_in(const ExodusReader& reader) {
  return reader.file().text(Netcdf::global, run_attribute);
}

std::string origin_of(const std::string& id) { return id.substr(0, id.find('.')); }

}  // namespace

std::string fresh_run_id() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}", source(), source());
}

std::string resumed_run_id(const std::filesystem::path& restart, std::optional<double> time) {
  const ExodusReader reader(restart);
  const std::vector<double> times = reader.times();
  const bool is_latest = nearest_record(times, time) == std::ssize(times) - 1 &&
                         latest_restart_file(restart) == restart;
  return is_latest ? id_in(reader) : origin_of(id_in(reader)) + "." + fresh_run_id();
}

std::filesystem::path latest_restart_file(const std::filesystem::path& restart) {
  const std::string origin = origin_of(id_in(ExodusReader(restart)));
  const auto files = numbered_files(restart);
  for (auto file = files.rbegin(); file != files.rend() && file->first > number_of(restart);
       ++file) {
    try {
      const ExodusReader later(file->second);
      if (origin_of(id_in(later)) == origin && !later.times().empty()) return file->second;
    } catch (const Error& error) {
      throw Error::verbatim(
          error.status(),
          fmt::format("{}\n  It may hold a later state than {}. To do without it, move it away.",
                      error.what(), restart.string()));
    }
  }
  return restart;
}

Index nearest_record(const std::vector<double>& times, std::optional<double> wanted) {
  if (!wanted) return std::ssize(times) - 1;
  return std::min_element(
             times.begin(), times.end(),
             [&](double a, double b) { return std::abs(a - *wanted) < std::abs(b - *wanted); }) -
         times.begin();
}

}  // namespace keel::wind
