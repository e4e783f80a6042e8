#include "keel/wind/checksum.hpp"

#include <fmt/core.h>

namespace keel::wind {

template <class T>
void SlabChecksum::add(std::span<const T> values) {
  if (is_format_one_) {
    for (int rank = 0; rank < ranks::size(); ++rank) {
      if (rank == ranks::rank()) chain_.add(values);
      chain_ = ranks::gather(std::vector(rank == ranks::rank() ? 1 : 0, chain_))[0];
    }
    return;
  }
  const Slabs slabs(std::ssize(values));
  const std::uint64_t first = count_ + slabs.first() + 1;
  const auto stirred = [](std::uint64_t bits) {
    return (bits ^ bits >> 32) * Checksum::multiplier;
  };
  std::uint64_t own = 0;
#pragma omp parallel for schedule(static) reduction(+ : own) if (values.size() > 100'000)
  for (std::size_t i = 0; i < values.size(); ++i)
    own += stirred(stirred(Checksum::bits_of(values[i]) + (first + i) * Checksum::multiplier));
  for (const std::uint64_t part : ranks::gather(std::vector{own})) sum_ += part;
  count_ += slabs.all();
}

template void SlabChecksum::add(std::span<const double>);

std::string fingerprint_of(const MeshSlab& slab, const std::vector<Vec3>& coordinates,
                           bool is_format_one) {
  SlabChecksum sum(is_format_one);
  sum.add(std::span(reinterpret_cast<const double*>(coordinates.data()), 3 * coordinates.size()));
  for (const Block& block : slab.blocks) sum.add<int>(block.nodes);
  return fmt::format("{:.0f}", sum.value());
}

}  // namespace keel::wind
