#include <netcdf.h>

#include "keel/output/files.hpp"
#include "keel/output/netcdf.hpp"
#include "keel/spectral/tools/files.hpp"
#include "spectral/commands.hpp"
#include "spectral/samples.hpp"

namespace keel::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

std::vector<double> values_of(const fs::path& path, const std::string& name) {
  const Netcdf file(path);
  return file.read(file.find_variable(name).value());
}

void expect_same_fields(const fs::path& found, const fs::path& expected, double tolerance) {
  for (const Netcdf::Variable& variable : Netcdf(expected).variables()) {
    EXPECT_LE(relative_error(values_of(found, variable.name), values_of(expected, variable.name)),
              tolerance)
        << expected << " " << variable.name;
  }
}

/// Writes random T21 fields t, vo and d in CDO's layout, for two times and three levels.
void write_spectral_sample(const fs::path& path, int format = 0) {
  int file = 0;
  std::array<int, 4> dimensions{};
  nc_create(path.c_str(), format, &file);
  nc_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]);
  nc_def_dim(file, "lev", 3, &dimensions[1]);
  nc_def_dim(file, "nsp", spectral_size(21) / 2, &dimensions[2]);
  nc_def_dim(file, "nc2", 2, &dimensions[3]);
  std::array<int, 5> ids{};
  const std::array names{"t", "vo", "d", "time", "lev"};
  for (int i = 0; i < 5; ++i)
    nc_def_var(file, names[i], NC_DOUBLE, i < 3 ? 4 : 1, &dimensions[i == 4 ? 1 : 0], &ids[i]);
  nc_put_att_text(file, ids[0], "units", 1, "K");
  nc_put_att_text(file, NC_GLOBAL, "title", 6, "sample");
  nc_enddef(file);
  const std::array<std::size_t, 4> start{};
  const std::array<std::size_t, 4> count{2, 3, spectral_size(21) / 2, 2};
  for (int i = 0; i < 3; ++i) {
    std::vector<double> values = random_values<double>(6 * spectral_size(21), i);
    for (Index at = 0; at < std::ssize(values); ++at) {
      const Index row = at % spectral_size(21);
      if (row == 0 || (row < 44 && row % 2 == 1)) values[at] = 0;
    }
    nc_put_vara_double(file, ids[i], start.data(), count.data(), values.data());
  }
  nc_put_var_double(file, ids[3], std::array{0.0, 6.0}.data());
  nc_put_var_double(file, ids[4], std::array{500.0, 700.0, 850.0}.data());
  ASSERT_EQ(nc_close(file), NC_NOERR);
}

void overwrite(const fs::path& path, const char* name,
               const std::function<void(std::vector<double>&)>& change) {
  std::vector<double> values = values_of(path, name);
  change(values);
  int file = 0;
  int id = 0;
  nc_open(path.c_str(), NC_WRITE, &file);
  nc_inq_varid(file, name, &id);
  nc_put_var_double(file, id, values.data());
  ASSERT_EQ(nc_close(file), NC_NOERR);
}

void edit_header(const fs::path& path, const std::function<void(int)>& change) {
  int file = 0;
  nc_open(path.c_str(), NC_WRITE, &file);
  nc_redef(file);
  change(file);
  ASSERT_EQ(nc_close(file), NC_NOERR);
}

TEST(SpectralFiles, MatchEcTransInBothPrecisions) {
  KEEL_SKIP_WITHOUT_REFERENCE("spectral");
  const Folder folder;
  for (const char* name : {"T21-F16", "T31-O24", "T47-O48"}) {
    const std::string stem = reference_path("spectral") / name;
    for (const auto& [single, tolerance] : {std::pair{false, 1e-12}, {true, 1e-5}}) {
      // In this process, because starting a GPU takes longer than all of these.
      Summary summary;
      convert({.input = stem + "-spectral.nc",
               .output = folder / "a.nc",
               .derivatives = true,
               .single_precision = single},
              summary);
      expect_same_fields(folder / "a.nc", stem + "-grid.nc", tolerance);
      convert({.inverse = false,
               .input = stem + "-rough-grid.nc",
               .output = folder / "b.nc",
               .single_precision = single},
              summary);
      expect_same_fields(folder / "b.nc", stem + "-rough-spectral.nc", tolerance);
    }
  }
}

