#include "keel/lattice/link_codec.hpp"

#include <zlib.h>

#include <bit>

#include "keel/lattice/su3.hpp"

namespace keel::lattice {
namespace {

constexpr std::size_t link_reals = 18;

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t>;

/// A thread's room for stored numbers. Fresh memory would cost more than the work on it.
template <class Real>
std::span<BitsOf<Real>> room_for(std::size_t count) {
  thread_local std::vector<BitsOf<Real>> room;
  room.resize(std::max(room.size(), count));
  return {room.data(), count};
}

}  // namespace

template <class Bits>
void LinkCodec::reorder(std::span<Bits> numbers) const {
  if (encoding_.big_endian == (std::endian::native == std::endian::big)) return;
  for (Bits& bits : numbers)
    bits = sizeof(Bits) == 8 ? __builtin_bswap64(bits) : __builtin_bswap32(bits);
}

template <class Bits>
void LinkCodec::add_nersc(std::span<Bits> numbers) {
  if (encoding_.format != FileFormat::nersc) return;
  std::uint64_t sum = 0;
  for (const std::uint64_t bits : numbers) sum += bits + (bits >> 32);
  sums_[0] += static_cast<std::uint32_t>(sum);
}

void LinkCodec::add_scidac(Index position, std::span<const std::byte> bytes) {
  if (encoding_.format != FileFormat::ildg) return;
  const Index length = encoding_.site_bytes();
  Checksum sums{};
  for (Index at = 0; at < std::ssize(bytes); at += length, ++position) {
    const std::uint32_t crc = crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[at]), length);
    sums[0] ^= std::rotl(crc, static_cast<int>(position % 29));
    sums[1] ^= std::rotl(crc, static_cast<int>(position % 31));
  }
  for (const int i : {0, 1}) sums_[i] ^= sums[i];
}

template <class Real>
void LinkCodec::read_as(const OpenFile& file, Index offset, Index position,
                        std::span<double> links) {
  const std::size_t stored = 6 * encoding_.rows;
  const auto numbers = room_for<Real>(links.size() / link_reals * stored);
  file.read(offset + position * encoding_.site_bytes(), std::as_writable_bytes(numbers));
  add_scidac(position, std::as_bytes(numbers));
  reorder(numbers);
  add_nersc(numbers);
  if (stored == link_reals) {
    std::ranges::transform(numbers, links.begin(),
                           [](auto bits) { return std::bit_cast<Real>(bits); });
    return;
  }
  for (std::size_t link = 0; link < links.size() / link_reals; ++link) {
    auto u = Shape<ColourMatrix>::build(
        [&](int i) -> double { return std::bit_cast<Real>(numbers[link * stored + i % 12]); });
    complete_last_row(u);
    std::memcpy(&links[link * link_reals], &u, sizeof(u));
  }
}

template <class Real>
void LinkCodec::write_as(const OpenFile& file, Index offset, Index position,
                         std::span<const double> links) {
  const std::size_t stored = 6 * encoding_.rows;
  const auto numbers = room_for<Real>(links.size() / link_reals * stored);
  for (std::size_t link = 0; link < links.size() / link_reals; ++link) {
    for (std::size_t i = 0; i < stored; ++i) {
      numbers[link * stored + i] =
          std::bit_cast<BitsOf<Real>>(static_cast<Real>(links[link * link_reals + i]));
    }
  }
  add_nersc(numbers);
  reorder(numbers);
  add_scidac(position, std::as_bytes(numbers));
  file.write(offset + position * encoding_.site_bytes(), std::as_bytes(numbers));
}

void LinkCodec::read(const OpenFile& file, Index offset, Index position, std::span<double> links) {
  encoding_.bits == 64 ? read_as<double>(file, offset, position, links)
                       : read_as<float>(file, offset, position, links);
}

void LinkCodec::write(const OpenFile& file, Index offset, Index position,
                      std::span<const double> links) {
  encoding_.bits == 64 ? write_as<double>(file, offset, position, links)
                       : write_as<float>(file, offset, position, links);
}

Checksum LinkCodec::checksum() const {
  return ranks::combine(Checksum{sums_[0], sums_[1]}, [&](const Checksum& a, const Checksum& b) {
    return encoding_.format == FileFormat::nersc ? Checksum{a[0] + b[0], 0}
                                                 : Checksum{a[0] ^ b[0], a[1] ^ b[1]};
  });
}

}  // namespace keel::lattice
