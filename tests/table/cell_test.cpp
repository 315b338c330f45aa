#include "table/cell.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <ctime>

#include "base/random.h"
#include "base/strings.h"
#include "table/column.h"
#include "table/dates.h"

namespace workings {
namespace {

TEST(Cell, NumbersAsPeopleWriteThem) {
  const std::pair<const char*, double> numbers[] = {{"1,234.5", 1234.5},
                                                    {"1.234,5", 1234.5},
                                                    {"1 234,5", 1234.5},
                                                    {"1\u202f234", 1234},
                                                    {"1'234.5", 1234.5},
                                                    {"12,34,567", 1234567},
                                                    {"1.234.567", 1234567},
                                                    {"0,123", 0.123},
                                                    {"1234,567", 1234.567},
                                                    {"1.234", 1.234},
                                                    {"1,5E-3", 0.0015},
                                                    {",5", 0.5},
                                                    {"−5", -5},
                                                    {"(1,234.50)", -1234.5},
                                                    {"5-", -5},
                                                    {"-$5", -5},
                                                    {"$-5", -5},
                                                    {"5,5 €", 5.5},
                                                    {"12.3%", 0.123},
                                                    {"１２．５", 12.5}};
  for (const auto& [text, number] : numbers) EXPECT_EQ(read_cell(text).number, number) << text;
  for (const char* word :
       {"1,2,3", "1,23,4", "12 34", "1.2.3", "--5", "(-5)", "5-5", "$", "%", "10²", "1e", "12 kg",
        "inf", "1e999", "0x10", "1,234.5,6", "#1", "#Yes!"})
    EXPECT_EQ(read_cell(word).kind, CellKind::word) << word;
}

TEST(Cell, WhatCanBeReadInTwoWaysWaitsForTheNotation) {
  EXPECT_EQ(read_cell("1,234").kind, CellKind::ambiguous_number);
  EXPECT_EQ(read_cell("1.234", {.point_is_ambiguous = true}).kind, CellKind::ambiguous_number);
  EXPECT_EQ(read_cell("1,234", {Decimal::point}).number, 1234);
  EXPECT_EQ(read_cell("1,234", {Decimal::comma}).number, 1.234);
  EXPECT_EQ(read_cell("1.5", {Decimal::comma}).kind, CellKind::word);
  EXPECT_EQ(read_cell("01/02/1970").kind, CellKind::ambiguous_date);
  EXPECT_EQ(read_cell("01/02/1970", {.date_order = DateOrder::dmy}).number, 31);
  EXPECT_EQ(read_cell("01/02/1970", {.date_order = DateOrder::mdy}).number, 1);
  EXPECT_EQ(read_cell("02/02/1970").number, 32);
}

TEST(Cell, APointHintsAtTheNotationUnlessItCouldGroupThousands) {
  for (const char* text : {"1.5", "-1.25", "1.2345", ".5", "7.", "+1.5e3", "1.50e-3", "1234.567"}) {
    const CellValue value = read_cell(text);
    EXPECT_EQ(value.number, std::stod(text)) << text;
    EXPECT_EQ(value.hint, NotationHint::point) << text;
  }
  for (const char* text : {"1.234", "-12.500", "1.234e2"})
    EXPECT_EQ(read_cell(text).hint, NotationHint::none) << text;
}

TEST(Cell, NumbersHaveTheCLibrarysBits) {
  Random random(2, Stream::exercise);
  for (int i = 0; i < 20'000; ++i) {
    std::string text(1 + random.below(25), '0');
    for (char& c : text) c = static_cast<char>('0' + random.below(10));
    text.insert(random.below(text.size() + 1), ".");
    if (i % 2 == 0) text += fmt::format("e{}", static_cast<int>(random.below(700)) - 350);
    ASSERT_EQ(parse_number(text), std::strtod(text.c_str(), nullptr)) << text;
  }
}

TEST(Column, TheFastPathAgreesWithReadCellAndKeepsCodes) {
  for (const Decimal decimal : {Decimal::point, Decimal::comma}) {
    const Notation notation{decimal};
    Column column("x", false, notation);
    column.limit_dictionary(1);
    for (int i = 0; i < 50'000; ++i) column.add(std::to_string(i));
    Random random(2, Stream::exercise);
    for (int i = 0; i < 30'000; ++i) {
      std::string text(random.below(20), '0');
      for (char& c : text) c = "012345678901234567890123456789.,-e"[random.below(34)];
      column.add(text);
      const CellValue found = column.value(column.rows() - 1);
      const CellValue wanted = read_cell(text, notation);
      ASSERT_EQ(found.kind, wanted.kind) << text;
      ASSERT_TRUE(found.kind != CellKind::number || found.number == wanted.number) << text;
    }
    for (const char* text : {"007", "9007199254740993", "inf", "nan", "--5"}) {
      column.add(text);
      EXPECT_EQ(column.text(column.rows() - 1), text);
    }
  }
}

TEST(Cell, MissingValuesAndSpreadsheetErrors) {
  for (const char* text : {"", "\\N", "#N/A", "#DIV/0!", "#NAME?", "#WERT!", "Err:502"})
    EXPECT_EQ(read_cell(text).kind, CellKind::missing) << text;
  for (const char* text : {"NA", "n.a.", "NULL"})
    EXPECT_EQ(read_cell(text).kind, CellKind::na) << text;
  for (const char* text : {"-", "—", ".", "None", "无"})
    EXPECT_EQ(read_cell(text).kind, CellKind::placeholder) << text;
}

TEST(Cell, DatesAndTimes) {
  // 31 January 2024 is day 19753.
  const std::pair<const char*, double> dates[] = {{"2024/1/31", 0},
                                                  {"2024年1月31日", 0},
                                                  {"31.01.24", 0},
                                                  {"31-Jan-24", 0},
                                                  {"January 31st, 2024", 0},
                                                  {"1/31/24 6:00 PM", 0.75},
                                                  {"1/31/24 12:00 AM", 0},
                                                  {"2024-01-31T12:00:00.000Z", 0.5},
                                                  {"2024-01-31 14:00+08:00", 0.25}};
  for (const auto& [text, part] : dates) EXPECT_EQ(read_cell(text).number, 19753 + part) << text;
  for (const char* month : {"2024-02", "2024年2月", "Feb 2024", "2024 February"})
    EXPECT_EQ(read_cell(month).number, 19754) << month;
  for (const char* word : {"2023-02-29", "2024-13-01", "24-01-31", "1.2.10", "2024-13", "2024-1",
                           "1001-02", "2024-01-31 25:00", "2024 05", "1 2 2024"})
    EXPECT_EQ(read_cell(word).kind, CellKind::word) << word;
}

TEST(Cell, AnyMomentThatTheCLibraryWritesIsReadBack) {
  Random random(1, Stream::exercise);
  for (int i = 0; i < 300; ++i) {
    const auto moment = static_cast<time_t>(random.below(4'000'000'000)) - 1'000'000'000;
    tm parts{};
    gmtime_r(&moment, &parts);
    const auto written = [&](const char* format) {
      std::string text(64, '\0');
      text.resize(strftime(text.data(), text.size(), format, &parts));
      return text;
    };
    const double days = static_cast<double>(moment) / 86'400;
    EXPECT_EQ(format_date(days), written("%F %T"));
    for (const char* format : {"%FT%T", "%d/%m/%Y %T", "%d %b %Y %I:%M:%S %p", "%B %d, %Y %T"})
      EXPECT_NEAR(parse_date(written(format), DateOrder::dmy).value(), days, 1e-9)
          << written(format);
  }
}

}  // namespace
}  // namespace workings
