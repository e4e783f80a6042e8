#include "keel/input/parmparse_tokens.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace keel {
namespace {

using Kind = ParmParseToken::Kind;

/// The truth of "(amrex_spacedim>=2)" and the like; nothing if it is not of that form.
std::optional<bool> truth_of(std::string test, int dimensions) {
  constexpr std::string_view subject = "amrex_spacedim";
  std::erase_if(test, [](char c) { return c == '(' || c == ')'; });
  if (!test.starts_with(subject) || test.back() < '1' || test.back() > '3') return std::nullopt;
  const int order = dimensions - (test.back() - '0');
  const std::map<std::string, bool> truths{{"==", order == 0}, {"!=", order != 0},
                                           {"<", order < 0},   {">", order > 0},
                                           {"<=", order <= 0}, {">=", order >= 0}};
  const auto found = truths.find(test.substr(subject.size(), test.size() - subject.size() - 1));
  return found != truths.end() ? std::optional(found->second) : std::nullopt;
}

class Tokenizer {
 public:
  Tokenizer(const ParmParseSource& source, int dimensions, std::vector<Complaint>& complaints)
      : source_(source), dimensions_(dimensions), complaints_(complaints) {}

  std::vector<ParmParseToken> run() {
    std::optional<int> namelist_line;
    for (line_ = 0; line_ < std::ssize(source_.lines); ++line_) {
      std::string line = source_.lines[line_];
      std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
      const std::string_view text = trimmed(line);
      if (open_) {
        scan(text);
        continue;
      }
      if (text.starts_with('#')) {
        follow_directive(text);
      } else if (!branches_.empty() && !branches_.back().is_active) {
        continue;
      } else if (namelist_line) {
        if (text.starts_with('/')) namelist_line.reset();
      } else if (text.starts_with('&') && !is_in_formula_) {
        namelist_line = line_;
      } else {
        scan(text);
      }
    }
    if (open_) complain(open_->line, "a quote or a bracket is never closed", "Close it.");
    if (namelist_line)
      complain(*namelist_line, "this namelist never ends",
               "End it with a line that starts with /.");
    if (!branches_.empty()) complain(branches_.back().line, "this #if has no #endif", "Add one.");
    return std::move(tokens_);
  }

 private:
  struct Branch {
    int line;
    bool is_active;
    bool is_spent;  ///< No later branch can be taken.
  };

  /// Any other line that starts with # is a comment.
  void follow_directive(std::string_view text) {
    std::string words = lower_case(text.substr(1, text.find('#', 1) - 1));
    std::erase_if(words, [](char c) { return c == ' ' || c == '\t'; });
    const bool opens =
        words.starts_with("ifamrex_spacedim") || words.starts_with("if(amrex_spacedim");
    if (opens)
      branches_.push_back({line_, false, !branches_.empty() && !branches_.back().is_active});
    const bool tests = opens || words.starts_with("elifamrex_spacedim") ||
                       words.starts_with("elif(amrex_spacedim");
    if (!tests && words != "else" && words != "endif") return;
    if (branches_.empty()) {
      if (words != "else" || text == "#else")
        complain(line_, "this line follows no #if AMREX_SPACEDIM", "Add one, or remove the line.");
      return;
    }
    if (words == "endif") return branches_.pop_back();
    const std::optional<bool> truth =
        tests ? truth_of(words.substr(opens ? 2 : 4), dimensions_) : true;
    if (!truth)
      complain(line_, "this condition cannot be read", "Write it as #if AMREX_SPACEDIM == 2.");
    Branch& branch = branches_.back();
    branch.is_active = !branch.is_spent && truth.value_or(false);
    branch.is_spent = branch.is_spent || branch.is_active;
  }

  void scan(std::string_view text) {
    bool continues = false;
    for (; !text.empty(); text = trimmed(text)) {
      if (open_) {
        text = add_to_enclosed(text);
      } else if (text.starts_with('#')) {
        break;
      } else if (text.starts_with('\\') && ends_line(text.substr(1))) {
        continues = true;
        break;
      } else if (text.starts_with('"') || (text.starts_with('(') && !is_in_formula_)) {
        open_ = {Kind::enclosed, text.starts_with('(') ? "(" : "", line_, row_};
        brackets_ = text.starts_with('(') ? 1 : 0;
        is_in_formula_ = false;
        text = add_to_enclosed(text.substr(1));
      } else if (text.starts_with('=') && !is_in_formula_) {
        is_in_formula_ = !tokens_.empty() && lower_case(tokens_.back().text).ends_with("_function");
        tokens_.push_back({Kind::equals, "=", line_, row_});
        text.remove_prefix(1);
      } else {
        const std::size_t length = is_in_formula_
                                       ? std::max<std::size_t>(1, text.find_first_of("#\\\""))
                                       : word_length(text);
        const std::string_view word = text.substr(0, length);
        tokens_.push_back({is_in_formula_ ? Kind::enclosed : Kind::word, std::string(trimmed(word)),
                           line_, row_});
        text.remove_prefix(word.size());
      }
    }
    if (open_) open_->text += ' ';
    if (continues || open_) return;
    ++row_;
    is_in_formula_ = false;
  }

  static bool ends_line(std::string_view rest) {
    const std::size_t next = rest.find_first_not_of(" \t");
    return next == std::string_view::npos || rest[next] == '#';
  }

  static std::size_t word_length(std::string_view text) {
    std::size_t length = 1;
    for (; length < text.size(); ++length) {
      const std::string_view rest = text.substr(length);
      if (std::string_view(" \t\f=\"").find(rest[0]) != std::string_view::npos ||
          rest.starts_with("\xC2\xA0") || rest == "\\")
        break;
    }
    return length;
  }

  /// Returns what follows the closing quote or bracket.
  std::string_view add_to_enclosed(std::string_view text) {
    const bool is_quoted = brackets_ == 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char letter = text[at];
      if (letter != '"' && text.substr(at) != "\\") open_->text += letter;
      if (!is_quoted) brackets_ += letter == '(' ? 1 : letter == ')' ? -1 : 0;
      if (is_quoted ? letter != '"' : brackets_ > 0) continue;
      tokens_.push_back(*open_);
      open_.reset();
      return text.substr(at + 1);
    }
    return {};
  }

  void complain(int line, const std::string& cause, const std::string& remedy) {
    complaints_.push_back({source_.place(line), cause, remedy});
  }

  const ParmParseSource& source_;
  int dimensions_;
  std::vector<Complaint>& complaints_;
  std::vector<ParmParseToken> tokens_;
  std::vector<Branch> branches_;
  std::optional<ParmParseToken> open_;
  int brackets_ = 0;
  bool is_in_formula_ = false;
  int line_ = 0;
  int row_ = 0;
};

}  // namespace

Place ParmParseSource::place(int line) const {
  // Many entries may share a line, and each keeps a copy.
  constexpr std::size_t longest_shown = 300;
  return {file, is_command_line ? 0 : line + 1, lines[line].substr(0, longest_shown)};
}

std::vector<ParmParseToken> parmparse_tokens(const ParmParseSource& source, int dimensions,
                                             std::vector<Complaint>& complaints) {
  return Tokenizer(source, dimensions, complaints).run();
}

}  // namespace keel
