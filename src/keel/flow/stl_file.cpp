#include "keel/flow/stl_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "keel/input/keys.hpp"
#include "keel/output/files.hpp"

namespace keel::flow {
namespace {

constexpr std::size_t header_bytes = 84;
constexpr std::size_t facet_bytes = 50;

Error damaged(const std::string& place, const std::string& cause) {
  return {Status::bad_input, fmt::format("{}: {}", place, cause),
          "Check that it is a whole STL file, or export it again."};
}

bool is_coordinate(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

std::vector<Triangle> parse_binary(std::string_view bytes, const std::string& file) {
  std::uint32_t count = 0;
  if (bytes.size() >= header_bytes)
    std::memcpy(&count, &bytes[header_bytes - sizeof count], sizeof count);
  // Some writers pad the end.
  const std::size_t needed = header_bytes + facet_bytes * count;
  if (bytes.size() < needed || bytes.size() >= needed + facet_bytes) {
    throw damaged(file,
                  fmt::format("as binary STL with {} facets it should have {} bytes, but it has {}",
                              count, needed, bytes.size()));
  }
  std::vector<Triangle> triangles(count);
  for (std::size_t n = 0; n < count; ++n) {
    Array<Array<float, 3>, 4> normal_and_corners;
    std::memcpy(&normal_and_corners, &bytes[header_bytes + facet_bytes * n],
                sizeof normal_and_corners);
    for (int corner = 0; corner < 3; ++corner) {
      std::copy_n(normal_and_corners[corner + 1].begin(), 3, triangles[n][corner].begin());
      if (std::all_of(triangles[n][corner].begin(), triangles[n][corner].end(), is_coordinate))
        continue;
      throw damaged(file, fmt::format("facet {} has a corner that is not finite", n + 1));
    }
  }
  return triangles;
}

class TextParser {
 public:
  TextParser(std::string_view text, const std::string& file) : text_(text), file_(file) {}

  /// A file may hold several solids, one after another.
  std::vector<Triangle> parse() {
    std::vector<Triangle> triangles;
    bool is_ended = false;
    for (std::string word = next_word(); !word.empty(); word = next_word()) {
      is_ended = word == "endsolid" || word == "end";
      if (word == "facet") {
        triangles.push_back(read_facet());
      } else if (is_ended || word.ends_with("solid")) {
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      } else {
        throw fault("\"solid\", \"facet\" or \"endsolid\" should come next");
      }
    }
    if (!is_ended) throw fault("the file ends without \"endsolid\"");
    return triangles;
  }

 private:
  Triangle read_facet() {
    // The normal is skipped unread, since writers put anything there for a facet without area.
    constexpr int most_words_before_corners = 6;
    for (int n = 0; next_word() != "loop"; ++n) {
      if (n == most_words_before_corners) throw fault("\"outer loop\" should come next");
    }
    Triangle triangle;
    for (Real3& corner : triangle) {
      expect("vertex");
      for (double& coordinate : corner) {
        coordinate = parse_number(next_word()).value_or(infinity);
        if (!is_coordinate(coordinate))
          throw fault("a vertex needs three finite numbers, with decimal points");
      }
    }
    expect("endloop");
    expect("endfacet");
    return triangle;
  }

  void expect(const std::string& word) {
    if (next_word() != word) throw fault(fmt::format("\"{}\" should come next", word));
  }

  std::string next_word() {
    const auto is_blank = [&] { return static_cast<unsigned char>(text_[at_]) <= ' '; };
    while (at_ < text_.size() && is_blank()) ++at_;
    const std::size_t start = at_;
    while (at_ < text_.size() && !is_blank()) ++at_;
    return lower_case(text_.substr(start, at_ - start));
  }

  Error fault(const std::string& cause) const {
    return damaged(
        fmt::format("{}:{}", file_, 1 + std::count(text_.begin(), text_.begin() + at_, '\n')),
        cause);
  }

  std::string_view text_;
  const std::string& file_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Triangle> parse_stl(std::string_view bytes, const std::string& file) {
  // A binary header may start with "solid" too, but every binary file holds a zero byte early on.
  const bool is_text =
      bytes.substr(0, header_bytes + facet_bytes).find('\0') == std::string_view::npos;
  std::vector<Triangle> triangles =
      is_text ? TextParser(bytes, file).parse() : parse_binary(bytes, file);
  if (triangles.empty()) throw damaged(file, "it has no facets");
  return triangles;
}

std::vector<Triangle> read_stl(const std::filesystem::path& path) {
  if (OpenFile(path, OpenFile::Mode::read).size() > largest_stl_file) {
    throw Error(Status::bad_input,
                fmt::format("{} is larger than the limit of 2 GiB for an STL file", path.string()),
                "Save it in binary, or with fewer facets.");
  }
  return parse_stl(start_of_file(path, largest_stl_file), path.string());
}

}  // namespace keel::flow
