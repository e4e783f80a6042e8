// What a run or a check starts from: the deck, the mesh, and any restart file.
#pragma once

#include "keel/driver/run_request.hpp"
#include "keel/wind/geometry.hpp"

namespace keel::wind {

/// Reading it is collective, and refuses whatever is wrong.
struct Job {
  explicit Job(const RunRequest& request);

  /// Reads the mesh and checks it against the deck. Settles the defaults that depend on it.
  Domain read_domain();

  /// The geometry of this rank, with its checks.
  Geometry checked_geometry(const Domain& domain) const;

  std::filesystem::path deck_path;
  std::string deck_text;
  std::vector<std::string> overrides;
  Settings settings;
  std::filesystem::path mesh_path;  ///< Empty for a generated mesh.
  bool is_restart = false;          ///< The mesh file is then the restart file.
  std::string run_id;               ///< See lineage.hpp. The root's counts.
};

struct Extents {
  Index points;  ///< With ghosts.
  Index elements;
  Index links;
  Index gradient_weights;
  Index patches;
};
Extents extents_of(const Domain& domain, const Geometry& geometry);

/// The device memory that a rank needs, within about a tenth.
Index device_bytes_for(const Settings& settings, const Extents& extents);

}  // namespace keel::wind
