#include "keel/doctor/libraries.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <span>
#include <sstream>

#include "keel/runtime/error.hpp"

namespace keel::doctor {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

/// Vendor libraries reach gigabytes, of which only the headers are touched.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path) {
    std::error_code problem;
    size_ = fs::file_size(path, problem);  // Also fails for a folder, a pipe or a device.
    if (problem) throw Malformed(problem.message());
    if (size_ == 0) throw Malformed("it is empty");
    const int descriptor = open(path.c_str(), O_RDONLY);
    if (descriptor < 0) throw Malformed(std::strerror(errno));
    data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (data_ == MAP_FAILED) throw Malformed(std::strerror(errno));
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() { munmap(data_, size_); }

  Bytes bytes() const { return Bytes({static_cast<const char*>(data_), size_}); }

 private:
  void* data_;
  std::size_t size_;
};

void add_search_path(Folders& folders, const std::string& list, const fs::path& origin) {
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ':');) {
    for (const std::string_view token : {"${ORIGIN}", "$ORIGIN"}) {
      if (item.starts_with(token)) item.replace(0, token.size(), origin.string());
    }
    folders.emplace_back(item);
  }
}

void add_configured(Folders& folders, const std::string& pattern, int depth = 0) {
  glob_t files{};
  if (depth > 4 || glob(pattern.c_str(), 0, nullptr, &files) != 0) return;
  for (const char* const file : std::span(files.gl_pathv, files.gl_pathc)) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
      std::string first;
      std::string second;
      std::istringstream(line) >> first >> second;
      if (first.starts_with('/')) folders.emplace_back(first);
      if (first != "include") continue;
      add_configured(folders, fs::path(file).parent_path() / second, depth + 1);
    }
  }
  globfree(&files);
}

/// The loader passes over files of the right name that were built for another machine.
bool is_library_for(const fs::path& path, int machine) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return false;
  std::string start(20, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const Bytes header(start);
  return is_elf64(header) && header.read<std::uint16_t>(18, "the header") == machine;
}

std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return std::isprint(c) == 0; }, '?');
  return text;
}

class Loader {
 public:
  Loader() {
    add_configured(system_, "/etc/ld.so.conf");
    system_.insert(system_.end(), {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  }

  Program load(const fs::path& path) {
    for (waiting_.push_back({path, {}}); !waiting_.empty(); waiting_.pop_front()) {
      try {
        visit(waiting_.front());
      } catch (const Malformed& fault) {
        throw Error(
            Status::bad_input,
            fmt::format("cannot examine {}: {}", printable(waiting_.front().path), fault.what()),
            "Name a compiled program or library, and check that it was copied whole.");
      }
    }
    return std::move(program_);
  }

 private:
  struct Request {
    fs::path path;
    Folders inherited;  ///< The RPATH of the files that led to this one.
  };

  void visit(const Request& request) {
    const MappedFile file(request.path);
    if (const auto members = archive_members(file.bytes())) {
      std::vector<Unit>& units = program_.files.emplace_back(LinkedFile{request.path}).units;
      for (const Bytes member : *members) {
        const std::vector<Unit> more = find_gpu_code(read_elf(member));
        units.insert(units.end(), more.begin(), more.end());
      }
      return;
    }
    const ElfFile elf = read_elf(file.bytes());
    program_.files.push_back({request.path, find_gpu_code(elf)});

    const fs::path origin = fs::canonical(request.path).parent_path();
    Folders rpath;
    if (elf.runpath.empty()) add_search_path(rpath, elf.rpath, origin);
    rpath.insert(rpath.end(), request.inherited.begin(), request.inherited.end());
    Folders folders = elf.runpath.empty() ? rpath : Folders{};
    if (const char* const list = std::getenv("LD_LIBRARY_PATH")) {
      add_search_path(folders, list, origin);
    }
    add_search_path(folders, elf.runpath, origin);
    folders.insert(folders.end(), system_.begin(), system_.end());

    for (const std::string& name : elf.needed) {
      if (!seen_.insert(name).second) continue;
      const Folders places = name.find('/') == std::string::npos ? folders : Folders{""};
      const auto found = std::find_if(places.begin(), places.end(), [&](const fs::path& folder) {
        if (++lookups_ > 1'000'000) throw Malformed("finding its libraries takes over 10^6 tries");
        return is_library_for(folder / name, elf.machine);
      });
      if (found == places.end()) {
        program_.missing.push_back(printable(name));
      } else if (seen_.insert(fs::canonical(*found / name).string() + '\0').second) {
        waiting_.push_back({*found / name, rpath});
      }
    }
  }

  Folders system_;
  std::deque<Request> waiting_;
  std::set<std::string> seen_;  // Names, and the real paths of files with a NUL added.
  int lookups_ = 0;
  Program program_;
};

}  // namespace

Program read_program(const fs::path& path) { return Loader().load(path); }

}  // namespace keel::doctor
