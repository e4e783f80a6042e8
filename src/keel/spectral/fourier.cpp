#include "keel/spectral/fourier.hpp"

#include <algorithm>
#include <bit>
#include <climits>
#include <map>
#include <tuple>

#include "keel/spectral/fair_order.hpp"
#include "keel/spectral/sequence_planner.hpp"

namespace keel::spectral {
namespace {

int ceil_log2(Index value) { return std::bit_width(static_cast<std::uint64_t>(value - 1)); }

/// A GPU divides its fast memory between scratch and cache in steps of about this size, so a few
/// long rings should not share a launch with shorter ones.
constexpr Index scratch_step = 33 << 10;

}  // namespace

template <class Real>
auto Fourier<Real>::group_for(const SequencePlan& plan) -> Group {
  Group group{.residues = plan.residues, .sequences_log2 = ceil_log2(plan.residues), .threads = 0};
  if (!device().is_gpu) {
    group.sequences_log2 = std::max(group.sequences_log2, ceil_log2(pack_size<Real>()));
    return group;
  }
  // Two teams on a unit hide each other's waits. Within that, more fields in a team share more.
  constexpr Index reserved_per_team = 1024;
  constexpr int most_sequences_log2 = 4;
  const auto bytes = [&](int sequences_log2) {
    return plan.slots() * bytes_of<Complex<Real>> << sequences_log2;
  };
  const auto teams_that_fit = [&](int sequences_log2) {
    return (device().scratch_bytes + reserved_per_team) /
           (bytes(sequences_log2) + reserved_per_team);
  };
  while (group.sequences_log2 < most_sequences_log2 &&
         teams_that_fit(group.sequences_log2 + 1) >= 2)
    ++group.sequences_log2;
  const Index teams = teams_that_fit(group.sequences_log2);
  group.threads = TransformRings<Real>::threads_per_unit / std::clamp<Index>(teams, 1, 4) / 64 * 64;
  if (teams == 1) group.size_class = bytes(group.sequences_log2) / scratch_step;
  if (teams == 0) group.size_class = INT_MAX;
  return group;
}

template <class Real>
Fourier<Real>::Fourier(const Distribution& distribution, int rank) {
  const Interval mine = distribution.pairs(rank);
  const Interval northern = distribution.northern_points(mine);
  const Interval southern = distribution.southern_points(mine);
  points_ = northern.size() + southern.size();

  SequencePlanner planner;
  std::map<std::tuple<int, Index, int, int>, std::vector<RingPair>, std::greater<>> members;
  for (Index number = mine.first; number < mine.end; ++number) {
    const Distribution::Pair& pair = distribution.pair(number);
    const Index north = distribution.northern_points({number, number + 1}).first - northern.first;
    const SequencePlan plan = planner.plan(pair.length);
    const Group group = group_for(plan);
    members[{group.threads, group.size_class, group.sequences_log2, group.residues}].push_back(
        {.plan = plan,
         .north = static_cast<int>(north),
         .south = static_cast<int>(points_ - north - pair.length),
         .highest_wave = pair.highest_wave,
         .stored_waves = pair.stored_waves,
         .first_row = rows_,
         .sine = pair.latitude.sine,
         .secant = 1 / pair.latitude.cosine,
         .weight = pair.latitude.weight / pair.length});
    rows_ += pair.stored_waves;
  }

  std::vector<RingPair> pairs;
  for (const auto& [key, list] : members) {
    Group& group = groups_.emplace_back(group_for(list[0].plan));
    group.first = std::ssize(pairs);
    group.count = std::ssize(list);
    for (const RingPair& pair : in_fair_order(list)) {
      group.slots = std::max<Index>(group.slots, pair.plan.slots());
      group.values += 2 * pair.plan.residues * pair.plan.length + 4 * pair.stored_waves;
      pairs.push_back(pair);
    }
  }
  std::vector<Complex<Real>> factors;
  factors.reserve(planner.factors.size());
  for (const auto& factor : planner.factors) {
    factors.push_back({static_cast<Real>(factor.real()), static_cast<Real>(factor.imag())});
  }
  pairs_.assign(pairs);
  passes_.assign(planner.passes);
  factors_.assign(factors);
  orders_.assign(planner.orders);
}

/// A team that takes several turns finds its tables in the cache and can prefetch its inputs. On a
/// GPU that pays where a team has a unit to itself, as long as enough teams are left to fill it.
template <class Real>
Index Fourier<Real>::turns_per_team(const Group& group, Index turns) {
  if (!device().is_gpu) return turns;
  if (group.size_class == 0) return 1;
  return std::clamp<Index>(group.count * turns / (12 * device().units), 1, 8);
}

template <class Real>
void Fourier<Real>::launch(TransformRings<Real> kernel) {
  kernel.tables = {passes_.view(), factors_.view(), orders_.view()};
  for (const Group& group : groups_) {
    const Index sequences = Index{kernel.fields} * group.residues;
    kernel.pairs = pairs_.view().sub(group.first, group.count);
    kernel.sequences_log2 = device().is_gpu ? std::min(group.sequences_log2, ceil_log2(sequences))
                                            : group.sequences_log2;
    const Index turns = ceil_div(sequences, Index{1} << kernel.sequences_log2);
    const Index teams_per_pair = ceil_div(turns, turns_per_team(group, turns));
    kernel.teams_per_pair = Divisor(static_cast<int>(teams_per_pair));
    const Index tiles = checked_int(group.count * teams_per_pair, "the number of rings in a batch");
    const Index bytes = group.values * kernel.fields * bytes_of<Real>;
    const Index elements = group.slots << kernel.sequences_log2;
    const Index scratch = elements * bytes_of<Complex<Real>>;
    if (!device().is_gpu || scratch <= device().scratch_bytes) {
      for_each_tile({tiles, bytes, scratch, group.threads}, kernel);
      continue;
    }
    // Few enough teams at a time that their sequences stay in the cache.
    const Index at_once = device().units;
    overflow_.reset(at_once * elements);
    TransformRings<Real> part = kernel;
    part.overflow = overflow_.view();
    part.overflow_per_team = static_cast<int>(elements);
    for (; part.first_tile < tiles; part.first_tile += at_once) {
      const Index count = std::min(at_once, tiles - part.first_tile);
      for_each_tile({count, bytes / tiles * count}, part);
    }
  }
}

template <class Real>
void Fourier<Real>::to_points(View<Parts<Real>> waves, const GridView<Real>& grid, int fields,
                              const RingScaling& scaling) {
  launch({.to_points = true, .waves = waves, .grid = grid, .scaling = scaling, .fields = fields});
}

template <class Real>
void Fourier<Real>::to_waves(const GridView<const Real>& grid, View<Parts<Real>> waves, int fields,
                             const RingScaling& scaling) {
  // One kernel serves both directions, which halves its code. In this one it only reads the grid.
  const auto values = View<Real>::of_device_memory(const_cast<Real*>(grid.values.data()),
                                                   grid.values.size(), grid.values.name());
  launch({.to_points = false,
          .waves = waves,
          .grid = {values, grid.nproma, grid.field_stride, grid.block_stride},
          .scaling = scaling,
          .fields = fields});
}

template class Fourier<float>;
template class Fourier<double>;

}  // namespace keel::spectral
