#include <algorithm>
#include <cmath>

#include "keel/mesh/mesh.hpp"
#include "mesh/model.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

using mesh::Location;
using mesh::Tree;

/// By their extents alone, without the tree's own search.
bool touch(const mesh::Geometry& geometry, const Location& a, const Location& b) {
  constexpr int finest = 8;
  for (int d = 0; d < geometry.dimensions; ++d) {
    const Index width_a = Index{1} << (finest - a.level);
    const Index width_b = Index{1} << (finest - b.level);
    const Index period =
        geometry.sides[d][0] == mesh::Side::periodic ? geometry.blocks_across(finest, d) : 0;
    bool meets = false;
    for (const Index shift : {-period, Index{0}, period}) {
      meets |= a.at[d] * width_a + shift <= (b.at[d] + 1) * width_b &&
               b.at[d] * width_b <= (a.at[d] + 1) * width_a + shift;
    }
    if (!meets) return false;
  }
  return true;
}

std::vector<Location> leaves_of(const Tree& tree) {
  std::vector<Location> leaves(tree.size());
  for (int leaf = 0; leaf < tree.size(); ++leaf) leaves[leaf] = tree.location(leaf);
  return leaves;
}

TEST(Tree, StaysBalancedAndCoversTheDomainThroughRandomHistories) {
  std::mt19937 random(7);
  int merges = 0;
  for (int trial = 0; trial < 30; ++trial) {
    const mesh::Geometry geometry = random_geometry(random, 1 + trial % 3, 4);
    Tree tree(geometry, {});
    for (int round = 0; round < 15; ++round) {
      const int before = tree.size();
      tree = randomly_adapted(tree, random, 4);
      merges += tree.size() < before ? 1 : 0;
      const std::vector<Location> leaves = leaves_of(tree);
      double covered = 0;
      for (const Location& a : leaves) {
        covered += std::pow(geometry.children(), -a.level);
        ASSERT_TRUE(std::none_of(leaves.begin(), leaves.end(), [&](const Location& b) {
          return b.level > a.level + 1 && touch(geometry, a, b);
        }));
      }
      ASSERT_EQ(covered, mesh::volume_of(geometry.root_blocks));

      std::vector<Location> shuffled = leaves;
      std::shuffle(shuffled.begin(), shuffled.end(), random);
      ASSERT_EQ(leaves_of(Tree::with_leaves(geometry, shuffled).value()), leaves);
      shuffled.back() = shuffled.front();
      ASSERT_EQ(Tree::with_leaves(geometry, shuffled).has_value(), leaves.size() == 1);
    }
  }
  EXPECT_GT(merges, 20);
}

TEST(Tree, RefinesStaticRegionsAsParthenonDoes) {
  const mesh::Geometry geometry{3, {128, 128, 128}, {8, 8, 8}, {-3.2, -3.2, -3.2}, {3.2, 3.2, 3.2}};
  const std::vector<mesh::Region> regions{{{-0.4, -0.4, -0.4}, {0.4, 0.4, 0.4}, 4},
                                          {{-0.2, -0.2, -0.2}, {0.2, 0.2, 0.2}, 5}};
  EXPECT_EQ(Tree(geometry, regions).blocks_per_level(),
            (std::vector<Index>{448, 448, 296, 1216, 3584, 4096}));
}

TEST(Tree, NumbersRootsInMortonOrderWhateverTheirCount) {
  const Tree tree({2, {4, 4, 1}, {3, 2, 1}, {0, 0, 0}, {1, 1, 1}}, {});
  EXPECT_EQ(leaves_of(tree), (std::vector<Location>{{0, {0, 0, 0}},
                                                    {0, {1, 0, 0}},
                                                    {0, {0, 1, 0}},
                                                    {0, {1, 1, 0}},
                                                    {0, {2, 0, 0}},
                                                    {0, {2, 1, 0}}}));
}

TEST(Tree, RefusesTooManyBlocksBeforeMakingAny) {
  const mesh::Geometry geometry{3, {4, 4, 4}, {1, 1, 1}, {0, 0, 0}, {1, 1, 1}};
  const std::vector<mesh::Region> regions{{geometry.lower, geometry.upper, 20}};
  EXPECT_THAT(error_of(Status::cannot_run, [&] { const Tree tree(geometry, regions); }),
              HasSubstr("past the limit of 16777216"));
  const std::vector<mesh::Region> heap(5000, {geometry.lower, geometry.upper, 7});
  EXPECT_THAT(error_of(Status::cannot_run, [&] { const Tree tree(geometry, heap); }),
              HasSubstr("between them"));
}

TEST(Mesh, GivesEachLeafOneOwnerAndRanksEvenShares) {
  const mesh::Mesh whole(Tree({1, {4, 1, 1}, {10, 1, 1}, {0, 0, 0}, {1, 1, 1}}, {}), 0, 1);
  for (const int ranks : {1, 3, 4, 10, 16}) {
    int next = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const mesh::Mesh part = whole.seen_by(rank, ranks);
      EXPECT_NEAR(part.blocks(), 10.0 / ranks, 0.999);
      for (int block = 0; block < part.blocks(); ++block) EXPECT_EQ(part.owner(next++), rank);
    }
    EXPECT_EQ(next, 10);
  }
}

}  // namespace
}  // namespace keel::test
