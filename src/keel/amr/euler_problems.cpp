#include "keel/amr/euler_problems.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "keel/amr/plane_wave.hpp"
#include "keel/amr/profiles.hpp"

namespace keel::amr {
namespace {

using std::numbers::pi;
using Gas = Euler::State<double>;

/// Gives the primitive or the conserved state at a position.
using GasProfile = std::function<Gas(const Real3&)>;

GasProfile read_sod(Section section) {
  const auto side = [&](const std::string& suffix, const std::string& where, double density,
                        double pressure) {
    return Gas{
        section.real("rho" + suffix, density, "The density on the " + where + ".", Range::above(0)),
        section.real("u" + suffix, 0, "The velocity on the " + where + "."), 0, 0,
        section.real("pres" + suffix, pressure, "The pressure on the " + where + ".",
                     Range::above(0))};
  };
  const Gas left = side("_l", "left", 1, 1);
  const Gas right = side("_r", "right", 0.125, 0.1);
  const double jump = section.real("x_discont", 0.5, "Where the states meet.");
  return [=](const Real3& x) { return x[0] < jump ? left : right; };
}

GasProfile read_blast(Section section) {
  const double outer =
      section.real("radius_outer", required, "Where the blast ends.", Range::above(0));
  double inner = section.real("radius_inner", infinity,
                              "Where a log-linear ramp to the ambient gas starts.", {.least = 0});
  inner = std::min(inner, outer);
  const double pressure =
      section.real("pressure_ambient", 1, "The pressure outside.", Range::above(0));
  const double density =
      section.real("density_ambient", 1, "The density outside.", Range::above(0));
  const double pressure_ratio = section.real(
      "pressure_ratio", required, "The pressure inside over that outside.", Range::above(0));
  const double density_ratio =
      section.real("density_ratio", 1, "The density inside over that outside.", Range::above(0));
  const Real3 centre{section.real("x1_0", 0, "The centre's x."),
                     section.real("x2_0", 0, "The centre's y."),
                     section.real("x3_0", 0, "The centre's z.")};
  section.refuse("input_image", "a blast shaped by an image");
  return [=](const Real3& x) {
    // Adding the squares in order of size keeps the blast the same along every axis.
    Real3 squares{};
    for (int d = 0; d < 3; ++d) squares[d] = (x[d] - centre[d]) * (x[d] - centre[d]);
    std::sort(squares.begin(), squares.end());
    const double r = std::sqrt(squares[0] + squares[1] + squares[2]);
    if (r >= outer) return Gas{density, 0, 0, 0, pressure};
    const double share = r < inner ? 1 : (outer - r) / (outer - inner);
    return Gas{density * std::pow(density_ratio, share), 0, 0, 0,
               pressure * std::pow(pressure_ratio, share)};
  };
}

GasProfile read_shear_layer(Section section) {
  const Index kind = section.integer(
      "iprob", required,
      "2: one layer; 3: two, of unequal density; 4: Lecoanet's; 5: two, of a given width.", {2, 5});
  const double flow = section.real("vflow", required, "The speed of the shear.");
  const double amplitude = section.real("amp", required, "The size of the perturbation.");
  const double contrast = section.real(
      "drho_rho0", 0, "For 4: the relative density of the middle layer, less 1.", Range::above(-1));
  const double boost = section.real("vboost", 0, "For 4: a uniform velocity along x.");
  Section fifth = section.needed_if(kind == 5);
  const double width =
      fifth.real("a", required, "For 5: the width of the layers.", Range::above(0));
  const double spread =
      fifth.real("sigma", required, "For 5: the width of the perturbation.", Range::above(0));
  const double ratio =
      fifth.real("drat", required, "For 5: the density of the middle layer.", Range::above(0));
  return [=](const Real3& position) {
    const double x = position[0];
    const double y = position[1];
    const auto bell = [](double distance, double sigma) {
      return std::exp(-distance * distance / (sigma * sigma));
    };
    if (kind == 2) {
      return Gas{1, flow * std::tanh(y / 0.02), amplitude * std::cos(2 * pi * x) * bell(y, 0.2), 0,
                 1};
    }
    if (kind == 3) {
      const double step = std::tanh((std::abs(y) - 0.5) / 0.01);
      const double kick = amplitude * flow * std::sin(2 * pi * x) * bell(std::abs(y) - 0.5, 0.1);
      return Gas{0.505 + 0.495 * step, flow * step, y < 0 ? -kick : kick, 0, 1};
    }
    if (kind == 4) {
      const double band = std::tanh((y + 0.5) / 0.05) - std::tanh((y - 0.5) / 0.05);
      // Averaged with its image half a period away, the sine has the flow's symmetry to the bit.
      const double sine =
          0.5 * (std::sin(2 * pi * x) - std::sin(2 * pi * (x > 0 ? x - 0.5 : x + 0.5)));
      return Gas{1 + 0.5 * contrast * band, flow * (band - 1) + boost,
                 -amplitude * sine * (bell(y + 0.5, 0.2) + bell(y - 0.5, 0.2)), 0, 10};
    }
    const double outside = 0.5 * (1 + std::tanh((std::abs(y) - 0.25) / width));
    return Gas{outside + (1 - outside) * ratio, flow * (outside - 0.5),
               amplitude * std::cos(4 * pi * x) * bell(std::abs(y) - 0.25, spread), 0, 2.5};
  };
}

void append_wave_errors(const Solution& now, const Profile& exact,
                        const std::filesystem::path& folder) {
  const std::vector<ErrorNorms> norms = errors_against(now, exact, Euler::size);
  std::vector<double> means{0};
  std::vector<double> peaks{0};
  for (const auto& [l1, largest] : norms) {
    means[0] = std::hypot(means[0], l1);
    if (l1 > 0) peaks[0] = std::max(peaks[0], largest / l1);
    means.push_back(l1);
    peaks.push_back(largest);
  }
  means.insert(means.end(), peaks.begin(), peaks.end());
  append_error_row(now, folder / "linearwave-errors.dat",
                   "RMS-L1-Error  d_L1  M1_L1  M2_L1  M3_L1  E_L1  Largest-Max/L1  d_max  M1_max  "
                   "M2_max  M3_max  E_max",
                   means);
}

Profile as_profile(const GasProfile& conserved) {
  return [conserved](const Real3& position, std::span<double> cell) {
    const Gas u = conserved(position);
    std::fill(std::copy(u.begin(), u.end(), cell.begin()), cell.end(), 0);
  };
}

/// On a background of unit density and unit sound speed.
void read_linear_wave(Section section, const mesh::Geometry& geometry, const Euler& gas,
                      Problem& problem) {
  const Index family = section.integer(
      "wave_flag", required,
      "0 and 4: sound against and with the flow; 1 and 2: shear; 3: entropy.", {0, 4});
  const double amplitude = section.real("amp", required, "The wave's amplitude.");
  const double u = section.real("vflow", 0, "The speed of the gas along the wave.");
  const PlaneWave wave(section, geometry);
  const double kinetic = 0.5 * u * u;
  const double enthalpy = gas.energy_per_pressure + kinetic;
  const Array<Gas, 5> eigenvectors{{{1, u - 1, 0, 0, enthalpy - u},
                                    {0, 0, 1, 0, 0},
                                    {0, 0, 0, 1, 0},
                                    {1, u, 0, 0, kinetic},
                                    {1, u + 1, 0, 0, enthalpy + u}}};
  const Gas mode = eigenvectors[static_cast<int>(family)];
  const double energy = gas.energy_per_pressure / gas.gamma + kinetic;
  problem.initial = as_profile([=](const Real3& x) {
    const double a = amplitude * wave.sine(x);
    const Real3 momentum = wave.turned({u + a * mode[1], a * mode[2], a * mode[3]});
    return Gas{1 + a * mode[0], momentum[0], momentum[1], momentum[2], energy + a * mode[4]};
  });

  if (section.flag("test", false, "Counts tlim in periods of the wave.")) {
    const double speed = family == 0 ? u - 1 : family == 4 ? u + 1 : u;
    problem.time_unit = wave.wavelength() / std::abs(speed);
    if (speed == 0)
      section.complain("test", "this wave stands still, so it has no period",
                       "Change vflow, or set test = false.");
  }
  if (section.flag("compute_error", false,
                   "Adds the distance from the start to linearwave-errors.dat.")) {
    problem.conclude = [exact = problem.initial](const Solution& now,
                                                 const std::filesystem::path& folder) {
      append_wave_errors(now, exact, folder);
    };
  }
}

}  // namespace

void read_gas_problem(Keys& keys, const mesh::Geometry& geometry, const Euler& gas,
                      Problem& problem) {
  const std::vector<std::string> names{"sod", "blast", "kh", "linear_wave"};
  Section job = keys.section("job").needed_if(!problem.initial);
  const int chosen = job.choice<int>(
      "problem_id", required, "The built-in problem; not needed with an <initial> block.",
      {names,
       {"orszag_tang", "linear_wave_mhd", "cpaw", "field_loop", "advection", "cloud", "cluster",
        "diffusion", "rand_blast", "turbulence", "lw_implode"}});
  const bool is_posed = !problem.initial && job.sound({"problem_id"});
  const auto section = [&](int number) {
    return keys.section("problem/" + names[number]).needed_if(is_posed && chosen == number);
  };
  const std::vector<GasProfile> primitive{read_sod(section(0)), read_blast(section(1)),
                                          read_shear_layer(section(2))};
  Problem not_chosen;
  read_linear_wave(section(3), geometry, gas, is_posed && chosen == 3 ? problem : not_chosen);
  if (!problem.initial) {
    problem.initial =
        as_profile([gas, w = primitive[chosen]](const Real3& x) { return gas.conserved(w(x)); });
  }
}

}  // namespace keel::amr
