#include "keel/mesh/elliptic/graph_multigrid.hpp"
#include "keel/mesh/elliptic/smoothing.hpp"
#include "keel/mesh/runs.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::mesh {

/// Lists where each cell's links lead, or their couplings.
struct ListLinks {
  Couplings<float> a;
  int parts;
  View<int> places;
  View<float> couplings;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int faces = 2 * a.shape.dimensions();
    const int own = a.shape.cell(block, cell);
    int link = own * (faces * parts + 1);
    const auto add = [&](int place, const auto& coupling) {
      if (places.empty()) couplings[link] = coupling();
      if (!places.empty()) places[link] = place == own ? GraphMultigrid::is_unused : place;
      ++link;
    };
    for (int face = 0; face < faces; ++face) {
      const int axis = face / 2;
      const int side = face % 2;
      const int end = link + parts;
      const Neighbour next = a.adjacency.across(block, axis, side);
      if (a.is_at_end(cell, axis, side) && next.relation == Relation::finer) {
        a.adjacency.for_each_finer_cell(
            a.shape.cells(), block, cell, axis, side, [&](int slot, const Int3& fine) {
              add(a.shape.cell(slot, fine),
                  [&] { return a.faces[a.shape.face(axis, slot, fine, 1 - side)]; });
            });
      } else {
        add(place_beyond(block, cell, axis, side, next),
            [&] { return a.face(block, cell, axis, side); });
      }
      while (link < end) add(own, [] { return 0.0F; });
    }
    add(GraphMultigrid::leads_nowhere, [&] { return a.mass(block, cell); });
  }

  KEEL_INLINE int place_beyond(int block, const Int3& cell, int axis, int side,
                               const Neighbour& next) const {
    if (!a.is_at_end(cell, axis, side))
      return a.shape.cell(block, stepped(cell, axis, 2 * side - 1));
    if (next.relation == Relation::outside) return GraphMultigrid::leads_nowhere;
    if (next.relation == Relation::same) return a.facing(next, cell, axis, side);
    return a.shape.cell(next.slot,
                        a.adjacency.coarser_cell(a.shape.cells(), block, cell, axis, side));
  }
};

/// Calls `work(vertex)` on one grid, and waits for the whole team.
template <class Team, class Work>
KEEL_INLINE void on_grid(const Team& team, const GraphMultigrid::Range& grid, const Work& work) {
  team.for_each(grid.count, [&](int i) { work(grid.first + i); });
  team.barrier();
}

struct WeighVertex {
  GraphMultigrid::Tables graph;
  View<float> weights;
  View<float> inverse_diagonal;

  KEEL_INLINE void operator()(int vertex) const {
    float diagonal = 0;
    const int end = graph.vertices[vertex + 1].first_edge;
    for (int edge = graph.vertices[vertex].first_edge; edge < end; ++edge) {
      float weight = 0;
      for (int i = graph.edges[edge].first_source; i < graph.edges[edge + 1].first_source; ++i)
        weight += graph.sources[i].factor * weights[graph.sources[i].edge];
      weights[graph.link_count + edge] = weight;
      diagonal += weight;
    }
    inverse_diagonal[vertex] = diagonal > least_diagonal ? 1 / diagonal : 0;
  }
};

struct WeighLargeGrid {
  WeighVertex weigh;
  int first;

  KEEL_HD void operator()(Index i) const { weigh(first + static_cast<int>(i)); }
};

struct WeighSmallGrids {
  static constexpr int team_size = 1024;
  WeighVertex weigh;
  int first_grid;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    for (int grid = first_grid; grid < weigh.graph.grids.size(); ++grid)
      on_grid(team, weigh.graph.grids[grid], weigh);
  }
};

/// What a cycle does on a grid, in order. The coarser grids have their turn before `correct`.
enum class GraphStep { start, smooth, find_residual, correct, smooth_again, finish };

/// b, x and a spare vector, for the vertices from `base` on.
struct GraphVectors {
  View<float> b;
  View<float> x;
  View<float> spare;
  int base;

  KEEL_INLINE static GraphVectors in(View<float> memory, Index size, int base) {
    return {memory.sub(0, size), memory.sub(size, size), memory.sub(2 * size, size), base};
  }
};

