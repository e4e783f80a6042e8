#include "keel/runtime/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <limits>

#include "keel/runtime/ranks.hpp"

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

/// The least room under this process's control group and its parents, as batch systems set them.
Index cgroup_room() {
  Index room = unlimited;
  const std::filesystem::path own = labelled("/proc/self/cgroup", "0::");
  for (auto group = own.relative_path();; group = group.parent_path()) {
    const auto folder = "/sys/fs/cgroup" / group;
    if (const Index cap = number_in(folder / "memory.max"); cap > 0) {
      room = std::min(room, cap - number_in(folder / "memory.stat", "anon "));
    }
    if (group.empty()) return room;
  }
}

Index address_space_room() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  return static_cast<Index>(limit.rlim_cur) - 1024 * number_in("/proc/self/status", "VmSize:");
}

}  // namespace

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
  const Index node = std::min(1024 * number_in("/proc/meminfo", "MemAvailable:"), cgroup_room());
  return std::max<Index>(0, std::min(node / ranks::node_size(), address_space_room()));
}

}  // namespace keel
