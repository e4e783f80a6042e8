#include "keel/input/parmparse_deck.hpp"

#include "keel/input/complaints.hpp"
#include "support/support.hpp"

namespace keel::test {
namespace {

/// The keys in their normal form, or the complaints.
std::string parsed(const std::string& text, const ParmParseOptions& options = {},
                   const std::string& file = "inputs") {
  const Deck deck = parse_parmparse_deck(text, file, options);
  if (!deck.complaints.empty()) return format_complaints(deck.complaints, "error");
  std::string normal = format_parmparse_deck(deck);
  EXPECT_EQ(format_parmparse_deck(parse_parmparse_deck(normal, "again")), normal);
  std::replace(normal.begin(), normal.end(), '"', '\'');
  return normal;
}

TEST(ParmParse, SplitsEntriesAndValues) {
  EXPECT_EQ(parsed("a.b.c=1  2 d = x#y # z = 1\nd = \"p = # q\" \"\" (1, (2 3))"),
            "a.b.c = '1' '2'\nd = 'p = # q' '' '(1, (2 3))'\n");
  EXPECT_EQ(parsed("a = 1#x"), "a = '1#x'\n");
  EXPECT_EQ(parsed("a = 1 \\ # more\n 2\\\n 3\nb = \"x\ny\""), "a = '1' '2' '3'\nb = 'x y'\n");
  EXPECT_EQ(parsed("\xEF\xBB\xBF"
                   "a\xC2\xA0=\t1\r\n&fortin\n b = 2, !\n/\rc = 3"),
            "a = '1'\nc = '3'\n");
  EXPECT_EQ(parsed("f_function = (x <= 1) * \\\n y # why\ng = 1"),
            "f_function = '(x <= 1) *' 'y'\ng = '1'\n");
}

TEST(ParmParse, ReadsOverridesAfterTheDeck) {
  EXPECT_EQ(parsed("a = 1", {.overrides = {"a=2 -3 b=4", "c", "= 5", "d=", "e_function=r=1; r"}}),
            "a = '2' '-3'\nb = '4'\nc = '5'\nd = ''\ne_function = 'r=1; r'\n");
}

TEST(ParmParse, SelectsTextByDimension) {
  const std::string text =
      "#if (AMREX_SPACEDIM < 2)\na = 1\n#elif AMREX_SPACEDIM == 2\na = 2\n#else\n"
      "  #if AMREX_SPACEDIM >= 2\n  a = 3\n  #endif\n#endif\n#if you like, a comment";
  for (const int dimensions : {1, 2, 3})
    EXPECT_EQ(parsed(text, {dimensions}), "a = '" + std::to_string(dimensions) + "'\n");
}

TEST(ParmParse, IncludesFilesUpToALimit) {
  const Folder folder;
  folder.write("base", "a = 1 b = 2");
  EXPECT_EQ(parsed("a = 0\nFILE = base\nb = 3", {}, folder / "inputs"), "a = '1'\nb = '3'\n");
  folder.write("loop", "FILE = loop\nFILE = loop");
  const std::string refusal = parsed("FILE = loop", {}, folder / "inputs");
  EXPECT_THAT(refusal, HasSubstr("loop:1: error: FILE passes the limit"));
  EXPECT_EQ(count_of(refusal, "error"), 1);
}

TEST(ParmParse, NamesTheLineOfEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a = 1\n 2", "inputs:2: error: \"2\" is not the start"},
      {"a =\nb = 1", "inputs:1: error: a has no value"},
      {"a = 1\n= 2", "inputs:2: error"},
      {"a == 1", "inputs:1: error"},
      {"a = 1\nb = \"x\nc = 1", "inputs:2: error: a quote"},
      {"#if AMREX_SPACEDIM == 2\n", "inputs:1: error: this #if has no #endif"},
      {"#if AMREX_SPACEDIM = 2\n#endif", "inputs:1: error: this condition"},
      {"#endif", "follows no #if"},
      {"&probin\na = 1", "never ends"},
      {"FILE = absent", "absent cannot be read"}};
  for (const auto& [text, fault] : cases) EXPECT_THAT(parsed(text), HasSubstr(fault));
}

}  // namespace
}  // namespace keel::test
