#include "keel/input/parthenon_deck.hpp"

#include <random>

#include "support/support.hpp"

namespace keel::test {
namespace {

std::string canonical(const std::string& text) {
  const Deck deck = parse_parthenon_deck(text, "a.in");
  EXPECT_TRUE(deck.complaints.empty()) << deck.complaints[0].cause;
  return lower_case(format_parthenon_deck(deck));
}

TEST(ParthenonDeck, JoinsLinesMergesBlocksAndKeepsTheLastValue) {
  EXPECT_EQ(
      canonical(
          "<a>\nlist = x, & # more\n\n y\nn = 1\n#<b>\n<c/d>\nk=v\n<a>\nn = 2\n<par_end>\njunk"),
      "<a>\nlist = x,y\nn = 2\n<c/d>\nk = v\n<par_end>\n");
}

TEST(ParthenonDeck, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = canonical("<time>\ncfl = 0.3\nn = 4\n");
  for (const char* text :
       {"<time>\r\ncfl = 0.3\r\nn = 4\r\n", "<time>\rcfl = 0.3\rn = 4",
        "\xEF\xBB\xBF<time>\ncfl = 0.3\nn = 4\n\x1A", "\t< time >\t\n\tcfl\t=\t0.3\t\nn=4",
        "<time> # d\xE9j\xE0 caf\xC3\xA9\ncfl\u00A0=\u00A00.3\nn = 4\n",
        "<TIME>\nCFL = 0.3\nN = 4\n"}) {
    EXPECT_EQ(canonical(text), clean) << text;
  }
}

TEST(ParthenonDeck, ComplainsOfEveryBadLine) {
  const Deck deck = parse_parthenon_deck("n = 1\n<a\ncfl 0.3\nlist = x &\n<b>\nk = &\n", "a.in");
  std::vector<int> lines;
  lines.reserve(deck.complaints.size());
  for (const Complaint& complaint : deck.complaints) lines.push_back(complaint.place.line);
  EXPECT_EQ(lines, (std::vector{1, 2, 3, 4, 6}));
}

TEST(ParthenonDeck, OverridesSplitAtTheLastSlashBeforeTheValue) {
  Deck deck("a.in");
  apply_parthenon_overrides(deck, {"parthenon/job/id=runs/a=b", "nlim=3", "a/b=1\n<c>"});
  EXPECT_EQ(deck.find("parthenon/job")->entries.at("id").value, "runs/a=b");
  EXPECT_EQ(deck.complaints.size(), 2);
}

TEST(ParthenonDeck, RefusesWhatIsNoDeck) {
  const Folder folder;
  const auto refusal = [](const auto& path) {
    return error_of(Status::bad_input, [&] { read_deck_text(path); });
  };
  EXPECT_THAT(refusal(folder / "absent"), HasSubstr("No such file"));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("Is a directory"));
  EXPECT_THAT(refusal(folder.write("wide", std::string("\xFF\xFE<\0a\0", 6))), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal(folder.write("huge", std::string(largest_deck + 1, '#'))),
              HasSubstr("limit of 1 MiB"));
}

// A checkpoint stores its deck as text, so whatever is accepted must survive being written out.
TEST(ParthenonDeck, AnyAcceptedTextSurvivesARoundTrip) {
  const std::vector<std::string> pieces{"<a>\n", "<B/c>\n", "k", "K",  " = ",     "=",
                                        "1",     "&",       "#", "\n", "\n",      "\r",
                                        "\t",    ",",       "<", ">",  "\xC2\xA0"};
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 50'000; ++trial) {
    std::string text = "<a>\nk =";
    for (auto n = random() % 10; n > 0; --n) text += pieces[random() % pieces.size()];
    const Deck deck = parse_parthenon_deck(text, "a.in");
    if (!deck.complaints.empty()) continue;
    ++accepted;
    ASSERT_EQ(canonical(format_parthenon_deck(deck)), canonical(text)) << text;
  }
  EXPECT_GT(accepted, 5000);
}

}  // namespace
}  // namespace keel::test
