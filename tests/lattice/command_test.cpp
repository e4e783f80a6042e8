#include <csignal>
#include <sstream>
#include <thread>

#include "keel/output/hdf5.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

using nlohmann::json;

/// `keel lattice` and these words; FIELD stands for the reference field.
std::vector<std::string> lattice_words(const std::string& line) {
  std::vector<std::string> words{"lattice"};
  std::istringstream stream(line);
  for (std::string word; stream >> word;) {
    words.push_back(word == "FIELD" ? reference_path("lattice/su3_4x4x4x8_3x3.nersc").string()
                                    : word);
  }
  return words;
}

json grids_answers() { return json::parse(read_file(reference_path("lattice/expected.json"))); }

TEST(LatticeCommand, InfoAndConvertMatchGridsFiles) {
  KEEL_SKIP_WITHOUT_REFERENCE("lattice");
  const Folder folder;
  const json files = grids_answers()["files"];
  for (const auto& [name, expected] : files.items()) {
    const json found = summary_of(folder, {"lattice", "info", reference_path("lattice/" + name)});
    EXPECT_EQ(found["grid"], json({4, 4, 4, 8}));
    EXPECT_EQ(found["checksum"], expected["checksum"]);
    EXPECT_NEAR(found["plaquette"], expected["plaquette"], 1e-12);
    EXPECT_NEAR(found["link_trace"], expected["link_trace"], 1e-12);
  }
  summary_of(folder, lattice_words("convert FIELD a --format ildg"));
  summary_of(folder, lattice_words("convert a b --rows 2"));
  EXPECT_EQ(summary_of(folder, lattice_words("info b"))["checksum"], "5cc8b5d5");
}

TEST(LatticeCommand, FlowMatchesGrids) {
  KEEL_SKIP_WITHOUT_REFERENCE("lattice");
  const json found = summary_of(Folder(), lattice_words("flow FIELD --time 1"));
  const json rows = grids_answers()["flow"];
  for (const json& expected : rows) {
    const auto row = std::lround(10 * expected["t"].get<double>());
    EXPECT_NEAR(found["flow_plaquette"][row], expected["plaquette"], 1e-12);
    EXPECT_NEAR(found["flow_energy"][row], expected["E_clover"], 1e-12);
    EXPECT_NEAR(found["flow_charge"][row], expected["Q_clover"], 1e-12);
  }
}

TEST(LatticeCommand, PionsMatchGrids) {
  KEEL_SKIP_WITHOUT_REFERENCE("lattice");
  const std::pair<const char*, std::string> cases[] = {
      {"wilson", "wilson"},
      {"wilson_periodic", "wilson --boundary 1,1,1,1"},
      {"clover", "clover --csw 1"},
      {"shamir", "shamir --M5 1.8 -Ls 8"},
      {"mobius", "mobius --M5 1.8 -Ls 8 --b 1.5 --c 0.5"}};
  for (const auto& [name, options] : cases) {
    const json found =
        summary_of(Folder(), lattice_words("pion FIELD --mass 0.1 --action " + options));
    const std::vector<double> expected = grids_answers()[name]["pion"];
    for (int t = 0; t < 8; ++t) {
      EXPECT_NEAR(found["pion"][t], expected[t], 1e-9 * expected[t]) << name;
    }
    EXPECT_LE(found["worst_residual"], 1e-12);
  }
}

TEST(LatticeCommand, SavedPropagatorHoldsGridsProbe) {
  KEEL_SKIP_WITHOUT_REFERENCE("lattice");
  const Folder folder;
  const json found = summary_of(
      folder,
      lattice_words("pion FIELD --action wilson --mass 0.1 --mpi 2.1.1.1 --save-propagator s.h5"),
      2);
  const auto values =
      hdf5::Node::open_file(folder / "s.h5").read_dataset<double>("propagator", 12 * 512 * 24);
  const json probe = grids_answers()["wilson"]["probe"];
  const int site = 1 + 4 * (2 + 4 * (3 + 4 * 5));
  for (int i = 0; i < 24; ++i) EXPECT_NEAR(values[24 * site + i], probe[i / 2][i % 2], 1e-12);
  double last_slice = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i / (64 * 24) % 8 == 7) last_slice += values[i] * values[i];
  }
  EXPECT_NEAR(last_slice, found["pion"][7], 1e-14);
}

