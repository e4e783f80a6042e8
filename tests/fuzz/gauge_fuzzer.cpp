// Any bytes, read as a NERSC header or as an ILDG file's LIME records, must give links or an Error.
#include <cstdint>

#include "keel/lattice/file_formats.hpp"
#include "scratch.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  static const test::Scratch scratch;
  try {
    const auto path = scratch.write("gauge", {reinterpret_cast<const char*>(data), size});
    const lattice::Description found = lattice::describe_gauge_file(path);
    require(found.offset >= 0 && found.offset + found.bytes <= static_cast<Index>(size),
            "the links lie outside the file");
    lattice::read_gauge_file(path);
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
