#include "keel/spectral/tools/benchmark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "keel/output/console.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/profile.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/strided_copy.hpp"
#include "keel/spectral/direct_sum.hpp"
#include "keel/spectral/tools/formats.hpp"
#include "keel/spectral/tools/noise.hpp"
#include "keel/spectral/transform.hpp"

namespace keel::spectral {
namespace {

/// The check's fields hold the degrees and orders up to these, which every usual ring carries.
constexpr int checked_degree = 19;
constexpr int checked_order = 4;

/// Differs from field to field, so that the check also sees fields that changed places.
std::complex<double> checked_coefficient(int field, int n, int m) {
  if (n == 0) return 0;
  const int phase = 1 + field + 7 * n * n + 23 * m;
  return {std::cos(phase), m == 0 ? 0 : std::sin(phase)};
}

/// The larger of two errors, where NaN is the largest.
double worse(double error, double other) {
  return std::isnan(other) ? HUGE_VAL : std::max(error, other);
}

/// An array on the device, in pinned host memory, or in ordinary host memory.
template <class Real>
class BenchmarkArray {
 public:
  BenchmarkArray(Index size, const BenchmarkOptions& options) {
    if (!options.host_arrays) {
      on_device_.reset(size);
      memory = on_device_.view();
    } else if (options.pinned) {
      pinned_.reset(size);
      memory = pinned_.span();
    } else {
      ordinary_.resize(size);
      memory = ordinary_;
    }
  }

  /// Lets `work` change the values on the device.
  template <class Work>
  void change(const Work& work) {
    if (memory.on_device) return work(on_device_.view());
    const std::span<Real> values(memory.data, memory.size);
    Buffer<Real> copy("the benchmark's fields", values);
    work(copy.view());
    queue_download(values, copy.view());
    wait_for_device();
  }

  /// Copies out `count` values that lie `stride` apart.
  std::vector<Real> read(Index first, int count, Index stride) const {
    std::vector<Real> values(count);
    copy_strided(values.data(), memory.data + first,
                 {count, bytes_of<Real>, bytes_of<Real>, stride * bytes_of<Real>});
    wait_for_device();
    return values;
  }

  Memory<Real> memory;

 private:
  Buffer<Real> on_device_{"the benchmark's fields"};
  StagingBuffer<Real> pinned_{"the benchmark's fields"};
  std::vector<Real> ordinary_;
};

/// Prints the four lines of a kind of step, and returns the median.
double report(const char* title, std::vector<double> seconds) {
  std::ranges::sort(seconds);
  const double median = (seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2]) / 2;
  say(fmt::format("\n{}\n{}", title, std::string(std::string_view(title).size(), '-')));
  say(fmt::format("avg  (s): {:10.6f}\nmin  (s): {:10.6f}\nmax  (s): {:10.6f}\nmed  (s): {:10.6f}",
                  std::reduce(seconds.begin(), seconds.end()) / std::ssize(seconds),
                  seconds.front(), seconds.back(), median));
  return median;
}

template <class Real>
class Benchmark {
 public:
  Benchmark(const BenchmarkOptions& options, const Grid& grid)
      : options_(options),
        transform_(grid, options.truncation, {.batch = options.batch}),
        levels_(options.scalars_only ? 0 : options.levels),
        scalars_(options.levels * options.variables + (options.scalars_only ? 0 : 1)),
        spectral_fields_(2 * levels_ + scalars_),
        grid_fields_(options.extras.field_count(levels_, scalars_)),
        nproma_(options.nproma > 0 ? options.nproma : std::max<Index>(1, transform_.points())),
        spectra_(checked_product({transform_.spectral_size(), spectral_fields_}), options),
        grids_(checked_product({round_up(transform_.points(), nproma_), grid_fields_}), options) {
    say(
        fmt::format("T{} on {} in {} precision: {} spectral fields, {} grid fields, nproma {}, "
                    "arrays on the {}",
                    options.truncation, grid.name(), options.single_precision ? "single" : "double",
                    spectral_fields_, grid_fields_, nproma_,
                    options.host_arrays || !device().is_gpu ? "host" : "device"));
  }

