#include <fmt/format.h>

#include "keel/driver/fit.hpp"
#include "keel/flow/body_checks.hpp"
#include "keel/flow/engine.hpp"
#include "keel/flow/input.hpp"
#include "keel/flow/layout.hpp"
#include "keel/flow/needs.hpp"
#include "keel/flow/refinement.hpp"
#include "keel/flow/step_size.hpp"
#include "keel/output/console.hpp"

namespace keel::flow {
namespace {

/// The mesh that a run on so many ranks begins with, before any tags of the flow.
class FirstMesh {
 public:
  explicit FirstMesh(const Input& input) : input_(input) {}

  const mesh::Tree& on(int ranks) {
    const Settings& settings = input_.job.settings;
    const Int3 size = input_.block_size(ranks);
    if (tree_ && tree_->geometry().block_size == size) return *tree_;
    Walls& walls = walls_.emplace(settings, size);
    if (input_.checkpoint) return tree_.emplace(input_.checkpoint->tree(settings, size));
    return tree_.emplace(static_tree(geometry_of(settings.domain, size), settings, walls));
  }

  /// Makes the tests of a run's start that need no fields.
  void inspect() {
    if (!tree_ || !walls_) return;
    const Settings& settings = input_.job.settings;
    inspect_body(settings, mesh::Mesh(*tree_), *walls_);
    if (!input_.checkpoint) require_first_step(settings);
  }

 private:
  const Input& input_;
  std::optional<mesh::Tree> tree_;
  std::optional<Walls> walls_;
};

}  // namespace

std::optional<Error> check(const RunRequest& request, int ranks, Index bytes_per_rank,
                           Summary& summary) {
  summary.set("engine", std::string("flow"));
  const Input input(request);
  const Settings& settings = input.job.settings;
  FirstMesh first_mesh(input);
  const mesh::Tree tree = first_mesh.on(ranks);
  first_mesh.inspect();
  const Index per_block = tree.geometry().cells_per_block();
  const std::vector<Index> cells = cells_per_level(tree);
  Index plotted_cells = 0;
  for (const Index count : cells) plotted_cells += count;

  say_row("cells per level", fmt::format("{}", fmt::join(cells, " / ")));
  say_row("blocks", fmt::format("{}, of {} cells", tree.size(),
                                fmt::join(tree.geometry().block_size, " x ")));
  say_row("cells", std::to_string(tree.size() * per_block));
  if (settings.output.plots.is_on)
    say_row("each plotfile", format_bytes(8 * plotted_cells * std::ssize(settings.output.plotted)));
  say_row("each checkpoint",
          format_bytes(8 * tree.size() * per_block * (Fields(settings).count + 1)));
  if (settings.refinement.max_level > 0 && !settings.refinement.indicators.empty()) {
    const double everywhere =
        static_cast<double>(mesh::volume_of(settings.domain.cells)) *
        std::pow(tree.geometry().children(), finest_tree_level(settings.refinement));
    say(
        fmt::format("These figures are for the mesh before it follows the flow. Refined "
                    "everywhere, it would be {:.3g} times as large.",
                    everywhere / static_cast<double>(tree.size() * per_block)));
  }
  summary.set("cells", tree.size() * per_block);
  summary.set("cells_per_level", cells);
  summary.set("blocks_per_level", tree.blocks_per_level());

  const auto bytes_on = [&](int count) { return run_bytes(settings, first_mesh.on(count), count); };
  const Divisions blocks{tree.size(), field_bytes(settings, mesh::Mesh(tree, 0, tree.size()))};
  std::optional<Error> refusal = judge_fit(bytes_on, ranks, blocks, bytes_per_rank, summary);
  if (tree.size() >= ranks) return refusal;
  summary.set("fits", false);
  return too_few_blocks(tree.size(), ranks);
}

}  // namespace keel::flow
