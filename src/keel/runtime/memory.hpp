// Named allocations on the selected device, and copies to and from them.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "keel/runtime/backend.hpp"
#include "keel/runtime/error.hpp"
#include "keel/runtime/sizes.hpp"
#include "keel/runtime/view.hpp"

namespace keel {

Index device_bytes_in_use();
Index peak_device_bytes();
Index available_device_bytes();

/// Throws an Error with Status::cannot_run on all ranks unless each can allocate its `bytes`.
void require_device_memory(Index bytes, const std::string& purpose, const std::string& remedy);

/// Owns uninitialised bytes. `name` must be a string literal; it appears in errors.
class Allocation {
 public:
  Allocation() = default;
  Allocation(MemoryKind kind, const char* name, Index bytes);
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation(std::move(other)).swap(*this);
    return *this;
  }
  ~Allocation();

  void* data() const { return data_; }
  Index bytes() const { return bytes_; }

 private:
  void swap(Allocation& other) noexcept;

  MemoryKind kind_ = MemoryKind::device;
  const char* name_ = "";
  void* data_ = nullptr;
  Index bytes_ = 0;
};

/// An array of uninitialised values: on the device (Buffer), or on the host for fast copies.
template <class T, MemoryKind kind>
class Storage {
  static_assert(std::is_trivially_copyable_v<T>, "the device holds only plain values");

 public:
  /// `name` must be a string literal.
  explicit Storage(const char* name, Index size = 0) : name_(name) { reset(size); }

  /// Sets the size and discards the values. Growing again leaves a margin, because allocating
  /// stalls a GPU.
  void reset(Index size) {
    const Index bytes = checked_product({size, bytes_of<T>});
    if (bytes > memory_.bytes()) {
      const Index margin = memory_.bytes() > 0 ? std::min(bytes / 2, Index{16} << 20) : 0;
      memory_ = {};
      memory_ = Allocation(kind, name_, bytes + margin);
    }
    size_ = size;
  }

  Index size() const { return size_; }

 protected:
  T* data() const { return static_cast<T*>(memory_.data()); }
  const char* name() const { return name_; }

 private:
  const char* name_;
  Allocation memory_;
  Index size_ = 0;
};

/// Queues a copy from the host. `from` may change as soon as the call returns, unless it is a
/// StagingBuffer, which must stay as it is until the next wait.
template <class T>
void upload(View<T> to, std::span<const std::type_identity_t<T>> from) {
  require(to.size() == std::ssize(from), "upload between arrays of different sizes");
  if (!to.empty()) backend().copy(to.data(), from.data(), to.size() * bytes_of<T>);
}

/// Queues a copy to the host, whose values are there after the next wait.
template <class T>
void queue_download(std::span<std::remove_const_t<T>> to, View<T> from) {
  require(from.size() == std::ssize(to), "download between arrays of different sizes");
  if (!from.empty()) backend().copy(to.data(), from.data(), from.size() * bytes_of<T>);
}

/// Waits for the device and returns the values.
template <class T>
std::vector<std::remove_const_t<T>> download(View<T> from) {
  std::vector<std::remove_const_t<T>> values(from.size());
  queue_download(std::span(values), from);
  wait_for_device();
  return values;
}

template <class T>
void copy(View<T> to, View<const std::type_identity_t<T>> from) {
  require(to.size() == from.size(), "copy between arrays of different sizes");
  if (!to.empty()) backend().copy(to.data(), from.data(), to.size() * bytes_of<T>);
}

template <class T>
void zero(View<T> values) {
  if (!values.empty()) backend().zero(values.data(), values.size() * bytes_of<T>);
}

template <class T>
class Buffer : public Storage<T, MemoryKind::device> {
 public:
  using Storage<T, MemoryKind::device>::Storage;
  Buffer(const char* name, std::span<const T> values) : Buffer(name) { assign(values); }

  void assign(std::span<const T> values) {
    this->reset(std::ssize(values));
    upload(view(), values);
  }

  View<T> view() { return View<T>::of_device_memory(this->data(), this->size(), this->name()); }
  View<const T> view() const {
    return View<const T>::of_device_memory(this->data(), this->size(), this->name());
  }
};

template <class T>
class StagingBuffer : public Storage<T, MemoryKind::staging> {
 public:
  using Storage<T, MemoryKind::staging>::Storage;

  std::span<T> span() const { return {this->data(), static_cast<std::size_t>(this->size())}; }
};

}  // namespace keel
