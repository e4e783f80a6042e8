#include "keel/lattice/flow.hpp"

#include <fmt/core.h>

#include <map>

#include "keel/output/console.hpp"

namespace keel::lattice {

void measure_flow(GaugeField& u, const FlowSettings& settings, Summary& summary) {
  const int steps = static_cast<int>(std::ceil(settings.time / settings.largest_step - 1e-9));
  std::map<std::string, std::vector<double>> columns;
  say("         t          plaquette             energy          t^2 E             charge");
  for (int done = 0;;) {
    const double time = done == 0 ? 0 : settings.time * done / steps;
    const double mean_plaquette = plaquette(u);
    const auto [energy, charge] = clover_observables(u);
    say(fmt::format("{:10.4f} {:18.14f} {:18.14f} {:14.10f} {:18.13f}", time, mean_plaquette,
                    energy, time * time * energy, charge));
    columns["flow_time"].push_back(time);
    columns["flow_plaquette"].push_back(mean_plaquette);
    columns["flow_energy"].push_back(energy);
    columns["flow_charge"].push_back(charge);
    if (done == steps) break;
    const int next = std::min(settings.measure_every, steps - done);
    wilson_flow(u, settings.time * next / steps, next);
    done += next;
  }
  for (const auto& [key, values] : columns) summary.set(key, values);
}

}  // namespace keel::lattice
