// flow's files, restarts and checks, through the program.
#include <fmt/format.h>

#include <sstream>

#include "flow/decks.hpp"
#include "keel/flow/plotfile_reader.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

const std::string wake_deck = R"(keel.dim = 2
max_step = 6
amr.n_cell = 32 16
amr.max_level = 2
amr.refinement_indicators = dye
amr.dye.field_name = tracer
amr.dye.value_greater = 0.5
geometry.prob_hi = 8 4
geometry.is_periodic = 0 1
xlo.type = mi  xlo.velocity = 1 0  xhi.type = po
eb2.geom_type = sphere  eb2.sphere_center = 2 2.1  eb2.sphere_radius = 0.4
ns.cfl = 0.45  ns.vel_visc_coef = 0.01  ns.scal_diff_coefs = 0.001
prob.probtype = 2  prob.density_ic = 2  prob.velocity_ic = 1 0
prob.blob_center = 3.3 1.2  prob.blob_radius = 0.5  prob.interface_width = 4
)";

const std::string vortex_deck = periodic_flow_deck +
                                "keel.dim = 3  max_step = 4  prob.probtype = 11  "
                                "prob.velocity_factor = 1  ns.vel_visc_coef = 0.01\n";

nlohmann::json run_flow(const Folder& folder, const std::string& deck, const std::string& overrides,
                        int ranks = 1) {
  folder.write("inputs", deck);
  return summary_of(folder, {"run", "inputs", overrides}, ranks);
}

std::vector<std::vector<double>> rows_in(const fs::path& table) {
  std::string text = read_file(table);
  std::replace(text.begin(), text.end(), ',', ' ');
  std::vector<std::vector<double>> rows;
  for (const std::string& line : split_lines(text.substr(text.find('\n') + 1))) {
    std::istringstream words(line);
    rows.emplace_back(std::istream_iterator<double>(words), std::istream_iterator<double>());
  }
  return rows;
}

/// Over one level alone, with vfrac as the weight if it is there.
double integral_of(const flow::Plotfile& file, int level_number, const std::string& field) {
  const auto& level = file.levels()[level_number];
  const auto number = static_cast<int>(
      std::find(file.fields().begin(), file.fields().end(), field) - file.fields().begin());
  double sum = 0;
  for (const auto& patch : level.patches) {
    const auto values = file.read(level, patch, number, patch.box);
    const auto last =
        file.read(level, patch, static_cast<int>(file.fields().size()) - 1, patch.box);
    for (std::size_t n = 0; n < values.size(); ++n)
      sum += values[n] * (file.fields().back() == "vfrac" ? last[n] : 1);
  }
  return sum * level.grid.spacing(0) * level.grid.spacing(1) * level.grid.spacing(2);
}

TEST(FlowFiles, AreNamedByTheirStep) {
  const Folder folder;
  folder.write("inputs",
               vortex_deck +
                   "max_step = 5  amr.plot_int = 2  amr.check_file = saved/c  ns.sum_interval = 4");
  const Outcome outcome = run_keel(folder, {"run", "inputs", "amr.n_cell=8", "8", "8"});
  EXPECT_THAT(folder.names(),
              ElementsAre("inputs", "plt00000", "plt00002", "plt00004", "plt00005", "saved"));
  EXPECT_TRUE(fs::exists(folder / "saved/c00005"));
  EXPECT_THAT(outcome.output, HasSubstr("TIME= 0 MASS= 1\n"));
  EXPECT_EQ(count_of(outcome.output, "KINETIC ENERGY="), 3);
}

