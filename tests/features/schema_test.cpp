#include <fmt/core.h>
#include <gmock/gmock.h>

#include "features/encode.h"
#include "features/inputs.h"
#include "support/errors.h"
#include "support/tables.h"

namespace workings {
namespace {

using test::error_of;
using test::lines_of;
using test::table_of;
using test::text_of;
using testing::ElementsAre;
using testing::HasSubstr;

class SchemaTest : public testing::Test {
 protected:
  // Fitted to all rows, with the target in the first column.
  Schema fit(const std::string& text, const ColumnOptions& options = {},
             const InputNeeds& needs = {}) {
    notes.clear();
    const Table table = table_of(text);
    const Target target = describe_target(table, 0, options.task, notes);
    Schema schema = choose_inputs(table, {0}, options, needs, {}, notes);
    fit_inputs(schema, table, {all_rows(table.rows), {{}, Task::regression, {}}}, options, needs,
               notes);
    schema.target = target;
    return schema;
  }

  Features features_of(const Schema& schema, const std::string& text, Shard shard = {}) {
    notes.clear();
    const Table table = table_of(text, read_options_for(schema, {}));
    return encode(schema, table, match_columns(schema, table), notes, shard);
  }

  std::vector<float> first_row(const Schema& schema, const std::string& text) {
    const auto matrix = std::get<Matrix>(features_of(schema, text));
    return {matrix.view().row(0), matrix.view().row(0) + matrix.cols()};
  }

