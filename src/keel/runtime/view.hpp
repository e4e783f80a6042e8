#pragma once

#include <cstdio>
#include <type_traits>

#include "keel/runtime/portability.hpp"

namespace keel {

/// Prints the array, the index and the running kernel, and ends the program.
[[noreturn]] void index_out_of_range(const char* array, Index index, Index size);

/// A run of values in the memory of the selected device, which only kernels may index.
/// Host memory is a std::span, and nothing converts one into the other.
template <class T>
class View {
 public:
  View() = default;

  template <class Mutable>
    requires std::is_same_v<const Mutable, T>
  KEEL_INLINE View(const View<Mutable>& other)  // NOLINT(google-explicit-constructor)
      : View(other.data(), other.size(), other.name()) {}

  /// Wraps memory that the caller knows to be on the device. `name` must outlive the view.
  KEEL_INLINE static View of_device_memory(T* data, Index size, const char* name) {
    return View(data, size, name);
  }

  KEEL_INLINE T& operator[](Index i) const { return *address(i, 1); }

  /// The address of `count` values that start at `first`.
  KEEL_INLINE T* address(Index first, [[maybe_unused]] Index count) const {
#ifdef KEEL_CHECKED
    if (count > 0 && (first < 0 || first + count > size_)) {
      const Index culprit = first < 0 ? first : first + count - 1;
#ifdef KEEL_ON_GPU
      printf("index %lld is outside an array of %lld\n", 0LL + culprit, 0LL + size_);
      __builtin_trap();
#else
      index_out_of_range(name_, culprit, size_);
#endif
    }
#endif
    return data_ + first;
  }

  KEEL_INLINE View sub(Index first, Index count) const {
    return View(address(first, count), count, name());
  }

  /// The same bytes as values of another type.
  template <class U>
  KEEL_INLINE View<U> as() const {
    const auto bytes = size_ * static_cast<Index>(sizeof(T));
    return View<U>::of_device_memory(reinterpret_cast<U*>(data_),
                                     bytes / static_cast<Index>(sizeof(U)), name());
  }

  KEEL_INLINE T* data() const { return data_; }
  KEEL_INLINE Index size() const { return size_; }
  KEEL_INLINE bool empty() const { return size_ == 0; }

#ifdef KEEL_CHECKED
  KEEL_INLINE const char* name() const { return name_; }
#else
  KEEL_INLINE const char* name() const { return ""; }
#endif

 private:
  KEEL_INLINE View(T* data, Index size, [[maybe_unused]] const char* name)
      : data_(data), size_(size) {
#ifdef KEEL_CHECKED
    name_ = name;
#endif
  }

  T* data_ = nullptr;
  Index size_ = 0;
#ifdef KEEL_CHECKED
  const char* name_ = "an empty view";
#endif
};

}  // namespace keel
