#include "keel/mesh/elliptic/graph_multigrid.hpp"
#include "keel/mesh/elliptic/smoothing.hpp"
#include "keel/mesh/runs.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::mesh {

struct ListCouplings {
  Couplings<float> a;
  View<float> listed;

  KEEL_INLINE void operator()(int block, const Int3& cell) const {
    const int faces = 2 * a.shape.dimensions();
    const int first = a.shape.cell(block, cell) * (faces + 1);
    for (int face = 0; face < faces; ++face) {
      listed[first + face] = a.face(block, cell, face / 2, face % 2);
    }
    listed[first + faces] = a.mass(block, cell);
  }
};

/// Calls `work(vertex)` on one grid, and waits for the whole team.
template <class Team, class Work>
KEEL_INLINE void on_grid(const Team& team, const GraphMultigrid::Tables& graph, int grid,
                         const Work& work) {
  const int first = graph.first_vertices[grid];
  team.for_each(graph.first_vertices[grid + 1] - first, [&](int i) { work(first + i); });
  team.barrier();
}

struct WeighGraph {
  static constexpr int team_size = 1024;
  GraphMultigrid::Tables graph;
  View<float> weights;
  View<float> inverse_diagonal;

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    for (int grid = 0; grid + 1 < graph.first_vertices.size(); ++grid) {
      on_grid(team, graph, grid, [&](int vertex) {
        float diagonal = 0;
        const int end = graph.vertices[vertex + 1].first_edge;
        for (int edge = graph.vertices[vertex].first_edge; edge < end; ++edge) {
          float weight = 0;
          for (int i = graph.edges[edge].first_source; i < graph.edges[edge + 1].first_source;
               ++i) {
            weight += graph.sources[i].factor * weights[graph.sources[i].edge];
          }
          weights[graph.raw_count + edge] = weight;
          diagonal += weight;
        }
        inverse_diagonal[vertex] = diagonal > least_diagonal ? 1 / diagonal : 0;
      });
    }
  }
};

struct GraphCycle {
  static constexpr int team_size = 1024;
  GraphMultigrid::Tables graph;
  View<const float> weights;
  View<const float> inverse_diagonal;
  View<float> vectors;
  bool works_in_scratch;
  View<const float> all_b;
  View<float> own_x;
  int first_own;
  Array<float, 2> omega;

  KEEL_INLINE float residual(View<float> b, View<float> x, int vertex) const {
    const float centre = x[vertex];
    float sum = b[vertex];
    const int end = graph.vertices[vertex + 1].first_edge;
    for (int edge = graph.vertices[vertex].first_edge; edge < end; ++edge) {
      const int target = graph.edges[edge].target;
      sum -= weights[graph.raw_count + edge] * (centre - (target < 0 ? 0 : x[target]));
    }
    return sum;
  }

  template <class Team>
  KEEL_HD void operator()(const Team& team) const {
    const View<float> memory = works_in_scratch ? team.template scratch<float>() : vectors;
    const Index size = graph.vertices.size();
    const View<float> b = memory.sub(0, size);
    const View<float> x = memory.sub(size, size);
    const View<float> spare = memory.sub(2 * size, size);
    const auto relax = [&](int grid, View<float> to, View<float> from, float weight) {
      on_grid(team, graph, grid, [&](int v) {
        to[v] = from[v] + weight * inverse_diagonal[v] * residual(b, from, v);
      });
    };

    const int last = static_cast<int>(graph.first_vertices.size()) - 2;
    for (int grid = 0; grid <= last; ++grid) {
      on_grid(team, graph, grid, [&](int v) {
        float sum = grid == 0 ? all_b[v] : 0;
        for (int i = graph.vertices[v].first_child; i < graph.vertices[v + 1].first_child; ++i) {
          sum += spare[graph.children[i]];
        }
        b[v] = sum;
        x[v] = inverse_diagonal[v] * sum;
        spare[v] = omega[0] * x[v];
      });
      if (grid == last) break;
      relax(grid, x, spare, omega[1]);
      on_grid(team, graph, grid, [&](int v) { spare[v] = residual(b, x, v); });
    }
    for (int grid = last - 1; grid >= 0; --grid) {
      on_grid(team, graph, grid, [&](int v) { x[v] += x[graph.vertices[v].parent]; });
      relax(grid, spare, x, omega[0]);
      relax(grid, x, spare, omega[1]);
    }
    team.for_each(static_cast<int>(own_x.size()), [&](int i) { own_x[i] = x[first_own + i]; });
  }
};

KEEL_LAUNCHES void GraphMultigrid::weigh(const Couplings<float>& couplings, Weights& weights) {
  const Tables graph = tables();
  const int per_cell = 2 * dimensions_ + 1;
  weights.edges.reset(graph.raw_count + edges_.size());
  weights.inverse_diagonal.reset(vertices_.size());
  const View<float> all = weights.edges.view();
  walk(blocks_, couplings.shape.cells(), 8 * per_cell,
       ListCouplings{couplings,
                     all.sub(Index{first_own_} * per_cell, Index{own_count_} * per_cell)});
  gather(all, per_cell);
  for_each_tile({.count = 1, .bytes = 16 * sources_.size()},
                WeighGraph{graph, all, weights.inverse_diagonal.view()});
}

KEEL_LAUNCHES void GraphMultigrid::cycle(const Weights& weights, View<const float> b,
                                         View<float> x) {
  if (ranks::size() > 1) {
    copy(vectors_.view().sub(first_own_, own_count_), b.sub(0, own_count_));
    gather(vectors_.view(), 1);
    b = vectors_.view();
  }
  constexpr Index most_scratch = 48 << 10;
  const Index bytes = vectors_.size() * bytes_of<float>;
  const bool fits = bytes <= most_scratch;
  for_each_tile(
      {.count = 1,
       .bytes = 12 * edges_.size(),
       .scratch_bytes = fits ? bytes : 0,
       .threads = cell_count_},
      GraphCycle{tables(), weights.edges.view(), weights.inverse_diagonal.view(), vectors_.view(),
                 fits, b, x.sub(0, own_count_), first_own_, smoothing_weights(dimensions_)});
}

}  // namespace keel::mesh