TEST(FlowFiles, HoldTheWholeMassOnTheCoarsestLevel) {
  const std::string ball =
      "max_step=1 amr.max_level=1 amr.refinement_indicators=a amr.a.in_box_lo=0 0 0 "
      "amr.a.in_box_hi=0.2 0.2 0.2 prob.density_function=1+x*y+z";
  for (const auto& [deck, overrides, levels] :
       {std::tuple{wake_deck, std::string("max_step=2"), 3}, {vortex_deck, ball, 2}}) {
    for (const int ranks : {1, 3}) {
      const Folder folder;
      const nlohmann::json summary = run_flow(folder, deck, overrides, ranks);
      const flow::Plotfile file(folder / fmt::format("plt{:05}", summary["steps"].get<int>()));
      ASSERT_EQ(file.levels().size(), levels);
      EXPECT_EQ(file.time(), summary["time"]);
      EXPECT_NEAR(integral_of(file, 0, "density"), summary["mass"], 1e-12);
      EXPECT_NEAR(integral_of(file, 0, "tracer"), summary["tracer_integral"], 1e-12);
      for (int level = 0; level < levels; ++level) {
        const auto& patches = file.levels()[level].patches;
        EXPECT_EQ(patches.size() * patches[0].box.volume(), summary["cells_per_level"][level]);
      }
    }
  }
}

TEST(FlowRestart, ChangesNoBit) {
  const std::string tables =
      "amr.check_int=2 keel.force_int=1 keel.probes=3 2 5 1 ns.avg_interval=3 "
      "ns.compute_fluctuations=1";
  const std::string heat =
      "amr.check_int=2 amr.n_cell=8 8 8 prob.probtype=6 prob.density_ic=2 prob.blob_center=.5 .5 "
      ".5 prob.interface_width=8 ns.do_temp=1 ns.temp_cond_coef=0.01 ns.do_LES=1";
  for (const auto& [deck, overrides, ranks] :
       {std::tuple{wake_deck, tables, 1}, {wake_deck, tables, 2}, {vortex_deck, heat, 1}}) {
    const Folder folder;
    const std::string last =
        fmt::format("chk{:05}", run_flow(folder, deck, overrides, ranks)["steps"].get<int>());
    const auto results = [&] {
      return std::array{read_file(folder / last), read_file(folder / "forces.csv"),
                        read_file(folder / "probes.csv")};
    };
    const auto whole = results();
    for (const std::vector<std::string>& words :
         {std::vector<std::string>{"run", "--restart", "chk00002"},
          {"run", "inputs", overrides, "amr.restart=chk00002"}}) {
      fs::remove(folder / last);
      summary_of(folder, words, ranks);
      EXPECT_TRUE(results() == whole) << overrides << " on " << ranks;
    }
  }
}

TEST(FlowRestart, AddsNoRowForTheStopAndLosesNone) {
  const Folder folder;
  const auto steps_in = [&](const std::string& table) {
    std::vector<double> steps;
    for (const std::vector<double>& row : rows_in(folder / table)) steps.push_back(row[0]);
    return steps;
  };
  folder.write("inputs", wake_deck + "amr.max_level = 0  keel.force_int = 2");
  summary_of(folder, {"run", "inputs", "-t", "00:00:00"});
  summary_of(folder, {"run", "-r", "chk00001"});
  EXPECT_THAT(steps_in("forces.csv"), ElementsAre(0, 2, 4, 6));
  summary_of(folder, {"run", "-r", "chk00001", "max_step=2"});
  EXPECT_THAT(steps_in("forces.csv"), ElementsAre(0, 2));
  EXPECT_THAT(steps_in("forces.csv.old-1"), ElementsAre(0, 2, 4, 6));

  summary_of(folder, {"run", "inputs", "keel.force_int=4", "max_step=5"});
  summary_of(folder, {"run", "-r", "chk00005", "max_step=8", "amr.check_int=1"});
  summary_of(folder, {"run", "-r", "chk00007", "max_step=9", "keel.force_int=1"});
  EXPECT_THAT(steps_in("forces.csv"), ElementsAre(0, 4, 5, 8, 9));
}

