#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <set>

#include "keel/amr/settings.hpp"

namespace keel::amr {
namespace {

using Kind = OutputSettings::Kind;

/// Whether each name starts with a match of `pattern`; nothing if that is no regular expression.
std::optional<std::vector<bool>> match_starts(const std::string& pattern,
                                              const std::vector<std::string>& names) {
  // Counted repeats, back-references and stacked repeats can take exponential time to compile.
  const auto is_repeat = [](char c) { return c == '*' || c == '+' || c == '?'; };
  if (pattern.size() > 128 || pattern.find_first_of("{\\") != std::string::npos ||
      std::count_if(pattern.begin(), pattern.end(), is_repeat) > 6) {
    return std::nullopt;
  }
  regex_t expression;
  if (regcomp(&expression, ("^(" + pattern + ")").c_str(), REG_EXTENDED | REG_NOSUB | REG_ICASE) !=
      0)
    return std::nullopt;
  std::vector<bool> matches;
  matches.reserve(names.size());
  for (const std::string& name : names)
    matches.push_back(regexec(&expression, name.c_str(), 0, nullptr, 0) == 0);
  regfree(&expression);
  return matches;
}

std::vector<int> sorted_by_name(const std::vector<Field>& fields,
                                const std::vector<bool>& is_chosen) {
  std::vector<int> chosen;
  for (int f = 0; f < std::ssize(fields); ++f) {
    if (is_chosen[f]) chosen.push_back(f);
  }
  std::sort(chosen.begin(), chosen.end(),
            [&](int a, int b) { return fields[a].name < fields[b].name; });
  return chosen;
}

std::vector<bool> restart_fields(const std::vector<Field>& fields) {
  std::vector<bool> is_chosen;
  is_chosen.reserve(fields.size());
  for (const Field& field : fields) is_chosen.push_back(field.is_evolved() || field.is_sparse);
  return is_chosen;
}

std::vector<int> read_variables(Section& section, Kind kind, Settings& settings) {
  const std::vector<Field>& fields = settings.problem.fields;
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  const std::vector<std::string> patterns =
      section.list("variables",
                   "The fields whose names start like one of these regular expressions; by "
                   "default, those of a checkpoint.");
  std::vector<bool> is_chosen = restart_fields(fields);
  if (kind == Kind::dump && !patterns.empty()) is_chosen.assign(fields.size(), false);
  for (const std::string& pattern : patterns) {
    const auto matches = match_starts(pattern, names);
    if (!matches) {
      section.complain("variables",
                       fmt::format("\"{}\" is not a name or a simple regular expression", pattern),
                       "List names, separated by commas.");
      break;
    }
    if (std::find(matches->begin(), matches->end(), true) == matches->end()) {
      settings.notes.push_back(
          fmt::format("no field is named like \"{}\" in <{}>.", pattern, section.name()));
    }
    for (std::size_t f = 0; f < names.size(); ++f) is_chosen[f] = is_chosen[f] || (*matches)[f];
  }
  std::vector<int> chosen = sorted_by_name(fields, is_chosen);
  if (chosen.empty()) {
    section.complain("variables", "none of these variables exists",
                     fmt::format("Choose from: {}.", fmt::join(names, ", ")));
  }
  return chosen;
}

/// The format goes to printf, so it must be one conversion of a double and nothing else.
std::string read_number_format(Section& section) {
  std::string format =
      section.text("data_format", "%12.5e", "The printf format of numbers in a history file.");
  regex_t expression;
  regcomp(&expression, "^%[-+ 0]?[0-9]{0,2}([.][0-9]{1,2})?l?[eEfgG]$", REG_EXTENDED | REG_NOSUB);
  if (regexec(&expression, format.c_str(), 0, nullptr, 0) != 0) {
    section.complain("data_format", fmt::format("\"{}\" is not the format of one number", format),
                     "Use one such as %.16e.");
  }
  regfree(&expression);
  return format;
}

OutputSettings read_output(Section& section, Settings& settings, double interval) {
  const std::size_t prefix = std::string_view("parthenon/output").size();
  OutputSettings output{.kind = section.choice<Kind>(
                            "file_type", required, "A dump, a checkpoint, or rows of totals.",
                            {{"hdf5", "rst", "hst"}, {"histogram", "ascent", "vtk"}}),
                        .block = section.name(),
                        .id = section.text("id", "out" + section.name().substr(prefix),
                                           "The middle of the files' names.")};
  const bool has_next = section.has("next_time");
  const double next_time =
      section.real("next_time", infinity, "The time of the first file; by default, the start.");
  output.schedule = {
      .interval = interval,
      .next_time = has_next ? next_time : settings.time.start.time,
      .next_number =
          section.integer("file_number", 0, "The number of the first file.", {.least = 0}),
      .digits = static_cast<int>(
          section.integer("file_number_width", 5, "The digits of that number.", {1, 20})),
      .labels_final = section.flag("use_final_label", true,
                                   "Names the last file \"final\" instead of numbering it."),
      .is_checkpoint = output.kind == Kind::checkpoint};
  output.fields = read_variables(section, output.kind, settings);

  const bool has_ghosts = section.flag("ghost_zones", false, "Adds ghost cells to a dump.");
  const bool is_single =
      section.flag("single_precision_output", false, "Rounds a dump to single precision.");
  output.ghost_cells = has_ghosts && output.kind == Kind::dump ? settings.mesh.ghost_cells : 0;
  output.is_single_precision = is_single && output.kind == Kind::dump;
  output.compression =
      section.integer("hdf5_compression_level", 0,
                      "The deflate level. Compressing is far slower than a disk.", {0, 9});
  output.has_xdmf =
      section.flag("write_xdmf", true, "Writes the companion file that ParaView and VisIt open.");
  output.number_format = read_number_format(section);
  const std::vector<std::string> packages =
      section.list("packages", "The packages whose columns a history file has; by default, all.");
  output.has_law_columns =
      packages.empty() || std::any_of(packages.begin(), packages.end(), [&](const auto& name) {
        return lower_case(name) == lower_case(settings.problem.package);
      });
  section.ignore({"sparse_seed_nans", "analysis_output", "write_swarm_xdmf"});
  section.refuse("swarms", "particles");
  section.refuse("swarm_variables", "particles");
  return output;
}

}  // namespace

std::vector<OutputSettings> read_output_settings(Keys& keys, Settings& settings) {
  std::vector<OutputSettings> outputs;
  std::set<std::pair<Kind, std::string>> names;
  for (Section& section : keys.sections("parthenon/output")) {
    const double interval = section.real("dt", infinity,
                                         "The time between files: 0 for every cycle, negative for "
                                         "none. The first and the last state are always written.");
    if (interval < 0) {
      section.ignore_all();
      continue;
    }
    outputs.push_back(read_output(section, settings, interval));
    if (!names.emplace(outputs.back().kind, outputs.back().id).second) {
      section.complain(
          "id", "another output of this type has the same id, and one would overwrite the other",
          "Give each its own id.");
    }
  }
  if (std::none_of(outputs.begin(), outputs.end(),
                   [](const auto& output) { return output.schedule.is_checkpoint; })) {
    const std::vector<Field>& fields = settings.problem.fields;
    outputs.push_back({.kind = Kind::checkpoint,
                       .id = "restart",
                       .schedule = {.interval = infinity,
                                    .next_time = infinity,
                                    .is_checkpoint = true,
                                    .on_request_only = true},
                       .fields = sorted_by_name(fields, restart_fields(fields))});
  }
  return outputs;
}

}  // namespace keel::amr
