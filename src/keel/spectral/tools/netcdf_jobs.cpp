#include "keel/spectral/tools/netcdf_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "keel/output/console.hpp"
#include "keel/spectral/tools/vectors.hpp"

namespace keel::spectral {
namespace {

using Variable = Netcdf::Variable;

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

long code_of(const Netcdf& file, const Variable& field) {
  const auto number = [&](const char* attribute) {
    const bool numeric = file.text(field.id, attribute).empty();
    const auto values = numeric ? file.numbers(field.id, attribute) : std::vector<double>{};
    return values.empty() ? 0 : std::lround(values[0]);
  };
  if (!has_usual_codes(number("table"))) return 0;
  static const std::regex numbered(R"(var\d{1,3})");
  return std::regex_match(field.name, numbered) ? std::stol(field.name.substr(3)) : number("code");
}

/// The names of components. The last group is what the other form of the vector keeps.
const std::regex& name_pattern(bool spectral) {
  static const std::regex curl(R"(()s?(?:(vo)|d)()(\d.*|_.+|))", std::regex::icase);
  static const std::regex wind(R"((\d*)(?:(u)|v)(a|as|wnd|wind|)(\d.*|_.+|))", std::regex::icase);
  return spectral ? curl : wind;
}

enum class Mark { name, code, standard_name, long_name };

/// The fields that a mark makes the first and the second component of each vector.
using Candidates =
    std::map<std::pair<std::string, std::vector<int>>, std::array<std::vector<Variable>, 2>>;

/// Sorts a file's fields into vectors and scalars.
class VectorFinder {
 public:
  VectorFinder(const Netcdf& file, const NetcdfFields& found, bool spectral)
      : file_(file), spectral_(spectral), scalars_(found.fields) {}

  /// The file's main wind: the one pair that has the plain names, codes or standard names.
  std::vector<Variable> take_wind() {
    for (const Mark mark : {Mark::name, Mark::code, Mark::standard_name}) {
      std::vector<Variable> wind;
      for (const WindComponent& component : wind_components(spectral_)) {
        const auto named = [&](const Variable& field) {
          return std::ranges::find(component.names, field.name);
        };
        const auto marked = [&](const Variable& field) {
          return mark == Mark::name ? named(field) != component.names.end()
                 : mark == Mark::code
                     ? code_of(file_, field) == component.code
                     : file_.text(field.id, "standard_name") == component.standard_name;
        };
        const auto count = std::ranges::count_if(scalars_, marked);
        if (count == 1) wind.push_back(*std::ranges::find_if(scalars_, marked));
        // Beside d, sd is the snow depth.
        if (count > 1 && mark == Mark::name)
          wind.push_back(*std::ranges::min_element(scalars_, {}, named));
      }
      if (wind.size() == 2 && wind[0].id != wind[1].id) return take(wind[0], wind[1]);
    }
    return {};
  }

  std::vector<std::vector<Variable>> take_others() {
    const auto marks = {Mark::name, Mark::code, Mark::standard_name, Mark::long_name};
    std::vector<std::vector<Variable>> vectors;
    for (const Mark mark : marks) {
      for (const bool by_dimensions : {false, true}) {
        for (const auto& [name, sides] : candidates(mark, by_dimensions)) {
          if (sides[0].size() == 1 && sides[1].size() == 1)
            vectors.push_back(take(sides[0][0], sides[1][0]));
        }
      }
    }
    std::set<std::string> lone;
    for (const Mark mark : marks) {
      for (const auto& [name, sides] : candidates(mark, true)) {
        if (sides[0].empty() || sides[1].empty()) {
          for (const Variable& field : sides[sides[0].empty() ? 1 : 0]) lone.insert(field.name);
          continue;
        }
        refuse_file(file_.path(),
                    fmt::format("{} and {} are components of vectors, but of which is not clear",
                                sides[0][0].name, sides[1][0].name),
                    fmt::format("Name each pair {}, as with cdo chname, or add --scalars.",
                                spectral_ ? "vo_NAME and d_NAME" : "u_NAME and v_NAME"));
      }
    }
    if (!spectral_ && !lone.empty())
      say(fmt::format("Taken for scalars, as they have no partners: {}", fmt::join(lone, ", ")));
    return vectors;
  }

 private:
  std::optional<Component> component_of(const Variable& field, Mark mark) const {
    if (mark == Mark::code) return component_of_parameter(code_of(file_, field), spectral_);
    if (mark == Mark::name) {
      std::smatch parts;
      if (!std::regex_match(field.name, parts, name_pattern(spectral_))) return std::nullopt;
      return Component{parts.format("$1*$3$4"), parts[2].matched ? 0 : 1};
    }
    const std::string text =
        file_.text(field.id, mark == Mark::long_name ? "long_name" : "standard_name");
    if (!spectral_) return component_described(text);
    for (const int which : {0, 1}) {
      if (text == wind_components(true)[which].standard_name) return Component{"curl", which};
    }
    return std::nullopt;
  }

