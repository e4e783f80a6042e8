#include "keel/mesh/jobs.hpp"

#include "keel/runtime/divisor.hpp"
#include "keel/runtime/kernel.hpp"

namespace keel::mesh {

KEEL_INLINE Int3 size_of(const Transfer& job) { return job.size; }
KEEL_INLINE Int3 size_of(const Prolongation& job) { return job.coarse.size; }
KEEL_INLINE Int3 size_of(const WallFill& job) { return job.box.size; }

/// Jobs differ in size, so each gets the same room, and the spare threads return at once. Large
/// ones take several teams, and on a GPU small ones share a team.
template <class Job>
struct JobShares {
  static constexpr int team_size = 128;
  View<const Job> jobs;
  Divisor teams_per_job;
  int jobs_per_team;
  Divisor cells_per_share;

  /// Calls `visit(job, cell, count)` for the rows in this team's share of the jobs' boxes, which
  /// start at 0 0 0. On a GPU a row is one cell.
  template <class Team, class Visit>
  KEEL_INLINE void for_each(const Team& team, const Visit& visit) const {
    const auto [group, share] = teams_per_job.divide(static_cast<int>(team.tile()));
    const int first = share * cells_per_share.value();
    const auto cell_of = [](const Int3& size, int number) {
      const int row = number / size[0];
      return Int3{number - row * size[0], row % size[1], row / size[1]};
    };
    if constexpr (lanes<double> == 1) {
      team.for_each(jobs_per_team * cells_per_share.value(), [&, group = group](int place) {
        const auto [member, within] = cells_per_share.divide(place);
        const Index number = Index{group} * jobs_per_team + member;
        if (number >= jobs.size()) return;
        const Int3 size = size_of(jobs[number]);
        if (first + within < size[0] * size[1] * size[2])
          visit(jobs[number], cell_of(size, first + within), 1);
      });
    } else {
      const Job job = jobs[group];
      const Int3 size = size_of(job);
      Int3 cell = cell_of(size, first);
      for (int left = min(cells_per_share.value(), size[0] * size[1] * size[2] - first);
           left > 0;) {
        const int count = min(left, size[0] - cell[0]);
        visit(job, cell, count);
        left -= count;
        cell = {0, cell[1] + 1, cell[2]};
        if (cell[1] == size[1]) cell = {0, 0, cell[2] + 1};
      }
    }
  }
};

template <class Job>
JobShares<Job> share_out(const Jobs<Job>& jobs) {
  const int cells =
      static_cast<int>(std::clamp<Index>(jobs.most_cells, 1, device().is_gpu ? 256 : 4096));
  const Index teams = max<Index>(1, ceil_div<Index>(jobs.most_cells, cells));
  checked_int(teams * jobs.list.size(), "the number of tiles");
  return {jobs.list, Divisor(static_cast<int>(teams)),
          device().is_gpu ? max(1, JobShares<Job>::team_size / cells) : 1, Divisor(cells)};
}

template <class Job>
Tiles tiles_of(const JobShares<Job>& shares, Index values) {
  return {.count = ceil_div<Index>(shares.jobs.size(), shares.jobs_per_team) *
                   shares.teams_per_job.value(),
          .bytes = values * bytes_of<double>};
}

/// The mean of the 2^D fine cells that start at `first`, added in pairs to keep mirror symmetry.
KEEL_INLINE double mean_of_children(View<const double> values, Index first, int y_stride,
                                    int z_stride, int dimensions) {
  const auto pair = [&](Index at) { return values[at] + values[at + 1]; };
  const auto square = [&](Index at) { return pair(at) + pair(at + y_stride); };
  if (dimensions == 1) return 0.5 * pair(first);
  if (dimensions == 2) return 0.25 * square(first);
  return 0.125 * (square(first) + square(first + z_stride));
}

struct TransferBoxes : JobShares<Transfer> {
  LinkedStorage from;
  LinkedStorage to;
  int dimensions;
  int components;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    for_each(team, [&](const Transfer transfer, const Int3& cell, int count) {
      const Cursor source = from.cursor(transfer.from, transfer.restricts ? doubled(cell) : cell);
      const Cursor target = to.cursor(transfer.to, cell);
      for (int c = 0; c < components; ++c) {
        for (Index i = 0; i < count; ++i) {
          target.values[target.at(c) + i] =
              transfer.restricts
                  ? mean_of_children(source.values, source.at(c) + 2 * i, transfer.from.y_stride,
                                     transfer.from.z_stride, dimensions)
                  : source.values[source.at(c) + i];
        }
      }
    });
  }
};

struct Prolong : JobShares<Prolongation> {
  HaloView from;
  CoarseZones coarse;
  LinkedStorage to;
  Components components;

  /// One coarse cell, stored as such or as its children.
  struct Source {
    Cursor cursor;
    int y_stride;
    int z_stride;
    bool is_fine;

    KEEL_INLINE double value(int component, int dimensions) const {
      if (!is_fine) return cursor[component];
      return mean_of_children(cursor.values, cursor.at(component), y_stride, z_stride, dimensions);
    }
  };

