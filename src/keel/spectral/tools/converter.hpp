#pragma once

#include <variant>
#include <vector>

#include "keel/spectral/tools/files.hpp"
#include "keel/spectral/transform.hpp"

namespace keel::spectral {

/// Transforms whole fields that the root rank reads and writes, as a Conversion asks.
class Converter {
 public:
  /// Says what it will do, and records that in the summary.
  Converter(const Conversion& conversion, const Grid& grid, int truncation, double radius,
            Summary& summary);

  Index input_size() const { return inverse_ ? spectral_size(truncation_) : points_; }
  Index output_size() const { return inverse_ ? points_ : spectral_size(truncation_); }

  /// How many levels to give at a time.
  int batch() const;

  /// Takes [component][level][value] on the root, and returns [result][level][value] there.
  /// Winds have two components: vorticity and divergence, or u and v. The results are in the order
  /// of the members of Grids, or of Spectra. Collective.
  std::vector<double> run(bool winds, int levels, const std::vector<double>& input);

 private:
  template <class Real>
  std::vector<double> run(Transform<Real>& transform, bool winds, int levels,
                          const std::vector<double>& input) const;

  bool inverse_;
  Extras extras_;
  int truncation_;
  Index points_;
  std::variant<Transform<float>, Transform<double>> transform_;
};

/// The grid that the options name, which may be a classic reduced grid, or else `otherwise`.
Grid choose_grid(const Conversion& conversion, const std::optional<Grid>& otherwise,
                 int truncation);

/// The truncation that the options give, or else `otherwise`, or else the grid's usual one.
int choose_truncation(const Conversion& conversion, std::optional<int> otherwise, const Grid& grid);

}  // namespace keel::spectral