struct GraphOperator {
  GraphMultigrid::Tables graph;
  View<const float> weights;
  View<const float> inverse_diagonal;
  Array<float, 2> omega;

  /// `given`, unless it is empty, is the b of the grid's vertices from `first` on.
  KEEL_INLINE void take(GraphStep step, const GraphVectors& v, int vertex,
                        View<const float> given = {}, int first = 0) const {
    const int at = vertex - v.base;
    const auto relaxed = [&](View<float> from, float weight) {
      return from[at] + weight * inverse_diagonal[vertex] * residual(v, from, vertex);
    };
    if (step == GraphStep::start) {
      float sum = given.empty() ? 0 : given[vertex - first];
      const int end = given.empty() ? graph.vertices[vertex + 1].first_child : 0;
      for (int i = graph.vertices[vertex].first_child; i < end; ++i)
        sum += v.spare[graph.children[i] - v.base];
      v.b[at] = sum;
      v.x[at] = inverse_diagonal[vertex] * sum;
      v.spare[at] = omega[0] * v.x[at];
    }
    if (step == GraphStep::smooth || step == GraphStep::finish)
      v.x[at] = relaxed(v.spare, omega[1]);
    if (step == GraphStep::find_residual) v.spare[at] = residual(v, v.x, vertex);
    if (step == GraphStep::correct) v.x[at] += v.x[graph.vertices[vertex].parent - v.base];
    if (step == GraphStep::smooth_again) v.spare[at] = relaxed(v.x, omega[0]);
  }

  KEEL_INLINE float residual(const GraphVectors& v, View<float> x, int vertex) const {
    const float centre = x[vertex - v.base];
    float sum = v.b[vertex - v.base];
    const int end = graph.vertices[vertex + 1].first_edge;
    for (int edge = graph.vertices[vertex].first_edge; edge < end; ++edge) {
      const int target = graph.edges[edge].target;
      sum -= weights[graph.link_count + edge] * (centre - (target < 0 ? 0 : x[target - v.base]));
    }
    return sum;
  }
};

struct StepLargeGrid {
  GraphOperator a;
  GraphStep step;
  GraphVectors vectors;
  View<const float> given;
  int first;

  KEEL_HD void operator()(Index i) const {
    a.take(step, vectors, first + static_cast<int>(i), given, first);
  }
};

struct CycleSmallGrids {
  static constexpr int team_size = 1024;
  GraphOperator a;
  int first_grid;
  View<const float> b;
  View<float> x;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const int base = a.graph.grids[first_grid].first;
    const auto v =
        GraphVectors::in(team.template scratch<float>(), a.graph.vertices.size() - base, base);
    const auto take = [&](GraphStep step, int grid) {
      const View<const float> given = grid == first_grid ? b : View<const float>();
      on_grid(team, a.graph.grids[grid], [&](int vertex) { a.take(step, v, vertex, given, base); });
    };
    const int last = static_cast<int>(a.graph.grids.size()) - 1;
    for (int grid = first_grid; grid <= last; ++grid) {
      take(GraphStep::start, grid);
      if (grid == last) break;
      take(GraphStep::smooth, grid);
      take(GraphStep::find_residual, grid);
    }
    for (int grid = last - 1; grid >= first_grid; --grid) {
      take(GraphStep::correct, grid);
      take(GraphStep::smooth_again, grid);
      take(GraphStep::finish, grid);
    }
    team.for_each(static_cast<int>(x.size()), [&](int i) { x[i] = v.x[i]; });
  }
};

struct PackVertices {
  View<const float> values;
  View<const int> sent;
  View<float> message;

  KEEL_HD void operator()(Index i) const { message[i] = values[sent[i]]; }
};

namespace {

View<float> part_of(View<float> values, const GraphMultigrid::Range& range) {
  return values.sub(range.first, range.count);
}

void gather_into(View<float> all, View<const float> own) {
  upload(all, ranks::gather(download(own)));
}

}  // namespace

KEEL_LAUNCHES std::vector<int> GraphMultigrid::list_links(const Adjacency& adjacency,
                                                          const FlatShape& shape) {
  links_.reset(link_count_);
  walk(blocks_, shape.cells(), 4 * (2 * dimensions_ * parts_ + 1),
       ListLinks{{.adjacency = adjacency.view(), .shape = shape}, parts_, links_.view(), {}});
  return download(links_.view());
}

