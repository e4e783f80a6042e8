#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "keel/spectral/tools/files.hpp"
#include "keel/spectral/transform.hpp"

namespace keel::spectral {

/// Transforms batches of whole fields, as a Conversion asks. Each rank reads and writes its own
/// fields, and all ranks share in the transform of each.
class Converter {
 public:
  /// One level of a scalar, or of the two components of a vector.
  struct Task {
    int owner;
    int components;
  };

  /// Fills in the values of one component of a task, and must not communicate.
  using Reader = std::function<void(int task, int component, std::span<double> values)>;

  /// Says what it will do, and records that in the summary.
  static std::unique_ptr<Converter> make(const Conversion& conversion, const Grid& grid,
                                         int truncation, double radius, Summary& summary);
  virtual ~Converter() = default;

  /// How many tasks to give at a time.
  virtual int batch() const = 0;

  /// The rank for one of `count` things in a row. Each rank gets consecutive ones.
  static int owner_of(Index number, Index count);

  /// Reads this rank's tasks, and transforms all. Collective.
  virtual void run(const std::vector<Task>& tasks, const Reader& read) = 0;

  /// One of the results of a task of this rank, in the order of the members of Grids or of Spectra.
  /// It lasts until the next call.
  virtual std::span<const double> result(int task, int number) = 0;
};

/// The grid that the options name, which may be a classic reduced grid, or else `otherwise`.
Grid choose_grid(const Conversion& conversion, const std::optional<Grid>& otherwise,
                 int truncation);

/// The truncation that the options give, or else `otherwise`, or else the grid's usual one.
int choose_truncation(const Conversion& conversion, std::optional<int> otherwise, const Grid& grid);

}  // namespace keel::spectral
