#include "keel/spectral/tools/netcdf_output.hpp"

#include <fmt/core.h>
#include <netcdf.h>

#include <algorithm>

#include "keel/output/console.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/spectral/tools/formats.hpp"

namespace keel::spectral {
namespace {

/// Whether an attribute is about how the input's values were stored, or where they lay.
bool describes_storage(const std::string& attribute) {
  static const std::set<std::string> names{
      "missing_value", "scale_factor", "add_offset", "valid_range", "valid_min",    "valid_max",
      "actual_range",  "truncation",   "axis",       "grid_type",   "cell_measures"};
  return names.contains(attribute) || attribute.starts_with('_') ||
         attribute.starts_with("CDI_grid");
}

Index largest_variable(const NetcdfFields& found, const Grid& grid) {
  Index records = 0;
  for (const auto& field : found.fields) records = std::max(records, found.record_count(field));
  return checked_product({records, grid.points(), bytes_of<double>});
}

class NetcdfOutput {
 public:
  NetcdfOutput(const std::filesystem::path& draft, const Conversion& conversion,
               const Netcdf& input, const NetcdfFields& found, const NetcdfShape& shape);

  void add_result(const NetcdfResult& result);
  void finish();

 private:
  void define_the_rest();
  int copy_dimension(int id);
  int shared_dimension(const std::string& name, Index length);
  std::string add_coordinate(const std::string& name, int type, int dimension,
                             std::vector<double> values, const char* units);
  std::vector<int> add_horizontal();
  void chunk_by_record(const Netcdf::Variable& variable);

