#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

#include "keel/output/console.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/tools/converter.hpp"
#include "keel/spectral/tools/formats.hpp"
#include "keel/spectral/tools/grib.hpp"

namespace keel::spectral {
namespace {

/// One message, or the two that make a wind.
struct GribJob {
  std::vector<GribReader::Position> messages;
  int shape;  ///< Its place among the truncations and grids, or -1 to copy it as it is.
};

struct GribShape {
  int truncation;
  Grid grid;

  friend bool operator==(const GribShape&, const GribShape&) = default;
};

/// What two messages must share to be the components of one wind.
std::string identity_of(const GribMessage& message) {
  std::string identity;
  for (const char* key :
       {"dataDate", "dataTime", "stepRange", "stepType", "typeOfLevel", "topLevel", "bottomLevel",
        "scaledValueOfFirstFixedSurface", "number", "marsType", "expver", "hdate"}) {
    identity += message.text(key) + '/';
  }
  return identity;
}

class GribConversion {
 public:
  /// Reads all headers, so that a fault in any is found before work starts.
  explicit GribConversion(const Conversion& conversion)
      : conversion_(conversion), reader_(conversion.input) {
    const auto& paired = conversion.inverse ? curl_parameters : wind_parameters;
    std::map<std::tuple<std::string, int, long>, std::deque<std::size_t>> waiting;
    for (auto position = reader_.position(); const auto message = reader_.next();
         position = reader_.position()) {
      const int shape = shape_of(*message);
      const long parameter = message->parameter();
      if (shape >= 0 && std::ranges::count(paired, parameter) > 0) {
        const std::string identity = identity_of(*message);
        auto& partners = waiting[{identity, shape, paired[0] + paired[1] - parameter}];
        if (!partners.empty()) {
          auto& messages = jobs_[partners.front()].messages;
          messages.insert(parameter == paired[0] ? messages.begin() : messages.end(), position);
          partners.pop_front();
          continue;
        }
        waiting[{identity, shape, parameter}].push_back(jobs_.size());
      }
      jobs_.push_back({{position}, shape});
    }
    if (shapes_.empty()) refuse_no_fields(conversion.input, conversion.inverse);
  }

  Index run(Summary& summary) {
    std::deque<Converter> converters;
    for (const GribShape& shape : shapes_) {
      converters.emplace_back(conversion_, shape.grid, shape.truncation,
                              conversion_.radius.value_or(earth_radius), summary);
    }
    std::optional<PendingFile> pending;
    ranks::on_root([&] {
      output_.emplace(pending.emplace(conversion_.output).draft(), OpenFile::Mode::write);
    });
    Progress progress;
    Index fields = 0;
    for (std::size_t first = 0, end = 0; first < jobs_.size(); first = end) {
      const GribJob& job = jobs_[end++];
      if (job.shape < 0) {
        ranks::on_root([&] { append(reader_.at(job.messages[0])); });
        continue;
      }
      Converter& converter = converters[job.shape];
      while (end < jobs_.size() && end < first + converter.batch() &&
             jobs_[end].shape == job.shape && jobs_[end].messages.size() == job.messages.size()) {
        ++end;
      }
      convert_batch(converter, std::span(jobs_).subspan(first, end - first));
      fields += (end - first) * job.messages.size();
      progress.update(1.0 * end / jobs_.size(), fmt::format("{} fields", fields));
    }
    ranks::on_root([&] { pending->commit(); });
    return fields;
  }

 private:
  int shape_of(const GribMessage& message) {
    if (conversion_.inverse ? !message.is_spectral() : message.is_spectral()) return -1;
    if (!conversion_.inverse && !message.is_gaussian()) {
      refuse_file(message.place(), fmt::format("unknown grid \"{}\"", message.text("gridType")),
                  regrid_remedy);
    }
    const Grid grid = conversion_.inverse
                          ? choose_grid(conversion_, std::nullopt, message.truncation())
                          : message.grid();
    const GribShape shape{conversion_.inverse ? message.truncation()
                                              : choose_truncation(conversion_, std::nullopt, grid),
                          grid};
    if (!conversion_.inverse && shape.truncation == 0 && message.number("edition") == 1) {
      refuse_file(message.place(), "ecCodes cannot read truncation 0 back from GRIB 1",
                  "Use --truncation 1, whose first value is the same global mean.");
    }
    if (std::ranges::count(shapes_, shape) == 0) shapes_.push_back(shape);
    return static_cast<int>(std::ranges::find(shapes_, shape) - shapes_.begin());
  }

  void convert_batch(Converter& converter, std::span<const GribJob> jobs) {
    const int components = static_cast<int>(jobs[0].messages.size());
    const int levels = static_cast<int>(jobs.size());
    std::vector<GribMessage> messages;
    std::vector<double> values;
    ranks::on_root([&] {
      for (int i = 0; i < components * levels; ++i) {
        const GribMessage& message =
            messages.emplace_back(reader_.at(jobs[i % levels].messages[i / levels]));
        const std::vector<double> field = message.values();
        const auto gap =
            std::ranges::find_if(field, [](double value) { return !std::isfinite(value); });
        if (gap != field.end())
          refuse_missing_value(message.place(), message.text("shortName"), gap - field.begin());
        values.insert(values.end(), field.begin(), field.end());
      }
    });
    values = converter.run(components == 2, levels, values);
    ranks::on_root([&] {
      const GribShape& shape = shapes_[jobs[0].shape];
      for (int i = 0; i < components * levels; ++i) {
        const int component = i % components;
        const int field = component * levels + i / components;
        GribMessage result = conversion_.inverse ? messages[field].on_grid(shape.grid)
                                                 : messages[field].truncated_at(shape.truncation);
        if (components == 2)
          result.set_parameter(
              (conversion_.inverse ? wind_parameters : curl_parameters)[component]);
        if (conversion_.inverse && conversion_.radius) result.set_radius(*conversion_.radius);
        result.set_values(
            std::span(values).subspan(field * converter.output_size(), converter.output_size()));
        append(result);
      }
    });
  }

  void append(const GribMessage& message) { output_->write(output_->size(), message.bytes()); }

  const Conversion& conversion_;
  GribReader reader_;
  std::vector<GribJob> jobs_;
  std::vector<GribShape> shapes_;
  std::optional<OpenFile> output_;
};

}  // namespace

Index convert_grib(const Conversion& conversion, Summary& summary) {
  if (conversion.derivatives) {
    refuse_file(conversion.input, "GRIB has no parameters for the derivatives of a field",
                "Use --derivatives on netCDF, which cdo -f nc copy makes of this file.");
  }
  return GribConversion(conversion).run(summary);
}

Map read_grib_map(const std::filesystem::path& path, const std::string& name, Index level) {
  GribReader reader(path);
  std::vector<std::string> names;
  std::string wanted = name;
  Index levels = 0;
  while (const auto message = reader.next()) {
    if (!message->is_gaussian()) continue;
    const std::string own = message->text("shortName");
    if (std::ranges::count(names, own) == 0) names.push_back(own);
    if (wanted.empty()) wanted = own;
    if (own != wanted || levels++ < level) continue;
    return {message->grid(), message->values(),
            fmt::format("{} ({}), level {},", message->text("name"), message->text("units"),
                        message->text("level"))};
  }
  check_map_request(path, names, wanted, level, levels);
  throw std::logic_error("a map was neither found nor refused");
}

}  // namespace keel::spectral
