#include "keel/output/font.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <sstream>
#include <string>

namespace keel {
namespace {

// Each word is one path of the pen, as pairs of hexadecimal x and y. Descenders reach down to 0,
// the baseline is at 3, small letters reach 9 and capitals c. A path that starts with ~ is a
// quadratic spline: it joins its two ends and bends towards the points between them.
constexpr std::array<const char*, 95> glyphs{
    "",                                      // space
    "0c06 0303",                             // !
    "0c09 2c29",                             // "
    "2c13 5c43 0969 0666",                   // #
    "~6a5b0b0868641405 3d32",                // $
    "137c ~1c0c09292c1c ~766663838676",      // %
    "~73191c4c4a07035367",                   // &
    "0c09",                                  // '
    "~2d0a0421",                             // (
    "~0d2a2401",                             // )
    "2c28 0b49 094b",                        // *
    "0767 3a34",                             // +
    "141301",                                // ,
    "0747",                                  // -
    "0304",                                  // .
    "024d",                                  // /
    "~3c1c0906135366695c3c",                 // 0
    "1a3c33 1353",                           // 1
    "~0a1c5c6a5803 0363",                    // 2
    "~0b2c6c6828 ~2868632304",               // 3
    "535c0575",                              // 4
    "6c1c08 ~082969632304",                  // 5
    "~5c1c0806 ~060363680806",               // 6
    "0c6c23",                                // 7
    "~38181c5c5838 ~380803636838",           // 8
    "~13536769 ~696c0c076769",               // 9
    "0808 0303",                             // :
    "1818 141301",                           // ;
    "6a0764",                                // <
    "0969 0666",                             // =
    "0a6704",                                // >
    "~0b1c5c592826 2323",                    // ?
    "~676939356567 ~69659598 ~989c0c0363",   // @
    "033c63 1656",                           // A
    "030c3c ~3c6c6838 0838 ~38686333 3303",  // B
    "~7a6c1c0906136375",                     // C
    "23030c2c ~2c6c79766323",                // D
    "6c0c0363 0858",                         // E
    "6c0c03 0858",                           // F
    "~7a6c1c0906135374 747747",              // G
    "030c 636c 0868",                        // H
    "1c13 0c2c 0323",                        // I
    "~4c45431304",                           // J
    "030c 6c06 2863",                        // K
    "0c0353",                                // L
    "030c458c83",                            // M
    "030c636c",                              // N
    "~4c1c0906137386897c4c",                 // O
    "030c3c ~3c6c6737 3707",                 // P
    "~4c1c0906137386897c4c 5582",            // Q
    "030c3c ~3c6c6737 3707 3763",            // R
    "~6b4c0c0867632304",                     // S
    "0c6c 3c33",                             // T
    "~0c060363666c",                         // U
    "0c336c",                                // V
    "0c234a638c",                            // W
    "036c 0c63",                             // X
    "0c376c 3733",                           // Y
    "0c6c0363",                              // Z
    "2d0d0121",                              // [
    "0d42",                                  // backslash
    "0d2d2101",                              // ]
    "092c49",                                // ^
    "0161",                                  // _
    "0c2a",                                  // `
    "~1829595753 ~5707033355",               // a
    "0c03 ~071959531305",                    // b
    "~584909034354",                         // c
    "5c53 ~574909034355",                    // d
    "0656 ~565909033354",                    // e
    "~4c2c1b1913 0939",                      // f
    "~5952502001 ~574909034355",             // g
    "0c03 ~0729595653",                      // h
    "0903 0c0c",                             // i
    "~29222000 2c2c",                        // j
    "0c03 4905 2753",                        // k
    "~0c050323",                             // l
    "0903 ~0719494643 ~4759898683",          // m
    "0903 ~0729595653",                      // n
    "~390903636939",                         // o
    "0900 ~071959531305",                    // p
    "5950 ~574909034355",                    // q
    "0903 ~061949",                          // r
    "~5849090656531304",                     // s
    "~1b15132343 0949",                      // t
    "~0906033355 5953",                      // u
    "093369",                                // v
    "0923486389",                            // w
    "0359 0953",                             // x
    "0933 ~69331000",                        // y
    "09590353",                              // z
    "~3d1d1807 ~07161131",                   // {
    "0d01",                                  // |
    "~0d2d2837 ~37262101",                   // }
    "~07294567",                             // ~
};

using PenPoint = std::complex<double>;

std::vector<PenPoint> smoothed(const std::vector<PenPoint>& controls) {
  constexpr int pieces = 6;
  std::vector<PenPoint> path{controls.front()};
  for (std::size_t i = 1; i + 1 < controls.size(); ++i) {
    const PenPoint from = path.back();
    const PenPoint to =
        i + 2 == controls.size() ? controls.back() : (controls[i] + controls[i + 1]) / 2.0;
    for (int piece = 1; piece <= pieces; ++piece) {
      const double t = static_cast<double>(piece) / pieces;
      path.push_back((1 - t) * (1 - t) * from + 2 * t * (1 - t) * controls[i] + t * t * to);
    }
  }
  return path;
}

std::vector<PenPoint> pen_path(const std::string& word) {
  const bool curved = word[0] == '~';
  const auto digit = [&](std::size_t at) { return std::stoi(word.substr(at, 1), nullptr, 16); };
  std::vector<PenPoint> points;
  for (std::size_t at = curved ? 1 : 0; at < word.size(); at += 2) {
    points.emplace_back(digit(at), digit(at + 1) - 3);
  }
  return curved ? smoothed(points) : points;
}

}  // namespace

Lettering letter(std::string_view text) {
  constexpr double capital = 9;
  constexpr double gap = 2.5;
  Lettering line;
  double left = 0;
  for (const char character : text) {
    const bool printable = character >= ' ' && character <= '~';
    std::istringstream words(glyphs[(printable ? character : '?') - ' ']);
    double width = character == ' ' ? gap : 0;
    for (std::string word; words >> word;) {
      const std::vector<PenPoint> path = pen_path(word);
      for (std::size_t i = 1; i < path.size(); ++i) {
        const PenPoint from = (path[i - 1] + left) / capital;
        const PenPoint to = (path[i] + left) / capital;
        line.strokes.push_back({from.real(), from.imag(), to.real(), to.imag()});
        width = std::max({width, path[i - 1].real(), path[i].real()});
      }
    }
    line.width = (left + width) / capital;
    left += width + gap;
  }
  return line;
}

}  // namespace keel