KEEL_LAUNCHES void GraphMultigrid::weigh(const Couplings<float>& couplings, Weights& weights) {
  weights.edges.reset(link_count_ + edges_.size());
  weights.inverse_diagonal.reset(vertices_.size());
  const View<float> all = weights.edges.view();
  const View<float> of_edges = all.sub(link_count_, edges_.size());
  walk(blocks_, couplings.shape.cells(), 8 * (2 * dimensions_ * parts_ + 1),
       ListLinks{couplings, parts_, {}, all});
  const WeighVertex weigh{tables(), all, weights.inverse_diagonal.view()};
  for (int number = 0; number < first_in_team_; ++number) {
    const Grid& grid = grids_[number];
    for_each({grid.vertices.count, 24 * Index{grid.edges.count}},
             WeighLargeGrid{weigh, grid.vertices.first});
    if (grid.place_in_whole)
      gather_into(part_of(of_edges, grids_[number + 1].edges), part_of(of_edges, grid.edges));
  }
  for_each_tile({.count = 1, .bytes = 24 * (edges_.size() - grids_[first_in_team_].edges.first)},
                WeighSmallGrids{weigh, first_in_team_});
}

KEEL_LAUNCHES void GraphMultigrid::fill_ghosts(const Grid& grid, View<float> values) {
  if (grid.sends.empty()) return;
  const auto [first, count] = grid.vertices;
  outgoing_.reset(grid.sent.size());
  for_each({grid.sent.size(), 12 * grid.sent.size()},
           PackVertices{values.sub(first, count), grid.sent.view(), outgoing_.view()});
  exchange_.start(outgoing_.view(), grid.sends,
                  values.sub(first + count, values.size() - first - count), grid.receives);
  exchange_.finish();
}

/// Without `b`, it is the sum of the children's residuals.
KEEL_LAUNCHES void GraphMultigrid::cycle_from(int number, const Weights& weights,
                                              View<const float> b, View<float> x) {
  const Grid& grid = grids_[number];
  const GraphOperator a{tables(), weights.edges.view(), weights.inverse_diagonal.view(),
                        smoothing_weights(dimensions_)};
  const auto v = GraphVectors::in(vectors_.view(), vertices_.size(), 0);
  const auto take = [&](GraphStep step, View<float> read = {}) {
    if (!read.empty()) fill_ghosts(grid, read);
    for_each({grid.vertices.count,
              16 * Index{grid.vertices.count} + (read.empty() ? 0 : 12 * Index{grid.edges.count})},
             StepLargeGrid{a, step, v, b, grid.vertices.first});
  };
  if (b.empty() || (number < first_in_team_ && !grid.place_in_whole)) {
    take(GraphStep::start);
    b = part_of(v.b, grid.vertices);
  }
  if (number == first_in_team_) {
    return for_each_tile(
        {.count = 1,
         .bytes = 12 * (edges_.size() - grid.edges.first),
         .scratch_bytes = 3 * (vertices_.size() - grid.vertices.first) * bytes_of<float>,
         .threads = grid.vertices.count},
        CycleSmallGrids{a, number, b, x});
  }
  const Range next = grids_[number + 1].vertices;
  if (grid.place_in_whole) {
    gather_into(part_of(v.b, next), b);
    cycle_from(number + 1, weights, part_of(v.b, next), part_of(v.x, next));
    return copy(x, v.x.sub(next.first + *grid.place_in_whole, x.size()));
  }
  take(GraphStep::smooth, v.spare);
  take(GraphStep::find_residual, v.x);
  cycle_from(number + 1, weights, {}, part_of(v.x, next));
  take(GraphStep::correct);
  take(GraphStep::smooth_again, v.x);
  take(GraphStep::finish, v.spare);
  if (number == 0) copy(x, part_of(v.x, grid.vertices));
}

KEEL_LAUNCHES void GraphMultigrid::cycle(const Weights& weights, View<const float> b,
                                         View<float> x) {
  const int count = grids_[0].vertices.count;
  cycle_from(0, weights, b.sub(0, count), x.sub(0, count));
}

}  // namespace keel::mesh
