#include "keel/spectral/tools/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/tools/formats.hpp"

namespace keel::spectral {
namespace {

namespace fs = std::filesystem;

enum class FileFormat { netcdf, grib, other };

FileFormat format_of(const fs::path& path) {
  const std::string start = start_of_file(path, 256);
  if (start.starts_with("CDF") || start.starts_with("\x89HDF")) return FileFormat::netcdf;
  // A bulletin's header may come before the first message.
  return start.find("GRIB") != std::string::npos ? FileFormat::grib : FileFormat::other;
}

void check_output_name(const Conversion& conversion, FileFormat format) {
  check_output(conversion.output, {conversion.input});
  const std::string extension = conversion.output.extension();
  const bool named_grib = extension.starts_with(".grib") || extension.starts_with(".grb");
  if (format == FileFormat::grib ? extension.starts_with(".nc") : named_grib) {
    refuse_file(conversion.output, "the name promises another format than the input's",
                "The output keeps the input's format. Change it afterwards with cdo -f nc copy or "
                "cdo -f grb2 copy.");
  }
}

/// Interpolates linearly along the two nearest rings, and between them.
class MapSampler {
 public:
  explicit MapSampler(const Map& map) : map_(map) {
    for (const Latitude& latitude : gaussian_latitudes(map.grid.rings()))
      degrees_.push_back(latitude.degrees());
  }

  double operator()(double longitude, double latitude) const {
    const int south = static_cast<int>(
        std::ranges::lower_bound(degrees_, latitude, std::greater()) - degrees_.begin());
    if (south == 0 || south == map_.grid.rings()) return on_ring(std::max(0, south - 1), longitude);
    const double share = (degrees_[south - 1] - latitude) / (degrees_[south - 1] - degrees_[south]);
    return std::lerp(on_ring(south - 1, longitude), on_ring(south, longitude), share);
  }

 private:
  double on_ring(int ring, double longitude) const {
    const int length = map_.grid.ring_lengths()[ring];
    const double position = (longitude + 360) / 360 * length;
    const auto west = static_cast<int>(position);
    const double* const values = &map_.values[map_.grid.first_point(ring)];
    return std::lerp(values[west % length], values[(west + 1) % length], position - west);
  }

  const Map& map_;
  std::vector<double> degrees_;
};

}  // namespace

void check_no_gaps(const fs::path& path, const std::string& field, std::span<const double> values) {
  const auto gap = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  if (gap == values.end()) return;
  refuse_file(
      path,
      fmt::format("{} has missing values, the first at position {}", field, gap - values.begin()),
      "A transform needs the whole sphere. Fill the gaps first, as with cdo setmisstonn. In "
      "netCDF, values outside a variable's valid_range count as missing.");
}

void refuse_no_fields(const fs::path& path, bool spectral) {
  refuse_file(path,
              spectral ? "it holds no spectral fields" : "it holds no fields on a Gaussian grid",
              spectral ? "If its fields are on a grid, use keel spectral direct."
                       : "If its fields are spectral, run keel spectral inverse on it first.");
}

void check_map_request(const fs::path& path, const std::vector<std::string>& names,
                       const std::string& name, Index level, Index levels) {
  if (names.empty()) refuse_no_fields(path, false);
  if (std::ranges::count(names, name) == 0) {
    refuse_file(path, fmt::format("it has no grid field \"{}\"", name),
                fmt::format("Choose one of {}.", fmt::join(names, ", ")));
  }
  if (level >= levels) {
    refuse_file(path, fmt::format("the levels and times of {} are {} in all", name, levels),
                "They are counted from --slice z=0.");
  }
}

Grid grid_of_file(const fs::path& path, std::vector<int> pl, std::optional<Index> points) {
  Index sum = 0;
  for (const int length : pl) sum += length;
  if (points && sum != *points) {
    refuse_file(path, fmt::format("pl adds up to {} points, but the fields have {}", sum, *points),
                "The fields must cover the whole globe, with pl giving the length of each ring.");
  }
  return Grid(std::move(pl));
}

bool PointOrder::start_rings_at(double degrees, Index length) {
  if (length < 1 || !(std::abs(degrees) <= 720)) return false;
  const double column = (westward ? degrees : -degrees) / 360 * length;
  column_of_zero = (std::lround(column) % length + length) % length;
  return std::abs(column - std::round(column)) < 0.05;
}

void PointOrder::restore(const Grid& grid, std::span<double> values) const {
  const auto points_of = [&](int ring) {
    return values.subspan(grid.first_point(ring), grid.ring_lengths()[ring]);
  };
  for (int ring = 0; ring < grid.rings(); ++ring) {
    const std::span<double> points = points_of(ring);
    if (south_first && ring < grid.rings() / 2)
      std::ranges::swap_ranges(points, points_of(grid.rings() - 1 - ring));
    if (column_of_zero != 0) std::ranges::rotate(points, points.begin() + column_of_zero);
    if (westward) std::ranges::reverse(points.subspan(1));
  }
}

bool is_field_file(const fs::path& path) { return format_of(path) != FileFormat::other; }

void convert(const Conversion& conversion, Summary& summary) {
  summary.set("engine", std::string("spectral"));
  const FileFormat format = format_of(conversion.input);
  if (format == FileFormat::other) {
    refuse_file(conversion.input, "it is neither netCDF nor GRIB",
                "Check the path, and that the file was copied whole.");
  }
  ranks::on_root([&] { check_output_name(conversion, format); });
  const Index fields = format == FileFormat::grib ? convert_grib(conversion, summary)
                                                  : convert_netcdf(conversion, summary);
  summary.set("fields", fields);
  say(fmt::format("Transformed {} field{} into {}", fields, fields == 1 ? "" : "s",
                  conversion.output.string()));
}

void plot(const PlotRequest& request) {
  const PlotRequest::Slice slice = request.slice.value_or(PlotRequest::Slice{2, 0});
  if (request.mesh || slice.axis != 2 || slice.position < 0 || slice.position > 1e15 ||
      slice.position != std::floor(slice.position)) {
    refuse_file(request.file, "a global map has no mesh blocks, and slices only by level",
                "Use --slice z=K for level K, counted from 0, and no --mesh.");
  }
  ranks::on_root([&] {
    const auto read = format_of(request.file) == FileFormat::grib ? read_grib_map : read_netcdf_map;
    const Map map = read(request.file, request.field, static_cast<Index>(slice.position));
    const Extent globe{-180, 180, -90, 90};
    Picture picture({fmt::format("{} on {}", map.title, map.grid.name()), "longitude", "latitude"},
                    globe);
    picture.sample(globe, MapSampler(map));
    picture.write(request.output, request.scale);
  });
}

}  // namespace keel::spectral
