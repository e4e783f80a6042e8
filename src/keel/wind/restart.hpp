// Restart files, which docs/formats.md describes, and initial values from a mesh file.
#pragma once

#include "keel/wind/series.hpp"

namespace keel::wind {

/// The deck and the overrides of the run that began a restart file.
std::pair<std::string, std::vector<std::string>> deck_in_restart(const std::filesystem::path& path);

/// Refuses a mesh that is not from a sound restart file.
void check_restart_mesh(const Mesh& mesh);

/// Sets the state from a record of the restart file, which is the mesh's. Collective.
void read_restart(const OutputContext& context);

/// Whether the files of a mesh hold values of a nodal scalar.
bool has_scalar(const Mesh& mesh, const std::string& name);

/// Overwrites initial values with variables of the mesh file, and takes their time. Collective.
void read_variables_from_mesh(const OutputContext& context);

Output restart_output(const OutputContext& context);

}  // namespace keel::wind