TEST(FlowRestart, KeepsTheCheckpointsAndTablesOfAnotherRun) {
  const Folder folder;
  folder.write("inputs", wake_deck + "amr.max_level = 0  amr.check_int = 2  keel.force_int = 1");
  summary_of(folder, {"run", "inputs"});
  const std::string later = read_file(folder / "chk00004");
  summary_of(folder, {"run", "-r", "chk00002", "ns.cfl=0.1", "max_step=4"});
  EXPECT_TRUE(read_file(folder / "chk00004.old-1") == later);

  // The table's last row is of another time, and then of too early a step.
  for (const auto& [checkpoint, end] :
       {std::pair{"chk00004.old-1", "max_step=5"}, {"chk00006", "max_step=7"}}) {
    EXPECT_THAT(run_keel(folder, {"run", "-r", checkpoint, end}).output,
                HasSubstr("other columns or rows"));
    EXPECT_EQ(rows_in(folder / "forces.csv").size(), 1U) << checkpoint;
  }
}

TEST(FlowRestart, MayChangeTheRanksAndTheBlocks) {
  for (const std::string& deck : {wake_deck, vortex_deck + "amr.n_cell = 24 12 12\n"}) {
    const Folder folder;
    const double energy = run_flow(folder, deck, "amr.check_int=2")["kinetic_energy"];
    EXPECT_NEAR(summary_of(folder, {"run", "-r", "chk00002", "-d", "a"}, 3)["kinetic_energy"],
                energy, 1e-9 * energy);
    EXPECT_NEAR(summary_of(folder, {"run", "-r", "chk00002", "keel.block_size=4",
                                    "ns.avg_interval=1"})["kinetic_energy"],
                energy, 1e-9 * energy);
  }
}

/// Small blocks leave so many cells to the graph that the ranks coarsen their own shares of it.
TEST(FlowRanks, TakeNoMoreIterationsWhenTheyShareTheCoarsestGrids) {
  const Folder folder;
  const std::string fine =
      "max_step=1 ns.init_iter=0 amr.n_cell=384 192 amr.max_level=1 keel.block_size=6";
  const nlohmann::json one = run_flow(folder, wake_deck, fine);
  const nlohmann::json three = run_flow(folder, wake_deck, fine, 3);
  EXPECT_EQ(three["cells_per_level"], one["cells_per_level"]);
  EXPECT_NEAR(three["kinetic_energy"], one["kinetic_energy"], 1e-9);
  for (const int solve : {0, 1})
    EXPECT_NEAR(three["iterations_per_solve"][solve], one["iterations_per_solve"][solve], 2);
}

TEST(FlowFiles, EndWithTheSameForcesWhereverTheEndFalls) {
  const Folder folder;
  const std::string steady =
      wake_deck +
      "max_step = -1  amr.max_level = 0  prob.density_ic = 1  ns.vel_visc_coef = 0.2  "
      "ns.fixed_dt = 0.05  keel.force_int = 1  eb2.sphere_radius = 0.7";
  const auto last_drag = [&](const std::string& end) {
    run_flow(folder, steady, "stop_time=" + end);
    return rows_in(folder / "forces.csv").back()[5];
  };
  const double whole_steps = last_drag("10");
  EXPECT_NEAR(last_drag("10.0001"), whole_steps, 0.005 * whole_steps);
}

TEST(FlowRestart, OpensEveryReleasedFormat) {
  const Folder folder;
  const nlohmann::json stored =
      summary_of(folder, {"run", "-r", source_path("tests/flow/checkpoints/version-1")});
  EXPECT_EQ(stored["steps"], 2);
  EXPECT_THAT(stored["cells_per_level"], ElementsAre(144, 144));
  EXPECT_NEAR(stored["kinetic_energy"], 0.4644737843398144, 1e-14);
  EXPECT_NEAR(summary_of(folder, {"run", "-r", "chk00002", "max_step=3"})["mass"], stored["mass"],
              1e-13);
}