/// The links of a NERSC file.
std::string links_in(const std::filesystem::path& path) {
  const std::string file = read_file(path);
  return file.substr(file.find("END_HEADER"));
}

TEST(LatticeCommand, HeatBathChainIsTheSameOnAnyRanksAndAcrossARestart) {
  const Folder folder;
  const std::string chain = "generate --grid 4.4.4.8 --beta 5.7 --thermalisations 1 --updates ";
  summary_of(folder, lattice_words(chain + "3 --prefix whole"));
  summary_of(folder, lattice_words(chain + "1 --prefix parts --mpi 1.1.1.2"), 2);
  summary_of(folder, lattice_words(chain + "3 --prefix parts --restart parts.2 --mpi 2.2.1.1"), 4);
  EXPECT_TRUE(links_in(folder / "whole.4") == links_in(folder / "parts.4"));

  const Outcome again = run_keel(folder, lattice_words(chain + "3 --prefix whole --seed 2"));
  EXPECT_EQ(again.status, 2);
  EXPECT_THAT(again.output, HasSubstr("whole.4 exists"));
  const Outcome other = run_keel(folder, lattice_words(chain + "3 --restart parts.2 --seed 2"));
  EXPECT_EQ(other.status, 2);
  EXPECT_THAT(other.output, HasSubstr("its chain has"));
}

TEST(LatticeCommand, DifferentChainsShareNoRandomNumbersByDefault) {
  const Folder folder;
  const auto history = [&](const std::string& options) -> std::vector<double> {
    return summary_of(
        folder,
        lattice_words("generate --grid 4.4.4.4 --overrelaxations 0 --updates 400 --save-every 0 " +
                      options))["plaquettes"];
  };
  const auto correlation = [](const std::vector<double>& a, const std::vector<double>& b) {
    // Of the changes, which need no mean and are hardly autocorrelated.
    const auto product = [](const std::vector<double>& x, const std::vector<double>& y) {
      double sum = 0;
      for (std::size_t i = 20; i < x.size(); ++i) sum += (x[i] - x[i - 1]) * (y[i] - y[i - 1]);
      return sum;
    };
    return product(a, b) / std::sqrt(product(a, a) * product(b, b));
  };
  const std::vector<double> first = history("--beta 6 --prefix a");
  EXPECT_LT(std::abs(correlation(first, history("--beta 6.2 --prefix b"))), 0.25);
  EXPECT_LT(std::abs(correlation(first, history("--beta 6 --start a.410 --prefix c"))), 0.25);
  EXPECT_GT(correlation(history("--beta 6 --seed 1 --prefix d"),
                        history("--beta 6.2 --seed 1 --prefix e")),
            0.25);
}

TEST(LatticeCommand, WarnsOfADriftAndOfFilesThatAShorterChainLeaves) {
  const Folder folder;
  const std::string chain =
      "generate --grid 4.4.4.4 --beta 6 --algorithm hmc --length 0.2 --steps 8 --thermalisations 0 "
      "--updates ";
  EXPECT_THAT(run_keel(folder, lattice_words(chain + "20")).output, HasSubstr("plaquette drifts"));
  EXPECT_THAT(run_keel(folder, lattice_words(chain + "10 --overwrite")).output,
              HasSubstr("ckpoint_lat.20 is not of this run"));
}

TEST(LatticeCommand, HmcChainResumesBitForBitAndAgreesAcrossRanks) {
  const Folder folder;
  const std::string chain =
      "generate --grid 4.4.4.4 --beta 5.6 --mass 0.5 --steps 4 --length 0.5 "
      "--Thermalizations 1 --save-every 1 --Trajectories 1 ";
  const json whole = summary_of(folder, lattice_words(chain + "--prefix a"));
  std::filesystem::copy(folder / "a.1", folder / "b.1");
  summary_of(
      folder,
      lattice_words(chain + "--prefix b --StartingType CheckpointStart --StartingTrajectory 1"));
  EXPECT_TRUE(links_in(folder / "a.2") == links_in(folder / "b.2"));
  const json split = summary_of(folder, lattice_words(chain + "--prefix c"), 2);
  EXPECT_NEAR(split["energy_changes"][1], whole["energy_changes"][1], 1e-6);
  EXPECT_NEAR(split["plaquette"], whole["plaquette"], 1e-9);
}

