// Initial values from the variables of a mesh file. All of it is collective.
#pragma once

#include "keel/wind/series.hpp"

namespace keel::wind {

/// Whether the files of a mesh hold values of a nodal scalar.
bool has_scalar(const MeshSlab& slab, const std::string& name, std::optional<double> time);

/// Overwrites initial values with variables of the mesh file, and takes their time.
void read_variables_from_mesh(const OutputContext& context);

}  // namespace keel::wind
