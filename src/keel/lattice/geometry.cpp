#include "keel/lattice/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <numeric>
#include <utility>

#include "keel/runtime/ranks.hpp"

namespace keel::lattice {
namespace {

constexpr int longest_extent = 4096;

Int4 unflatten(Index index, const Int4& extents) {
  Int4 x{};
  for (int mu = 0; mu < 4; ++mu) {
    x[mu] = static_cast<int>(index % extents[mu]);
    index /= extents[mu];
  }
  return x;
}

/// Coordinates may lie one step outside; they wrap.
Index flatten(const Int4& x, const Int4& extents) {
  Index index = 0;
  for (int mu = 3; mu >= 0; --mu) {
    const int extent = extents[mu];
    index = index * extent + (x[mu] < 0 ? extent - 1 : x[mu] == extent ? 0 : x[mu]);
  }
  return index;
}

Int4 moved(Int4 x, const Int4& by, int times = 1) {
  for (int mu = 0; mu < 4; ++mu) x[mu] += times * by[mu];
  return x;
}

int parity_of(const Int4& x) { return (x[0] + x[1] + x[2] + x[3]) & 1; }

void check_extents(const Int4& extents) {
  for (const int extent : extents) {
    if (extent >= 2 && extent <= longest_extent && extent % 2 == 0) continue;
    throw Error(Status::bad_input,
                fmt::format("the lattice {} has an extent of {}", format_extents(extents), extent),
                fmt::format("Use even extents from 2 to {}.", longest_extent));
  }
}

Int4 part_of(Int4 extents, const Int4& split) {
  for (int mu = 0; mu < 4; ++mu) extents[mu] /= split[mu];
  return extents;
}

/// Each parity must fill whole SIMD packs.
bool fills_packs(const Int4& part) { return volume_of(part) % 16 == 0; }

void check_split(const Int4& extents, const Int4& split) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(Status::bad_input,
                fmt::format("--mpi {} does not divide the lattice {}: {}", format_extents(split),
                            format_extents(extents), cause),
                "Choose ranks that divide each extent, or leave --mpi out.");
  };
  for (int mu = 0; mu < 4; ++mu) {
    if (split[mu] > 0 && extents[mu] % split[mu] == 0) continue;
    refuse(fmt::format("{} sites along {} do not make {} equal parts", extents[mu], "xyzt"[mu],
                       split[mu]));
  }
  if (const Int4 part = part_of(extents, split); !fills_packs(part)) {
    refuse(fmt::format("the sites of a part, {}, are no multiple of 16", format_extents(part)));
  }
  if (volume_of(split) == ranks::size()) return;
  throw Error(Status::bad_input,
              fmt::format("--mpi {} asks for {} ranks, and this run has {}", format_extents(split),
                          volume_of(split), ranks::size()),
              "Start that many ranks, or leave --mpi out.");
}

/// The ways to lay `count` ranks along the directions up to `mu`, those with most along mu first.
std::vector<Int4> splits_of(const Int4& extents, int count, int mu) {
  if (mu < 0) return std::vector<Int4>(count == 1 ? 1 : 0);
  std::vector<Int4> splits;
  for (int along = std::min(count, extents[mu]); along > 0; --along) {
    if (count % along != 0 || extents[mu] % along != 0) continue;
    for (const Int4& split : splits_of(extents, count / along, mu - 1)) {
      splits.emplace_back(split)[mu] = along;
    }
  }
  return splits;
}

Int4 choose_split(const Int4& extents) {
  const std::vector<Int4> splits = splits_of(extents, ranks::size(), time_direction);
  if (splits.empty() || !fills_packs(part_of(extents, splits[0]))) {
    throw Error(Status::bad_input,
                fmt::format("{} ranks cannot share the lattice {} in equal parts of a multiple of "
                            "16 sites",
                            ranks::size(), format_extents(extents)),
                fmt::format("Use a number of ranks that divides {}.", volume_of(extents) / 16));
  }
  return std::ranges::min(splits, {}, [&](const Int4& split) {
    const Int4 part = part_of(extents, split);
    Index faces = 0;
    for (int mu = 0; mu < 4; ++mu) faces += split[mu] > 1 ? volume_of(part) / part[mu] : 0;
    return std::pair{std::ranges::any_of(part, [](int extent) { return extent % 2 != 0; }), faces};
  });
}