TEST(LatticeCommand, ARestartRecallsItsOptionsAndGoesOnWithTheHistory) {
  const Folder folder;
  const std::string chain =
      "generate --grid 4.4.4.4 --beta 5.6 --mass 0.5 --boundary 1,1,0.6-0.8i,-1 --steps 3 --length "
      "0.3 "
      "--seed 7 --thermalisations 1 --save-every 1 --updates ";
  EXPECT_EQ(summary_of(folder, lattice_words(chain + "2 --prefix whole"))["finished"], true);
  summary_of(folder, lattice_words(chain + "1 --prefix parts"));
  summary_of(folder, lattice_words("generate --restart parts.2 --updates 2"));
  EXPECT_TRUE(links_in(folder / "whole.3") == links_in(folder / "parts.3"));
  EXPECT_EQ(count_of(read_file(folder / "whole_history.txt"), "\n"), 4);
  EXPECT_EQ(read_file(folder / "parts_history.txt"), read_file(folder / "whole_history.txt"));
  EXPECT_THAT(run_keel(folder, lattice_words("generate --restart parts.3 --seed 8")).output,
              HasSubstr("without --beta"));

  summary_of(folder, lattice_words("generate --restart parts.2 --updates 1"));
  EXPECT_EQ(read_file(folder / "parts_history.txt"), read_file(folder / "whole_history.txt"));
  folder.write("parts_history.txt", "# update plaquette dH accepted\n3 0.5 0 1\n");
  summary_of(folder, lattice_words("generate --restart parts.3 --updates 3"));
  EXPECT_THAT(read_file(folder / "parts_history.txt"), HasSubstr("accepted\n4 "));
  EXPECT_THAT(read_file(folder / "parts_history.txt.old-1"), HasSubstr("3 0.5"));
}

TEST(LatticeCommand, AChainWarnsOfFewAcceptancesAndOfASharedPrefix) {
  const Folder folder;
  folder.write("ckpoint_lat.900", "");
  const Outcome outcome = run_keel(
      folder,
      lattice_words("generate --grid 4.4.4.4 --beta 6 --algorithm hmc --steps 1 --updates 5"));
  EXPECT_THAT(outcome.output, HasSubstr("ckpoint_lat.900 is not of this run"));
  EXPECT_THAT(outcome.output, HasSubstr("more --steps"));
}

TEST(LatticeCommand, OddPartsGiveTheSameChainAndPion) {
  const Folder folder;
  const std::string chain =
      "generate --grid 6.6.4.4 --beta 5.7 --thermalisations 0 --updates 1 --prefix ";
  summary_of(folder, lattice_words(chain + "whole"));
  summary_of(folder, lattice_words(chain + "parts --mpi 2.2.1.1"), 4);
  EXPECT_TRUE(links_in(folder / "whole.1") == links_in(folder / "parts.1"));
  const std::string pion = "pion whole.1 --action clover --mass 1";
  const json whole = summary_of(folder, lattice_words(pion));
  const json parts = summary_of(folder, lattice_words(pion + " --mpi 2.2.1.1"), 4);
  for (int t = 0; t < 4; ++t) EXPECT_NEAR(parts["pion"][t], whole["pion"][t], 1e-12);
}

TEST(LatticeCommand, ASignalEndsAChainWithACheckpoint) {
  const Folder folder;
  const Process process(
      launch_words(program_path(),
                   lattice_words("generate --grid 4.4.4.4 --beta 6 --updates 20000"), 1),
      folder.path());
  for (int waited = 0; waited < 6000 && !exists(folder / "ckpoint_lat.10"); ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  process.signal(SIGTERM);
  const Outcome outcome = process.wait();
  ASSERT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output, HasSubstr("Stopped by SIGTERM"));
  const std::string name = outcome.output.substr(outcome.output.find("--restart ") + 10);
  EXPECT_EQ(run_keel(folder, lattice_words("info " + name.substr(0, name.find('\n')))).status, 0);
}

