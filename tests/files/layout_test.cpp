#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "base/strings.h"
#include "files/records.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> numbers_of(const Table& table, size_t column) {
  std::vector<double> numbers;
  for (size_t row = 0; row < table.rows; ++row)
    numbers.push_back(table.columns[column].number(row));
  return numbers;
}

const std::string four_rows = "1,2,a\n3,4,b\n5,6,a\n7,8,b\n";
const std::string clean_cells = "x=1|3|5|7|y=2|4|6|8|c=a|b|a|b|";

TEST(Layout, RowsAroundTheTableAreSkippedWithANote) {
  const std::pair<std::string, const char*> files[] = {
      {"Sales, by month\n\nx,y,c\n" + four_rows, "1 row above the data: line 1, 'Sales'"},
      {"Sales,,\n,,\nx,y,c\n" + four_rows, "line 1, 'Sales'"},
      {"Exported,2024-01-31,\nRows,4,\nx,y,c\n" + four_rows, "2 rows above"},
      {"Maker,Model,Room\n\nx,y,c\n" + four_rows, "line 1, 'Maker'"},
      {"size,,kind\nx,y,c\n" + four_rows, "line 1, 'size'"},
      {"x,y,c\nmm,kg,\n" + four_rows, "line 2, 'mm'"},
      {"x,y,c\n" + four_rows + "Total,20,\n", "1 row below the data: line 6, 'Total'"},
      {"x,y,c\n" + four_rows + "\nSource: us,,\n(4 rows)\n", "2 rows below"},
      {"```csv\nx,y,c\n" + four_rows + "```\n", "line 7, '```'"}};
  for (const auto& [text, note] : files) {
    const Table table = table_of(text);
    EXPECT_EQ(cells_of(table), clean_cells) << text;
    EXPECT_THAT(text_of(table.notes), HasSubstr(note));
  }
  EXPECT_EQ(cells_of(table_of("|1x3 remark\n" + four_rows)), "1=1|3|5|7|2=2|4|6|8|3=a|b|a|b|");
  EXPECT_EQ(cells_of(table_of("1,\"2,a\nx,y,c\n" + four_rows, {.skip = 1})), clean_cells);
  EXPECT_EQ(cells_of(table_of("Pets,\nname,kind\nRex,dog\nTom,cat\nBo,dog\n")),
            "name=Rex|Tom|Bo|kind=dog|cat|dog|");
}

TEST(Layout, SeparatorsAndEmptyColumnsLeaveNoTrace) {
  for (const char* text :
       {"sep=;\nx;y;c\n1;2;a\n3;4;b\n5;6;a\n7;8;b\n",
        "\"sep=:\"\r\nx:y:c\n1:2:a\n3:4:b\n5:6:a\n7:8:b", "x|y|c\n1|2|a\n3|4|b\n5|6|a\n7|8|b\n",
        "x,y,c,,\n1,2,a,,\n3,4,b,,\n5,6,a\n7,8,b,\n,,,,\n",
        "x,y,c\n1,2,a,\n3,4,b,\n5,6,a,\n7,8,\u00a0b\u3000,\n"}) {
    const Table table = table_of(text);
    EXPECT_EQ(cells_of(table), clean_cells) << text;
    EXPECT_EQ(text_of(table.notes), "");
  }
}

TEST(Layout, NoRowOfDataIsTakenForATitleOrATotal) {
  EXPECT_EQ(table_of("x,y,c\n,,a\n" + four_rows).rows, 5);
  EXPECT_EQ(table_of("1,,\n" + four_rows).rows, 5);
  EXPECT_EQ(table_of("x,y,c\noops,2,a\n" + four_rows).rows, 5);
  EXPECT_EQ(table_of("c,x\ntotal,1\npart,2\ntotal,3\n").rows, 3);
  EXPECT_EQ(table_of("c,x\npart,1\ntotal,2\npart,3\n").rows, 3);
  EXPECT_EQ(table_of("c,x\nlow,1\nhigh,2\naverage,5\n").rows, 3);
  EXPECT_EQ(table_of("c,x\nlow,1\nhigh,2\naverage,1.5\n").rows, 2);
  EXPECT_EQ(table_of("c,x\nlow,1\nhigh,2\naverage,1.5\n", {.known_values = {"average"}}).rows, 3);
  EXPECT_EQ(table_of("x,y,c\nabsent,absent,z\n" + four_rows).rows, 5);
  EXPECT_EQ(table_of("x,y,c\n<0.1,<5,\n" + four_rows).rows, 5);
  const Table summed = table_of("x,y,c\n" + four_rows + "16,20,\n");
  EXPECT_EQ(cells_of(summed), cells_of(table_of("x,y,c\n" + four_rows)));
  EXPECT_THAT(text_of(summed.notes), HasSubstr("skipped line 6, which holds the sums"));
  EXPECT_EQ(table_of("a,b\n1,0\n0,1\n0,0\n0,0\n1,1\n").rows, 5);
  for (const std::string& text :
       {"x,y\n" + four_rows, "1,2\n" + four_rows, "x,y,c\n" + four_rows + "remark\n" + four_rows})
    EXPECT_THAT(error_of([&] { table_of(text); }), HasSubstr("pass --delimiter")) << text;
  EXPECT_THAT(error_of([] { table_of("x,c\n1,\"a\n2,b\n3,\"c\"\n"); }),
              HasSubstr("line 2: a quote opens"));
}

