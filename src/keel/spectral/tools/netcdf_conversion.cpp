#include <fmt/core.h>

#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/tools/converter.hpp"
#include "keel/spectral/tools/netcdf_jobs.hpp"
#include "keel/spectral/tools/netcdf_records.hpp"

namespace keel::spectral {
namespace {

/// One level and time of a job.
struct Record {
  const NetcdfJob* job;
  Index number;
};

void convert_batch(const std::vector<Record>& batch, const Netcdf& input, const NetcdfFields& found,
                   Converter& converter, NetcdfRecords& output) {
  std::vector<Converter::Task> tasks;
  tasks.reserve(batch.size());
  for (const Record& record : batch) {
    tasks.push_back({Converter::owner_of(std::ssize(tasks), std::ssize(batch)),
                     static_cast<int>(record.job->inputs.size())});
  }
  converter.run(tasks, [&](int task, int component, std::span<double> values) {
    const auto [job, number] = batch[task];
    found.read(job->inputs[component], number, values);
    check_no_gaps(input.path(), fmt::format("level {} of {}", number, job->inputs[component].name),
                  values);
  });
  output.write([&](const NetcdfRecords::Put& put) {
    for (int task = 0; task < std::ssize(tasks); ++task) {
      const auto [job, number] = batch[task];
      for (int i = 0; i < std::ssize(job->results) && tasks[task].owner == ranks::rank(); ++i)
        put(job->results[i].name, found.outer_lengths(job->inputs[0]), number,
            converter.result(task, i));
    }
  });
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

  const std::vector<NetcdfJob> jobs = plan_jobs(conversion, input, found);
  std::vector<NetcdfResult> results;
  Index total = 0;
  for (const NetcdfJob& job : jobs) {
    results.insert(results.end(), job.results.begin(), job.results.end());
    total += std::ssize(job.inputs) * found.record_count(job.inputs[0]);
  }

  const auto converter = Converter::make(conversion, grid, truncation, radius, summary);
  NetcdfRecords output(conversion.output, [&](const std::filesystem::path& draft) {
    lay_out_netcdf(draft, conversion, input, found, {grid, truncation, radius}, results);
  });
  Progress progress;
  Index done = 0;
  std::vector<Record> batch;
  for (const NetcdfJob& job : jobs) {
    for (Index number = 0; number < found.record_count(job.inputs[0]); ++number) {
      batch.push_back({&job, number});
      done += std::ssize(job.inputs);
      if (std::ssize(batch) < converter->batch() && done < total) continue;
      convert_batch(batch, input, found, *converter, output);
      batch.clear();
      progress.update(1.0 * done / total, job.inputs[0].name);
    }
  }
  output.commit();
  return total;
}

}  // namespace keel::spectral
