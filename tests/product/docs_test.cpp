// Runs the manual's commands. A block marked `sh` runs with every commit, one marked `sh long` with
// `make validate`, and one marked `sh untested` never.
#include <sstream>

#include "support/program.hpp"

namespace keel::test {
namespace {

namespace fs = std::filesystem;

/// A page's blocks, as one script.
std::string commands_of(const fs::path& page, const std::string& mark) {
  std::istringstream lines(read_file(page));
  std::string script;
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_inside = line == "```" + mark;
    } else if (is_inside) {
      script += line + '\n';
    }
  }
  return script;
}

/// Each page gets a folder that looks like a checkout after `make`, with keel on the PATH.
void run_pages(const std::string& mark) {
  std::vector<fs::path> pages{source_path("README.md"), source_path("CONTRIBUTING.md")};
  for (const auto& entry : fs::directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  int scripts = 0;
  for (const fs::path& page : pages) {
    const std::string script = commands_of(page, mark);
    if (script.empty()) continue;
    const Folder folder;
    fs::copy(source_path("examples"), folder / "examples", fs::copy_options::recursive);
    fs::create_symlink(program_path().parent_path().parent_path(), folder / "build");
    // Two ranks need two GPUs, but not two cores.
    const std::string setting =
        "export PATH=$PWD/build/bin:$PATH KEEL_DEVICE=cpu OMPI_MCA_rmaps_base_oversubscribe=1 "
        "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1\nset -ex\n";
    const Outcome outcome = Process({"bash", "-c", setting + script}, folder.path()).wait();
    EXPECT_EQ(outcome.status, 0) << page << "\n" << outcome.output;
    ++scripts;
  }
  EXPECT_GT(scripts, 0);
}

TEST(Manual, ShowsCommandsThatWork) { run_pages("sh"); }
TEST(LongManual, ShowsCommandsThatWork) { run_pages("sh long"); }

}  // namespace
}  // namespace keel::test
