#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "keel/lattice/file_formats.hpp"

namespace keel::lattice {
namespace {

constexpr Index longest_header = 1 << 20;

std::string trimmed(const std::string& text) {
  const char* const blank = " \t\r";
  const auto first = text.find_first_not_of(blank);
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(blank) - first + 1);
}

/// Fills the metadata, and returns where the links start.
Index read_header(const OpenFile& file, Metadata& metadata) {
  std::istringstream lines(read_text(file, 0, std::min(file.size(), longest_header)));
  std::string line;
  if (!std::getline(lines, line) || trimmed(line) != "BEGIN_HEADER") {
    throw BadFile("it starts with neither NERSC's BEGIN_HEADER nor an ILDG file's LIME record");
  }
  while (std::getline(lines, line) && !lines.eof()) {
    if (trimmed(line) == "END_HEADER") return lines.tellg();
    const auto equals = line.find('=');
    if (equals == std::string::npos) continue;
    const std::string value = trimmed(line.substr(equals + 1));
    const auto& [key, held] = *metadata.emplace(trimmed(line.substr(0, equals)), value).first;
    const bool matters = key.starts_with("DIMENSION_") || key == "DATATYPE" ||
                         key == "FLOATING_POINT" || key == "CHECKSUM";
    if (matters && held != value) throw BadFile(fmt::format("its header gives {} twice", key));
  }
  throw BadFile("its header has no END_HEADER line, within the file or its first MiB");
}

Encoding encoding_of(const std::string& type, const std::string& numbers) {
  if (type != "4D_SU3_GAUGE" && type != "4D_SU3_GAUGE_3x3") {
    throw BadFile(
        fmt::format("DATATYPE is \"{:.40}\", not 4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3", type));
  }
  for (const int bits : {32, 64}) {
    for (const std::string_view order : {"BIG", "LITTLE", ""}) {
      if (numbers != fmt::format("IEEE{}{}", bits, order)) continue;
      return {.rows = type == "4D_SU3_GAUGE" ? 2 : 3, .bits = bits, .big_endian = order == "BIG"};
    }
  }
  throw BadFile(fmt::format(
      "FLOATING_POINT is \"{:.40}\", not IEEE32 or IEEE64 with BIG, LITTLE or nothing", numbers));
}

/// Keeps a user's text on its own line, and out of the header's syntax.
std::string one_line(std::string text, const char* forbidden = "") {
  const auto is_unsafe = [&](unsigned char c) { return c < ' ' || std::strchr(forbidden, c); };
  std::replace_if(text.begin(), text.end(), is_unsafe, ' ');
  return text;
}

}  // namespace

Description describe_nersc(const OpenFile& file) {
  Description result;
  const Metadata& keys = result.metadata;
  result.offset = read_header(file, result.metadata);
  result.bytes = file.size() - result.offset;
  const auto needed = [&](const std::string& key) {
    if (!keys.contains(key)) throw BadFile(fmt::format("its header lacks {}", key));
    return keys.at(key);
  };
  // The archive's oldest files do not name their numbers.
  const bool is_named = keys.contains("FLOATING_POINT");
  const std::string numbers = is_named ? keys.at("FLOATING_POINT") : "IEEE32BIG";
  result.encoding = encoding_of(needed("DATATYPE"), numbers);
  result.states_byte_order = is_named && (numbers.ends_with("BIG") || numbers.ends_with("LITTLE"));
  for (int mu = 0; mu < 4; ++mu) {
    const std::string key = fmt::format("DIMENSION_{}", mu + 1);
    result.extents[mu] = parse_whole(needed(key), key);
  }
  result.checksum = {parse_hex(needed("CHECKSUM"), "CHECKSUM"), 0};
  for (const auto& [key, value] :
       {std::pair{"PLAQUETTE", &result.plaquette}, std::pair{"LINK_TRACE", &result.link_trace}}) {
    if (keys.contains(key)) *value = parse_real(keys.at(key), key);
  }
  return result;
}

Wrapping wrap_nersc(const Description& description) {
  const Encoding& encoding = description.encoding;
  Metadata others = description.metadata;
  others.emplace("SEQUENCE_NUMBER", "1");  // Grid cannot read a file without one.
  others.emplace("CREATOR", "keel");
  for (const char* stale : {"SCIDAC_CHECKSUMA", "SCIDAC_CHECKSUMB"}) others.erase(stale);

  std::string header = "BEGIN_HEADER\n";
  const auto put = [&](const std::string& key, const auto& value) {
    header += fmt::format("{} = {}\n", key, value);
    others.erase(key);
  };
  put("HDR_VERSION", "1.0");
  put("DATATYPE", encoding.rows == 2 ? "4D_SU3_GAUGE" : "4D_SU3_GAUGE_3x3");
  for (int mu = 0; mu < 4; ++mu) put(fmt::format("DIMENSION_{}", mu + 1), description.extents[mu]);
  put("LINK_TRACE", fmt::format("{:.12f}", *description.link_trace));
  put("PLAQUETTE", fmt::format("{:.12f}", *description.plaquette));
  for (int mu = 0; mu < 4; ++mu) others.emplace(fmt::format("BOUNDARY_{}", mu + 1), "PERIODIC");
  put("CHECKSUM", fmt::format("{:08x}", (*description.checksum)[0]));
  put("FLOATING_POINT", fmt::format("IEEE{}{}", encoding.bits, encoding.big_endian ? "BIG" : ""));
  for (const auto& [key, value] : others) {
    // Some readers end the header at any line that holds this word.
    std::string line = one_line(key, "=") + " = " + one_line(value) + "\n";
    for (auto at = line.find("END_HEADER"); at != std::string::npos; at = line.find("END_HEADER")) {
      line[at + 3] = '-';
    }
    header += line;
  }
  return {header + "END_HEADER\n", ""};
}

}  // namespace keel::lattice
