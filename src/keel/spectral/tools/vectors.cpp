#include "keel/spectral/tools/vectors.hpp"

#include <algorithm>
#include <regex>

namespace keel::spectral {
namespace {

/// The words in lower case, each with one space on either side.
std::string words_of(const std::string& text) {
  std::string words = " ";
  for (const unsigned char letter : text + ' ') {
    if (std::isalnum(letter) != 0) {
      words += static_cast<char>(std::tolower(letter));
    } else if (words.back() != ' ') {
      words += ' ';
    }
  }
  return words;
}

}  // namespace

std::optional<Component> component_of_parameter(long parameter, bool spectral) {
  if (spectral) {
    if (std::ranges::count(curl_parameters, parameter) == 0) return std::nullopt;
    return Component{"curl", parameter == curl_parameters[0] ? 0 : 1, true};
  }
  struct Known {
    long eastward;
    bool is_wind;
    long height;
  };
  // The last three are surface stresses.
  constexpr Known known[] = {{wind_parameters[0], true},
                             {165, true, 10},
                             {228246, true, 100},
                             {228239, true, 200},
                             {180},
                             {195},
                             {229}};
  for (const auto [eastward, is_wind, height] : known) {
    if (parameter != eastward && parameter != eastward + 1) continue;
    return Component{std::to_string(eastward), static_cast<int>(parameter - eastward), is_wind,
                     height};
  }
  return std::nullopt;
}

bool describes_no_vector(const std::string& description) {
  // var165 is a name that CDO makes of a code.
  static const std::regex words(
      "[ "
      "0-9]((co)?variance|var(?![0-9]{3})|deviation|std(d?ev)?|sd|rmse?|spread|err(or)?|abs|"
      "product|squared?|"
      "max(imum)?|min(imum)?|count|mask|flag|l(at|ong)itude|derivative|dew|dns|"
      "(zonal|meridional) mean)[ 0-9]");
  static const std::regex minutes(R"(\b\d+[ -]?min\b)");
  return std::regex_search(words_of(std::regex_replace(description, minutes, "")), words);
}

std::optional<Component> component_described(const std::string& description) {
  static const std::regex direction(
      " (?:(u|eastward|east west|zonal)|v|northward|north south|meridional)(?= )");
  const std::string words = words_of(description);
  std::smatch found;
  if (!std::regex_search(words, found, direction) || describes_no_vector(description) ||
      std::regex_search(found.suffix().str(), direction)) {
    return std::nullopt;
  }
  return Component{found.prefix().str() + " *" + found.suffix().str(), found[1].matched ? 0 : 1};
}

}  // namespace keel::spectral
