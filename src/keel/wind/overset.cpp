#include "keel/wind/overset.hpp"

#include <fmt/core.h>

#include "keel/runtime/launch.hpp"
#include "keel/runtime/stopwatch.hpp"

namespace keel::wind {
namespace {

constexpr int lists_in_assembly = 5;

std::vector<int> numbers_to(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void add_side_sets(std::vector<int>& sets, const Mesh& mesh, const Targets& targets) {
  for (const int set : mesh.find_side_sets(targets)) sets.push_back(set);
}

}  // namespace

Overset::Overset(const Settings& settings, const Domain& domain, const Share& share)
    : settings_(settings.overset),
      share_(share),
      body_of_grid_(settings_.grids.size()),
      cells_(domain.mesh, numbers_to(domain.mesh.elements()), domain.grid_of_block,
             static_cast<int>(settings_.grids.size()), domain.point_of),
      states_("overset states", Index{lists_in_assembly} * domain.points()),
      points_("numbers of points", share.points),
      iblank_("iblank", {share.owned, share.size()}) {
  const Mesh& mesh = domain.mesh;
  const int grids = static_cast<int>(settings_.grids.size());
  for (std::size_t b = 0; b < mesh.blocks.size(); ++b) {
    if (!mesh.blocks[b].nodes.empty())
      body_of_grid_[domain.grid_of_block[b]] = domain.body_of_block[b];
  }
  std::vector<int> cutting;
  std::vector<int> outer;
  std::vector<int> walls;
  for (const OversetSettings::Grid& grid : settings_.grids) {
    add_side_sets(cutting, mesh, grid.walls);
    add_side_sets(outer, mesh, grid.outer_sides);
  }
  for (const Boundary& boundary : settings.boundaries) {
    const Condition::Kind kind = boundary.condition.kind;
    if (kind == Condition::Kind::wall || kind == Condition::Kind::modelled_wall)
      add_side_sets(walls, mesh, boundary.side_sets);
  }
  boundaries_ = SurfaceSearch(mesh, domain.grid_of_block, grids, cutting, outer);
  cutting_walls_ = SurfaceSearch(mesh, domain.grid_of_block, grids, cutting);
  if (settings.solves(wall_distance))
    all_walls_ = SurfaceSearch(mesh, domain.grid_of_block, grids, walls);
  find_sites(domain, cutting, outer);
}

void Overset::find_sites(const Domain& domain, const std::vector<int>& walls,
                         const std::vector<int>& outer) {
  const Mesh& mesh = domain.mesh;
  const std::vector<Cell> cells = download(cells_.view().cells);
  std::vector<Site> sites(domain.points());
  for (int point = 0; point < domain.points(); ++point) {
    double volume = 0;
    for (const Corner& corner : domain.corners[point]) volume += cells[corner.element].volume;
    sites[point] = {domain.position_of(point),
                    static_cast<float>(volume / static_cast<double>(domain.corners[point].size())),
                    static_cast<std::int16_t>(domain.grid_of_block[domain.block_of(point)]),
                    far_layer, false};
  }
  for (const int node : mesh.nodes_of_side_sets(walls))
    sites[domain.point_of[node]].is_on_wall = true;

  std::vector<int> front = mesh.nodes_of_side_sets(outer);
  for (int layer = 0; layer <= max(1, settings_.excluded_layers); ++layer) {
    std::vector<int> next;
    for (const int node : front) {
      const int point = domain.point_of[node];
      if (sites[point].outer_layer != far_layer) continue;
      sites[point].outer_layer = static_cast<std::int8_t>(layer);
      for (const Corner& corner : domain.corners[point]) {
        for (const int other : mesh.element(corner.element).nodes) next.push_back(other);
      }
    }
    front = std::move(next);
  }
  sites_.assign(sites);
}

void Overset::connect(const std::vector<Pose>& poses, double time, View<Flags> flags) {
  wait_for_device();
  const Stopwatch watch;
  std::vector<Pose> of_grids;
  of_grids.reserve(body_of_grid_.size());
  for (const int body : body_of_grid_) of_grids.push_back(poses[body]);
  poses_.assign(of_grids);
  zero(tallies_.view());
  const Index count = sites_.size();
  const auto list = [&](int n) { return states_.view().sub(n * count, count); };
  const Assembly assembly{sites_.view(),
                          poses_.view(),
                          cells_.view(),
                          settings_.fringe_layers,
                          settings_.excluded_layers,
                          list(0),
                          list(1),
                          list(2),
                          list(3),
                          list(4),
                          tallies_.view()};
  const Indices each_site{count, count * (bytes_of<Site> + 8)};
  const Index cells = assembly.cells.cells.size();

  for_each(each_site, CutHoles{assembly, boundaries_.view(), cutting_walls_.view().forest});
  for (int layer = 1; layer <= settings_.fringe_layers; ++layer) {
    for_each({cells, cells * bytes_of<Cell> + 8 * count}, GrowHoleLayer{assembly, layer});
  }
  for_each(each_site, FindDonors{assembly});
  for_each(each_site, SettleFringes{assembly});
  for_each({points_.size(), 18 * points_.size()},
           MarkBlanks{points_.view(), assembly.iblank, flags, iblank_});
  counts_ = download(tallies_.view())[0];
  if (counts_.orphans > 0) refuse_orphans(time);

  const bool is_alone = ranks::size() == 1;
  donations_.reset(static_cast<Index>(counts_.fringes));
  for_each({count, 4 * count + donations_.size() * bytes_of<Donation>},
           ListDonations{assembly, donations_.view(),
                         is_alone ? delivery_.plan_alone(donations_.size()) : View<int>{}});
  if (!is_alone) plan_messages();
  wait_for_device();
  if (connections_++ > 0) seconds_ += watch.seconds();
}

/// The rank that owns a donor's first point has all its points, and does the interpolation.
void Overset::plan_messages() {
  std::vector<Donation> all = download(donations_.view());
  const std::vector<int>& owners = share_.owners;
  const auto giver_of = [&](const Donation& donation) {
    return owners[donation.stencil.points[0]];
  };
  const int me = ranks::rank();
  std::erase_if(all,
                [&](const Donation& d) { return giver_of(d) != me && owners[d.receiver] != me; });
  std::sort(all.begin(), all.end(), [&](const Donation& a, const Donation& b) {
    return std::pair(owners[a.receiver], a.receiver) < std::pair(owners[b.receiver], b.receiver);
  });
  std::vector<Donation> given;
  std::vector<Index> sent(ranks::size());
  std::vector<std::vector<int>> receivers(ranks::size());
  for (const Donation& donation : all) {
    if (owners[donation.receiver] == me)
      receivers[giver_of(donation)].push_back(share_.local_of[donation.receiver]);
    if (giver_of(donation) != me) continue;
    ++sent[owners[donation.receiver]];
    for (int& point : given.emplace_back(donation).stencil.points) point = share_.local_of[point];
  }
  donations_.assign(given);
  delivery_.plan(std::move(sent), receivers);
}

void Overset::refuse_orphans(double time) const {
  const Site site = download(sites_.view().sub(static_cast<Index>(counts_.last_orphan), 1))[0];
  const Vec3 position = download(poses_.view())[site.grid].placed(site.at_rest);
  const OversetSettings::Grid& grid = settings_.grids[site.grid];
  throw Error(
      connections_ == 0 ? Status::bad_input : Status::solution_failed,
      fmt::format("at time {}, {} fringe nodes have no donor; one is at {}, {} of the grid \"{}\"",
                  time, counts_.orphans, format_position(position),
                  site.outer_layer <= 1 ? "on the outer boundary" : "beside a hole",
                  grid.name.empty() ? grid.blocks.names[0] : grid.name),
      "Another grid must cover it, clear of that grid's holes. Widen the overlap, refine the "
      "coarser grid, or keep the motion within the background.");
}

void Overset::interpolate(Columns& field) const {
  const View<double> values = delivery_.outgoing(field.width());
  for_each({values.size(), donations_.size() * bytes_of<Donation> + 72 * values.size()},
           Interpolate{donations_.view(), field.in(), field.width(), values});
  delivery_.deliver(field);
}

void Overset::measure_wall_distance(In<Vec3> positions, Field<double>& distance) const {
  const Index count = distance.places().owned;
  for_each({count, 32 * count},
           MeasureWallDistance{all_walls_.view(), poses_.view(), positions, distance});
}

}  // namespace keel::wind
