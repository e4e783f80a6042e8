#include "keel/wind/deck_node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace keel::wind {
namespace {

struct NamedFunction {
  const char* name;
  const char* field;
  UserFunction::Kind kind;
  std::size_t parameters = 0;
};

constexpr NamedFunction named_functions[] = {
    {"convecting_taylor_vortex", "velocity", UserFunction::Kind::taylor_velocity},
    {"convecting_taylor_vortex", "pressure", UserFunction::Kind::taylor_pressure},
    {"convecting_taylor_vortex_dpdx", "dpdx", UserFunction::Kind::taylor_pressure_gradient},
    {"boundary_layer_perturbation", "velocity", UserFunction::Kind::boundary_layer_perturbation, 5},
    {"wind_energy_power_law", "velocity", UserFunction::Kind::power_law, 9},
    {"TaylorGreen", "velocity", UserFunction::Kind::taylor_green_velocity},
    {"TaylorGreen", "pressure", UserFunction::Kind::taylor_green_pressure},
};

const NamedFunction* find_function(const std::string& name, const std::string& field) {
  for (const NamedFunction& known : named_functions) {
    if (lower_case(known.name) == lower_case(name) && known.field == field) return &known;
  }
  return nullptr;
}

}  // namespace

std::optional<UserFunction::Kind> function_named(const std::string& name,
                                                 const std::string& field) {
  const NamedFunction* const known = find_function(name, field);
  return known != nullptr ? std::optional(known->kind) : std::nullopt;
}

std::vector<double> Table::at(double time) const {
  const auto next =
      std::find_if(rows.begin(), rows.end(), [&](auto& row) { return row[0] > time; });
  const std::vector<double>& low = next == rows.begin() ? *next : next[-1];
  const std::vector<double>& high = next == rows.end() ? low : *next;
  const double share = high[0] > low[0] ? (time - low[0]) / (high[0] - low[0]) : 0;
  std::vector<double> values;
  for (std::size_t i = 1; i < low.size(); ++i) values.push_back(std::lerp(low[i], high[i], share));
  return values;
}

DeckNode DeckNode::operator[](const std::string& key) const {
  // A key with nothing below it is an entry, not a block.
  if (Section own = *this; has(key) && own.text(key, "", "").empty()) own.ignore({key});
  return {*keys_, keys_->section(spelling(key)), is_needed_ && (exists() || name().empty())};
}

DeckNode DeckNode::optional(const std::string& key) const {
  const DeckNode node = (*this)[key];
  return {*keys_, node, node.is_needed_ && node.exists()};
}

std::vector<DeckNode> DeckNode::items(const std::string& key) const {
  const DeckNode list = (*this)[key];
  if (keys_->only_declares()) return {list["N"]};
  std::vector<DeckNode> found;
  while (list[std::to_string(found.size())].exists())
    found.push_back(list[std::to_string(found.size())]);
  return found;
}

Vec3 DeckNode::vector(const std::string& key, const std::optional<Vec3>& fallback,
                      const std::string& help) {
  std::optional<std::vector<double>> listed;
  if (fallback) listed = {fallback->x, fallback->y, fallback->z};
  const std::vector<double> values = reals(key, listed, help, {.least = 2, .most = 3});
  return {values[0], values[1], values.size() > 2 ? values[2] : 0};
}

Vec3 DeckNode::direction(const std::string& key, const Vec3& fallback, const std::string& help) {
  const Vec3 given = vector(key, fallback, help);
  if (length(given) > 0) return unit(given);
  complain(key, spelling(key) + " has no direction", "Give a vector that is not zero.");
  return fallback;
}

Targets DeckNode::targets(const std::string& key, const std::string& help, bool is_required) {
  Targets found{list(key, help), place_of(key)};
  if (found.names.empty() && is_required && is_needed_) {
    complain(key, fmt::format("the deck lacks a name for \"{}\"", spelling(key)),
             "Add it. " + help);
  }
  return found;
}

Table DeckNode::table(const std::string& key, std::size_t values, const std::string& help) {
  Table table;
  bool is_sound = true;
  for (const std::string& text : list(key, help)) {
    std::vector<double> row;
    std::istringstream words(text);
    for (std::string word; words >> word;) row.push_back(parse_number(word).value_or(NAN));
    is_sound = is_sound && row.size() == values + 1 &&
               std::all_of(row.begin(), row.end(), [](double v) { return std::isfinite(v); }) &&
               (table.rows.empty() || row[0] >= table.rows.back()[0]);
    table.rows.push_back(row);
  }
  if (is_sound && !table.rows.empty()) return table;
  if (is_needed_) {
    complain(key, fmt::format("{} is missing, or is not a table in order of time", spelling(key)),
             fmt::format("Give rows of a time and {} more number{}. {}", values,
                         values == 1 ? "" : "s", help));
  }
  return {{std::vector<double>(values + 1)}};
}

std::optional<UserFunction> DeckNode::function(const std::string& field, bool is_on_wall) {
  std::vector<std::string> offer;
  for (const NamedFunction& known : named_functions) {
    if (known.field == field) offer.emplace_back(known.name);
  }
  DeckNode names = optional("user_function_name");
  if (offer.empty()) {
    names.lacks(field, "user functions for " + field);
    return std::nullopt;
  }
  const std::string choices = fmt::format("One of {}.", fmt::join(offer, ", "));
  const std::string given = names.text(field, "", choices);
  DeckNode lists = optional("user_function_parameters");
  const std::vector<double> values =
      lists.reals(field, std::vector<double>{}, "Its parameters, which wind.md lists.");
  // The wall of a moving mesh takes the mesh's velocity, whatever this name says.
  if (given.empty() || (is_on_wall && given == "wind_energy")) return std::nullopt;
  const NamedFunction* const known = find_function(given, field);
  if (known == nullptr) {
    names.complain(field,
                   fmt::format("keel does not have the user function {} for {}", given, field),
                   choices);
    return std::nullopt;
  }
  if (values.size() != known->parameters) {
    names.complain(field, fmt::format("{} has {} parameters", given, values.size()),
                   fmt::format("Give it {} in user_function_parameters.", known->parameters));
    return std::nullopt;
  }
  UserFunction found{known->kind};
  std::copy(values.begin(), values.end(), found.parameters.begin());
  if (known->kind == UserFunction::Kind::power_law && !(values[0] >= 0 && values[0] <= 2)) {
    lists.complain(field, "the axis of wind_energy_power_law is out of range", "Give 0, 1 or 2.");
    return std::nullopt;
  }
  return found;
}

void DeckNode::lacks(const std::string& key, const std::string& feature) {
  refuse(key, feature);
  if (keys_->only_declares()) return;
  Section below = keys_->section(spelling(key));
  if (!below.exists()) return;
  below.complain("", "keel does not have " + feature, fmt::format("Remove \"{}\".", below.name()));
  below.ignore_all();
}

void DeckNode::insist(const std::string& key, bool value, const std::string& feature) {
  if (!has(key)) return refuse(key, feature);
  if (flag(key, value, "") != value) {
    complain(key, "keel does not have " + feature,
             fmt::format("Set {} to {}.", key, value ? "yes" : "no"));
  }
}

void DeckNode::pass_over(const std::string& key) { (*this)[key].ignore_all(); }

}  // namespace keel::wind
