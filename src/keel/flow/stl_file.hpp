#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "keel/runtime/array.hpp"

namespace keel::flow {

using Triangle = Array<Real3, 3>;

inline constexpr Index largest_stl_file = Index{1} << 31;

/// The facets of an ASCII or binary STL file, whose stored normals are not used. Throws an Error
/// with Status::bad_input if there are none or the file is damaged.
std::vector<Triangle> read_stl(const std::filesystem::path& path);

/// The same for a file's bytes.
std::vector<Triangle> parse_stl(std::string_view bytes, const std::string& file);

}  // namespace keel::flow
