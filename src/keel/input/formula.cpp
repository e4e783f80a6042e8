#include "keel/input/formula.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <numbers>

namespace keel {
namespace {

/// Such as 0 < x < 1, which would compare the truth of the first half with 1.
bool chains_comparisons(const std::string& text) {
  std::vector<bool> has_compared{false};  // In the operand that each open bracket is at.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(') has_compared.push_back(false);
    if (letter == ')' && has_compared.size() > 1) has_compared.pop_back();
    if (std::string_view("&|?:,").find(letter) != std::string_view::npos)
      has_compared.back() = false;
    if (std::string_view("<>=!").find(letter) == std::string_view::npos) continue;
    if (has_compared.back()) return true;
    has_compared.back() = true;
    if (text[at + 1] == '=') ++at;
  }
  return false;
}

/// muParser would take "x = 0" as an assignment, and "0,5" as two results.
std::string misreading_of(const std::string& text, int results) {
  if (results != 1) return "it holds a comma outside a function's arguments";
  if (chains_comparisons(text)) return "it chains comparisons; write a < x && x < b";
  for (auto at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const bool compares = text[at + 1] == '=' ||
                          std::string_view("<>=!").find(text[at - 1]) != std::string_view::npos;
    if (!compares) return "it holds a single =, where == compares";
  }
  return "";
}

/// Respells what other languages allow: any letter case, ** for powers, and 1.d-3.
std::string respelt(const std::string& text) {
  std::string plain = lower_case(text);
  for (auto at = plain.find("**"); at != std::string::npos; at = plain.find("**", at)) {
    plain.replace(at, 2, 1, '^');
  }
  for (auto at = plain.find('d', 1); at != std::string::npos; at = plain.find('d', at + 1)) {
    if (plain[at - 1] == '.' || (plain[at - 1] >= '0' && plain[at - 1] <= '9')) plain[at] = 'e';
  }
  return plain;
}

}  // namespace

struct Formula::Evaluator {
  mu::Parser parser;
  Real3 position{};
  double radius = 0;
};

Formula::Formula(std::string text)
    : text_(std::move(text)), evaluator_(std::make_unique<Evaluator>()) {
  mu::Parser& parser = evaluator_->parser;
  parser.ClearConst();  // Its _pi has only 13 digits.
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineFun("pow", +[](double a, double b) { return std::pow(a, b); });
  parser.DefineFun("mod", +[](double a, double b) { return a - b * std::floor(a / b); });
  parser.DefineFun("floor", +[](double a) { return std::floor(a); });
  parser.DefineFun("ceil", +[](double a) { return std::ceil(a); });
  parser.DefineFun("erf", +[](double a) { return std::erf(a); });
  parser.DefineVar("x", &evaluator_->position[0]);
  parser.DefineVar("y", &evaluator_->position[1]);
  parser.DefineVar("z", &evaluator_->position[2]);
  parser.DefineVar("r", &evaluator_->radius);
  parser.SetExpr(text_);
}

Formula::~Formula() = default;

Formula Formula::read(Section& section, const std::string& key,
                      const std::optional<std::string>& fallback, const std::string& help) {
  const std::string text = section.text(key, fallback, help);
  if (!section.has(key)) return Formula(fallback.value_or("0"));
  std::string fault;
  try {
    const Formula formula(respelt(text));
    int results = 0;
    formula.evaluator_->parser.Eval(results);
    fault = misreading_of(formula.text_, results);
    if (fault.empty()) return formula;
  } catch (const mu::ParserError& error) {
    fault = error.GetMsg();
  }
  section.complain(key, fmt::format("the formula for {} cannot be read: {}", key, fault),
                   "Use x, y, z, r, pi, + - * / ^, functions such as sin, and a < b ? c : d.");
  return Formula("0");
}

double Formula::operator()(const Real3& position) const {
  const auto [x, y, z] = position.values;
  evaluator_->position = position;
  evaluator_->radius = std::sqrt(x * x + y * y + z * z);
  return evaluator_->parser.Eval();
}

}  // namespace keel
