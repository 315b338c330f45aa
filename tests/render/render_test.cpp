#include "render/render.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sheet/chart.h"
#include "sheet/editing.h"
#include "support/sample_sheet.h"

namespace workings {
namespace {

using test::sample_sheet;
using testing::HasSubstr;
using testing::Not;

constexpr const char* markup = "</script><img src=x>&amp; \"/* data */\"";

// What a browser takes as the page's data: all up to the first tag that ends the script element.
Json data_of(const std::string& page) {
  const std::string opening = R"(<script id="data" type="application/json">)";
  const size_t start = page.find(opening) + opening.size();
  return Json::parse(page.substr(start, page.find("</script", start) - start));
}

TEST(SheetJson, HoldsTheStepsAndEveryGrid) {
  EXPECT_EQ(sheet_json(sample_sheet(), Language::en), Json::parse(R"({
    "title": "height", "summary": "missing", "complete": true,
    "steps": [{"title": "Sum", "caption": "Multiply and add.", "grids": ["z"]},
              {"title": "Decide", "caption": "Take the sign.", "grids": ["answer"]}],
    "grids": [
      {"id": "x", "symbol": "x", "rows": {"total": 2, "shown": [1, 2], "names": ["height", "age"]},
       "columns": {"total": 1, "shown": [1]}, "values": [[3], [-2]]},
      {"id": "w", "symbol": "w", "rows": {"total": 1, "shown": [1]},
       "columns": {"total": 2, "shown": [1, 2]}, "values": [[4, 0.5]]},
      {"id": "z", "symbol": "z", "rows": {"total": 1, "shown": [1]},
       "columns": {"total": 1, "shown": [1]}, "values": [[11]]},
      {"id": "answer", "symbol": "y", "rows": {"total": 1, "shown": [1]},
       "columns": {"total": 1, "shown": [1]}, "values": [["height"]]}]})"));
  EXPECT_EQ(sheet_json(sample_sheet(), Language::zh)["summary"], "缺失");
}

TEST(SheetJson, JoinsGridsThatShareAnAlias) {
  Worksheet sheet;
  for (const double first : {1, 3}) {
    sheet.add({.id = "part", .rows = whole_axis(2), .alias = "whole"},
              [&](size_t row, size_t) { return given(first + static_cast<double>(row)); });
  }
  const Json grids = sheet_json(sheet, Language::en)["grids"];
  ASSERT_EQ(grids.size(), 3);
  EXPECT_EQ(grids[2]["id"], "whole");
  EXPECT_EQ(grids[2]["values"], Json::parse("[[1, 3], [2, 4]]"));
}

TEST(SheetText, ShowsEachGivenBeforeTheArithmeticThatUsesIt) {
  EXPECT_EQ(sheet_text(sample_sheet(), Language::en), R"(height
missing

1. Sum
    Multiply and add.

    w  4  0.5

    x
    height   3
    age     −2

    z = 4 × 3 + 0.5 × (−2) = 11

2. Decide
    Take the sign.

    y = height, since z = 11 > 0
)");
}

TEST(SheetText, EscapesControlCodes) {
  const std::string text = sheet_text(sample_sheet("a\x1b[2J\nb"), Language::en);
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(text, HasSubstr(R"(y = a\x1b[2J\nb, since)"));
}

TEST(SheetHtml, KeepsAUsersTextOutOfTheMarkup) {
  const std::string page = sheet_html(sample_sheet(markup), Language::en);
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  const Json data = data_of(page);
  EXPECT_EQ(data["title"], markup);
  EXPECT_EQ(data["grids"][0]["rows"]["names"][0], markup);
  EXPECT_EQ(data["choices"][0][1], markup);
}

TEST(SheetHtml, HoldsEveryLanguageAndFormulasOverNumberedCells) {
  const std::string page = sheet_html(sample_sheet(), Language::zh, {"index.html", "next.html"});
  EXPECT_THAT(page, HasSubstr("class Player"));
  const Json data = data_of(page);
  EXPECT_EQ(data["language"], "zh");
  EXPECT_EQ(data["summary"], Json::parse(R"({"en": "missing", "zh": "缺失"})"));
  EXPECT_EQ(data["links"]["next"], "next.html");
  EXPECT_EQ(data["grids"][2]["cells"][0], Json::parse(R"({
    "origin": "recorded", "value": 11,
    "formula": ["add", ["multiply", {"cell": 2}, {"cell": 0}],
                       ["multiply", {"cell": 3}, {"cell": 1}]]})"));
  EXPECT_EQ(data["steps"][1]["example"], 5);
}

TEST(BlankSheet, ShowsNoAnswerInAnyFormat) {
  const Worksheet blank = blanked(sample_sheet());
  const std::string text = sheet_text(blank, Language::en);
  EXPECT_THAT(text, HasSubstr("z  ____"));
  EXPECT_THAT(text, Not(HasSubstr("11")));
  const Json grids = sheet_json(blank, Language::en)["grids"];
  EXPECT_EQ(grids[2]["values"].dump(), "[[null]]");
  EXPECT_EQ(grids[3]["values"].dump(), "[[null]]");
  const Json data = data_of(sheet_html(blank, Language::en));
  EXPECT_EQ(data["handout"], true);
  EXPECT_EQ(data["grids"][2]["cells"][0]["value"], nullptr);
  EXPECT_EQ(data["sections"][0]["plots"], Json::array());
}

TEST(IndexHtml, EscapesTitlesAndLinksToEachFile) {
  const std::string page = index_html({{"mlp", markup, markup, "a < b"}}, {{markup, markup}},
                                      {"html", "pdf"}, Language::zh);
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  EXPECT_THAT(page,
              HasSubstr(R"(href="mlp.html"><span lang="en">&lt;/script>&lt;img src=x>&amp;amp;)"));
  EXPECT_THAT(page, HasSubstr("a &lt; b"));
  EXPECT_THAT(page, HasSubstr(R"(<a href="mlp.pdf">pdf</a>)"));
  EXPECT_THAT(page, HasSubstr(R"(<html lang="zh">)"));
  EXPECT_EQ(data_of(page)["language"], "zh");
}

TEST(ReportHtml, HoldsPlotsTablesAndTheirWorksheets) {
  const Plot plot = chart("epoch", "loss", {{Mark::line, {{1, 1.0 / 3}, {2, 2}}}});
  const Listing listing{.rows = {{"class", "rows"}, {markup, 7}}, .sheets = {sample_sheet()}};
  Report report{.title = markup, .facts = {{"Model", "mlp"}}};
  report.chapters.push_back({"fit", "Fit", {figure("Loss", "", plot), {"Classes", "", listing}}});
  const std::string page = report_html(report, Language::en);
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  const Json data = data_of(page);
  EXPECT_EQ(data["title"], markup);
  const Json& figures = data["chapters"][0]["figures"];
  const Json& frame = figures[0]["animation"]["frames"][0];
  EXPECT_EQ(frame["yAxis"]["name"], "loss");
  EXPECT_EQ(frame["series"][0]["points"], Json::parse("[[1, 0.3333], [2, 2]]"));
  EXPECT_EQ(figures[1]["listing"]["rows"][1][0], markup);
  EXPECT_EQ(figures[1]["listing"]["sheets"][0]["title"], "height");
}

TEST(ListingText, AlignsWordsLeftAndNumbersRight) {
  EXPECT_EQ(listing_text({{{"class", "rows"}, {"猫", 7}}}, Language::en),
            "  class  rows\n  猫        7\n");
}

}  // namespace
}  // namespace workings
