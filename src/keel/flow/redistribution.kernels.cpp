#include "keel/flow/redistribution.hpp"
#include "keel/flow/gradients.hpp"
#include "keel/mesh/runs.hpp"

namespace keel::flow {

struct FitNeighbourhoods {
  GridView grid;
  View<const Neighbourhood> neighbourhoods;
  View<const Member> members;
  mesh::HaloView old;
  mesh::HaloView next;
  bool has_momentum;
  int skipped;
  View<Redistributor::Profile> profiles;

  KEEL_HD void operator()(Index number) const {
    const Neighbourhood& group = neighbourhoods[number % neighbourhoods.size()];
    const int c = static_cast<int>(number / neighbourhoods.size());
    if (c == skipped) return;
    const int block = grid.walls.block_of_patch[group.patch];
    const auto old_value = [&](const Int3& cell) {
      const mesh::Cursor values = old.cursor(block, cell);
      return has_momentum && grid.fields.is_velocity(c) ? values[c] * values[grid.fields.density]
                                                        : values[c];
    };

    const View<const Member> own = members.sub(group.first_member, group.members);
    Redistributor::Profile profile{};
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (int i = 0; i < group.members; ++i) {
      const Member& member = own[i];
      const WallFit fit(grid.walls.cells[member.id], grid.dimensions(), old_value(member.cell),
                        [&](int axis, int side) {
                          return old_value(mesh::stepped(member.cell, axis, 2 * side - 1));
                        });
      profile.mean += member.weight * next.cursor(block, member.cell)[c];
      for (int d = 0; d < 3; ++d) profile.slope[d] += member.weight * fit.slope[d];
      least = min(least, fit.least);
      most = max(most, fit.most);
    }
    double share = 1;
    for (int i = 0; i < group.members; ++i) {
      share = min(share, allowed_share(profile.mean, vectors::dot(profile.slope, own[i].reach),
                                       least, most));
    }
    for (int d = 0; d < 3; ++d) profile.slope[d] *= share;
    profiles[number] = profile;
  }
};

struct TakeBackShares {
  WallsView walls;
  View<const Recipient> recipients;
  View<const Share> shares;
  View<const Member> members;
  View<const Redistributor::Profile> profiles;
  Index neighbourhoods;
  int skipped;
  Cells next;

  KEEL_HD void operator()(Index number) const {
    const Recipient& recipient = recipients[number % recipients.size()];
    const int c = static_cast<int>(number / recipients.size());
    if (c == skipped) return;
    double& value = next(walls.block_of_patch[recipient.patch], recipient.cell)[c];
    double sum = recipient.kept * value;
    for (int i = 0; i < recipient.shares; ++i) {
      const Share& share = shares[recipient.first_share + i];
      const Redistributor::Profile& profile = profiles[c * neighbourhoods + share.neighbourhood];
      sum +=
          share.weight * (profile.mean + vectors::dot(profile.slope, members[share.member].reach));
    }
    value = sum;
  }
};

struct ClipToNeighbours {
  StateView old;
  Cells next;
  int first;
  int end;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const Fields& fields = old.grid.fields;
    if (old.grid.walls.id(block, cell) == WallsView::solid) return;
    const mesh::Cursor values = next(block, cell);
    for (int c = first; c < end; ++c) {
      const bool per_mass = fields.is_mass_fraction(c);
      double least = HUGE_VAL;
      double most = -HUGE_VAL;
      const auto admit = [&](double value) {
        least = min(least, value);
        most = max(most, value);
      };
      const auto admit_cell = [&](const Int3& at) {
        if (old.grid.walls.id(block, at) == WallsView::solid) return;
        const mesh::Cursor other = old.values.cursor(block, at);
        admit(per_mass ? other[c] / other[fields.density] : other[c]);
      };
      const double factor = per_mass ? values[fields.density] : 1;
      // Most values lie between those of the nearest neighbours.
      const auto is_within = [&] {
        return values[c] >= factor * least && values[c] <= factor * most;
      };
      admit_cell(cell);
      for (int face = 0; face < 2 * fields.dimensions && !is_within(); ++face)
        admit_cell(mesh::stepped(cell, face / 2, 2 * (face % 2) - 1));
      if (is_within()) continue;
      for (int number = 0; number < mesh::zone_count(fields.dimensions); ++number)
        admit_cell(mesh::shifted(cell, {number % 3 - 1, number / 3 % 3 - 1,
                                        fields.dimensions > 2 ? number / 9 - 1 : 0}));
      for (int face = 0; face < 2 * fields.dimensions; ++face) {
        const auto given = [&](int component) {
          return old.sides.value(block, face / 2, face % 2, cell, component, 0.5);
        };
        if (!old.sides.conditions[face / 2][face % 2].gives(c) ||
            !old.grid.is_on_side(block, cell, face / 2, face % 2))
          continue;
        admit(per_mass ? given(c) / given(fields.density) : given(c));
      }
      values[c] = min(max(values[c], factor * least), factor * most);
    }
  }
};

KEEL_LAUNCHES void Redistributor::redistribute(Grid& grid, bool has_momentum, bool skips_density) {
  const Walls& walls = grid.walls();
  if (!walls.exist() || grid.settings().method.redistribution == Redistribution::none) return;
  const Fields& fields = grid.fields();
  const int skipped = skips_density ? fields.density : Fields::absent;
  const Index groups = walls.neighbourhoods().size();
  const Index cells = walls.recipients().size();
  grid.next().fill_halo();
  profiles_.reset(groups * fields.advected);
  for_each(
      {profiles_.size(), 1024 * profiles_.size()},
      FitNeighbourhoods{grid.view(), walls.neighbourhoods(), walls.members(), grid.state().around(),
                        grid.next().around(), has_momentum, skipped, profiles_.view()});
  for_each({cells * fields.advected, 256 * cells * fields.advected},
           TakeBackShares{walls.view(), walls.recipients(), walls.shares(), walls.members(),
                          profiles_.view(), groups, skipped, grid.cells(grid.next())});
}

KEEL_LAUNCHES void clip_to_neighbours(Grid& grid, bool skips_density) {
  const Method& method = grid.settings().method;
  const Fields& fields = grid.fields();
  const int first = fields.density + (method.clips_density && !skips_density ? 0 : 1);
  const int end = method.clips_scalars ? fields.advected : fields.density + 1;
  if (first == end) return;
  mesh::walk(grid.blocks(), grid.shape().cells(), 24 * (end - first),
             ClipToNeighbours{state_view(grid, 0), grid.cells(grid.next()), first, end});
}

}  // namespace keel::flow
