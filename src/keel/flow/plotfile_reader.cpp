#include "keel/flow/plotfile_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "keel/output/files.hpp"

namespace keel::flow {
namespace {

namespace fs = std::filesystem;

constexpr Index largest_index_file = Index{1} << 30;
constexpr int largest_index = 1 << 30;

/// The words of a text. Brackets and commas count as blanks.
class Words {
 public:
  Words(fs::path file, std::string text) : file_(std::move(file)), text_(std::move(text)) {}
  explicit Words(const fs::path& file) : Words(file, start_of_file(file, largest_index_file)) {}

  /// The next line that is not empty, as a whole.
  std::string line() { return std::string(trimmed(next("\r\n"))); }

  std::string word() { return std::string(next(" \t\r\n(),")); }

  double real() {
    const double value = parse_number(word()).value_or(infinity);
    demand(std::isfinite(value), "a number is missing");
    return value;
  }

  Index integer(Index least, Index most) {
    const double value = real();
    demand(value >= static_cast<double>(least) && value <= static_cast<double>(most) &&
               value == std::floor(value),
           "a count or an index is out of range");
    return static_cast<Index>(value);
  }

  void skip(Index words) {
    for (; words > 0; --words) word();
  }

  mesh::Box box(int dimensions, const Int3& origin) {
    mesh::Box box{{}, {1, 1, 1}};
    for (int d = 0; d < dimensions; ++d)
      box.lower[d] = static_cast<int>(
          integer(origin[d] - largest_index / 4, origin[d] + Index{largest_index}) - origin[d]);
    for (int d = 0; d < dimensions; ++d) {
      const Index first = Index{box.lower[d]} + origin[d];
      box.size[d] = static_cast<int>(integer(first, origin[d] + Index{largest_index}) - first + 1);
    }
    for (int d = 0; d < dimensions; ++d)
      demand(real() == 0, "its values are not at the centres of cells");
    return box;
  }

  void demand(bool holds, const std::string& otherwise) const {
    if (holds) return;
    throw Error(Status::bad_input,
                fmt::format("{}:{}: {}", file_.string(),
                            1 + std::count(text_.begin(), text_.begin() + at_, '\n'), otherwise),
                "Check that this is a 2D or 3D AMReX plotfile, and that it was copied whole.");
  }

 private:
  std::string_view next(const char* separators) {
    const std::size_t start = text_.find_first_not_of(separators, at_);
    demand(start != std::string::npos, "it ends early");
    at_ = std::min(text_.find_first_of(separators, start), text_.size());
    return std::string_view(text_).substr(start, at_ - start);
  }

