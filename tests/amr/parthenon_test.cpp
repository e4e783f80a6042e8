// keel against the numbers and files of Parthenon itself.
#include <cmath>

#include "amr/runs.hpp"
#include "keel/output/hdf5.hpp"

namespace keel::test {
namespace {

void expect_close(const std::vector<double>& ours, const std::vector<double>& theirs,
                  double tolerance) {
  ASSERT_EQ(ours.size(), theirs.size());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    ASSERT_NEAR(ours[i], theirs[i], tolerance * std::max(1.0, std::abs(theirs[i])))
        << "value " << i;
  }
}

void expect_same_history(const Folder& folder, const nlohmann::json& expected) {
  const auto rows = rows_of(folder / "run.out1.hst");
  ASSERT_EQ(rows.size(), expected["history_cycles"].size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    EXPECT_EQ(rows[row][2], expected["history_cycles"][row].get<double>());
    EXPECT_EQ(rows[row][3], expected["history_blocks"][row].get<double>());
  }
  expect_close(rows.back(), expected["last_row"], 1e-10);
}

TEST(Parthenon, EveryRecordedCaseMatches) {
  const auto cases =
      nlohmann::json::parse(read_file(source_path("tests/amr/parthenon_results.json")))["cases"];
  ASSERT_EQ(cases.size(), 15);
  for (const nlohmann::json& expected : cases) {
    const std::string deck = expected["deck"];
    SCOPED_TRACE(deck);
    const Folder folder;
    const std::string path = source_path("tests/amr/decks/" + deck);
    const std::string flux = deck.starts_with("burgers") ? " burgers/flux=vibe" : "";
    const Summary start =
        run_deck(folder, path, "parthenon/time/nlim=0 parthenon/job/problem_id=start" + flux);
    const Summary end = run_deck(folder, path, "parthenon/job/problem_id=run" + flux);
    EXPECT_EQ(end.get<Index>("steps"), expected["cycles"].get<Index>());
    EXPECT_EQ(end.get<std::vector<Index>>("blocks_per_level"),
              expected["blocks_per_level"].get<std::vector<Index>>());
    for (const char* key : {"total", "total_of_squares", "min", "max"}) {
      std::vector<double> ours = values_of(end, key);
      ours.resize(expected[key].size());
      expect_close(ours, expected[key], 1e-10);
    }
    if (deck != "adv2d-static-walls.in")
      expect_close(values_of(end, "total"), values_of(start, "total"), 2e-14);
    if (expected.contains("last_row")) expect_same_history(folder, expected);
    if (expected.contains("errors")) {
      const std::vector<double> row = rows_of(folder / "advection-errors.dat").back();
      expect_close({row.begin() + 4, row.end()}, expected["errors"], 1e-6);
    }
  }
}

void expect_same_dump(const std::filesystem::path& ours, const std::filesystem::path& theirs) {
  const hdf5::Node our_file = hdf5::Node::open_file(ours);
  const hdf5::Node their_file = hdf5::Node::open_file(theirs);
  const hdf5::Node our_info = our_file.open("Info");
  const hdf5::Node their_info = their_file.open("Info");
  for (const char* name :
       {"OutputDatasetNames", "ComponentNames", "BoundaryConditions", "Coordinates"}) {
    EXPECT_EQ(our_info.texts(name), their_info.texts(name));
  }
  for (const char* name : {"OutputFormatVersion", "NCycle", "NumDims", "NumMeshBlocks", "MaxLevel",
                           "IncludesGhost", "NGhost", "NBNew", "NBDel", "RootLevel", "Refine",
                           "Multilevel", "BlocksPerPE", "Time", "dt"}) {
    EXPECT_EQ(our_info.number<double>(name), their_info.number<double>(name)) << name;
  }
  Words datasets = words(
      "Levels LogicalLocations Locations/x Locations/y Locations/z VolumeLocations/x "
      "VolumeLocations/y "
      "VolumeLocations/z Blocks/loc.lx123 Blocks/loc.level-gid-lid-cnghost-gflag Blocks/xmin "
      "Blocks/derefinement_count SparseInfo");
  for (const std::string& name : their_info.texts("OutputDatasetNames")) datasets.push_back(name);
  for (const std::string& name : datasets) {
    SCOPED_TRACE(name);
    EXPECT_EQ(our_file.open(name).shape(), their_file.open(name).shape());
    EXPECT_EQ(our_file.open(name).value_bytes(), their_file.open(name).value_bytes());
    expect_close(dataset_of(ours, name), dataset_of(theirs, name), 1e-14);
  }
}

TEST(Parthenon, OurFilesHoldWhatItsFilesHold) {
  KEEL_SKIP_WITHOUT_REFERENCE("amr/sample");
  const Folder folder;
  run_deck(folder, test_deck("sample-output"));
  for (const std::string name : {"advection.out0.final.phdf", "advection.out2.00001.rhdf"}) {
    expect_same_dump(folder / name, reference_path("amr/sample/" + name));
  }
  const auto header = [](const std::string& text) { return text.substr(0, text.find("\n ")); };
  EXPECT_EQ(header(read_file(folder / "advection.out1.hst")),
            header(read_file(reference_path("amr/sample/advection.out1.hst"))));
}

TEST(Parthenon, ItsCheckpointContinuesToItsResult) {
  KEEL_SKIP_WITHOUT_REFERENCE("amr/sample");
  const Folder folder;
  run_deck(folder, "", "", reference_path("amr/sample/advection.out2.00001.rhdf"));
  expect_same_dump(folder / "advection.out0.final.phdf",
                   reference_path("amr/sample/advection.out0.final.phdf"));
}

TEST(Parthenon, ShippedDecksStartUnchanged) {
  KEEL_SKIP_WITHOUT_REFERENCE("amr/shipped");
  const Folder folder;
  for (const std::string deck : {"blast_3d_amr.in", "kh-shear-lecoanet_2d.in", "linear_wave3d.in",
                                 "parthinput.advection", "sod.in"}) {
    EXPECT_EQ(run_deck(folder, reference_path("amr/shipped/" + deck), "parthenon/time/nlim=5")
                  .get<Index>("steps"),
              5);
  }
  EXPECT_THAT(error_of(Status::bad_input,
                       [&] { run_deck(folder, reference_path("amr/shipped/orszag_tang.in")); }),
              HasSubstr("keel does not have fluid = glmmhd"));
}

TEST(LongParthenon, ShippedDecksRunToTheirEnd) {
  KEEL_SKIP_WITHOUT_REFERENCE("amr/shipped");
  for (const std::string deck : {"blast_3d_amr.in", "burgers.pin", "kh-shear-lecoanet_2d.in",
                                 "linear_wave3d.in", "parthinput.advection", "sod.in"}) {
    const Folder folder;
    EXPECT_TRUE(run_deck(folder, reference_path("amr/shipped/" + deck)).get<bool>("finished"))
        << deck;
  }
}

TEST(LongParthenon, TheDeckOfItsCrashReportRunsUnchanged) {
  KEEL_SKIP_WITHOUT_REFERENCE("amr/seed-1101-64.in");
  const Folder folder;
  const Summary end = run_deck(folder, reference_path("amr/seed-1101-64.in"));
  EXPECT_EQ(end.get<Index>("steps"), 100);
  EXPECT_EQ(end.get<std::vector<Index>>("blocks_per_level"),
            (std::vector<Index>{448, 448, 296, 1216, 3584, 4096}));
  expect_close(values_of(end, "total"), std::vector(5, 262.1495681612216), 1e-14);
  expect_close(values_of(end, "total_of_squares"), std::vector(5, 262.1570179895609), 1e-13);
  expect_close(values_of(end, "max"), std::vector(5, 1.9561780135260123), 1e-10);
}

}  // namespace
}  // namespace keel::test
