#include "keel/amr/adapter.hpp"

#include <algorithm>
#include <climits>

#include "keel/runtime/ranks.hpp"

namespace keel::amr {

using mesh::Wish;

Adapter::Adapter(const Settings& settings, std::vector<int> merge_counts)
    : settings_(settings), merge_counts_(std::move(merge_counts)) {
  for (const Criterion& criterion : settings.problem.criteria) {
    tiles_per_block_ += tilings_.emplace_back(criterion.tiling(settings.mesh.geometry)).per_item();
  }
}

void Adapter::queue_tags(const mesh::Mesh& mesh, const mesh::HaloView& field) {
  evidence_.reset(mesh.blocks() * tiles_per_block_);
  Index first = 0;
  for (std::size_t n = 0; n < tilings_.size(); ++n) {
    const Index tiles = tilings_[n].count(mesh.blocks());
    settings_.problem.kernels->tag(settings_.problem.criteria[n], tilings_[n], field,
                                   evidence_.view().sub(first, tiles));
    first += tiles;
  }
}

std::vector<Wish> Adapter::local_wishes(const mesh::Mesh& mesh) const {
  const std::vector<unsigned char> evidence = download(evidence_.view());
  auto next = evidence.begin();
  std::vector<Wish> wishes(mesh.blocks(), Wish::merge);
  for (std::size_t n = 0; n < tilings_.size(); ++n) {
    const Criterion& criterion = settings_.problem.criteria[n];
    const int to_split =
        criterion.measure == Criterion::Measure::interface ? some_above | some_below : some_above;
    for (int block = 0; block < mesh.blocks(); ++block) {
      int found = 0;
      for (int tile = 0; tile < tilings_[n].per_item(); ++tile) found |= *next++;
      Wish wish = (found & some_not_below) != 0 ? Wish::keep : Wish::merge;
      if ((found & to_split) == to_split) {
        const int limit = std::min(criterion.max_level, settings_.mesh.finest_level);
        wish = mesh.location(block).level < limit ? Wish::split : Wish::keep;
      }
      wishes[block] = std::max(wishes[block], wish);
    }
  }
  return wishes;
}

std::optional<mesh::Tree> Adapter::decide(const mesh::Mesh& mesh) {
  std::vector<Wish> wishes = ranks::gather(local_wishes(mesh));
  earlier_counts_ = merge_counts_;
  for (int leaf = 0; leaf < mesh.tree().size(); ++leaf) {
    const bool asks = wishes[leaf] == Wish::merge && mesh.tree().location(leaf).level > 0;
    int& count = merge_counts_[leaf];
    count = asks ? std::min(count, INT_MAX - 1) + 1 : 0;
    if (wishes[leaf] == Wish::merge && count < settings_.mesh.derefine_count)
      wishes[leaf] = Wish::keep;
  }
  return mesh.tree().adapted(wishes);
}

void Adapter::follow(const mesh::Tree& before, const mesh::Tree& after) {
  std::vector<int> counts(after.size());
  const int family = after.geometry().children();
  // Both trees list their leaves along the same curve, and no leaf changes by more than a level.
  for (int leaf = 0, old = 0; leaf < after.size();) {
    const int change = after.location(leaf).level - before.location(old).level;
    if (change == 0) counts[leaf] = merge_counts_[old];
    if (change != 0) (change > 0 ? created_ : destroyed_) += family - 1;
    leaf += change > 0 ? family : 1;
    old += change < 0 ? family : 1;
  }
  merge_counts_ = std::move(counts);
}

}  // namespace keel::amr
