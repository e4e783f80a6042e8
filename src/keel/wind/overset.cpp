#include "keel/wind/overset.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "keel/runtime/launch.hpp"
#include "keel/runtime/stopwatch.hpp"

namespace keel::wind {
namespace {

void add_side_sets(std::vector<int>& sets, const Mesh& mesh, const Targets& targets) {
  for (const int set : mesh.find_side_sets(targets)) sets.push_back(set);
}

/// For each grid, a box around the cells that each rank has of it.
Trees boxes_of_ranks(const Domain& domain, int grids) {
  struct Box {
    Trees::Item item;
    int grid;
  };
  std::vector<Bounds> bounds(grids);
  for (std::size_t b = 0; b < domain.mesh.blocks.size(); ++b) {
    for (const int node : domain.mesh.blocks[b].nodes)
      bounds[domain.grid_of_block[b]].add(domain.mesh.coordinates[node]);
  }
  std::vector<Box> own;
  for (int grid = 0; grid < grids; ++grid) {
    if (bounds[grid].low.x <= bounds[grid].high.x)
      own.push_back({{bounds[grid], ranks::rank()}, grid});
  }
  std::vector<std::vector<Trees::Item>> items(grids);
  for (const Box& box : ranks::gather(own)) items[box.grid].push_back(box.item);
  return Trees(std::move(items));
}

/// The ways from a point to itself and to its nearest periodic images.
std::vector<Vec3> shifts_of(std::vector<Vec3> periods) {
  std::ranges::stable_sort(periods, {}, [](const Vec3& period) { return length(period); });
  std::vector<Vec3> shifts{{}};
  std::vector<Vec3> axes;
  for (const Vec3& period : periods) {
    // Several grids, or parts of one, may be periodic in the same direction.
    Vec3 rest = period;
    for (const Vec3& axis : axes) rest = tangential(rest, axis);
    if (length(rest) <= 1e-3 * length(period)) continue;
    axes.push_back(unit(rest));
    for (const Vec3& shift : std::vector(shifts))
      shifts.insert(shifts.end(), {shift + period, shift - period});
  }
  return shifts;
}

Index total_of(const std::vector<Index>& counts) {
  return std::reduce(counts.begin(), counts.end());
}

}  // namespace

Overset::Overset(const Settings& settings, const Domain& domain, const Halo& halo)
    : settings_(settings.overset),
      halo_(halo),
      body_of_grid_(settings_.grids.size()),
      cells_(domain, domain.grid_of_block, static_cast<int>(settings_.grids.size())),
      element_numbers_("numbers of elements", domain.element_numbers),
      boxes_of_ranks_(boxes_of_ranks(domain, static_cast<int>(settings_.grids.size()))),
      iblank_("iblank", {domain.owned, domain.points()}) {
  const Mesh& mesh = domain.mesh;
  const int grids = static_cast<int>(settings_.grids.size());
  for (std::size_t b = 0; b < mesh.blocks.size(); ++b) {
    if (mesh.blocks[b].total > 0) body_of_grid_[domain.grid_of_block[b]] = domain.body_of_block[b];
  }
  std::vector<int> cutting;
  std::vector<int> outer;
  std::vector<int> walls;
  for (const OversetSettings::Grid& grid : settings_.grids) {
    add_side_sets(cutting, mesh, grid.walls);
    add_side_sets(outer, mesh, grid.outer_sides);
  }
  for (const Boundary& boundary : settings.boundaries) {
    if (boundary.condition.is_wall()) add_side_sets(walls, mesh, boundary.side_sets);
  }
  outer_sides_ = SurfaceSearch(domain, domain.grid_of_block, grids, outer);
  cutting_walls_ = SurfaceSearch(domain, domain.grid_of_block, grids, cutting);
  if (settings.solves(wall_distance)) {
    all_walls_ = SurfaceSearch(domain, domain.grid_of_block, grids, walls);
    shifts_.assign(shifts_of(domain.periods));
  }
  find_sites(domain, cutting, outer);
}

void Overset::find_sites(const Domain& domain, const std::vector<int>& walls,
                         const std::vector<int>& outer) {
  const Mesh& mesh = domain.mesh;
  const std::vector<Cell> cells = download(cells_.view().cells);
  std::vector<Site> sites(domain.points());
#pragma omp parallel for schedule(static)
  for (int point = 0; point < domain.owned; ++point) {
    double volume = 0;
    for (const Corner& corner : domain.corners[point]) volume += cells[corner.element].volume;
    sites[point] = {domain.positions[point],
                    static_cast<float>(volume / static_cast<double>(domain.corners[point].size())),
                    static_cast<std::int16_t>(domain.grid_of_block[domain.block_of(point)]), false};
  }
  for (const int node : mesh.nodes_of_side_sets(walls))
    sites[domain.point_of[node]].is_on_wall = true;
  sites_.assign(std::span(sites).first(domain.owned));

  std::vector<double> layers(domain.points(), far_layer);
  for (const int node : mesh.nodes_of_side_sets(outer)) layers[domain.point_of[node]] = 0;
  outer_layer_.upload_column(0, layers);
  grow(outer_layer_, max(1, settings_.excluded_layers));
}

/// Numbers the layers of points around those that have 0.
void Overset::grow(Field<double>& layers, int count) const {
  const Cells cells = cells_.view();
  halo_.fill(layers);
  for (int layer = 1; layer <= count; ++layer) {
    for_each({cells.cells.size(), cells.cells.size() * bytes_of<Cell> + 12 * sites_.size()},
             GrowLayer{cells, layers, layer});
    halo_.fill(layers);
  }
}

std::vector<Index> Overset::counts() const {
  const std::vector<Counter> values = download(counters_.view());
  return {values.begin(), values.end()};
}

/// Sets the counters to where each rank's part of a list begins.
View<Counter> Overset::starts_of(const std::vector<Index>& counts) {
  std::vector<Counter> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), Index{0});
  counters_.assign(starts);
  return counters_.view();
}

