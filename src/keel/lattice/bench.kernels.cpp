#include "keel/lattice/bench.hpp"

#include "keel/lattice/expression.hpp"
#include "keel/lattice/random.hpp"

namespace keel::lattice {

using EightReals = Tensor<double, 1, 4>;

/// Numbers that differ from site to site, since memory can move constants faster.
struct Ramp {
  static constexpr bool per_site = true;

  KEEL_INLINE static EightReals at(const Site<double>& site) {
    const auto position = static_cast<double>(site.map.global[site.number()]);
    return Shape<EightReals>::build([&](int i) { return 1 / (position + i + 0.3); });
  }
  void survey(Needs& /*needs*/) const {}
};

KEEL_LAUNCHES void bench_bandwidth(const BenchOptions& options, Summary& summary) {
  SizeTables tables;
  for (int length = 8; length <= options.largest; length += 8) {
    const Lattice lattice = lattice_per_rank(length, options.split);
    Field<EightReals> x(lattice);
    Field<EightReals> y(lattice);
    Field<EightReals> z(lattice);
    x = Ramp{};
    y = 0.7 * x;
    const double a = 2;
    tables.measure("axpy", "z = a * x + y", *lattice, 192, 16, [&] { z = a * x + y; });
    tables.measure("axmy", "z = a * x - y", *lattice, 192, 16, [&] { z = a * x - y; });
    tables.measure("scale", "z = a * x", *lattice, 128, 8, [&] { z = a * x; });
    tables.measure("norm2", "norm2(x)", *lattice, 64, 16, [&] { queue_sum(squared_size(x)); });
  }
  tables.report(summary);
}

KEEL_LAUNCHES void bench_su3(const BenchOptions& options, Summary& summary) {
  SizeTables tables;
  for (int length = 8; length <= min(options.largest, 40); length += 8) {
    const Lattice lattice = lattice_per_rank(length, options.split);
    Field<ColourMatrix> x(lattice);
    Field<ColourMatrix> y(lattice);
    Field<ColourMatrix> z(lattice);
    fill_haar(x, {.seed = 1});
    fill_haar(y, {.seed = 2});
    tables.measure("in_place", "x = x * y", *lattice, 432, 198, [&] { x = x * y; });
    tables.measure("product", "z = x * y", *lattice, 432, 198, [&] { z = x * y; });
    tables.measure("accumulate", "z = z + x * y", *lattice, 576, 198, [&] { z += x * y; });
    int mu = 0;
    tables.measure("shifted", "z = x * shift(y, mu)", *lattice, 432, 198,
                   [&] { z = x * shift(y, mu++ % 4); });
  }
  tables.report(summary);
}

}  // namespace keel::lattice
