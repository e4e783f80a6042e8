#include "keel/mesh/elliptic/graph_multigrid.hpp"

#include <algorithm>
#include <cmath>

#include "keel/mesh/tiling.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::mesh {
namespace {

Real3 cell_widths(const Geometry& geometry, const Int3& size, int level) {
  Real3 width{1, 1, 1};
  for (int d = 0; d < geometry.dimensions; ++d)
    width[d] = geometry.cell_width(level, d) * geometry.block_size[d] / size[d];
  return width;
}

/// Doubles the narrowest axes. Jacobi smooths only along those.
Real3 widened(const Geometry& geometry, Real3 width) {
  double narrowest = HUGE_VAL;
  for (int d = 0; d < geometry.dimensions; ++d) {
    if (width[d] < 0.999 * (geometry.upper[d] - geometry.lower[d]))
      narrowest = std::min(narrowest, width[d]);
  }
  for (int d = 0; d < geometry.dimensions; ++d) width[d] *= width[d] < 1.5 * narrowest ? 2 : 1;
  return width;
}

}  // namespace

GraphGrid GraphMultigrid::grid_of_cells(const Mesh& mesh, const Adjacency& adjacency,
                                        const FlatShape& shape) {
  const int cells = shape.cells_per_block();
  const std::vector<int> links = list_links(adjacency, shape);
  std::vector<Real3> widths(mesh.tree().finest_level() + 1);
  for (int level = 0; level < std::ssize(widths); ++level)
    widths[level] = cell_widths(mesh.geometry(), shape.cells(), level);

  GraphGrid grid;
  for (int rank = 0; rank <= mesh.ranks(); ++rank)
    grid.firsts.push_back(Index{mesh.first_leaf(rank)} * cells);
  const Extent extent(shape.cells());
  for (int vertex = 0, link = 0; vertex < blocks_ * cells; ++vertex) {
    const auto& [level, at] = mesh.location(vertex / cells);
    GraphGrid::Bounds& box = grid.bounds.emplace_back();
    for (int d = 0; d < dimensions_; ++d) {
      box.lower[d] =
          (1.0 * at[d] * shape.cells()[d] + extent.cell(vertex % cells)[d]) * widths[level][d];
      box.upper[d] = box.lower[d] + widths[level][d];
    }
    for (int number = 0; number <= 2 * dimensions_ * parts_; ++number, ++link) {
      if (links[link] == is_unused) continue;
      const int axis = number / (2 * parts_);
      GraphGrid::Edge edge{GraphGrid::none, GraphGrid::none, 1};
      if (axis < dimensions_) edge = {GraphGrid::none, axis, widths[level][axis]};
      if (links[link] != leads_nowhere) {
        const int leaf = adjacency.leaf_in(links[link] / cells);
        edge.target = Index{leaf} * cells + links[link] % cells;
        edge.span += widths[mesh.tree().location(leaf).level][axis];
      }
      grid.edges.values.push_back(edge);
      grid.sources.values.push_back({link, 1});
      grid.sources.end_list();
    }
    grid.edges.end_list();
    grid.children.end_list();
  }
  grid.find_border();
  return grid;
}

void GraphMultigrid::assign(const Mesh& mesh, const Adjacency& adjacency, const FlatShape& shape) {
  dimensions_ = shape.dimensions();
  blocks_ = mesh.blocks();
  parts_ = adjacency.has_levels() ? 1 << (dimensions_ - 1) : 1;
  const Index links = Index{blocks_} * shape.cells_per_block() * (2 * dimensions_ * parts_ + 1);
  link_count_ = checked_int(4 * links, "the size of the coarsest grids") / 4;

  // Solving this many on every rank costs less than the messages of one more grid.
  const Index most_in_whole = std::max(1024, 8 * mesh.ranks());
  Real3 width = cell_widths(mesh.geometry(), shape.cells(), mesh.tree().finest_level());
  std::vector<GraphGrid> grids;
  grids.push_back(grid_of_cells(mesh, adjacency, shape));
  while (grids.back().total() > 1) {
    if (!grids.back().is_whole() && grids.back().total() <= most_in_whole) {
      grids.push_back(grids.back().gathered());
      continue;
    }
    width = widened(mesh.geometry(), width);
    if (std::optional<GraphGrid> coarse = grids.back().coarsened(width))
      grids.push_back(std::move(*coarse));
  }
  store(grids);
}

void GraphMultigrid::store(const std::vector<GraphGrid>& grids) {
  std::vector<Range> ranges;
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
  std::vector<GraphGrid::Source> sources;
  std::vector<int> children;
  const auto count = [](const auto& list) { return static_cast<int>(list.size()); };
  grids_.resize(std::max(grids_.size(), grids.size()));
  for (int number = 0; number < count(grids); ++number) {
    const GraphGrid& from = grids[number];
    Grid& grid = grids_[number];
    grid.vertices = ranges.emplace_back(Range{count(vertices), from.size()});
    grid.edges = {count(edges), count(from.edges.values)};
    const bool is_made_whole = !from.is_whole() && grids[number + 1].is_whole();
    grid.place_in_whole = is_made_whole ? std::optional<int>(from.first()) : std::nullopt;
    grid.sent.assign(from.border.sent);
    grid.sends = from.border.sends;
    grid.receives = from.border.receives;

    const int end = grid.vertices.first + from.size() + count(from.border.ghosts);
    for (int vertex = 0; count(vertices) < end; ++vertex) {
      const int own = std::min(vertex, from.size());
      vertices.push_back({grid.edges.first + from.edges.starts[own],
                          count(children) + from.children.starts[own],
                          vertex < count(from.parents) ? end + from.parents[vertex] : -1});
    }
    for (const int child : from.children.values)
      children.push_back(grids_[number - 1].vertices.first + child);

    // The weights of a grid that was made whole arrive in place, and are their own sources.
    const bool was_gathered = number > 0 && grids_[number - 1].place_in_whole;
    const int origin =
        number == 0 ? 0 : link_count_ + grids_[was_gathered ? number : number - 1].edges.first;
    for (int edge = 0; edge < grid.edges.count; ++edge) {
      const Index target = from.edges.values[edge].target;
      edges.push_back({target == GraphGrid::none ? -1 : grid.vertices.first + from.place_of(target),
                       count(sources)});
      for (int i = from.sources.starts[edge]; i < from.sources.starts[edge + 1]; ++i)
        sources.push_back({origin + from.sources.values[i].edge, from.sources.values[i].factor});
    }
  }
  first_in_team_ = 0;
  while (!grids[first_in_team_].is_whole() ||
         count(vertices) - ranges[first_in_team_].first > most_in_team)
    ++first_in_team_;
  vertices.push_back({count(edges), count(children), -1});
  edges.push_back({-1, count(sources)});
  ranges_.assign(ranges);
  vertices_.assign(vertices);
  edges_.assign(edges);
  sources_.assign(sources);
  children_.assign(children);
  vectors_.reset(3 * vertices_.size());
}

GraphMultigrid::Tables GraphMultigrid::tables() const {
  return {ranges_.view(),  vertices_.view(), edges_.view(),
          sources_.view(), children_.view(), link_count_};
}

}  // namespace keel::mesh
