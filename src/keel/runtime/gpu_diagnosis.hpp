// Why a GPU cannot be used, worked out from plain facts so that it needs no GPU to test.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "keel/runtime/error.hpp"

namespace keel {

inline constexpr const char* nvidia_pci_vendor = "0x10de";

/// Whether a display or compute card of this vendor is on the PCI bus, with or without a driver.
bool machine_has_card(const std::string& pci_vendor);

/// What counting the devices gave. Versions are CUDA's: 1000 * major + 10 * minor.
struct DriverFacts {
  int error_code = 0;
  std::string error_text;
  int driver_version = 0;  ///< 0 when no driver is installed.
  int runtime_version = 0;
  std::string library_path;
  bool card_present = false;
};

/// Such as "13.0".
std::string format_cuda_version(int version);

/// The reason that no device was found; nothing if the machine simply has none and none is needed.
std::optional<Error> diagnose_driver(const DriverFacts& facts, bool gpu_demanded);

struct GpuPlace {
  std::string host;
  std::string uuid;
};

/// The reason to refuse when two ranks, listed in order, were given the same card.
std::optional<Error> diagnose_sharing(const std::vector<GpuPlace>& places);

}  // namespace keel
