#include "keel/spectral/global.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/field_checks.hpp"

namespace keel::spectral {
namespace {

/// Calls `work(values, count)` on runs that make up a part of some fields, in the order of a
/// message: [value][field].
template <class T, class Work>
void for_each_run(const SpectralFields<T>& fields, const Interval& part,
                  std::span<const int> chosen, const Work& work) {
  for (Index i = part.first; i < part.end; ++i) {
    for (const int field : chosen) work(fields.memory.data + i * fields.stride + field, 1);
  }
}

/// The same as [field][point].
template <class T, class Work>
void for_each_run(const GridFields<T>& fields, const Interval& part, std::span<const int> chosen,
                  const Work& work) {
  for (const int field : chosen) {
    for (Index i = part.first, count = 0; i < part.end; i += count) {
      count = std::min(fields.nproma - i % fields.nproma, part.end - i);
      work(fields.memory.data + i / fields.nproma * fields.block_stride + field * fields.nproma +
               i % fields.nproma,
           count);
    }
  }
}

/// The parts of a whole field that make up a rank's share.
template <class T>
std::vector<Interval> share_of(const Distribution& distribution, int rank,
                               const SpectralFields<T>& /*kind*/) {
  const int truncation = distribution.truncation();
  std::vector<Interval> parts;
  for (const int m : distribution.waves(rank)) {
    parts.push_back(
        {spectral_index(truncation, m, m), spectral_index(truncation, truncation + 1, m)});
  }
  return parts;
}

template <class T>
std::vector<Interval> share_of(const Distribution& distribution, int rank,
                               const GridFields<T>& /*kind*/) {
  return {distribution.points(rank)};
}

/// Lists the values that travel, on the side of the whole fields and on that of the shares. A
/// message holds one rank's share of all fields that another rank owns.
template <class Whole, class Shares>
class Traffic {
 public:
  Traffic(const Distribution& distribution, std::span<const int> owners, const Whole& whole,
          const Shares& shares)
      : whole_(whole), shares_(shares), owned_(ranks::size()) {
    ranks::together([&] {
      require(!device().is_gpu || (!whole.memory.on_device && !shares.memory.on_device),
              "whole fields are scattered and gathered in host memory");
      for (int field = 0; field < std::ssize(owners); ++field) {
        if (owners[field] < 0 || owners[field] >= ranks::size()) {
          throw Error(Status::bad_input,
                      fmt::format("field {} belongs to a rank that does not exist", field + 1),
                      fmt::format("Name one of the {} ranks.", ranks::size()));
        }
        owned_[owners[field]].push_back(field);
      }
      std::vector<Index> sizes;
      Index whole_size = 0;
      for (int rank = 0; rank < ranks::size(); ++rank) {
        Index& size = sizes.emplace_back();
        for (const Interval& part : parts_.emplace_back(share_of(distribution, rank, whole)))
          size += part.size();
        of_whole.push_back({rank, whole_size * whole.count, size * whole.count});
        whole_size += size;
      }
      share_size_ = sizes[ranks::rank()];
      for (Index rank = 0, at = 0; rank < ranks::size(); ++rank) {
        of_shares.push_back({static_cast<int>(rank), at, share_size_ * std::ssize(owned_[rank])});
        at += of_shares.back().count;
      }
      check_fields("whole fields", whole, static_cast<int>(owned_[ranks::rank()].size()),
                   whole_size);
      check_fields("shares of fields", shares, static_cast<int>(owners.size()), share_size_);
    });
  }

  template <class Work>
  void for_each_of_whole(const Work& work) const {
    std::vector<int> all(whole_.count);
    std::iota(all.begin(), all.end(), 0);
    for (const std::vector<Interval>& share : parts_) {
      for (const Interval& part : share) for_each_run(whole_, part, all, work);
    }
  }

  template <class Work>
  void for_each_of_shares(const Work& work) const {
    for (const std::vector<int>& fields : owned_) {
      if (!fields.empty()) for_each_run(shares_, {0, share_size_}, fields, work);
    }
  }

  std::vector<Exchange::Message> of_whole;
  std::vector<Exchange::Message> of_shares;

 private:
  Whole whole_;
  Shares shares_;
  std::vector<std::vector<int>> owned_;
  std::vector<std::vector<Interval>> parts_;
  Index share_size_ = 0;
};

/// `read` and `write` take a function, and call it on each run that is sent or received.
template <class Real, class Read, class Write>
void all_to_all(const Read& read, const std::vector<Exchange::Message>& sends, const Write& write,
                const std::vector<Exchange::Message>& receives) {
  const auto room_for = [](const std::vector<Exchange::Message>& messages) {
    return std::make_unique_for_overwrite<Real[]>(messages.back().offset + messages.back().count);
  };
  auto values = room_for(sends);
  Real* next = values.get();
  read([&](const Real* run, Index count) { next = std::copy_n(run, count, next); });
  if (ranks::size() > 1) {
    auto received = room_for(receives);
    const std::span<Real> room(received.get(), receives.back().offset + receives.back().count);
    exchange_host_bytes(std::as_bytes(std::span(values.get(), next)), sends,
                        std::as_writable_bytes(room), receives, sizeof(Real));
    values = std::move(received);
  }
  next = values.get();
  write(
      [&](Real* run, Index count) { std::copy_n(std::exchange(next, next + count), count, run); });
}

}  // namespace

template <template <class> class Fields, class Real>
void scatter(const Distribution& distribution, std::span<const int> owners,
             const Fields<const Real>& whole, const Fields<Real>& shares) {
  const Traffic traffic(distribution, owners, whole, shares);
  all_to_all<Real>([&](const auto& work) { traffic.for_each_of_whole(work); }, traffic.of_whole,
                   [&](const auto& work) { traffic.for_each_of_shares(work); }, traffic.of_shares);
}

template <template <class> class Fields, class Real>
void gather(const Distribution& distribution, std::span<const int> owners,
            const Fields<const Real>& shares, const Fields<Real>& whole) {
  const Traffic traffic(distribution, owners, whole, shares);
  all_to_all<Real>([&](const auto& work) { traffic.for_each_of_shares(work); }, traffic.of_shares,
                   [&](const auto& work) { traffic.for_each_of_whole(work); }, traffic.of_whole);
}

template void scatter(const Distribution&, std::span<const int>, const SpectralFields<const float>&,
                      const SpectralFields<float>&);
template void scatter(const Distribution&, std::span<const int>,
                      const SpectralFields<const double>&, const SpectralFields<double>&);
template void scatter(const Distribution&, std::span<const int>, const GridFields<const float>&,
                      const GridFields<float>&);
template void scatter(const Distribution&, std::span<const int>, const GridFields<const double>&,
                      const GridFields<double>&);
template void gather(const Distribution&, std::span<const int>, const SpectralFields<const float>&,
                     const SpectralFields<float>&);
template void gather(const Distribution&, std::span<const int>, const SpectralFields<const double>&,
                     const SpectralFields<double>&);
template void gather(const Distribution&, std::span<const int>, const GridFields<const float>&,
                     const GridFields<float>&);
template void gather(const Distribution&, std::span<const int>, const GridFields<const double>&,
                     const GridFields<double>&);

}  // namespace keel::spectral