/// The direction along which sites are counted in pairs, of which each parity has one.
int paired_direction(const Int4& local) {
  return static_cast<int>(std::ranges::find(local, 0, [](int n) { return n % 2; }) - local.begin());
}

/// A site's number is written in mixed radix; each digit moves along one direction.
struct Digit {
  int mu;
  int radix;
};

/// The digits, fastest first.
std::vector<Digit> site_order(const Int4& local, const Int4& split) {
  constexpr int all = longest_extent;
  // A CPU pack is a small hypercube, whose neighbours lie in two packs. A GPU wants rows along x,
  // folded so that a team's neighbours are mostly its own sites. Both then walk through time in
  // columns narrow enough for the last slices to be in the cache still.
  std::vector<Digit> wishes{{1, 2}, {2, 2},   {3, 2},   {0, all}, {1, 4},
                            {2, 4}, {3, all}, {1, all}, {2, all}};
  // Long rows would leave no group of sites that is away from a split in x.
  if (device().is_gpu) wishes.insert(wishes.begin(), {0, split[0] > 1 ? 4 : 24});
  Int4 left = local;
  left[paired_direction(local)] /= 2;
  for (Digit& digit : wishes) {
    digit.radix = std::min(digit.radix, left[digit.mu]);
    while (left[digit.mu] % digit.radix != 0) --digit.radix;
    left[digit.mu] /= digit.radix;
  }
  return wishes;
}

}  // namespace

/// Fills a Geometry's tables. Positions are relative to the rank's origin; ghosts lie at -1 and at
/// the local extent.
class GeometryBuilder {
 public:
  explicit GeometryBuilder(Geometry& geometry) : g_(geometry), box_(g_.local_) {
    for (int mu = 0; mu < 4; ++mu) {
      margin_[mu] = g_.split_[mu] > 1 ? 1 : 0;
      box_[mu] += 2 * margin_[mu];
    }
    const Index sites = volume_of(box_);
    if (sites >= SiteMap::wraps) {
      throw Error(Status::cannot_run,
                  fmt::format("a rank would hold {} sites, past the limit of 2^30", sites),
                  "Use more ranks or a smaller lattice.");
    }
    // The tables, and the one gauge field that any use of them needs.
    require_device_memory(sites * (44 + 576), "the lattice " + format_extents(g_.extents_),
                          "Use more ranks or a smaller lattice.");
    numbers_.assign(sites, -1);
    g_.sites_ = static_cast<int>(volume_of(g_.local_) / 2);
    g_.stride_ = round_up(g_.sites_, group_sites);
  }

  void build() {
    number_own_sites();
    if (g_.is_split()) number_ghosts();
    fill_tables();
    if (g_.is_split()) plan_whole_halo();
  }

 private:
  int& number(const Int4& x) { return numbers_[flatten(moved(x, margin_), box_)]; }
  int parity_at(const Int4& x) const { return parity_of(moved(x, g_.origin_)); }
  int full_number(const Int4& x) { return parity_at(x) * g_.stride_ + number(x); }

  static Int4 step(Int4 x, int direction, int distance = 1) {
    x[direction / 2] += direction % 2 == 0 ? distance : -distance;
    return x;
  }

  /// The two positions that have this number, one of each parity.
  std::array<Int4, 2> positions(int site) const {
    Int4 x{};
    Int4 weight{1, 1, 1, 1};
    weight[paired_] = 2;
    for (const auto [mu, radix] : order_) {
      x[mu] += site % radix * weight[mu];
      weight[mu] *= radix;
      site /= radix;
    }
    return {x, step(x, 2 * paired_)};
  }