TEST(SpectralFiles, KeepLevelsTimesAndAttributesThereAndBack) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  for (const char* grid : {"F16", "N32", "O64"}) {
    transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", grid});
    transform_file(folder, {"direct", "grid.nc", "back.nc"});
    expect_same_fields(folder / "back.nc", folder / "in.nc", grid[0] == 'F' ? 1e-13 : 1e-6);
    const Netcdf file(folder / "grid.nc");
    EXPECT_EQ(file.text(file.find_variable("t")->id, "units"), "K");
    EXPECT_EQ(file.text(file.find_variable("v")->id, "standard_name"), "northward_wind");
    EXPECT_EQ(file.text(Netcdf::global, "title"), "sample");
    EXPECT_TRUE(file.dimension(*file.find_dimension("time")).unlimited);
  }
  EXPECT_EQ(
      run_keel(folder, {"plot", "grid.nc", "--field", "u", "--slice", "z=5", "-o", "u.png"}).status,
      0);
  EXPECT_GT(fs::file_size(folder / "u.png"), 100000);
  EXPECT_THAT(run_keel(folder, {"plot", "grid.nc", "--field", "w", "-o", "w.png"}).output,
              HasSubstr("t, u, v"));
}

TEST(SpectralFiles, AnyNumberOfRanksWritesTheSameBytes) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--derivatives"});
  transform_file(folder, {"direct", "grid.nc", "back.nc", "--precision", "single"});
  for (const int ranks : {2, 3, 4}) {
    transform_file(folder, {"inverse", "in.nc", "a.nc", "--derivatives"}, ranks);
    EXPECT_TRUE(read_file(folder / "a.nc") == read_file(folder / "grid.nc")) << ranks;
    transform_file(folder, {"direct", "grid.nc", "b.nc", "--precision", "single"}, ranks);
    EXPECT_TRUE(read_file(folder / "b.nc") == read_file(folder / "back.nc")) << ranks;
  }
}

TEST(SpectralFiles, RanksTakeTurnsAtNetcdf4) {
  const Folder folder;
  write_spectral_sample(folder / "three.nc");
  write_spectral_sample(folder / "four.nc", NC_NETCDF4);
  transform_file(folder, {"inverse", "three.nc", "expected.nc"});
  transform_file(folder, {"inverse", "four.nc", "grid.nc"}, 3);
  EXPECT_EQ(start_of_file(folder / "grid.nc", 4), "\x89HDF");
  expect_same_fields(folder / "grid.nc", folder / "expected.nc", 0);
}

/// Adds a variable of doubles, with the dimensions of `model` and `factor` times its values.
void add_multiple(const fs::path& path, const char* name, const char* model, double factor,
                  const std::map<std::string, std::string>& attributes = {}) {
  const std::vector<int> dimensions = Netcdf(path).find_variable(model)->dimensions;
  edit_header(path, [&](int file) {
    int id = 0;
    nc_def_var(file, name, NC_DOUBLE, static_cast<int>(dimensions.size()), dimensions.data(), &id);
    for (const auto& [key, text] : attributes)
      nc_put_att_text(file, id, key.c_str(), text.size(), text.data());
  });
  const std::vector<double> original = values_of(path, model);
  overwrite(path, name, [&](auto& values) {
    std::ranges::transform(original, values.begin(), [&](double value) { return factor * value; });
  });
}

