#include "keel/runtime/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>
#include <vector>

#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel {
namespace {

constexpr Index unlimited = std::numeric_limits<Index>::max();

/// The rest of the first line of a file that starts with `label`.
std::string labelled(const std::filesystem::path& file, const std::string& label) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return "";
}

Index number_in(const std::filesystem::path& file, const std::string& label = "") {
  return std::strtoll(labelled(file, label).c_str(), nullptr, 10);
}

/// The folders of this process's control groups and their parents, in version 1 or 2.
std::vector<std::filesystem::path> control_groups(const std::filesystem::path& root) {
  std::vector<std::filesystem::path> folders;
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  for (std::string own;
       std::getline(std::getline(std::getline(lines, number, ':'), controllers, ':'), own);) {
    for (auto group = std::filesystem::path(own).relative_path();; group = group.parent_path()) {
      folders.push_back(root / "sys/fs/cgroup" / controllers / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

Index address_space_room() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<Index>(limit.rlim_cur) - 1024 * number_in("/proc/self/status", "VmSize:");
}

}  // namespace

Allowance cgroup_allowance(const std::filesystem::path& root) {
  Allowance least{unlimited, unlimited};
  for (const std::filesystem::path& group : control_groups(root)) {
    for (const auto& [file, used] :
         {std::pair{"memory.max", "anon "}, {"memory.limit_in_bytes", "total_rss "}}) {
      if (const Index cap = number_in(group / file); cap > 0)
        least.bytes = std::min(least.bytes, cap - number_in(group / "memory.stat", used));
    }
    Index quota = number_in(group / "cpu.cfs_quota_us");
    Index period = number_in(group / "cpu.cfs_period_us");
    std::ifstream(group / "cpu.max") >> quota >> period;
    if (quota > 0 && period > 0) least.cores = std::min(least.cores, ceil_div(quota, period));
  }
  return least;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string host_processor() {
  const std::string name = labelled("/proc/cpuinfo", "model name\t: ");
  return name.empty() ? "processor" : name;
}

Index host_available_bytes() {
  const Index node =
      std::min(1024 * number_in("/proc/meminfo", "MemAvailable:"), cgroup_allowance().bytes);
  return std::max<Index>(0, std::min(node / ranks::node_size(), address_space_room()));
}

}  // namespace keel