  KEEL_INLINE Source source(const Prolongation& job, const Int3& cell) const {
    const Int3 offset = offset_of(cell, coarse.block_size);
    const Link link = coarse.links[Index{job.table} * zone_count(from.dimensions) +
                                   zone_at(from.dimensions, offset)];
    if (link.exists()) return {from.storage.cursor(link, cell), 0, 0, false};
    const Link fine = from.link(job.block, offset);
    return {from.storage.cursor(fine, doubled(cell)), fine.y_stride, fine.z_stride, true};
  }

  KEEL_INLINE static double minmod(double a, double b) {
    return max(0.0, min(a, b)) + min(0.0, max(a, b));
  }

  KEEL_INLINE void fill_children(const Prolongation& job, const Int3& cell) const {
    const int dimensions = from.dimensions;
    const Source centre = source(job, cell);
    Array<Array<Source, 2>, 3> beside{};
    Array<Array<bool, 2>, 3> is_mirrored{};
    KEEL_UNROLL
    for (int d = 0; d < 3; ++d) {
      KEEL_UNROLL
      for (int side = 0; side < 2; ++side) {
        if (d >= dimensions) continue;
        const int next = cell[d] + 2 * side - 1;
        const bool leaves_block = next == (side == 0 ? -1 : coarse.block_size[d]);
        const Side wall = leaves_block ? job.walls[d][side] : Side::periodic;
        beside[d][side] = wall == Side::periodic ? source(job, replaced(cell, d, next)) : centre;
        is_mirrored[d][side] = wall == Side::reflecting;
      }
    }

    const Cursor target = to.cursor(job.to, doubled(cell));
    for (int c = 0; c < components.count; ++c) {
      const double middle = centre.value(c, dimensions);
      Real3 quarter_slope{};
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) {
        if (d >= dimensions) continue;
        const auto neighbour = [&](int side) {
          const double value = beside[d][side].value(c, dimensions);
          return is_mirrored[d][side] && components.points_along(c, d) ? -value : value;
        };
        quarter_slope[d] = 0.25 * minmod(middle - neighbour(0), neighbour(1) - middle);
      }
      KEEL_UNROLL
      for (int child = 0; child < 8; ++child) {
        if (child >= 1 << dimensions) continue;
        const auto part = [&](int d) {
          return (child >> d & 1) != 0 ? quarter_slope[d] : -quarter_slope[d];
        };
        const Index at =
            (child & 1) + (child >> 1 & 1) * job.to.y_stride + Index{child >> 2} * job.to.z_stride;
        target.values[target.at(c) + at] = middle + (part(0) + part(1) + part(2));
      }
    }
  }

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    for_each(team, [&](const Prolongation& job, const Int3& cell, int count) {
      for (int i = 0; i < count; ++i)
        fill_children(job, shifted(job.coarse.lower, {cell[0] + i, cell[1], cell[2]}));
    });
  }
};

struct FillWalls : JobShares<WallFill> {
  HaloView field;
  Components components;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    for_each(team, [&](const WallFill& fill, const Int3& within, int count) {
      const Int3 cell = shifted(fill.box.lower, within);
      Int3 image = cell;
      Array<bool, 3> is_mirrored{};
      KEEL_UNROLL
      for (int d = 0; d < 3; ++d) {
        const int size = field.block_size[d];
        if (cell[d] >= 0 && cell[d] < size) continue;
        const Side wall = cell[d] < 0 ? fill.walls[d][0] : fill.walls[d][1];
        is_mirrored[d] = wall == Side::reflecting;
        if (wall == Side::reflecting) image[d] = (cell[d] < 0 ? -1 : 2 * size - 1) - cell[d];
        if (wall == Side::outflow) image[d] = cell[d] < 0 ? 0 : size - 1;
      }
      // A box lies in one zone, so its rows are walked backwards, in place or forwards as a whole.
      const Index step = is_mirrored[0] ? -1 : image[0] != cell[0] ? 0 : 1;
      const Cursor source = field.cursor(fill.block, image);
      const Cursor target = field.cursor(fill.block, cell);
      for (int c = 0; c < components.count; ++c) {
        bool flips = false;
        KEEL_UNROLL
        for (int d = 0; d < 3; ++d) flips |= is_mirrored[d] && components.points_along(c, d);
        for (int i = 0; i < count; ++i) {
          const double value = source.values[source.at(c) + i * step];
          target.values[target.at(c) + i] = flips ? -value : value;
        }
      }
    });
  }
};

KEEL_LAUNCHES void run_jobs(const Jobs<Transfer>& jobs, const LinkedStorage& from,
                            const LinkedStorage& to, int dimensions, int components) {
  const auto shares = share_out(jobs);
  for_each_tile(tiles_of(shares, 2 * jobs.cells * components),
                TransferBoxes{shares, from, to, dimensions, components});
}

KEEL_LAUNCHES void run_jobs(const Jobs<Prolongation>& jobs, const HaloView& from,
                            const CoarseZones& coarse, const LinkedStorage& to,
                            const Components& components) {
  const auto shares = share_out(jobs);
  for_each_tile(tiles_of(shares, (1 + (1 << from.dimensions)) * jobs.cells * components.count),
                Prolong{shares, from, coarse, to, components});
}

KEEL_LAUNCHES void run_jobs(const Jobs<WallFill>& jobs, const HaloView& field,
                            const Components& components) {
  const auto shares = share_out(jobs);
  for_each_tile(tiles_of(shares, 2 * jobs.cells * components.count),
                FillWalls{shares, field, components});
}

}  // namespace keel::mesh
