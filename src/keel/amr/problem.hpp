// All that the engine needs to know of a law and of the problem that a deck poses with it.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "keel/amr/law_kernels.hpp"
#include "keel/input/keys.hpp"
#include "keel/mesh/block_stream.hpp"

namespace keel::amr {

/// A named array in dumps: some of the evolved components, or values derived from them on output.
struct Field {
  /// Computes a cell's components from its evolved ones, which it may overwrite.
  using Derive = std::function<void(std::span<double> evolved, std::span<double> out)>;

  std::string name;
  int components = 1;
  std::vector<std::string> labels;  ///< Of the components; without them, they are numbered.
  int first_evolved = -1;
  Derive derive;
  bool is_primitive = false;  ///< It holds the law's primitive variables.
  bool has_component_axis = true;
  bool is_sparse = false;  ///< Parthenon lists it as such, and puts it in checkpoints.

  bool is_evolved() const { return first_evolved >= 0; }
  std::string component_name(int component) const;
};

/// The present state, for a problem's measurements. All of them are collective.
struct Solution {
  const mesh::Mesh& mesh;
  mesh::BlockField& field;
  mesh::Halo& halo;
  mesh::BlockStream& stream;
  Index cycle;
};

/// Sets the conserved components of the cell at a position. Each thread calls its own copy.
using Profile = std::function<void(const Real3& position, std::span<double> cell)>;

struct Problem {
  std::string package;  ///< The name by which a history file may ask for this law's columns.
  std::shared_ptr<const LawKernels> kernels;
  mesh::Components components;
  int scalars = 0;
  std::vector<Field> fields;
  std::vector<std::pair<std::string, double>> parameters;  ///< That readers of dumps need.
  Profile initial;
  std::string admissible_states = "admissible";
  std::string remedy = "Lower cfl.";  ///< For a step that leaves a cell unsound.

  Reconstruction reconstruction = Reconstruction::constant;
  bool corrects_to_first_order = false;
  bool has_floors = false;
  double cfl = 1;
  double largest_dt = infinity;
  double time_unit = 1;  ///< Of the deck's `tlim`.
  /// A step size that depends on the mesh alone.
  std::function<double(const mesh::Tree&)> dt_of_mesh;

  std::vector<Criterion> criteria;
  std::vector<std::string> history_names;
  std::function<std::vector<double>(const Solution&)> history;
  /// Writes what the deck asks for at the end of the run, into the given folder.
  std::function<void(const Solution&, const std::filesystem::path&)> conclude;

  template <class L>
  void set_law(const L& law, int passive_scalars) {
    kernels = kernels_for(law);
    scalars = passive_scalars;
    components = {L::size + scalars, L::first_vector, L::vector_size};
  }
};

/// A law that decks can choose, by having a block of its name.
struct LawReader {
  std::string block;
  std::function<Problem(Keys&, const mesh::Geometry&, int ghost_cells)> read;
};

inline constexpr int most_components = 4096;

Reconstruction read_reconstruction(Section& section, const std::optional<std::string>& fallback);
bool read_first_order_correction(Section& section);

/// The field of the primitive variables.
Field primitive_field(const Problem& problem, const std::string& name,
                      std::vector<std::string> labels);

/// Reads <initial>, which has a formula for each primitive variable. Empty if the block is absent.
/// Variables other than `needed` default to 0.
Profile read_formulas(Keys& keys, const Problem& problem, const std::vector<std::string>& names,
                      const std::vector<std::string>& needed);

Problem read_advection(Keys& keys, const mesh::Geometry& geometry, int ghost_cells);
Problem read_burgers(Keys& keys, const mesh::Geometry& geometry, int ghost_cells);
Problem read_euler(Keys& keys, const mesh::Geometry& geometry, int ghost_cells);

inline std::vector<LawReader> built_in_laws() {
  return {{"Advection", read_advection}, {"burgers", read_burgers}, {"hydro", read_euler}};
}

}  // namespace keel::amr
