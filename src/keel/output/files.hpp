// Files that appear whole or not at all, and that many ranks write or read at once.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "keel/runtime/error.hpp"
#include "keel/runtime/portability.hpp"

namespace keel {

/// The Error, with Status::failed, for a file that could not be written.
Error write_failure(const std::filesystem::path& path, const std::string& reason);

/// A file that is written under another name and takes its own once it is safely on disk.
/// Until then an earlier file of that name stays as it is.
class PendingFile {
 public:
  /// Only the rank that will commit should construct one. Others can ask for draft_of().
  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  /// Removes the draft, unless it was committed.
  ~PendingFile();

  static std::filesystem::path draft_of(const std::filesystem::path& path);

  /// Where to write. The constructor leaves an empty file there.
  const std::filesystem::path& draft() const { return draft_; }

  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

/// The same for a folder, whose draft is at PendingFile::draft_of().
class PendingFolder {
 public:
  /// Refuses to replace anything but an empty folder, or one that `is_same_kind` accepts.
  PendingFolder(std::filesystem::path path,
                const std::function<bool(const std::filesystem::path&)>& is_same_kind);
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;
  ~PendingFolder();

  /// The files in it must have been synced.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

/// Throws an Error with Status::bad_input if `output` is one of the inputs by any name.
void refuse_if_input(const std::filesystem::path& output,
                     const std::vector<std::filesystem::path>& inputs);

/// The same, and fails before the work if `output` could not be written. Call it on one rank.
void check_output(const std::filesystem::path& output,
                  const std::vector<std::filesystem::path>& inputs);

/// Up to `count` bytes from the start of a file, by which to tell its kind. None for a folder.
std::string start_of_file(const std::filesystem::path& path, Index count);

/// Replaces a file with `text`, whole or not at all.
void write_text_file(const std::filesystem::path& path, std::string_view text);

/// Writes and syncs a new file: every rank's first section, in rank order, then every rank's
/// second, and so on. No rank sees another's text. Collective.
void write_in_rank_order(const std::filesystem::path& path,
                         const std::vector<std::string>& sections);

/// Adds `text` to the end of a file, whole or not at all.
void append_to_file(const std::filesystem::path& path, std::string_view text);

/// An existing file, read or written at given offsets by any thread or rank, at any size.
class OpenFile {
 public:
  enum class Mode { read, write };

  /// Failing to read is Status::bad_input; failing to write is Status::failed.
  OpenFile(std::filesystem::path path, Mode mode);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  Index size() const;
  void read(Index offset, std::span<std::byte> bytes) const;
  void write(Index offset, std::span<const std::byte> bytes) const;

  /// Waits until what this process wrote is on disk.
  void sync() const;

 private:
  [[noreturn]] void fail(const std::string& reason) const;

  std::filesystem::path path_;
  Mode mode_;
  int descriptor_;
};

}  // namespace keel
