// Runs `keel spectral`.
#pragma once

#include "support/program.hpp"

namespace keel::test {

inline void transform_file(const Folder& folder, std::vector<std::string> words, int ranks = 1) {
  words.insert(words.begin(), "spectral");
  const Outcome outcome = run_keel(folder, words, ranks);
  ASSERT_EQ(outcome.status, 0) << outcome.output;
}

/// The message of a command that must end with status 2 and leave no file.
inline std::string refusal_of(const Folder& folder, std::vector<std::string> words) {
  const std::vector<std::string> before = folder.names();
  words.insert(words.begin(), "spectral");
  const Outcome outcome = run_keel(folder, words);
  EXPECT_EQ(outcome.status, 2) << outcome.output;
  EXPECT_EQ(folder.names(), before);
  return outcome.output;
}

}  // namespace keel::test
