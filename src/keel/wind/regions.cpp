// The connected regions of the fluid, and the points that hold their pressure.
#include <fmt/core.h>

#include <map>
#include <set>

#include "keel/output/console.hpp"
#include "keel/wind/domain.hpp"

namespace keel::wind {
namespace {

/// For each point, the least leader in its region.
std::vector<int> label_regions(const Share& share) {
  std::vector<int> parents(share.points());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int point) {
    while (parents[point] != point) point = parents[point] = parents[parents[point]];
    return point;
  };
  for (int e = 0; e < share.mesh.elements(); ++e) {
    const std::span<const int> nodes = share.mesh.element(e).nodes;
    const int root = root_of(share.point_of[nodes[0]]);
    for (const int node : nodes) parents[root_of(share.point_of[node])] = root;
  }
  std::vector<int> labels = share.leaders;
  Index changes = 0;
  const auto lower = [&](int point, int label) {
    if (int& own = labels[root_of(point)]; label < own) own = label, ++changes;
  };
  for (int point = 0; point < share.points(); ++point) lower(point, share.leaders[point]);

  // A label passes through one rank in each round.
  const ranks::Route route(mapped(share.ghosts, [](const Ghost& ghost) { return ghost.rank; }));
  const std::vector<int> asked =
      route.send(mapped(share.ghosts, [](const Ghost& ghost) { return ghost.number; }));
  do {
    changes = 0;
    const std::vector<int> of_ghosts =
        route.reply(mapped(asked, [&](int point) { return labels[root_of(point)]; }));
    for (int g = 0; g < std::ssize(of_ghosts); ++g) lower(share.owned + g, of_ghosts[g]);
  } while (ranks::sum(changes) > 0);
  for (int point = 0; point < share.points(); ++point) labels[point] = labels[root_of(point)];
  return labels;
}

/// What the boundary does to a region.
struct Balance {
  int region = 0;
  bool is_open = false;
  Array<double, 2> flow{};  ///< In and out.
};

std::map<int, Balance> balances_of(const Domain& domain, const Settings& settings,
                                   const std::vector<int>& regions) {
  const Mesh& mesh = domain.mesh;
  std::map<int, Balance> balances;
  const auto balance_at = [&](const Side& side) -> Balance& {
    const int region = regions[domain.point_of[mesh.element(side.element).nodes[0]]];
    return balances.try_emplace(region, Balance{region}).first->second;
  };
  for (const OversetSettings::Grid& grid : settings.overset.grids) {
    for (const int set : mesh.find_side_sets(grid.outer_sides)) {
      for (const Side& side : mesh.side_sets[set].sides) balance_at(side).is_open = true;
    }
  }
  for (const BoundaryFace& face : domain.faces) {
    const Condition& condition = domain.conditions[face.condition];
    if (condition.kind == Condition::Kind::open) balance_at(face.side).is_open = true;
    if (condition.kind != Condition::Kind::inflow || !domain.owns(face.side)) continue;
    const std::vector<int> nodes = mesh.nodes_of(face.side);
    for (const int node : nodes) {
      const double flow = dot(condition.velocity(mesh.coordinates[node], settings.time.start),
                              area_of(mesh, face.side));
      balance_at(face.side).flow[flow > 0] += std::abs(flow) / static_cast<double>(nodes.size());
    }
  }
  std::map<int, Balance> totals;
  for (const Balance& part :
       ranks::gather(mapped(balances, [](const auto& b) { return b.second; }))) {
    Balance& total = totals[part.region];
    total.is_open |= part.is_open;
    for (int way = 0; way < 2; ++way) total.flow[way] += part.flow[way];
  }
  return totals;
}

void check_balance(const Array<double, 2>& flow, const Place& place) {
  const double imbalance = std::abs(flow[0] - flow[1]);
  if (imbalance <= 1e-6 * flow[0]) return;
  const std::string cause = fmt::format(
      "the inflow conditions let in a volume of {:.7g} and let out {:.7g}, and no boundary is open",
      flow[0], flow[1]);
  if (imbalance > 1e-2 * flow[0])
    refuse_at(place, cause, "Make the outlet an open_boundary_condition.");
  say(fmt::format("keel: warning: {}. The rest passes through the node whose pressure is held.",
                  cause));
}

struct Candidate {
  double distance = HUGE_VAL;
  int leader = -1;
  int region = -1;

  friend auto operator<=>(const Candidate&, const Candidate&) = default;
};

Candidate nearest_point(const Domain& domain, const PressurePin& pin,
                        const std::vector<int>& regions) {
  const Mesh& mesh = domain.mesh;
  Candidate best;
  for (const int node : mesh.nodes_of_blocks(
           mesh.find_blocks(pin.blocks.names.empty() ? Targets{{"all_blocks"}} : pin.blocks))) {
    const int point = domain.point_of[node];
    best = std::min(best, {min(length(mesh.coordinates[node] - pin.position), 1e300),
                           domain.leaders[point], regions[point]});
  }
  for (const Candidate& other : ranks::gather(std::vector{best})) best = std::min(best, other);
  if (best.leader < 0)
    refuse_at(pin.blocks.place, "these blocks hold no fluid", "Name one that does.");
  return best;
}

}  // namespace

void pin_closed_regions(Domain& domain, const Settings& settings) {
  const std::vector<int> regions = label_regions(domain);
  const Candidate pin = settings.pin ? nearest_point(domain, *settings.pin, regions) : Candidate{};
  std::set<int> levelled{pin.region};
  for (const auto& [region, balance] : balances_of(domain, settings, regions)) {
    if (balance.is_open) levelled.insert(region);
    if (!balance.is_open) check_balance(balance.flow, settings.boundaries_place);
  }
  for (int point = 0; point < domain.owned; ++point) {
    const int leader = domain.leaders[point];
    if (leader == pin.leader) domain.deck_pin = point;
    if (leader == pin.leader || (leader == regions[point] && !levelled.contains(leader)))
      domain.pins.push_back(point);
  }
}

}  // namespace keel::wind
