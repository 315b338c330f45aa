// What a column is taken to mean: codes, counts, NA, serial numbers and duplicates.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/random.h"
#include "features/duplicates.h"
#include "features/encode.h"
#include "features/inputs.h"
#include "features/task.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using test::lines_of;
using test::table_of;
using test::text_of;
using testing::ElementsAre;
using testing::HasSubstr;

// The target is the first column.
class Meaning : public testing::Test {
 protected:
  Schema fit(const std::string& text, const ReadOptions& read = {}, bool is_sorted = false) {
    notes.clear();
    table = table_of(text, read);
    const TargetValues one_run{std::vector<double>(is_sorted ? table.rows : 0), is_sorted};
    Schema schema = choose_inputs(table, {0}, {}, {}, one_run, notes);
    fit_inputs(schema, table, {all_rows(table.rows), {{}, Task::regression, {}}}, {}, {}, notes);
    schema.target = describe_target(table, 0, std::nullopt, notes);
    return schema;
  }

  // Of a table that has these cells, one after another, ten times over.
  std::vector<std::string> classes_of(const std::vector<std::string>& cells) {
    return fit(lines_of("y,x", static_cast<int>(10 * cells.size()),
                        [&](int r) { return fmt::format("{},{}.5", cells[r % cells.size()], r); }))
        .target.classes;
  }

  // Whether such a column is an input, beside another.
  template <class Cell>
  bool is_input(const std::string& name, int rows, const Cell& cell, bool is_sorted = false) {
    const auto row = [&](int r) {
      return fmt::format("{},{},{}", r % 2, random.normal(), cell(r));
    };
    return fit(lines_of("y,x," + name, rows, row), {}, is_sorted).inputs.size() == 2;
  }

  std::vector<float> encoded(const Schema& schema, const std::string& text) {
    const Table later = table_of(text, read_options_for(schema, {}));
    const auto matrix =
        std::get<Matrix>(encode(schema, later, match_columns(schema, later), notes));
    return {matrix.view().row(0), matrix.view().row(0) + matrix.cols()};
  }

  size_t count_duplicates(const std::string& text) {
    const Schema schema = fit(text);
    const Targets targets = read_targets(schema.target, table, 0, notes);
    const Rows firsts = find_duplicates(schema, table, match_columns(schema, table), targets.values,
                                        targets.labelled);
    return std::ranges::count_if(all_rows(firsts.size()),
                                 [&](Row row) { return firsts[row] != row; });
  }

  Random random{0, Stream::sample};
  Table table;
  Notes notes;
};

TEST_F(Meaning, AColumnThatDoesNotVaryIsLeftOut) {
  for (const auto& [even, odd] : {std::pair{"7", "7.0"},
                                  {"0.3", "0.30000000000000004"},
                                  {"0.1", "0.100000001"},
                                  {"2024-05-01", "2024-05-01"},
                                  {"web", "web"}}) {
    const auto cell = [both = std::array{even, odd}](int r) { return both.at(r % 2); };
    EXPECT_FALSE(is_input("c", 30, cell)) << odd;
    EXPECT_THAT(text_of(notes), HasSubstr("in every row"));
  }
  EXPECT_TRUE(is_input("c", 30, [](int r) { return r % 2 == 0 ? 1e-15 : 3e-15; }));
  EXPECT_TRUE(is_input("c", 30, [](int r) { return 16'777'216 + r % 2; }));
  EXPECT_TRUE(is_input("c", 30, [](int r) { return 1.7e9 + r % 7 / 4.0; }));
}

TEST_F(Meaning, ATickBoxIsNotErasedByItsMedian) {
  const Schema schema = fit("y,paid,x\na,1,0.5\nb,,0.7\na,1,0.1\n");
  EXPECT_NE(encoded(schema, "paid,x\n1,0.5\n"), encoded(schema, "paid,x\n,0.5\n"));
}

