#include "keel/wind/slabs.hpp"

#include <limits>
#include <numeric>
#include <unordered_map>

namespace keel::wind {

Slabs::Slabs(Index own) : starts_(ranks::gather(std::vector{own})) {
  starts_.push_back(0);
  std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), Index{0});
}

ranks::Route Slabs::route_to(const std::vector<int>& numbers) const {
  return ranks::Route(mapped(numbers, [&](int number) {
    return static_cast<int>(std::upper_bound(starts_.begin(), starts_.end(), number) -
                            starts_.begin() - 1);
  }));
}

Lookup::Lookup(const Slabs& slabs, const std::vector<int>& numbers)
    : route_(slabs.route_to(numbers)), places_(route_.send(numbers)) {
  const auto first = static_cast<int>(slabs.first());
  for (int& place : places_) place -= first;
}

std::vector<int> Lookup::named() const {
  std::vector<int> places = places_;
  return compact({places});
}

std::vector<int> compact(const std::vector<std::span<int>>& lists) {
  const auto for_each_number = [&](const auto& work) {
    for (const std::span<int> list : lists) std::for_each(list.begin(), list.end(), work);
  };
  int least = std::numeric_limits<int>::max();
  int most = -1;
  Index count = 0;
  for_each_number([&](int number) {
    least = std::min(least, number);
    most = std::max(most, number);
    ++count;
  });
  if (count == 0) return {};

  std::vector<int> distinct;
  const auto renumber = [&](auto places) {
    for_each_number([&](int number) {
      if (int& seen = places[number - least]; seen == 0) seen = 1, distinct.push_back(number);
    });
    if constexpr (requires { places.data(); }) {
      distinct.clear();
      for (int at = 0; at <= most - least; ++at) {
        if (places[at] != 0) distinct.push_back(least + at);
      }
    } else {
      std::sort(distinct.begin(), distinct.end());
    }
    for (int place = 0; place < std::ssize(distinct); ++place)
      places[distinct[place] - least] = place;
    for_each_number([&](int& number) { number = places[number - least]; });
  };
  // A table of the whole range is faster, but may be far larger than this rank's share.
  most - least < 2 * count ? renumber(std::vector<int>(most - least + 1))
                           : renumber(std::unordered_map<int, int>());
  return distinct;
}

KeyRanges::KeyRanges(std::vector<double> keys) {
  if (ranks::size() == 1) return;
  constexpr Index samples_per_rank = 64;
  const Index stride = ranks::sum(std::ssize(keys)) / (samples_per_rank * ranks::size()) + 1;
  std::sort(keys.begin(), keys.end());
  std::vector<double> samples;
  for (Index at = stride * ranks::rank() / ranks::size(); at < std::ssize(keys); at += stride)
    samples.push_back(keys[at]);
  samples = ranks::gather(samples);
  std::sort(samples.begin(), samples.end());
  for (int rank = 1; rank < ranks::size() && !samples.empty(); ++rank)
    bounds_.push_back(samples[samples.size() * rank / ranks::size()]);
}

}  // namespace keel::wind