template <class T>
void Overset::ask(Ends<T>& values) {
  exchange_.start(values.asker.view(), ranks::messages_of(sent_), values.searcher.view(),
                  ranks::messages_of(received_));
  exchange_.finish();
}

template <class T>
void Overset::answer(Ends<T>& values) {
  exchange_.start(values.searcher.view(), ranks::messages_of(received_), values.asker.view(),
                  ranks::messages_of(sent_));
  exchange_.finish();
}

void Overset::send_queries() {
  const Indices each_site{sites_.size(), sites_.size() * (bytes_of<Site> + 4)};
  ListQueries list{sites_.view(),
                   poses_.view(),
                   boxes_of_ranks_.view(),
                   cutting_walls_.view().forest,
                   ranks::rank(),
                   counters_.view(),
                   {},
                   first_query_.view()};
  zero(counters_.view());
  for_each(each_site, list);
  sent_ = counts();
  received_ = ranks::swap_counts(sent_);
  const auto resize = [&](auto& ends) {
    ends.asker.reset(checked_int(total_of(sent_), "the number of a rank's overset queries"));
    ends.searcher.reset(total_of(received_));
  };
  resize(queries_);
  resize(offers_);
  resize(notes_);
  offered_.reset(total_of(received_));
  list.cursors = starts_of(sent_);
  list.queries = queries_.asker.view();
  for_each(each_site, list);
  ask(queries_);
}

