#include "keel/output/hdf5.hpp"

#include <fmt/format.h>

#include <array>

#include "keel/output/files.hpp"
#include "keel/runtime/error.hpp"

namespace keel::hdf5 {
namespace {

void start_library() {
  // HDF5's exit handler crashes on a file that could not be closed, as on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

/// The innermost message of the failed call, or the system's own words if it quotes them.
std::string library_reason() {
  std::string reason;
  const auto keep_first = [](unsigned number, const H5E_error2_t* error, void* text) -> herr_t {
    if (number == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &reason);
  const std::string label = "error message = '";
  const auto at = reason.find(label);
  if (at == std::string::npos) return reason;
  reason.erase(0, at + label.size());
  return reason.substr(0, reason.find('\''));
}

}  // namespace

Node Node::create_file(const std::filesystem::path& path) {
  start_library();
  const Node none(-1, path, true);
  const Node access = none.own(H5Pcreate(H5P_FILE_ACCESS), "the file");
  // The 1.8 format checksums its metadata. Locks fail on many parallel file systems.
  H5Pset_libver_bounds(access.id_, H5F_LIBVER_V18, H5F_LIBVER_V18);
  H5Pset_file_locking(access.id_, false, true);
  return none.own(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id_), "the file");
}

Node Node::open_file(const std::filesystem::path& path, bool writable) {
  start_library();
  const Node none(-1, path, writable);
  const Node access = none.own(H5Pcreate(H5P_FILE_ACCESS), "the file");
  H5Pset_file_locking(access.id_, false, true);
  return none.own(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access.id_),
                  "the file");
}

Node::~Node() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Node::close() { check(H5Fclose(std::exchange(id_, -1)), "the file"); }

void Node::fail(const std::string& reason) const {
  if (writing_) throw write_failure(file_, reason);
  throw Error(Status::bad_input, fmt::format("cannot read {}: {}", file_.string(), reason),
              "The file is missing, damaged or of another kind. Use an earlier or a fresh copy.");
}

void Node::check(std::int64_t result, const std::string& what) const {
  if (result < 0) fail(fmt::format("{} ({})", library_reason(), what));
}

Node Node::own(hid_t id, const std::string& what) const {
  check(id, what);
  return {id, file_, writing_};
}

Node Node::space(const Shape& shape) const {
  return own(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr), "a shape");
}

Node Node::text_type() const {
  Node type = own(H5Tcopy(H5T_C_S1), "text");
  check(H5Tset_size(type.id_, H5T_VARIABLE), "text");
  return type;
}

bool Node::has(const std::string& name) const {
  return H5Lexists(id_, name.c_str(), H5P_DEFAULT) > 0;
}

Node Node::open(const std::string& name) const {
  return own(H5Oopen(id_, name.c_str(), H5P_DEFAULT), name);
}

Node Node::create_group(const std::string& name) const {
  return own(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name);
}

Node Node::create_dataset(const std::string& name, hid_t type, const Shape& shape) const {
  const Node layout = own(H5Pcreate(H5P_DATASET_CREATE), name);
  H5Pset_alloc_time(layout.id_, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout.id_, H5D_FILL_TIME_NEVER);
  const Node extent = space(shape);
  return own(H5Dcreate2(id_, name.c_str(), type, extent.id_, H5P_DEFAULT, layout.id_, H5P_DEFAULT),
             name);
}

Node Node::create_deflated(const std::string& name, hid_t type, const Shape& shape,
                           const Shape& chunk, int level) const {
  const Node layout = own(H5Pcreate(H5P_DATASET_CREATE), name);
  check(H5Pset_chunk(layout.id_, static_cast<int>(chunk.size()), chunk.data()), name);
  check(H5Pset_deflate(layout.id_, level), name);
  const Node extent = space(shape);
  return own(H5Dcreate2(id_, name.c_str(), type, extent.id_, H5P_DEFAULT, layout.id_, H5P_DEFAULT),
             name);
}