TEST(FlowRestart, RefusesWhatItCannotContinue) {
  const Folder folder;
  run_flow(folder, wake_deck, "max_step=1");
  std::string bytes = read_file(folder / "chk00001");
  folder.write("short", bytes.substr(0, bytes.size() / 2));
  bytes[bytes.size() / 2] ^= 1;
  folder.write("flipped", bytes);
  fs::create_directory(folder / "theirs");
  folder.write("theirs/Header", "CheckPointVersion_1.0\n");
  const std::vector<std::array<std::string, 3>> cases{
      {"short", "max_step=2", "is truncated"},
      {"flipped", "max_step=2", "checksum"},
      {"theirs", "max_step=2", "a checkpoint of IAMR"},
      {"plt00001", "max_step=2", "is a plotfile"},
      {"chk00001", "amr.n_cell=64 32", "has 32 16 cells"},
      {"chk00001", "ns.do_temp=1 ns.temp_cond_coef=1", "lacks the field temp"},
      {"chk00001", "amr.max_level=1", "finer levels"},
      {"chk00001", "amr.max_level=3", "another level"},
      {"chk00001", "eb2.sphere_radius=0.41", "another body"},
      {"chk00001", "eb2.sphere_center=2.5 1", "another place"}};
  for (const auto& [file, overrides, cause] : cases) {
    const Outcome outcome = run_keel(folder, {"run", "--restart", file, overrides});
    EXPECT_EQ(outcome.status, 2) << cause;
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }
  EXPECT_THAT(run_keel(folder, {"run", "inputs", "keel.force_file=inputs"}).output,
              HasSubstr("would replace the input"));
  EXPECT_THAT(run_keel(folder, {"plot", "chk00001", "-o", "a.png"}).output,
              HasSubstr("first write its plotfile"));
}

TEST(FlowRestart, FollowsAStopEvenWithoutCheckpointsInTheDeck) {
  const Folder folder;
  folder.write("inputs",
               vortex_deck + "amr.checkpoint_files_output = 0  amr.plot_files_output = 0");
  EXPECT_THAT(run_keel(folder, {"run", "inputs", "--wall-time", "00:00:00"}).output,
              HasSubstr("Continue with: --restart ./chk00001"));
  EXPECT_EQ(summary_of(folder, {"run", "-r", "chk00001"})["kinetic_energy"],
            summary_of(folder, {"run", "inputs"})["kinetic_energy"]);
}

TEST(FlowTables, GiveTheBuoyancyAndTheHydrostaticPressure) {
  const Folder folder;
  const double fluid =
      run_flow(folder, periodic_flow_deck,
               "keel.dim=2 amr.n_cell=32 32 geometry.is_periodic=0 0 ns.lo_bc=5 5 ns.hi_bc=5 2 "
               "ns.gravity=-2 ns.init_dt=0.01 max_step=3 "
               "eb2.geom_type=sphere eb2.sphere_center=0.4 0.5 eb2.sphere_radius=0.2 "
               "keel.force_int=2 keel.torque_center=0.5 0.5 keel.probes=0.8 0.25")["fluid_volume"];
  EXPECT_THAT(read_file(folder / "forces.csv"),
              ::testing::StartsWith(
                  "step,time,force_x,force_y,torque_z,pressure_force_x,pressure_force_y\n0,0,"));
  const auto forces = rows_in(folder / "forces.csv");
  ASSERT_EQ(forces.size(), 3);
  const double buoyancy = 2 * (1 - fluid);
  EXPECT_THAT(forces[2], ::testing::Pointwise(::testing::DoubleNear(1e-4),
                                              std::vector{3.0, forces[2][1], 0.0, buoyancy,
                                                          -0.1 * buoyancy, 0.0, buoyancy}));
  EXPECT_THAT(
      read_file(folder / "probes.csv"),
      ::testing::StartsWith("step,time,x_velocity_1,y_velocity_1,density_1,tracer_1,pressure_1\n"));
  EXPECT_NEAR(rows_in(folder / "probes.csv").at(3).at(6), 2 * 0.75, 1e-6);
}

