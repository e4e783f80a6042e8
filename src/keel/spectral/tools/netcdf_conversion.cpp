#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/tools/converter.hpp"
#include "keel/spectral/tools/formats.hpp"
#include "keel/spectral/tools/netcdf_output.hpp"

namespace keel::spectral {
namespace {

using Variable = Netcdf::Variable;

/// One variable, or the two that make a wind, and the run of results that comes of them.
struct NetcdfJob {
  std::vector<Variable> inputs;
  std::size_t first_result;
  std::size_t end_result;
};

/// The ways in which files mark one component of a wind. The first name is the one to write.
struct WindComponent {
  std::vector<std::string> names;
  long code;
  const char* standard_name;
  const char* units;
};

std::array<WindComponent, 2> wind_components(bool spectral) {
  if (spectral) {
    return {
        {{{"vo", "svo", "VO", "SVO"}, curl_parameters[0], "atmosphere_relative_vorticity", "s-1"},
         {{"d", "sd", "D", "SD"}, curl_parameters[1], "divergence_of_wind", "s-1"}}};
  }
  return {{{{"u", "U"}, wind_parameters[0], "eastward_wind", "m s-1"},
           {{"v", "V"}, wind_parameters[1], "northward_wind", "m s-1"}}};
}

enum class WindMark { name, code, standard_name };

bool is_marked(const Netcdf& file, const Variable& field, const WindComponent& component,
               WindMark mark) {
  if (mark == WindMark::name) return std::ranges::count(component.names, field.name) > 0;
  if (mark == WindMark::standard_name)
    return file.text(field.id, "standard_name") == component.standard_name;
  const auto number = [&](const char* attribute) {
    const bool numeric = file.text(field.id, attribute).empty();
    const auto values = numeric ? file.numbers(field.id, attribute) : std::vector<double>{};
    return values.empty() ? 0 : std::lround(values[0]);
  };
  return (number("code") == component.code || field.name == fmt::format("var{}", component.code)) &&
         has_usual_codes(number("table"));
}

/// The two fields that turn into the other form of a wind, if one kind of mark singles out both.
std::vector<Variable> find_wind(const Netcdf& file, const NetcdfFields& found, bool inverse) {
  const auto components = wind_components(inverse);
  for (const WindMark mark : {WindMark::name, WindMark::code, WindMark::standard_name}) {
    std::vector<Variable> wind;
    for (const WindComponent& component : components) {
      const auto marked = [&](const Variable& field) {
        return is_marked(file, field, component, mark);
      };
      const auto count = std::ranges::count_if(found.fields, marked);
      if (count == 1 || (count > 1 && mark == WindMark::name))
        wind.push_back(*std::ranges::find_if(found.fields, marked));
    }
    if (wind.size() < 2 || wind[0].id == wind[1].id) continue;
    if (wind[0].dimensions == wind[1].dimensions) return wind;
    refuse_file(
        file.path(),
        fmt::format("{} and {} make a wind, but their levels or times differ", wind[0].name,
                    wind[1].name),
        "Give them the same dimensions, or files of their own to transform both as scalars.");
  }
  return {};
}

NetcdfResult wind_result(const Variable& source, const WindComponent& component) {
  return {source,
          component.names[0],
          {{"standard_name", component.standard_name}, {"units", component.units}},
          static_cast<int>(component.code)};
}

NetcdfResult derivative_of(const Netcdf& file, const NetcdfResult& result, bool northward) {
  const std::string units = result.attributes.empty() ? file.text(result.source.id, "units")
                                                      : result.attributes.at("units");
  NetcdfResult derivative{
      result.source,
      result.name + (northward ? "_dns" : "_dew"),
      {{"long_name",
        fmt::format("{} derivative of {}", northward ? "northward" : "eastward", result.name)}}};
  if (!units.empty()) derivative.attributes["units"] = units + " m-1";
  return derivative;
}

std::vector<NetcdfResult> results_of(const Conversion& conversion, const Netcdf& file,
                                     const std::vector<Variable>& inputs) {
  if (inputs.size() == 1) {
    const NetcdfResult same{inputs[0], inputs[0].name};
    if (!conversion.derivatives) return {same};
    return {same, derivative_of(file, same, true), derivative_of(file, same, false)};
  }
  const auto components = wind_components(!conversion.inverse);
  const NetcdfResult first = wind_result(inputs[0], components[0]);
  const NetcdfResult second = wind_result(inputs[1], components[1]);
  if (!conversion.derivatives) return {first, second};
  return {first, second, derivative_of(file, first, false), derivative_of(file, second, false)};
}

std::vector<double> read_batch(const Netcdf& file, const NetcdfFields& found, const NetcdfJob& job,
                               Index first, int levels, Index size) {
  std::vector<double> values(job.inputs.size() * levels * size);
  for (Index i = 0; i < std::ssize(job.inputs) * levels; ++i) {
    const std::span<double> field = std::span(values).subspan(i * size, size);
    const Variable& variable = job.inputs[i / levels];
    found.read(variable, first + i % levels, field);
    const auto gap =
        std::ranges::find_if(field, [](double value) { return !std::isfinite(value); });
    if (gap == field.end()) continue;
    refuse_missing_value(file.path(),
                         fmt::format("level {} of {}", first + i % levels, variable.name),
                         gap - field.begin());
  }
  return values;
}

}  // namespace

Index convert_netcdf(const Conversion& conversion, Summary& summary) {
  const Netcdf input(conversion.input);
  const NetcdfFields found(input, conversion.inverse);
  const Grid grid =
      conversion.inverse ? choose_grid(conversion, found.grid, *found.truncation) : *found.grid;
  const int truncation = conversion.inverse ? *found.truncation
                                            : choose_truncation(conversion, found.truncation, grid);
  const std::vector<double> stated_radius = input.numbers(Netcdf::global, "radius");
  const double radius =
      conversion.radius.value_or(stated_radius.empty() ? earth_radius : stated_radius[0]);

  const std::vector<Variable> wind = find_wind(input, found, conversion.inverse);
  std::vector<NetcdfJob> jobs;
  std::vector<NetcdfResult> results;
  Index total = 0;
  for (const Variable& field : found.fields) {
    total += found.record_count(field);
    if (!wind.empty() && field.id == wind[1].id) continue;
    const std::vector<Variable> inputs =
        !wind.empty() && field.id == wind[0].id ? wind : std::vector{field};
    const std::vector<NetcdfResult> more = results_of(conversion, input, inputs);
    jobs.push_back({inputs, results.size(), results.size() + more.size()});
    results.insert(results.end(), more.begin(), more.end());
  }

  Converter converter(conversion, grid, truncation, radius, summary);
  std::optional<NetcdfOutput> output;
  ranks::on_root([&] {
    output.emplace(conversion, input, found, NetcdfOutput::Shape{grid, truncation, radius},
                   results);
  });
  Progress progress;
  Index done = 0;
  for (const NetcdfJob& job : jobs) {
    const Index records = found.record_count(job.inputs[0]);
    for (Index first = 0; first < records; first += converter.batch()) {
      const auto levels = static_cast<int>(std::min<Index>(converter.batch(), records - first));
      std::vector<double> values;
      ranks::on_root(
          [&] { values = read_batch(input, found, job, first, levels, converter.input_size()); });
      values = converter.run(job.inputs.size() == 2, levels, values);
      ranks::on_root([&] {
        const Index size = converter.output_size();
        for (std::size_t i = 0; i < (job.end_result - job.first_result) * levels; ++i) {
          output->write(job.first_result + i / levels, first + i % levels,
                        std::span(values).subspan(i * size, size));
        }
      });
      done += std::ssize(job.inputs) * levels;
      progress.update(1.0 * done / total, job.inputs[0].name);
    }
  }
  ranks::on_root([&] { output->commit(); });
  return total;
}

}  // namespace keel::spectral
