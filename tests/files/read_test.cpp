#include "files/read.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zlib.h>

#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using namespace std::string_literals;
using test::cells_of;
using test::error_of;
using test::table_of;
using testing::ElementsAre;
using testing::HasSubstr;

std::string gzipped(const std::string& content) {
  const test::TempFolder folder;
  gzFile file = gzopen(folder.path("gz").c_str(), "wb");
  gzfwrite(content.data(), 1, content.size(), file);
  gzclose(file);
  return folder.read("gz");
}

// Two images of 1 × 3 pixels, and their labels.
const std::string idx_images =
    "\0\0\x08\x03\0\0\0\x02\0\0\0\x01\0\0\0\x03\x00\x01\x02\x03\x04\xff"s;
const std::string idx_labels = "\0\0\x08\x01\0\0\0\x02\x07\x00"s;

TEST(Delimited, EveryWayOfSavingGivesTheSameTable) {
  for (const std::string text :
       {"x,y\n1.5,a\n2,b\n", "x;y\n1.5;a\n2;b", "x\ty\r\n1.5\ta\r\n2\tb\r\n", "x,y\r1.5,a\r2,b\r",
        "\xEF\xBB\xBFx,y\n1.5,a\n2,b\n", "\nx, y\n\n 1.5 , a\n,\n2,b\n\n",
        "\"x\",\"y\"\n\"1.5\",\"a\"\n2,\"b\"\n"}) {
    EXPECT_EQ(cells_of(table_of(text)), "x=1.5|2|y=a|b|") << text;
    EXPECT_EQ(cells_of(table_of(gzipped(text))), "x=1.5|2|y=a|b|") << text;
  }
}

TEST(Delimited, QuotesHoldDelimitersQuotesAndLineBreaks) {
  const Table table = table_of("x,y\n1,\"a,\"\"b\"\"\n\nc\"\n2,d\n");
  EXPECT_EQ(cells_of(table), "x=1|2|y=a,\"b\"\n\nc|d|");
  EXPECT_THAT(table.lines, ElementsAre(2, 5));
}

TEST(Delimited, GuessesTheHeader) {
  const std::pair<const char*, bool> cases[] = {
      {"x,y\n1,2\n", true},           {"1,2\n3,4\n", false},
      {"1,a\n2,b\n", false},          {"colour,size\nred,big\nblue,big\n", true},
      {"red,big\nblue,big\n", false}, {"0,1,2,3\n5,5,5,5\n", true},
      {"?,1\n2,3\n", false},          {"2020,total\n1,2\n", true},
      {"#DIV/0!,1,a\n2,3,a\n", false}};
  for (const auto& [text, header] : cases) EXPECT_EQ(table_of(text).has_header, header) << text;
}

TEST(Delimited, OptionsOverrideTheGuesses) {
  EXPECT_EQ(cells_of(table_of("1,2\n3,4\n", {.header = true})), "1=3|2=4|");
  EXPECT_EQ(cells_of(table_of("x,y\n3,4\n", {.no_header = true})), "1=x|3|2=y|4|");
  EXPECT_EQ(cells_of(table_of("x:y\n3:a,b\n", {.delimiter = Delimiter{':'}})), "x=3|y=a,b|");
  EXPECT_EQ(cells_of(table_of("x,y\n1,\xd6\xd0\n", {.encoding = "GBK"})), "x=1|y=中|");
}

TEST(Delimited, EveryColumnGetsANameOfItsOwn) {
  EXPECT_THAT(table_of(",x,x\n1,2,3\n").names(), ElementsAre("unnamed 1", "x", "x (3)"));
}

TEST(Delimited, AMissingCellLeavesTheColumnNumeric) {
  for (const char* missing : {"", "NA", "?", "nan", "N/A", "null"}) {
    const Table table = table_of(fmt::format("x,y\n1,a\n{},b\n3,a\n", missing));
    EXPECT_FALSE(table.columns[0].is_text()) << missing;
    EXPECT_TRUE(table.columns[0].is_missing(1)) << missing;
  }
}

