#pragma once

#include <string>

#include "keel/runtime/device.hpp"

namespace keel {

/// Reads auto, cpu or gpu, in any letter case. `origin` names the option in the Error.
DeviceChoice parse_device_choice(const std::string& word, const std::string& origin);

/// What KEEL_DEVICE asks for.
DeviceChoice device_choice_of_environment();

}  // namespace keel
