#include "keel/spectral/tools/converter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "keel/output/console.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/global.hpp"
#include "keel/spectral/tools/formats.hpp"

namespace keel::spectral {
namespace {

/// Turns [row][column] into [column][row]. One of the two is a few fields.
template <class Real>
void transpose(std::span<Real> to, std::span<const Real> from, Index rows) {
  constexpr Index tile = 64;
  const Index columns = rows == 0 ? 0 : std::ssize(from) / rows;
#pragma omp parallel for collapse(2)
  for (Index first_row = 0; first_row < rows; first_row += tile) {
    for (Index first = 0; first < columns; first += tile) {
      for (Index row = first_row; row < std::min(first_row + tile, rows); ++row) {
        for (Index column = first; column < std::min(first + tile, columns); ++column)
          to[column * rows + row] = from[row * columns + column];
      }
    }
  }
}

/// The fields of a batch on one side of the transform, in the order of Spectra or Grids.
struct FieldList {
  FieldList(const std::vector<Converter::Task>& tasks, bool derivatives) : places(tasks.size()) {
    const auto add_group = [&](int components) {
      for (std::size_t task = 0; task < tasks.size(); ++task) {
        if (tasks[task].components != components) continue;
        owners.push_back(tasks[task].owner);
        if (tasks[task].owner == ranks::rank()) places[task].push_back(owned++);
      }
    };
    for (const int components : {2, 2, 1}) add_group(components);
    if (!derivatives) return;
    for (const int components : {1, 2, 2, 1}) add_group(components);
  }

  int count() const { return static_cast<int>(owners.size()); }

  std::vector<int> owners;
  std::vector<std::vector<int>> places;  ///< For each task, its fields among this rank's own.
  int owned = 0;
};

template <class Real>
class ConverterIn final : public Converter {
 public:
  ConverterIn(const Conversion& conversion, const Grid& grid, int truncation, double radius)
      : inverse_(conversion.inverse),
        derivatives_(conversion.derivatives),
        coefficients_(spectral_size(truncation)),
        points_(grid.points()),
        transform_(grid, truncation, {.radius = radius}) {}

  int batch() const override {
    // In values on a rank. Small batches wait for the disk, and a few fields transform slowly.
    constexpr Index least = Index{1} << 23;
    constexpr Index most = Index{1} << 26;
    const Index each = std::max(points_, coefficients_) * (derivatives_ ? 4 : 2);
    const Index wanted = std::clamp<Index>(least / each, ceil_div(24, ranks::size()), 512);
    return ranks::size() * static_cast<int>(std::clamp<Index>(most / each, 1, wanted));
  }

  void run(const std::vector<Task>& tasks, const Reader& read) override {
    const FieldList spectral(tasks, false);
    const FieldList gridded(tasks, derivatives_);
    ranks::together([&] {
      whole_spectra_.reset(spectral.owned * coefficients_);
      whole_grids_.reset(gridded.owned * points_);
      interleaved_.reset(whole_spectra_.size());
      if (ranks::size() > 1) {
        spectral_shares_.reset(spectral.count() * transform_.spectral_size());
        grid_shares_.reset(gridded.count() * transform_.points());
      }
      read_own(inverse_ ? spectral : gridded, read);
    });
    const int vectors = static_cast<int>(std::ranges::count(tasks, 2, &Task::components));
    transform(spectral, gridded, vectors, static_cast<int>(tasks.size()) - vectors);
    results_ = (inverse_ ? gridded : spectral).places;
  }

  std::span<const double> result(int task, int number) override {
    const std::span<const Real> values = whole_field(!inverse_, results_[task][number]);
    if (!std::ranges::all_of(values, [](Real value) { return std::isfinite(value); })) {
      throw Error(Status::solution_failed, "the transformed values overflow",
                  "Use --precision double, and check the input for unmarked missing values.");
    }
    if constexpr (std::is_same_v<Real, double>) {
      return values;
    } else {
      widened_.assign(values.begin(), values.end());
      return widened_;
    }
  }

 private:
  std::span<Real> whole_field(bool spectral, int place) const {
    const Index size = spectral ? coefficients_ : points_;
    return (spectral ? whole_spectra_ : whole_grids_).span().subspan(place * size, size);
  }