Shape Node::shape() const {
  const Node extent = own(H5Dget_space(id_), "a dataset");
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int rank = H5Sget_simple_extent_dims(extent.id_, sizes.data(), nullptr);
  check(rank, "a dataset");
  return {sizes.begin(), sizes.begin() + rank};
}

Index Node::value_bytes() const {
  return static_cast<Index>(H5Tget_size(own(H5Dget_type(id_), "a dataset").id_));
}

Index Node::file_offset() const {
  const auto offset = static_cast<Index>(H5Dget_offset(id_));
  check(offset, "a dataset's place");
  return offset;
}

void Node::write_chunk(const Shape& corner, std::span<const std::byte> deflated) const {
  check(H5Dwrite_chunk(id_, H5P_DEFAULT, 0, corner.data(), deflated.size(), deflated.data()),
        "a chunk");
}

void Node::require_count(const Shape& extent, Index count) const {
  double held = 1;
  for (const hsize_t size : extent) held *= static_cast<double>(size);
  if (held == static_cast<double>(count)) return;
  fail(
      fmt::format("an array of {} values stands where {} belong", fmt::join(extent, " x "), count));
}

void Node::write_all(hid_t type, const void* values, std::size_t count) const {
  require_count(shape(), static_cast<Index>(count));
  check(H5Dwrite(id_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), "a dataset");
}

void Node::read_box(hid_t type, const Shape& corner, const Shape& extent, void* values,
                    std::size_t count) const {
  require_count(extent, static_cast<Index>(count));
  if (shape().size() != extent.size()) fail("a dataset has the wrong number of dimensions");
  const Node in_file = own(H5Dget_space(id_), "a dataset");
  check(H5Sselect_hyperslab(in_file.id_, H5S_SELECT_SET, corner.data(), nullptr, extent.data(),
                            nullptr),
        "a dataset");
  const Node in_memory = space(extent);
  check(H5Dread(id_, type, in_memory.id_, in_file.id_, H5P_DEFAULT, values), "a dataset");
}

void Node::write_attribute(const std::string& name, hid_t type, std::optional<hsize_t> count,
                           const void* values) const {
  const Node extent = count ? space({*count}) : own(H5Screate(H5S_SCALAR), name);
  const Node attribute =
      own(H5Acreate2(id_, name.c_str(), type, extent.id_, H5P_DEFAULT, H5P_DEFAULT), name);
  if (count != 0) check(H5Awrite(attribute.id_, type, values), name);
}

void Node::set(const std::string& name, const std::string& text) const {
  const char* const pointer = text.c_str();
  write_attribute(name, text_type().id_, std::nullopt, static_cast<const void*>(&pointer));
}

void Node::set(const std::string& name, const std::vector<std::string>& texts) const {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  write_attribute(name, text_type().id_, texts.size(), static_cast<const void*>(pointers.data()));
}

void Node::read_attribute(const std::string& name, hid_t type, Index count, void* values) const {
  const Node attribute = own(H5Aopen(id_, name.c_str(), H5P_DEFAULT), name);
  const Index held = H5Sget_simple_extent_npoints(own(H5Aget_space(attribute.id_), name).id_);
  if (held != count) fail(fmt::format("{} holds {} values, not {}", name, held, count));
  if (count > 0) check(H5Aread(attribute.id_, type, values), name);
}

std::vector<std::string> Node::texts(const std::string& name) const {
  const Node attribute = own(H5Aopen(id_, name.c_str(), H5P_DEFAULT), name);
  const Index count = H5Sget_simple_extent_npoints(own(H5Aget_space(attribute.id_), name).id_);
  check(count, name);
  std::vector<char*> pointers(count);
  read_attribute(name, text_type().id_, count, static_cast<void*>(pointers.data()));
  std::vector<std::string> result;
  for (char* const pointer : pointers) {
    result.emplace_back(pointer != nullptr ? pointer : "");
    H5free_memory(pointer);
  }
  return result;
}

}  // namespace keel::hdf5
