// Facts about the host, read from the operating system.
#pragma once

#include <filesystem>
#include <string>

#include "keel/runtime/portability.hpp"

namespace keel {

std::string host_name();
std::string host_processor();

struct Allowance {
  Index bytes;  ///< That are still free.
  Index cores;
};

/// What a batch system or a container leaves this process. Without a cap, each is the largest
/// Index.
Allowance cgroup_allowance(const std::filesystem::path& root = "/");

/// This rank's share of the memory that its node can still give, within cgroup and ulimit caps.
Index host_available_bytes();

}  // namespace keel
