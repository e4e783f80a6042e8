#include "keel/input/formula.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <map>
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

/// muParser would take "x = 0" as an assignment.
std::string misreading_of(const std::string& text) {
  if (chains_comparisons(text)) return "it chains comparisons; write a < x && x < b";
  for (auto at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const bool compares =
        text[at + 1] == '=' ||
        (at > 0 && std::string_view("<>=!").find(text[at - 1]) != std::string_view::npos);
    if (!compares) return "it holds a single =, where == compares";
  }
  return "";
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || letter == '_' || letter == '.' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

using Locals = std::map<std::string, std::string, std::less<>>;

/// Respells what other languages allow: any letter case, **, `and`, `or` and 1.d-3. A local
/// variable keeps its case, so that R and r may differ.
std::string respelt(std::string_view text, const Locals& locals) {
  std::string plain;
  while (!text.empty()) {
    std::size_t length = std::find_if_not(text.begin(), text.end(), is_in_word) - text.begin();
    if (length == 0) length = text.starts_with("**") ? 2 : 1;
    const auto local = locals.find(text.substr(0, length));
    std::string word = local != locals.end() ? local->second : lower_case(text.substr(0, length));
    if (is_digit(word[0]) || word[0] == '.') std::replace(word.begin(), word.end(), 'd', 'e');
    plain += word == "**" ? "^" : word == "and" ? "&&" : word == "or" ? "||" : word;
    text.remove_prefix(length);
  }
  return plain;
}

/// Undoes what pasting from a paper or a web page brings, and drops any quotes around the formula.
std::string in_ascii(std::string text) {
  for (const auto& [typeset, plain] :
       std::initializer_list<std::pair<std::string_view, const char*>>{{"\u2212", "-"},
                                                                       {"\u2013", "-"},
                                                                       {"\u00D7", "*"},
                                                                       {"\u00A0", " "},
                                                                       {"\u201C", " "},
                                                                       {"\u201D", " "},
                                                                       {"\"", " "}}) {
    for (auto at = text.find(typeset); at != std::string::npos; at = text.find(typeset, at))
      text.replace(at, typeset.size(), plain);
  }
  return text;
}

/// A formula in muParser's language, in which "a = 1; a + x" is "local0=(1),local0 + x".
struct Translation {
  std::string text;
  int locals = 0;
  std::string fault;
};

Translation translated(std::string_view text) {
  constexpr int most_locals = 256;
  Translation result;
  Locals locals;
  text = trimmed(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  for (auto end = text.find(';'); end != std::string_view::npos; end = text.find(';')) {
    const std::size_t equals = std::min(text.find('='), end);
    const std::string name(trimmed(text.substr(0, equals)));
    if (equals == end || name.empty() || is_digit(name[0]) ||
        !std::all_of(name.begin(), name.end(), is_in_word)) {
      return {.fault = "each part before a ; must be name = value"};
    }
    if (result.locals == most_locals) return {.fault = "it sets more than 256 variables"};
    const std::string value = respelt(text.substr(equals + 1, end - equals - 1), locals);
    if (result.fault.empty()) result.fault = misreading_of(value);
    locals[name] = fmt::format("local{}", result.locals++);
    result.text += fmt::format("{}=({}),", locals[name], value);
    text.remove_prefix(end + 1);
  }
  const std::string last = respelt(text, locals);
  if (result.fault.empty()) result.fault = misreading_of(last);
  result.text += last;
  return result;
}

/// The standard library throws outside the integrals' domain.
template <double (*integral)(double)>
double elliptic(double modulus) {
  return std::abs(modulus) <= 1 ? integral(modulus) : std::nan("");
}

void define_functions(mu::Parser& parser) {
  parser.ClearConst();  // Its _pi has only 13 digits.
  parser.DefineConst("pi", std::numbers::pi);
  parser.DefineFun("pow", +[](double a, double b) { return std::pow(a, b); });
  parser.DefineFun("mod", +[](double a, double b) { return a - b * std::floor(a / b); });
  parser.DefineFun("fmod", +[](double a, double b) { return std::fmod(a, b); });
  parser.DefineFun("fabs", +[](double a) { return std::abs(a); });
  parser.DefineFun("floor", +[](double a) { return std::floor(a); });
  parser.DefineFun("ceil", +[](double a) { return std::ceil(a); });
  parser.DefineFun("erf", +[](double a) { return std::erf(a); });
  parser.DefineFun("if", +[](double test, double a, double b) { return test != 0 ? a : b; });
  parser.DefineFun(
      "heaviside", +[](double a, double at_0) { return a < 0   ? 0
                                                       : a > 0 ? 1
                                                               : at_0; });
  parser.DefineFun(
      "jn", +[](double order, double a) {
        return std::abs(order) <= 1e4 ? jn(static_cast<int>(order), a) : std::nan("");
      });
  parser.DefineFun("comp_ellint_1", elliptic<std::comp_ellint_1>);
  parser.DefineFun("comp_ellint_2", elliptic<std::comp_ellint_2>);
}

}  // namespace

struct Formula::Evaluator {
  mu::Parser parser;
  Real3 position{};
  double radius = 0;
  double time = 0;
  std::vector<double> locals;
};

Formula::Formula(Source source)
    : source_(std::move(source)), evaluator_(std::make_unique<Evaluator>()) {
  mu::Parser& parser = evaluator_->parser;
  define_functions(parser);
  parser.DefineVar("x", &evaluator_->position[0]);
  parser.DefineVar("y", &evaluator_->position[1]);
  parser.DefineVar("z", &evaluator_->position[2]);
  parser.DefineVar("r", &evaluator_->radius);
  if (source_.has_time) parser.DefineVar("t", &evaluator_->time);
  evaluator_->locals.resize(source_.locals);
  for (int n = 0; n < source_.locals; ++n)
    parser.DefineVar(fmt::format("local{}", n), &evaluator_->locals[n]);
  parser.SetExpr(source_.text);
}

Formula::Formula(Formula&& other) noexcept = default;
Formula& Formula::operator=(Formula&& other) noexcept = default;
Formula::~Formula() = default;

Formula Formula::read(Section& section, const std::string& key,
                      const std::optional<std::string>& fallback, const std::string& help,
                      Of variables) {
  const bool has_time = variables == Of::space_and_time;
  const std::string written = section.phrase(key, fallback, help);
  if (!section.has(key)) return Formula({fallback.value_or("0")});
  auto [text, locals, fault] = translated(in_ascii(written));
  try {
    if (fault.empty()) {
      Formula formula({text, locals, has_time});
      int results = 0;
      formula.evaluator_->parser.Eval(results);
      formula.source_.has_time = formula.evaluator_->parser.GetUsedVar().contains("t");
      // muParser takes "0,5" as two results.
      if (results == locals + 1) return formula;
      fault = "it holds a comma outside a function's arguments";
    }
  } catch (const mu::ParserError& error) {
    fault = error.GetMsg();
  }
  section.complain(
      key, fmt::format("the formula for {} cannot be read: {}", section.spelling(key), fault),
      fmt::format("Use x, y, z, r, {}pi, + - * / ^, functions such as sin, and a < b ? c : d.",
                  has_time ? "t, " : ""));
  return Formula({"0"});
}

double Formula::operator()(const Real3& position, double time) const {
  const auto [x, y, z] = position.values;
  evaluator_->position = position;
  evaluator_->radius = std::sqrt(x * x + y * y + z * z);
  evaluator_->time = time;
  return evaluator_->parser.Eval();
}

}  // namespace keel
