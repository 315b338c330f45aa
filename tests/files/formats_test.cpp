// Layouts and text formats other than CSV must give the table of the clean CSV.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "features/training_set.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using test::cells_of;
using test::lines_of;
using test::table_of;
using test::text_of;
using testing::ElementsAre;
using testing::HasSubstr;

std::string refusal_of(std::string_view text) {
  return test::error_of([&] { table_of(text); });
}

Schema default_schema(std::string_view text) {
  Notes notes;
  return make_training_set(table_of(text), TrainingSetOptions{}, nullptr, notes).schema;
}

TEST(AlignedColumns, AreSplitAtRunsOfSpacesAndTabs) {
  EXPECT_EQ(cells_of(table_of("# x y\n1 2\n")), "x=1|y=2|");
  EXPECT_EQ(cells_of(table_of("  1.5  20\n-12.0   3  \n")), "1=1.5|-12.0|2=20|3|");
  EXPECT_EQ(
      cells_of(table_of("9.0   8 \t\"ford pinto\"\n?    4.5\t\"vw\"\n7.5   6\t\"a \\\"b\\\"\"\n")),
      "1=9.0|?|7.5|2=8|4.5|6|3=ford pinto|vw|a \"b\"|");
  EXPECT_EQ(cells_of(table_of("1\t2\t3\n4\t\t5\t6\n7\t8\t9\n")), "1=1|4|7|2=2|5|8|3=3|6|9|");
  EXPECT_EQ(cells_of(table_of("\"leaf size\" \"kind\"\n\"r1\" 2 \"a\"\n\"r2\" 3 \"b\"\n")),
            "unnamed 1=r1|r2|leaf size=2|3|kind=a|b|");
  EXPECT_EQ(cells_of(table_of("a,b  c\n1,5  2\n", {.delimiter = Delimiter{' ', true}})),
            "a,b=1,5|c=2|");
}

TEST(AlignedColumns, SpacesInsideCellsAreNone) {
  EXPECT_EQ(table_of("phone no\ty\n0123 4567\ta\n0234 5678\tb\n").columns.size(), 2);
  EXPECT_EQ(table_of("said\ty\n\"Dear Bo,\nthanks\"\ta\nok\ta\nok\tb\n").rows, 3);
  for (const char* one_column :
       {"town\nSan Jose\nLas Vegas\n", "1 234\n5 678\n", "2024-01-02 10:00\n2024-01-03 11:00\n"})
    EXPECT_EQ(table_of(one_column).columns.size(), 1) << one_column;
  EXPECT_EQ(cells_of(table_of("San Jose\t1\nLas Vegas\t2\n")), "1=San Jose|Las Vegas|2=1|2|");
  EXPECT_EQ(cells_of(table_of("x\ty\tz\n1\t\t3\n4\t5\t6\n")), "x=1|4|y=|5|z=3|6|");
}

TEST(TabsWithoutQuoting, AStrayQuoteIsText) {
  EXPECT_EQ(cells_of(table_of("n\tsaid\n1\t\"wait\n2\tfine\n3\tso\"\n4\t\"no\" I said\n5\t\"end")),
            "n=1|2|3|4|5|said=\"wait|fine|so\"|\"no\" I said|\"end|");
  EXPECT_EQ(cells_of(table_of("\"hm\t1\nok\t2\n")), "1=\"hm|ok|2=1|2|");
}

TEST(TabsWithoutQuoting, RealQuotingStillWorks) {
  EXPECT_EQ(cells_of(table_of("n\tsaid\n1\t\"two\n\nlines\"\n2\t\"a\tb\"\n3\t\"5\"\" nail\"\n")),
            "n=1|2|3|said=two\n\nlines|a\tb|5\" nail|");
  EXPECT_EQ(table_of("n\tsaid\n1\t\"Dear Bo,\n\tthanks\"\n2\tok\n").rows, 2);
  const Table commas = table_of("n,said\n1,\"wait\n2,so\"\n3,x\n");
  EXPECT_EQ(commas.rows, 2);
  EXPECT_THAT(text_of(commas.notes), HasSubstr("quotes join lines 2 to 3"));
}

TEST(JoinedFiles, TheRepeatedHeaderIsSkipped) {
  const Table table = table_of(
      "x,c\nkg,\n1,p\n2,q\n\xEF\xBB\xBFx,c\nkg,\n3,p\nx,c\n4,q\n5,q\n6,p\n7,p\n8,p\n9,p\n");
  EXPECT_EQ(cells_of(table), "x=1|2|3|4|5|6|7|8|9|c=p|q|p|q|q|p|p|p|p|");
  EXPECT_THAT(text_of(table.notes), HasSubstr("3 rows where the header comes again: line 5"));
  const auto words = [](int r) {
    return r % 150 == 90 ? "sky,wind" : r % 2 ? "blue,calm" : "grey,gale";
  };
  EXPECT_EQ(table_of(lines_of("sky,wind", 300, [&](int r) { return std::string(words(r)); })).rows,
            298);
  EXPECT_EQ(table_of("a,x\nb,y\na,x\nb,y\n").rows, 4);
}

