#include "keel/lattice/gauge_file.hpp"

#include <fmt/core.h>

#include <charconv>

#include "keel/lattice/file_formats.hpp"
#include "keel/lattice/gauge.hpp"
#include "keel/lattice/link_codec.hpp"
#include "keel/lattice/site_file.hpp"

namespace keel::lattice {
namespace {

std::string format_checksum(const Checksum& checksum, FileFormat format) {
  return format == FileFormat::nersc ? fmt::format("{:08x}", checksum[0])
                                     : fmt::format("{:08x} {:08x}", checksum[0], checksum[1]);
}

Error refusal(const std::filesystem::path& path, const std::string& fault) {
  return {Status::bad_input, fmt::format("cannot use {}: {}", path.string(), fault),
          "The file is damaged or not a NERSC or ILDG gauge field. Copy it again, in binary mode."};
}

/// Fills u, and returns the checksum of what was read. Collective.
Checksum read_links(const std::filesystem::path& path, const Description& stated, GaugeField& u) {
  LinkCodec codec(stated.encoding);
  ranks::together([&] {
    const OpenFile file(path, OpenFile::Mode::read);
    for_each_run_written(u.storage(), [&](Index position, std::span<double> links) {
      codec.read(file, stated.offset, position, links);
    });
  });
  return codec.checksum();
}

template <class T, class... Base>
T parse_number(std::string_view text, const std::string& what, const char* kind, Base... base) {
  T value{};
  const char* const first = text.data() + (text.starts_with('+') ? 1 : 0);
  const auto [end, problem] = std::from_chars(first, text.data() + text.size(), value, base...);
  if (problem == std::errc{} && end == text.data() + text.size()) return value;
  throw BadFile(fmt::format("{} is \"{:.40}\", not {}", what, text, kind));
}

}  // namespace

Description describe_gauge_file(const std::filesystem::path& path) {
  const OpenFile file(path, OpenFile::Mode::read);
  try {
    Description result = is_lime(file) ? describe_ildg(file) : describe_nersc(file);
    double needed = result.encoding.site_bytes();
    for (const int extent : result.extents) needed *= extent;
    if (needed == static_cast<double>(result.bytes)) return result;
    throw BadFile(fmt::format(
        "{}: a {} lattice with {} rows of {}-bit numbers takes {:.0f} bytes, and {} are there",
        needed > result.bytes ? "it is truncated, or its header is wrong"
                              : "it is longer than its header says",
        format_extents(result.extents), result.encoding.rows, result.encoding.bits, needed,
        result.bytes));
  } catch (const BadFile& fault) {
    throw refusal(path, fault.what());
  }
}

bool is_gauge_file(const std::filesystem::path& path) {
  return std::filesystem::is_regular_file(path) &&
         (start_of_file(path, 64).find("BEGIN_HEADER") != std::string::npos ||
          is_lime(OpenFile(path, OpenFile::Mode::read)));
}

std::string read_text(const OpenFile& file, Index offset, Index count) {
  std::string text(count, '\0');
  file.read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

int parse_whole(const std::string& text, const std::string& what) {
  return parse_number<int>(text, what, "a whole number");
}

std::uint32_t parse_hex(const std::string& text, const std::string& what) {
  const std::string_view digits = std::string_view(text).substr(text.starts_with("0x") ? 2 : 0);
  return parse_number<std::uint32_t>(digits, what, "32 bits in hexadecimal", 16);
}

double parse_real(const std::string& text, const std::string& what) {
  return parse_number<double>(text, what, "a number");
}

GaugeFile read_gauge_file(const std::filesystem::path& path, const std::optional<Int4>& split,
                          const std::optional<Int4>& expected_extents) {
  Description stated;
  ranks::together([&] { stated = describe_gauge_file(path); });
  if (expected_extents && *expected_extents != stated.extents) {
    throw Error(Status::bad_input,
                fmt::format("{} holds a {} lattice, and --grid is {}", path.string(),
                            format_extents(stated.extents), format_extents(*expected_extents)),
                "Leave --grid out, or name another file.");
  }
  GaugeField u(make_lattice(stated.extents, split));
  Checksum checksum = read_links(path, stated, u);
  if (!stated.states_byte_order && checksum != stated.checksum) {
    // Programs disagree on what a bare IEEE32 or IEEE64 means, and the checksum can tell.
    stated.encoding.big_endian = !stated.encoding.big_endian;
    if (read_links(path, stated, u) == stated.checksum) checksum = *stated.checksum;
  }

  const FileFormat format = stated.encoding.format;
  if (stated.checksum && checksum != *stated.checksum) {
    throw refusal(path, fmt::format("it states the checksum {}, and its data give {}",
                                    format_checksum(*stated.checksum, format),
                                    format_checksum(checksum, format)));
  }
  const auto verified = [&](const char* name, double found, std::optional<double> said,
                            double limit) {
    if (!std::isfinite(found)) throw refusal(path, "some of its links are not finite");
    if (!said || std::abs(found - *said) <= limit) return found;
    throw refusal(path,
                  fmt::format("it states the {} {}, and its data give {}", name, *said, found));
  };
  const double mean_plaquette = verified("plaquette", plaquette(u), stated.plaquette, 1e-5);
  const double mean_trace = verified("link trace", link_trace(u), stated.link_trace, 1e-6);
  return {std::move(u),
          stated.encoding,
          stated.metadata,
          format_checksum(checksum, format),
          stated.checksum.has_value(),
          mean_plaquette,
          mean_trace};
}

void write_gauge_file(const std::filesystem::path& path, const GaugeField& u,
                      const Encoding& encoding, const Metadata& metadata) {
  require(
      (encoding.rows == 2 || encoding.rows == 3) && (encoding.bits == 32 || encoding.bits == 64),
      "links are written with 2 or 3 rows, of 32 or 64 bits");
  if (encoding.format == FileFormat::ildg && (encoding.rows != 3 || !encoding.big_endian)) {
    throw Error(Status::bad_input, "an ILDG file has three rows of big-endian numbers",
                "Use --format nersc for the other layouts.");
  }
  if (encoding.rows == 2 && distance_from_su3(u) > 1e-5) {
    throw Error(Status::bad_input, "the links are not SU(3), so two rows would not determine them",
                "Write all three rows.");
  }
  Description description{.extents = u.lattice()->extents(),
                          .encoding = encoding,
                          .metadata = metadata,
                          .checksum = Checksum{},
                          .plaquette = plaquette(u),
                          .link_trace = link_trace(u),
                          .bytes = u.lattice()->volume() * encoding.site_bytes()};
  const auto wrap = encoding.format == FileFormat::nersc ? wrap_nersc : wrap_ildg;
  const Index offset = std::ssize(wrap(description).before);

  SharedFile shared(path);
  LinkCodec codec(encoding);
  shared.write([&](const OpenFile& file) {
    for_each_run_read(u.storage(), [&](Index position, std::span<const double> links) {
      codec.write(file, offset, position, links);
    });
  });
  description.checksum = codec.checksum();
  ranks::on_root([&] {
    const Wrapping wrapping = wrap(description);
    const OpenFile file(shared.draft(), OpenFile::Mode::write);
    file.write(0, std::as_bytes(std::span(wrapping.before)));
    file.write(offset + description.bytes, std::as_bytes(std::span(wrapping.after)));
  });
  shared.commit();
}

}  // namespace keel::lattice
