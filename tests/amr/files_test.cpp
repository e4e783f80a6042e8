#include <fmt/core.h>

#include "amr/runs.hpp"
#include "keel/amr/engine.hpp"
#include "keel/output/hdf5.hpp"

namespace keel::test {
namespace {

TEST(Outputs, FollowTheirSchedules) {
  const Folder folder;
  run_deck(folder, test_deck("sample-output"),
           "parthenon/output0/use_final_label=false parthenon/output0/file_number_width=2 "
           "parthenon/output0/write_xdmf=false "
           "parthenon/output0/id=view parthenon/output1/dt=0 parthenon/output2/dt=-1");
  EXPECT_EQ(folder.names(), words("advection-errors.dat advection.out1.hst advection.view.00.phdf "
                                  "advection.view.01.phdf advection.view.02.phdf"));
  EXPECT_EQ(rows_of(folder / "advection.out1.hst").size(), 10);
}

TEST(Outputs, CompressedAndSinglePrecisionDumpsHoldTheSameValues) {
  // The second mesh has blocks that must be written in parts.
  for (const std::string& mesh : {resolution(16, 8, 3), resolution(77, 77, 3)}) {
    const auto dump = [&](const std::string& option) {
      const Folder folder;
      run_deck(folder, test_deck("wave"),
               fmt::format("{}{}parthenon/time/nlim=0 problem/linear_wave/amp=0.1 {}", mesh,
                           dump_of("cons"), option));
      return dataset_of(last_dump(folder), "cons");
    };
    const std::vector<double> plain = dump("");
    EXPECT_TRUE(dump("parthenon/output9/hdf5_compression_level=1") == plain);
    const std::vector<float> rounded(plain.begin(), plain.end());
    EXPECT_TRUE(dump("parthenon/output9/single_precision_output=true") ==
                std::vector<double>(rounded.begin(), rounded.end()));
  }
}

// Prolongation and restriction are exact for a plane, so every ghost cell within the domain is
// known.
TEST(Outputs, GhostZonesHoldTheValuesAtTheirCoordinates) {
  const Folder folder;
  run_deck(folder, test_deck("adv2d-static"),
           dump_of("advected") +
               "parthenon/time/nlim=0 initial/advected=x+2*y parthenon/mesh/nghost=4 "
               "parthenon/output9/ghost_zones=true");
  const std::vector<double> x = dataset_of(last_dump(folder), "VolumeLocations/x");
  const std::vector<double> y = dataset_of(last_dump(folder), "VolumeLocations/y");
  const std::vector<double> values = dataset_of(last_dump(folder), "advected");
  ASSERT_EQ(values.size(), 172 * 16 * 16);
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double at_x = x[n / 256 * 16 + n % 16];
    const double at_y = y[n / 16];
    if (std::abs(at_x) < 0.45 && std::abs(at_y) < 0.45) {
      ASSERT_NEAR(values[n], at_x + 2 * at_y, 1e-15) << n;
    }
  }
}

// yt works out temperatures and energies from this, and would otherwise assume 5/3.
TEST(Outputs, AGasDumpGivesItsAdiabaticIndex) {
  const Folder folder;
  run_deck(folder, example_deck("sod"), dump_of("prim") + "parthenon/time/nlim=0");
  EXPECT_EQ(hdf5::Node::open_file(last_dump(folder))
                .open("Params")
                .number<double>("Hydro/AdiabaticIndex"),
            1.4);
}

TEST(Outputs, ARunsNameStaysTextInXml) {
  const Folder folder;
  run_deck(folder, test_deck("sample-output"), "parthenon/job/problem_id=a&<b>{}");
  const std::string xml = read_file(folder / "a&<b>{}.out0.final.phdf.xdmf");
  EXPECT_EQ(count_of(xml, ">a&#38;&#60;b&#62;{}.out0.final.phdf:/advected<"), 7);
  EXPECT_EQ(count_of(xml, "<Grid "), count_of(xml, "</Grid>"));
  EXPECT_THAT(xml, HasSubstr(">6 0 0 0 0 1 1 1 1 1 1 1 1 8 8<"));
}

TEST(Outputs, DescribeTheBlocksAlikeOnAnyRanks) {
  const auto description = [](int ranks) {
    const Folder folder;
    summary_of(folder, {"run", source_path("examples/amr/advection.in"), "parthenon/time/nlim=0"},
               ranks);
    const std::filesystem::path dump = folder / "advection.out0.final.phdf";
    return std::tuple(read_file(dump.string() + ".xdmf"), dataset_of(dump, "Locations/x"),
                      dataset_of(dump, "VolumeLocations/y"), dataset_of(dump, "Blocks/xmin"),
                      dataset_of(dump, "LogicalLocations"));
  };
  const auto alone = description(1);
  EXPECT_THAT(std::get<0>(alone), ::testing::EndsWith("</Xdmf>\n"));
  EXPECT_TRUE(description(3) == alone);
}

TEST(Outputs, PlotsDrawEachDimensionAndNameWhatIsMissing) {
  const Folder folder;
  for (int dimensions = 1; dimensions <= 3; ++dimensions) {
    run_deck(folder, test_deck("wave"),
             resolution(16, 8, dimensions) + dump_of("prim") +
                 "parthenon/time/nlim=1 parthenon/mesh/refinement=static");
    const auto picture = [&](const std::string& field) {
      amr::plot({last_dump(folder), folder / "a.png", field, std::nullopt, true});
      return read_file(folder / "a.png");
    };
    EXPECT_THAT(picture(""), ::testing::StartsWith("\x89PNG"));
    EXPECT_TRUE(picture("pressure") == picture("prim_pressure"));
    EXPECT_FALSE(picture("pressure") == picture("density"));
  }
  EXPECT_THAT(error_of(Status::bad_input,
                       [&] { amr::plot({last_dump(folder), folder / "b.png", "heat"}); }),
              HasSubstr("It has: prim_density, "));
  EXPECT_THAT(error_of(Status::bad_input,
                       [&] { amr::plot({last_dump(folder), folder / "b.png", "", {{1, 7.0}}}); }),
              HasSubstr("misses the domain"));
}

TEST(Outputs, AreBitIdenticalForAnyRanksAndThreads) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {example_deck("shear"),
       dump_of("cons") +
           "parthenon/time/nlim=25 initial/velocity_2=sin(2*pi*x) parthenon/mesh/derefine_count=2 "
           "hydro/first_order_flux_correct=true parthenon/output9/hdf5_compression_level=1"},
      {test_deck("adv3d-adaptive"), dump_of("advected") + all_sides("reflecting")},
      {test_deck("adv2d-static"),
       dump_of("advected") + "parthenon/time/nlim=50 parthenon/time/integrator=rk1"}};
  for (const auto& [deck, overrides] : cases) {
    const auto run = [&, deck = deck, overrides = overrides](int ranks, int threads) {
      const Folder folder;
      Words arguments = words(overrides + fmt::format(" --threads {}", threads));
      arguments.insert(arguments.begin(), {"run", deck});
      const nlohmann::json summary = summary_of(folder, arguments, ranks);
      return std::pair{
          summary["total"].dump() + summary["time"].dump(),
          dataset_of(last_dump(folder), deck == example_deck("shear") ? "cons" : "advected")};
    };
    const auto alone = run(1, 1);
    for (const auto& [ranks, threads] : {std::pair{1, 3}, {2, 1}, {3, 1}, {4, 1}}) {
      EXPECT_TRUE(run(ranks, threads) == alone) << deck << " on " << ranks << " ranks";
    }
  }
}

}  // namespace
}  // namespace keel::test