  Notes notes;
};

// x has the median 2 and the range 0 to 8.
constexpr const char* small_table = "y,x,c\na,0,red\nb,2,blue\na,8,\nb,,red\n";

TEST_F(SchemaTest, ImputesScalesAndEncodes) {
  const Schema schema = fit(small_table, {.scale = Scale::minmax});
  EXPECT_THAT(first_row(schema, "x,c\n4,blue\n"), ElementsAre(0.5, 1, 0, 0));
  EXPECT_THAT(first_row(schema, "x,c\nNA,?\n"), ElementsAre(0.25, 0, 0, 1));
  EXPECT_EQ(text_of(notes), "");
  EXPECT_THAT(first_row(schema, "x,c\n16,green\n"), ElementsAre(2, 0, 0, 0));
  EXPECT_THAT(text_of(notes), HasSubstr("never saw: 'green'"));
}

TEST_F(SchemaTest, RawFeaturesAreNumbersAndOrdinalCodes) {
  const Schema schema = fit(small_table, {}, {.raw = true});
  const auto raw = std::get<RawFeatures>(features_of(schema, "x,c\n16,red\n,green\n4,blue\n"));
  EXPECT_THAT(raw.levels, ElementsAre(0, 2));
  EXPECT_THAT(raw.values, ElementsAre(16, 1, testing::IsNan(), testing::IsNan(), 4, 0));
}

TEST_F(SchemaTest, EveryFeatureKnowsItsSourceColumn) {
  const std::string text = "y,c,x,d\na,red,1,p\nb,blue,2,q\na,,3,p\n";
  const auto sources = [](const Schema& schema) {
    std::string list;
    for (size_t feature = 0; feature < schema.width(); ++feature) {
      const auto [input, offset] = schema.source_of(feature);
      list += fmt::format("{}{} ", schema.inputs[input].name, offset);
      EXPECT_EQ(schema.features_of({input, input + 1}).begin + offset, feature);
    }
    return list;
  };
  EXPECT_EQ(sources(fit(text)), "c0 c1 c2 x0 d0 d1 ");
  EXPECT_EQ(sources(fit(text, {}, {.raw = true})), "c0 x0 d0 ");
}

TEST_F(SchemaTest, AShardGetsItsOwnRowsAndTheWholeTablesNotes) {
  const Schema schema = fit(small_table, {.scale = Scale::none});
  const auto dense =
      std::get<Matrix>(features_of(schema, "x,c\n1,green\n2,red\n3,red\n4,blue\n5,red\n", {1, 2}));
  ASSERT_EQ(dense.rows(), 2);
  EXPECT_THAT(std::span(dense.view().row(0), 4), ElementsAre(2, 0, 1, 0));
  EXPECT_THAT(std::span(dense.view().row(1), 4), ElementsAre(4, 1, 0, 0));
  EXPECT_THAT(text_of(notes), HasSubstr("never saw: 'green'"));

  const auto sparse = std::get<SparseRows<float>>(
      features_of(fit("1 1:1\n0 2:1\n"), "1 1:5\n0 1:6 9:1\n1 1:7 2:8\n", {0, 2}));
  EXPECT_THAT(sparse.starts, ElementsAre(0, 1, 3));
  EXPECT_THAT(sparse.values, ElementsAre(5, 7, 8));
  EXPECT_THAT(text_of(notes), HasSubstr("ignored 1 value"));
}

TEST_F(SchemaTest, MatchesByNameOrElseByPosition) {
  const Schema schema = fit(small_table, {.scale = Scale::none});
  for (const char* text :
       {"c,extra,x\nred,9,4\n", "Y,X,C\na,4,red\n", "a,4,red\n", "a,4,red,\n", "4,red\n"}) {
    EXPECT_THAT(first_row(schema, text), ElementsAre(4, 0, 1, 0)) << text;
  }
  const std::pair<const char*, const char*> faults[] = {
      {"x,d\n4,red\n", "/t: the model needs 'c', which this file lacks"},
      {"1,2,3,4\n", "/t: there are 4 columns, but the training file had 3"},
      {"c,x\nred,1\nred,tall\n", "/t, line 3, column 2: 'tall' is not a number"},
      {"c,x\nred,1e300\n", "/t, line 2, column 2: this number is too large"},
      {"1 1:4\n", "/t: the model was trained on a table"}};
  for (const auto& fault : faults) {
    EXPECT_THAT(error_of([&] { features_of(schema, fault.first); }), HasSubstr(fault.second));
  }
}

TEST_F(SchemaTest, OneColumnNeverStandsInForAnother) {
  const Schema schema = fit("y,x,X\na,1,5\nb,2,6\n");
  EXPECT_THAT(error_of([&] { features_of(schema, "x\n1\n"); }), HasSubstr("needs 'X'"));
}

TEST_F(SchemaTest, AFirstRowIsNeverLostUnseen) {
  const Schema words = fit("a,red,big\nb,blue,small\na,red,small\n");
  EXPECT_EQ(row_count(features_of(words, "red,big\nblue,small\n")), 2);
  features_of(positional_schema(4, 1), "0,1,2,3\n4,5,6,7\n");
  EXPECT_THAT(text_of(notes), HasSubstr("the first row is taken as a header"));
}

TEST_F(SchemaTest, InputsByPositionSkipTheTargetByName) {
  const Schema schema = fit("1 1:1\n0 2:1\n");
  EXPECT_THAT(first_row(schema, "label,p,q\n1,5,6\n"), ElementsAre(5, 6));
  EXPECT_THAT(first_row(schema, "5,6,1\n"), ElementsAre(5, 6));
}

TEST_F(SchemaTest, TheIndexBaseAndWidthAreTheModels) {
  const Schema schema = fit("1 0:5 1:7\n0 0:1\n");
  for (const char* text : {"1 1:7\n", "1:7\n", "1 1:7 9:1\n"}) {
    const auto rows = std::get<SparseRows<float>>(features_of(schema, text));
    EXPECT_EQ(rows.width, 2);
    EXPECT_THAT(rows.indices, ElementsAre(1));
    EXPECT_THAT(rows.values, ElementsAre(7));
  }
  EXPECT_THAT(text_of(notes), HasSubstr("ignored 1 value outside the model's indices, 0 to 1"));
  EXPECT_EQ(fit("1 1:5 2:7\n0 1:1\n").width(), 2);
}

TEST_F(SchemaTest, LeavesOutIdentifiersUnlessKept) {
  const std::string text = lines_of("y,row,user_id,name,blank,x", 24, [](int r) {
    return fmt::format("{},{},{},n{},,{}", r % 2, r + 1, 500 - 7 * r, r, r % 5);
  });
  EXPECT_EQ(fit(text).width(), 1);
  for (const char* name : {"'row'", "'user_id'", "'name'", "'blank'"}) {
    EXPECT_THAT(text_of(notes), HasSubstr(std::string("left out ") + name));
  }
  EXPECT_EQ(fit(text, {.keep = {"row"}}).width(), 2);
  EXPECT_EQ(fit(text, {.categorical = {"x"}}).width(), 5);
  EXPECT_THAT(error_of([&] {
                fit(text, {.drop = {"2", "3", "6"}});
              }),
              HasSubstr("no column is left"));
}

TEST_F(SchemaTest, NotesCategoriesThatMayBeMisread) {
  const std::pair<const char*, const char*> cases[] = {
      {"y;c\na;male\nb;Male\n", "in 'c', 'Male' and 'male' count as different"},
      {"y;c\nyes;1\nyes.;2\n", "in 'y', 'yes' and 'yes.' count as different"},
      {"y;c\na;15 g\nb;25 kg\na;35 g\n",
       "'c' is taken as categories, since '15 g' is not a plain"}};
  for (const auto& [text, note] : cases) {
    fit(text);
    EXPECT_THAT(text_of(notes), HasSubstr(note));
  }
  fit("y;c;d\na;A11;1st\nb;A12;2nd\na;A13;3rd\n");
  EXPECT_EQ(text_of(notes), "");
}

TEST_F(SchemaTest, LabelsAndCategoriesThatDifferALittleAreMatchedAndReported) {
  const Schema schema = fit("y,c\nyes,caf\u00e9\nno,cafe\u0301\nno,Tea\n,Tea\n");
  EXPECT_THAT(categories_of(schema.inputs[0].transform)->levels, ElementsAre("Tea", "caf\u00e9"));
  EXPECT_THAT(first_row(schema, "c\ncafe\u0301\n"), ElementsAre(0, 1));
  EXPECT_EQ(text_of(notes), "");
  EXPECT_THAT(first_row(schema, "Ｃ\nTEA\n"), ElementsAre(1, 0));
  EXPECT_THAT(text_of(notes), HasSubstr("'TEA' is taken as 'Tea'"));
  const Targets targets =
      read_targets(schema.target, table_of("y,c\nYes.,x\nno,x\n,x\nnay,x\n"), 0, notes);
  EXPECT_THAT(targets.values, ElementsAre(1, 0, 0, unknown_class));
  for (const char* note : {"'Yes.' is taken as 'yes'", "counted 1 row as wrong", "skipped 1 row"})
    EXPECT_THAT(text_of(notes), HasSubstr(note));
  // Where the letter case tells two apart, a third spelling is neither.
  EXPECT_EQ(LevelIndex({"a", "A"}).find_loosely("a."), std::nullopt);
}

TEST_F(SchemaTest, ADashIsMissingAmongNumbersAndAWordAmongWords) {
  const Schema schema = fit("y,x,c\n+,1,None\n-,-,low\n-,3,low\n", {.scale = Scale::none});
  EXPECT_THAT(schema.target.classes, ElementsAre("+", "-"));
  EXPECT_THAT(first_row(schema, "x,c\nNone,None\n"), ElementsAre(2, 1, 0));
}

TEST_F(SchemaTest, DatesBecomeDaysAndTheirOrderIsNeverGuessedInSilence) {
  const Schema schema = fit("y,t\na,13/01/1970\nb,02/01/1970\n", {.scale = Scale::none});
  EXPECT_THAT(text_of(notes), HasSubstr("'t' holds dates with the day first"));
  EXPECT_THAT(first_row(schema, "t\n1970-01-05\n"), ElementsAre(4));
  const std::string unclear = "t\n01/02/1970\n";
  EXPECT_THAT(first_row(schema, unclear), ElementsAre(31));
  EXPECT_THAT(text_of(table_of(unclear, read_options_for(schema, {})).notes),
              HasSubstr("as dmy, as in training"));
  EXPECT_THAT(error_of([&] { features_of(schema, "t\n25569\n"); }),
              HasSubstr("'25569' is not a date"));
  const Schema iso = fit("y,t\na,1970-01-01\nb,1970-01-02\n");
  EXPECT_THAT(error_of([&] { features_of(iso, unclear); }), HasSubstr("pass --date-order"));
  EXPECT_EQ(fit("y,x,t\na,1,01/02/1970\nb,5,03/02/1970\n").width(), 1);
  EXPECT_THAT(text_of(notes),
              HasSubstr("left out 't': '01/02/1970' may have the day or the month first"));
}

TEST_F(SchemaTest, AModelOfDecimalCommasDoubtsAPoint) {
  const Schema schema = fit("y;x\na;1.200,5\nb;2\n", {.scale = Scale::none});
  EXPECT_THAT(error_of([&] { features_of(schema, "x\n5.200\n"); }), HasSubstr("pass --decimal"));
  EXPECT_THAT(first_row(schema, "x\n5.25\n"), ElementsAre(5.25));
}

TEST_F(SchemaTest, AnEmptyLastColumnDoesNotShiftALaterFile) {
  const Schema schema = fit("a,1,5,\nb,2,6,\na,3,7,\n", {.scale = Scale::none});
  for (const char* text : {"a,8,9\n", "8,9\n", "a,8,9,,\n"})
    EXPECT_THAT(first_row(schema, text), ElementsAre(8, 9)) << text;
}

TEST_F(SchemaTest, GuessesTheTaskAndSortsTheClasses) {
  const std::pair<const char*, std::vector<std::string>> cases[] = {
      {"y,x\n1,5\n0,6\n", {"0", "1"}},
      {"0.7 1:1\n0.2 1:2\n", {"0.2", "0.7"}},
      {"y,x\n10,1\n9,2\n+2,3\n10,4\n9,5\n+2,6\n", {"+2", "9", "10"}},
      {"y,x\n1,1\n1.0,2\n0,3\n", {"0", "1"}},
      {"y,x\nb,1\nNA,2\na,3\n", {"a", "b"}},
      {"y,x\n0.5,1\n1.5,2\n2.5,3\n0.5,4\n1.5,5\n2.5,6\n", {}},
      {"y,x\n10,1\n20,2\n30,3\n", {}}};
  for (const auto& [text, classes] : cases) {
    const Target target = fit(text).target;
    EXPECT_EQ(target.classes, classes) << text;
    EXPECT_EQ(target.task, classes.empty() ? Task::regression : Task::classification) << text;
  }
}

TEST_F(SchemaTest, RefusesWhatCannotBeLearnt) {
  const std::pair<const char*, const char*> cases[] = {
      {"name,x\nAnn,1\nBo,2\nCy,3\n", "'name' has 3 different values in 3 rows: it is an identif"},
      {"y,x\na,1\na,2\n", "the target 'y' is 'a' in every row"},
      {"y,x\n,1\n,2\n", "the target 'y' is empty in every row"},
      {"y,x\na,1\nb,2\na,3o\n", "/t, line 4, column 2: '3o' is not a number"},
      {"y,x\na,1\nb,2\na,inf\n", "/t, line 4, column 2: 'inf' is not a number"},
      {"y,x\na,1\nb,2\na,2024-05-01\n", "line 4, column 2: '2024-05-01' is not a number"},
      {"y;x\na;1,234\nb;2\n", "line 2, column 2: '1,234' may have decimals or thousands"},
      {"y;x\na;1,5\nb;2,5\na;3.5\n", "'3.5' is not a number with --decimal comma"},
      {"y,x\n2024-05-01,1\n2024-05-02,2\n", "the target 'y' holds dates"},
      {"y,x\na,1e300\nb,-1e300\n", "the numbers in 'x' are too large"}};
  for (const auto& fault : cases) {
    EXPECT_THAT(error_of([&] { fit(fault.first); }), HasSubstr(fault.second));
  }
}

}  // namespace
}  // namespace workings
