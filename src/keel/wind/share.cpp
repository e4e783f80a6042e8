#include "keel/wind/share.hpp"

#include <algorithm>
#include <utility>

namespace keel::wind {

Share::Share(const Domain& domain, std::vector<int> owners_of_points, int rank)
    : owners(std::move(owners_of_points)), local_of(domain.points(), -1) {
  std::vector<int> counts(*std::max_element(owners.begin(), owners.end()) + 1);
  std::vector<int> number_at_owner(domain.points());
  for (int point = 0; point < domain.points(); ++point) {
    number_at_owner[point] = counts[owners[point]]++;
    if (owners[point] == rank) points.push_back(point);
  }
  owned = size();

  std::vector<std::pair<Ghost, int>> others;
  for (int local = 0; local < owned && owned < domain.points(); ++local) {
    for (const Corner& corner : domain.corners[points[local]]) {
      for (const int node : domain.mesh.element(corner.element).nodes) {
        const int point = domain.point_of[node];
        if (owners[point] == rank || std::exchange(local_of[point], 0) == 0) continue;
        others.push_back({{owners[point], number_at_owner[point]}, point});
      }
    }
  }
  std::sort(others.begin(), others.end());
  for (const auto& [ghost, point] : others) {
    ghosts.push_back(ghost);
    points.push_back(point);
  }
  for (int local = 0; local < size(); ++local) local_of[points[local]] = local;
}

std::vector<int> Share::elements(const Domain& domain) const {
  std::vector<int> found;
  for (int e = 0; e < domain.mesh.elements(); ++e) {
    const int local = local_of[domain.point_of[domain.mesh.element(e).nodes[0]]];
    if (local >= 0 && local < owned) found.push_back(e);
  }
  return found;
}

}  // namespace keel::wind
