// The three ways in which the mesh fills a box of cells, each run for a whole list in one launch.
#pragma once

#include <algorithm>
#include <vector>

#include "keel/mesh/geometry.hpp"
#include "keel/mesh/links.hpp"
#include "keel/runtime/memory.hpp"

namespace keel::mesh {

/// Copies a box, or averages it down from one twice as fine. Both links start at the box's corner.
struct Transfer {
  Link from;
  Link to;
  Int3 size;
  bool restricts = false;

  Index cells() const { return volume_of(size); }
};

/// Where a block meets the edge of the domain. Other sides count as periodic.
using Walls = Array<Array<Side, 2>, 3>;

/// Fills the children of a box of coarse cells, with limited slopes.
struct Prolongation {
  Link to;     ///< In fine cells: the children of coarse cell I are 2I and 2I + 1.
  Box coarse;  ///< In and around `block`.
  Walls walls;
  int block;
  int table;  ///< Which set of coarse links to use.

  Index cells() const { return coarse.volume(); }
};

/// Fills a box outside the domain from the cells inside.
struct WallFill {
  Box box;
  Walls walls;
  int block;

  Index cells() const { return box.volume(); }
};

/// Where prolongation reads coarse cells. A zone without a link is averaged down from fine cells.
struct CoarseZones {
  View<const Link> links;
  Int3 block_size;  ///< In coarse cells.
};

/// Some jobs on the device, and the figures that a launch needs.
template <class Job>
struct Jobs {
  View<const Job> list;
  Index cells = 0;
  Index most_cells = 0;
};

/// Work that needs nothing from other ranks is early, and runs while their messages travel.
enum class Phase { early, late };

template <class Job>
struct Phased {
  std::vector<Job> early;
  std::vector<Job> late;

  std::vector<Job>& operator[](Phase phase) { return phase == Phase::early ? early : late; }
  Index bytes() const { return (std::ssize(early) + std::ssize(late)) * bytes_of<Job>; }
};

template <class Job>
class JobBuffer {
 public:
  void assign(const Phased<Job>& jobs) {
    buffer_.reset(std::ssize(jobs.early) + std::ssize(jobs.late));
    early_ = place(jobs.early, 0);
    late_ = place(jobs.late, std::ssize(jobs.early));
  }

  const Jobs<Job>& operator[](Phase phase) const { return phase == Phase::early ? early_ : late_; }
  View<const Job> all() const { return buffer_.view(); }

 private:
  Jobs<Job> place(const std::vector<Job>& list, Index offset) {
    const View<Job> part = buffer_.view().sub(offset, std::ssize(list));
    upload(part, list);
    Jobs<Job> jobs{part};
    if constexpr (requires { list[0].cells(); }) {
      for (const Job& job : list) {
        jobs.cells += job.cells();
        jobs.most_cells = std::max(jobs.most_cells, job.cells());
      }
    }
    return jobs;
  }

  Buffer<Job> buffer_{"mesh tables"};
  Jobs<Job> early_;
  Jobs<Job> late_;
};

void run_jobs(const Jobs<Transfer>& jobs, const LinkedStorage& from, const LinkedStorage& to,
              int dimensions, int components);
void run_jobs(const Jobs<Prolongation>& jobs, const HaloView& from, const CoarseZones& coarse,
              const LinkedStorage& to, const Components& components);
void run_jobs(const Jobs<WallFill>& jobs, const HaloView& field, const Components& components);

Walls walls_of(const Geometry& geometry, const Location& block);

}  // namespace keel::mesh