TEST(LatticeCommand, AnotherProgramsChainGoesOnFromTheNumberInItsName) {
  const Folder folder;
  const std::string chain = "generate --grid 4.4.4.4 --beta 6 --Thermalizations 0 ";
  summary_of(folder, lattice_words(chain + "--updates 1 --prefix u"));
  // Like Grid's checkpoints, this one has SEQUENCE_NUMBER = 1 and no settings.
  std::string file = read_file(folder / "u.1");
  file.replace(file.find("KEEL_CHAIN ="), 4, "SOME");
  folder.write("ckpoint_lat.500", file);
  const std::string grids =
      chain + "--StartingType CheckpointStart --StartingTrajectory 500 --Trajectories ";
  EXPECT_EQ(summary_of(folder, lattice_words(grids + "2"))["checkpoint"], "ckpoint_lat.502");
  // After a stop, adding --restart to the same command must not move the chain's end.
  EXPECT_EQ(summary_of(folder, lattice_words(grids + "3 --restart ckpoint_lat.502"))["updates"],
            503);

  summary_of(folder, lattice_words("convert u.1 ildg.70 --format ildg"));
  EXPECT_EQ(
      summary_of(folder, lattice_words(chain + "--restart ildg.70 --updates 71"))["plaquettes"]
          .size(),
      1);
  folder.write("unnumbered", file);
  EXPECT_EQ(run_keel(folder, lattice_words(chain + "--restart unnumbered")).status, 2);
}

TEST(LatticeCommand, AFinishedThermalisationNeedNotBeRepeatedOnResuming) {
  const Folder folder;
  const std::string chain = "generate --grid 4.4.4.4 --beta 6 --save-every 1 --Thermalizations ";
  summary_of(folder, lattice_words(chain + "2 --updates 1 --prefix a"));
  summary_of(folder, lattice_words(chain + "0 --updates 3 --prefix b --restart a.2"));
  EXPECT_TRUE(links_in(folder / "a.3") == links_in(folder / "b.3"));
  EXPECT_EQ(run_keel(folder, lattice_words(chain + "0 --restart a.1")).status, 2);
  EXPECT_EQ(run_keel(folder, lattice_words(chain + "3 --restart a.2")).status, 2);
}

TEST(LatticeCommand, AChainWithoutUpdatesSavesItsStartOrSaysThatItIsDone) {
  const Folder folder;
  const std::string chain =
      "generate --grid 4.4.4.4 --beta 6 --start cold --thermalisations 0 --updates 0";
  summary_of(folder, lattice_words(chain));
  EXPECT_EQ(summary_of(folder, lattice_words("info ckpoint_lat.0"))["plaquette"], 1.0);
  EXPECT_EQ(run_keel(folder, lattice_words(chain)).status, 2);
  EXPECT_THAT(run_keel(folder, lattice_words(chain + " --restart ckpoint_lat.0")).output,
              HasSubstr("raise --updates"));
}

TEST(LatticeCommand, OutputsAreCheckedBeforeTheWorkAndSpareTheInput) {
  const Folder folder;
  summary_of(folder, lattice_words("generate --grid 4.4.4.4 --beta 6 --updates 0 --prefix u"));
  const std::string before = read_file(folder / "u.10");
  for (const std::string line : {"convert u.10 --precision single ", "flow u.10 --time 0.1 --save ",
                                 "pion u.10 --action wilson --mass 1 --save-propagator "}) {
    const Outcome same = run_keel(folder, lattice_words(line + "./u.10"));
    EXPECT_EQ(same.status, 2) << line;
    EXPECT_THAT(same.output, HasSubstr("would replace the input"));
    const Outcome nowhere = run_keel(folder, lattice_words(line + "absent/out"));
    EXPECT_EQ(nowhere.status, 1) << line;
    EXPECT_EQ(count_of(nowhere.output, "plaquette"), 0) << line;
    folder.write("u.20", before);
    EXPECT_THAT(run_keel(folder, lattice_words(line + "u.20")).output, HasSubstr("--overwrite"));
    EXPECT_TRUE(read_file(folder / "u.20") == before);
    summary_of(folder, lattice_words(line + "u.20 --overwrite"));
    EXPECT_FALSE(read_file(folder / "u.20") == before);
  }
  EXPECT_TRUE(read_file(folder / "u.10") == before);
}

