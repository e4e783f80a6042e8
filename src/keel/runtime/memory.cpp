#include "keel/runtime/memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

Index bytes_in_use = 0;
Index peak_bytes = 0;
Index earlier_peak_bytes = 0;

std::map<std::string_view, Index>& bytes_by_name() {
  static auto* const ledger = new std::map<std::string_view, Index>;  // Outlives static buffers.
  return *ledger;
}

void account(MemoryKind kind, const char* name, Index bytes) {
  if (kind != MemoryKind::device) return;
  bytes_by_name()[name] += bytes;
  bytes_in_use += bytes;
  peak_bytes = std::max(peak_bytes, bytes_in_use);
}

std::string describe_use() {
  if (bytes_in_use == 0) return "";
  const auto largest =
      std::max_element(bytes_by_name().begin(), bytes_by_name().end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  return fmt::format("; keel holds {}, of which {} are \"{}\"", format_bytes(bytes_in_use),
                     format_bytes(largest->second), largest->first);
}

bool exceeds_limit(MemoryKind kind, Index bytes) {
  const Index limit = device_options().memory_limit;
  return kind == MemoryKind::device && limit > 0 && bytes > limit - bytes_in_use;
}

const char* memory_name() { return device().is_gpu ? "GPU memory" : "memory"; }

}  // namespace

Index device_bytes_in_use() { return bytes_in_use; }
Index peak_device_bytes() { return std::max(earlier_peak_bytes, peak_bytes); }

Index peak_device_bytes_during(const std::function<void()>& work) {
  earlier_peak_bytes = peak_device_bytes();
  peak_bytes = bytes_in_use;
  work();
  return peak_bytes;
}

Index available_device_bytes() {
  const Index limit = device_options().memory_limit;
  const Index available = backend().available_bytes();
  return limit > 0 ? std::clamp<Index>(limit - bytes_in_use, 0, available) : available;
}

void require_device_memory(Index bytes, const std::string& purpose, const std::string& remedy) {
  ranks::together([&] {
    const Index available = available_device_bytes();
    if (bytes <= available) return;
    throw Error(Status::cannot_run,
                fmt::format("{} needs {} of {} ({} bytes){}, and {} ({} bytes) are available{}",
                            purpose, format_bytes(bytes), memory_name(), bytes,
                            ranks::size() > 1 ? fmt::format(" on rank {}", ranks::rank()) : "",
                            format_bytes(available), available,
                            bytes_in_use > 1 << 20 ? describe_use() + ", already" : ""),
                remedy);
  });
}

Allocation::Allocation(MemoryKind kind, const char* name, Index bytes)
    : kind_(kind),
      name_(name),
      data_(exceeds_limit(kind, bytes) ? nullptr : backend().allocate(kind, bytes)),
      bytes_(bytes) {
  if (data_ == nullptr) {
    const std::string cause =
        kind == MemoryKind::device
            ? fmt::format("out of {}: \"{}\" needs {}, and {} are available{}", memory_name(), name,
                          format_bytes(bytes), format_bytes(available_device_bytes()),
                          describe_use())
            : fmt::format("out of host memory: \"{}\" needs {}", name, format_bytes(bytes));
    throw Error(Status::cannot_run, cause, "Use more ranks or a smaller problem.");
  }
  account(kind, name, bytes);
}

Allocation::~Allocation() {
  if (data_ == nullptr) return;
  backend().release(kind_, data_);
  account(kind_, name_, -bytes_);
}

void Allocation::swap(Allocation& other) noexcept {
  std::swap(kind_, other.kind_);
  std::swap(name_, other.name_);
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
}

}  // namespace keel
