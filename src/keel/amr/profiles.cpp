#include "keel/amr/profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "keel/output/files.hpp"
#include "keel/runtime/ranks.hpp"

namespace keel::amr {
namespace {

/// Calls `visit(block, row, first value of the cell, profile's values)` for each cell of a batch.
/// One thread takes each row.
template <class Visit>
void sample(const mesh::Mesh& mesh, const mesh::Batch& batch, const Profile& profile,
            const Visit& visit) {
  const mesh::Geometry& geometry = mesh.geometry();
  const Int3 size = batch.box.size;
  const int rows = size[1] * size[2];
#pragma omp parallel if (batch.values.size() > 1 << 14)
  {
    const Profile own = profile;  // NOLINT(performance-unnecessary-copy-initialization)
    std::vector<double> cell(batch.components);
    std::vector<double> x(size[0]);
    int block_of_x = -1;
#pragma omp for schedule(static)
    for (int number = 0; number < batch.blocks * rows; ++number) {
      const int block = number / rows;
      const int row = number % rows;
      const mesh::Location& location = mesh.location(batch.first_block + block);
      const auto centre = [&](int d, int at) {
        return geometry.centre(location, d, batch.box.lower[d] + at);
      };
      if (std::exchange(block_of_x, block) != block) {
        for (int i = 0; i < size[0]; ++i) x[i] = centre(0, i);
      }
      Real3 position{0, centre(1, row % size[1]), centre(2, row / size[1])};
      double* const stored = &batch.of(block, 0)[static_cast<std::size_t>(row) * size[0]];
      for (int i = 0; i < size[0]; ++i) {
        position[0] = x[i];
        own(position, cell);
        visit(block, row, stored + i, cell);
      }
    }
  }
}

}  // namespace

void set_to_profile(const Solution& solution, const Profile& profile) {
  solution.stream.write(solution.mesh, solution.field, solution.halo,
                        [&](const mesh::Batch& batch) {
                          const Index stride = batch.box.volume();
                          sample(solution.mesh, batch, profile,
                                 [&](int /*block*/, int /*row*/, double* stored, const auto& cell) {
                                   for (int c = 0; c < batch.components; ++c)
                                     stored[c * stride] = cell[c];
                                 });
                        });
}

std::vector<ErrorNorms> errors_against(const Solution& solution, const Profile& profile,
                                       int components) {
  const mesh::Mesh& mesh = solution.mesh;
  const auto add = [](ErrorNorms& total, const ErrorNorms& part, double weight) {
    total = {total.l1 + weight * part.l1, std::max(total.largest, part.largest)};
  };
  // Rows, then blocks, are added in order, so that threads and ranks do not change the sum.
  std::vector<ErrorNorms> of_blocks(Index{mesh.blocks()} * components);
  solution.stream.read(mesh, solution.field, solution.halo, 0, [&](const mesh::Batch& batch) {
    const Index rows = Index{batch.box.size[1]} * batch.box.size[2];
    std::vector<ErrorNorms> of_rows(batch.blocks * rows * components);
    sample(mesh, batch, profile, [&](int block, int row, const double* stored, const auto& cell) {
      for (int c = 0; c < components; ++c) {
        const double error = std::abs(stored[c * batch.box.volume()] - cell[c]);
        add(of_rows[(block * rows + row) * components + c], {error, error}, 1);
      }
    });
    for (Index i = 0; i < std::ssize(of_rows); ++i) {
      add(of_blocks[(batch.first_block + i / components / rows) * components + i % components],
          of_rows[i], 1);
    }
  });

  of_blocks = ranks::gather(of_blocks);
  std::vector<ErrorNorms> norms(components);
  for (Index i = 0; i < std::ssize(of_blocks); ++i) {
    const int level = mesh.tree().location(static_cast<int>(i / components)).level;
    add(norms[i % components], of_blocks[i],
        mesh.geometry().cell_volume(level) / mesh.geometry().volume());
  }
  return norms;
}

void append_error_row(const Solution& solution, const std::filesystem::path& path,
                      const std::string& header, const std::vector<double>& values) {
  const mesh::Geometry& geometry = solution.mesh.geometry();
  ranks::on_root([&] {
    std::string text =
        std::filesystem::exists(path) ? "" : "# Nx1  Nx2  Nx3  Ncycle  " + header + "\n";
    for (int d = 0; d < 3; ++d)
      text += fmt::format("{}  ", geometry.blocks_across(0, d) * geometry.block_size[d]);
    append_to_file(path, text + fmt::format("{}  {:e}\n", solution.cycle, fmt::join(values, "  ")));
  });
}

}  // namespace keel::amr
