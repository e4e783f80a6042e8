// Any bytes, read as an STL file, must give a surface that answers questions, or an Error.
#include <cstdint>

#include "keel/flow/surface.hpp"
#include "keel/runtime/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keel;
  try {
    const auto triangles = flow::parse_stl({reinterpret_cast<const char*>(data), size}, "fuzz.stl");
    const flow::Surface surface(triangles, "fuzz.stl");
    for (const Real3& point : {Real3{}, triangles[0][0]}) {
      surface.touches(point);
      surface.encloses(point);
      surface.may_meet({point, point});
      surface.first_crossing(point, 1, 1);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
