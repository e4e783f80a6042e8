// What the tests of every layer share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "keel/runtime/error.hpp"

namespace keel::test {

using ::testing::HasSubstr;
using ::testing::Not;

/// A path in the checkout. KEEL_SOURCE_DIR says where that is, if it has moved since the build.
std::filesystem::path source_path(const std::string& relative);

/// A path in the peers' reference data: under KEEL_REFERENCE_DIR, or ../shared/reference.
std::filesystem::path reference_path(const std::string& relative);

#define KEEL_SKIP_WITHOUT_REFERENCE(relative)                         \
  if (!std::filesystem::exists(keel::test::reference_path(relative))) \
  GTEST_SKIP() << "the reference data " << keel::test::reference_path(relative) << " is absent"

/// A fresh folder, the same on all ranks, that is removed with this object.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  /// Writes a file here and returns its path.
  std::filesystem::path write(const std::string& name, const std::string& text) const;

  /// The names of the files here, sorted.
  std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// The text of the Error that `work` throws. The test fails unless it throws one with this status.
std::string error_of(Status status, const std::function<void()>& work);

/// How often `part` occurs in `text`.
int count_of(const std::string& text, const std::string& part);

}  // namespace keel::test
