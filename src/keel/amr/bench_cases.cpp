#include <fmt/core.h>

#include "keel/amr/engine.hpp"
#include "keel/runtime/device.hpp"

namespace keel::amr {
namespace {

/// A periodic cube, with room for more keys of <parthenon/time> at its end.
std::string cube_deck(int cells, int block) {
  std::string mesh = "<parthenon/mesh>\n";
  std::string blocks = "<parthenon/meshblock>\n";
  for (const int axis : {1, 2, 3}) {
    mesh += fmt::format(
        "nx{0} = {1}\nx{0}min = -0.5\nx{0}max = 0.5\nix{0}_bc = periodic\nox{0}_bc = periodic\n",
        axis, cells);
    blocks += fmt::format("nx{} = {}\n", axis, block);
  }
  return mesh + blocks +
         fmt::format("<parthenon/time>\ntlim = 100\nnlim = {}\n", device().is_gpu ? 40 : 12);
}

}  // namespace

std::vector<BenchCase> bench_cases() {
  const auto add = [](const std::string& name, int cells, int block, const std::string& lines) {
    return deck_case(
        fmt::format("{}, {}^3", name, cells),
        [](const RunRequest& request, Summary& summary) { run(request, built_in_laws(), summary); },
        cube_deck(cells, block) + lines, {});
  };
  const int cells = device().is_gpu ? 256 : 128;
  const std::string advection = "<Advection>\ncfl = 0.3\nvx = 1\nvy = 1\nvz = 1\n";
  return {
      add("advection of 5 fields", 2 * cells, 32,
          "integrator = rk1\n" + advection + "profile = smooth_gaussian\nnum_vars = 5\n"),
      add("advection on 3 adaptive levels", 64, 16,
          advection + "profile = hard_sphere\nrefine_tol = 0.3\nderefine_tol = 0.03\nfill_derived "
                      "= false\n<parthenon/mesh>\nrefinement = adaptive\nnumlevel = 3\n"),
      add("Euler with PLM and HLLC", cells, 32,
          "cfl = 0.3\n<job>\nproblem_id = linear_wave\n<hydro>\neos = adiabatic\ngamma = "
          "1.4\nreconstruction = plm\nriemann = hllc\n"
          "<problem/linear_wave>\nwave_flag = 0\namp = 1e-3\n")};
}

}  // namespace keel::amr
