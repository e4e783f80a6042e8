#include "keel/output/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "keel/runtime/ranks.hpp"

namespace keel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_suffix = ".partial";

void create_file(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | flags, 0666);
  if (descriptor < 0) throw write_failure(path, std::strerror(errno));
  close(descriptor);
}

/// Makes a rename survive a power cut. Some file systems cannot, and the file is whole either way.
void sync_folder_of(const fs::path& path) {
  const int descriptor = open(fs::absolute(path).parent_path().c_str(), O_RDONLY);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

Error write_failure(const fs::path& path, const std::string& reason) {
  const fs::path shown =
      path.extension() == draft_suffix ? fs::path(path).replace_extension() : path;
  return {Status::failed, fmt::format("cannot write {}: {}", shown.string(), reason),
          "Check the folder, its permissions, the free space and your quota. Earlier files are "
          "intact."};
}

PendingFile::PendingFile(fs::path path) : path_(std::move(path)), draft_(draft_of(path_)) {
  if (fs::exists(path_) && !fs::is_regular_file(path_)) {
    throw write_failure(path_, "it exists and is not a regular file");
  }
  create_file(draft_, O_TRUNC);
}

PendingFile::~PendingFile() {
  std::error_code already_gone;
  fs::remove(draft_, already_gone);
}

fs::path PendingFile::draft_of(const fs::path& path) { return fs::path(path) += draft_suffix; }

void PendingFile::commit() {
  OpenFile(draft_, OpenFile::Mode::write).sync();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) {
    throw write_failure(path_, std::strerror(errno));
  }
  sync_folder_of(path_);
}

PendingFolder::PendingFolder(fs::path path,
                             const std::function<bool(const fs::path&)>& is_same_kind)
    : path_(std::move(path)), draft_(PendingFile::draft_of(path_)) {
  if (fs::exists(path_) &&
      !(fs::is_directory(path_) && (fs::is_empty(path_) || is_same_kind(path_)))) {
    throw Error(Status::failed,
                fmt::format("cannot write {}: something else has that name", path_.string()),
                "Move it away, or send the output elsewhere.");
  }
  std::error_code error;
  fs::remove_all(draft_, error);
  if (!error) fs::create_directories(draft_, error);
  if (error) throw write_failure(path_, error.message());
}

PendingFolder::~PendingFolder() {
  std::error_code already_gone;
  fs::remove_all(draft_, already_gone);
}

/// No call that parallel file systems have swaps two folders, so the old one steps aside first.
void PendingFolder::commit() {
  const fs::path aside = fs::path(path_) += ".replaced";
  const bool replaces = fs::exists(path_);
  std::error_code error;
  if (replaces) fs::remove_all(aside, error);
  if (replaces && !error) fs::rename(path_, aside, error);
  if (!error) fs::rename(draft_, path_, error);
  if (error) throw write_failure(path_, error.message());
  sync_folder_of(path_);
  if (replaces) fs::remove_all(aside, error);
}

void refuse_if_input(const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    std::error_code absent;
    if (!fs::equivalent(input, output, absent)) continue;
    throw Error(
        Status::bad_input,
        fmt::format("the output {} would replace the input {}", output.string(), input.string()),
        "Give it another name.");
  }
}

void check_output(const fs::path& output, const std::vector<fs::path>& inputs) {
  refuse_if_input(output, inputs);
  const PendingFile trial(output);
}

std::string start_of_file(const fs::path& path, Index count) {
  const OpenFile file(path, OpenFile::Mode::read);
  std::string start(fs::is_directory(path) ? 0 : std::min(file.size(), count), ' ');
  file.read(0, std::as_writable_bytes(std::span(start)));
  return start;
}

void write_text_file(const fs::path& path, std::string_view text) {
  PendingFile file(path);
  OpenFile(file.draft(), OpenFile::Mode::write).write(0, std::as_bytes(std::span(text)));
  file.commit();
}

void write_in_rank_order(const fs::path& path, const std::vector<std::string>& sections) {
  std::vector<Index> sizes;
  sizes.reserve(sections.size());
  for (const std::string& section : sections) sizes.push_back(std::ssize(section));
  sizes = ranks::gather(sizes);
  ranks::on_root([&] { create_file(path, O_TRUNC); });
  ranks::together([&] {
    const OpenFile file(path, OpenFile::Mode::write);
    Index offset = 0;
    for (std::size_t section = 0; section < sections.size(); ++section) {
      for (int rank = 0; rank < ranks::size(); ++rank) {
        if (rank == ranks::rank()) file.write(offset, std::as_bytes(std::span(sections[section])));
        offset += sizes[rank * sections.size() + section];
      }
    }
    file.sync();
  });
}

void append_to_file(const fs::path& path, std::string_view text) {
  create_file(path, 0);
  const OpenFile file(path, OpenFile::Mode::write);
  const Index end = file.size();
  try {
    file.write(end, std::as_bytes(std::span(text)));
  } catch (const Error&) {
    fs::resize_file(path, end);
    throw;
  }
}

OpenFile::OpenFile(fs::path path, Mode mode)
    : path_(std::move(path)),
      mode_(mode),
      descriptor_(open(path_.c_str(), mode == Mode::read ? O_RDONLY : O_WRONLY)) {
  if (descriptor_ < 0) fail(std::strerror(errno));
}

OpenFile::~OpenFile() { close(descriptor_); }

Index OpenFile::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail(std::strerror(errno));
  return status.st_size;
}

void OpenFile::read(Index offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) fail(std::strerror(errno));
    if (count == 0) fail(fmt::format("it is truncated, at {} bytes", size()));
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void OpenFile::write(Index offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) fail(std::strerror(errno));
    // The disk then works while the next piece is prepared, and sync() has little left to do.
    constexpr ssize_t worth_starting = 1 << 20;
    if (count >= worth_starting) sync_file_range(descriptor_, offset, count, SYNC_FILE_RANGE_WRITE);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void OpenFile::sync() const {
  if (fsync(descriptor_) != 0) fail(std::strerror(errno));
}

void OpenFile::fail(const std::string& reason) const {
  if (mode_ == Mode::write) throw write_failure(path_, reason);
  throw Error(Status::bad_input, fmt::format("cannot read {}: {}", path_.string(), reason),
              "Check the path, and that the file was copied whole.");
}

}  // namespace keel
