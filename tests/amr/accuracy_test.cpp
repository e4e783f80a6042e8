// The engine against exact solutions and symmetries.
#include <fmt/core.h>

#include <cmath>
#include <complex>
#include <map>
#include <numbers>

#include "amr/runs.hpp"
#include "keel/runtime/memory.hpp"

namespace keel::test {
namespace {

using std::numbers::pi;

template <class Exact>
double mean_error(const std::vector<Cell>& cells, int component, const Exact& exact) {
  double error = 0;
  double volume = 0;
  for (const Cell& cell : cells) {
    error += std::abs(cell.values[component] - exact(cell.position)) * cell.volume;
    volume += cell.volume;
  }
  return error / volume;
}

/// The largest difference in one component between each cell and its image.
template <class Image>
double asymmetry(const std::vector<Cell>& cells, int component, const Image& image) {
  std::map<std::array<double, 3>, double> by_position;
  for (const Cell& cell : cells)
    by_position[std::to_array(cell.position.values)] = cell.values[component];
  double largest = 0;
  for (const Cell& cell : cells) {
    const auto found =
        by_position.find(image(cell.position[0], cell.position[1], cell.position[2]));
    largest = std::max(largest, found == by_position.end()
                                    ? HUGE_VAL
                                    : std::abs(found->second - cell.values[component]));
  }
  return largest;
}

// Upwind differences turn a sine into one that decays and lags at rates known exactly, so what is
// left over is the integrator's own error.
TEST(Advection, EachIntegratorHasItsOrderAndTheRightSpeed) {
  for (const auto& [integrator, order] :
       {std::pair{"rk1", 1}, {"rk2", 2}, {"vl2", 2}, {"rk3", 3}}) {
    const auto error = [&, name = integrator](double cfl) {
      const Folder folder;
      run_deck(
          folder, test_deck("adv1d-wave"),
          dump_of("advected") +
              fmt::format("parthenon/time/integrator={} Advection/cfl={} parthenon/time/tlim=0.25",
                          name, cfl));
      const std::complex<double> i(0, 1);
      const std::complex<double> rate = 128.0 * (std::exp(-2.0 * pi * i / 128.0) - 1.0);
      return mean_error(cells_of(last_dump(folder), "advected"), 0, [&](const Real3& x) {
        return 1 + 0.1 * std::exp(2 * pi * i * x[0] + 0.25 * rate).imag();
      });
    };
    const double coarse = error(0.5);
    EXPECT_NEAR(std::log2(coarse / error(0.25)), order, 0.03) << integrator;
    EXPECT_LT(coarse, 0.06 * std::pow(2 * pi * 0.5 / 128, order)) << integrator;
  }
}

TEST(Advection, AReversedWindGivesTheMirrorImageAcrossLevels) {
  const auto run = [](int sign) {
    const Folder folder;
    run_deck(
        folder, test_deck("adv3d-adaptive"),
        dump_of("advected") + resolution(20, 10, 3) +
            fmt::format("parthenon/time/nlim=12 Advection/vx={} Advection/vy={} Advection/vz={}",
                        sign, -0.7 * sign, 0.4 * sign));
    return cells_of(last_dump(folder), "advected");
  };
  std::vector<Cell> cells = run(1);
  // The second run joins the first, told apart by a stretched x.
  for (Cell cell : run(-1)) {
    cell.position[0] = std::ldexp(cell.position[0], 20);
    cells.push_back(cell);
  }
  EXPECT_LT(asymmetry(cells, 0,
                      [](double x, double y, double z) {
                        return std::array{-std::ldexp(x, std::abs(x) > 1 ? -20 : 20), -y, -z};
                      }),
            1e-14);
}

TEST(Advection, AdvancesEveryComponentOfAnyLayoutAndBlockSize) {
  const Folder folder;
  const auto run = [&](const std::string& overrides) {
    return values_of(
        run_deck(folder, test_deck("adv3d-uniform"), "parthenon/time/nlim=7" + overrides),
        "total_of_squares");
  };
  const double alone = run(resolution(30, 30, 3))[0];
  for (const int block : {5, 6, 15}) {
    const std::vector<double> many =
        run(resolution(30, block, 3) + dump_of(".") +
            "Advection/num_vars=2 Advection/vec_size=3 Advection/fill_derived=true");
    EXPECT_THAT(many, ::testing::AllOf(::testing::SizeIs(6),
                                       ::testing::Each(::testing::DoubleNear(alone, 1e-14))));
  }
  const Cell cell = cells_of(last_dump(folder), "one_minus_advected")[0];
  EXPECT_EQ(cell.values, std::vector(3, 1 - cells_of(last_dump(folder), "advected")[0].values[0]));
}

TEST(LongAdvection, AFieldOfMoreThanTwoToThe31ValuesIsRight) {
  if (available_device_bytes() < Index{40} << 30) GTEST_SKIP() << "this needs 40 GiB";
  const Folder folder;
  const auto run = [&](int components, int block) {
    return run_deck(folder, test_deck("adv3d-uniform"),
                    resolution(768, block, 3) +
                        fmt::format("parthenon/time/nlim=10 Advection/compute_error=false "
                                    "Advection/num_vars=1 Advection/vec_size={}",
                                    components));
  };
  const Summary small = run(1, 64);
  for (const int block : {64, 768}) {
    const Summary large = run(5, block);
    for (const char* key : {"total", "total_of_squares", "min", "max"}) {
      EXPECT_THAT(values_of(large, key),
                  ::testing::Each(::testing::DoubleNear(values_of(small, key)[0], 1e-13)))
          << key;
    }
  }
}

TEST(Burgers, TheTrueFluxConvergesToTheExactSolution) {
  constexpr double time = 0.15;
  const auto speed = [](const Real3& x) {
    double u = 0;
    for (int n = 0; n < 100; ++n) u = 0.2 + 0.5 * std::sin(2 * pi * (x[0] - u * time));
    return u;
  };
  // The scalar starts at 1 and is squeezed as the characteristics close in.
  const auto scalar = [&](const Real3& x) {
    return 1 / (1 + time * pi * std::cos(2 * pi * (x[0] - speed(x) * time)));
  };
  for (const char* method : {"linear", "weno5"}) {
    const auto errors = [&](int cells) {
      const Folder folder;
      run_deck(folder, test_deck("burgers2d-linear"),
               dump_of("U") + resolution(cells, 32, 1) +
                   fmt::format("burgers/recon={} parthenon/time/tlim={} "
                               "initial/u=0.2+0.5*sin(2*pi*x) initial/scalar_0=1",
                               method, time));
      const std::vector<Cell> result = cells_of(last_dump(folder), "U");
      return std::pair{mean_error(result, 0, speed), mean_error(result, 3, scalar)};
    };
    const auto coarse = errors(128);
    const auto fine = errors(256);
    EXPECT_GT(std::log2(coarse.first / fine.first), 1.8) << method;
    EXPECT_LT(fine.first, 1e-4) << method;
    EXPECT_LT(fine.second, 2e-3) << method;
  }
}

/// The density of Sod's problem at t = 0.2, from the star state in Toro's book.
double sod_density(const Real3& position) {
  const double speed = (position[0] - 0.5) / 0.2;
  const double sound = std::sqrt(1.4);
  constexpr double contact = 0.92745;
  if (speed < -sound) return 1;
  if (speed < 1.2 * contact - sound) return std::pow((sound - 0.2 * speed) / (1.2 * sound), 5);
  return speed < contact ? 0.42632 : speed < 1.75216 ? 0.26557 : 0.125;
}

TEST(Euler, SodMatchesTheExactSolutionWithEveryScheme) {
  for (const auto& [method, bound] :
       {std::pair{"dc", 9e-3}, {"plm", 2e-3}, {"ppm", 1.5e-3}, {"wenoz", 1.5e-3}}) {
    for (const char* solver : {"hlle", "hllc"}) {
      const Folder folder;
      run_deck(folder, example_deck("sod"),
               dump_of("prim") +
                   fmt::format("hydro/reconstruction={} hydro/riemann={}", method, solver));
      EXPECT_LT(mean_error(cells_of(last_dump(folder), "prim"), 0, sod_density), bound)
          << method << " " << solver;
    }
  }
}

double wave_error(const std::string& overrides) {
  const Folder folder;
  run_deck(folder, test_deck("wave"), overrides);
  return rows_of(folder / "linearwave-errors.dat")[0][4];
}

TEST(Euler, EveryWaveConvergesAtSecondOrderAlsoAcrossLevels) {
  const std::string in_plane = "problem/linear_wave/ang_2=0 ";
  for (const std::string variant :
       {"hydro/riemann=hlle", "hydro/reconstruction=ppm parthenon/time/integrator=rk2",
        "hydro/reconstruction=wenoz parthenon/time/integrator=rk2",
        "problem/linear_wave/wave_flag=1 problem/linear_wave/vflow=1",
        "problem/linear_wave/wave_flag=2 problem/linear_wave/vflow=1",
        "problem/linear_wave/wave_flag=3 problem/linear_wave/vflow=-1",
        "problem/linear_wave/wave_flag=4 parthenon/mesh/refinement=static"}) {
    const double fine = wave_error(in_plane + variant + resolution(64, 16, 2));
    EXPECT_GT(std::log2(wave_error(in_plane + variant + resolution(32, 8, 2)) / fine), 1.75)
        << variant;
    EXPECT_LT(fine, 2e-8) << variant;
  }
}

TEST(LongEuler, SoundConvergesAtSecondOrderAcrossLevelsInThreeDimensions) {
  const auto error = [](int cells) {
    return wave_error("parthenon/mesh/refinement=static" + resolution(cells, cells / 4, 3));
  };
  EXPECT_NEAR(std::log2(error(32) / error(64)), 2, 0.1);
}

TEST(Euler, AnAdaptiveBlastStaysSymmetricAndConserves) {
  const Folder folder;
  const std::string cube =
      dump_of("cons") + resolution(16, 8, 3) + all_sides("reflecting") +
      "parthenon/mesh/numlevel=3 parthenon/mesh/x1min=-0.5 parthenon/mesh/x1max=0.5 "
      "parthenon/output0/dt=-1 "
      "parthenon/output2/dt=-1 parthenon/time/cfl=0.3 refinement/threshold_pressure_gradient=0.5 ";
  const Summary start = run_deck(folder, example_deck("blast"), cube + "parthenon/time/nlim=0");
  const Summary end = run_deck(folder, example_deck("blast"), cube + "parthenon/time/nlim=60");
  EXPECT_GT(end.get<Index>("blocks_created"), start.get<Index>("blocks_created"));
  for (const int c : {0, 4})
    EXPECT_NEAR(values_of(end, "total")[c], values_of(start, "total")[c], 1e-14);
  const std::vector<Cell> cells = cells_of(last_dump(folder), "cons");
  EXPECT_LT(asymmetry(cells, 0, [](double x, double y, double z) { return std::array{-x, y, z}; }),
            1e-11);
  EXPECT_LT(asymmetry(cells, 0, [](double x, double y, double z) { return std::array{y, z, x}; }),
            1e-11);
}

TEST(Euler, ScalarsKeepAUniformConcentrationAndTheirTotals) {
  const Folder folder;
  const std::string deck = dump_of("prim") +
                           "parthenon/output0/dt=-1 hydro/nscalars=7 initial/scalar_6=0.25 "
                           "initial/velocity_2=0.5*sin(2*pi*x) ";
  const Summary start = run_deck(folder, example_deck("shear"),
                                 deck + "hydro/reconstruction=plm parthenon/time/nlim=0");
  const Summary end = run_deck(folder, example_deck("shear"),
                               deck + "hydro/reconstruction=plm parthenon/time/nlim=40");
  EXPECT_NEAR(values_of(end, "total")[5], values_of(start, "total")[5], 1e-14);
  EXPECT_LT(values_of(end, "total_of_squares")[5], values_of(start, "total_of_squares")[5]);
  EXPECT_LT(mean_error(cells_of(last_dump(folder), "prim"), 11, [](const Real3&) { return 0.25; }),
            1e-14);
}

TEST(Euler, HypersonicStreamsMeetInTheExactShock) {
  const Folder folder;
  const std::string streams = dump_of("prim") + "initial/density=1 initial/pressure=1e-6 " +
                              "initial/velocity_1=x<0.5?1:-1 parthenon/time/tlim=1 ";
  const auto density = [](const Real3& x) { return std::abs(x[0] - 0.5) < 0.2 ? 6 : 1; };
  for (const char* scheme :
       {"parthenon/time/integrator=rk2", "hydro/first_order_flux_correct=true"}) {
    run_deck(folder, example_deck("sod"), streams + scheme);
    EXPECT_LT(mean_error(cells_of(last_dump(folder), "prim"), 0, density), 0.05) << scheme;
  }
  // Uncorrected, vl2 fails in its second stage, with more steps queued behind the one that fails.
  EXPECT_THAT(
      error_of(Status::solution_failed, [&] { run_deck(folder, example_deck("sod"), streams); }),
      HasSubstr("pressure = -"));
}

TEST(Euler, AStepThatEmptiesACellIsMendedOrNamed) {
  const Folder folder;
  const std::string parting =
      all_sides("periodic") + resolution(64, 8, 2) +
      "initial/density=1 initial/pressure=1e-3 initial/velocity_1=x+y<0.5?-5:5 "
      "initial/velocity_2=y<0?-3:3 "
      "parthenon/time/tlim=0.02 parthenon/time/integrator=rk2 parthenon/time/cfl=0.3 "
      "hydro/reconstruction=wenoz "
      "parthenon/mesh/refinement=static parthenon/static_refinement0/level=1 "
      "parthenon/static_refinement0/x1min=0.3 "
      "parthenon/static_refinement0/x1max=0.6 parthenon/static_refinement0/x2min=-0.1 "
      "parthenon/static_refinement0/x2max=0.1 ";
  const std::string message =
      error_of(Status::solution_failed, [&] { run_deck(folder, example_deck("sod"), parting); });
  EXPECT_THAT(
      message,
      ::testing::ContainsRegex(
          "pressure = .* is not of positive density and pressure at x = .*, y = .* in step"));

  const Summary start = run_deck(folder, example_deck("sod"), parting + "parthenon/time/nlim=0");
  const Summary corrected =
      run_deck(folder, example_deck("sod"), parting + "hydro/first_order_flux_correct=true");
  EXPECT_GT(corrected.get<Index>("mended_cells"), 0);
  for (const int c : {0, 1, 2, 4})
    EXPECT_NEAR(values_of(corrected, "total")[c], values_of(start, "total")[c], 1e-13);

  for (const char* correction : {"false", "true"}) {
    const Summary floored = run_deck(
        folder, example_deck("sod"),
        parting + dump_of("prim") +
            "hydro/dfloor=1e-2 hydro/pfloor=1e-4 hydro/vceil=20 hydro/first_order_flux_correct=" +
            correction);
    EXPECT_GT(floored.get<Index>("mended_cells"), 0);
    for (const Cell& cell : cells_of(last_dump(folder), "prim")) {
      ASSERT_GE(cell.values[0], 1e-2);
      ASSERT_GE(cell.values[4], 1e-4 * (1 - 1e-9));
    }
  }
}

TEST(Euler, AFloorActsAlikeWithACorrectionThatNoCellNeeds) {
  const Folder folder;
  const auto squares = [&](const std::string& floor, const std::string& correction) {
    return values_of(
        run_deck(folder, example_deck("sod"),
                 "hydro/dfloor=" + floor + " hydro/first_order_flux_correct=" + correction),
        "total_of_squares");
  };
  EXPECT_NE(squares("0.2", "true"), squares("0.01", "true"));
  for (const char* floor : {"0.2", "0.01"})
    EXPECT_EQ(squares(floor, "true"), squares(floor, "false"));
}

Outcome run_shallow_water(const Folder& folder, const std::string& overrides, int ranks) {
  Words arguments = words(dump_of("prim") + overrides);
  arguments.insert(arguments.begin(), {"run", source_path("examples/shallow_water/dam_break.in")});
  return Process(launch_words(program_path("shallow_water"), arguments, ranks), folder.path())
      .wait();
}

TEST(OwnLaw, ADamBreaksAsStokerFound) {
  const Folder folder;
  const Outcome outcome = run_shallow_water(
      folder, "initial/depth=y<0?2:1 shallow_water/gravity=1 parthenon/time/tlim=0.4", 2);
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  // The depth between the waves solves 2 (sqrt 2 - sqrt h) = (h - 1) sqrt((h + 1) / 2h).
  constexpr double middle = 1.453840892;
  const double flow = 2 * (std::sqrt(2) - std::sqrt(middle));
  const auto depth = [&](const Real3& x) {
    const double speed = x[1] / 0.4;
    const double fan = std::pow((2 * std::sqrt(2) - speed) / 3, 2);
    return speed > middle * flow / (middle - 1) ? 1
           : speed > flow - std::sqrt(middle)   ? middle
                                                : std::min(2.0, fan);
  };
  EXPECT_LT(mean_error(cells_of(last_dump(folder), "prim"), 0, depth), 5e-3);
}

TEST(OwnLaw, ItsSourceAcceleratesTheWater) {
  const Folder folder;
  const Outcome outcome = run_shallow_water(
      folder, all_sides("periodic") + "initial/depth=1 shallow_water/slope=0.1", 1);
  ASSERT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_LT(mean_error(cells_of(last_dump(folder), "prim"), 1,
                       [](const Real3&) { return 9.81 * 0.1 * 0.3; }),
            1e-14);
}

}  // namespace
}  // namespace keel::test
