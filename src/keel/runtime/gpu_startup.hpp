#pragma once

#include <optional>

#include "keel/runtime/device.hpp"

namespace keel::gpu {

/// Binds this rank to a GPU and proves that the driver, the architecture and every kernel will do.
/// Returns nothing if the machine has no GPU and none was demanded. Collective.
std::optional<DeviceInfo> start(const DeviceOptions& options);

}  // namespace keel::gpu
