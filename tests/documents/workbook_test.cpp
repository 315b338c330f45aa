#include <gmock/gmock.h>

#include "documents/homework.h"
#include "documents/sheet_file.h"
#include "documents/workbook/formulas.h"
#include "documents/workbook/handed_in.h"
#include "documents/workbook/table_writer.h"
#include "sheet/editing.h"
#include "support/errors.h"
#include "support/files.h"
#include "support/sample_sheet.h"
#include "xlsx/reader.h"

namespace workings {
namespace {

using test::sample_sheet;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string workbook_of(const Worksheet& sheet, const std::string& metadata = "") {
  RenderContext context;
  return render(sheet, SheetFormat::xlsx, context, metadata);
}

std::vector<TabCell> first_tab_of(const std::string& bytes) {
  Workbook book(bytes, "t.xlsx");
  const auto source = book.cells_of(0);
  std::vector<TabCell> cells;
  while (const auto cell = source->next()) cells.push_back(*cell);
  return cells;
}

// The text of each element of this name in the first tab's XML.
std::vector<std::string> elements_in(const std::string& bytes, std::string_view name) {
  Package package(ZipFile::of(bytes, "t.xlsx").value());
  XmlReader xml = package.part("xl/worksheets/sheet1.xml");
  std::vector<std::string> texts;
  while (const auto tag = xml.next()) {
    if (tag->ends(name)) texts.emplace_back(tag->content);
  }
  return texts;
}

TEST(SheetFile, TheExtensionPicksTheFormat) {
  RenderContext context;
  const std::pair<const char*, const char*> signatures[] = {{"a.html", "<!DOCTYPE html>"},
                                                            {"a.PDF", "%PDF"},
                                                            {"a.png", "\x89PNG"},
                                                            {"a.svg", "<?xml"},
                                                            {"a.gif", "GIF8"},
                                                            {"a.txt.xlsx", "PK"},
                                                            {"a.json", "{\n"},
                                                            {"a.txt", "height\n"}};
  for (const auto& [path, signature] : signatures)
    EXPECT_THAT(render(sample_sheet(), sheet_format_for(path), context), StartsWith(signature));
  EXPECT_THAT(test::error_of<UsageError>([] { sheet_format_for("a.docx"); }),
              HasSubstr("must end in one of .html, .pdf"));
}

TEST(SheetWorkbook, AFormulaPointsAtItsOperandsAndKeepsItsValue) {
  const std::string bytes = workbook_of(sample_sheet());
  std::map<std::string, std::string> at;  // by the cell's text
  for (const TabCell& cell : first_tab_of(bytes)) at[cell.text] = cell.at.name();
  EXPECT_THAT(elements_in(bytes, "f"),
              ElementsAre(at.at("4") + "*" + at.at("3") + "+" + at.at("0.5") + "*" + at.at("-2"),
                          "INDEX('lists'!$A$1:$A$2,1+IF(" + at.at("11") + ">0,1,0))"));
  EXPECT_TRUE(ZipFile::of(bytes, "t.xlsx").value().find("xl/media/image1.png"));
}

TEST(SheetWorkbook, AUsersTextNeverBecomesAFormula) {
  const std::string name = "=1+<b>&\"";
  const std::string bytes = workbook_of(sample_sheet(name));
  const TabCell title = first_tab_of(bytes).at(0);
  EXPECT_EQ(title.text, name);
  EXPECT_FALSE(title.is_formula);
  EXPECT_THAT(elements_in(bytes, "f"), testing::Each(testing::Not(HasSubstr("<b>"))));
}

TEST(SheetWorkbook, ABlankOneHasNoAnswersAndIsProtected) {
  const std::string bytes = workbook_of(blanked(sample_sheet()));
  EXPECT_THAT(elements_in(bytes, "f"), ElementsAre());
  for (const TabCell& cell : first_tab_of(bytes)) EXPECT_NE(cell.text, "11");
  EXPECT_EQ(elements_in(bytes, "sheetProtection").size(), 1);
  EXPECT_EQ(elements_in(workbook_of(sample_sheet()), "sheetProtection").size(), 0);
}

TEST(SheetWorkbook, FormulasFollowASpreadsheetsPrecedence) {
  const Worksheet sheet = sample_sheet();
  const Placement placement{{{0, 0}}};
  const Formula a(CellId{0, 0});
  const Formula b(CellId{0, 1});
  const std::pair<Formula, const char*> cases[] = {
      {-squared(a), "=-(A1^2)"},
      {squared(-a), "=(-A1)^2"},
      {a - (a - b), "=A1-(A1-A2)"},
      {a / (a * b), "=A1/(A1*A2)"},
      {(a + b) * -3, "=(A1+A2)*(-3)"},
      {apply(Op::ln, a), "=LN(A1)"},
      {{Op::arg_max, {a, b}}, "=IF(A1=MAX(A1,A2),0,1)"},
      {{Op::if_missing, {a, 7}}, "=IF(NOT(ISNUMBER(A1)),7,A1)"},
      {{Op::if_among, {a, 1, 2, b, 0}}, "=IF(ISNUMBER(MATCH(A1,{1,2},0)),A2,0)"}};
  for (const auto& [formula, text] : cases)
    EXPECT_EQ(spreadsheet_formula(sheet, placement, derived(formula)), text);
}

TEST(SheetWorkbook, LongMetadataAndTheAnswersAreReadBack) {
  const test::TempFolder folder;
  const std::string metadata = std::string(45'000, 'm') + "end";
  const HandedIn handed = read_handed_in(folder.write("t", workbook_of(sample_sheet(), metadata)));
  EXPECT_TRUE(handed.metadata == metadata);
  EXPECT_EQ(handed.grids.size(), 2);
  EXPECT_EQ(handed.grids.at("z").at(0).text, "11");
  EXPECT_EQ(handed.grids.at("answer").at(0).text, "height");
}

TEST(TableWorkbook, KeepsNumbersAsNumbersAndTextAsText) {
  XlsxTableWriter writer;
  writer.add("=1+1");
  writer.add("007");
  writer.end_row();
  writer.add(0.1);
  std::vector<std::string> cells;
  for (const auto& [at, kind, text, is_formula] : first_tab_of(writer.finish())) {
    EXPECT_FALSE(is_formula);
    cells.push_back(at.name() + (kind == TabCell::Kind::number ? " number " : " text ") + text);
  }
  EXPECT_THAT(cells, ElementsAre("A1 text =1+1", "B1 text 007", "A2 number 0.1"));
}

TEST(Homework, TheOneWrongCellOfAWorkbookIsFound) {
  const Problem problem = draw_problem(open_lesson(Catalogue::exercises, "mlp"), 1);
  Worksheet written = problem.solved;
  const CellId wrong = mark_answers(written, {}).cells.at(0).cell;
  written.grids[wrong.grid].cells[wrong.index].value = 99;
  const test::TempFolder folder;
  const MarkedWork marked = mark_file(folder.write(
      "t", workbook_of(written, exercise_metadata({"mlp", "张伟", 1}, problem.lesson))));
  EXPECT_EQ(marked.assigned.assignment.student, "张伟");
  ASSERT_EQ(marked.marks.count(Verdict::wrong), 1);
  EXPECT_EQ(marked.marks.first_wrong()->cell, wrong);
  EXPECT_EQ(marked.typed.at(wrong), "99");
}

}  // namespace
}  // namespace workings
