#include "keel/spectral/tools/netcdf_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "keel/runtime/error.hpp"
#include "keel/spectral/tools/formats.hpp"

namespace keel::spectral {
namespace {

int whole_number(const Netcdf& file, const std::string& name, double value) {
  if (!(value >= 0 && value <= 1e9) || value != std::floor(value)) {
    refuse_file(file.path(), fmt::format("{} holds {}", name, value),
                "It must be a whole number, and not negative.");
  }
  return static_cast<int>(value);
}

}  // namespace

NetcdfFields::NetcdfFields(const Netcdf& file, bool spectral)
    : file_(file), is_spectral_(spectral) {
  for (const Netcdf::Variable& variable : file.variables()) {
    const std::vector<int> dimensions = inner_dimensions(variable, spectral);
    if (dimensions.empty()) {
      check_not_transposed(variable, spectral);
      continue;
    }
    if (!fields.empty() && dimensions != dimensions_) {
      refuse_file(file.path(),
                  fmt::format("{} and {} differ in their {}", fields[0].name, variable.name,
                              spectral ? "truncation" : "grid"),
                  "Give them files of their own, as with cdo splitgrid.");
    }
    dimensions_ = dimensions;
    fields.push_back(variable);
  }
  if (fields.empty()) refuse_no_fields(file.path(), spectral);
  horizontal_.insert(dimensions_.begin(), dimensions_.end());
  const Netcdf::Dimension last = file.dimension(dimensions_.back());
  flat = last.name == "nspec2" || last.name == "point";
  find_truncation(spectral);
  if (flat) {
    find_reduced_grid("pl", spectral ? std::nullopt : std::optional(last.length));
    const auto latitudes = spectral ? std::nullopt : file.find_variable("lat");
    if (latitudes && std::ssize(file.read(*latitudes)) == grid->rings()) check_latitudes("lat");
    return;
  }
  if (inner() == 1) {
    // Arithmetic in xarray drops the attributes that name these variables.
    const auto named = [&](const char* attribute, const char* usual) {
      const std::string name = file.text(fields[0].id, attribute);
      return name.empty() ? usual : name;
    };
    find_reduced_grid(named("CDI_grid_reduced_points", "reduced_points"), last.length);
    check_latitudes(named("CDI_grid_latitudes", "lat"));
  } else if (!spectral) {
    find_regular_grid();
  }
  recall_earlier_transform(spectral);
}

/// CDO passes the global attributes grid and truncation on when it regrids or retruncates, so each
/// holds only while the other still describes the fields.
void NetcdfFields::recall_earlier_transform(bool spectral) {
  const std::string name = file_.text(Netcdf::global, "grid");
  if (!file_.text(Netcdf::global, "truncation").empty()) return;
  const std::vector<double> stated = file_.numbers(Netcdf::global, "truncation");
  if (stated.empty()) return;
  const int earlier = whole_number(file_, "the attribute truncation", stated[0]);
  if (!spectral) {
    if (!truncation && (name.empty() || name == grid->name())) truncation = earlier;
  } else if (earlier == truncation) {
    try {
      const Grid named = grid_named(name);
      named.highest_waves(earlier);
      grid = named;
    } catch (const Error&) {
      // The attribute is free text, or its name does not tell the lengths of the rings.
      grid.reset();
    }
  }
}

bool NetcdfFields::is_axis(int dimension, const char* name, const char* units) const {
  const auto axis = file_.find_variable(file_.dimension(dimension).name);
  return axis && (axis->name.starts_with(name) || file_.text(axis->id, "units") == units);
}

std::vector<int> NetcdfFields::inner_dimensions(const Netcdf::Variable& variable,
                                                bool spectral) const {
  const std::vector<int>& all = variable.dimensions;
  if (all.empty()) return {};
  const Netcdf::Dimension last = file_.dimension(all.back());
  const std::string kind =
      file_.text(variable.id, "CDI_grid_type") + file_.text(variable.id, "grid_type");
  const bool coordinate =
      variable.name == last.name || file_.text(variable.id, "units").starts_with("degrees_");
  if (all.size() == 1 && coordinate) return {};
  if (last.name == (spectral ? "nspec2" : "point") ||
      (!spectral && (kind == "gaussian_reduced" || last.name == "rgrid")))
    return {all.back()};
  if (all.size() < 2) return {};
  const int before = all[all.size() - 2];
  const bool matches =
      spectral
          ? last.length == 2 && (kind == "spectral" || file_.dimension(before).name == "nsp")
          : is_axis(before, "lat", "degrees_north") && is_axis(all.back(), "lon", "degrees_east");
  return matches ? std::vector{before, all.back()} : std::vector<int>{};
}

/// Such a field would be left out of the result, and the other half of a wind become a scalar.
void NetcdfFields::check_not_transposed(const Netcdf::Variable& variable, bool spectral) const {
  const auto has = [&](const char* name) {
    return std::ranges::count(variable.dimensions, file_.find_dimension(name).value_or(-1)) > 0;
  };
  const auto has_axis = [&](const char* name, const char* units) {
    return std::ranges::any_of(variable.dimensions,
                               [&](int id) { return is_axis(id, name, units); });
  };
  const bool is_bounds = variable.name.ends_with("_bnds") || variable.name.ends_with("_bounds");
  if (variable.dimensions.size() < 2 || is_bounds) return;
  if (spectral ? has("nspec2") || (has("nsp") && has("nc2"))
               : has("point") || has("rgrid") ||
                     (has_axis("lat", "degrees_north") && has_axis("lon", "degrees_east"))) {
    refuse_file(file_.path(),
                fmt::format("the dimensions of {} do not end in {}", variable.name,
                            spectral ? "(nsp, nc2) or nspec2" : "(lat, lon), rgrid or point"),
                "Reorder them, as with ncpdq -a or xarray's transpose.");
  }
}

void NetcdfFields::find_truncation(bool spectral) {
  std::vector<double> stated = file_.numbers(fields[0].id, "truncation");
  if (stated.empty() && flat) stated = file_.numbers(Netcdf::global, "truncation");
  if (!stated.empty()) truncation = whole_number(file_, "the attribute truncation", stated[0]);
  if (!spectral) return;
  const Index size = file_.dimension(dimensions_[0]).length * inner();
  if (!truncation) truncation = std::max(0, static_cast<int>(std::sqrt(size)) - 1);
  if (spectral_size(*truncation) != size) {
    refuse_file(file_.path(),
                fmt::format("its fields have {} values, but truncation {} has {}", size,
                            *truncation, spectral_size(*truncation)),
                "A triangular truncation T has (T + 1)(T + 2) real values.");
  }
}

void NetcdfFields::find_reduced_grid(const std::string& variable, std::optional<Index> points) {
  const std::string name = flat ? file_.text(Netcdf::global, "grid") : "";
  std::vector<int> pl;
  if (const auto lengths = file_.find_variable(variable)) {
    horizontal_.insert(lengths->dimensions.begin(), lengths->dimensions.end());
    for (const double length : file_.read(*lengths))
      pl.push_back(whole_number(file_, variable, length));
  } else if (!name.empty()) {
    pl = grid_named(name).ring_lengths();
  } else if (points) {
    refuse_file(file_.path(), "it does not give the lengths of its rings",
                flat ? "Add the variable pl, or an attribute such as grid = \"O48\"."
                     : fmt::format("Add the variable {}.", variable));
  } else {
    return;
  }
  grid = grid_of_file(file_.path(), std::move(pl), points);
  if ((name.starts_with('O') || name.starts_with('F')) && name != grid->name()) {
    refuse_file(file_.path(),
                fmt::format("pl does not describe the grid {} that the file names", name),
                "Correct one of the two.");
  }
}

void NetcdfFields::check_latitudes(const std::string& variable) {
  const auto axis = file_.find_variable(variable);
  if (!axis) return;
  horizontal_.insert(axis->dimensions.begin(), axis->dimensions.end());
  std::vector<double> degrees = file_.read(*axis);
  order_.south_first = !degrees.empty() && degrees.front() < degrees.back();
  if (order_.south_first) std::ranges::reverse(degrees);
  const std::vector<Latitude> exact = gaussian_latitudes(grid->rings());
  // Files round their latitudes. Equally spaced ones are off by a quarter of the spacing.
  const auto agree = [&](double given, const Latitude& latitude) {
    return std::abs(given - latitude.degrees()) < 0.05 * 180 / grid->rings();
  };
  if (!std::ranges::equal(degrees, exact, agree)) {
    refuse_file(file_.path(),
                fmt::format("unknown grid: {} does not hold the {} Gaussian latitudes", variable,
                            grid->rings()),
                regrid_remedy);
  }
}

void NetcdfFields::find_regular_grid() {
  const Netcdf::Dimension latitude = file_.dimension(dimensions_[0]);
  const Netcdf::Dimension longitude = file_.dimension(dimensions_[1]);
  const std::vector<double> degrees = file_.read(*file_.find_variable(longitude.name));
  const Index length = std::ssize(degrees);
  order_.westward = length > 2 && std::remainder(degrees[1] - degrees[0], 360) < 0;
  bool regular = latitude.length % 2 == 0 && length > 0 && length == longitude.length &&
                 order_.start_rings_at(degrees[0], length);
  const double step = (order_.westward ? -360.0 : 360.0) / length;
  for (Index i = 0; regular && i < length; ++i) {
    const double exact = (i - order_.column_of_zero) * step;
    regular = std::abs(std::remainder(degrees[i] - exact, 360)) < 0.05 * std::abs(step);
  }
  if (!regular) {
    refuse_file(file_.path(),
                "unknown grid: it needs an even number of rings, each going once round the globe "
                "through longitude 0",
                regrid_remedy);
  }
  grid = Grid(std::vector<int>(latitude.length, static_cast<int>(length)));
  check_latitudes(latitude.name);
}

bool NetcdfFields::is_horizontal(const Netcdf::Variable& variable) const {
  return std::ranges::any_of(variable.dimensions, [&](int id) { return horizontal_.contains(id); });
}

void NetcdfFields::read(const Netcdf::Variable& field, Index record,
                        std::span<double> values) const {
  file_.read_record(field, inner(), record, values);
  if (!is_spectral_) order_.restore(*grid, values);
}

Map read_netcdf_map(const std::filesystem::path& path, const std::string& name, Index level) {
  const Netcdf file(path);
  const NetcdfFields found(file, false);
  std::vector<std::string> names;
  names.reserve(found.fields.size());
  for (const auto& field : found.fields) names.push_back(field.name);
  const std::string& wanted = name.empty() ? names[0] : name;
  const auto field = std::ranges::find(found.fields, wanted, &Netcdf::Variable::name);
  const Index levels = field == found.fields.end() ? 0 : found.record_count(*field);
  check_map_request(path, names, wanted, level, levels);
  Map map{*found.grid, std::vector<double>(found.grid->points()), wanted};
  found.read(*field, level, map.values);
  if (const std::string units = file.text(field->id, "units"); !units.empty())
    map.title += fmt::format(" ({})", units);
  if (levels > 1) map.title += fmt::format(", level {},", level);
  return map;
}

}  // namespace keel::spectral
