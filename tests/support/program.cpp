#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace keel::test {

std::filesystem::path program_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

Process::Process(const std::vector<std::string>& words,
                 const std::filesystem::path& working_folder) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, working_folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (log_ / "output").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  const int result = posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (result != 0) throw std::runtime_error("cannot start " + words[0]);
}

void Process::signal(int number) const { kill(id_, number); }

Outcome Process::wait() const {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(log_ / "output")};
}

std::vector<std::string> launch_words(const std::filesystem::path& program,
                                      const std::vector<std::string>& arguments, int ranks) {
  std::vector<std::string> words;
  if (ranks > 1) {
    words = {"env",
             "OMPI_ALLOW_RUN_AS_ROOT=1",
             "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
             "OMPI_MCA_rmaps_base_oversubscribe=1",
             "mpirun",
             "-n",
             std::to_string(ranks)};
  }
  words.push_back(program);
  words.insert(words.end(), arguments.begin(), arguments.end());
  if (ranks > 1) words.emplace_back("--share-gpu");
  return words;
}

Outcome run_keel(const Folder& folder, const std::vector<std::string>& arguments, int ranks) {
  return Process(launch_words(program_path(), arguments, ranks), folder.path()).wait();
}

nlohmann::json summary_of(const Folder& folder, std::vector<std::string> arguments, int ranks) {
  arguments.insert(arguments.end(), {"--summary", "summary.json"});
  const Outcome outcome = run_keel(folder, arguments, ranks);
  if (outcome.status != 0) {
    throw std::runtime_error("status " + std::to_string(outcome.status) + ":\n" + outcome.output);
  }
  return nlohmann::json::parse(read_file(folder / "summary.json"));
}

}  // namespace keel::test
