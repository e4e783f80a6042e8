#pragma once

#include <optional>
#include <vector>

#include "keel/amr/settings.hpp"

namespace keel::amr {

/// Turns the refinement criteria into the next tree, by Parthenon's rules.
class Adapter {
 public:
  /// `merge_counts` has, for each leaf, the cycles in a row for which it has asked to be merged.
  Adapter(const Settings& settings, std::vector<int> merge_counts);

  /// Queues the criteria on a field whose halo is filled.
  void queue_tags(const mesh::Mesh& mesh, const mesh::HaloView& field);

  /// Waits for the tags. Returns the next tree, if it differs. Collective.
  std::optional<mesh::Tree> decide(const mesh::Mesh& mesh);

  /// Restores the counts as they were before decide().
  void take_back_decision() { merge_counts_ = earlier_counts_; }

  /// Carries the counts of unchanged leaves over to the next tree.
  void follow(const mesh::Tree& before, const mesh::Tree& after);

  const std::vector<int>& merge_counts() const { return merge_counts_; }
  Index blocks_created() const { return created_; }
  Index blocks_destroyed() const { return destroyed_; }

 private:
  std::vector<mesh::Wish> local_wishes(const mesh::Mesh& mesh) const;

  const Settings& settings_;
  std::vector<mesh::Tiling> tilings_;
  Index tiles_per_block_ = 0;
  std::vector<int> merge_counts_;
  std::vector<int> earlier_counts_;
  Index created_ = 0;
  Index destroyed_ = 0;
  Buffer<unsigned char> evidence_{"refinement tags"};
};

}  // namespace keel::amr
