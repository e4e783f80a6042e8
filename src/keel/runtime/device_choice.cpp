#include "keel/runtime/device_choice.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <cstdlib>

#include "keel/runtime/error.hpp"

namespace keel {

DeviceChoice parse_device_choice(const std::string& word, const std::string& origin) {
  const auto is = [&](const char* name) { return strcasecmp(word.c_str(), name) == 0; };
  if (is("cpu")) return DeviceChoice::cpu;
  if (is("gpu")) return DeviceChoice::gpu;
  if (is("auto") || word.empty()) return DeviceChoice::automatic;
  throw Error(Status::bad_input, fmt::format("{} is \"{}\"", origin, word),
              "Set it to auto, cpu or gpu.");
}

DeviceChoice device_choice_of_environment() {
  const char* const setting = std::getenv("KEEL_DEVICE");
  return parse_device_choice(setting != nullptr ? setting : "", "KEEL_DEVICE");
}

}  // namespace keel
