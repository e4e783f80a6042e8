#include "keel/spectral/tools/grib_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/tools/converter.hpp"
#include "keel/spectral/tools/vectors.hpp"

namespace keel::spectral {
namespace {

/// What the ranks tell each other of a message. Texts go as their hashes.
struct Header {
  std::size_t shape = 0;  ///< 0 for a message to copy.
  std::size_t vector = 0;
  int component = -1;
  bool is_wind = false;
};

/// What two messages must share to be the components of one vector.
std::string identity_of(const GribMessage& message) {
  std::string identity;
  for (const char* key :
       {"dataDate", "dataTime", "stepRange", "stepType", "typeOfLevel", "topLevel", "bottomLevel",
        "scaledValueOfFirstFixedSurface", "number", "marsType", "expver", "hdate"}) {
    identity += message.text(key) + '/';
  }
  return identity;
}

GribShape shape_of(const Conversion& conversion, const GribMessage& message) {
  if (conversion.inverse)
    return {message.truncation(), choose_grid(conversion, std::nullopt, message.truncation())};
  if (!message.is_gaussian()) {
    refuse_file(message.place(), fmt::format("unknown grid \"{}\"", message.text("gridType")),
                regrid_remedy);
  }
  const Grid grid = message.grid();
  const int truncation = choose_truncation(conversion, std::nullopt, grid);
  if (truncation == 0 && message.number("edition") == 1) {
    refuse_file(message.place(), "ecCodes cannot read truncation 0 back from GRIB 1",
                "Use --truncation 1, whose first value is the same global mean.");
  }
  return {truncation, grid};
}

Header header_of(const Conversion& conversion, const GribMessage& message) {
  if (message.is_spectral() != conversion.inverse) return {};
  const std::hash<std::string> hash;
  // The grid of an inverse transform follows from the truncation, and that of a direct one gives
  // it.
  const std::string shape =
      conversion.inverse
          ? std::to_string(message.truncation())
          : fmt::format("{}", fmt::join(shape_of(conversion, message).grid.ring_lengths(), " "));
  const Header scalar{hash(shape) | 1};
  if (conversion.scalars) return scalar;
  auto component = component_of_parameter(message.parameter(), conversion.inverse);
  if (!component && !conversion.inverse) component = component_described(message.text("name"));
  if (!component) return scalar;
  return {scalar.shape, hash(identity_of(message) + component->vector + shape), component->which,
          component->is_wind};
}

[[noreturn]] void refuse_vector(const GribMessage& first, const GribMessage& second) {
  refuse_file(second.place(),
              fmt::format("{} and {} make a vector, and GRIB has no parameters for its curl and "
                          "divergence",
                          first.text("shortName"), second.text("shortName")),
              "Transform it in netCDF, which cdo -f nc copy makes of this file. Or add --scalars, "
              "and accept that the components will be poor near the poles.");
}

}  // namespace

GribJobs::GribJobs(const Conversion& conversion, GribReader& reader) {
  std::vector<GribReader::Position> positions;
  ranks::on_root([&] { positions = reader.positions(); });
  positions = ranks::broadcast(positions);
  std::vector<Header> headers;
  ranks::together([&] {
    for (Index i = 0; i < std::ssize(positions); ++i) {
      if (Converter::owner_of(i, std::ssize(positions)) != ranks::rank()) continue;
      headers.push_back(header_of(conversion, reader.at(positions[i])));
    }
  });
  headers = ranks::gather(headers);

  std::map<std::size_t, int> shape_numbers{{0, GribJob::copy}};
  std::map<std::pair<std::size_t, int>, std::deque<std::size_t>> waiting;
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const auto [shape, vector, component, is_wind] = headers[i];
    if (shape_numbers.emplace(shape, shapes.size()).second)
      shapes.push_back(shape_of(conversion, reader.at(positions[i])));
    if (component >= 0) {
      if (auto& partners = waiting[{vector, 1 - component}]; !partners.empty()) {
        auto& messages = jobs[partners.front()].messages;
        if (!is_wind) refuse_vector(reader.at(messages[0]), reader.at(positions[i]));
        messages.insert(messages.begin() + component, positions[i]);
        partners.pop_front();
        continue;
      }
      waiting[{vector, component}].push_back(jobs.size());
    }
    jobs.push_back({{positions[i]}, shape_numbers[shape]});
  }
  if (shapes.empty()) refuse_no_fields(conversion.input, conversion.inverse);
  const auto lone =
      std::ranges::find_if(waiting, [](const auto& entry) { return !entry.second.empty(); });
  if (lone != waiting.end() && !conversion.inverse) {
    say(fmt::format("Taken for scalars, as they have no partners: components such as {}",
                    reader.at(jobs[lone->second.front()].messages[0]).text("shortName")));
  }
}

}  // namespace keel::spectral
