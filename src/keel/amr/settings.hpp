#pragma once

#include <string>
#include <vector>

#include "keel/amr/problem.hpp"
#include "keel/driver/driver.hpp"

namespace keel::amr {

struct MeshSettings {
  mesh::Geometry geometry;
  std::vector<mesh::Region> regions;
  bool is_adaptive = false;
  int finest_level = 0;  ///< That an adaptive mesh may reach.
  int derefine_count = 10;
  int ghost_cells = 2;

  bool has_levels() const { return !regions.empty() || (is_adaptive && finest_level > 0); }
};

enum class Integrator { rk1, rk2, rk3, vl2 };

struct TimeSettings {
  Integrator integrator = Integrator::rk2;
  StepRules rules;
  Clock start;
  RunLimits limits;
};

struct OutputSettings {
  enum class Kind { dump, checkpoint, history };

  Kind kind;
  std::string block;  ///< In the deck; empty for the checkpoint that keel adds.
  std::string id;
  Schedule schedule;
  std::vector<int> fields;  ///< Of the problem's, in the order of their names.
  int ghost_cells = 0;
  bool is_single_precision = false;
  int compression = 0;
  bool has_xdmf = true;
  std::string number_format;
  bool has_law_columns = true;
};

/// A deck, read and checked.
struct Settings {
  std::string stem;
  MeshSettings mesh;
  TimeSettings time;
  Problem problem;
  std::vector<OutputSettings> outputs;
  std::vector<std::string> notes;  ///< On what the deck asks for and will not get.

  /// The halo that stages and refinement criteria need.
  mesh::HaloShape halo_shape() const;

  /// 0 unless some dump has ghost zones.
  int dumped_ghost_cells() const;
  mesh::HaloShape dump_halo_shape() const {
    return {problem.components, dumped_ghost_cells(), true};
  }

  int deepest_halo() const { return max(halo_shape().depth, dumped_ghost_cells()); }
};

/// A halo must not reach past the finer blocks that touch its own.
inline bool can_be_refined(int block_size, int halo_depth) {
  return block_size % 2 == 0 && block_size >= 2 * halo_depth;
}

/// Declares and reads every key. What is wrong is left in `keys`. A restart passes its time.
Settings read_settings(Keys& keys, const LawReader& law, std::optional<double> restart_time = {});

MeshSettings read_mesh_settings(Keys& keys);
std::vector<OutputSettings> read_output_settings(Keys& keys, Settings& settings);

}  // namespace keel::amr
