// Splits by group and in time, and what a transform may see.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "formats/schema.h"
#include "models/trees/boosting.h"
#include "support/errors.h"
#include "support/jobs.h"
#include "support/reference.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

// Each person has a level of their own, which `x` gives away only to a model that has met them.
std::string visits(const std::string& name, int people, int each) {
  Random random = test_random(0);
  std::vector<std::pair<double, double>> own(people);
  for (auto& [x, y] : own) std::tie(x, y) = std::pair(random.normal(), random.normal());
  return lines_of(name + ",x,y", people * each, [&](int r) {
    const auto [x, y] = own[r % people];
    return fmt::format("{},{:.5f},{:.3f}", 100 + r % people, x + 1e-4 * random.normal(),
                       y + 0.1 * random.normal());
  });
}

// A random walk, which can be interpolated but not forecast.
std::string walk(bool is_shuffled) {
  Random random = test_random(1);
  std::vector<std::string> lines;
  double y = 0;
  for (int day = 0; day < 300; ++day)
    lines.push_back(fmt::format("{},{:.3f}", date_after(day), y += random.normal()));
  if (is_shuffled) random.shuffle(std::span(lines));
  return lines_of("day,y", 300, [&](int r) { return lines[r]; });
}

TrainingSet set_of(const Table& table, OptionValues values, const Split* fold = nullptr) {
  values.insert({{"target", "y"}, {"holdout", "0.2"}});
  Notes notes;
  return make_training_set(table, parse_options(values), nullptr, notes, fold);
}

// The holdout, the folds, and the validation rows of a network and of boosting.
std::vector<Split> every_split(const Table& table) {
  const TrainingSet set = set_of(table, {});
  const TrainOptions options = parse_options({});
  std::vector<Split> splits = Folds(table, set, options, 5).splits();
  splits.push_back(set.rows);
  splits.push_back(make_trainer({set, options})->rows());
  const TrainingSet raw = set_of(table, {{"model", "boost"}});
  splits.push_back(fit_boosting({raw.examples, raw.rows.train, {}, 1, true}).rows);
  return splits;
}

TEST(Groups, StayOnOneSideOfEverySplit) {
  const Table table = table_of(visits("patient_id", 80, 4));
  for (const Split& split : every_split(table)) {
    ASSERT_FALSE(split.held_out.empty());
    const std::vector<double> trained = table.columns[0].numbers(split.train);
    for (const double id : table.columns[0].numbers(split.held_out))
      ASSERT_EQ(std::ranges::count(trained, id), 0);
  }
}

TEST(Groups, GiveTheScoreOfNewPeople) {
  const Job inferred(visits("patient_id", 100, 5), {{"model", "forest"}});
  EXPECT_EQ(inferred.result.split.kind, SplitKind::group);
  EXPECT_THAT(inferred.schema().input_names(), testing::ElementsAre("x"));
  EXPECT_THAT(text_of(inferred.notes), HasSubstr("--group none"));
  EXPECT_LT(inferred.score(Metric::r2), 0.1);
  EXPECT_GT(
      Job(visits("patient_id", 100, 5), {{"model", "forest"}, {"group", "none"}}).score(Metric::r2),
      0.8);
  EXPECT_LT(Job(visits("who", 100, 5), {{"model", "forest"}, {"group", "who"}}).score(Metric::r2),
            0.1);
}

TEST(Groups, AreInferredOnlyFromIdentifiersWithManyValues) {
  const auto kind_of = [](const char* name, int values) {
    const TrainingSet set = set_of(table_of(visits(name, values, 6)), {});
    if (set.split.kind == SplitKind::group) return "group";
    return set.schema.inputs[0].type() == ColumnType::categorical ? "category" : "number";
  };
  for (const char* name : {"id", "customerID", "user id", "Subject", "患者编号"})
    EXPECT_STREQ(kind_of(name, 60), "group") << name;
  EXPECT_STREQ(kind_of("subject", 12), "group");
  EXPECT_STREQ(kind_of("store_id", 12), "category");
  for (const char* name : {"COVID", "paid", "index", "students"})
    EXPECT_STREQ(kind_of(name, 60), "number") << name;
}

