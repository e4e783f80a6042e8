// A four-dimensional periodic lattice, its split among the ranks, and the order of its sites.
//
// A rank numbers the sites of each parity apart: its own first, then the ghosts, which are one
// layer deep in the split directions, corners included. Kernels find neighbours in a table, so they
// know nothing of the order, the extents or the split.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "keel/runtime/array.hpp"
#include "keel/runtime/exchange.hpp"
#include "keel/runtime/memory.hpp"

namespace keel::lattice {

/// Directions are x, y, z, t = 0 to 3.
using Int4 = Array<int, 4>;

inline constexpr int time_direction = 3;
inline constexpr int even = 0;
inline constexpr int odd = 1;

/// Site counts are padded to whole groups. Padding holds zeros and is its own neighbour.
inline constexpr int group_sites = 32;

/// Such as "8.8.8.16".
std::string format_extents(const Int4& extents);

/// Reads "8.8.8.16". `option` names the text's origin in a refusal.
Int4 parse_extents(const std::string& text, const std::string& option);

Index volume_of(const Int4& extents);

/// What kernels know of the lattice.
struct SiteMap {
  /// Set in a neighbour's number if the step crosses the edge of the whole lattice.
  static constexpr int wraps = 1 << 30;

  View<const int> neighbours;  ///< [parity][mu][forward, backward][site], in the other parity.
  View<const Index> global;    ///< [parity][site]: x + Lx (y + Ly (z + Lz t)).
  int stride;                  ///< Sites of one parity, with padding and ghosts.
  Int4 extents;
};

/// The sites that one exchange sends and the ghosts that it fills. Messages count sites.
struct HaloPlan {
  Buffer<int> sent{"halo plan"};
  Buffer<int> filled{"halo plan"};
  std::vector<Exchange::Message> sends;
  std::vector<Exchange::Message> receives;
};

/// The ghosts of one parity that a hop reads: the first of that parity, in the order in which they
/// arrive. Each face is padded to whole groups. Messages count sites.
struct FacePlan {
  Buffer<int> sent{"halo plan"};
  Buffer<int> directions{"halo plan"};  ///< For each group of `sent`, that of the hop to it.
  std::vector<Exchange::Message> sends;
  std::vector<Exchange::Message> receives;
  int ghosts = 0;
};

class Geometry {
 public:
  /// Refuses odd extents and a split that does not fit. Collective.
  Geometry(const Int4& extents, const Int4& split);

  const Int4& extents() const { return extents_; }
  const Int4& split() const { return split_; }
  const Int4& local() const { return local_; }
  const Int4& origin() const { return origin_; }
  Index volume() const { return volume_of(extents_); }
  bool is_split() const { return volume_of(split_) > 1; }

  /// This rank's own sites of one parity. It is a multiple of 8.
  int sites() const { return sites_; }
  Index sites_per_time() const { return volume_of(local_) / local_[time_direction]; }
  int groups() const { return ceil_div(sites_, group_sites); }
  int stride() const { return stride_; }

  SiteMap map() const { return {neighbours_.view(), global_.view(), stride_, extents_}; }

  /// `parity * stride() + site` for this rank's sites, with x running fastest.
  View<const int> in_file_order() const { return file_order_.view(); }

  /// Groups with no ghost for a neighbour, and the rest. Both are empty unless is_split().
  View<const int> inner_groups() const { return inner_.view(); }
  View<const int> outer_groups() const { return outer_.view(); }

  const FacePlan& faces(int parity) const { return faces_[parity]; }
  /// Every ghost, numbered as in_file_order() does.
  const HaloPlan& whole_halo() const { return whole_halo_; }

  /// The lattice's one object of type T, for buffers that would cost more to allocate than to use.
  template <class T>
  T& workspace() const {
    for (const auto& [type, held] : workspaces_) {
      if (type == typeid(T)) return *static_cast<T*>(held.get());
    }
    return *static_cast<T*>(
        workspaces_.emplace_back(typeid(T), std::make_shared<T>()).second.get());
  }

 private:
  friend class GeometryBuilder;

  Int4 extents_;
  Int4 split_;
  Int4 local_{};
  Int4 origin_{};
  int sites_ = 0;
  int stride_ = 0;
  Buffer<int> neighbours_{"lattice neighbours"};
  Buffer<Index> global_{"lattice positions"};
  Buffer<int> file_order_{"lattice positions"};
  Buffer<int> inner_{"halo plan"};
  Buffer<int> outer_{"halo plan"};
  FacePlan faces_[2];
  HaloPlan whole_halo_;
  mutable std::vector<std::pair<std::type_index, std::shared_ptr<void>>> workspaces_;
};

/// Fields share their geometry, and keep it alive.
using Lattice = std::shared_ptr<const Geometry>;

/// Without a `split`, it takes the one with the smallest halo, of even parts if any. Collective.
Lattice make_lattice(const Int4& extents, const std::optional<Int4>& split = std::nullopt);

}  // namespace keel::lattice
