#include "keel/runtime/gpu_diagnosis.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>

namespace keel {
namespace {

// From the CUDA runtime's list of errors.
constexpr int stub_library = 34;
constexpr int insufficient_driver = 35;
constexpr int no_device = 100;

std::string first_word(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

}  // namespace

bool machine_has_card(const std::string& pci_vendor) {
  std::error_code no_bus;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/bus/pci/devices", no_bus)) {
    if (first_word(entry.path() / "vendor") == pci_vendor &&
        first_word(entry.path() / "class").starts_with("0x03")) {
      return true;
    }
  }
  return false;
}

std::string format_cuda_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

std::optional<Error> diagnose_driver(const DriverFacts& facts, bool gpu_demanded) {
  const auto refusal = [](const std::string& cause, const std::string& remedy) {
    return Error(Status::cannot_run, cause, remedy + " To run without a GPU, use --device cpu.");
  };
  const bool gpu_expected = gpu_demanded || facts.card_present;
  const int least_driver = facts.runtime_version >= 13000 ? 580 : 525;

  if (facts.error_code == stub_library) {
    if (!gpu_expected) return std::nullopt;
    return refusal(fmt::format("the toolkit's stub library {} was loaded in place of the driver",
                               facts.library_path),
                   "Take its folder out of LD_LIBRARY_PATH.");
  }
  if (facts.error_code == insufficient_driver && facts.driver_version == 0) {
    if (!gpu_expected) return std::nullopt;
    return refusal(facts.card_present ? "this machine has a GPU but no driver for it"
                                      : "this machine has no GPU and no GPU driver",
                   fmt::format("Run on a GPU node, with driver {} or later; a container must be "
                               "started with GPU access.",
                               least_driver));
  }
  if (facts.error_code == insufficient_driver) {
    return refusal(
        fmt::format("the driver {} is too old: it supports CUDA {}, and keel was built "
                    "with CUDA {}",
                    facts.library_path, format_cuda_version(facts.driver_version),
                    format_cuda_version(facts.runtime_version)),
        fmt::format("Install driver {} or later, or rebuild with an older toolkit.", least_driver));
  }
  if (facts.error_code == no_device || facts.error_code == 0) {
    if (!gpu_demanded) return std::nullopt;
    return refusal("the driver finds no GPU",
                   "Ask the batch system for one, and check CUDA_VISIBLE_DEVICES.");
  }
  return refusal(fmt::format("the GPU driver {} failed to start: {} (error {})", facts.library_path,
                             facts.error_text, facts.error_code),
                 "Check that nvidia-smi or rocminfo works; a driver update needs a reboot.");
}

std::optional<Error> diagnose_sharing(const std::vector<GpuPlace>& places) {
  std::map<std::pair<std::string, std::string>, std::size_t> owners;
  for (std::size_t rank = 0; rank < places.size(); ++rank) {
    const GpuPlace& place = places[rank];
    const auto [owner, is_first] = owners.try_emplace({place.host, place.uuid}, rank);
    if (is_first) continue;
    return Error(Status::cannot_run,
                 fmt::format("ranks {} and {} would share the GPU {} on {}", owner->second, rank,
                             place.uuid, place.host),
                 "Start one rank per GPU, or pass --share-gpu if sharing is what you want.");
  }
  return std::nullopt;
}

}  // namespace keel
