// Incompressible flow from IAMR's decks.
#pragma once

#include "keel/driver/engine.hpp"

namespace keel::flow {

/// Collective, on the selected device.
void run(const RunRequest& request, Summary& summary);

Engine engine();

}  // namespace keel::flow
