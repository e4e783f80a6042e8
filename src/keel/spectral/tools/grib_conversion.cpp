#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "keel/output/console.hpp"
#include "keel/output/shared_file.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/tools/converter.hpp"
#include "keel/spectral/tools/grib_jobs.hpp"
#include "keel/spectral/tools/vectors.hpp"

namespace keel::spectral {
namespace {

class GribConversion {
 public:
  GribConversion(const Conversion& conversion, Summary& summary)
      : conversion_(conversion), reader_(conversion.input), plan_(conversion, reader_) {
    for (const GribShape& shape : plan_.shapes) {
      converters_.push_back(Converter::make(conversion, shape.grid, shape.truncation,
                                            conversion.radius.value_or(earth_radius), summary));
    }
  }

  Index run() {
    SharedFile output(conversion_.output);
    Progress progress;
    Index fields = 0;
    for (std::span<const GribJob> left = plan_.jobs; !left.empty();) {
      const auto [count, shape] = next_batch(left);
      const std::span<const GribJob> batch = left.first(count);
      left = left.subspan(count);
      append(output, convert(batch, shape));
      for (const GribJob& job : batch) fields += job.shape == shape ? std::ssize(job.messages) : 0;
      progress.update(1 - 1.0 * left.size() / plan_.jobs.size(), fmt::format("{} fields", fields));
    }
    output.commit();
    return fields;
  }

 private:
  /// How many of the first jobs go together, and the one shape of those that are not copies.
  std::pair<int, int> next_batch(std::span<const GribJob> jobs) const {
    std::optional<int> shape;
    int count = 0;
    for (; count < std::ssize(jobs) && count < converters_[shape.value_or(0)]->batch(); ++count) {
      if (jobs[count].shape == GribJob::copy) continue;
      if (shape.value_or(jobs[count].shape) != jobs[count].shape) break;
      shape = jobs[count].shape;
    }
    return {count, shape.value_or(0)};
  }

  /// The messages that come of this rank's share of a batch.
  std::vector<GribMessage> convert(std::span<const GribJob> jobs, int shape) {
    std::vector<Converter::Task> tasks;
    std::vector<GribMessage> messages;
    std::map<std::pair<int, int>, std::size_t> place_of;  // By task and component.
    ranks::together([&] {
      for (const GribJob& job : jobs) {
        const int owner = Converter::owner_of(&job - jobs.data(), std::ssize(jobs));
        const int components = static_cast<int>(job.messages.size());
        for (int component = 0; component < components && owner == ranks::rank(); ++component) {
          if (job.shape == shape) place_of[{tasks.size(), component}] = messages.size();
          messages.push_back(reader_.at(job.messages[component]));
        }
        if (job.shape == shape) tasks.push_back({owner, components});
      }
    });
    Converter& converter = *converters_[shape];
    converter.run(tasks, [&](int task, int component, std::span<double> values) {
      const GribMessage& message = messages[place_of.at({task, component})];
      message.read_values(values);
      check_no_gaps(message.place(), message.text("shortName"), values);
    });
    ranks::together([&] {
      for (const auto& [field, place] : place_of) {
        const auto [task, component] = field;
        messages[place] =
            result_of(messages[place], plan_.shapes[shape], tasks[task].components == 2);
        messages[place].set_values(converter.result(task, component));
      }
    });
    return messages;
  }

  GribMessage result_of(const GribMessage& source, const GribShape& shape, bool is_wind) const {
    const bool inverse = conversion_.inverse;
    GribMessage result =
        inverse ? source.on_grid(shape.grid) : source.truncated_at(shape.truncation);
    if (inverse && conversion_.radius) result.set_radius(*conversion_.radius);
    if (!is_wind) return result;
    const Component component = component_of_parameter(source.parameter(), inverse).value();
    result.set_parameter((inverse ? wind_parameters : curl_parameters)[component.which]);
    if (component.height != 0) result.set_height(component.height);
    return result;
  }

  /// Adds each rank's messages, in the order of the ranks.
  void append(SharedFile& output, const std::vector<GribMessage>& messages) {
    Index bytes = 0;
    for (const GribMessage& message : messages) bytes += std::ssize(message.bytes());
    const std::vector<Index> sizes = ranks::gather(std::vector{bytes});
    Index offset = std::accumulate(sizes.begin(), sizes.begin() + ranks::rank(), written_);
    written_ = std::accumulate(sizes.begin(), sizes.end(), written_);
    output.write_piece([&](const OpenFile& file) {
      for (const GribMessage& message : messages) {
        file.write(offset, message.bytes());
        offset += std::ssize(message.bytes());
      }
    });
  }

  const Conversion& conversion_;
  GribReader reader_;
  GribJobs plan_;
  std::vector<std::unique_ptr<Converter>> converters_;
  Index written_ = 0;
};

}  // namespace

Index convert_grib(const Conversion& conversion, Summary& summary) {
  if (conversion.derivatives) {
    refuse_file(conversion.input, "GRIB has no parameters for the derivatives of a field",
                "Use --derivatives on netCDF, which cdo -f nc copy makes of this file.");
  }
  return GribConversion(conversion, summary).run();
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
