// Money, units, times and compact dates; and column names that are spelt a little differently.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "features/encode.h"
#include "features/training_set.h"
#include "support/errors.h"
#include "support/tables.h"
#include "table/dates.h"

namespace workings {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

Column column_with(const std::vector<std::string>& cells) {
  const auto line = [&](int r) { return fmt::format("\"{}\",{}", cells[r], r); };
  return test::table_of(test::lines_of("x,y", static_cast<int>(cells.size()), line)).columns[0];
}

// The features of `later` for an unscaled model of `training`.
std::vector<float> later_features(const std::string& training, const std::string& later) {
  Notes notes;
  const Schema schema = make_training_set(test::table_of(training),
                                          parse_options({{"scale", "none"}}), nullptr, notes)
                            .schema;
  const Table table = test::table_of(later, read_options_for(schema, {}));
  const auto matrix = std::get<Matrix>(encode(schema, table, match_columns(schema, table), notes));
  return {matrix.view().row(0), matrix.view().row(0) + matrix.cols()};
}

TEST(Money, ALeadingSignSettlesTheComma) {
  EXPECT_THAT(column_with({"$12,500", "-£1,001", "$7"}).numbers(), ElementsAre(12'500, -1001, 7));
  EXPECT_THAT(column_with({"$1,500", "$2,25"}).numbers(), ElementsAre(1.5, 2.25));
  EXPECT_EQ(read_cell("1,459 €").kind, CellKind::ambiguous_number);
}

TEST(CompactDates, NeedATime) {
  EXPECT_EQ(format_date(read_cell("20200229T000000").number), "2020-02-29");
  EXPECT_EQ(format_date(read_cell("20200229T0130+0100").number), "2020-02-29 00:30:00");
  EXPECT_EQ(read_cell("20210229T000000").kind, CellKind::word);
  EXPECT_EQ(read_cell("20200229").kind, CellKind::number);
}

TEST(Units, OneThatAllShareIsDropped) {
  EXPECT_THAT(column_with({"7.5 kmpl", "null kmpl", "1,200.5 kmpl", "kmpl", "NA"}).numbers(),
              ElementsAre(7.5, IsNan(), 1200.5, IsNan(), IsNan()));
  EXPECT_THAT(column_with({"1 year", "3 years", "0,5 years"}).numbers(), ElementsAre(1, 3, 0.5));
  std::vector<std::string> ages;
  for (int age = 20; age < 30; ++age) ages.push_back(fmt::format("{}岁", age));
  EXPECT_EQ(column_with(ages).number(9), 29);
}

TEST(Units, MixedUnitsAndNamesStayWords) {
  EXPECT_TRUE(column_with({"5 m", "2 km", "7 m"}).is_text());
  EXPECT_TRUE(column_with({"3G", "4G", "5G"}).is_text());
  EXPECT_TRUE(column_with({"3m", "12m", "7d"}).is_text());
  EXPECT_TRUE(column_with({"59:30", "1:02:10"}).is_text());
  EXPECT_EQ(column_with({"500", "700", "2 k"}).first_invalid_row(CellKind::number), 2);
  std::vector<std::string> late_change;
  for (int r = 0; r < 9000; ++r)
    late_change.push_back(fmt::format("{} {}", r, r < 8999 ? "g" : "lb"));
  EXPECT_TRUE(column_with(late_change).is_text());
}

TEST(Units, TimesAndDurationsAreDays) {
  EXPECT_THAT(column_with({"18:00", "6:00 AM", "36:00"}).numbers(), ElementsAre(0.75, 0.25, 1.5));
  EXPECT_THAT(column_with({"2h 24m", "12h", "36 min", "1 days 06:00:00"}).numbers(),
              ElementsAre(DoubleEq(0.1), 0.5, DoubleEq(0.025), 1.25));
  EXPECT_DOUBLE_EQ(column_with({"1:23.5", "1:24.0"}).number(0) * 86'400, 83.5);
}

TEST(Units, AModelKnowsItsOwn) {
  const std::string training = "mass,trip,y\n2 kg,1h 30m,a\n3 kg,45m,b\n7 kg,2h,a\n";
  EXPECT_THAT(later_features(training, "mass,trip\n4kg,6h\n"), ElementsAre(4, 0.25));
  EXPECT_THAT(later_features(training, "mass,trip\n4,0.25\n"), ElementsAre(4, 0.25));
  EXPECT_THAT(
      test::error_of([&] { later_features(training, "mass,trip\n4 lb,6h\n"); }),
      HasSubstr("'mass' holds numbers in 'lb', but the model was trained on numbers in 'kg'"));
  EXPECT_THAT(later_features("trip,y\n1h 5m,a\n2h,b\n", "trip\n12h\n"), ElementsAre(0.5));
  EXPECT_THAT(test::error_of([&] { later_features(training, "mass,trip\n4 kg,6h\n2 lb,1h\n"); }),
              HasSubstr("line 3, column 1: 'mass' holds '2 lb'"));
  EXPECT_THAT(later_features("size,y\n5 cm,a\nhuge,b\n", "size\n5 cm\n"), ElementsAre(1, 0));
}

TEST(ColumnNames, MatchLooselyIfOnlyOneFits) {
  const std::string training = "Leaf width,soil_type,y\n1,clay,a\n2,sand,b\n";
  EXPECT_THAT(later_features(training, "SoilType,leaf.width\nsand,5\n"), ElementsAre(5, 0, 1));
  EXPECT_THAT(test::error_of(
                  [&] { later_features(training, "soil type,leaf.width,leaf_width\nsand,5,6\n"); }),
              HasSubstr("the model needs 'Leaf width'"));
  EXPECT_THAT(test::error_of([&] { later_features("a b,a_b,y\n1,2,a\n2,1,b\n", "a b,z\n1,2\n"); }),
              HasSubstr("the model needs 'a_b'"));
}

}  // namespace
}  // namespace workings
