// Runs the built programs as a user would.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace keel::test {

struct Outcome {
  int status;          ///< The exit status, or 128 plus the signal that ended the program.
  std::string output;  ///< Standard output and standard error together.
};

/// The path of a program that was built beside the running test.
std::filesystem::path program_path(const std::string& name = "keel");

/// A running command. Its words go to the system as they are, without a shell.
class Process {
 public:
  Process(const std::vector<std::string>& words, const std::filesystem::path& working_folder);

  void signal(int number) const;
  Outcome wait() const;

 private:
  Folder log_;
  pid_t id_ = 0;
};

/// The words that start `program` on some ranks, which may share a GPU.
std::vector<std::string> launch_words(const std::filesystem::path& program,
                                      const std::vector<std::string>& arguments, int ranks);

/// Runs keel in `folder`, under mpirun if `ranks` is more than 1.
Outcome run_keel(const Folder& folder, const std::vector<std::string>& arguments, int ranks = 1);

/// Runs keel, expects it to succeed, and returns its summary.
nlohmann::json summary_of(const Folder& folder, std::vector<std::string> arguments, int ranks = 1);

}  // namespace keel::test
