// The shallow-water equations over a tilted plane, with refinement, GPU, MPI, output and restart.
#include <array>

#include "keel/amr/compile_law.hpp"
#include "keel/cli/own_program.hpp"

struct ShallowWater : keel::amr::Law<3> {
  static constexpr const char* block = "shallow_water";
  static constexpr std::array conserved_names{"depth", "discharge_1", "discharge_2"};
  static constexpr std::array primitive_names{"depth", "velocity_1", "velocity_2"};
  static constexpr int first_vector = 1;
  static constexpr int vector_size = 2;

  double gravity;
  double slope;

  static ShallowWater read(keel::Section& keys) {
    return {.gravity = keys.real("gravity", 9.81, "The acceleration.", keel::Range::above(0)),
            .slope = keys.real("slope", 0, "How much the bed falls per unit of x.")};
  }

  template <class Real>
  KEEL_INLINE State<Real> primitive(const State<Real>& u) const {
    return {u[0], u[1] / u[0], u[2] / u[0]};
  }

  template <class Real>
  KEEL_INLINE State<Real> conserved(const State<Real>& w) const {
    return {w[0], w[0] * w[1], w[0] * w[2]};
  }

  template <class Real>
  KEEL_INLINE auto admissible(const State<Real>& w) const {
    return w[0] > 0;
  }

  /// Along x. keel turns the velocity so that this serves every axis.
  template <class Real>
  KEEL_INLINE State<Real> physical_flux(const State<Real>& w, int /*axis*/) const {
    const Real discharge = w[0] * w[1];
    return {discharge, discharge * w[1] + 0.5 * gravity * w[0] * w[0], discharge * w[2]};
  }

  template <class Real>
  KEEL_INLINE Real speed(const State<Real>& w, int axis) const {
    using keel::abs, keel::sqrt;
    return abs(axis == 0 ? w[1] : w[2]) + sqrt(gravity * w[0]);
  }

  template <class Real>
  KEEL_INLINE State<Real> source(const State<Real>& w, const keel::Array<Real, 3>& /*position*/,
                                 double /*time*/) const {
    return {0, gravity * slope * w[0], 0};
  }
};

KEEL_LAUNCHES int main(int argc, char** argv) {
  return keel::cli::run_own_program(keel::amr::own_law<ShallowWater>(), argc, argv);
}