  const Conversion& conversion_;
  const Netcdf& input_;
  const NetcdfFields& found_;
  const NetcdfShape& shape_;
  Netcdf file_;
  std::vector<int> horizontal_;
  std::map<std::string, std::string> grid_attributes_;
  std::vector<std::pair<Netcdf::Variable, Netcdf::Variable>> copies_;
  std::vector<std::pair<Netcdf::Variable, std::vector<double>>> coordinates_;
  std::vector<std::pair<Netcdf::Variable, std::vector<Index>>> results_;
};

NetcdfOutput::NetcdfOutput(const std::filesystem::path& draft, const Conversion& conversion,
                           const Netcdf& input, const NetcdfFields& found, const NetcdfShape& shape)
    : conversion_(conversion),
      input_(input),
      found_(found),
      shape_(shape),
      file_(draft, input, largest_variable(found, shape.grid)) {
  define_the_rest();
  file_.set(Netcdf::global, "truncation", NC_INT, shape.truncation);
  file_.set(Netcdf::global, "grid", shape.grid.name());
  file_.set(Netcdf::global, "radius", NC_DOUBLE, shape.radius);
  const std::string earlier = input.text(Netcdf::global, "history");
  file_.set(
      Netcdf::global, "history",
      fmt::format("keel spectral {} {}{}{}", conversion.inverse ? "inverse" : "direct",
                  conversion.input.filename().string(), earlier.empty() ? "" : "\n", earlier));
  horizontal_ = add_horizontal();
}

void NetcdfOutput::define_the_rest() {
  for (const std::string& name : input_.attribute_names(Netcdf::global)) {
    file_.check(nc_copy_att(input_.id(), NC_GLOBAL, name.c_str(), file_.id(), NC_GLOBAL), name);
  }
  for (const Netcdf::Variable& variable : input_.variables()) {
    if (!found_.is_horizontal(variable)) {
      std::vector<int> dimensions = variable.dimensions;
      for (int& id : dimensions) id = copy_dimension(id);
      const auto copy = file_.add_variable(variable.name, variable.type, dimensions);
      for (const std::string& name : input_.attribute_names(variable.id))
        file_.check(nc_copy_att(input_.id(), variable.id, name.c_str(), file_.id(), copy.id), name);
      copies_.emplace_back(copy, variable);
      continue;
    }
    const std::string& name = variable.name;
    const bool is_field = std::ranges::count(found_.fields, name, &Netcdf::Variable::name) > 0;
    if (!is_field && name != "pl" && !input_.find_dimension(name) && !name.ends_with("_bnds")) {
      say(fmt::format("Left out {}, which belongs to the input's grid but is not a field", name));
    }
  }
}

int NetcdfOutput::copy_dimension(int id) {
  const Netcdf::Dimension dimension = input_.dimension(id);
  const std::optional<int> known = file_.find_dimension(dimension.name);
  return known ? *known : file_.add_dimension(dimension);
}

/// Fields that were copied as they are may have taken the name, for the same length or another.
int NetcdfOutput::shared_dimension(const std::string& name, Index length) {
  const std::optional<int> known = file_.find_dimension(name);
  if (!known) return file_.add_dimension({name, length, false});
  return file_.dimension(*known).length == length ? *known : shared_dimension(name + "_2", length);
}

/// An empty name is the dimension's. Returns the name.
std::string NetcdfOutput::add_coordinate(const std::string& name, int type, int dimension,
                                         std::vector<double> values, const char* units) {
  std::string chosen = name.empty() ? file_.dimension(dimension).name : name;
  if (const auto known = file_.find_variable(chosen)) {
    const auto close = [](double a, double b) { return std::abs(a - b) < 1e-3; };
    const auto theirs = input_.find_variable(chosen);
    if (theirs && std::ranges::equal(input_.read(*theirs), values, close)) return chosen;
    refuse_file(input_.path(),
                fmt::format("its variable {} is in the way of the new grid's", chosen),
                "Rename it, or select the spectral fields first.");
  }
  const Netcdf::Variable variable = file_.add_variable(chosen, type, {dimension});
  if (units != nullptr) {
    file_.set(variable.id, "units", units);
    file_.set(variable.id, "standard_name",
              std::string_view(units) == "degrees_north" ? "latitude" : "longitude");
  }
  coordinates_.emplace_back(variable, std::move(values));
  return chosen;
}

std::vector<int> NetcdfOutput::add_horizontal() {
  const Grid& grid = shape_.grid;
  const Index coefficients = spectral_size(shape_.truncation);
  const std::vector<double> pl(grid.ring_lengths().begin(), grid.ring_lengths().end());
  if (found_.flat) {
    add_coordinate("pl", NC_INT, shared_dimension("lat", grid.rings()), pl, nullptr);
    return {conversion_.inverse ? shared_dimension("point", grid.points())
                                : shared_dimension("nspec2", coefficients)};
  }
  if (!conversion_.inverse) {
    grid_attributes_ = {{"CDI_grid_type", "spectral"}};
    return {shared_dimension("nsp", coefficients / 2), shared_dimension("nc2", 2)};
  }
  std::vector<double> degrees;
  for (const Latitude& latitude : gaussian_latitudes(grid.rings()))
    degrees.push_back(latitude.degrees());
  const int rings = shared_dimension("lat", grid.rings());
  const std::string latitudes = add_coordinate("", NC_DOUBLE, rings, degrees, "degrees_north");
  if (!grid.is_regular()) {
    const int lengths = shared_dimension("reduced_points", grid.rings());
    grid_attributes_ = {
        {"CDI_grid_type", "gaussian_reduced"},
        {"CDI_grid_latitudes", latitudes},
        {"CDI_grid_reduced_points", add_coordinate("", NC_INT, lengths, pl, nullptr)}};
    return {shared_dimension("rgrid", grid.points())};
  }
  degrees.resize(grid.ring_lengths()[0]);
  for (std::size_t i = 0; i < degrees.size(); ++i) degrees[i] = 360.0 * i / degrees.size();
  const int columns = shared_dimension("lon", std::ssize(degrees));
  add_coordinate("", NC_DOUBLE, columns, degrees, "degrees_east");
  grid_attributes_ = {{"CDI_grid_type", "gaussian"}};
  return {rings, columns};
}

/// netCDF-4's own chunks span several records, so each would be read and written many times.
void NetcdfOutput::chunk_by_record(const Netcdf::Variable& variable) {
  const auto is_unlimited = [&](int id) { return file_.dimension(id).unlimited; };
  if (std::ranges::none_of(variable.dimensions, is_unlimited)) return;
  std::vector<std::size_t> chunk(variable.dimensions.size(), 1);
  Index room = Index{1} << 24;
  for (std::size_t i = chunk.size(); i-- > chunk.size() - horizontal_.size();) {
    const Index length = file_.dimension(variable.dimensions[i]).length;
    chunk[i] = ceil_div(length, ceil_div(length, room));
    room /= static_cast<Index>(chunk[i]);
  }
  const int code = nc_def_var_chunking(file_.id(), variable.id, NC_CHUNKED, chunk.data());
  if (code != NC_ENOTNC4) file_.check(code, variable.name);
}

void NetcdfOutput::add_result(const NetcdfResult& result) {
  if (file_.find_variable(result.name)) {
    refuse_file(input_.path(),
                fmt::format("the output would have two variables named {}", result.name),
                "Rename one, as with cdo chname.");
  }
  std::vector<int> dimensions;
  std::vector<Index> outer;
  for (int i = 0; i + found_.inner() < std::ssize(result.source.dimensions); ++i) {
    dimensions.push_back(copy_dimension(result.source.dimensions[i]));
    outer.push_back(input_.dimension(result.source.dimensions[i]).length);
  }
  dimensions.insert(dimensions.end(), horizontal_.begin(), horizontal_.end());
  const Netcdf::Variable variable = file_.add_variable(
      result.name, conversion_.single_precision ? NC_FLOAT : NC_DOUBLE, dimensions);
  chunk_by_record(variable);
  for (const std::string& name : input_.attribute_names(result.source.id)) {
    const bool still_true =
        result.attributes.empty() || name == "cell_methods" || name == "coordinates";
    if (!still_true || describes_storage(name)) continue;
    file_.check(nc_copy_att(input_.id(), result.source.id, name.c_str(), file_.id(), variable.id),
                name);
  }
  for (const auto& attributes : {result.attributes, grid_attributes_}) {
    for (const auto& [name, text] : attributes) file_.set(variable.id, name.c_str(), text);
  }
  if (!found_.flat) {
    if (result.code != 0) file_.set(variable.id, "code", NC_INT, result.code);
    if (result.code != 0) file_.set(variable.id, "table", NC_INT, 128);
    conversion_.inverse
        ? file_.set(variable.id, "CDI_grid_num_LPE", NC_INT, shape_.grid.rings() / 2.0)
        : file_.set(variable.id, "truncation", NC_INT, shape_.truncation);
  }
  results_.emplace_back(variable, outer);
}

/// Values come last, because a classic file's are all moved whenever its header grows.
void NetcdfOutput::finish() {
  file_.check(nc_enddef(file_.id()), "its header");
  for (const auto& [copy, original] : copies_) file_.copy_values(copy, input_, original);
  for (const auto& [variable, values] : coordinates_) file_.write_record(variable, {}, 0, values);
  // A variable's last value gives the file its number of times.
  for (const auto& [variable, outer] : results_) {
    if (std::ranges::count(outer, 0) > 0) continue;
    std::vector<std::size_t> last(outer.begin(), outer.end());
    for (const int id : horizontal_) last.push_back(file_.dimension(id).length);
    for (std::size_t& index : last) --index;
    const double zero = 0;
    file_.check(nc_put_var1_double(file_.id(), variable.id, last.data(), &zero), variable.name);
  }
  file_.close();
}

}  // namespace

void lay_out_netcdf(const std::filesystem::path& draft, const Conversion& conversion,
                    const Netcdf& input, const NetcdfFields& found, const NetcdfShape& shape,
                    const std::vector<NetcdfResult>& results) {
  NetcdfOutput output(draft, conversion, input, found, shape);
  for (const NetcdfResult& result : results) output.add_result(result);
  output.finish();
}

}  // namespace keel::spectral
