#pragma once

#include "keel/driver/engine.hpp"

namespace keel::lattice {

/// The entry for a table of engines. It has benchmarks, and no decks.
Engine engine();

}  // namespace keel::lattice
