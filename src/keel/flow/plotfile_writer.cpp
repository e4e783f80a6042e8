#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "keel/flow/plotfile.hpp"
#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"
#include "keel/runtime/sizes.hpp"

namespace keel::flow {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little);
constexpr const char* little_endian_doubles =
    "((8, (64 11 52 0 1 12 0 1023)),(8, (8 7 6 5 4 3 2 1)))";

std::string text_of(const mesh::Box& box, int dimensions) {
  Int3 last;
  for (int d = 0; d < 3; ++d) last[d] = box.lower[d] + box.size[d] - 1;
  const auto part = [&](const Int3& index) {
    return fmt::format("({})", fmt::join(index.begin(), index.begin() + dimensions, ","));
  };
  return fmt::format("({} {} {})", part(box.lower), part(last), part({}));
}

std::string on_root(const std::string& text) { return ranks::is_root() ? text : ""; }

/// This rank's lines in the lists of a level's Cell_H.
struct LevelIndex {
  std::string boxes;
  std::string places;
  std::string minima;
  std::string maxima;
};

/// Each rank has one data file on each level.
LevelIndex write_values(const fs::path& folder, const PlotHeader& header, int level,
                        const std::vector<mesh::Box>& boxes, const FillBoxes& fill) {
  constexpr Index values_per_batch = Index{1} << 20;
  LevelIndex index;
  if (boxes.empty()) return index;
  const std::string name = fmt::format("Cell_D_{:05}", ranks::rank());
  append_to_file(folder / name, "");
  const OpenFile file(folder / name, OpenFile::Mode::write);
  const Index fields = std::ssize(header.fields);
  std::vector<double> values;
  std::string bytes;
  Index written = 0;
  for (std::size_t first = 0, end = 0; first < boxes.size(); first = end) {
    Index count = 0;
    while (end < boxes.size() && count < values_per_batch) count += fields * boxes[end++].volume();
    values.resize(count);
    fill(level, first, end - first, values);
    bytes.clear();
    const double* next = values.data();
    for (const mesh::Box& box : std::span(boxes).subspan(first, end - first)) {
      const std::string corners = text_of(box, header.domain.dimensions);
      index.boxes += corners + '\n';
      index.places += fmt::format("FabOnDisk: {} {}\n", name, written + std::ssize(bytes));
      bytes += fmt::format("FAB {}{} {}\n", little_endian_doubles, corners, fields);
      bytes.append(reinterpret_cast<const char*>(next), fields * box.volume() * bytes_of<double>);
      for (Index field = 0; field < fields; ++field, next += box.volume()) {
        double least = infinity;
        double most = -infinity;
#pragma omp simd reduction(min : least) reduction(max : most)
        for (Index n = 0; n < box.volume(); ++n) {
          least = next[n] < least ? next[n] : least;
          most = next[n] > most ? next[n] : most;
        }
        index.minima += fmt::format("{:.16e},", least);
        index.maxima += fmt::format("{:.16e},", most);
      }
      index.minima += '\n';
      index.maxima += '\n';
    }
    file.write(written, std::as_bytes(std::span(bytes)));
    written += std::ssize(bytes);
  }
  file.sync();
  return index;
}

void write_level(const fs::path& folder, const PlotHeader& header, int level,
                 const std::vector<mesh::Box>& boxes, Index total, const FillBoxes& fill) {
  ranks::on_root([&] { fs::create_directory(folder); });
  LevelIndex index;
  ranks::together([&] { index = write_values(folder, header, level, boxes, fill); });
  const std::string table = on_root(fmt::format("\n{},{}\n", total, header.fields.size()));
  write_in_rank_order(
      folder / "Cell_H",
      {on_root(fmt::format("1\n1\n{}\n0\n({} 0\n", header.fields.size(), total)) + index.boxes,
       on_root(fmt::format(")\n{}\n", total)) + index.places, table + index.minima,
       table + index.maxima, on_root("\n")});
}

std::string opening_of(const PlotHeader& header, const std::vector<Domain>& levels) {
  const Domain& domain = header.domain;
  const int dimensions = domain.dimensions;
  std::string ratios;
  std::string boxes;
  std::string steps;
  std::string spacings;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (level > 0) ratios += fmt::format("{} ", header.ratios[level - 1]);
    boxes += text_of({{}, levels[level].cells}, dimensions) + ' ';
    steps += fmt::format("{} ", header.moment.step);
    for (int d = 0; d < dimensions; ++d) spacings += fmt::format("{} ", levels[level].spacing(d));
    spacings += '\n';
  }
  return fmt::format("NavierStokes-V1.1\n{}\n{}\n{}\n{}\n{}\n{} \n{} \n{}\n{}\n{}\n{}0\n0\n",
                     header.fields.size(), fmt::join(header.fields, "\n"), dimensions,
                     header.moment.time, levels.size() - 1,
                     fmt::join(domain.lower.begin(), domain.lower.begin() + dimensions, " "),
                     fmt::join(domain.upper.begin(), domain.upper.begin() + dimensions, " "),
                     ratios, boxes, steps, spacings);
}

std::string extents_of(const std::vector<mesh::Box>& boxes, const Domain& grid) {
  std::string text;
  for (const mesh::Box& box : boxes) {
    for (int d = 0; d < grid.dimensions; ++d) {
      const auto edge = [&](int cell) {
        return cell == grid.cells[d] ? grid.upper[d] : grid.lower[d] + cell * grid.spacing(d);
      };
      text += fmt::format("{} {}\n", edge(box.lower[d]), edge(box.lower[d] + box.size[d]));
    }
  }
  return text;
}

/// yt takes the periodic axes from Prob.lo_bc, once it has seen AMReX named.
std::string job_info_of(const Domain& domain) {
  std::string flags;
  for (int d = 0; d < domain.dimensions; ++d) flags += domain.is_periodic[d] ? " 1" : " 0";
  return fmt::format(
      "An AMReX plotfile, written by keel\ngeometry.is_periodic ={0}\nProb.lo_bc ={0}\n", flags);
}

}  // namespace

void write_plotfile(const fs::path& folder, const PlotHeader& header,
                    const std::vector<std::vector<mesh::Box>>& boxes, const FillBoxes& fill) {
  require(!header.fields.empty() && boxes.size() <= header.ratios.size() + 1,
          "a plotfile needs a field, and a ratio for each finer level");
  std::optional<PendingFolder> pending;
  ranks::on_root([&] { pending.emplace(folder, is_plotfile); });
  const fs::path draft = PendingFile::draft_of(folder);

  std::vector<Domain> levels;
  std::vector<std::string> sections(1);
  for (int level = 0; level < std::ssize(boxes); ++level) {
    const Index total = ranks::sum(std::ssize(boxes[level]));
    if (total == 0) break;
    Domain grid = level == 0 ? header.domain : levels.back();
    for (int d = 0; level > 0 && d < grid.dimensions; ++d)
      grid.cells[d] *= header.ratios[level - 1];
    levels.push_back(grid);
    write_level(draft / fmt::format("Level_{}", level), header, level, boxes[level], total, fill);
    sections.push_back(on_root(fmt::format("{} {} {}\n{}\n", level, total, header.moment.time,
                                           header.moment.step)) +
                       extents_of(boxes[level], grid));
    sections.push_back(on_root(fmt::format("Level_{}/Cell\n", level)));
  }
  sections[0] = on_root(opening_of(header, levels));
  write_in_rank_order(draft / "Header", sections);
  ranks::on_root([&] {
    write_text_file(draft / "job_info", job_info_of(header.domain));
    pending->commit();
  });
}

}  // namespace keel::flow