  void run(Summary& summary) {
    add_noise(1, true);
    const std::vector<double> start_norms = transform_.norms(all_spectra());
    summary.end_setup();
    std::array<std::vector<double>, 3> seconds;
    Progress progress;
    const int steps = options_.warm_up_steps + options_.steps;
    for (int step = 1; step <= steps; ++step) {
      const double bytes_before = launched_bytes();
      const double inverse = seconds_of([&] { transform_.inverse(spectra(), grids()); });
      const double direct = seconds_of([&] { transform_.direct(grids(), spectra()); });
      summary.set("bytes_per_step", launched_bytes() - bytes_before);
      if (step == 1) {
        summary.set("seconds_to_first_step", summary.seconds());
        say(fmt::format("Set-up and first step (s): {:.3f}", summary.seconds()));
      }
      if (step > options_.warm_up_steps) {
        seconds[0].push_back(inverse);
        seconds[1].push_back(direct);
        seconds[2].push_back(inverse + direct);
      }
      if (options_.print_norms) {
        say(fmt::format("step {:4}: {:.6f} s, largest relative change of a norm {:.3e}", step,
                        inverse + direct, departure_of_norms(start_norms, 1)));
      }
      progress.update(1.0 * step / steps, fmt::format("step {} of {}", step, steps));
    }
    add_noise(-1, false);
    const double drift = departure_of_norms(start_norms, 0);
    summary.set("seconds_inverse", report("Inverse transforms", seconds[0]));
    summary.set("seconds_direct", report("Direct transforms", seconds[1]));
    summary.set("seconds_per_step", report("Inverse-direct transforms", seconds[2]));
    summary.set("round_trip_error", drift);
    say(fmt::format("\nRelative error of the random fields after {} round trips: {:.2e}", steps,
                    drift));
    judge(check(), summary);
  }

 private:
  SpectralFields<Real> all_spectra() const { return {spectra_.memory, spectral_fields_}; }

  Spectra<Real> spectra() const { return Spectra<Real>::packed(all_spectra(), levels_, scalars_); }

  Grids<Real> grids() const {
    return Grids<Real>::packed({grids_.memory, grid_fields_, nproma_}, levels_, scalars_,
                               options_.extras);
  }

  void add_noise(Real amplitude, bool from_zero) {
    const Index zonal_values = ranks::is_root() ? 2 * (options_.truncation + 1) : 0;
    spectra_.change([&](View<Real> values) {
      if (from_zero) zero(values);
      for_each({values.size(), 2 * values.size() * bytes_of<Real>},
               AddNoise<Real>{values, spectral_fields_, zonal_values, amplitude});
    });
  }

  /// The largest distance from `expected` of a norm divided by its value at the start.
  double departure_of_norms(const std::vector<double>& start, double expected) {
    const std::vector<double> norms = transform_.norms(all_spectra());
    double largest = 0;
    for (std::size_t i = 0; i < norms.size(); ++i) {
      if (start[i] > 0) largest = worse(largest, std::abs(norms[i] / start[i] - expected));
    }
    return largest;
  }

  int highest_checked_degree() const { return std::min(checked_degree, options_.truncation); }

  /// Calls `work(position, values)` for each of this rank's rows of the checked coefficients.
  template <class Work>
  void for_each_checked_row(const Work& work) const {
    Index column = 0;
    for (const int m : transform_.distribution().waves(ranks::rank())) {
      for (int row = 0; m <= checked_order && m + row / 2 <= highest_checked_degree(); ++row) {
        std::vector<Real> values(spectral_fields_);
        for (int field = 0; field < spectral_fields_; ++field) {
          const auto value = checked_coefficient(field, m + row / 2, m);
          values[field] = static_cast<Real>(row % 2 == 0 ? value.real() : value.imag());
        }
        work((column + row) * spectral_fields_, values);
      }
      column += 2 * (options_.truncation + 1 - m);
    }
  }