TEST(Layout, HeadersThatLookLikeData) {
  const auto has_header = [](const std::string& first, const char* pattern) {
    return table_of(lines_of(first, 40,
                             [&](int r) {
                               return fmt::format(fmt::runtime(pattern), r,
                                                  r % 2 == 0 ? "smoker" : "no", r % 2);
                             }))
        .has_header;
  };
  EXPECT_TRUE(has_header(",0,1", "{0},0.{0},1.{0}"));
  EXPECT_TRUE(has_header("0,1,2", "0.{0},0.{0},1.{0}"));
  EXPECT_TRUE(has_header("country,2019,2020", "c{0},0.{0},1.{0}"));
  EXPECT_TRUE(has_header("sex,smoker,class", "s{2},{1},c{2}"));
  EXPECT_FALSE(has_header("0,1", "0.{0},1.{0}"));
  EXPECT_FALSE(has_header("c,2019,2020", "c{0},201{2},202{2}"));
  EXPECT_FALSE(has_header("rare,smoker", "s{2},{1}"));
  EXPECT_THAT(table_of("x\ty\n\"1\"\t1.5\ta\n\"2\"\t2.5\tb\n").names(),
              ElementsAre("unnamed 1", "x", "y"));
}

TEST(Notation, OneCellOrOneColumnSettlesTheRest) {
  EXPECT_THAT(numbers_of(table_of("x;y\n1.234;1,5\n2;2\n"), 0), ElementsAre(1234, 2));
  EXPECT_THAT(numbers_of(table_of("x;y\n1.234;1.5\n2;2\n"), 0), ElementsAre(1.234, 2));
  EXPECT_THAT(numbers_of(table_of("x,y\n\"1,234\",0.5\n2,2\n"), 0), ElementsAre(1234, 2));
  EXPECT_THAT(numbers_of(table_of("x\ty\n1,234\ta\n0,5\tb\n"), 0), ElementsAre(1.234, 0.5));
  EXPECT_THAT(numbers_of(table_of("x,y\n02/01/1970,a\n13/01/1970,b\n"), 0), ElementsAre(1, 12));
  EXPECT_THAT(numbers_of(table_of("x,y\n02/01/1970,01/13/1970\n"), 0), ElementsAre(31));
}

TEST(Notation, AClueMayComeAfterThousandsOfRows) {
  const std::string hours = lines_of("t,y", 6000, [](int r) {
    return fmt::format("02/01/1970 {}:{:02}:{:02},1", r / 3600, r / 60 % 60, r % 60);
  });
  EXPECT_EQ(table_of(hours).columns[0].count(CellKind::ambiguous_date), 6000);
  EXPECT_EQ(table_of(hours + "01/31/1970,1\n").columns[0].number(0), 31);
}

// Awkward text in two columns, and numbers in two, as one of many programs might write them.
class WrittenTable {
 public:
  explicit WrittenTable(uint64_t seed) : random_(seed, Stream::exercise) {
    delimiter_ = ",;\t|"[random_.below(4)];
    has_commas_ = random_.below(2) == 0;
    const char* line_end = std::array{"\n", "\r\n", "\r"}[random_.below(3)];
    text = join({"a", "x", "b", "y"}, {&delimiter_, 1});
    // Now and then, more rows than keep their spellings.
    for (size_t row = 0, rows = 2 + random_.below(seed % 20 == 0 ? 9000 : 30); row < rows; ++row) {
      text += line_end + word() + delimiter_;
      text += number() + delimiter_;
      text += word() + delimiter_;
      text += number();
    }
  }

  std::string text;
  std::vector<std::string> words;
  std::vector<double> numbers;

 private:
  std::string word() {
    constexpr auto pieces =
        name_list("a", ",", ";", "\"", "\n", "\r\n", "\t", " ", "é", "企", "=", "'", "|");
    std::string own = "w";
    for (size_t left = random_.below(5); left > 0; --left)
      own += pieces[random_.below(pieces.size())];
    return csv_field(words.emplace_back(own + "w"), delimiter_);
  }

  std::string number() {
    const size_t cents = random_.below(1'000'000'000);
    numbers.push_back(static_cast<double>(cents) / 100);
    std::string own = fmt::format("{}{}{:02}", cents / 100, has_commas_ ? ',' : '.', cents % 100);
    for (auto at = std::ssize(own) - 6; cents % 2 == 0 && at > 0; at -= 3)
      own.insert(at, has_commas_ ? "." : ",");
    return csv_field(own, delimiter_);
  }

  Random random_;
  char delimiter_;
  bool has_commas_;
};

TEST(Layout, WhatIsWrittenIsReadBackWholeOrInBlocks) {
  const TempFolder folder;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    const WrittenTable written(seed);
    TableReader reader(folder.write("t", written.text), {});
    std::vector<std::string> words;
    std::vector<double> numbers;
    while (const Table* table = reader.next(seed % 3 == 0 ? 7 : SIZE_MAX)) {
      ASSERT_THAT(table->names(), ElementsAre("a", "x", "b", "y")) << seed;
      for (size_t row = 0; row < table->rows; ++row) {
        for (const size_t c : {0, 2}) {
          words.push_back(table->columns[c].text(row));
          numbers.push_back(table->columns[c + 1].number(row));
        }
      }
    }
    ASSERT_EQ(words, written.words) << seed;
    ASSERT_EQ(numbers, written.numbers) << seed;
  }
}

TEST(Layout, LimitsGiveARefusal) {
  const std::pair<std::string, const char*> cases[] = {
      {std::string(200'000, ',') + "x\n", "line 1: there are more than 200000 columns"},
      {"x,y\n1," + std::string((1 << 20) + 1, 'a'),
       "line 2, column 2: this cell is longer than 1 MB"},
      {std::string((64 << 20) + 1, 'a'), "line 1: this line is longer than 64 MB"}};
  for (const auto& fault : cases)
    EXPECT_THAT(error_of([&] { table_of(fault.first); }), HasSubstr(fault.second));
}

}  // namespace
}  // namespace workings