TEST(OrangeHeader, GivesTypesAndRoles) {
  const std::string rows = "1\t3\t0.5\tAnn\n2\t4\t0.7\tAnn\n1\t3\t0.2\tBo\n";
  const Schema schema =
      default_schema("grade\tzone\tsize\twho\nd\t3 4\tc\ts\nclass\t\t\tmeta\n" + rows);
  EXPECT_THAT(schema.target.classes, ElementsAre("1", "2"));
  EXPECT_THAT(schema.input_names(), ElementsAre("zone", "size"));
  EXPECT_EQ(schema.inputs[0].type(), ColumnType::categorical);
  EXPECT_EQ(table_of("a\tb\tc\te\nd\td\tc\td\n\t\t\t\n" + rows).rows, 3);
  EXPECT_EQ(table_of("cap,stem\nd,c\nc,m\nd,m\n", {.header = true}).rows, 3);
}

const std::string arff_header =
    "% Made up\n@RELATION 'a b'\n@attribute 'leaf size' REAL\n@attribute zone{7, 'NA', \"x,y\"}\n"
    "@attribute seen date \"dd/MM/yyyy\"\n@attribute n integer\n\n@Data\n";

TEST(Arff, DenseAndSparseRowsAreAlike) {
  const std::string dense =
      arff_header + "0,7,01/02/2020,1 % why\n%\n1.5, 'x,y' ,?,2,{4}\n?,NA,?,0\n";
  const std::string sparse =
      arff_header + "{2 01/02/2020, 3 1}\n{0 1.5,1 \"x,y\",3 2}\n{0 ?, 1 NA}\n";
  for (const std::string& text : {dense, sparse}) {
    const Table table = table_of(text);
    EXPECT_EQ(cells_of(table), "leaf size=0|1.5|?|zone=7|x,y|NA|seen=01/02/2020|?|?|n=1|2|0|");
    EXPECT_EQ(table.columns[1].count_missing(), 0);
    EXPECT_EQ(table.columns[2].number(0), 18'293);
    EXPECT_EQ(default_schema(text).target.task, Task::regression);
  }
}

TEST(Arff, FaultsAreNamed) {
  EXPECT_THAT(refusal_of(arff_header + "1,7\n"),
              HasSubstr("line 9: expected 4 values, but found 2"));
  EXPECT_THAT(refusal_of(arff_header + "{4 1}\n"), HasSubstr("index from 0 to 3"));
  EXPECT_THAT(refusal_of(arff_header + "{0 1\n"), HasSubstr("closing brace"));
  EXPECT_THAT(refusal_of("@relation r\n@attribute bag relational\n"), HasSubstr("'relational'"));
  EXPECT_THAT(refusal_of(arff_header), HasSubstr("no data rows"));
}

TEST(JsonRows, KeysBecomeColumns) {
  const std::string first = R"({"x": 1.50, "box": {"ok": true, "at": [3, 4]}, "c": "NA"})";
  const std::string second = R"({"c": null, "x": -2, "late": "\u00e9"})";
  const std::string cells = "x=1.50|-2|box.ok=true||box.at.1=3||box.at.2=4||c=NA||late=|é|";
  EXPECT_EQ(cells_of(table_of(first + "\r\n\n" + second)), cells);
  EXPECT_EQ(cells_of(table_of("[\n" + first + ",\n" + second + "]\n")), cells);
  EXPECT_THAT(refusal_of(first + "\n{\"x\": NaN}\n"),
              HasSubstr("line 2: this is not a JSON object"));
  EXPECT_THAT(refusal_of(first + "\n7\n"), HasSubstr("line 2: this is not a JSON object"));
}

TEST(LibsvmQueries, AreNoFeatures) {
  const auto rows = std::get<SparseRows<double>>(table_of("2 qid:7 1:0.5 4:1\n0 qid:7\n").block);
  EXPECT_THAT(rows.indices, ElementsAre(1, 4));
  EXPECT_EQ(rows.rows(), 2);
}

TEST(OtherFormats, AreNamed) {
  EXPECT_THAT(refusal_of("PAR1\x15\x04\x15"), HasSubstr("format is Parquet"));
  EXPECT_THAT(refusal_of(std::string("SQLite format 3") + '\0'), HasSubstr("format is SQLite"));
  EXPECT_THAT(refusal_of("BZh91AY&SY\x01"), HasSubstr("packed with bzip2"));
  EXPECT_EQ(table_of("PAR1,PAR2\n1,2\n").rows, 1);
}

TEST(WideFiles, LoseNoValueAndNoLabel) {
  constexpr int width = 3000;
  const auto line = [](int r) {
    std::string text = fmt::format("{}.10", r);
    for (int c = 1; c < width; ++c) text += fmt::format(";{},{:03}", r, c % 1000);
    return text;
  };
  std::string header = "y";
  for (int c = 1; c < width; ++c) header += fmt::format(";x{}", c);
  const Table table = table_of(lines_of(header, 90, line));
  EXPECT_EQ(table.columns[0].text(89), "89.10");
  EXPECT_LT(table.columns[1].distinct_texts(), 90);
  for (size_t r = 0; r < 90; ++r) EXPECT_DOUBLE_EQ(table.columns[1500].number(r), r + 0.5);
}

}  // namespace
}  // namespace workings
