#include <fmt/core.h>

#include "keel/flow/engine.hpp"
#include "keel/runtime/device.hpp"

namespace keel::flow {
namespace {

constexpr const char* common_keys = R"(amr.plot_files_output = 0
amr.checkpoint_files_output = 0
ns.scal_diff_coefs = 0
ns.init_iter = 1
)";

constexpr const char* vortex_keys = R"(keel.dim = 3
max_step = 4
amr.max_level = 0
geometry.prob_hi = 1 1 1
geometry.is_periodic = 1 1 1
ns.cfl = 0.7
ns.vel_visc_coef = 1e-4
prob.probtype = 11
prob.velocity_factor = 1
)";

constexpr const char* cylinder_keys = R"(keel.dim = 2
geometry.prob_hi = 16 8
geometry.is_periodic = 0 1
xlo.type = mass_inflow
xlo.velocity = 1 0
xhi.type = pressure_outflow
eb2.geom_type = sphere
eb2.sphere_center = 4 4
eb2.sphere_radius = 0.51
amr.refinement_indicators = wake
amr.wake.vorticity_greater = 1
ns.cfl = 0.45
ns.vel_visc_coef = 0.005
prob.probtype = 4
prob.velocity_ic = 1 0
)";

}  // namespace

std::vector<BenchCase> bench_cases() {
  const auto add = [](const std::string& name, const char* keys, const std::string& overrides) {
    return deck_case(name, run, std::string(common_keys) + keys, {overrides});
  };
  const int cube = device().is_gpu ? 256 : 64;
  const int height = device().is_gpu ? 1024 : 256;
  return {add(fmt::format("Taylor-Green vortex, {}^3", cube), vortex_keys,
              fmt::format("amr.n_cell={0} {0} {0}", cube)),
          add(fmt::format("cylinder, {} x {}", 2 * height, height), cylinder_keys,
              fmt::format("max_step=6 amr.max_level=0 amr.n_cell={} {}", 2 * height, height)),
          add("cylinder on 2 levels, 128 x 64", cylinder_keys,
              "max_step=20 amr.max_level=1 amr.n_cell=128 64")};
}

}  // namespace keel::flow
