#include "keel/flow/wall_lists.hpp"

#include <map>

#include "keel/flow/vectors.hpp"
#include "keel/mesh/links.hpp"
#include "keel/runtime/threads.hpp"

namespace keel::flow {
namespace {

using namespace vectors;
using mesh::Box;
using mesh::shifted;

class Builder : public WallLists {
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

 private:
  /// Whether a closed face has fluid behind it, whose wall faces the other way.
  bool is_thin(const Int3& index) {
    const CutCell& own = survey_.cell(index);
    for (int axis = 0; axis < 3; ++axis) {
      if (own.faces[axis][1].aperture == 0 &&
          dot(own.wall_area, survey_.cell(mesh::stepped(index, axis, 1)).wall_area) < 0)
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
    return remembered(known_[index], [&] {
      cells.push_back(survey_.wall_cell(index));
      return static_cast<int>(cells.size()) - 1;
    });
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
  CellMap<std::optional<int>> known_;
};

/// Moves `more` to the end of `all`, and renumbers what it points to.
void append(WallLists& all, WallLists more) {
  const auto count = [](const auto& list) { return static_cast<int>(list.size()); };
  const auto renumber = [](int& number, int by) { number += number >= 0 ? by : 0; };
  for (int& id : more.ids) renumber(id, count(all.cells));
  for (WallCell& cell : more.cells) renumber(cell.cut_number, count(all.cut_cells));
  for (PatchCell& cell : more.cut_cells) renumber(cell.id, count(all.cells));
  for (Member& member : more.members) renumber(member.id, count(all.cells));
  for (Neighbourhood& group : more.neighbourhoods) group.first_member += count(all.members);
  for (Recipient& recipient : more.recipients) recipient.first_share += count(all.shares);
  for (Share& share : more.shares) {
    share.neighbourhood += count(all.neighbourhoods);
    share.member += count(all.members);
  }
  const auto join = [&](auto list) {
    (all.*list).insert((all.*list).end(), (more.*list).begin(), (more.*list).end());
  };
  join(&WallLists::ids);
  join(&WallLists::cells);
  join(&WallLists::cut_cells);
  join(&WallLists::neighbourhoods);
  join(&WallLists::members);
  join(&WallLists::recipients);
  join(&WallLists::shares);
  if (all.thin_places.empty()) join(&WallLists::thin_places);
}

}  // namespace

WallLists list_walls(std::deque<WallSurvey>& surveys, std::span<const mesh::Location> patches,
                     const Int3& block_size, int dimensions) {
  const Index runs = std::clamp<Index>(std::ssize(patches), 1, std::ssize(surveys));
  std::vector<WallLists> parts(runs);
  for_each_on_host(runs, [&](Index run, int /*thread*/) {
    Builder builder(surveys[run], block_size, dimensions);
    for (Index patch = std::ssize(patches) * run / runs;
         patch < std::ssize(patches) * (run + 1) / runs; ++patch)
      builder.add_patch(static_cast<int>(patch), patches[patch]);
    parts[run] = std::move(static_cast<WallLists&>(builder));
  });
  WallLists all = std::move(parts[0]);
  std::size_t cells = all.cells.size();
  for (Index run = 1; run < runs; ++run) cells += parts[run].cells.size();
  all.cells.reserve(cells);
  for (Index run = 1; run < runs; ++run) append(all, std::move(parts[run]));
  return all;
}

}  // namespace keel::flow
