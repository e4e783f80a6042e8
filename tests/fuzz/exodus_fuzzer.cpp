// Any bytes, read as an Exodus II mesh, must give control volumes or an Error.
#include <unistd.h>

#include <cstdint>
#include <fstream>

#include "keel/runtime/error.hpp"
#include "keel/wind/exodus_reader.hpp"
#include "keel/wind/geometry.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  static const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("keel-fuzz-" + std::to_string(getpid()) + ".g");
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  try {
    const wind::ExodusReader reader(path);
    wind::Mesh mesh = reader.mesh();
    std::vector<double> values(mesh.nodes());
    if (!reader.times().empty() && !reader.nodal_names().empty())
      reader.read_nodal(0, 0, 0, values);
    wind::Settings settings{.fluid_blocks = {{"all_blocks"}}};
    for (const wind::SideSet& set : mesh.side_sets)
      settings.boundaries.push_back({{{name_of(set)}}, {wind::Condition::Kind::wall}});
    const wind::Domain domain(wind::MeshSlab(std::move(mesh)), settings);
    geometry_of(domain, true);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
