// Flows that a test steps and looks into.
#pragma once

#include <fmt/core.h>

#include "flow/decks.hpp"
#include "keel/flow/layout.hpp"
#include "keel/flow/solver.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::test {

class Flow {
 public:
  explicit Flow(flow::Settings settings)
      : settings_(std::move(settings)),
        solver_(settings_, flow::choose_block_size(settings_, ranks::size())) {
    solver_.start();
  }

  /// The periodic unit box of flow_settings(), changed by `lines`.
  Flow(int dimensions, const std::string& lines) : Flow(flow_settings(dimensions, lines)) {}

  static flow::Settings example(const std::string& name,
                                const std::vector<std::string>& overrides) {
    return flow::read_job({.deck = source_path("examples/flow") / name, .overrides = overrides}, {})
        .settings;
  }

  flow::Solver* operator->() { return &solver_; }
  const flow::Settings& settings() const { return settings_; }
  double time() const { return solver_.clock().time; }

  void take_steps(int steps) {
    for (int step = 0; step < steps; ++step) solver_.step(HUGE_VAL);
  }

  void run_to(double end, const std::function<void()>& after_each_step = [] {}) {
    while (time() < end) {
      solver_.step(end);
      after_each_step();
    }
  }

  /// The advected components at a point, and then the pressure.
  std::vector<double> at(const Real3& point) {
    return sampler_.probe(solver_.quantities(), {point});
  }

  double iterations(const std::string& solve) {
    const flow::SolveCount count = solver_.stepper().equations().counts().at(solve);
    return static_cast<double>(count.iterations) / static_cast<double>(count.solves);
  }

  struct Difference {
    double root_mean_square = 0;
    double largest = 0;
  };

  /// From a function of the cells' centres, over the fluid of one rank.
  Difference difference(flow::Quantity quantity, const std::function<double(const Real3&)>& exact) {
    const mesh::Geometry& geometry = solver_.grid().geometry();
    const Index cells = geometry.cells_per_block();
    std::vector<double> values(2 * cells);
    Difference result;
    double volume = 0;
    for (int block = 0; block < solver_.grid().blocks(); ++block) {
      sampler_.sample(solver_.quantities(), {&block, 1}, {quantity, flow::Quantity::vfrac}, values);
      const mesh::Location& location = solver_.grid().mesh().location(block);
      Index i = 0;
      for_each_cell(geometry.interior(), [&](const Int3& cell) {
        Real3 centre{};
        for (int d = 0; d < 3; ++d) centre[d] = geometry.centre(location, d, cell[d]);
        const double weight = values[cells + i] * geometry.cell_volume(location.level);
        const double error = std::abs(values[i++] - exact(centre));
        if (weight == 0) return;
        volume += weight;
        result.root_mean_square += weight * error * error;
        result.largest = std::max(result.largest, error);
      });
    }
    result.root_mean_square = std::sqrt(result.root_mean_square / volume);
    return result;
  }

  double largest_difference(flow::Quantity quantity, double value) {
    return difference(quantity, [=](const Real3&) { return value; }).largest;
  }

 private:
  flow::Settings settings_;
  flow::Solver solver_;
  flow::Sampler sampler_{solver_.grid()};
};

inline std::string cells_line(int cells) {
  return fmt::format("amr.n_cell = {0} {0} {0}\n", cells);
}

/// Refines a box in the middle of the unit domain once.
inline const std::string refined_middle = R"(amr.max_level = 1
amr.refinement_indicators = middle
amr.middle.in_box_lo = 0.33 0.33 0.33
amr.middle.in_box_hi = 0.42 0.67 0.42
)";

inline const std::string closed_box = R"(geometry.is_periodic = 0 0 0
ns.lo_bc = 5 4 5
ns.hi_bc = 4 5 4
)";

inline const std::string ball = R"(eb2.geom_type = sphere
eb2.sphere_center = 0.47 0.41 0.52
eb2.sphere_radius = 0.17
eb2.sphere_has_fluid_inside = 0
)";

}  // namespace keel::test
