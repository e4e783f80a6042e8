#include "keel/mesh/elliptic/graph_grid.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "keel/runtime/ranks.hpp"

namespace keel::mesh {
namespace {

/// What a coarse edge must know of the vertex at its end.
struct Parent {
  Index number;
  Real3 width;
};

std::vector<int> starts_of(std::vector<int> lengths) {
  lengths.push_back(0);
  std::exclusive_scan(lengths.begin(), lengths.end(), lengths.begin(), 0);
  return lengths;
}

void join_vertices(GraphGrid& fine, const Real3& width, GraphGrid& coarse) {
  std::vector<std::pair<std::array<int, 3>, int>> members(fine.size());
  for (int vertex = 0; vertex < fine.size(); ++vertex) {
    members[vertex].second = vertex;
    for (int d = 0; d < 3; ++d) {
      const double centre = (fine.bounds[vertex].lower[d] + fine.bounds[vertex].upper[d]) / 2;
      members[vertex].first[2 - d] = static_cast<int>(centre / width[d] - 1e-6);
    }
  }
  std::sort(members.begin(), members.end());
  fine.parents.resize(fine.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto& [box, child] = members[i];
    if (i == 0 || box != members[i - 1].first) coarse.bounds.push_back(fine.bounds[child]);
    fine.parents[child] = coarse.size() - 1;
    GraphGrid::Bounds& bounds = coarse.bounds.back();
    for (int d = 0; d < 3; ++d) {
      bounds.lower[d] = std::min(bounds.lower[d], fine.bounds[child].lower[d]);
      bounds.upper[d] = std::max(bounds.upper[d], fine.bounds[child].upper[d]);
    }
    coarse.children.values.push_back(child);
    if (i + 1 == members.size() || box != members[i + 1].first) coarse.children.end_list();
  }
}

/// Of our vertices, and then of the ghosts.
std::vector<Parent> parents_of(const GraphGrid& fine, const GraphGrid& coarse) {
  std::vector<Parent> parents;
  parents.reserve(fine.size() + fine.border.ghosts.size());
  for (const int parent : fine.parents) {
    const auto& [lower, upper] = coarse.bounds[parent];
    parents.push_back(
        {coarse.first() + parent, {upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]}});
  }
  std::vector<Parent> sent;
  sent.reserve(fine.border.sent.size());
  for (const int vertex : fine.border.sent) sent.push_back(parents[vertex]);
  const std::vector<Parent> of_ghosts =
      exchange_on_host(sent, fine.border.sends, fine.border.receives);
  parents.insert(parents.end(), of_ghosts.begin(), of_ghosts.end());
  return parents;
}

/// A coupling is an area over a distance: areas add up, and the distance grows.
void join_edges(const GraphGrid& fine, GraphGrid& coarse) {
  const std::vector<Parent> parents = parents_of(fine, coarse);
  const Parent outside{GraphGrid::none, {}};
  std::vector<std::pair<GraphGrid::Edge, GraphGrid::Source>> parts;
  const auto key = [](const auto& part) { return std::pair(part.first.target, part.first.axis); };
  for (int vertex = 0; vertex < coarse.size(); ++vertex) {
    parts.clear();
    for (int i = coarse.children.starts[vertex]; i < coarse.children.starts[vertex + 1]; ++i) {
      const int child = coarse.children.values[i];
      for (int edge = fine.edges.starts[child]; edge < fine.edges.starts[child + 1]; ++edge) {
        const auto& [target, axis, fine_span] = fine.edges.values[edge];
        const Parent& other = target == GraphGrid::none ? outside : parents[fine.place_of(target)];
        if (other.number == parents[child].number) continue;
        const double span =
            axis == GraphGrid::none ? fine_span : parents[child].width[axis] + other.width[axis];
        parts.push_back({{other.number, axis, span}, {edge, static_cast<float>(fine_span / span)}});
      }
    }
    std::sort(parts.begin(), parts.end(), [&](const auto& a, const auto& b) {
      return std::pair(key(a), a.second.edge) < std::pair(key(b), b.second.edge);
    });
    for (std::size_t i = 0; i < parts.size(); ++i) {
      coarse.sources.values.push_back(parts[i].second);
      if (i + 1 < parts.size() && key(parts[i]) == key(parts[i + 1])) continue;
      coarse.edges.values.push_back(parts[i].first);
      coarse.sources.end_list();
    }
    coarse.edges.end_list();
  }
}

}  // namespace

Index GraphGrid::first() const { return is_whole() ? 0 : firsts[ranks::rank()]; }

/// Every edge has its reverse, so each rank knows which of its vertices are another's ghosts.
void GraphGrid::find_border() {
  if (is_whole()) return;
  const auto owner = [&](Index vertex) {
    return static_cast<int>(std::upper_bound(firsts.begin(), firsts.end(), vertex) -
                            firsts.begin()) -
           1;
  };
  std::vector<std::pair<int, int>> wanted;
  for (int vertex = 0; vertex < size(); ++vertex) {
    for (int edge = edges.starts[vertex]; edge < edges.starts[vertex + 1]; ++edge) {
      const Index target = edges.values[edge].target;
      if (target == none || (target >= first() && target < first() + size())) continue;
      border.ghosts.push_back(target);
      wanted.emplace_back(owner(target), vertex);
    }
  }
  const auto sort_out = [](auto& list) {
    std::sort(list.begin(), list.end());
    list.erase(std::unique(list.begin(), list.end()), list.end());
  };
  sort_out(border.ghosts);
  sort_out(wanted);
  for (Index i = 0; i < std::ssize(border.ghosts); ++i)
    add_to_messages(border.receives, owner(border.ghosts[i]), i);
  for (const auto& [rank, vertex] : wanted) {
    add_to_messages(border.sends, rank, std::ssize(border.sent));
    border.sent.push_back(vertex);
  }
}

int GraphGrid::place_of(Index target) const {
  if (const Index own = target - first(); own >= 0 && own < size()) return static_cast<int>(own);
  const auto ghost = std::lower_bound(border.ghosts.begin(), border.ghosts.end(), target);
  return size() + static_cast<int>(ghost - border.ghosts.begin());
}

std::optional<GraphGrid> GraphGrid::coarsened(const Real3& width) {
  GraphGrid coarse;
  join_vertices(*this, width, coarse);
  const std::vector sizes{coarse.size()};
  const std::vector<int> starts = starts_of(is_whole() ? sizes : ranks::gather(sizes));
  coarse.firsts.assign(starts.begin(), starts.end());
  if (coarse.total() == total()) return std::nullopt;
  join_edges(*this, coarse);
  coarse.find_border();
  return coarse;
}

GraphGrid GraphGrid::gathered() const {
  std::vector<int> degrees(size());
  for (int vertex = 0; vertex < size(); ++vertex)
    degrees[vertex] = edges.starts[vertex + 1] - edges.starts[vertex];
  GraphGrid whole{.firsts = {0, total()}, .bounds = ranks::gather(bounds)};
  whole.edges = {starts_of(ranks::gather(degrees)), ranks::gather(edges.values)};
  whole.children.starts.resize(whole.size() + 1);
  for (int edge = 0; edge < std::ssize(whole.edges.values); ++edge) {
    whole.sources.values.push_back({edge, 1});
    whole.sources.end_list();
  }
  return whole;
}

}  // namespace keel::mesh
