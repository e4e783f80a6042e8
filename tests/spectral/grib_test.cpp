#include "keel/spectral/tools/grib.hpp"

#include "keel/output/files.hpp"
#include "keel/spectral/tools/files.hpp"
#include "spectral/commands.hpp"
#include "spectral/samples.hpp"

namespace keel::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

std::vector<GribMessage> messages_of(const fs::path& path) {
  std::vector<GribMessage> messages;
  for (GribReader reader(path); const auto message = reader.next();) messages.push_back(*message);
  return messages;
}

void append_message(const fs::path& path, const GribMessage& message) {
  append_to_file(path,
                 {reinterpret_cast<const char*>(message.bytes().data()), message.bytes().size()});
}

/// Writes d, t and vo on two model levels, with the spectrum of ecCodes's own T63 sample.
void write_grib_sample(const fs::path& path, int edition) {
  write_text_file(path, "");
  for (const long parameter : {155, 130, 138}) {
    for (const long level : {60, 90}) {
      GribMessage message =
          GribMessage::sample(edition == 1 ? "sh_ml_grib1" : "sh_ml_grib2").value();
      std::vector<double> values = message.values();
      if (parameter != 130) values[0] = 0;
      for (int n = 0; n <= 63; ++n) values[2 * n + 1] = 0;
      for (double& value : values) value *= parameter == 130 ? 1 : 1e-10 * parameter * level;
      message.set("paramId", parameter);
      message.set("level", level);
      message.set("dataDate", 20240229);
      message.set_values(values);
      append_message(path, message);
    }
  }
}

TEST(SpectralGrib, KeepsMetadataAndTurnsVorticityAndDivergenceIntoWindsAndBack) {
  for (const auto& [edition, grid] : {std::pair{1, "F48"}, {2, "O64"}, {1, "O64"}, {2, "F48"}}) {
    const Folder folder;
    write_grib_sample(folder / "in.grib", edition);
    transform_file(folder, {"inverse", "in.grib", "grid.grib", "--grid", grid});
    transform_file(folder, {"direct", "grid.grib", "back.grib"});
    const std::vector<GribMessage> given = messages_of(folder / "in.grib");
    std::vector<std::string> names;
    for (const GribMessage& message : messages_of(folder / "grid.grib")) {
      names.push_back(message.text("shortName") + message.text("level"));
      EXPECT_EQ(message.grid(), Grid::named(grid));
      for (const char* key : {"edition", "dataDate", "typeOfLevel", "NV"})
        EXPECT_EQ(message.text(key), given[0].text(key));
    }
    EXPECT_THAT(names, ElementsAre("u60", "v60", "u90", "v90", "t60", "t90"));
    const std::vector<GribMessage> back = messages_of(folder / "back.grib");
    const std::array origins{4, 0, 5, 1, 2, 3};
    ASSERT_EQ(back.size(), origins.size());
    for (std::size_t i = 0; i < back.size(); ++i) {
      EXPECT_EQ(back[i].text("shortName"), given[origins[i]].text("shortName"));
      EXPECT_LT(relative_error(back[i].values(), given[origins[i]].values()), 2e-6)
          << edition << grid << i;
    }
  }
}

TEST(SpectralGrib, WindsAreKnownByTheBareCodesThatCdoWrites) {
  for (const int edition : {1, 2}) {
    const Folder folder;
    write_grib_sample(folder / "named.grib", edition);
    const char* const key = edition == 1 ? "indicatorOfParameter" : "parameterNumber";
    folder.write("in.grib", "");
    for (GribMessage& message : messages_of(folder / "named.grib")) {
      const long code = message.number("paramId");
      message.set(edition == 1 ? "table2Version" : "discipline", 255);
      message.set(key, code);
      append_message(folder / "in.grib", message);
    }
    transform_file(folder, {"inverse", "named.grib", "expected.grib"});
    transform_file(folder, {"inverse", "in.grib", "grid.grib"});
    const std::vector<GribMessage> found = messages_of(folder / "grid.grib");
    const std::vector<GribMessage> expected = messages_of(folder / "expected.grib");
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      EXPECT_EQ(found[i].number(key), expected[i].number("paramId"));
      EXPECT_EQ(found[i].values(), expected[i].values());
    }
  }
}

TEST(SpectralGrib, NamesALoneComponentAndRefusesRingsThatDoNotClose) {
  const Folder folder;
  write_grib_sample(folder / "in.grib", 2);
  transform_file(folder, {"inverse", "in.grib", "grid.grib", "--grid", "F48"});
  GribMessage u = messages_of(folder / "grid.grib")[0];
  folder.write("u.grib", "");
  append_message(folder / "u.grib", u);
  EXPECT_THAT(run_keel(folder, {"spectral", "direct", "u.grib", "a.grib"}).output,
              HasSubstr("no partners: components such as u"));
  for (const long last : {356'250'000, 360'000'000}) {
    u.set("longitudeOfLastGridPoint", last);
    folder.write("u.grib", "");
    append_message(folder / "u.grib", u);
    EXPECT_THAT(refusal_of(folder, {"direct", "u.grib", "b.grib"}), HasSubstr("exactly once"));
  }
}

