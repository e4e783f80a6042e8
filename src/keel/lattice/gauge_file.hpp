// Gauge fields in the NERSC and ILDG formats. Every rank reads and writes its own sites.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "keel/lattice/field.hpp"

namespace keel::lattice {

enum class FileFormat { nersc, ildg };

/// How the links are spelt in a file. ILDG is always big-endian with three rows.
struct Encoding {
  FileFormat format = FileFormat::nersc;
  int rows = 3;
  int bits = 64;
  bool big_endian = true;

  Index site_bytes() const { return 4 * rows * 6 * (bits / 8); }
};

/// A NERSC header's keys and values. An ILDG file's logical name is under ILDG_LFN.
using Metadata = std::map<std::string, std::string>;

struct GaugeFile {
  GaugeField u;
  Encoding encoding;
  Metadata metadata;
  /// In hex: NERSC's sum, or SciDAC's two with a space between.
  std::string checksum;
  bool has_checksum;  ///< False for an ILDG file that states none, where nothing could be verified.
  double plaquette;
  double link_trace;
};

/// Whether a file exists, and starts as NERSC or ILDG files do.
bool is_gauge_file(const std::filesystem::path& path);

/// Tells the format by content. Throws an Error with Status::bad_input if the size, the checksum,
/// the plaquette or the link trace is not what the file says. Collective.
GaugeFile read_gauge_file(const std::filesystem::path& path,
                          const std::optional<Int4>& split = std::nullopt,
                          const std::optional<Int4>& expected_extents = std::nullopt);

/// The file appears whole or not at all. Metadata that describes the data is replaced. Collective.
void write_gauge_file(const std::filesystem::path& path, const GaugeField& u,
                      const Encoding& encoding = {}, const Metadata& metadata = {});

}  // namespace keel::lattice