TEST(FlowCheck, ForeseesTheMemoryOfARun) {
  for (const std::string& deck : {vortex_deck + "amr.n_cell = 64 32 32 max_step = 1\n",
                                  wake_deck + "amr.n_cell = 256 128  amr.max_level = 1  "
                                              "amr.refinement_indicators = \"\"  max_step = 1\n"}) {
    const Folder folder;
    const nlohmann::json run = run_flow(folder, deck, "amr.plot_files_output=0");
    const nlohmann::json check = summary_of(
        folder, {"check", "inputs", "amr.plot_files_output=0", "--device-memory", "1GiB"});
    EXPECT_EQ(check["cells_per_level"], run["cells_per_level"]);
    const double ratio =
        check["device_bytes_per_rank"].get<double>() / run["peak_device_bytes"].get<double>();
    EXPECT_GT(ratio, 0.95);
    EXPECT_LT(ratio, 1.15);
  }
}

TEST(FlowCheck, RefusesWhatARunWould) {
  const Folder folder;
  folder.write("inputs", vortex_deck);
  const Outcome large = run_keel(
      folder, {"check", "inputs", "amr.n_cell=2048 2048 2048", "--device-memory", "64GiB"});
  EXPECT_EQ(large.status, 3);
  EXPECT_THAT(large.output, HasSubstr("Use at least"));
  EXPECT_EQ(run_keel(folder, {"check", "inputs", "--ranks", "1000"}).status, 3);
  EXPECT_THAT(run_keel(folder, {"check", "inputs",
                                "eb2.geom_type=sphere eb2.sphere_center=0 0 0 eb2.sphere_radius=9"})
                  .output,
              HasSubstr("leaves no fluid"));
}

TEST(FlowRestart, DropsNoFieldButTheRunningMeans) {
  const Folder folder;
  const double mass = run_flow(folder, vortex_deck,
                               "amr.n_cell=8 8 8 max_step=1 ns.do_trac2=1 ns.do_temp=1 "
                               "ns.temp_cond_coef=0 ns.avg_interval=1")["mass"];
  for (const auto& [change, field] :
       {std::pair{"ns.do_trac2=0", "tracer2"}, {"ns.do_temp=0", "temp"}}) {
    const Outcome outcome = run_keel(folder, {"run", "-r", "chk00001", change});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr(fmt::format("has the field {},", field)));
  }
  EXPECT_NEAR(summary_of(folder, {"run", "-r", "chk00001", "ns.avg_interval=0 max_step=2"})["mass"],
              mass, 1e-13);
}

TEST(FlowRestart, LeavesItsCheckpointAloneIfItTakesNoStep) {
  const Folder folder;
  run_flow(folder, vortex_deck, "amr.check_int=2");
  const std::string source = read_file(folder / "chk00002");
  summary_of(folder, {"run", "-r", "chk00002", "max_step=0"}, 2);
  EXPECT_TRUE(fs::exists(folder / "plt00002/Header"));
  EXPECT_TRUE(read_file(folder / "chk00002") == source);
  EXPECT_EQ(summary_of(folder, {"run", "-r", "chk00002"})["steps"], 4);
}

