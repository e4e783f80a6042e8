// Nalu-Wind's own decks, unchanged, against its gold files.
#include <fmt/core.h>

#include "keel/wind/exodus_reader.hpp"
#include "wind/runs.hpp"

namespace keel::test {
namespace {

class PeerCase {
 public:
  PeerCase(const std::string& month, const std::string& name, const std::string& mesh) {
    unpack_mesh(folder, mesh);
    std::filesystem::create_directories(folder / month / name);
    const std::string stem = fmt::format("{0}/{1}/{1}", month, name);
    std::filesystem::copy_file(reference_path("wind/" + stem + ".yaml"), folder / (stem + ".yaml"));
    gold = table_in(reference_path("wind/" + stem + ".norm.gold"));
    norms = run_wind(folder, folder / (stem + ".yaml"), {})["mean_system_norm"].get<Numbers>();
  }

  /// The largest relative difference from the gold norms over the first steps.
  double miss(std::size_t count) const {
    double largest = 0;
    for (std::size_t n = 0; n < count; ++n)
      largest = std::max(largest, std::abs(norms.at(n) / gold.at(n)[0] - 1));
    fmt::print("within {:.1e} of the gold norms over {} steps\n", largest, count);
    return largest;
  }

  Folder folder;
  std::vector<Numbers> gold;
  Numbers norms;
};

TEST(NaluWind, ConvTaylorVortexMatchesItsGold) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  const PeerCase run("2026-03", "convTaylorVortex", "convTaylorVortex.g");
  const std::vector<Numbers> errors = table_in(run.folder / "convTaylorVortex.dat");

  ASSERT_EQ(errors.size(), 120U);
  for (std::size_t row = 0; row < errors.size(); ++row) {
    // Along z, the exact answer is zero and the gold file has its solvers' noise.
    for (int column = 0; column < 6; ++column) {
      ASSERT_NEAR(errors[row][column], run.gold[row][column],
                  1e-8 * (row % 3 == 2 ? 1 : run.gold[row][column]))
          << row;
    }
  }
}

TEST(NaluWind, EkmanSpiralMatchesItsGold) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  EXPECT_LT(PeerCase("2026-03", "ekmanSpiral", "ekmanSpiral.g").miss(3), 1e-3);
}

TEST(NaluWind, TwoOversetCylindersMatchTheirGold) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  EXPECT_LT(PeerCase("2026-03", "oversetTransformedTwoRotCylinder", "2_cyl.exo").miss(3), 1e-3);
}

TEST(NaluWind, SstChannelMatchesItsGold) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  EXPECT_LT(PeerCase("2026-03", "SSTChannelEdge", "periodicChannel.g").miss(3), 1e-3);
}

// Pyramids are cut differently, so the control volumes are not quite the same.
TEST(NaluWind, MultiElemCylinderIsNearItsGold) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  EXPECT_LT(PeerCase("2026-03", "multiElemCylinder", "multiElemTypeCylinder.g").miss(3), 0.025);
}

TEST(NaluWind, MeshesOfOtherKindsAreRead) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  const Folder folder;
  const wind::Mesh flat = wind::ExodusReader(unpack_mesh(folder, "karmanVortex.g")).mesh();
  unpack_mesh(folder, "ductwedge.g.2.0");
  unpack_mesh(folder, "ductwedge.g.2.1");
  std::string deck = read_file(channel_deck(folder));
  const std::size_t upper = deck.find("      - wall_boundary_condition: upper");
  deck.erase(upper, deck.find("    output:") - upper);
  const auto summary = run_wind(
      folder, folder.write("duct.yaml", deck),
      {in_realm("mesh=mesh/ductwedge.g"), in_realm("boundary_conditions.0.target_name=surface_1"),
       in_realm("boundary_conditions.1.target_name=surface_2"),
       in_realm("boundary_conditions.2.target_name=surface_3")});

  EXPECT_EQ(flat.dimensions, 2);
  EXPECT_EQ(flat.elements(), 1958);
  EXPECT_EQ(summary["nodes"], 2541);
  EXPECT_EQ(summary["cells"], 4000);
}

TEST(LongNaluWind, TheBoundaryLayerOf2021MatchesItsGold) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  const PeerCase run("2021-03", "ablNeutralNGPTrilinos", "abl_5km_5km_1km_neutral.g");

  EXPECT_LT(run.miss(3), 1e-5);
  EXPECT_LT(run.miss(10), 1e-3);
}

// These gold files are stale, or are of a mesh that cannot be had.
TEST(LongNaluWind, TheOtherDecksRun) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  const PeerCase trilinos("2026-03", "ablNeutralNGPTrilinos", "abl_5km_5km_1km_neutral.g");
  const PeerCase hypre("2026-03", "ablNeutralNGPHypre", "abl_5km_5km_1km_neutral.g");
  const PeerCase earlier("2021-03", "oversetRotCylNGPHypre", "oversetCylinder.g");
  const PeerCase later("2026-03", "oversetRotCylNGPHypre", "oversetCylinder.g");

  EXPECT_EQ(trilinos.norms, hypre.norms);
  EXPECT_EQ(later.norms, Numbers(earlier.norms.begin(), earlier.norms.begin() + 3));
  EXPECT_LT(earlier.norms.at(9), 0.1 * earlier.norms[0]);
}

TEST(LongNaluWind, NasasFlatPlateMeshGivesNasasSkinFriction) {
  KEEL_SKIP_WITHOUT_REFERENCE("wind");
  const Folder folder;
  const std::string probe = "data_probes.specifications.0.line_of_site_specifications.0.";
  run_wind(
      folder, wind_example("plate"),
      {in_realm("mesh=" + unpack_mesh(folder, "grid_struct_137x97x3_vol.exo").string()),
       in_realm("boundary_conditions.1.target_name=[outlet, top]"),
       in_realm("boundary_conditions.2.target_name=bottomsym"),
       in_realm("boundary_conditions.3.target_name=bottomwall"),
       in_realm("post_processing.0.target_name=bottomwall"),
       in_realm(
           "boundary_conditions.4={periodic_boundary_condition: y, target_name: [front, back]}"),
       in_realm(probe + "number_of_points=1"),
       in_realm(probe + "tail_coordinates=[0.970084, -0.5, 0]")});
  const double friction = 2 * table_in(folder / "plate_friction_0.dat").back().back();

  fmt::print("skin friction {}, drag coefficient {}\n", friction,
             table_in(folder / "plate_forces.dat").back()[4]);
  EXPECT_NEAR(friction / 2.69085e-3, 1, 0.03);
}

}  // namespace
}  // namespace keel::test
