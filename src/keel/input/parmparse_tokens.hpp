// Cuts ParmParse text into tokens, leaving out comments, namelists and what #if excludes.
#pragma once

#include <string>
#include <vector>

#include "keel/input/deck.hpp"

namespace keel {

struct ParmParseSource {
  std::string file;
  std::vector<std::string> lines;
  bool is_command_line = false;

  /// Of a line counted from 0.
  Place place(int line) const;
};

struct ParmParseToken {
  enum class Kind { word, enclosed, equals };

  Kind kind;
  std::string text;  ///< Never holds a quote or a line break.
  int line;
  int row;  ///< Shared by lines that \ or an open quote joins.
};

std::vector<ParmParseToken> parmparse_tokens(const ParmParseSource& source, int dimensions,
                                             std::vector<Complaint>& complaints);

}  // namespace keel
