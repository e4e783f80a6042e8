#pragma once

#include <functional>
#include <string>
#include <typeinfo>

#include "keel/runtime/portability.hpp"

namespace keel {

void add_to_profile(const std::type_info& kernel, Index bytes, double seconds);

/// What this rank has sent, and the collective calls that it has joined, since the start.
struct Traffic {
  Index messages = 0;
  Index message_bytes = 0;
  Index collectives = 0;
};
inline Traffic traffic;

/// A table of each kernel's time and share of the copy bandwidth, which this call measures.
std::string profile_report();

/// The bytes that the launches of all ranks have said they must move, since the start. Collective.
double launched_bytes();

/// The wall time of `work` and its kernels on the slowest rank. Collective.
double seconds_of(const std::function<void()>& work);

/// The most device memory that this rank holds at any moment of `work`.
Index peak_device_bytes_during(const std::function<void()>& work);

/// Bytes read plus bytes written per second by a copy much larger than the device's caches.
double measure_copy_bandwidth();

}  // namespace keel
