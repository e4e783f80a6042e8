#include "keel/flow/walls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "keel/flow/layout.hpp"
#include "keel/flow/wall_lists.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/threads.hpp"

namespace keel::flow {

using mesh::Box;

namespace {

/// A formula may hide a part anywhere, so it is evaluated at every node that the finest level could
/// have. Threads share that work by the blocks of level 0.
void require_affordable_formula(const Domain& domain, const Int3& block_size, int finest) {
  constexpr double most_nodes_per_thread = 2e9;
  const Index cells = mesh::volume_of(domain.cells);
  const double nodes = std::ldexp(static_cast<double>(cells), finest * domain.dimensions);
  const Index threads = std::min(ranks::sum(host_threads()), cells / mesh::volume_of(block_size));
  if (nodes <= most_nodes_per_thread * static_cast<double>(threads)) return;
  throw Error(
      Status::cannot_run,
      fmt::format("eb2.parser_function would be evaluated at {:.2g} points, the whole domain at "
                  "the finest level's spacing, which takes too long on {} {}",
                  nodes, threads, threads == 1 ? "thread" : "threads"),
      "Give the body as a built-in shape or an STL file, lower amr.max_level, or use more ranks or "
      "threads.");
}

}  // namespace

Walls::Walls(const Settings& settings, const Int3& block_size)
    : dimensions_(settings.domain.dimensions),
      block_size_(block_size),
      finest_(finest_tree_level(settings.refinement)) {
  if (!settings.body.exists()) return;
  const Domain& domain = settings.domain;
  for (int d = 1; d < dimensions_; ++d) {
    if (std::abs(domain.spacing(d) / domain.spacing(0) - 1) < 1e-10) continue;
    throw Error(Status::bad_input,
                fmt::format("a body needs square cells, but these are {} along x and {} along {}",
                            domain.spacing(0), domain.spacing(d), "xyz"[d]),
                "Change amr.n_cell or geometry.prob_hi.");
  }
  // No stencil that reads cut cells may cross into another level.
  constexpr int least_margin = 3;
  const Refinement& refinement = settings.refinement;
  if (finest_ > 0)
    margin_ = std::max(least_margin, refinement.buffer_cells.back() * refinement.ratios.back());
  if (settings.body.formula && finest_ > 0) require_affordable_formula(domain, block_size, finest_);
  const Body body(settings.body, domain_at(domain, finest_));
  body.require_periodic();
  for (int thread = 0; thread < host_threads(); ++thread)
    surveys_.emplace_back(body, domain_at(domain, finest_));
  kinds_.resize(finest_ + 1);
}

CellKind Walls::kind_of(const mesh::Location& block) {
  if (!exist()) return CellKind::fluid;
  return remembered(kinds_[block.level][block.at], [&] { return find_kind(block, 0); });
}

void Walls::classify(std::span<const mesh::Location> blocks) {
  if (!exist()) return;
  std::vector<std::pair<mesh::Location, std::optional<CellKind>*>> unknown;
  for (const mesh::Location& block : blocks) {
    if (std::optional<CellKind>& kind = kinds_[block.level][block.at]; !kind)
      unknown.emplace_back(block, &kind);
  }
  for_each_on_host(std::ssize(unknown), [&](Index n, int thread) {
    *unknown[n].second = find_kind(unknown[n].first, thread);
  });
}

CellKind Walls::find_kind(const mesh::Location& block, int thread) const {
  Box box{.size = {1, 1, 1}};
  for (int d = 0; d < dimensions_; ++d) {
    box.size[d] = block_size_[d] << (finest_ - block.level);
    box.lower[d] = block.at[d] * box.size[d];
  }
  // kind_of() adds one cell, and a patch must know of the wall two cells away.
  return surveys_[thread].kind_of(box.grown(block.level < finest_ ? margin_ - 1 : 1, dimensions_));
}

void Walls::assign(const mesh::Mesh& mesh) {
  if (!exist()) return;
  classify(mesh.locations());
  std::vector<int> patch_of_block;
  std::vector<int> block_of_patch;
  std::vector<mesh::Location> patches;
  for (int block = 0; block < mesh.blocks(); ++block) {
    const CellKind kind = kind_of(mesh.location(block));
    patch_of_block.push_back(kind == CellKind::fluid   ? WallsView::plain
                             : kind == CellKind::solid ? WallsView::solid
                                                       : static_cast<int>(patches.size()));
    if (kind != CellKind::cut) continue;
    require(mesh.location(block).level == finest_, "a cut block is not on the finest level");
    patches.push_back(mesh.location(block));
    block_of_patch.push_back(block);
  }
  patch_of_block_.assign(patch_of_block);
  block_of_patch_.assign(block_of_patch);
  if (patches == patches_) return;
  patches_ = patches;

  const WallLists built = list_walls(surveys_, patches, block_size_, dimensions_);
  thin_places_ = built.thin_places;
  ids_.assign(built.ids);
  cells_.assign(built.cells);
  cut_cells_.assign(built.cut_cells);
  neighbourhoods_.assign(built.neighbourhoods);
  members_.assign(built.members);
  recipients_.assign(built.recipients);
  shares_.assign(built.shares);
}

bool Walls::is_open(const mesh::Location& leaf, int axis, int side) {
  if (const CellKind kind = kind_of(leaf); kind != CellKind::cut) return kind == CellKind::fluid;
  Box layer{.size = mesh::replaced(block_size_, axis, 1)};
  for (int d = 0; d < 3; ++d) layer.lower[d] = leaf.at[d] * block_size_[d];
  layer.lower[axis] += side * (block_size_[axis] - 1);
  bool has_fluid = false;
  for_each_cell(layer, [&](const Int3& index) {
    has_fluid = has_fluid || surveys_[0].cell(index).faces[axis][side].aperture > 0;
  });
  return has_fluid;
}

WallsView Walls::view() const {
  return {patch_of_block_.view(), block_of_patch_.view(), ids_.view(), cells_.view(),
          Box{.size = block_size_}.grown(1, dimensions_)};
}

}  // namespace keel::flow
