// The workbooks here are written by hand, as ECMA-376 describes them.
#include "xlsx/reader.h"

#include <gmock/gmock.h>
#include <zip.h>

#include "support/errors.h"
#include "support/files.h"

namespace workings {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class XlsxReader : public testing::Test {
 protected:
  std::string zipped() const {
    const test::TempFolder folder;
    zip_t* zip = zip_open(folder.path("t").c_str(), ZIP_CREATE, nullptr);
    for (const auto& [name, xml] : parts)
      zip_file_add(zip, name.c_str(), zip_source_buffer(zip, xml.data(), xml.size(), 0), 0);
    zip_close(zip);
    return folder.read("t");
  }

  // The cells of a tab with these rows, each as "A1=text". A number has "#" in place of "=", and a
  // formula with no saved value has "?".
  std::vector<std::string> cells_in(const std::string& rows) {
    parts["xl/data.xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>";
    Workbook book(zipped(), "t.xlsx");
    const auto source = book.cells_of(0);
    std::vector<std::string> cells;
    while (const auto cell = source->next())
      cells.push_back(cell->at.name() + "=#?"[static_cast<size_t>(cell->kind)] + cell->text);
    return cells;
  }

  std::map<std::string, std::string> parts{
      {"_rels/.rels", R"(<Relationships>
         <Relationship Id="a" Type="x/officeDocument" Target="xl/book.xml"/></Relationships>)"},
      {"xl/_rels/book.xml.rels", R"(<Relationships>
         <Relationship Id="a" Type="x/worksheet" Target="/xl/data.xml"/>
         <Relationship Id="b" Type="x/sharedStrings" Target="strings.xml"/>
         <Relationship Id="c" Type="x/styles" Target="../xl/styles.xml"/></Relationships>)"},
      {"xl/book.xml", R"(<x:workbook><x:sheets>
         <x:sheet name="Bob's" r:id="a"/><x:sheet name="old" state="hidden" r:id="a"/></x:sheets>
         <x:definedName name="inputs">'Bob''s'!$B$2:$AA$3</x:definedName></x:workbook>)"},
      {"xl/strings.xml", R"(<sst><si><t>a &lt; b</t></si>
         <si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si>
         <si><t>_x0041__xD83D__xDE00_ max_x</t></si></sst>)"},
      {"xl/styles.xml", R"(<styleSheet><numFmts>
         <numFmt numFmtId="164" formatCode="yyyy/m/d"/>
         <numFmt numFmtId="165" formatCode="[Red]0.0&quot; days&quot;\d"/></numFmts>
         <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
         <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/>
         </cellXfs></styleSheet>)"},
      {"xl/data.xml", R"(<worksheet><mergeCell ref="A1:C2"/></worksheet>)"}};
};

TEST(XlsxAddress, CountsColumnsInLettersAndRefusesWhatIsOffTheSheet) {
  for (const auto& [name, at] : {std::pair{"A1", Address{0, 0}},
                                 {"Z9", {8, 25}},
                                 {"AA10", {9, 26}},
                                 {"XFD1048576", {1048575, 16383}}}) {
    EXPECT_EQ(at.name(), name);
    EXPECT_EQ(Address::parse(name), at);
  }
  for (const char* name : {"", "A", "7", "A0", "1A", "XFE1", "A1048577"})
    EXPECT_FALSE(Address::parse(name)) << name;
}

TEST_F(XlsxReader, FindsTabsDefinedNamesAndMergedCells) {
  Workbook book(zipped(), "t.xlsx");
  ASSERT_EQ(book.tabs.size(), 2);
  EXPECT_EQ(book.tabs[0].name, "Bob's");
  EXPECT_FALSE(book.tabs[0].hidden);
  EXPECT_TRUE(book.tabs[1].hidden);
  const auto& [tab, first, last] = book.names.at("inputs");
  EXPECT_EQ(tab + first.name() + last.name(), "Bob'sB2AA3");
  const auto source = book.cells_of(0);
  EXPECT_FALSE(source->next());
  EXPECT_EQ(source->merged.at(0).last.name(), "C2");
}

TEST_F(XlsxReader, ReadsEveryKindOfCell) {
  EXPECT_THAT(
      cells_in(R"(
    <row><c t="s"><v>0</v></c><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>
    <row r="5"><c r="B5"><v>1.50E2</v></c><c/><c t="b"><v>1</v></c></row>
    <row><c t="inlineStr"><is><t>007</t></is></c><c t="e"><v>#N/A</v></c></row>)"),
      ElementsAre("A1=a < b", "B1=東京", "C1=A😀 max_x", "B5#150", "D5=TRUE", "A6=007", "B6=#N/A"));
}

TEST_F(XlsxReader, AFormulaGivesItsSavedValue) {
  EXPECT_THAT(cells_in(R"(<row><c><f>1+1</f><v>3</v></c><c><f>A1</f></c>
                               <c t="str"><f>""</f><v></v></c></row>)"),
              ElementsAre("A1#3", "B1?"));
}

TEST_F(XlsxReader, ANumberFormatDecidesWhatIsADate) {
  const std::string row = R"(<row><c><v>45322</v></c><c s="1"><v>45322</v></c>
    <c s="2"><v>45322.75</v></c><c s="3"><v>45322</v></c><c s="1"><v>0.5</v></c></row>)";
  EXPECT_THAT(cells_in(row), ElementsAre("A1#45322", "B1=2024-01-31", "C1=2024-01-31 18:00:00",
                                         "D1#45322", "E1#0.5"));
  parts["xl/book.xml"] =
      R"(<workbook><workbookPr date1904="true"/><sheet name="a" id="a"/></workbook>)";
  EXPECT_EQ(cells_in(row).at(1), "B1=2028-02-01");
}

TEST_F(XlsxReader, DamageIsAnErrorThatNamesTheFile) {
  const auto is_refused = HasSubstr("t.xlsx: this is not an xlsx workbook, or it is damaged");
  EXPECT_THAT(test::error_of([&] { cells_in("<row><c></row>"); }), is_refused);
  EXPECT_THAT(test::error_of([&] { cells_in(R"(<c t="s"><v>3</v></c>)"); }), is_refused);
  EXPECT_THAT(test::error_of([&] { return Workbook(zipped().substr(0, 500), "t.xlsx"); }),
              is_refused);
  parts.erase("xl/strings.xml");
  EXPECT_THAT(test::error_of([&] { cells_in(""); }), is_refused);
}

}  // namespace
}  // namespace workings
