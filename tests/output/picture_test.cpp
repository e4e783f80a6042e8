#include "keel/output/picture.hpp"

#include <png.h>

#include <cmath>
#include <set>

#include "keel/output/canvas.hpp"
#include "support/program.hpp"

namespace keel::test {
namespace {

struct DecodedImage {
  explicit DecodedImage(const std::filesystem::path& path) {
    png_image image{.version = PNG_IMAGE_VERSION};
    require(png_image_begin_read_from_file(&image, path.c_str()) != 0, "not a PNG file");
    image.format = PNG_FORMAT_RGB;
    width = static_cast<int>(image.width);
    height = static_cast<int>(image.height);
    pixels.resize(width * height);
    require(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr) != 0, "a broken PNG");
  }

  /// The luma at given shares of the way across and down.
  double luma(double across, double down) const {
    const Colour c =
        pixels[static_cast<int>(down * height) * width + static_cast<int>(across * width)];
    return (2126 * c[0] + 7152 * c[1] + 722 * c[2]) / 1e4;
  }

  int width, height;
  std::vector<Colour> pixels;
};

std::vector<std::string> tick_labels(double low, double high, int most) {
  std::vector<std::string> labels;
  for (const Tick& tick : round_ticks(low, high, most)) labels.push_back(tick.label);
  return labels;
}

TEST(Picture, TicksAreRoundAndDistinct) {
  using ::testing::ElementsAre;
  EXPECT_THAT(tick_labels(-0.5, 0.5, 5), ElementsAre("-0.4", "-0.2", "0", "0.2", "0.4"));
  EXPECT_THAT(tick_labels(0, 360, 4), ElementsAre("0", "100", "200", "300"));
  EXPECT_THAT(tick_labels(1e-7, 2e-7, 2), ElementsAre("1.0e-07", "1.5e-07", "2.0e-07"));
  EXPECT_THAT(tick_labels(1, 1.00002, 2), ElementsAre("1.00000", "1.00001", "1.00002"));
}

TEST(Picture, PartsThatShareAnEdgeCoverEachPixelOnce) {
  Picture picture({}, {0, 3, 0, 1});
  int calls = 0;
  const double edge = picture.x_of(100);
  for (const Extent& part : {Extent{-1, edge, 0, 1}, Extent{edge, 3, 0, 2}}) {
    picture.sample(part, [&](double x, double y) { return ++calls, x + y; });
  }
  EXPECT_EQ(calls, picture.width() * picture.height());
  EXPECT_EQ(picture.at(100, 7), edge + picture.y_of(7));
}

TEST(Picture, HigherValuesAreLighterAndNanIsBackground) {
  const Folder folder;
  Picture picture({"rising", "x", "y"}, {0, 1, 0, 1});
  picture.sample({0, 0.5, 0, 1}, [](double, double y) { return y; });
  picture.write(folder / "a.png");
  const DecodedImage image(folder / "a.png");
  for (int tenth = 1; tenth < 9; ++tenth) {
    EXPECT_GT(image.luma(0.3, tenth / 10.0), image.luma(0.3, (tenth + 1) / 10.0) + 10);
  }
  EXPECT_EQ(image.luma(0.7, 0.5), 255);
  EXPECT_THAT(folder.names(), ::testing::ElementsAre("a.png"));

  picture.outline({0.6, 0.8, 0.2, 0.4});
  picture.write(folder / "b.png");
  EXPECT_NE(DecodedImage(folder / "b.png").pixels, image.pixels);
}

TEST(Picture, ConstantAndExtremeValuesAreDrawn) {
  const Folder folder;
  for (const double size : {0.0, 3.0, 1e308, HUGE_VAL}) {
    Picture picture({}, {0, 4, 0, 1});
    picture.sample({0, 4, 0, 1},
                   [&](double x, double) { return size > 9 && x < 1 ? -size : size; });
    picture.write(folder / "a.png");
    EXPECT_LT(DecodedImage(folder / "a.png").luma(0.5, 0.5), 250) << size;
  }
}

TEST(Picture, ALinePlotLeavesAGapAtNan) {
  const Folder folder;
  write_line_plot(folder / "whole.png", {}, {{0, 1, 2, 3}, {0, 1, 1, 0}});
  write_line_plot(folder / "broken.png", {}, {{0, 1, 1.5, 2, 3}, {0, 1, NAN, 1, 0}});
  const auto darkest = [](const DecodedImage& image) {
    double least = 255;
    for (int i = 100; i < 700; ++i) least = std::min(least, image.luma(0.5, i / 1000.0));
    return least;
  };
  EXPECT_LT(darkest(DecodedImage(folder / "whole.png")), 150);
  EXPECT_EQ(darkest(DecodedImage(folder / "broken.png")), 255);
}

TEST(Picture, EveryPrintableCharacterHasItsOwnShape) {
  std::set<std::vector<double>> shapes;
  for (char c = ' '; c <= '~'; ++c) {
    std::vector<double> shape;
    for (const Stroke& s : letter({&c, 1}).strokes)
      shape.insert(shape.end(), {s.x0, s.y0, s.x1, s.y1});
    shapes.insert(shape);
  }
  EXPECT_EQ(shapes.size(), 95);
}

TEST(Picture, AFolderThatIsMissingIsNamed) {
  const Folder folder;
  EXPECT_THAT(
      error_of(Status::failed, [&] { Picture({}, {0, 1, 0, 1}).write(folder / "no/a.png"); }),
      HasSubstr("no/a.png"));
}

TEST(PlotCommand, RefusesWhatItCannotDraw) {
  EXPECT_EQ(parse_slice("y=-2.5e-1").axis, 1);
  EXPECT_EQ(parse_slice("y=-2.5e-1").position, -0.25);
  const Folder folder;
  folder.write("notes.txt", "text");
  for (const char* slice : {"w=0", "z=", "z=1x", "z=nan"}) {
    const Outcome outcome =
        run_keel(folder, {"plot", "notes.txt", "--slice", slice, "-o", "a.png"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.output, HasSubstr("does not name a plane"));
  }
  EXPECT_THAT(run_keel(folder, {"plot", "notes.txt", "-o", "a.png"}).output,
              HasSubstr("not a kind"));
  EXPECT_THAT(run_keel(folder, {"plot", "absent", "-o", "a.png"}).output, HasSubstr("cannot read"));
}

}  // namespace
}  // namespace keel::test
