#include "keel/spectral/global.hpp"

#include <algorithm>
#include <vector>

#include "keel/runtime/exchange.hpp"
#include "keel/runtime/memory.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/spectral/field_checks.hpp"

namespace keel::spectral {
namespace {

template <class T>
T& value_of(const SpectralFields<T>& fields, Index i, int field) {
  return fields.memory.data[i * fields.stride + field];
}

template <class T>
T& value_of(const GridFields<T>& fields, Index i, int field) {
  if (i < fields.nproma) return fields.memory.data[field * fields.nproma + i];
  return fields.memory
      .data[i / fields.nproma * fields.block_stride + field * fields.nproma + i % fields.nproma];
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
    for (const std::vector<Interval>& share : parts_) {
      for (int field = 0; field < whole_.count; ++field) {
        for (const Interval& part : share) {
          for (Index i = part.first; i < part.end; ++i) work(value_of(whole_, i, field));
        }
      }
    }
  }

  template <class Work>
  void for_each_of_shares(const Work& work) const {
    for (const std::vector<int>& fields : owned_) {
      for (const int field : fields) {
        for (Index i = 0; i < share_size_; ++i) work(value_of(shares_, i, field));
      }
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

template <class Real>
std::vector<Real> all_to_all(std::vector<Real> outgoing,
                             const std::vector<Exchange::Message>& sends,
                             const std::vector<Exchange::Message>& receives) {
  if (ranks::size() == 1) return outgoing;
  const Buffer<Real> from("whole fields", outgoing);
  Buffer<Real> to("whole fields", receives.back().offset + receives.back().count);
  Exchange exchange;
  exchange.start(from.view(), sends, to.view(), receives);
  exchange.finish();
  return download(to.view());
}

}  // namespace

template <template <class> class Fields, class Real>
void scatter(const Distribution& distribution, std::span<const int> owners,
             const Fields<const Real>& whole, const Fields<Real>& shares) {
  const Traffic traffic(distribution, owners, whole, shares);
  std::vector<Real> values;
  traffic.for_each_of_whole([&](Real value) { values.push_back(value); });
  values = all_to_all(std::move(values), traffic.of_whole, traffic.of_shares);
  auto next = values.begin();
  traffic.for_each_of_shares([&](Real& value) { value = *next++; });
}

template <template <class> class Fields, class Real>
void gather(const Distribution& distribution, std::span<const int> owners,
            const Fields<const Real>& shares, const Fields<Real>& whole) {
  const Traffic traffic(distribution, owners, whole, shares);
  std::vector<Real> values;
  traffic.for_each_of_shares([&](Real value) { values.push_back(value); });
  values = all_to_all(std::move(values), traffic.of_shares, traffic.of_whole);
  auto next = values.begin();
  traffic.for_each_of_whole([&](Real& value) { value = *next++; });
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