  /// The largest error of any grid field at some points, relative to the largest of its kind.
  double grid_error() const {
    constexpr Index samples = 12;
    const Grid& grid = transform_.distribution().grid();
    const Interval mine = transform_.distribution().points(ranks::rank());
    const std::vector<Latitude> latitudes = gaussian_latitudes(grid.rings());
    const auto groups = grids().groups();
    std::array<double, 9> errors{};
    std::array<double, 9> sizes{};
    for (Index sample = 0; sample < samples && mine.size() > 0; ++sample) {
      const Index local = (2 * sample + 1) * mine.size() / (2 * samples);
      const int ring = grid.ring_of(mine.first + local);
      const std::vector<Real> found = grids_.read(
          local / nproma_ * nproma_ * grid_fields_ + local % nproma_, grid_fields_, nproma_);
      for (int level = 0; level < std::max(levels_, scalars_); ++level) {
        const auto of_field = [](int field) {
          return [field](int n, int m) { return checked_coefficient(field, n, m); };
        };
        const auto exact =
            DirectSum(latitudes[ring], highest_checked_degree(),
                      std::min(checked_order, options_.truncation), earth_radius, of_field(level),
                      of_field(levels_ + level), of_field(2 * levels_ + level))
                .at(static_cast<int>(mine.first + local - grid.first_point(ring)),
                    grid.ring_lengths()[ring]);
        for (int group = 0, first = 0; group < std::ssize(groups); first += groups[group++].count) {
          if (level >= groups[group].count) continue;
          errors[group] = worse(errors[group], std::abs(found[first + level] - exact[group]));
          sizes[group] = std::max(sizes[group], std::abs(exact[group]));
        }
      }
    }
    double largest = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      const double error = ranks::max(errors[group]);
      if (error > 0) largest = worse(largest, error / ranks::max(sizes[group]));
    }
    return largest;
  }

  /// Compares one inverse transform with exact sums, and the direct transform with what went in.
  double check() {
    spectra_.change([&](View<Real> values) {
      zero(values);
      for_each_checked_row([&](Index at, const std::vector<Real>& row) {
        upload(values.sub(at, spectral_fields_), std::span(row));
      });
    });
    const double size = std::ranges::max(transform_.norms(all_spectra()));
    transform_.inverse(spectra(), grids());
    double error = grid_error();
    spectra_.change([](View<Real> values) { zero(values); });
    transform_.direct(grids(), spectra());
    for_each_checked_row([&](Index at, const std::vector<Real>& row) {
      const std::vector<Real> found = spectra_.read(at, spectral_fields_, 1);
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (found[i] != row[i]) error = worse(error, std::abs(found[i] - row[i]) / size);
      }
    });
    return ranks::max(error);
  }

  void judge(double error, Summary& summary) const {
    const double epsilons = error / std::numeric_limits<Real>::epsilon();
    summary.set("check_error", error);
    say(fmt::format("Largest error against exact harmonics: {:.2e} ({:.1f} machine epsilons)",
                    error, epsilons));
    if (options_.tolerance > 0 && epsilons > options_.tolerance) {
      throw Error(Status::solution_failed,
                  fmt::format("the error of {:.1f} machine epsilons passes the tolerance of {}",
                              epsilons, options_.tolerance),
                  "If the tolerance is 100 or more, this is a fault in keel or in the machine; try "
                  "--device cpu.");
    }
  }

  BenchmarkOptions options_;
  Transform<Real> transform_;
  int levels_;
  int scalars_;
  int spectral_fields_;
  int grid_fields_;
  Index nproma_;
  BenchmarkArray<Real> spectra_;
  BenchmarkArray<Real> grids_;
};

}  // namespace

void run_benchmark(const BenchmarkOptions& options, Summary& summary) {
  summary.set("engine", std::string("spectral"));
  constexpr Index most_fields = 1 << 20;
  const Index scalars = Index{options.levels} * options.variables;
  const Index fields = scalars + (options.scalars_only ? 0 : options.levels);
  if (fields == 0 || fields > most_fields) {
    throw Error(Status::bad_input,
                fmt::format("--nlev and --nfld give {} scalars and winds", fields),
                fmt::format("Ask for 1 to {}.", most_fields));
  }
  const Grid grid =
      options.grid.empty() ? Grid::octahedral(options.truncation + 1) : grid_named(options.grid);
  options.single_precision ? Benchmark<float>(options, grid).run(summary)
                           : Benchmark<double>(options, grid).run(summary);
}

}  // namespace keel::spectral