TEST(SpectralFiles, EveryVectorOfAFileGoesThroughItsCurlAndDivergence) {
  const Folder folder;
  const fs::path grid = folder / "grid.nc";
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F16"});
  add_multiple(grid, "v10", "v", 2);
  add_multiple(grid, "u10", "u", 2, {{"units", "m/s"}});
  add_multiple(grid, "ua", "u", 4);
  add_multiple(grid, "va", "v", 4);
  add_multiple(grid, "ewss", "u", 8, {{"long_name", "Eastward turbulent surface stress"}});
  add_multiple(grid, "nsss", "v", 8, {{"long_name", "Northward turbulent surface stress"}});
  const std::vector<std::string> statistics{"_std", "_stddev", "_rms", "10max"};
  for (const std::string& ending : statistics) {
    add_multiple(grid, ("u" + ending).c_str(), "t", 1);
    add_multiple(grid, ("v" + ending).c_str(), "t", 1);
  }
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  transform_file(folder, {"inverse", "back.nc", "again.nc"});
  const auto error = [&](const char* file, const std::string& name, const char* original,
                         const char* model, double factor) {
    std::vector<double> expected = values_of(folder / original, model);
    for (double& value : expected) value *= factor;
    return relative_error(values_of(folder / file, name), expected);
  };
  for (const auto& [suffix, factor] :
       {std::pair<std::string, int>{"", 1}, {"10", 2}, {"_ua", 4}, {"_ewss", 8}}) {
    EXPECT_LT(error("back.nc", "vo" + suffix, "in.nc", "vo", factor), 1e-13) << suffix;
    EXPECT_LT(error("back.nc", "d" + suffix, "in.nc", "d", factor), 1e-13) << suffix;
    EXPECT_LT(error("again.nc", "v" + suffix, "grid.nc", "v", factor), 1e-13) << suffix;
  }
  for (const std::string& ending : statistics)
    EXPECT_LT(error("back.nc", "u" + ending, "in.nc", "t", 1), 1e-13) << ending;
  const Netcdf again(folder / "again.nc");
  EXPECT_EQ(again.text(again.find_variable("u10")->id, "units"), "m/s");

  for (const char* name : {"first", "second"}) {
    add_multiple(grid, (name + std::string("_x")).c_str(), "u", 1,
                 {{"standard_name", "eastward_wind"}});
    add_multiple(grid, (name + std::string("_y")).c_str(), "v", 1,
                 {{"standard_name", "northward_wind"}});
  }
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.nc", "a.nc"}), HasSubstr("u_NAME and v_NAME"));
  transform_file(folder, {"direct", "grid.nc", "a.nc", "--scalars"});
  EXPECT_EQ(values_of(folder / "a.nc", "first_x"), values_of(folder / "a.nc", "u"));
}

TEST(SpectralFiles, AVectorIsNotMistakenForItsLookalikes) {
  const Folder folder;
  const fs::path grid = folder / "grid.nc";
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F16"});
  for (const auto& [component, numbered] :
       {std::pair<std::string, const char*>{"u", "var165"}, {"v", "var166"}}) {
    add_multiple(grid, numbered, component.c_str(), 1);
    add_multiple(grid, (component + "_a").c_str(), component.c_str(), 1,
                 {{"cell_methods", "longitude: time: mean (interval: 10 min)"},
                  {"long_name", "10-min mean"}});
  }
  edit_header(grid, [](int file) {
    for (const auto& [name, units] : {std::pair{"u", "knots"}, {"v", "m/s"}}) {
      int id = 0;
      nc_inq_varid(file, name, &id);
      nc_put_att_text(file, id, "units", std::string(units).size(), units);
    }
    int first = 0;
    nc_inq_varid(file, "t", &first);
    nc_rename_var(file, first, "sd");
  });
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  transform_file(folder, {"inverse", "back.nc", "again.nc"});
  for (const auto& [name, model] :
       {std::pair{"v", "v"}, {"v_var165", "v"}, {"v_a", "v"}, {"sd", "sd"}})
    EXPECT_LT(relative_error(values_of(folder / "again.nc", name), values_of(grid, model)), 1e-13)
        << name;
  const Netcdf again(folder / "again.nc");
  EXPECT_EQ(again.text(again.find_variable("u")->id, "units"), "knots");
  EXPECT_EQ(again.text(again.find_variable("v")->id, "units"), "m s-1");
}

TEST(SpectralFiles, AFlatGridMayStartInTheSouth) {
  const Folder folder;
  const auto first_wave = [&](double first_latitude) {
    folder.write("in.nc", "");
    Netcdf out(folder / "in.nc", Netcdf::Writing::small_variables);
    const int rings = out.add_dimension({"lat", 2, false});
    const std::pair<Netcdf::Variable, std::vector<double>> contents[] = {
        {out.add_variable("pl", NC_INT, {rings}), {4, 4}},
        {out.add_variable("lat", NC_DOUBLE, {rings}), {first_latitude, -first_latitude}},
        {out.add_variable("t", NC_DOUBLE, {out.add_dimension({"point", 8, false})}),
         {1, 1, 1, 1, -1, -1, -1, -1}}};
    nc_enddef(out.id());
    for (auto [variable, values] : contents) out.write_record(variable, {}, 0, values);
    out.close();
    transform_file(folder, {"direct", "in.nc", "back.nc", "--truncation", "1"});
    return values_of(folder / "back.nc", "t")[2];
  };
  EXPECT_NEAR(first_wave(35.264), 1, 1e-13);
  EXPECT_NEAR(first_wave(-35.264), -1, 1e-13);
}

