#include "keel/flow/fields.hpp"

#include <algorithm>
#include <utility>

namespace keel::flow {

Fields::Fields(const Settings& settings)
    : dimensions(settings.domain.dimensions),
      density(dimensions),
      advects_momentum(settings.method.advects_momentum) {
  const Physics& physics = settings.physics;
  const auto take = [](int& next, int components) {
    return std::exchange(next, next + components);
  };
  conserved = (1U << density) | (advects_momentum ? (1U << dimensions) - 1 : 0);
  count = density + 1;
  for (const Tracer& tracer : physics.tracers) {
    conserved |= (tracer.is_conservative ? 1U : 0U) << take(count, 1);
  }
  if (physics.has_temperature) temperature = take(count, 1);
  advected = count;
  pressure_gradient = take(count, dimensions);
  if (physics.has_temperature) expansion = take(count, 2);
  if (settings.output.average_interval > 0) averages = take(count, 2 * dimensions);

  work_count = advected;
  carrier = take(work_count, dimensions);
  if (physics.les_model != LesModel::none) eddy_viscosity = take(work_count, 1);
  if (physics.has_temperature) mid_expansion = take(work_count, 1);
}

std::vector<Quantity> Fields::quantities() const {
  std::vector<Quantity> all;
  const auto add = [&](Quantity first, int components) {
    for (int i = 0; i < components; ++i) all.push_back(Quantity{static_cast<int>(first) + i});
  };
  add(Quantity::x_velocity, dimensions);
  add(Quantity::density, (temperature == absent ? advected : temperature) - density);
  if (temperature != absent) add(Quantity::temp, 1);
  add(Quantity::gradpx, dimensions);
  if (expansion != absent) add(Quantity::divu, 2);
  if (averages != absent) {
    add(Quantity::x_vel_average, dimensions);
    add(Quantity::x_vel_rms, dimensions);
  }
  return all;
}

int Fields::component_of(Quantity quantity) const {
  const std::vector<Quantity> all = quantities();
  const auto found = std::find(all.begin(), all.end(), quantity);
  return found == all.end() ? absent : static_cast<int>(found - all.begin());
}

}  // namespace keel::flow