TEST_F(Meaning, ASerialNumberIsLeftOutUnderAnyName) {
  EXPECT_FALSE(is_input("Rechnung", 60, [](int r) { return 70'001 + r; }));
  EXPECT_FALSE(is_input("单号", 60, [](int r) { return 900 - r; }));
  EXPECT_FALSE(is_input("n", 60, [](int r) { return r == 9 ? 8 : r < 30 ? r : r + 4000; }));
  EXPECT_FALSE(is_input("n", 60, [](int r) { return 300 + r * 7 % 60; }));
  EXPECT_FALSE(is_input("n", 60, [](int r) { return r == 5 ? "" : std::to_string(r); }));
  EXPECT_TRUE(is_input("when", 60, [](int r) { return 1960 + r; }));
  EXPECT_TRUE(is_input("area", 60, [](int r) { return 40 + 3 * r; }));
  EXPECT_TRUE(is_input("age", 200, [&](int) { return 18 + random.below(60); }));
  EXPECT_TRUE(is_input("price", 200, [&](int) { return random.below(90'000); }));
  const auto curve = [](int r) { return fmt::format("{}.5,{},{},9", r, 40 + r, r); };
  EXPECT_THAT(fit(lines_of("y,x,row_id,same", 30, curve)).input_names(), ElementsAre("x"));
}

TEST_F(Meaning, ATimestampIsLeftOutOnlyIfTheFileIsSortedByClass) {
  const auto stamp = [](int r) { return fmt::format("2024-03-01 10:{:02}", r); };
  EXPECT_TRUE(is_input("exported", 60, stamp));
  EXPECT_FALSE(is_input("exported", 60, stamp, true));
  EXPECT_FALSE(is_input(
      "invoice", 60, [](int r) { return 500'000 + 10 * r + r % 3; }, true));
  EXPECT_TRUE(is_input(
      "dose", 60, [](int r) { return 5 * r; }, true));
  int last = 1000;
  EXPECT_FALSE(is_input(
      "ticket", 300, [&](int) { return last += 1 + random.below(4); }, true));
  EXPECT_FALSE(is_input(
      "ticket", 300, [](int r) { return r / 2 * 10; }, true));
  std::vector<size_t> salaries(300);
  for (size_t& salary : salaries) salary = 40'000 + random.below(35'000);
  std::ranges::sort(salaries);
  EXPECT_TRUE(is_input(
      "salary", 300, [&](int r) { return salaries[r]; }, true));
}

TEST_F(Meaning, LabelsThatDifferStayDifferent) {
  EXPECT_THAT(classes_of({"01", "001", "1"}), ElementsAre("001", "01", "1"));
  EXPECT_THAT(classes_of({"38.0", "38.00", "E11"}), ElementsAre("38.0", "38.00", "E11"));
  EXPECT_THAT(classes_of({"3.1", "3.10"}), ElementsAre("3.1", "3.10"));
  const std::vector<std::string> long_codes{"4400000000000000001", "4400000000000000002"};
  EXPECT_EQ(classes_of(long_codes), long_codes);
  EXPECT_EQ(LevelIndex(long_codes).find("4400000000000000003"), std::nullopt);
  EXPECT_THAT(classes_of({"1", "1.0", "2"}), ElementsAre("1", "2"));
}

TEST_F(Meaning, CodesAreCategoriesEvenLateInALongColumn) {
  const auto type_of = [&](int rows, const auto& cell) {
    const auto row = [&](int r) { return fmt::format("{},{}", r % 2, cell(r)); };
    return fit(lines_of("y,c", rows, row)).inputs.at(0).type();
  };
  const auto postcode = [](int r) { return fmt::format("{:05}", 60'000 - r / 3 * 10); };
  EXPECT_EQ(type_of(15'500, postcode), ColumnType::categorical);
  EXPECT_EQ(table.columns[1].text(15'499), "08340");
  EXPECT_EQ(type_of(40, [](int r) { return fmt::format("90071992547409930{}", r % 4); }),
            ColumnType::categorical);
  EXPECT_EQ(type_of(90, [](int r) { return r == 5 ? "05" : std::to_string(r * r % 150); }),
            ColumnType::numeric);
  EXPECT_EQ(type_of(40, [](int r) { return fmt::format("00{}.5", r % 9); }), ColumnType::numeric);
  const auto clock = [&](int) { return fmt::format("{:04}", random.below(2400)); };
  EXPECT_EQ(type_of(300, clock), ColumnType::numeric);
  EXPECT_EQ(type_of(300, [](int r) { return fmt::format("{:02}", r % 24); }), ColumnType::numeric);
  const Schema schema = fit("y,c\na,007\nb,120\n");
  EXPECT_THAT(encoded(schema, "c\n7\n"), ElementsAre(1, 0));  // as a spreadsheet saves it
}

TEST_F(Meaning, CountsAreARegressionAndGradesAreClasses) {
  const auto task_of = [](int lowest, const std::vector<int>& frequencies) {
    std::string text = "y,x\n";
    for (int value = lowest; const int rows : frequencies) {
      for (int r = 0; r < rows; ++r) text += fmt::format("{},{}\n", value, r);
      ++value;
    }
    const TaskGuess guess = guess_task(table_of(text), 0);
    EXPECT_FALSE(guess.reason.empty());
    return guess.task;
  };
  EXPECT_EQ(task_of(0, {800, 140, 40, 11, 6, 0, 2, 0, 1}), Task::regression);
  EXPECT_EQ(task_of(0, {25, 75, 112, 112, 84, 50, 25, 11, 4, 1, 1}), Task::regression);  // Poisson
  EXPECT_EQ(task_of(0, {68, 135, 135, 90, 45, 18, 8}), Task::regression);
  EXPECT_EQ(task_of(5, {1, 3, 9, 20, 38, 55, 66, 70, 65, 55, 42, 30, 20, 12, 6, 3, 1}),
            Task::regression);
  EXPECT_EQ(task_of(1, std::vector(26, 20)), Task::classification);  // letters
  EXPECT_EQ(task_of(1, {300, 150, 70, 40, 20, 9, 5, 2}), Task::regression);
  EXPECT_EQ(task_of(0, std::vector(10, 50)), Task::classification);          // digits
  EXPECT_EQ(task_of(3, {10, 50, 600, 600, 200, 20}), Task::classification);  // grades
  EXPECT_EQ(task_of(1, {200, 90, 40, 15, 5}), Task::classification);         // stars
  EXPECT_EQ(task_of(1, {900, 3, 9, 170, 60, 2, 2}), Task::classification);   // codes
  EXPECT_EQ(task_of(0, {300, 120, 40}), Task::classification);
}

TEST_F(Meaning, NaIsAClassWhereItCanBeOne) {
  EXPECT_THAT(classes_of({"ZA", "NA", "BW"}), ElementsAre("BW", "NA", "ZA"));
  EXPECT_THAT(classes_of({"Gravel", "NA", "Paved"}), ElementsAre("Gravel", "NA", "Paved"));
  EXPECT_THAT(classes_of({"yes", "\"NA\"", "no"}), ElementsAre("NA", "no", "yes"));
  EXPECT_THAT(classes_of({"YES", "NA", "NO"}), ElementsAre("NO", "YES"));
  EXPECT_THAT(text_of(notes), HasSubstr("'NA' is taken as a missing target"));
  EXPECT_THAT(classes_of({"0", "NA", "\"NA\"", "1"}), ElementsAre("0", "1"));
  const auto rare = [](int r) {
    return fmt::format("{},{}.5", r < 6 ? "NA" : r % 2 ? "cat" : "dog", r);
  };
  EXPECT_THAT(fit(lines_of("y,x", 200, rare)).target.classes, ElementsAre("cat", "dog"));
}

TEST_F(Meaning, NaAmongWordsIsNotABlank) {
  const Schema alley = fit("y,c,x\na,Paved,1\nb,NA,2\na,,NA\n");
  EXPECT_THAT(encoded(alley, "c,x\nNA,1.5\n"), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(encoded(alley, "c,x\n,\"NA\"\n"), ElementsAre(0, 0, 1, 0));
  // R quotes its text, and leaves a missing value bare.
  const Schema from_r = fit("\"y\",\"NA\"\n\"a\",\"NA\"\n\"b\",NA\n\"a\",\"say \"\"NA\"\"\"\n");
  EXPECT_THAT(categories_of(from_r.inputs[0].transform)->levels, ElementsAre("NA", "say \"NA\""));
  EXPECT_THAT(encoded(from_r, "y,NA\na,\"NA\"\n"), ElementsAre(1, 0, 0));
  EXPECT_THAT(encoded(from_r, "y,NA\na,NA\n"), ElementsAre(0, 0, 1));
}

TEST_F(Meaning, MissingWordsReplaceTheUsualOnesAndAreRemembered) {
  const ReadOptions read{.missing = MissingWords{{"-1", "n.d."}}};
  const Schema schema = fit("y,x,c\nNA,1,?\nb,-1.0,n.d.\nNA,3,u\nb,,u\n", read);
  EXPECT_THAT(schema.target.classes, ElementsAre("NA", "b"));
  EXPECT_THAT(encoded(schema, "x,c\n-1,?\n"), ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(test::error_of([&] { encoded(schema, "x,c\nNA,u\n"); }), HasSubstr("not a number"));
  const auto long_column = [](int r) { return fmt::format("a,{}", r < 9000 ? r : -1); };
  EXPECT_EQ(table_of(lines_of("y,x", 9003, long_column), read).columns[1].count_missing(), 3);
}

TEST_F(Meaning, TrueAndFalseAreNumbersOnlyToAColumnOfZerosAndOnes) {
  const Schema schema = fit("y,flag,x\na,0,5\nb,1,9\n");
  EXPECT_EQ(encoded(schema, "flag,x\nTRUE,5\n"), encoded(schema, "flag,x\n1,5\n"));
  EXPECT_THAT(test::error_of([&] { encoded(schema, "flag,x\n1,True\n"); }), HasSubstr("'True'"));
}

TEST_F(Meaning, RepeatedRowsAreDuplicatesAndRowsAlikeByChanceAreNot) {
  const auto rows = [&](int count, const auto& row) { return lines_of("", count, row).substr(1); };
  const std::string two = rows(90, [&](int) {
    return fmt::format("{},{:.2f},{:.1f}", random.below(2), random.normal(), 9 * random.normal());
  });
  EXPECT_EQ(count_duplicates("y,a,b\n" + two + two + two), 180);
  const std::string one =
      rows(90, [&](int) { return fmt::format("{},{}", random.below(2), random.normal()); });
  EXPECT_EQ(count_duplicates("y,a\n" + one + one), 90);
  const auto exported_twice = [](int r) {
    return fmt::format("{},{},{}", r % 2, 1000 + r, std::sin(r % 50));
  };
  EXPECT_EQ(count_duplicates(lines_of("y,no,a", 100, exported_twice)), 50);

  const std::string ratings = rows(90, [&](int) {
    return fmt::format("{},{}", random.below(2), random.below(20)) +
           fmt::format(",{},{},{}", random.below(20), random.below(20), random.below(20));
  });
  EXPECT_EQ(count_duplicates("y,a,b,c,d\n" + ratings + ratings), 90);

  const auto rounded = [&](int) { return fmt::format("a,{:.1f}", 30 * random.normal()); };
  EXPECT_EQ(count_duplicates(lines_of("y,a\nb,0", 900, rounded)), 0);
  const auto towns = [&](int) {
    const size_t town = random.below(100);
    return fmt::format("{},t{},s{},c{}", town % 2, town, town / 5, town / 25);
  };
  EXPECT_EQ(count_duplicates(lines_of("y,town,state,country", 600, towns)), 0);
  const auto survey = [&](int) {
    std::string line = std::to_string(random.below(2));
    for (int question = 0; question < 7; ++question) line += random.below(2) == 0 ? ",y" : ",n";
    return line;
  };
  EXPECT_EQ(count_duplicates(lines_of("y,a,b,c,d,e,f,g", 2000, survey)), 0);
  const auto census = [&](int) {
    return fmt::format("{},{},{}", random.below(2), 20 + random.below(50), random.below(2));
  };
  EXPECT_EQ(count_duplicates(lines_of("y,age,sex", 2000, census)), 0);
}

}  // namespace
}  // namespace workings
