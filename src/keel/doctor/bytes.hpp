#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace keel::doctor {

/// What is wrong with a file's contents. The caller knows, and adds, the file's name.
class Malformed : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Bytes that nobody vouches for. Every access is checked; `what` names it in the refusal.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view data) : data_(data) {}

  std::string_view view() const { return data_; }
  std::uint64_t size() const { return data_.size(); }

  Bytes part(std::uint64_t offset, std::uint64_t count, const char* what) const {
    if (offset > size() || count > size() - offset) {
      throw Malformed(std::string(what) + " reaches past the end of what holds it");
    }
    return Bytes(data_.substr(offset, count));
  }

  Bytes from(std::uint64_t offset, const char* what) const {
    return part(offset, size() - offset, what);
  }

  template <class T>
  T read(std::uint64_t offset, const char* what) const {
    T value;
    part(offset, sizeof(T), what).data_.copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }

  /// The text at `offset`, up to its NUL or the first `limit` characters.
  std::string_view text(std::uint64_t offset, std::size_t limit, const char* what) const {
    const std::string_view rest = from(offset, what).data_.substr(0, limit);
    return rest.substr(0, rest.find('\0'));
  }

 private:
  std::string_view data_;
};

}  // namespace keel::doctor
