#include <cmath>

#include "keel/mesh/block_stream.hpp"
#include "keel/mesh/block_sums.hpp"
#include "keel/mesh/regrid.hpp"
#include "mesh/model.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

constexpr mesh::Components scalar_and_vector{.count = 3, .first_vector = 1, .vector_size = 2};

/// A field of noise on this rank's part of a tree.
struct NoisyField {
  NoisyField(const mesh::Tree& tree, const mesh::HaloShape& halo_shape)
      : part(tree, ranks::rank(), ranks::size()),
        shape(halo_shape),
        pool("noise", shape.components.count * tree.geometry().cells_per_block()) {
    field.allocate(pool, part.blocks());
    halo.assign(part, shape);
    stream.write(part, field, halo, [&](const mesh::Batch& batch) {
      for_each_value(batch, [](int level, const Int3& cell, const Int3&, int c, double& value) {
        value = noise(level, cell, c);
      });
    });
  }

  /// Calls `visit(level, cell in the domain, cell in the block, component, value)`.
  template <class Visit>
  void for_each_value(const mesh::Batch& batch, const Visit& visit) const {
    for (int i = 0; i < batch.blocks * batch.components; ++i) {
      const mesh::Location& block = part.location(batch.first_block + i / batch.components);
      double* value = batch.of(i / batch.components, i % batch.components).data();
      mesh::for_each_cell(batch.box, [&](const Int3& within) {
        Int3 cell = within;
        for (int d = 0; d < 3; ++d) cell[d] += block.at[d] * part.geometry().block_size[d];
        visit(block.level, cell, within, i % batch.components, *value++);
      });
    }
  }

  double largest_difference(const Model& model, int depth) {
    double largest = 0;
    stream.read(part, field, halo, depth, [&](const mesh::Batch& batch) {
      for_each_value(batch,
                     [&](int level, const Int3& cell, const Int3& within, int c, double value) {
                       const Int3 offset = mesh::offset_of(within, part.geometry().block_size);
                       if (!shape.has_corners &&
                           std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]) > 1)
                         return;
                       const double difference = std::abs(value - model.value(level, cell, c));
                       if (!(difference <= largest))
                         largest = std::isnan(difference) ? HUGE_VAL : difference;
                     });
    });
    return largest;
  }

  void regrid(const mesh::Tree& tree) {
    const mesh::Mesh next(tree, ranks::rank(), ranks::size());
    halo.fill(field);
    regridder.plan(part, next, shape.components.count);
    regridder.run(field, halo, pool);
    part = next;
    halo.assign(part, shape);
  }

  double total() { return mesh::statistics_of(part, field, halo, 0).powers[0]; }

  mesh::Mesh part;
  mesh::HaloShape shape;
  mesh::BlockPool pool;
  mesh::BlockField field;
  mesh::Halo halo;
  mesh::BlockStream stream;
  mesh::Regridder regridder;
};

mesh::Tree random_tree(std::mt19937& random, int dimensions, int least_block_size) {
  mesh::Tree tree(random_geometry(random, dimensions, least_block_size), {});
  for (int round = 0; round < 7 - dimensions; ++round)
    tree = randomly_adapted(tree, random, dimensions == 3 ? 2 : 3);
  return tree;
}

TEST(RanksHalo, FollowsTheRulesAtEveryDepthAcrossLevelsAndWalls) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 48; ++trial) {
    const int depth = 1 + trial % 4;
    const mesh::Tree tree = random_tree(random, 1 + trial % 3, std::max(4, 2 * depth));
    NoisyField noisy(tree, {scalar_and_vector, depth, trial / 12 % 2 == 0});
    noisy.halo.fill(noisy.field);
    EXPECT_LT(noisy.largest_difference({tree, scalar_and_vector, noise}, depth), 1e-15)
        << "trial " << trial;
  }
}

TEST(RanksHalo, ServesOddBlocksAndOnesLargerThanABatch) {
  for (const Int3& size : {Int3{5, 7, 9}, Int3{131, 101, 61}}) {
    mesh::Geometry geometry{3, size, {2, 1, 1}, {0, 0, 0}, {1, 1, 1}};
    geometry.sides[1] = {mesh::Side::reflecting, mesh::Side::outflow};
    const mesh::Tree tree(geometry, {});
    NoisyField noisy(tree, {scalar_and_vector, 3, true});
    noisy.halo.fill(noisy.field);
    EXPECT_EQ(noisy.largest_difference({tree, scalar_and_vector, noise}, 3), 0);
  }
}

TEST(RanksRegrid, ProlongsRestrictsAndConservesThroughRandomHistories) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 18; ++trial) {
    const mesh::Tree first = random_tree(random, 1 + trial % 3, 4);
    NoisyField noisy(first, {scalar_and_vector, 1});
    const double total = noisy.total();
    noisy.regrid(randomly_adapted(first, random, 3));
    EXPECT_LT(noisy.largest_difference({first, scalar_and_vector, noise}, 0), 1e-15)
        << "trial " << trial;
    for (int round = 0; round < 10; ++round)
      noisy.regrid(randomly_adapted(noisy.part.tree(), random, 3));
    EXPECT_NEAR(noisy.total(), total, 1e-15) << "trial " << trial;
  }
}

TEST(Regrid, LeavesUnchangedBlocksWhereTheyAre) {
  const mesh::Tree tree({2, {4, 4, 1}, {4, 4, 1}, {0, 0, 0}, {1, 1, 1}}, {});
  NoisyField noisy(tree, {scalar_and_vector, 1});
  const double* const last = noisy.field.slots().back().data();
  std::vector wishes(tree.size(), mesh::Wish::keep);
  wishes[0] = mesh::Wish::split;
  noisy.regrid(tree.adapted(wishes).value());
  EXPECT_EQ(noisy.field.slots().size(), 19);
  EXPECT_EQ(noisy.field.slots().back().data(), last);
}

}  // namespace
}  // namespace keel::test
