// Facts about the host, read from the operating system.
#pragma once

#include <string>

#include "keel/runtime/portability.hpp"

namespace keel {

std::string host_name();
std::string host_processor();

/// This rank's share of the memory that its node can still give, within cgroup and ulimit caps.
Index host_available_bytes();

}  // namespace keel
