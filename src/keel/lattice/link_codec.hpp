#pragma once

#include <atomic>

#include "keel/lattice/file_formats.hpp"

namespace keel::lattice {

/// Moves runs of sites between memory and a file, on any thread, and keeps the checksum of what
/// passed. The file's links start at `offset`, and the run at site `position`.
class LinkCodec {
 public:
  explicit LinkCodec(const Encoding& encoding) : encoding_(encoding) {}

  void read(const OpenFile& file, Index offset, Index position, std::span<double> links);
  void write(const OpenFile& file, Index offset, Index position, std::span<const double> links);

  /// Collective.
  Checksum checksum() const;

 private:
  template <class Real>
  void read_as(const OpenFile& file, Index offset, Index position, std::span<double> links);
  template <class Real>
  void write_as(const OpenFile& file, Index offset, Index position, std::span<const double> links);
  template <class Bits>
  void reorder(std::span<Bits> numbers) const;
  template <class Bits>
  void add_nersc(std::span<Bits> numbers);
  void add_scidac(Index position, std::span<const std::byte> bytes);

  Encoding encoding_;
  std::atomic<std::uint32_t> sums_[2] = {0, 0};
};

}  // namespace keel::lattice
