#include <png.h>

#include "flow/decks.hpp"
#include "keel/flow/plotfile_reader.hpp"
#include "keel/runtime/ranks.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

using namespace flow;
namespace fs = std::filesystem;

double sample_value(int level, int field, const Int3& cell) {
  const bool is_solid = level == 1 && cell[0] < 12;
  return field == 1 ? (is_solid ? 0 : 1) : 0.1 * level + cell[0] + 100 * cell[1] + 1e4 * cell[2];
}

Int3 cell_of(const mesh::Box& box, Index n) {
  return {box.lower[0] + static_cast<int>(n % box.size[0]),
          box.lower[1] + static_cast<int>(n / box.size[0] % box.size[1]),
          box.lower[2] + static_cast<int>(n / box.size[0] / box.size[1])};
}

/// 12 x 6 (x 2) cells in two boxes, and a box that is four times as fine. An eighth of the domain's
/// cross-section is solid.
void write_sample(const fs::path& folder, int dimensions, double time = 0.25) {
  const int depth = dimensions == 3 ? 2 : 1;
  const std::vector<std::vector<mesh::Box>> all{
      {{{0, 0, 0}, {5, 6, depth}}, {{5, 0, 0}, {7, 6, depth}}},
      {{{0, 12, 0}, {16, 12, dimensions == 3 ? 8 : 1}}},
      {}};
  std::vector<std::vector<mesh::Box>> mine(3);
  int number = 0;
  for (int level = 0; level < 2; ++level) {
    for (const mesh::Box& box : all[level]) {
      if (++number % ranks::size() == ranks::rank()) mine[level].push_back(box);
    }
  }
  write_plotfile(folder,
                 {{dimensions, {12, 6, depth}, {-1, 0, 0}, {5, 3, 1}},
                  {4, 2},
                  {"x velocity", "vfrac"},
                  {7, time}},
                 mine,
                 [&](int level, std::size_t first, std::size_t count, std::span<double> values) {
                   if (time < 0) throw Error(Status::failed, "the device is gone", "");
                   auto next = values.begin();
                   for (const mesh::Box& box : std::span(mine[level]).subspan(first, count)) {
                     for (int field = 0; field < 2; ++field) {
                       for (Index n = 0; n < box.volume(); ++n)
                         *next++ = sample_value(level, field, cell_of(box, n));
                     }
                   }
                 });
}

TEST(RanksPlotfile, HoldsWhatEachRankWrote) {
  const Folder folder;
  for (const int dimensions : {2, 3}) {
    write_sample(folder / "plt", dimensions);
    const Plotfile file(folder / "plt/Header");
    EXPECT_THAT(file.fields(), ::testing::ElementsAre("x velocity", "vfrac"));
    EXPECT_EQ(file.time(), 0.25);
    ASSERT_EQ(file.levels().size(), 2);
    EXPECT_EQ(file.levels()[0].patches.size(), 2);
    EXPECT_EQ(file.levels()[1].grid.cells, (Int3{48, 24, dimensions == 3 ? 8 : 1}));
    for (int level = 0; level < 2; ++level) {
      for (const Plotfile::Patch& patch : file.levels()[level].patches) {
        mesh::Box part = patch.box;
        ++part.lower[0];
        --part.size[0];
        const std::vector<double> values = file.read(file.levels()[level], patch, 0, part);
        for (Index n = 0; n < part.volume(); ++n)
          EXPECT_EQ(values[n], sample_value(level, 0, cell_of(part, n)));
      }
    }
    ranks::barrier();
  }
}

TEST(Plotfile, ReplacesOnlyAPlotfileAndOnlyWhenWhole) {
  const Folder folder;
  write_sample(folder / "plt", 2);
  error_of(Status::failed, [&] { write_sample(folder / "plt", 2, -1); });
  EXPECT_EQ(Plotfile(folder / "plt").time(), 0.25);
  write_sample(folder / "plt", 2, 1);
  EXPECT_EQ(Plotfile(folder / "plt").time(), 1);
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("plt"));
  EXPECT_THAT(error_of(Status::failed, [&] { write_sample(folder / "plt/Level_0", 2); }),
              HasSubstr("something else has that name"));
}

int grey_pixels_in(const fs::path& path) {
  png_image image{.version = PNG_IMAGE_VERSION};
  png_image_begin_read_from_file(&image, path.c_str());
  image.format = PNG_FORMAT_RGB;
  std::vector<std::array<std::uint8_t, 3>> pixels(std::size_t{image.width} * image.height);
  png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr);
  return static_cast<int>(
      std::count(pixels.begin(), pixels.end(), std::array<std::uint8_t, 3>{150, 150, 156}));
}

TEST(Plotfile, IsDrawnWithItsBodyInGrey) {
  const Folder folder;
  for (const int dimensions : {2, 3}) {
    write_sample(folder / "plt", dimensions);
    EXPECT_EQ(run_keel(folder, {"plot", "plt/", "-o", "a.png"}).status, 0);
    // A few pixels of the lettering have that grey too.
    EXPECT_NEAR(grey_pixels_in(folder / "a.png"), 896 * 448 / 8.0, 50);
    EXPECT_EQ(run_keel(folder, {"plot", "plt", "--slice", "y=1", "--mesh", "-o", "a.png"}).status,
              0);
    EXPECT_LT(grey_pixels_in(folder / "a.png"), 50);
  }
  EXPECT_THAT(run_keel(folder, {"plot", "plt", "--field", "p", "-o", "a.png"}).output,
              HasSubstr("It has: x velocity, vfrac."));
  fs::resize_file(folder / "plt/Level_1/Cell_D_00000", 500);
  EXPECT_THAT(run_keel(folder, {"plot", "plt", "-o", "a.png"}).output,
              HasSubstr("Cell_D_00000:1: it is truncated"));
}

TEST(Plotfile, OfIamrIsReadAndWrittenAgainByteForByte) {
  KEEL_SKIP_WITHOUT_REFERENCE("flow/plotfile_sample.tar.gz");
  const Folder folder;
  ASSERT_EQ(Process({"tar", "xzf", reference_path("flow/plotfile_sample.tar.gz")}, folder.path())
                .wait()
                .status,
            0);
  const Plotfile file(folder / "plt00010");
  std::vector<std::vector<mesh::Box>> boxes;
  for (const Plotfile::Level& level : file.levels()) {
    boxes.emplace_back();
    for (const Plotfile::Patch& patch : level.patches) boxes.back().push_back(patch.box);
  }
  write_plotfile(
      folder / "copy", {file.levels()[0].grid, {2, 2}, file.fields(), {10, file.time()}}, boxes,
      [&](int number, std::size_t first, std::size_t count, std::span<double> values) {
        const Plotfile::Level& level = file.levels()[number];
        auto next = values.begin();
        for (const Plotfile::Patch& patch : std::span(level.patches).subspan(first, count)) {
          for (int field = 0; field < std::ssize(file.fields()); ++field) {
            const std::vector<double> read = file.read(level, patch, field, patch.box);
            next = std::copy(read.begin(), read.end(), next);
          }
        }
      });
  for (const std::string name : {"Level_0/Cell_H", "Level_2/Cell_H", "Level_2/Cell_D_00000"}) {
    EXPECT_TRUE(read_file(folder / "copy" / name) == read_file(folder / "plt00010" / name)) << name;
  }
}

}  // namespace
}  // namespace keel::test
