// The checksums of docs/formats.md. Each is exact as a double.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>

#include "keel/wind/mesh_slab.hpp"

namespace keel::wind {

/// Of a short list.
class Checksum {
 public:
  static constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;

  template <class T>
  void add(std::span<const T> values) {
    for (const T value : values) hash_ = (std::rotl(hash_, 27) ^ bits_of(value)) * multiplier;
  }
  double value() const { return static_cast<double>(hash_ >> 12); }

  static std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

 private:
  std::uint64_t hash_ = 1;
};

/// Of a list in slabs. It does not depend on where they are cut.
class SlabChecksum {
 public:
  /// Restart format 1 has the Checksum of the whole list, for which the ranks must take turns.
  explicit SlabChecksum(bool is_format_one = false) : is_format_one_(is_format_one) {}

  /// Adds the values of all ranks, in their order. Collective.
  template <class T>
  void add(std::span<const T> values);

  double value() const { return is_format_one_ ? chain_.value() : static_cast<double>(sum_ >> 12); }

 private:
  bool is_format_one_;
  Checksum chain_;
  std::uint64_t sum_ = 0;
  Index count_ = 0;
};

/// Of some coordinates for the nodes, and of the elements. Collective.
std::string fingerprint_of(const MeshSlab& slab, const std::vector<Vec3>& coordinates,
                           bool is_format_one = false);

}  // namespace keel::wind