  void number_own_sites() {
#pragma omp parallel for
    for (int site = 0; site < g_.sites_; ++site) {
      for (const Int4& x : positions(site)) number(x) = site;
    }
  }

  /// The ghosts one step away in each direction. They follow the order of the sites beside them, so
  /// that reading them is as regular.
  std::array<std::vector<Int4>, 8> find_faces() {
    std::array<std::vector<Int4>, 8> faces;
    std::vector<int> groups[2];
    bool is_outer = false;
    for (int site = 0; site < g_.sites_; ++site) {
      for (const Int4& x : positions(site)) {
        for (int direction = 0; direction < 8; ++direction) {
          const int mu = direction / 2;
          if (margin_[mu] == 0 || x[mu] != (direction % 2 == 0 ? g_.local_[mu] - 1 : 0)) continue;
          faces[direction].push_back(step(x, direction));
          is_outer = true;
        }
      }
      if ((site + 1) % group_sites != 0 && site + 1 < g_.sites_) continue;
      groups[std::exchange(is_outer, false) ? 1 : 0].push_back(site / group_sites);
    }
    g_.inner_.assign(groups[0]);
    g_.outer_.assign(groups[1]);
    return faces;
  }

  void number_ghosts() {
    const auto faces = find_faces();
    int next[2] = {};
    for (const int parity : {even, odd}) next[parity] = g_.stride_ + plan_faces(faces, parity);
    for (Index i = 0; i < std::ssize(numbers_); ++i) {
      if (numbers_[i] < 0) numbers_[i] = next[parity_at(moved(unflatten(i, box_), margin_, -1))]++;
    }
    g_.stride_ = round_up(std::max(next[even], next[odd]), group_sites);
  }

  /// Numbers the faces' ghosts of one parity, and returns how many numbers that took. All ranks
  /// list their faces alike, so the images of ours are what the rank behind us waits for.
  int plan_faces(const std::array<std::vector<Int4>, 8>& faces, int parity) {
    FacePlan& plan = g_.faces_[parity];
    std::vector<int> sent;
    std::vector<int> directions;
    for (int direction = 0; direction < 8; ++direction) {
      const Index first_sent = std::ssize(sent);
      const int first_ghost = plan.ghosts;
      for (const Int4& ghost : faces[direction]) {
        if (parity_at(ghost) == parity) number(ghost) = g_.stride_ + plan.ghosts++;
        const Int4 image = step(ghost, direction, -g_.local_[direction / 2]);
        if (parity_at(image) == parity) sent.push_back(number(image));
      }
      plan.ghosts = round_up(plan.ghosts, group_sites);
      while (sent.size() % group_sites != 0) sent.push_back(sent.back());
      directions.resize(sent.size() / group_sites, direction);
      plan.sends.push_back(
          {rank_at(step({}, direction, -1)), first_sent, std::ssize(sent) - first_sent});
      plan.receives.push_back(
          {rank_at(step({}, direction)), first_ghost, plan.ghosts - first_ghost});
    }
    plan.sent.assign(sent);
    plan.directions.assign(directions);
    return plan.ghosts;
  }

  int rank_at(const Int4& side) const {
    return static_cast<int>(flatten(moved(unflatten(ranks::rank(), g_.split_), side), g_.split_));
  }

  void fill_tables() {
    const Index stride = g_.stride_;
    std::vector<int> neighbours(16 * stride);
    std::vector<Index> global(2 * stride);
    std::vector<int> file_order(2 * g_.sites_);
    for (Index row = 0; row < 16; ++row) {
      std::iota(&neighbours[row * stride], &neighbours[row * stride] + stride, 0);
    }
#pragma omp parallel for
    for (Index i = 0; i < std::ssize(numbers_); ++i) {
      const Int4 x = moved(unflatten(i, box_), margin_, -1);
      const Int4 whole = moved(x, g_.origin_);
      global[full_number(x)] = flatten(whole, g_.extents_);
      if (numbers_[i] < g_.sites_) file_order[flatten(x, g_.local_)] = full_number(x);
      for (int direction = 0; direction < 8; ++direction) {
        const int reached = step(whole, direction)[direction / 2];
        const bool wraps = reached < 0 || reached >= g_.extents_[direction / 2];
        neighbours[(parity_of(whole) * 8 + direction) * stride + numbers_[i]] =
            number(step(x, direction)) | (wraps ? SiteMap::wraps : 0);
      }
    }
    g_.neighbours_.assign(neighbours);
    g_.global_.assign(global);
    g_.file_order_.assign(file_order);
  }

