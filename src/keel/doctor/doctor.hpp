// What `keel doctor` does.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "keel/output/summary.hpp"
#include "keel/runtime/device.hpp"
#include "keel/runtime/error.hpp"

namespace keel::doctor {

/// Prints the facts of this machine and build, opens the device, measures its bandwidth and, with
/// several ranks, tries one exchange. Each step is announced first, in case it crashes. Collective.
void examine_machine(const DeviceOptions& options, Summary& summary);

/// Prints the GPU code in a program and its libraries, and judges it against the architecture
/// `gpu`, unless that is empty. Returns the reason if the program would not run.
std::optional<Error> examine_binary(const std::filesystem::path& path, const std::string& gpu,
                                    Summary& summary);

}  // namespace keel::doctor
