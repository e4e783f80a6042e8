// Viscosity, the diffusion of tracers and the conduction of heat, one component at a time.
#pragma once

#include "keel/flow/equations.hpp"

namespace keel::flow {

class Diffusion {
 public:
  Diffusion(Grid& grid, Equations& equations);

  void assign() { loaded_.reset(); }

  /// A bit for each component that diffuses.
  unsigned components() const { return components_; }

  /// Puts the eddy viscosity, and the diffusion term of each component of the present state, in the
  /// work space. A term is per volume of the whole cell. Collective.
  void find_terms();

  /// Puts the term of one component of any state there. With a body, its halo must be filled.
  /// Collective.
  void find_term(int component, Sheet& sheet, double progress);

  /// The next state holds a component as all else leaves it, and for the velocity, without the
  /// pressure gradient. Adds diffusion, partly implicit. Collective.
  void diffuse(int component, double dt, const Extremes& extremes, bool has_uniform_density);

 private:
  /// What the couplings of a component depend on.
  struct Kind {
    double coefficient;
    bool is_velocity;
    unsigned given_sides;

    friend bool operator==(const Kind&, const Kind&) = default;
  };

  Kind kind_of(int component) const;
  void load_faces(int component, bool needs_arrays);

  Grid& grid_;
  Equations& equations_;
  unsigned components_ = 0;
  Array<double, Fields::most_advected> coefficients_{};
  mesh::CellOperator couplings_;
  std::optional<Kind> loaded_;    ///< Whose faces the couplings hold.
  std::optional<Kind> prepared_;  ///< And whose masses, for this step.
};

}  // namespace keel::flow