TEST(Groups, ShareARareEventBetweenTheSides) {
  const Table table = table_of(lines_of("patient_id,x,y", 600, [](int r) {
    return fmt::format("{},{},{}", r / 3, r % 17, r % 60 == 2 ? "event" : "none");
  }));
  for (const char* seed : {"0", "1", "2", "3", "4", "5"}) {
    const TrainingSet set = set_of(table, {{"seed", seed}});
    EXPECT_EQ(std::ranges::count(targets_of(set.truth, set.rows.held_out), 0), 2) << seed;
  }
}

TEST(Times, AreInferredFromYearsAndMonths) {
  const auto split_of = [](const std::string& name, FunctionRef<std::string(int)> time) {
    const auto line = [&](int r) { return fmt::format("{},{},{}.5", time(r), r % 7, r * r % 41); };
    return set_of(table_of(lines_of(name + ",x,y", 48, line)), {}).split.kind;
  };
  const auto year = [](int r) { return std::to_string(1970 + r); };
  EXPECT_EQ(split_of("Year", year), SplitKind::time);
  EXPECT_EQ(split_of("height", year), SplitKind::random);
  EXPECT_EQ(
      split_of("period", [](int r) { return fmt::format("{}-{:02}", 2010 + r / 12, 1 + r % 12); }),
      SplitKind::time);
}

TEST(Times, EverySplitHoldsOutLaterRows) {
  const Table table = table_of(lines_of("day,y", 400, [](int r) {
    return fmt::format("{},{}", date_after(std::floor((399 - r) / 4.0)),
                       r * 37 % 101 + 0.5);  // newest first
  }));
  for (const Split& split : every_split(table)) {
    EXPECT_LT(std::ranges::max(table.columns[0].numbers(split.train)),
              std::ranges::min(table.columns[0].numbers(split.held_out)));
  }
}

TEST(Times, AnOrderedTableIsScoredAsAForecastAndThenLearnsEveryRow) {
  for (const char* kind : {"mlp", "boost"}) {
    const Job job(walk(false), {{"model", kind}});
    EXPECT_EQ(job.result.split.kind, SplitKind::time);
    EXPECT_LT(job.score(Metric::r2), 0.3);
    EXPECT_EQ(job.result.fit.rows, 300);
    EXPECT_FALSE(job.result.latest);
  }
  EXPECT_GT(Job(walk(false), {{"model", "boost"}, {"time", "none"}}).score(Metric::r2), 0.7);
}

TEST(Times, AnUnorderedTableAlsoGetsTheScoreOfItsLatestRows) {
  const Job job(walk(true), {{"model", "boost"}});
  EXPECT_EQ(job.result.split.kind, SplitKind::random);
  EXPECT_GT(job.score(Metric::r2), 0.7);
  EXPECT_EQ(job.result.latest.value().find(Metric::r2),
            Job(walk(true), {{"model", "boost"}, {"time", "day"}}).score(Metric::r2));
  EXPECT_FALSE(Job(walk(true), {{"model", "boost"}, {"time", "none"}}).result.latest);
}

TEST(Times, DatesThatStartAgainForEachPersonAreNoOrder) {
  const Table table = table_of(lines_of("patient,day,y", 1200, [](int r) {
    return fmt::format("{},{},{}", r / 100, date_after(r % 100), r * 37 % 101 + 0.5);
  }));
  const SplitPlan plan = set_of(table, {}).split;
  EXPECT_EQ(plan.kind, SplitKind::group);
  EXPECT_EQ(plan.unordered_dates, "day");
}

TEST(Splits, BadColumnsAreNamed) {
  const Table table = table_of(lines_of("word,one,year,y", 30, [](int r) {
    return fmt::format("w{},1,{},{}.5", r % 3, 2000 + r % 3, r);
  }));
  const auto refusal = [&](const OptionValues& values) {
    return error_of([&] { Folds(table, set_of(table, values), parse_options({}), 5); });
  };
  EXPECT_THAT(refusal({{"time", "word"}}), HasSubstr("--time needs dates or numbers"));
  EXPECT_THAT(refusal({{"time", "one"}}), HasSubstr("two different times"));
  EXPECT_THAT(refusal({{"time", "year"}}), HasSubstr("too few different times"));
  EXPECT_THAT(refusal({{"group", "word"}}), HasSubstr("as many groups"));
  EXPECT_THAT(refusal({{"group", "y"}}), HasSubstr("cannot name the target"));
  EXPECT_THAT(refusal({{"group", "word"}, {"time", "year"}}), HasSubstr("cannot go with"));
}

