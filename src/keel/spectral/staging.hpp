// Gives kernels a view of a caller's fields: in place if they can reach them, else of a copy.
#pragma once

#include <algorithm>
#include <string>

#include "keel/runtime/memory.hpp"
#include "keel/runtime/strided_copy.hpp"
#include "keel/spectral/fields.hpp"
#include "keel/spectral/layout.hpp"

namespace keel::spectral {

template <class T>
bool needs_staging(const Memory<T>& memory) {
  return device().is_gpu && !memory.on_device && memory.size > 0;
}

/// Holds one group of fields at a time, each of `size` values.
template <class Real>
class Stage {
 public:
  explicit Stage(Index size) : size_(size) {}

  /// A view of the fields, or of room for them.
  template <class T>
  SpectralView<T> room(const SpectralFields<T>& fields) {
    if (!needs_staging(fields.memory)) return {in_place(fields.memory), fields.stride};
    copy_.reset(size_ * fields.count);
    return {copy_.view(), fields.count};
  }

  template <class T>
  GridView<T> room(const GridFields<T>& fields) {
    const Index nproma = block_length(fields);
    const Divisor divisor(static_cast<int>(nproma));
    if (!needs_staging(fields.memory)) {
      return {in_place(fields.memory), divisor, fields.nproma, fields.block_stride};
    }
    copy_.reset(round_up(size_, nproma) * fields.count);
    return {copy_.view(), divisor, nproma, nproma * fields.count};
  }

  /// A view of the fields, or of a copy of them.
  template <class Fields>
  auto read(const Fields& fields) {
    const auto view = room(fields);
    for_each_piece(fields, [&](Index mine, Index theirs, const StridedRuns& runs) {
      copy_strided(copy_.view().data() + mine, fields.memory.data + theirs, runs);
    });
    return view;
  }

  /// Queues the copy back, if one is needed.
  template <class Fields>
  void write_back(const Fields& fields) {
    for_each_piece(fields, [&](Index mine, Index theirs, StridedRuns runs) {
      std::swap(runs.to_stride, runs.from_stride);
      copy_strided(fields.memory.data + theirs, copy_.view().data() + mine, runs);
    });
  }

 private:
  template <class T>
  static View<T> in_place(const Memory<T>& memory) {
    return View<T>::of_device_memory(memory.data, memory.size, "the caller's fields");
  }

  template <class T>
  Index block_length(const GridFields<T>& fields) const {
    return std::max<Index>(1, std::min(fields.nproma, size_));
  }

  static StridedRuns runs_of(Index count, Index length, Index my_stride, Index their_stride) {
    constexpr Index bytes = bytes_of<Real>;
    return {count, length * bytes, my_stride * bytes, their_stride * bytes};
  }

  template <class T, class Copy>
  void for_each_piece(const SpectralFields<T>& fields, const Copy& copy) const {
    if (!needs_staging(fields.memory)) return;
    copy(0, 0, runs_of(size_, fields.count, fields.count, fields.stride));
  }

  /// The full blocks, and then the used part of the last.
  template <class T, class Copy>
  void for_each_piece(const GridFields<T>& fields, const Copy& copy) const {
    if (!needs_staging(fields.memory)) return;
    const Index full = size_ / fields.nproma;
    const Index block = block_length(fields) * fields.count;
    copy(0, 0, runs_of(full, block, block, full > 1 ? fields.block_stride : block));
    copy(full * block, full * fields.block_stride,
         runs_of(fields.count, size_ % fields.nproma, block_length(fields), fields.nproma));
  }

  Index size_;
  Buffer<Real> copy_{"copies of host fields"};
};

}  // namespace keel::spectral
