#pragma once

#include <string>
#include <typeinfo>

#include "keel/runtime/portability.hpp"

namespace keel {

void add_to_profile(const std::type_info& kernel, Index bytes, double seconds);

/// A table of each kernel's time and share of the copy bandwidth, which this call measures.
std::string profile_report();

/// Bytes read plus bytes written per second by a copy much larger than the device's caches.
double measure_copy_bandwidth();

}  // namespace keel