  void read_own(const FieldList& inputs, const Reader& read) {
    for (int task = 0; task < std::ssize(inputs.places); ++task) {
      for (int component = 0; component < std::ssize(inputs.places[task]); ++component) {
        const std::span<Real> field = whole_field(inverse_, inputs.places[task][component]);
        if constexpr (std::is_same_v<Real, double>) {
          read(task, component, field);
        } else {
          widened_.resize(field.size());
          read(task, component, widened_);
          std::ranges::copy(widened_, field.begin());
        }
      }
    }
  }

  void transform(const FieldList& spectral, const FieldList& gridded, int vectors, int scalars) {
    const SpectralFields<Real> own_spectra{interleaved_.span(), spectral.owned};
    const GridFields<Real> own_grids{whole_grids_.span(), gridded.owned, points_};
    const bool shared = ranks::size() > 1;
    const auto spectra =
        shared ? SpectralFields<Real>{spectral_shares_.span(), spectral.count()} : own_spectra;
    const auto points =
        shared ? GridFields<Real>{grid_shares_.span(), gridded.count(), transform_.points()}
               : own_grids;
    const auto groups = Spectra<Real>::packed(spectra, vectors, scalars);
    const auto grids =
        Grids<Real>::packed(points, vectors, scalars,
                            {.scalar_derivatives = derivatives_, .wind_derivatives = derivatives_});
    const Distribution& distribution = transform_.distribution();
    if (inverse_) {
      transpose<Real>(interleaved_.span(), whole_spectra_.span(), spectral.owned);
      if (shared)
        scatter<SpectralFields, Real>(distribution, spectral.owners, own_spectra, spectra);
      transform_.inverse(groups, grids);
      if (shared) gather<GridFields, Real>(distribution, gridded.owners, points, own_grids);
    } else {
      if (shared) scatter<GridFields, Real>(distribution, gridded.owners, own_grids, points);
      transform_.direct(grids, groups);
      if (shared) gather<SpectralFields, Real>(distribution, spectral.owners, spectra, own_spectra);
      transpose<Real>(whole_spectra_.span(), interleaved_.span(), coefficients_);
    }
  }

  bool inverse_;
  bool derivatives_;
  Index coefficients_;
  Index points_;
  Transform<Real> transform_;
  StagingBuffer<Real> whole_spectra_{"whole fields"};
  StagingBuffer<Real> whole_grids_{"whole fields"};
  StagingBuffer<Real> interleaved_{"whole fields"};
  StagingBuffer<Real> spectral_shares_{"shares of fields"};
  StagingBuffer<Real> grid_shares_{"shares of fields"};
  std::vector<double> widened_;
  std::vector<std::vector<int>> results_;
};

}  // namespace

std::unique_ptr<Converter> Converter::make(const Conversion& conversion, const Grid& grid,
                                           int truncation, double radius, Summary& summary) {
  std::unique_ptr<Converter> converter;
  if (conversion.single_precision) {
    converter = std::make_unique<ConverterIn<float>>(conversion, grid, truncation, radius);
  } else {
    converter = std::make_unique<ConverterIn<double>>(conversion, grid, truncation, radius);
  }
  say(conversion.inverse ? fmt::format("From T{} to {}", truncation, grid.name())
                         : fmt::format("From {} to T{}", grid.name(), truncation));
  summary.set("truncation", Index{truncation});
  summary.set("grid", grid.name());
  summary.end_setup();
  return converter;
}

int Converter::owner_of(Index number, Index count) {
  return static_cast<int>(number * ranks::size() / count);
}

Grid choose_grid(const Conversion& conversion, const std::optional<Grid>& otherwise,
                 int truncation) {
  if (conversion.grid.empty()) return otherwise ? *otherwise : Grid::octahedral(truncation + 1);
  return grid_named(conversion.grid);
}

int choose_truncation(const Conversion& conversion, std::optional<int> otherwise,
                      const Grid& grid) {
  if (conversion.truncation) return *conversion.truncation;
  if (otherwise) return *otherwise;
  const int longest = std::ranges::max(grid.ring_lengths());
  // Cubic on octahedral grids and linear on other reduced ones, as in the IFS; else CDO's choice.
  if (grid.is_octahedral()) return grid.rings() / 2 - 1;
  return std::min(grid.rings() - 1, (longest - 1) / (grid.is_regular() ? 3 : 2));
}

}  // namespace keel::spectral