TEST(LatticeCommand, PionMarksTheTimesThatItsToleranceDoesNotResolve) {
  const Folder folder;
  summary_of(folder, lattice_words("generate --grid 4.4.4.32 --beta 6 --updates 0 --prefix u"));
  const std::string pion = "pion u.10 --action wilson --mass 1 --solver cg --tolerance ";
  const json loose = summary_of(folder, lattice_words(pion + "1e-6"));
  const json tight = summary_of(folder, lattice_words(pion + "1e-14"));
  EXPECT_TRUE(tight["unresolved_times"].empty());
  const std::vector<int> marked = loose["unresolved_times"];
  EXPECT_THAT(marked, ::testing::Contains(16));
  for (int t = 0; t < 32; ++t) {
    if (std::count(marked.begin(), marked.end(), t) > 0) continue;
    const double expected = tight["pion"][t];
    EXPECT_NEAR(loose["pion"][t], expected, 1e-3 * expected) << t;
  }
}

TEST(LatticeCommand, FailuresHaveTheirStatusAndCause) {
  const Folder folder;
  summary_of(folder, lattice_words("generate --grid 4.4.4.4 --beta 6 --updates 0 --prefix u"));
  folder.write("cut", read_file(folder / "u.10").substr(0, 9999));
  const std::tuple<const char*, int, const char*> cases[] = {
      {"info cut", 2, "truncated"},
      {"info u.10 --mpi 1.1.1.3", 2, "does not divide"},
      {"info u.10 --grid 8.8.8.8", 2, "holds a 4.4.4.4 lattice"},
      {"pion u.10 --action wilson --mass 0.1 --csw 1", 2, "--action clover"},
      {"pion u.10 --action wilson --mass nan", 2, "nan is not from"},
      {"pion u.10 --action wilson --mass 0.1 --boundary 1,1,-1", 2, "four phases"},
      {"pion u.10 --action wilson --mass -0.5 --max-iterations 4", 4, "did not converge"}};
  for (const auto& [line, status, cause] : cases) {
    const Outcome outcome = run_keel(folder, lattice_words(line));
    EXPECT_EQ(outcome.status, status) << line;
    EXPECT_THAT(outcome.output, HasSubstr(cause));
  }
}

TEST(LatticeCommand, BenchmarksTakeGridsFlagsAndReportTheirKeys) {
  const Folder folder;
  const auto bench = [&](const std::string& line) {
    return summary_of(folder, lattice_words("bench " + line));
  };
  EXPECT_GT(
      bench("dwf --grid 4.6.4.4 -Ls 3 --mass 0.1 --precision single --shm 512 --comms-overlap")
          ["gflops"],
      0);
  EXPECT_GT(bench("bandwidth --largest 8")["axmy_gb_per_second"][0], 0);
  EXPECT_GT(bench("su3 --largest 8 --precision double")["shifted_gb_per_second"][0], 0);
  const json solve = bench("solve --eps 0.375 --mass -0.45 --sources 2");
  EXPECT_NEAR(solve["solution_norm2"], 3.9873406554e3, 4e-6);
  EXPECT_LE(solve["residual"], 1e-10);
  const std::string wall = "solve --grid 4.4.4.4 --action shamir -Ls 4";
  EXPECT_EQ(bench(wall)["solution_norm2"], bench(wall + " --mass 0.1")["solution_norm2"]);
}

TEST(LatticeExample, WilsonLoopsOfAPureGaugeAreOne) {
  const Folder folder;
  // At so large a beta the heat bath moves the links by about 1e-3.
  summary_of(folder, lattice_words("generate --grid 4.4.4.4 --beta 1e6 --start cold --updates 0"));
  const Outcome outcome =
      Process({program_path("wilson_loops"), "ckpoint_lat.10"}, folder.path()).wait();
  EXPECT_THAT(outcome.output, ::testing::ContainsRegex("W.1. = 0.99999.*W.3. = 0.9999"));
}

}  // namespace
}  // namespace keel::test
