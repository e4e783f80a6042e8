#include <endian.h>
#include <fmt/core.h>

#include <pugixml.hpp>

#include "keel/lattice/file_formats.hpp"

namespace keel::lattice {
namespace {

/// The header of a LIME record, whose numbers are big-endian.
struct LimeHeader {
  static constexpr std::uint32_t lime_magic = 0x456789ab;
  static constexpr std::uint16_t begins = 1 << 15, ends = 1 << 14;

  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t flags;
  std::uint64_t length;
  char type[128];
};
static_assert(sizeof(LimeHeader) == 144);

std::string lime_header(std::string_view type, Index length, std::uint16_t flags) {
  LimeHeader header{htobe32(LimeHeader::lime_magic), htobe16(1), htobe16(flags), htobe64(length)};
  type.copy(header.type, sizeof(header.type) - 1);
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

std::string lime_record(std::string_view type, std::string text, std::uint16_t flags) {
  const std::string header = lime_header(type, std::ssize(text), flags);
  text.resize(round_up<std::size_t>(text.size(), 8));
  return header + text;
}

class XmlRecord {
 public:
  XmlRecord(const std::string& text, std::string type) : type_(std::move(type)) {
    const auto parsed =
        document_.load_string(text.c_str(), pugi::parse_default | pugi::parse_trim_pcdata);
    if (!parsed) {
      throw BadFile(fmt::format("its {} record is not XML: {}", type_, parsed.description()));
    }
  }

  std::string text(const char* name) const {
    return document_.document_element().child_value(name);
  }
  int whole(const char* name) const { return parse_whole(text(name), place(name)); }
  std::uint32_t hex(const char* name) const { return parse_hex(text(name), place(name)); }

 private:
  std::string place(const char* name) const { return fmt::format("<{}> in {}", name, type_); }

  std::string type_;
  pugi::xml_document document_;
};

void read_format(const XmlRecord& xml, Description& result) {
  if (xml.text("field") != "su3gauge") {
    throw BadFile(fmt::format("its field is \"{:.40}\", not su3gauge", xml.text("field")));
  }
  result.encoding.bits = xml.whole("precision");
  if (result.encoding.bits != 32 && result.encoding.bits != 64) {
    throw BadFile(fmt::format("its precision is {}, not 32 or 64", result.encoding.bits));
  }
  result.extents = {xml.whole("lx"), xml.whole("ly"), xml.whole("lz"), xml.whole("lt")};
}

}  // namespace

bool is_lime(const OpenFile& file) {
  return file.size() >= 4 && read_text(file, 0, 4) == "\x45\x67\x89\xab";
}

Description describe_ildg(const OpenFile& file) {
  constexpr int most_records = 10'000;
  constexpr Index longest_text = 1 << 20;
  Description result{.encoding = {.format = FileFormat::ildg}};
  bool has_format = false;
  bool follows_links = false;
  int records = 0;
  for (Index at = 0; at < file.size();) {
    if (++records > most_records) throw BadFile("it has more than 10000 LIME records");
    LimeHeader header{};
    file.read(at, std::as_writable_bytes(std::span(&header, 1)));
    if (be32toh(header.magic) != LimeHeader::lime_magic) {
      throw BadFile(fmt::format("no LIME record starts at byte {}", at));
    }
    const std::string type(header.type, strnlen(header.type, sizeof(header.type)));
    at += sizeof(header);
    if (be64toh(header.length) > static_cast<std::uint64_t>(file.size() - at)) {
      throw BadFile(fmt::format("it is truncated: record {} should hold {} bytes, and {} are left",
                                records, be64toh(header.length), file.size() - at));
    }
    const auto length = static_cast<Index>(be64toh(header.length));
    const auto text = [&] {
      if (length > longest_text) throw BadFile(fmt::format("its {} record passes 1 MiB", type));
      const std::string all = read_text(file, at, length);
      return all.substr(0, all.find('\0'));
    };

    if (type == "ildg-format") {
      read_format(XmlRecord(text(), type), result);
      has_format = true;
    } else if (type == "ildg-data-lfn") {
      result.metadata["ILDG_LFN"] = text();
    } else if (type == "ildg-binary-data") {
      if (result.offset != 0) throw BadFile("it holds more than one gauge field");
      result.offset = at;
      result.bytes = length;
      follows_links = true;
    } else if (type == "scidac-binary-data") {
      follows_links = false;  // The next checksum belongs to some other field.
    } else if (type == "scidac-checksum" && follows_links) {
      const XmlRecord xml(text(), type);
      result.checksum = {xml.hex("suma"), xml.hex("sumb")};
    }
    at += round_up<Index>(length, 8);
  }
  if (!has_format) throw BadFile("it has no ildg-format record");
  if (result.offset == 0) throw BadFile("it has no ildg-binary-data record");
  return result;
}

Wrapping wrap_ildg(const Description& description) {
  const char* const prologue = R"(<?xml version="1.0" encoding="UTF-8"?>)";
  const Int4& extents = description.extents;
  const std::string format = fmt::format(
      R"({}<ildgFormat xmlns="http://www.lqcd.org/ildg"><version>1.0</version>)"
      "<field>su3gauge</field><precision>{}</precision>"
      "<lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt></ildgFormat>",
      prologue, description.encoding.bits, extents[0], extents[1], extents[2], extents[3]);
  const std::string checksum = fmt::format(
      "{}<scidacChecksum><version>1.0</version><suma>{:08x}</suma><sumb>{:08x}</sumb>"
      "</scidacChecksum>",
      prologue, (*description.checksum)[0], (*description.checksum)[1]);
  const auto name = description.metadata.find("ILDG_LFN");
  return {lime_record("ildg-format", format, LimeHeader::begins) +
              lime_record("ildg-data-lfn",
                          name != description.metadata.end() ? name->second : "lfn://", 0) +
              lime_header("ildg-binary-data", description.bytes, 0),
          lime_record("scidac-checksum", checksum, LimeHeader::ends)};
}

}  // namespace keel::lattice
