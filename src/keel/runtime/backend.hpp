// What the rest of the runtime needs from a CPU or a GPU. Engines use device.hpp and memory.hpp.
#pragma once

#include <functional>
#include <memory>

#include "keel/runtime/device.hpp"
#include "keel/runtime/portability.hpp"

namespace keel {

enum class MemoryKind {
  device,
  staging,  ///< Host memory that the device copies to and from at full speed.
};

/// One ordered queue of copies and kernels.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual Index available_bytes() const = 0;

  /// Null when the memory is exhausted.
  virtual void* allocate(MemoryKind kind, Index bytes) = 0;
  virtual void release(MemoryKind kind, void* memory) noexcept = 0;

  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void zero(void* memory, Index bytes) = 0;
  virtual void wait() = 0;

  /// Runs `work`, waits for what it queued, and returns the seconds that the device spent.
  virtual double time(const std::function<void()>& work) = 0;

  /// Returns a function that queues again what `work` queues, without running `work` now.
  virtual std::function<void()> record(const std::function<void()>& work) = 0;
};

/// The selected device's back end. The first call selects the default if none was selected.
Backend& backend();

std::unique_ptr<Backend> open_cpu();

/// Null if the machine has no GPU and none was demanded. A GPU that cannot be used is an Error.
std::unique_ptr<Backend> open_gpu(const DeviceOptions& options);

}  // namespace keel