TEST(SpectralFiles, ValuesOutsideTheValidRangeAreMissing) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F16"});
  edit_header(folder / "grid.nc", [](int file) {
    int id = 0;
    nc_inq_varid(file, "t", &id);
    nc_put_att_double(file, id, "valid_range", NC_DOUBLE, 2, std::array{-900.0, 900.0}.data());
  });
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  overwrite(folder / "grid.nc", "t", [](auto& values) { values[5] = -999; });
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.nc", "a.nc"}),
              HasSubstr("the first at position 5"));
}

TEST(SpectralFiles, PackedValuesFollowTheCfConventions) {
  const Folder folder;
  using Attribute = std::tuple<const char*, int, double>;
  // The values of the stored shorts -2, 10, 20 and 30, with -1 for a missing one.
  const auto unpacked = [&](const std::vector<Attribute>& attributes, bool is_unsigned = false) {
    folder.write("packed.nc", "");
    Netcdf out(folder / "packed.nc", Netcdf::Writing::small_variables);
    const auto variable = out.add_variable("x", NC_SHORT, {out.add_dimension({"i", 4, false})});
    for (const auto& [name, type, value] : attributes) out.set(variable.id, name, type, value);
    if (is_unsigned) out.set(variable.id, "_Unsigned", "true");
    nc_enddef(out.id());
    std::vector<double> values{-2, 10, 20, 30};
    out.write_record(variable, {}, 0, values);
    out.close();
    Netcdf(folder / "packed.nc").read_record(variable, 1, 0, values);
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, -1);
    return values;
  };
  const Attribute doubled{"scale_factor", NC_FLOAT, 2};
  EXPECT_THAT(unpacked({doubled, {"valid_min", NC_SHORT, 10}, {"valid_max", NC_SHORT, 20}}),
              ElementsAre(-1, 20, 40, -1));
  EXPECT_THAT(unpacked({doubled, {"valid_max", NC_FLOAT, 20}}), ElementsAre(-4, 20, -1, -1));
  EXPECT_THAT(unpacked({{"scale_factor", NC_FLOAT, -2}, {"valid_min", NC_FLOAT, -20}}),
              ElementsAre(4, -20, -1, -1));
  EXPECT_THAT(unpacked({{"missing_value", NC_SHORT, 20}}, true), ElementsAre(65534, 10, -1, 30));
}

TEST(SpectralFiles, AGridMayStartInTheSouthAndAtAnyMeridian) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F16"});
  overwrite(folder / "grid.nc", "lat", [](auto& degrees) { std::ranges::reverse(degrees); });
  overwrite(folder / "grid.nc", "lon", [](auto& degrees) {
    for (double& value : degrees) value -= 90;
  });
  overwrite(folder / "grid.nc", "t", [](auto& values) {
    const std::vector<double> before = values;
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = before[(i / 64 ^ 31) * 64 + (i + 48) % 64];
  });
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  overwrite(folder / "grid.nc", "lon", [](auto& degrees) { std::ranges::reverse(degrees); });
  overwrite(folder / "grid.nc", "t", [](auto& values) {
    for (auto ring = values.begin(); ring != values.end(); ring += 64)
      std::reverse(ring, ring + 64);
  });
  transform_file(folder, {"direct", "grid.nc", "westward.nc"});
  for (const char* name : {"back.nc", "westward.nc"}) {
    EXPECT_LT(relative_error(values_of(folder / name, "t"), values_of(folder / "in.nc", "t")),
              1e-13);
  }
}

TEST(SpectralFiles, WindsAreKnownByCodeOrStandardName) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  const std::vector<double> vorticity = values_of(folder / "in.nc", "vo");
  edit_header(folder / "in.nc", [](int file) {
    const int code = 155;
    nc_rename_var(file, 1, "var138");
    nc_rename_var(file, 2, "spread");
    nc_put_att_int(file, 2, "code", NC_INT, 1, &code);
  });
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F16"});
  edit_header(folder / "grid.nc", [](int file) {
    for (const std::string name : {"u", "v"}) {
      int id = 0;
      ASSERT_EQ(nc_inq_varid(file, name.c_str(), &id), NC_NOERR);
      nc_rename_var(file, id, (name + "a").c_str());
      nc_del_att(file, id, "code");
    }
  });
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  EXPECT_LT(relative_error(values_of(folder / "back.nc", "vo"), vorticity), 1e-13);
}

