#include "keel/spectral/tools/converter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "keel/output/console.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/global.hpp"
#include "keel/spectral/tools/formats.hpp"

namespace keel::spectral {
namespace {

std::variant<Transform<float>, Transform<double>> plan_for(bool single_precision, const Grid& grid,
                                                           int truncation, double radius) {
  if (single_precision) return Transform<float>(grid, truncation, {.radius = radius});
  return Transform<double>(grid, truncation, {.radius = radius});
}

/// Turns [row][column] into [column][row].
template <class To, class From>
std::vector<To> transposed(const std::vector<From>& values, Index rows) {
  const Index columns = std::ssize(values) / rows;
  std::vector<To> result(values.size());
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column)
      result[column * rows + row] = static_cast<To>(values[row * columns + column]);
  }
  return result;
}

}  // namespace

Converter::Converter(const Conversion& conversion, const Grid& grid, int truncation, double radius,
                     Summary& summary)
    : inverse_(conversion.inverse),
      extras_{.scalar_derivatives = conversion.derivatives,
              .wind_derivatives = conversion.derivatives},
      truncation_(truncation),
      points_(grid.points()),
      transform_(plan_for(conversion.single_precision, grid, truncation, radius)) {
  say(inverse_ ? fmt::format("From T{} to {}", truncation, grid.name())
               : fmt::format("From {} to T{}", grid.name(), truncation));
  summary.set("truncation", Index{truncation});
  summary.set("grid", grid.name());
  summary.end_setup();
}

int Converter::batch() const {
  constexpr Index points_at_once = Index{1} << 24;
  return static_cast<int>(std::clamp<Index>(points_at_once / points_, 1, 96));
}

template <class Real>
std::vector<double> Converter::run(Transform<Real>& transform, bool winds, int levels,
                                   const std::vector<double>& input) const {
  const int wind_levels = winds ? levels : 0;
  const int scalars = levels - wind_levels;
  const int spectral_count = 2 * wind_levels + scalars;
  const int grid_count = extras_.field_count(wind_levels, scalars);
  std::vector<Real> my_spectra(transform.spectral_size() * spectral_count);
  std::vector<Real> my_points(transform.points() * grid_count);
  const SpectralFields<Real> spectra{my_spectra, spectral_count};
  const GridFields<Real> points{my_points, grid_count, transform.points()};
  const Spectra<Real> groups{spectra.slice(0, wind_levels), spectra.slice(wind_levels, wind_levels),
                             spectra.slice(2 * wind_levels, scalars)};
  const auto grids = Grids<Real>::packed(points, wind_levels, scalars, extras_);
  const Distribution& distribution = transform.distribution();
  const auto owners = [](int count) { return std::vector<int>(count, 0); };
  const auto owned = [](int count) { return ranks::is_root() ? count : 0; };

  if (inverse_) {
    const std::vector<Real> whole = transposed<Real>(input, spectral_count);
    scatter<SpectralFields, Real>(distribution, owners(spectral_count),
                                  {whole, owned(spectral_count)}, spectra);
    transform.inverse(groups, grids);
    std::vector<Real> result(points_ * owned(grid_count));
    gather<GridFields, Real>(distribution, owners(grid_count), points,
                             {result, owned(grid_count), points_});
    return {result.begin(), result.end()};
  }
  const std::vector<Real> whole(input.begin(), input.end());
  scatter<GridFields, Real>(distribution, owners(grid_count), {whole, owned(grid_count), points_},
                            points);
  transform.direct(grids, groups);
  std::vector<Real> result(output_size() * owned(spectral_count));
  gather<SpectralFields, Real>(distribution, owners(spectral_count), spectra,
                               {result, owned(spectral_count)});
  return transposed<double>(result, output_size());
}

std::vector<double> Converter::run(bool winds, int levels, const std::vector<double>& input) {
  std::vector<double> result =
      std::visit([&](auto& transform) { return run(transform, winds, levels, input); }, transform_);
  ranks::on_root([&] {
    if (std::ranges::all_of(result, [](double value) { return std::isfinite(value); })) return;
    throw Error(Status::solution_failed, "the transformed values overflow",
                "Use --precision double, and check the input for unmarked missing values.");
  });
  return result;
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