  fs::path file_;
  std::string text_;
  std::size_t at_ = 0;
};

bool holds(const mesh::Box& outer, const mesh::Box& inner) {
  for (int d = 0; d < 3; ++d) {
    if (inner.lower[d] < outer.lower[d] ||
        inner.lower[d] + inner.size[d] > outer.lower[d] + outer.size[d])
      return false;
  }
  return true;
}

fs::path folder_of(const fs::path& path) {
  return fs::is_directory(path) ? path : path.parent_path();
}

/// A plotfile names only files inside itself.
fs::path inner_path(Words& words) {
  fs::path path = words.word();
  words.demand(path.is_relative() && std::count(path.begin(), path.end(), "..") == 0,
               "it names a file outside the plotfile");
  return path;
}

void read_patches(const fs::path& file, Index count, Plotfile::Level& level) {
  Words words(file);
  for (int n = 0; n < 4; ++n) words.line();
  words.integer(count, count);
  words.skip(1);
  for (Index n = 0; n < count; ++n) {
    level.patches.push_back({words.box(level.grid.dimensions, level.first_cell)});
    words.demand(holds({{}, level.grid.cells}, level.patches.back().box),
                 "a box is outside the domain");
  }
  words.integer(count, count);
  for (Plotfile::Patch& patch : level.patches) {
    words.demand(words.word() == "FabOnDisk:", "FabOnDisk should come next");
    patch.file = inner_path(words);
    patch.offset = words.integer(0, Index{1} << 53);
  }
}

/// The size of a number, from the description of its bits and of the order of its bytes.
Index read_value_bytes(Words& words) {
  words.demand(words.word() == "FAB", "no box starts where Cell_H says");
  words.skip(words.integer(8, 8));
  const Index bytes = words.integer(4, 8);
  bool is_known = bytes == 4 || bytes == 8;
  for (Index n = bytes; n > 0; --n) is_known = words.real() == static_cast<double>(n) && is_known;
  words.demand(is_known, "its numbers are not little-endian floats or doubles");
  return bytes;
}

template <class Number>
double value_at(const std::byte* bytes) {
  Number value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

}  // namespace

bool is_plotfile(const fs::path& path) {
  const fs::path header = folder_of(path) / "Header";
  if (!fs::is_regular_file(header) || !(fs::is_directory(path) || path.filename() == "Header"))
    return false;
  const std::string start = start_of_file(header, 32);
  return start.starts_with("NavierStokes-V") || start.starts_with("HyperCLaw-V") ||
         start.starts_with("CartGrid-V");
}

Plotfile::Plotfile(const fs::path& path) {
  Words words(folder_of(path) / "Header");
  words.line();
  for (Index n = words.integer(1, 1 << 20); n > 0; --n) fields_.push_back(words.line());
  Domain domain{.dimensions = static_cast<int>(words.integer(2, 3))};
  const int dimensions = domain.dimensions;
  time_ = words.real();
  levels_.resize(words.integer(0, 30) + 1);
  for (int d = 0; d < dimensions; ++d) domain.lower[d] = words.real();
  for (int d = 0; d < dimensions; ++d) {
    domain.upper[d] = words.real();
    const double width = domain.upper[d] - domain.lower[d];
    words.demand(width > 1e-100 && width < 1e100 && width > 1e-12 * std::abs(domain.upper[d]),
                 "the domain has no width");
  }
  words.skip(std::ssize(levels_) - 1);
  for (Level& level : levels_) {
    const mesh::Box whole = words.box(dimensions, {});
    level.grid = domain;
    level.grid.cells = whole.size;
    level.first_cell = whole.lower;
  }
  // The steps, the cell sizes, the coordinate system and a 0.
  words.skip(std::ssize(levels_) * (1 + dimensions) + 2);
  for (Level& level : levels_) {
    words.skip(1);
    const Index count = words.integer(0, 1 << 30);
    words.skip(2 + 2 * dimensions * count);
    fs::path index = folder_of(path) / inner_path(words);
    level.folder = index.parent_path();
    read_patches(index += "_H", count, level);
  }
}

std::vector<double> Plotfile::read(const Level& level, const Patch& patch, int field,
                                   const mesh::Box& part) const {
  constexpr Index longest_line = 256;
  const OpenFile file(level.folder / patch.file, OpenFile::Mode::read);
  std::string line(std::clamp<Index>(file.size() - patch.offset, 1, longest_line), ' ');
  file.read(patch.offset, std::as_writable_bytes(std::span(line)));
  line.resize(std::min(line.find('\n'), line.size()));
  Words words(level.folder / patch.file, line);
  const Index value_bytes = read_value_bytes(words);
  // With its ghost cells, if it has any.
  const mesh::Box stored = words.box(level.grid.dimensions, level.first_cell);
  words.integer(std::ssize(fields_), std::ssize(fields_));
  words.demand(holds(stored, part), "a box is not the one that Cell_H lists");
  const Index start = patch.offset + std::ssize(line) + 1;
  words.demand(1.0 * stored.size[0] * stored.size[1] * stored.size[2] *
                       static_cast<double>(value_bytes * std::ssize(fields_)) <=
                   static_cast<double>(file.size() - start),
               "it is truncated");

  std::vector<double> values;
  values.reserve(part.volume());
  std::vector<std::byte> rows((Index{part.size[1] - 1} * stored.size[0] + part.size[0]) *
                              value_bytes);
  for (int k = 0; k < part.size[2]; ++k) {
    const Index layer = Index{field} * stored.size[2] + part.lower[2] + k - stored.lower[2];
    const Index first =
        (layer * stored.size[1] + part.lower[1] - stored.lower[1]) * stored.size[0] +
        part.lower[0] - stored.lower[0];
    file.read(start + first * value_bytes, rows);
    for (Index j = 0; j < part.size[1]; ++j) {
      for (Index i = 0; i < part.size[0]; ++i) {
        const std::byte* const bytes = &rows[(j * stored.size[0] + i) * value_bytes];
        values.push_back(value_bytes == 4 ? value_at<float>(bytes) : value_at<double>(bytes));
      }
    }
  }
  return values;
}

}  // namespace keel::flow
