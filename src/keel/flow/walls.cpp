#include "keel/flow/walls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "keel/flow/layout.hpp"
#include "keel/flow/vectors.hpp"
#include "keel/mesh/links.hpp"

namespace keel::flow {

using namespace vectors;
using mesh::Box;
using mesh::shifted;

/// Lists the tables on the host, one patch after another.
class Walls::Builder {
 public:
  Builder(WallSurvey& survey, const Int3& size, int dimensions)
      : survey_(survey), interior_{.size = size}, padded_(interior_.grown(1, dimensions)) {}

  void add_patch(int patch, const mesh::Location& location) {
    for (int d = 0; d < 3; ++d) corner_[d] = location.at[d] * interior_.size[d];
    std::map<std::array<int, 3>, std::vector<Share>> shares_of;
    for_each_cell(padded_, [&](const Int3& cell) {
      const int id = ids.emplace_back(id_of(cell));
      if (id < 0 || survey_.cell(shifted(corner_, cell)).kind != CellKind::cut) return;
      if (is_own(cell)) {
        cells[id].cut_number = static_cast<int>(cut_cells.size());
        cut_cells.push_back({patch, cell, id});
        if (thin_places.empty() && is_thin(shifted(corner_, cell)))
          thin_places = {shifted(corner_, cell)};
      }
      add_neighbourhood(patch, cell, shares_of);
    });
    for (const auto& [key, list] : shares_of) {
      const Int3 cell{key[0], key[1], key[2]};
      const Int3 index = shifted(corner_, cell);
      const double kept = survey_.merge_of(index).steps.empty() ? survey_.share(index, {}) : 0;
      recipients.push_back(
          {patch, cell, kept, static_cast<int>(shares.size()), static_cast<int>(list.size())});
      shares.insert(shares.end(), list.begin(), list.end());
    }
  }

  std::vector<int> ids;
  std::vector<WallCell> cells;
  std::vector<PatchCell> cut_cells;
  std::vector<Neighbourhood> neighbourhoods;
  std::vector<Member> members;
  std::vector<Recipient> recipients;
  std::vector<Share> shares;
  std::vector<Int3> thin_places;

 private:
  bool is_thin(const Int3& index) {
    for (int axis = 0; axis < 3; ++axis) {
      if (survey_.cell(index).faces[axis][1].aperture == 0 &&
          survey_.cell(mesh::stepped(index, axis, 1)).kind != CellKind::solid)
        return true;
    }
    return false;
  }

  bool is_own(const Int3& cell) const { return mesh::offset_of(cell, interior_.size) == Int3{}; }

  int id_of(const Int3& cell) {
    const Int3 index = survey_.wrapped(shifted(corner_, cell));
    if (!survey_.is_near_wall(index)) {
      return survey_.cell(index).kind == CellKind::solid ? WallsView::solid : WallsView::plain;
    }
    const auto [found, is_new] = known_.try_emplace(index, static_cast<int>(cells.size()));
    if (is_new) cells.push_back(survey_.wall_cell(index));
    return found->second;
  }

  void add_neighbourhood(int patch, const Int3& owner,
                         std::map<std::array<int, 3>, std::vector<Share>>& shares_of) {
    const Int3 index = shifted(corner_, owner);
    std::vector<Int3> steps = survey_.merge_of(index).steps;
    if (steps.empty()) return;
    steps.push_back({});
    const int first = static_cast<int>(members.size());
    double volume = 0;
    Real3 moment{};
    for (const Int3& step : steps) {
      const Int3 cell = shifted(owner, step);
      const CutCell& cut = survey_.cell(shifted(index, step));
      const double share = survey_.share(index, step);
      if (is_own(cell)) {
        shares_of[{cell[0], cell[1], cell[2]}].push_back(
            {static_cast<int>(neighbourhoods.size()), static_cast<int>(members.size()), share});
      }
      const Real3 centroid = cut.centroid + Real3{1.0 * step[0], 1.0 * step[1], 1.0 * step[2]};
      members.push_back({cell, id_of(cell), share * cut.volume_fraction, centroid});
      volume += members.back().weight;
      moment = moment + members.back().weight * centroid;
    }
    for (Member& member : std::span(members).subspan(first)) {
      member.weight /= volume;
      member.reach = member.reach - (1 / volume) * moment;
    }
    neighbourhoods.push_back({patch, first, static_cast<int>(steps.size())});
  }

  WallSurvey& survey_;
  Box interior_;
  Box padded_;
  Int3 corner_{};
  std::unordered_map<Int3, int, WallSurvey::Hash> known_;
};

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
  survey_.emplace(Body(settings.body, dimensions_), domain_at(domain, finest_));
}

CellKind Walls::kind_of(const mesh::Location& block) {
  if (!survey_) return CellKind::fluid;
  const auto [found, is_new] =
      kinds_.try_emplace({block.level, block.at[0], block.at[1], block.at[2]});
  if (!is_new) return found->second;
  Box box{.size = {1, 1, 1}};
  for (int d = 0; d < dimensions_; ++d) {
    box.size[d] = block_size_[d] << (finest_ - block.level);
    box.lower[d] = block.at[d] * box.size[d];
  }
  // kind_of() adds one cell, and a patch must know of the wall two cells away.
  return found->second =
             survey_->kind_of(box.grown(block.level < finest_ ? margin_ - 1 : 1, dimensions_));
}

void Walls::assign(const mesh::Mesh& mesh) {
  if (!survey_) return;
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

  Builder built(*survey_, block_size_, dimensions_);
  for (int patch = 0; patch < std::ssize(patches); ++patch) built.add_patch(patch, patches[patch]);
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
    has_fluid = has_fluid || survey_->cell(index).faces[axis][side].aperture > 0;
  });
  return has_fluid;
}

WallsView Walls::view() const {
  return {patch_of_block_.view(), block_of_patch_.view(), ids_.view(), cells_.view(),
          Box{.size = block_size_}.grown(1, dimensions_)};
}

}  // namespace keel::flow