TEST(SpectralGrib, AnyNumberOfRanksWritesTheSameBytes) {
  const Folder folder;
  write_grib_sample(folder / "in.grib", 2);
  append_to_file(folder / "in.grib", std::string(300, '\0'));
  append_message(folder / "in.grib", *GribMessage::sample("reduced_gg_pl_32_grib1"));
  append_message(folder / "in.grib", *GribMessage::sample("sh_ml_grib1"));
  for (const int ranks : {1, 3}) {
    const std::string name = std::to_string(ranks);
    transform_file(folder, {"inverse", "in.grib", name + ".grid"}, ranks);
    transform_file(folder, {"direct", name + ".grid", name + ".back"}, ranks);
  }
  EXPECT_EQ(messages_of(folder / "3.back").size(), 8);
  EXPECT_TRUE(read_file(folder / "1.grid") == read_file(folder / "3.grid"));
  EXPECT_TRUE(read_file(folder / "1.back") == read_file(folder / "3.back"));
}

TEST(SpectralGrib, WindsNearTheGroundAreVectorsAndOtherVectorsAreRefused) {
  for (const int edition : {1, 2}) {
    const Folder folder;
    write_grib_sample(folder / "in.grib", edition);
    transform_file(folder, {"inverse", "in.grib", "grid.grib"});
    transform_file(folder, {"direct", "grid.grib", "expected.grib"});
    const auto write_pairs = [&](const std::vector<long>& eastward) {
      folder.write("pairs.grib", "");
      const std::vector<GribMessage> winds = messages_of(folder / "grid.grib");
      for (std::size_t i = 0; i < 2 * eastward.size(); ++i) {
        GribMessage message = GribMessage::sample("reduced_gg_sfc_grib" + std::to_string(edition))
                                  ->on_grid(winds[i].grid());
        message.set("paramId", eastward[i / 2] + static_cast<long>(i % 2));
        message.set_values(winds[i].values());
        append_message(folder / "pairs.grib", message);
      }
    };
    write_pairs({165, 228246});
    transform_file(folder, {"direct", "pairs.grib", "back.grib"});
    const std::vector<GribMessage> expected = messages_of(folder / "expected.grib");
    std::vector<std::string> names;
    for (const GribMessage& message : messages_of(folder / "back.grib")) {
      EXPECT_LT(relative_error(message.values(), expected[names.size()].values()), 2e-6);
      names.push_back(message.text("shortName") + message.text("level"));
    }
    EXPECT_THAT(names, ElementsAre("vo10", "d10", "vo100", "d100"));
    write_pairs({162071});
    EXPECT_THAT(refusal_of(folder, {"direct", "pairs.grib", "a.grib"}),
                HasSubstr("viwve and viwvn make a vector"));
    transform_file(folder, {"direct", "pairs.grib", "a.grib", "--scalars"});
    EXPECT_EQ(messages_of(folder / "a.grib")[1].text("shortName"), "viwvn");
  }
}

TEST(SpectralGrib, ARegularGridMayStartAtAnyMeridianAndRunWest) {
  for (const long step : {1, -1}) {
    GribMessage message = GribMessage::sample("sh_ml_grib2")->on_grid(Grid::regular(9));
    message.set("iScansNegatively", step < 0 ? 1 : 0);
    message.set("longitudeOfFirstGridPoint", 90'000'000);
    message.set("longitudeOfLastGridPoint", 90'000'000 - step * 10'000'000);
    std::vector<double> columns(message.number("numberOfDataPoints"));
    for (Index i = 0; i < std::ssize(columns); ++i) columns[i] = (45 + step * (i % 36)) % 36;
    message.set_values(columns);
    for (Index i = 0; i < std::ssize(columns); ++i) columns[i] = i % 36;
    EXPECT_EQ(message.values(), columns);
  }
}

TEST(SpectralGrib, RecordsTheRadiusAndWritesNothingUnreadable) {
  const Folder folder;
  write_grib_sample(folder / "two.grib", 2);
  transform_file(folder, {"inverse", "two.grib", "mars.grib", "--radius", "3389500"});
  EXPECT_EQ(messages_of(folder / "mars.grib")[0].real("radius"), 3389500);
  write_grib_sample(folder / "one.grib", 1);
  transform_file(folder, {"inverse", "one.grib", "grid.grib"});
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.grib", "a.grib", "--truncation", "0"}),
              HasSubstr("truncation 0"));
}

TEST(SpectralGrib, BadFilesAreRefusedWithTheirCause) {
  const Folder folder;
  write_grib_sample(folder / "in.grib", 2);
  const std::string whole = read_file(folder / "in.grib");
  folder.write("cut.grib", whole.substr(0, whole.size() - 50));
  EXPECT_THAT(refusal_of(folder, {"inverse", "cut.grib", "a.grib"}),
              HasSubstr("message 6: the file is truncated"));
  EXPECT_THAT(refusal_of(folder, {"inverse", "in.grib", "a.nc"}), HasSubstr("another format"));
  const auto refusal_of_message = [&](const GribMessage& message) {
    folder.write("bad.grib",
                 {reinterpret_cast<const char*>(message.bytes().data()), message.bytes().size()});
    return refusal_of(folder, {"direct", "bad.grib", "a.grib"});
  };
  EXPECT_THAT(refusal_of_message(*GribMessage::sample("regular_ll_pl_grib2")),
              HasSubstr("unknown grid \"regular_ll\""));
  GribMessage masked = *GribMessage::sample("reduced_gg_pl_32_grib2");
  std::vector<double> values = random_values<double>(masked.grid().points(), 1);
  values[7] = masked.real("missingValue");
  masked.set("bitmapPresent", 1);
  masked.set_values(values);
  EXPECT_THAT(refusal_of_message(masked), HasSubstr("missing values, the first at position 7"));
}

}  // namespace
}  // namespace keel::test