void Overset::connect(const std::vector<Pose>& poses, double time, View<Flags> flags) {
  wait_for_device();
  const Stopwatch watch;
  poses_.assign(picked(poses, body_of_grid_));
  zero(tallies_.view());
  send_queries();
  const Assembly assembly{sites_.view(),
                          cells_.view(),
                          settings_.fringe_layers,
                          settings_.excluded_layers,
                          outer_layer_,
                          hole_layer_,
                          would_yield_,
                          first_query_.view(),
                          donors_.view(),
                          queries_.asker.view(),
                          queries_.searcher.view(),
                          offered_.view(),
                          tallies_.view()};
  const Indices each_site{sites_.size(), sites_.size() * (bytes_of<Site> + 24)};
  const Indices each_query{offered_.size(), offered_.size() * (bytes_of<Query> + 8)};

  for_each(each_query, FindFluid{assembly, notes_.searcher.view()});
  answer(notes_);
  for_each(each_site, CutHoles{assembly, poses_.view(), outer_sides_.view(), cutting_walls_.view(),
                               notes_.asker.view()});
  grow(hole_layer_, settings_.fringe_layers);

  for_each(each_query, MakeOffers{assembly, element_numbers_.view(), offers_.searcher.view()});
  answer(offers_);
  for_each(each_site, ChooseDonors{assembly, offers_.asker.view(), notes_.asker.view()});
  ask(notes_);
  for_each(each_query, KeepDonors{assembly, notes_.searcher.view()});
  halo_.fill(would_yield_);

  for_each(each_query, TestDonors{assembly, notes_.searcher.view()});
  answer(notes_);
  zero(counters_.view());
  for_each(each_site,
           SettleFringes{assembly, notes_.asker.view(), counters_.view(), flags, iblank_});
  halo_.fill(iblank_);
  plan_delivery(assembly, time);
  wait_for_device();
  if (connections_++ > 0) seconds_ += watch.seconds();
}

/// The rank that offered a donor has all its points, and does the interpolation.
void Overset::plan_delivery(const Assembly& assembly, double time) {
  const std::vector<Index> taken = counts();
  const Tallies own = download(tallies_.view())[0];
  std::array totals{total_of(taken), static_cast<Index>(own.holes),
                    static_cast<Index>(own.orphans)};
  ranks::sum_counts(totals);
  fringes_ = totals[0];
  holes_ = totals[1];
  if (totals[2] > 0) {
    ranks::together([&] {
      if (own.orphans > 0) refuse_orphans(own, totals[2], time);
    });
  }
  const std::vector<Index> given = ranks::swap_counts(taken);
  ask(notes_);
  for_each({assembly.sent.size(), 4 * assembly.sent.size()},
           ListReceivers{assembly.sent, notes_.asker.view(), starts_of(taken),
                         delivery_.plan(given, taken)});
  stencils_.reset(total_of(given));
  for_each({offered_.size(), 4 * offered_.size() + stencils_.size() * bytes_of<Stencil>},
           ListStencils{assembly, notes_.searcher.view(), starts_of(given), stencils_.view()});
}

void Overset::refuse_orphans(const Tallies& own, Index count, double time) const {
  const auto point = static_cast<Index>(own.last_orphan);
  const Site site = download(sites_.view().sub(point, 1))[0];
  const Vec3 position = download(poses_.view())[site.grid].placed(site.at_rest);
  const OversetSettings::Grid& grid = settings_.grids[site.grid];
  throw Error(
      connections_ == 0 ? Status::bad_input : Status::solution_failed,
      fmt::format(
          "at time {}, {} fringe nodes have no donor; one is at {}, {} of the grid \"{}\"", time,
          count, format_position(position),
          outer_layer_.download_column(0)[point] <= 1 ? "on the outer boundary" : "beside a hole",
          grid.name.empty() ? grid.blocks.names[0] : grid.name),
      "Another grid must cover it, clear of that grid's holes. Widen the overlap, refine the "
      "coarser grid, or keep the motion within the background.");
}

void Overset::interpolate(Columns& field) const {
  const View<double> values = delivery_.outgoing(field.width());
  for_each({values.size(), stencils_.size() * bytes_of<Stencil> + 72 * values.size()},
           Interpolate{stencils_.view(), field.in(), field.width(), values});
  delivery_.deliver(field);
}

void Overset::measure_wall_distance(In<Vec3> positions, Field<double>& distance) const {
  const Index count = distance.places().owned;
  for_each({count, 32 * count}, MeasureWallDistance{all_walls_.view(), poses_.view(),
                                                    shifts_.view(), positions, distance});
}

}  // namespace keel::wind