// It has a column for each transform that looks at the target.
std::string every_transform(FunctionRef<double(Row, double)> target) {
  Random random = test_random(2);
  return lines_of("day,town,note,income,spike,y", 1200, [&](int r) {
    const size_t town = random.below(400);
    const size_t word = random.below(30);
    const bool is_spike = r % 300 == 299;
    const double y =
        0.01 * r + (r % 7 > 4 ? 2 : 0) + static_cast<double>(town % 3 + word % 2) + random.normal();
    return fmt::format("{},t{},it was w{} and v{} {},{:.2f},{},{:.4f}", date_after(r), town, word,
                       random.below(50), r, std::exp(2 * random.normal()),
                       is_spike ? 1e6 : random.normal(), target(r, y));
  });
}

TEST(Transforms, NeverSeeTheTargetOfAHeldOutRow) {
  const Table plain = table_of(every_transform([](Row, double y) { return y; }));
  for (const char* kind : {"mlp", "linear", "boost"}) {
    for (const char* time : {"none", "day"}) {
      const OptionValues values{{"model", kind}, {"time", time}};
      const TrainingSet before = set_of(plain, values);
      ASSERT_TRUE(std::holds_alternative<CalendarFeatures>(before.schema.inputs[0].transform));
      ASSERT_TRUE(std::holds_alternative<TargetEncoding>(before.schema.inputs[1].transform));
      ASSERT_TRUE(before.schema.has_text());
      const Table changed = table_of(every_transform([&](Row row, double y) {
        if (!std::ranges::binary_search(before.rows.held_out, row)) return y;
        return row % 300 == 299 ? 60 : -y;
      }));
      TrainingSet after = set_of(changed, values, &before.rows);
      EXPECT_EQ(write_schema(after.schema), write_schema(before.schema)) << kind << time;
      EXPECT_EQ(after.examples.offsets, before.examples.offsets);
      ASSERT_NE(after.hash(), before.hash());
      after.examples.targets = before.examples.targets;
      EXPECT_EQ(after.hash(), before.hash()) << "the features differ for " << kind << time;
    }
  }
}

TEST(Transforms, EncodeATrainingRowWithoutItsOwnOrLaterTargets) {
  // The two rows swap their targets, which keeps the mean that all the encodings are centred on.
  constexpr Row first = 700;
  constexpr Row second = 701;
  const auto features_with = [&](double sign, const char* time) {
    const Table table = table_of(every_transform([&](Row row, double y) {
      return row == first ? 10 + 9 * sign : row == second ? 10 - 9 * sign : y;
    }));
    const TrainingSet set = set_of(
        table,
        {{"model", "boost"}, {"time", time}, {"drop", "day,income,spike"}, {"holdout", "0"}});
    return std::get<RawFeatures>(set.examples.features);
  };
  const auto differs = [](const RawFeatures& a, const RawFeatures& b, Row row) {
    return !std::equal(a.row(row), a.row(row) + a.cols(), b.row(row),
                       [](double x, double y) { return std::abs(x - y) < 1e-6; });
  };
  const RawFeatures one = features_with(1, "day");
  const RawFeatures other = features_with(-1, "day");
  for (Row row = 0; row <= second; ++row) ASSERT_FALSE(differs(one, other, row)) << row;
  EXPECT_TRUE(differs(one, other, 1199));
}

TEST(Transforms, CannotMakeNoiseLookPredictable) {
  Random random = test_random(3);
  const std::string csv = lines_of("town,note,y", 1500, [&](int) {
    return fmt::format("t{},the w{} of v{} and u{},{:.3f}", random.below(600), random.below(300),
                       random.below(300), random.below(300), random.normal());
  });
  const TrainingSet set = set_of(table_of(csv), {});
  const Matrix& features = std::get<Matrix>(set.examples.features);
  for (const size_t f : {0, 2}) {
    Moments x;
    double products = 0;
    for (const Row row : set.rows.train) {
      x.add(features(row, f));
      products += features(row, f) * set.examples.targets[row];
    }
    // Fitted on its own rows, either feature would have a correlation of over 0.6.
    EXPECT_LT(std::abs(products / x.count() / x.deviation()), 0.12) << f;
  }
}

}  // namespace
}  // namespace workings
