#pragma once

#include "keel/driver/engine.hpp"

namespace keel::spectral {

/// The entry for a table of engines. It claims every netCDF file, and so should come last.
Engine engine();

}  // namespace keel::spectral