  void plan_whole_halo() {
    std::map<int, std::vector<int>> sent;
    std::map<int, std::vector<int>> filled;
    for (int code = 0; code < 81; ++code) {
      const Int4 side = moved(unflatten(code, {3, 3, 3, 3}), {1, 1, 1, 1}, -1);
      Int4 size = g_.local_;
      Int4 corner{};
      Int4 period{};
      for (int mu = 0; mu < 4; ++mu) {
        if (side[mu] == 0) continue;
        size[mu] = margin_[mu];
        corner[mu] = side[mu] < 0 ? -1 : g_.local_[mu];
        period[mu] = side[mu] * g_.local_[mu];
      }
      if (side == Int4{} || volume_of(size) == 0) continue;
      auto& to = sent[rank_at(moved({}, side, -1))];
      auto& from = filled[rank_at(side)];
      for (Index i = 0; i < volume_of(size); ++i) {
        const Int4 ghost = moved(corner, unflatten(i, size));
        to.push_back(full_number(moved(ghost, period, -1)));
        from.push_back(full_number(ghost));
      }
    }
    g_.whole_halo_.sends = join(sent, g_.whole_halo_.sent);
    g_.whole_halo_.receives = join(filled, g_.whole_halo_.filled);
  }

  static std::vector<Exchange::Message> join(const std::map<int, std::vector<int>>& by_rank,
                                             Buffer<int>& sites) {
    std::vector<Exchange::Message> messages;
    std::vector<int> all;
    for (const auto& [rank, list] : by_rank) {
      messages.push_back({rank, std::ssize(all), std::ssize(list)});
      all.insert(all.end(), list.begin(), list.end());
    }
    sites.assign(all);
    return messages;
  }

  Geometry& g_;
  Int4 box_;
  Int4 margin_{};
  int paired_ = paired_direction(g_.local_);
  std::vector<Digit> order_ = site_order(g_.local_, g_.split_);
  std::vector<int> numbers_;
};

std::string format_extents(const Int4& extents) {
  return fmt::format("{}", fmt::join(extents, "."));
}

Int4 parse_extents(const std::string& text, const std::string& option) {
  Int4 extents{};
  const char* at = text.c_str();
  for (int mu = 0; mu < 4; ++mu) {
    at = std::from_chars(at, text.c_str() + text.size(), extents[mu]).ptr;
    if (extents[mu] > 0 && *at++ == (mu < 3 ? '.' : '\0')) continue;
    throw Error(Status::bad_input, fmt::format("{} is \"{}\"", option, text),
                "Give four positive numbers for x, y, z and t, joined by dots, as in 8.8.8.16.");
  }
  return extents;
}

Index volume_of(const Int4& extents) {
  return checked_product({extents[0], extents[1], extents[2], extents[3]});
}

Geometry::Geometry(const Int4& extents, const Int4& split) : extents_(extents), split_(split) {
  check_extents(extents);
  check_split(extents, split);
  const Int4 here = unflatten(ranks::rank(), split);
  local_ = part_of(extents, split);
  for (int mu = 0; mu < 4; ++mu) origin_[mu] = here[mu] * local_[mu];
  GeometryBuilder(*this).build();
}

Lattice make_lattice(const Int4& extents, const std::optional<Int4>& split) {
  check_extents(extents);
  return std::make_shared<const Geometry>(extents, split ? *split : choose_split(extents));
}

}  // namespace keel::lattice
