// A thin layer over HDF5's C interface: handles that close themselves, and failures that are
// Errors.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "keel/runtime/portability.hpp"

namespace keel::hdf5 {

using Shape = std::vector<hsize_t>;

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, int>) return H5T_NATIVE_INT;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, std::uint32_t>) return H5T_NATIVE_UINT32;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
}

/// An open file, group or dataset. Failing to read is Status::bad_input, and failing to write is
/// Status::failed; both name the file.
class Node {
 public:
  static Node create_file(const std::filesystem::path& path);
  static Node open_file(const std::filesystem::path& path, bool writable = false);

  Node(Node&& other) noexcept
      : id_(std::exchange(other.id_, -1)),
        file_(std::move(other.file_)),
        writing_(other.writing_) {}
  ~Node();

  /// Closes a written file, and reports what could not be flushed. Its nodes must be gone.
  void close();

  bool has(const std::string& name) const;
  Node open(const std::string& name) const;
  Node create_group(const std::string& name) const;

  /// A dataset stored in one piece, whose values anyone can then write at file_offset().
  Node create_dataset(const std::string& name, hid_t type, const Shape& shape) const;

  /// A dataset of deflated chunks, to be filled by write_chunk().
  Node create_deflated(const std::string& name, hid_t type, const Shape& shape, const Shape& chunk,
                       int level) const;

  template <class T>
  Node write_dataset(const std::string& name, const Shape& shape,
                     const std::vector<T>& values) const {
    Node dataset = create_dataset(name, type_of<T>(), shape);
    dataset.write_all(type_of<T>(), values.data(), values.size());
    return dataset;
  }

  Shape shape() const;
  Index value_bytes() const;
  Index file_offset() const;
  void write_chunk(const Shape& corner, std::span<const std::byte> deflated) const;

  /// Reads a box of a dataset.
  template <class T>
  void read(const Shape& corner, const Shape& extent, std::span<T> values) const {
    read_box(type_of<T>(), corner, extent, values.data(), values.size());
  }

  /// Reads a whole dataset, which must hold `count` values.
  template <class T>
  std::vector<T> read_dataset(const std::string& name, Index count) const {
    const Node dataset = open(name);
    const Shape extent = dataset.shape();
    dataset.require_count(extent, count);
    std::vector<T> values(count);
    dataset.read(Shape(extent.size()), extent, std::span(values));
    return values;
  }

  template <class T>
  void set(const std::string& name, const T& value) const {
    write_attribute(name, type_of<T>(), std::nullopt, &value);
  }
  template <class T>
  void set(const std::string& name, const std::vector<T>& values) const {
    write_attribute(name, type_of<T>(), values.size(), values.data());
  }
  void set(const std::string& name, const std::string& text) const;
  void set(const std::string& name, const std::vector<std::string>& texts) const;

  /// The values of an attribute, which must hold `count` of them.
  template <class T>
  std::vector<T> numbers(const std::string& name, Index count) const {
    std::vector<T> values(count);
    read_attribute(name, type_of<T>(), count, values.data());
    return values;
  }
  template <class T>
  T number(const std::string& name) const {
    return numbers<T>(name, 1)[0];
  }
  std::vector<std::string> texts(const std::string& name) const;

  /// Throws the Error for a file whose contents make no sense.
  [[noreturn]] void fail(const std::string& reason) const;

 private:
  Node(hid_t id, std::filesystem::path file, bool writing)
      : id_(id), file_(std::move(file)), writing_(writing) {}

  /// Owns an identifier that an HDF5 call returned, after checking it.
  Node own(hid_t id, const std::string& what) const;
  void check(std::int64_t result, const std::string& what) const;
  Node space(const Shape& shape) const;
  Node text_type() const;
  void require_count(const Shape& extent, Index count) const;
  void write_all(hid_t type, const void* values, std::size_t count) const;
  void read_box(hid_t type, const Shape& corner, const Shape& extent, void* values,
                std::size_t count) const;
  void write_attribute(const std::string& name, hid_t type, std::optional<hsize_t> count,
                       const void* values) const;
  void read_attribute(const std::string& name, hid_t type, Index count, void* values) const;

  hid_t id_;
  std::filesystem::path file_;
  bool writing_;
};

}  // namespace keel::hdf5
