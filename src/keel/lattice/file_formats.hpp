// What surrounds the links in each format. gauge_file.cpp moves the links themselves.
#pragma once

#include "keel/lattice/gauge_file.hpp"
#include "keel/output/files.hpp"

namespace keel::lattice {

/// NERSC's sum and 0, or SciDAC's two.
using Checksum = Array<std::uint32_t, 2>;

/// What a file says about its links.
struct Description {
  Int4 extents{};
  Encoding encoding;
  bool states_byte_order = true;  ///< If not, the encoding has the one to try first.
  Metadata metadata;
  std::optional<Checksum> checksum;
  std::optional<double> plaquette;
  std::optional<double> link_trace;
  Index offset = 0;
  Index bytes = 0;  ///< That are there for the links.
};

/// The bytes before and after the links. Their lengths do not depend on the checksum.
struct Wrapping {
  std::string before;
  std::string after;
};

/// A file's fault. The caller adds the file's name.
struct BadFile : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string read_text(const OpenFile& file, Index offset, Index count);

// These throw BadFile, naming `what`, unless all of the text is such a number.
int parse_whole(const std::string& text, const std::string& what);
std::uint32_t parse_hex(const std::string& text, const std::string& what);
double parse_real(const std::string& text, const std::string& what);

/// In either format. Throws an Error with Status::bad_input if it is damaged or of the wrong size.
Description describe_gauge_file(const std::filesystem::path& path);

Description describe_nersc(const OpenFile& file);
Wrapping wrap_nersc(const Description& description);

bool is_lime(const OpenFile& file);
Description describe_ildg(const OpenFile& file);
Wrapping wrap_ildg(const Description& description);

}  // namespace keel::lattice
