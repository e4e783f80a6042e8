#include "keel/lattice/geometry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>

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

void check_split(const Int4& extents, const Int4& split) {
  for (int mu = 0; mu < 4; ++mu) {
    if (split[mu] > 0 && extents[mu] / 2 % split[mu] == 0) continue;
    throw Error(Status::bad_input,
                fmt::format("--mpi {} does not divide the lattice {}: {} sites along {} do not "
                            "make {} equal, even parts",
                            format_extents(split), format_extents(extents), extents[mu], "xyzt"[mu],
                            split[mu]),
                "Choose ranks that divide half of each extent, or leave --mpi out.");
  }
  if (volume_of(split) == ranks::size()) return;
  throw Error(Status::bad_input,
              fmt::format("--mpi {} asks for {} ranks, and this run has {}", format_extents(split),
                          volume_of(split), ranks::size()),
              "Start that many ranks, or leave --mpi out.");
}

Int4 choose_split(const Int4& extents) {
  Int4 split{1, 1, 1, 1};
  for (int left = ranks::size(), factor = 2; left > 1;) {
    if (left % factor != 0) {
      ++factor;
      continue;
    }
    int best = -1;
    for (int mu = 3; mu >= 0; --mu) {
      const int length = extents[mu] / split[mu];
      if (length % (2 * factor) == 0 && (best < 0 || length > extents[best] / split[best])) {
        best = mu;
      }
    }
    if (best < 0) {
      throw Error(Status::bad_input,
                  fmt::format("{} ranks cannot share the lattice {} in equal, even parts",
                              ranks::size(), format_extents(extents)),
                  fmt::format("Use a number of ranks that divides {}.", volume_of(extents) / 16));
    }
    split[best] *= factor;
    left /= factor;
  }
  return split;
}

/// A site's number is written in mixed radix; each digit moves along one direction.
struct Digit {
  int mu;
  int radix;
};

/// The digits, fastest first. Along x they count pairs of sites, of which each parity has one.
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
  left[0] /= 2;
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
    const int ghosts = static_cast<int>(sites / 2) - g_.sites_;
    g_.stride_ = round_up(g_.sites_, group_sites) + round_up(ghosts, group_sites);
  }

  void build() {
    number_own_sites();
    if (g_.is_split()) number_ghosts();
    fill_tables();
    if (!g_.is_split()) return;
    plan(g_.faces_[even], even);
    plan(g_.faces_[odd], odd);
    plan(g_.whole_halo_, std::nullopt);
  }

 private:
  int& number(const Int4& x) { return numbers_[flatten(moved(x, margin_), box_)]; }
  int full_number(const Int4& x) { return parity_of(x) * g_.stride_ + number(x); }

  static Int4 step(Int4 x, int direction) {
    x[direction / 2] += direction % 2 == 0 ? 1 : -1;
    return x;
  }

  Int4 position(int parity, int site) const {
    Int4 x{};
    Int4 weight{2, 1, 1, 1};
    for (const auto [mu, radix] : order_) {
      x[mu] += site % radix * weight[mu];
      weight[mu] *= radix;
      site /= radix;
    }
    x[0] += parity_of(x) ^ parity;
    return x;
  }

  void number_own_sites() {
#pragma omp parallel for
    for (int site = 0; site < g_.sites_; ++site) {
      for (const int parity : {even, odd}) number(position(parity, site)) = site;
    }
  }

  /// Faces follow the order of the sites beside them, so that reading them is as regular.
  void number_ghosts() {
    const int first = round_up(g_.sites_, group_sites);
    int next[2] = {first, first};
    const auto enrol = [&](const Int4& x) {
      if (number(x) < 0) number(x) = next[parity_of(x)]++;
      return number(x) >= first;
    };
    std::vector<bool> is_outer(g_.groups());
    for (int direction = 0; direction < 8; ++direction) {
      for (int site = 0; site < g_.sites_ && margin_[direction / 2] > 0; ++site) {
        for (const int parity : {even, odd}) {
          if (enrol(step(position(parity, site), direction))) is_outer[site / group_sites] = true;
        }
      }
    }
    for (Index i = 0; i < std::ssize(numbers_); ++i) enrol(moved(unflatten(i, box_), margin_, -1));

    std::vector<int> lists[2];
    for (int group = 0; group < g_.groups(); ++group) {
      lists[is_outer[group] ? 1 : 0].push_back(group);
    }
    g_.inner_.assign(lists[0]);
    g_.outer_.assign(lists[1]);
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
        neighbours[(parity_of(x) * 8 + direction) * stride + numbers_[i]] =
            number(step(x, direction)) | (wraps ? SiteMap::wraps : 0);
      }
    }
    g_.neighbours_.assign(neighbours);
    g_.global_.assign(global);
    g_.file_order_.assign(file_order);
  }

  /// With a parity, the faces of that parity; without, every ghost.
  void plan(HaloPlan& plan, std::optional<int> parity) {
    const Int4 here = unflatten(ranks::rank(), g_.split_);
    std::map<int, std::vector<int>> sent;
    std::map<int, std::vector<int>> filled;
    for (int code = 0; code < 81; ++code) {
      const Int4 side = moved(unflatten(code, {3, 3, 3, 3}), {1, 1, 1, 1}, -1);
      Int4 size = g_.local_;
      Int4 corner{};
      Int4 period{};
      int crossings = 0;
      for (int mu = 0; mu < 4; ++mu) {
        if (side[mu] == 0) continue;
        ++crossings;
        size[mu] = margin_[mu];
        corner[mu] = side[mu] < 0 ? -1 : g_.local_[mu];
        period[mu] = side[mu] * g_.local_[mu];
      }
      if (crossings == 0 || (parity && crossings > 1) || volume_of(size) == 0) continue;
      auto& to = sent[static_cast<int>(flatten(moved(here, side, -1), g_.split_))];
      auto& from = filled[static_cast<int>(flatten(moved(here, side), g_.split_))];
      for (Index i = 0; i < volume_of(size); ++i) {
        const Int4 ghost = moved(corner, unflatten(i, size));
        const Int4 image = moved(ghost, period, -1);
        if (parity && parity_of(ghost) != *parity) continue;
        to.push_back(parity ? number(image) : full_number(image));
        from.push_back(parity ? number(ghost) : full_number(ghost));
      }
    }
    plan.sends = join(sent, plan.sent);
    plan.receives = join(filled, plan.filled);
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
  for (int mu = 0; mu < 4; ++mu) {
    local_[mu] = extents[mu] / split[mu];
    origin_[mu] = here[mu] * local_[mu];
  }
  GeometryBuilder(*this).build();
}

Lattice make_lattice(const Int4& extents, const std::optional<Int4>& split) {
  check_extents(extents);
  return std::make_shared<const Geometry>(extents, split ? *split : choose_split(extents));
}

}  // namespace keel::lattice