  std::string description_of(const Variable& field) const {
    static const std::regex all_but_methods(R"(\([^)]*\)|\w+:)");
    return fmt::format(
        "{} {} {}", field.name, file_.text(field.id, "long_name"),
        std::regex_replace(file_.text(field.id, "cell_methods"), all_but_methods, " "));
  }

  Candidates candidates(Mark mark, bool by_dimensions) const {
    Candidates all;
    for (const Variable& field : scalars_) {
      const std::optional<Component> component = component_of(field, mark);
      if (!component || describes_no_vector(description_of(field))) continue;
      all[{component->vector, by_dimensions ? field.dimensions : std::vector<int>{}}]
         [component->which]
             .push_back(field);
    }
    return all;
  }

  std::vector<Variable> take(const Variable& first, const Variable& second) {
    if (first.dimensions != second.dimensions) {
      refuse_file(file_.path(),
                  fmt::format("{} and {} make a vector, but their levels or times differ",
                              first.name, second.name),
                  "Give them the same dimensions, or add --scalars.");
    }
    std::erase_if(scalars_,
                  [&](const Variable& v) { return v.id == first.id || v.id == second.id; });
    return {first, second};
  }

  const Netcdf& file_;
  bool spectral_;
  std::vector<Variable> scalars_;
};

/// Those of a vector's components after an inverse transform, or else of its curl and divergence.
std::string units_after(const std::string& units, bool inverse) {
  const std::string per_metre = " m-1";
  if (!inverse) return units + per_metre;
  return units.ends_with(per_metre) ? units.substr(0, units.size() - per_metre.size())
                                    : "m " + units;
}

NetcdfJob wind_job(const Netcdf& file, const std::vector<Variable>& wind, bool inverse) {
  static const std::regex usual(R"(|[m1]?[ .]*(/ *s|s(\*\*|\^)?-1))");
  NetcdfJob job{wind};
  for (const int which : {0, 1}) {
    const WindComponent component = wind_components(!inverse)[which];
    const std::string given = file.text(wind[which].id, "units");
    const std::string units =
        std::regex_match(given, usual) ? component.units : units_after(given, inverse);
    job.results.push_back({wind[which],
                           component.names[0],
                           {{"standard_name", component.standard_name}, {"units", units}},
                           static_cast<int>(component.code)});
  }
  return job;
}

NetcdfJob vector_job(const Netcdf& file, const std::vector<Variable>& pair, bool inverse) {
  std::smatch parts;
  const bool has_suffix = std::regex_match(pair[0].name, parts, name_pattern(inverse)) &&
                          parts.length(1) + parts.length(3) == 0 && parts.length(4) > 0;
  const std::string suffix = has_suffix ? parts[4] : '_' + pair[0].name;
  const std::array meanings = inverse ? std::array{"eastward component", "northward component"}
                                      : std::array{"curl", "divergence"};
  NetcdfJob job{pair};
  for (const int which : {0, 1}) {
    NetcdfResult& result = job.results.emplace_back(NetcdfResult{
        pair[which],
        wind_components(!inverse)[which].names[0] + suffix,
        {{"long_name",
          fmt::format("{} from {} and {}", meanings[which], pair[0].name, pair[1].name)}}});
    const std::string units = file.text(pair[which].id, "units");
    if (!units.empty()) result.attributes["units"] = units_after(units, inverse);
  }
  return job;
}

NetcdfResult derivative_of(const Netcdf& file, const NetcdfResult& result, bool northward) {
  const std::string units = result.attributes.contains("units")
                                ? result.attributes.at("units")
                                : file.text(result.source.id, "units");
  NetcdfResult derivative{
      result.source,
      result.name + (northward ? "_dns" : "_dew"),
      {{"long_name",
        fmt::format("{} derivative of {}", northward ? "northward" : "eastward", result.name)}}};
  if (!units.empty()) derivative.attributes["units"] = units + " m-1";
  return derivative;
}

}  // namespace

std::vector<NetcdfJob> plan_jobs(const Conversion& conversion, const Netcdf& file,
                                 const NetcdfFields& found) {
  std::map<int, NetcdfJob> by_first_input;
  for (const Variable& field : found.fields)
    by_first_input[field.id] = {{field}, {{field, field.name}}};
  const auto join = [&](const NetcdfJob& job) {
    say(fmt::format("{} and {} make a vector, and give {} and {}", job.inputs[0].name,
                    job.inputs[1].name, job.results[0].name, job.results[1].name));
    by_first_input[job.inputs[0].id] = job;
    by_first_input.erase(job.inputs[1].id);
  };
  if (!conversion.scalars) {
    VectorFinder finder(file, found, conversion.inverse);
    if (const auto wind = finder.take_wind(); !wind.empty())
      join(wind_job(file, wind, conversion.inverse));
    for (const auto& pair : finder.take_others()) join(vector_job(file, pair, conversion.inverse));
  }
  std::vector<NetcdfJob> jobs;
  for (auto& [id, job] : by_first_input) {
    if (conversion.derivatives) {
      const bool is_scalar = job.inputs.size() == 1;
      job.results.push_back(derivative_of(file, job.results[0], is_scalar));
      job.results.push_back(derivative_of(file, job.results[is_scalar ? 0 : 1], false));
    }
    jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace keel::spectral