TEST(Delimited, LinesAndCharactersMayStraddleAChunk) {
  constexpr int rows = 30'000;
  const std::string body =
      test::lines_of("", rows, [](int r) { return fmt::format("{},企鹅\r", 10'000 + r); });
  // A row has 14 bytes, so some shift puts each of them at a chunk's end.
  for (size_t shift = 0; shift < 14; ++shift) {
    const Table table = table_of("x,y" + std::string(shift, ' ') + body);
    ASSERT_EQ(table.rows, rows);
    EXPECT_EQ(table.lines.back(), rows + 1);
    for (int r = 0; r < rows; ++r) {
      ASSERT_EQ(table.columns[0].number(r), 10'000 + r);
      ASSERT_EQ(table.columns[1].text(r), "企鹅");
    }
  }
}

TEST(Libsvm, ReadsCommentsEmptyRowsAndABlankLastLine) {
  const std::string text = "# heart\n-1\n+1 1:0.5\t3:-2 # note\r\n2:7\n\n";
  for (const std::string& content : {text, gzipped(text)}) {
    const Table table = table_of(content);
    EXPECT_EQ(cells_of(table), "label=-1|+1||");
    const auto& rows = std::get<SparseRows<double>>(table.block);
    EXPECT_THAT(rows.starts, ElementsAre(0, 0, 2, 3));
    EXPECT_THAT(rows.indices, ElementsAre(1, 3, 2));
    EXPECT_THAT(rows.values, ElementsAre(0.5, -2, 7));
  }
}

TEST(Idx, ReadsImagesAndLabels) {
  const test::TempFolder folder;
  for (const bool packed : {false, true}) {
    const std::string labels = folder.write("labels", packed ? gzipped(idx_labels) : idx_labels);
    const Table table = table_of(packed ? gzipped(idx_images) : idx_images, {.labels = labels});
    EXPECT_EQ(cells_of(table), "label=7|0|");
    EXPECT_EQ(std::get<Images>(table.block).pixels, 3);
    EXPECT_THAT(*std::get<Images>(table.block).bytes, ElementsAre(0, 1, 2, 3, 4, 255));
  }
  const ReadOptions wrong{.labels = folder.write("labels", idx_images)};
  EXPECT_THAT(error_of([&] { table_of(idx_images, wrong); }), HasSubstr("6 labels for the 2"));
  EXPECT_THAT(error_of([&] { table_of("1,2\n", wrong); }), HasSubstr("this is neither"));
}

TEST(Read, ErrorsGiveFileLineAndColumn) {
  const std::string packed = gzipped("x,y\n1,2\n");
  const std::pair<std::string, const char*> cases[] = {
      {"", "/t: there are no data rows"},
      {"x,y\n", "/t: there are no data rows"},
      {"x,y,z\n1,2,3\n1,2;3\n", "/t, line 3, column 3: this row has 2 fields but the first has 3"},
      {"x,y\n1,2\n\n1,2,3\n", "/t, line 4, column 3: this row has 3 fields"},
      {"x,y\n1,2\n3,\"a\n4,b\n", "/t, line 3, column 2: a quote opens here"},
      {"x,y\n1,2\n3,caf\xe9\n", "/t, line 3: this is not UTF-8 text"},
      {"x\0,\0y\0"s, "/t, line 1: this is not UTF-8 text"},
      {packed.substr(0, packed.size() - 6), "/t: the gzip data is damaged or cut short"},
      {"1 1:2\n0 1:nan\n", "/t, line 2, column 2: expected index:value with a finite value"},
      {"1 1:2\n0 1 2\n", "/t, line 2, column 2: expected index:value"},
      {"1 1:2 -3:1\n", "/t, line 1, column 3: expected index:value"},
      {"1 2:1 2:1\n", "/t, line 1, column 3: index 2 follows 2"},
      {"3:1 2:1\n", "/t, line 1, column 2: index 2 follows 3"},
      {"1 1:2\ncat 1:2\n", "/t, line 2, column 1: the label 'cat' is not a number"},
      {idx_images.substr(0, 20), "/t: the array is cut short"},
      {idx_images + "x", "/t: the array is longer than its header says"},
      {"\0\0\x0d\x01\0\0\0\x01"s, "/t: only IDX files of unsigned bytes"},
      {"\0\0\x08\x02"s + std::string(8, '\xff'),
       "/t: the array's header claims an impossible size"}};
  for (const auto& fault : cases) {
    EXPECT_THAT(error_of([&] { table_of(fault.first); }), HasSubstr(fault.second));
  }
}

}  // namespace
}  // namespace workings