TEST(SpectralFiles, GlobalAttributesCountOnlyWhileTheyDescribeTheFields) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  const auto size_of_t = [&](const char* name) {
    return std::ssize(values_of(folder / name, "t")) / 6;
  };
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F24"});
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  transform_file(folder, {"inverse", "back.nc", "again.nc"});
  EXPECT_EQ(size_of_t("again.nc"), Grid::regular(24).points());
  edit_header(folder / "grid.nc",
              [](int file) { nc_put_att_text(file, NC_GLOBAL, "grid", 3, "F16"); });
  transform_file(folder, {"direct", "grid.nc", "regridded.nc"});
  EXPECT_EQ(size_of_t("regridded.nc"), spectral_size(31));
}

TEST(SpectralFiles, ATransposedFieldIsRefusedAndNotLeftOut) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc", "--grid", "F16"});
  edit_header(folder / "grid.nc", [](int file) {
    std::array<int, 2> dimensions{};
    nc_inq_dimid(file, "lon", dimensions.data());
    nc_inq_dimid(file, "lat", &dimensions[1]);
    int id = 0;
    nc_def_var(file, "q", NC_DOUBLE, 2, dimensions.data(), &id);
  });
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.nc", "a.nc"}),
              HasSubstr("the dimensions of q do not end in (lat, lon)"));
}

TEST(SpectralFiles, AReducedFieldMayHaveLostItsAttributes) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  transform_file(folder, {"inverse", "in.nc", "grid.nc"});
  transform_file(folder, {"direct", "grid.nc", "expected.nc"});
  edit_header(folder / "grid.nc", [](int file) {
    int id = 0;
    nc_inq_varid(file, "t", &id);
    for (const char* name : {"CDI_grid_type", "CDI_grid_reduced_points", "CDI_grid_latitudes"})
      nc_del_att(file, id, name);
  });
  transform_file(folder, {"direct", "grid.nc", "back.nc"});
  expect_same_fields(folder / "back.nc", folder / "expected.nc", 0);
}

TEST(SpectralFiles, BadNetcdfIsRefusedWithItsCause) {
  const Folder folder;
  write_spectral_sample(folder / "in.nc");
  EXPECT_THAT(refusal_of(folder, {"inverse", "in.nc", "a.nc", "--grid", "O8"}),
              HasSubstr("cannot hold truncation 21"));
  EXPECT_THAT(refusal_of(folder, {"inverse", "in.nc", "a.nc", "--grid", "N33"}),
              HasSubstr("unknown grid"));
  EXPECT_THAT(refusal_of(folder, {"inverse", "in.nc", "in.nc"}), HasSubstr("replace the input"));
  EXPECT_THAT(refusal_of(folder, {"direct", "in.nc", "a.nc"}),
              HasSubstr("no fields on a Gaussian grid"));
  const std::string whole = read_file(folder / "in.nc");
  for (const std::size_t size : {std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    folder.write("cut.nc", whole.substr(0, size));
    EXPECT_THAT(refusal_of(folder, {"inverse", "cut.nc", "a.nc"}), HasSubstr("truncated"));
  }
  transform_file(folder, {"inverse", "in.nc", "grid.nc"});
  overwrite(folder / "grid.nc", "v", [](auto& values) { values.back() = NC_FILL_DOUBLE; });
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.nc", "a.nc"}),
              HasSubstr("level 5 of v has missing values"));
  overwrite(folder / "grid.nc", "lat", [](auto& degrees) { degrees[0] += 1; });
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.nc", "a.nc"}), HasSubstr("Gaussian latitudes"));
  overwrite(folder / "grid.nc", "reduced_points", [](auto& pl) { pl.front() = pl.back() = 24; });
  EXPECT_THAT(refusal_of(folder, {"direct", "grid.nc", "a.nc"}), HasSubstr("pl adds up to"));
}

}  // namespace
}  // namespace keel::test
