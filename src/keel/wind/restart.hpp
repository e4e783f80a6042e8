// Restart files, which docs/formats.md describes.
#pragma once

#include "keel/wind/series.hpp"

namespace keel::wind {

/// The deck and the overrides of the run that began a restart file.
std::pair<std::string, std::vector<std::string>> deck_in_restart(const std::filesystem::path& path);

/// Refuses a mesh that is not from a sound restart file. Collective.
void check_restart_mesh(const MeshSlab& slab);

/// Sets the state from a record of the restart file, which is the mesh's. Collective.
void read_restart(const OutputContext& context);

Output restart_output(const OutputContext& context);

}  // namespace keel::wind
