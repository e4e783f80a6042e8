// Any bytes, cut at each "@@" into a plotfile's Header, Cell_H and Cell_D, must give values or an
// Error.
#include <cstdint>

#include "keel/flow/plotfile_reader.hpp"
#include "scratch.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  static const test::Scratch scratch;
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  const auto write_next = [&](const std::string& name) {
    const std::string_view part = rest.substr(0, rest.find("@@"));
    rest.remove_prefix(std::min(part.size() + 2, rest.size()));
    return scratch.write(name, part);
  };
  const std::filesystem::path header = write_next("Header");
  write_next("Level_0/Cell_H");
  write_next("Level_0/Cell_D_00000");
  try {
    const flow::Plotfile file(header);
    for (const auto& level : file.levels()) {
      for (const auto& patch : level.patches)
        file.read(level, patch, static_cast<int>(file.fields().size()) - 1, patch.box);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
