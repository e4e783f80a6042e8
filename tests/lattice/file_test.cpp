#include <fmt/core.h>
#include <zlib.h>

#include <bit>
#include <random>

#include "keel/lattice/gauge_file.hpp"
#include "lattice/samples.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

constexpr Encoding ildg{.format = FileFormat::ildg};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::string small_file(const Folder& folder, const Encoding& encoding,
                       const Metadata& metadata = {}) {
  write_gauge_file(folder / "good", test_links(make_lattice({2, 2, 2, 4}), 0.4), encoding,
                   metadata);
  return read_file(folder / "good");
}

TEST(RanksGaugeFile, EveryEncodingComesBackOnAnotherSplit) {
  const Folder folder;
  const Int4 extents{4, 8, 4, 8};
  const GaugeField u = test_links(make_lattice(extents, splits().front()), 0.4);
  std::vector<Encoding> encodings{ildg, {.format = FileFormat::ildg, .bits = 32}};
  for (int i = 0; i < 8; ++i) {
    encodings.push_back({.rows = 2 + i % 2, .bits = i / 2 % 2 == 0 ? 32 : 64, .big_endian = i < 4});
  }
  for (const Encoding& encoding : encodings) {
    write_gauge_file(folder / "field", u, encoding);
    const GaugeFile file = read_gauge_file(folder / "field", splits().back());
    EXPECT_TRUE(file.has_checksum);
    EXPECT_EQ(file.encoding.big_endian, encoding.big_endian);
    EXPECT_LT(distance(file.u, test_links(file.u.lattice(), 0.4)),
              encoding.bits == 32 ? 1e-7 : 1e-15);
  }
}

TEST(GaugeFile, IldgHoldsNerscsBytesUnderSciDacsChecksum) {
  const Folder folder;
  const std::string nersc = small_file(folder, {});
  const std::string links = nersc.substr(nersc.find("END_HEADER\n") + 11);
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  for (int site = 0; site < 32; ++site) {
    const std::uint32_t crc = crc32(0, reinterpret_cast<const Bytef*>(&links[576 * site]), 576);
    a ^= std::rotl(crc, site % 29);
    b ^= std::rotl(crc, site % 31);
  }
  const std::string file = small_file(folder, ildg);
  const std::string header("\x45\x67\x89\xab\0\1\0\0\0\0\0\0\0\0\x48\0ildg-binary-data", 32);
  EXPECT_EQ(file.find(header + std::string(112, '\0') + links) % 8, 0);
  EXPECT_THAT(file, HasSubstr(fmt::format("<suma>{:08x}</suma><sumb>{:08x}</sumb>", a, b)));
}

TEST(GaugeFile, TheChecksumSettlesAByteOrderThatIsNotStated) {
  const Folder folder;
  const std::tuple<Encoding, const char*, const char*> cases[] = {
      {{.rows = 2, .bits = 32}, "IEEE32BIG", "IEEE32"},
      {{}, "IEEE64BIG", "IEEE64"},
      {{.bits = 32, .big_endian = false}, "FLOATING_POINT = IEEE32\n", ""}};
  for (const auto& [encoding, from, to] : cases) {
    std::string text = replaced(small_file(folder, encoding), from, to);
    const GaugeFile file = read_gauge_file(folder.write("bare", text));
    EXPECT_EQ(file.encoding.big_endian, encoding.big_endian);
    EXPECT_EQ(file.plaquette, read_gauge_file(folder / "good").plaquette);
    text.back() ^= 1;
    EXPECT_THAT(error_of(Status::bad_input, [&] { read_gauge_file(folder.write("bad", text)); }),
                HasSubstr("states the checksum"));
  }
}

TEST(GaugeFile, EachFaultIsNamed) {
  const Folder folder;
  const std::string nersc = small_file(folder, {});
  const std::string lime = small_file(folder, ildg);
  const auto flipped = [](std::string text) {
    text[text.size() / 2] ^= 1;
    return text;
  };
  const std::pair<std::string, const char*> cases[] = {
      {flipped(nersc), "states the checksum"},
      {flipped(lime), "states the checksum"},
      {nersc.substr(0, nersc.size() - 1), "truncated"},
      {lime.substr(0, lime.size() / 2), "truncated"},
      {nersc.substr(0, 100), "no END_HEADER"},
      {replaced(nersc, "64BIG", "64LITTLE"), "states the checksum"},
      {nersc + "x", "longer than its header says"},
      {"", "neither NERSC"},
      {replaced(nersc, "PLAQUETTE = 0.", "PLAQUETTE = 0.0"), "states the plaquette"},
      {replaced(nersc, "LINK_TRACE = 0.", "LINK_TRACE = 1."), "states the link trace"},
      {replaced(replaced(nersc, "_1 = 2", "_1 = 4"), "_4 = 4", "_4 = 2"), "states the plaquette"},
      {replaced(nersc, "_1 = 2", "_1 = 2000000000"), "truncated"},
      {replaced(nersc, "_1 = 2", "_1 = 2.5"), "DIMENSION_1 is \"2.5\""},
      {replaced(nersc, "CHECKSUM", "CHEQUESUM"), "lacks CHECKSUM"},
      {replaced(nersc, "SU3", "SU2"), "DATATYPE"},
      {replaced(lime, "<lt>4", "<lt>6"), "truncated"},
      {replaced(lime, "</lx>", "</lq>"), "not XML"}};
  for (const auto& fault : cases) {
    EXPECT_THAT(
        error_of(Status::bad_input, [&] { read_gauge_file(folder.write("bad", fault.first)); }),
        HasSubstr(fault.second));
  }
}

TEST(GaugeFile, DamageToAHeaderIsRefusedOrHarmless) {
  const Folder folder;
  std::mt19937 random(1);
  for (const Encoding& encoding : {Encoding{}, ildg}) {
    const std::string good = small_file(folder, encoding);
    const double expected = read_gauge_file(folder / "good").plaquette;
    for (int trial = 0; trial < 150; ++trial) {
      std::string text = good;
      text[random() % 700] = static_cast<char>(random());
      try {
        EXPECT_EQ(read_gauge_file(folder.write("bad", text)).plaquette, expected);
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::bad_input) << error.what();
      }
    }
  }
}

TEST(GaugeFile, MetadataStaysText) {
  const Folder folder;
  small_file(folder, {}, {{"LABEL", "a\nEND_HEADER\nDIMENSION_1 = 9"}, {"CHECKSUM", "0"}});
  EXPECT_EQ(read_gauge_file(folder / "good").metadata.at("LABEL"), "a END-HEADER DIMENSION_1 = 9");
}

}  // namespace
}  // namespace keel::test