TEST(FlowRestart, KnowsItsBodyByItsPlaceAndNotByItsKeys) {
  const Folder folder;
  const auto write_tetrahedron = [&](double x) {
    const std::array corners{fmt::format("{} 1 -1", x), fmt::format("{} 1 -1", x + 3),
                             fmt::format("{} 4 -1", x), fmt::format("{} 1 1", x)};
    std::string text = "solid\n";
    for (const auto& [a, b, c] : {std::array{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}) {
      text += fmt::format(
          "facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n",
          corners[a], corners[b], corners[c]);
    }
    folder.write("body.stl", text + "endsolid\n");
  };
  const auto restart = [&](const std::string& change, int ranks = 1) {
    const Outcome outcome =
        run_keel(folder, {"run", "-r", "chk00001", "-d", "later", change}, ranks);
    EXPECT_EQ(count_of(outcome.output, "another body"), outcome.status == 2 ? 1 : 0)
        << outcome.output;
    return outcome.status;
  };
  // Each move is by whole cells, which keeps the fluid's volume.
  const std::string deck = wake_deck + "amr.max_level = 0  max_step = 1  eb2.max_grid_size = 8\n";
  run_flow(folder, deck, "eb2.geom_type=parser eb2.parser_function=1-(x-2.1)^2-4*(y-2.1)^2");
  EXPECT_EQ(restart("eb2.parser_function=1-(x-2.35)^2-4*(y-2.1)^2"), 2);
  EXPECT_EQ(restart("eb2.parser_function=1-4*(x-2.1)^2-(y-2.1)^2"), 2);
  EXPECT_EQ(restart("eb2.parser_function=2-2*(x-2.1)^2-8*(y-2.1)^2"), 0);
  EXPECT_EQ(restart("eb2.max_grid_size=16 eb2.sphere_radius=1", 3), 0);

  write_tetrahedron(2.1);
  run_flow(folder, deck, "eb2.geom_type=stl eb2.stl_file=body.stl");
  EXPECT_EQ(restart("max_step=2"), 0);
  EXPECT_EQ(restart("eb2.stl_center=0.25 0"), 2);
  write_tetrahedron(2.35);
  EXPECT_EQ(restart("max_step=2"), 2);
}

TEST(FlowFiles, IncludeACheckpointWhenAPlotfileCannotBeWritten) {
  for (const auto& [step, ranks] : {std::pair{4, 1}, {2, 2}}) {
    const Folder folder;
    folder.write("inputs", vortex_deck + "amr.plot_int = 2");
    fs::create_directories(folder / fmt::format("plt{:05}/mine", step));
    const std::string checkpoint = fmt::format("chk{:05}", step);
    const Outcome outcome = run_keel(folder, {"run", "inputs"}, ranks);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.output, HasSubstr("--restart ./" + checkpoint));
    EXPECT_EQ(summary_of(folder, {"run", "-r", checkpoint, "-d", "a"}, ranks)["kinetic_energy"],
              summary_of(folder, {"run", "inputs", "-d", "b"}, ranks)["kinetic_energy"]);
  }
}

TEST(FlowRestart, BeginsATableAfreshWhenItsPointsMove) {
  const Folder folder;
  run_flow(folder, wake_deck, "amr.max_level=0 max_step=2 keel.force_int=1 keel.probes=3 2");
  const auto rows_after = [&](const std::string& checkpoint, const std::string& change) {
    summary_of(folder, {"run", "-r", checkpoint, change});
    return std::array{rows_in(folder / "probes.csv").size(), rows_in(folder / "forces.csv").size()};
  };
  EXPECT_THAT(rows_after("chk00002", "max_step=3 keel.probes=3.0 2.0"), ElementsAre(4, 4));
  EXPECT_THAT(rows_after("chk00003", "max_step=4 keel.probes=5 1"), ElementsAre(1, 5));
  EXPECT_THAT(rows_after("chk00004", "max_step=5 keel.torque_center=1 1"), ElementsAre(2, 1));
  EXPECT_EQ(rows_in(folder / "probes.csv.old-1").size(), 4U);
  EXPECT_EQ(rows_in(folder / "forces.csv.old-1").size(), 5U);
}

TEST(FlowCheck, SaysWhatARunSaysAtItsStart) {
  const Folder folder;
  folder.write("inputs", wake_deck + "amr.max_level = 0  max_step = 0\n");
  const std::string still = "xlo.velocity=0 0 prob.velocity_ic=0 0 ";
  for (const auto& [overrides, status, text] :
       std::vector<std::tuple<std::string, int, std::string>>{
           {still, 2, "nothing sets the size of the first step"},
           {still + "ns.init_dt=0.1", 0, ""},
           {still + "ns.gravity=-1", 0, ""},
           {"prob.velocity_ic=0 0", 0, ""},
           {"eb2.sphere_center=20 2", 0, "no cell is cut"},
           {"eb2.geom_type=box eb2.box_lo=7 -1 eb2.box_hi=9 5", 2, "covers all of its outflow"}}) {
    for (const char* command : {"check", "run"}) {
      const Outcome outcome = run_keel(folder, {command, "inputs", overrides});
      EXPECT_EQ(outcome.status, status) << command << " " << overrides;
      EXPECT_THAT(outcome.output, HasSubstr(text)) << command;
    }
  }
}

}  // namespace
}  // namespace keel::test
