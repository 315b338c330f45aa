#include "base/text.h"

#include <gmock/gmock.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/strings.h"
#include "base/text_table.h"
#include "support/errors.h"

namespace workings {
namespace {

using test::error_of;

TEST(Strings, ParsesOnlyWholeDecimalNumbers) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::pair<const char*, double> numbers[] = {
      {"1.5", 1.5}, {"+1", 1}, {"-.5", -0.5}, {"2E3", 2000}, {"1e-999", 0}, {"1e999", infinity}};
  for (const auto& [text, value] : numbers) EXPECT_EQ(parse_number(text), value) << text;
  for (const char* text : {"", "+", "+-1", "1,5", "1 2", "0x10", "1e", "5%"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(Strings, NormalizingKeepsTheTextAfterANul) {
  using namespace std::string_literals;
  EXPECT_EQ(to_nfc("1\0e\u0301"s), "1\0\u00e9"s);
  EXPECT_EQ(case_folded("A\0\u00c9"s), "a\0\u00e9"s);
  EXPECT_EQ(to_nfc("1\0\xf3"s), "1\0\xf3"s);
}

TEST(Strings, SpellsAFloatAsItWasWritten) {
  EXPECT_EQ(format_number(0.1F), "0.1");
  EXPECT_EQ(as_written(0.1F), 0.1);
}

TEST(Strings, FoldsCaseAndUnicodeForm) {
  EXPECT_EQ(case_folded("Cafe\u0301"), "caf\u00e9");
  EXPECT_EQ(case_folded("ＭＡＬＥ"), "male");
}

TEST(Strings, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("\x1b[2J\n\xff企"), "\\x1b[2J\\n\\xff企");
}

TEST(Strings, MeasuresInTerminalCells) {
  EXPECT_EQ(display_width("a企鹅"), 5);
  EXPECT_EQ(shortened("企鹅企鹅", 6), "企鹅…");
  EXPECT_EQ(shortened("企鹅企", 6), "企鹅企");
  EXPECT_EQ(text_table({{"企鹅", "1"}, {"a", "100"}}, "lr"), "企鹅    1\na     100\n");
}

TEST(Text, AFrontEndNamesTheOptionsButNotTheUsersText) {
  const OptionNames names{{"lr", "rate"}, {"scale", "scale"}, {"scale robust", "scale='robust'"}};
  const auto worded = [&](const char* pattern, const Text& argument) {
    return Text::from_pattern(pattern, {argument}).in(Language::en, &names);
  };
  EXPECT_EQ(worded("lower --lr, or --scale robust for {0}", std::string("--lr")),
            "lower rate, or scale='robust' for --lr");
  EXPECT_EQ(worded("{0} and --scale differ", "--lr"), "rate and scale differ");
  EXPECT_EQ(worded("--{0} is wrong", std::string("lr")), "rate is wrong");
  EXPECT_EQ(worded("{0}{? (--keep overrides)}{?; see --lr}", "a"), "a; see rate");
  EXPECT_EQ(Text::from_pattern("a{? (--keep overrides)}", {}).in(Language::en),
            "a (--keep overrides)");
}

TEST(Text, FillsPatterns) {
  const char* const pattern = "{1} has {0:row|rows}";
  const std::pair<Text, const char*> cases[] = {
      {Text::from_pattern(pattern, {1, "a"}), "a has 1 row"},
      {Text::from_pattern(pattern, {2, "{0}"}), "{0} has 2 rows"},
      {quote_list({"a", "b", "c", "d"}, 2), "'a', 'b' and 2 more"},
      {error_at({"f.csv", 3, 2}, "bad").message(), "f.csv, line 3, column 2: bad"},
      {error_at({"f.csv"}, "bad").message(), "f.csv: bad"}};
  for (const auto& [text, words] : cases) EXPECT_EQ(text.in(Language::en), words);
}

TEST(Json, ErrorsGiveThePlace) {
  const auto parsing = [](const std::string& text) {
    return error_of([&] { parse_json(text, "m"); });
  };
  EXPECT_EQ(parsing("{\"a\": 1,\n \"b\": x}"), "m, line 2, column 7: this is not valid JSON");
  EXPECT_EQ(parsing("[x]"), "m, line 1, column 2: this is not valid JSON");
  EXPECT_EQ(parsing(std::string(100'000, '[')), "m: the JSON is nested too deeply");

  const Json json = Json::parse(R"({"a": [{"b": 1}, {"b": -1}]})");
  EXPECT_EQ(error_of([&] { JsonReader(json, "m")["a"].items()[1]["b"].count(); }),
            "m: a[2].b: expected a whole number");
}

TEST(Json, PutsEachInnermostListOnOneLine) {
  EXPECT_EQ(readable_json(Json::parse(R"({"w":[[1,2],[3,4]]})")),
            "{\n  \"w\": [\n    [1, 2],\n    [3, 4]\n  ]\n}\n");
}

}  // namespace
}  // namespace workings
