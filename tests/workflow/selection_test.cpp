#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/reference.h"
#include "support/tables.h"
#include "support/trees.h"
#include "workflow/compare.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

Folds folds_of(const Table& table, const TrainOptions& options, size_t count = 5) {
  Notes notes;
  return {table, make_training_set(table, options, nullptr, notes), options, count};
}

// Many columns, a category with many levels, and a label that has nothing to do with them.
Table noise(uint64_t seed, bool regression) {
  Random random = test_random(seed);
  return table_of(lines_of("a,b,c,d,e,f,g,h,kind,y", 200, [&](int) {
    std::string line;
    for (int c = 0; c < 8; ++c) line += fmt::format("{:.3f},", random.normal());
    line += fmt::format("k{},", random.below(40));
    return line + (regression             ? fmt::format("{:.3f}", random.normal())
                   : random.below(2) == 0 ? "no"
                                          : "yes");
  }));
}

TEST(Folds, SetEachRowAsideOnceAndSpreadTheClasses) {
  std::vector<double> labels(103);
  for (size_t row = 0; row < 12; ++row) labels[row * 7] = 1;
  Rows seen;
  for (const Split& fold :
       k_fold_splits(all_rows(103), {labels, Task::classification, {}}, 5, test_random(0))) {
    Rows both;
    std::ranges::merge(fold.train, fold.held_out, std::back_inserter(both));
    EXPECT_EQ(both, all_rows(103));
    EXPECT_THAT(fold.held_out.size(), testing::AnyOf(20, 21));
    EXPECT_THAT(std::ranges::count(fold.held_out, 1, [&](Row row) { return labels[row]; }),
                testing::AnyOf(2, 3));
    std::ranges::copy(fold.held_out, std::back_inserter(seen));
  }
  std::ranges::sort(seen);
  EXPECT_EQ(seen, all_rows(103));
}

TEST(Folds, NothingInAFoldsOwnRowsReachesItsModel) {
  const auto rows = [](const Rows& changed) {
    return table_of(lines_of("x,kind,y", 60, [&](int r) {
      if (std::ranges::count(changed, r) > 0) return fmt::format("{},new,{}", 1000 + r, -r - 0.5);
      return fmt::format("{},k{},{}", r % 7 == 0 ? "" : std::to_string(r * r % 31), r % 3, r + 0.5);
    }));
  };
  for (const char* kind : {"mlp", "svm", "linear", "forest", "boost", "kan"}) {
    const TrainOptions options = parse_options({{"model", kind}});
    const Table plain = rows({});
    const Folds folds = folds_of(plain, options);
    const Table changed = rows(folds.splits()[0].held_out);
    const Trial before = folds.run(options);
    const Trial after = folds_of(changed, options).run(options);
    EXPECT_EQ(before.models[0].model.weights_hash(), after.models[0].model.weights_hash()) << kind;
    EXPECT_EQ(before.models[0].schema.numeric_transform(0).scaling,
              after.models[0].schema.numeric_transform(0).scaling);
    EXPECT_NE(before.score.mean, after.score.mean);
  }
}

TEST(Folds, ScoresAreThoseOfAllTheRowsTogether) {
  Random random = test_random(1);
  for (const size_t classes : {0, 3}) {
    const Table table = table_of(mixed_csv({83, classes}, random));
    OptionValues values{{"model", "tree"}};
    if (classes > 0) values["class-weight"] = "balanced";
    const Trial trial = folds_of(table, parse_options(values)).run(parse_options(values));
    EXPECT_NEAR(trial.score.mean,
                classes > 0 ? std::get<ClassMetrics>(trial.metrics.figures).balanced_accuracy
                            : std::get<RegressionMetrics>(trial.metrics.figures).r2,
                1e-12);
  }
}

TEST(Folds, ACandidateScoresTheSameAfterOthersThatSharedItsFolds) {
  Random random = test_random(2);
  const Table table = table_of(mixed_csv({120, 0, 5, 0.1}, random));
  const Folds shared = folds_of(table, parse_options({}));
  for (const OptionValues& values :
       std::vector<OptionValues>{{{"model", "boost"}},
                                 {{"model", "boost"}, {"early-stopping", "true"}},
                                 {{"model", "forest"}, {"trees", "5"}},
                                 {{"model", "tree"}, {"drop", "fine"}},
                                 {{"model", "linear"}},
                                 {{"model", "linear"}, {"scale", "minmax"}, {"l2", "1"}},
                                 {{"model", "boost"}, {"leaves", "3"}}}) {
    const TrainOptions options = parse_options(values);
    EXPECT_EQ(shared.run(options).out_of_fold.predicted,
              folds_of(table, parse_options({})).run(options).out_of_fold.predicted);
  }
}

// A report makes the model predict the rows, where otherwise the training's own figures serve.
TEST(Training, TheScoreOnItsOwnRowsIsThatOfTheModelsPredictions) {
  Random random = test_random(3);
  for (const size_t classes : {0, 2, 4}) {
    const Table table = table_of(mixed_csv({300, classes, 5, 0.1}, random));
    for (OptionValues values :
         std::vector<OptionValues>{{{"model", "svm"}},
                                   {{"model", "svm"}, {"nu", "0.3"}},
                                   {{"model", "svm"}, {"weight", "weight"}},
                                   {{"model", "tree"}, {"max-depth", "3"}},
                                   {{"model", "forest"}, {"weight", "weight"}},
                                   {{"model", "forest"}, {"min-leaf", "5"}}}) {
      values["holdout"] = "0";
      Notes notes;
      TrainRequest request{table, parse_options(values)};
      const Metrics quick = train(request, notes).metrics;
      request.keep_study = true;
      const Metrics plain = train(request, notes).metrics;
      for (const Metric metric :
           {Metric::accuracy, Metric::f1, Metric::auc, Metric::log_loss, Metric::r2})
        EXPECT_NEAR(quick.find(metric).value_or(-1), plain.find(metric).value_or(-1), 1e-4);
    }
  }
}

TEST(Compare, OnPureNoiseEveryScoreStaysAtChance) {
  for (const bool regression : {false, true}) {
    std::map<std::string, Moments> scores;
    Moments lead;  // of the reported loss over the baseline's, as a fraction of that
    for (const uint64_t seed : {0, 1, 2}) {
      const Table table = noise(seed, regression);
      Notes notes;
      const Comparison found =
          compare({.table = table, .options = {.folds = 2, .budget = 1e6}}, notes);
      EXPECT_GE(found.ranking.candidates.size(), 8);
      EXPECT_THAT(found.leaks, testing::IsEmpty());
      lead.add(1 - found.ranking.candidates[0].loss() / found.ranking.baseline.loss);
      EXPECT_FALSE(
          is_significantly_better(found.ranking.candidates[0].trial, found.ranking.baseline));
      scores["saved"].add(*found.best.metrics.find(regression ? Metric::r2 : Metric::accuracy));
      for (const Candidate& tried : found.tried)
        scores[options_line(tried.options)].add(
            *tried.trial.metrics.find(regression ? Metric::r2 : Metric::accuracy));
    }
    EXPECT_LT(lead.mean(), 0.005);
    // An accuracy on 600 rows has a deviation of about 0.025. Most of these could learn them all.
    for (const auto& [options, score] : scores) {
      if (score.count() < 3) continue;  // it was not needed each time
      EXPECT_LT(score.mean(), regression ? 0.03 : 0.58) << options;
    }
  }
}

TEST(Compare, ALeadIsClearWhereAnExactSignTestSaysSo) {
  const auto is_clear_with = [](size_t won, size_t lost, size_t copies) {
    constexpr size_t distinct = 150;
    const std::vector<double> truth(distinct * copies);
    Predictions one{.values = truth};
    Predictions other = one;
    Rows groups;
    for (Row r = 0; r < truth.size(); ++r) {
      groups.push_back(r % distinct);
      other.values[r] = groups[r] < won ? 1 : 0;
      one.values[r] = groups[r] >= distinct - lost ? 1 : 0;
    }
    const Jackknife jackknife(all_rows(truth.size()), {truth, Task::classification, groups});
    const auto losses = [&](const Predictions& own) {
      return jackknife.pseudo_values(Metric::accuracy, {{Metric::accuracy, 2}, truth, own});
    };
    return is_significantly_lower(losses(one), losses(other));
  };
  const auto is_clear = [&](size_t won, size_t lost) {
    // Repeating the rows adds no evidence.
    EXPECT_EQ(is_clear_with(won, lost, 3), is_clear_with(won, lost, 1));
    return is_clear_with(won, lost, 1);
  };
  EXPECT_FALSE(is_clear(0, 0));
  EXPECT_FALSE(is_clear(5, 0));   // p = 0.06
  EXPECT_TRUE(is_clear(6, 0));    // p = 0.03
  EXPECT_FALSE(is_clear(12, 4));  // p = 0.08
  EXPECT_TRUE(is_clear(14, 4));   // p = 0.03
  EXPECT_FALSE(is_clear(0, 20));
}

TEST(Compare, TheBudgetOnlyCutsTheListShort) {
  const Table table = noise(3, false);
  Notes notes;
  CompareRequest request{
      .table = table,
      .options = parse_compare_options({{"models", "svm,tree"}, {"budget", "1e6"}})};
  const Comparison whole = compare(request, notes);
  request.options.budget = 0;
  const Comparison cut = compare(request, notes);
  EXPECT_THAT(whole.untried, testing::IsEmpty());
  ASSERT_EQ(cut.tried.size(), 1);
  ASSERT_EQ(cut.untried.size() + 1, whole.tried.size() + whole.needless.size());
  EXPECT_EQ(cut.tried[0].trial.block_losses, whole.tried[0].trial.block_losses);
  EXPECT_EQ(cut.untried[0], whole.tried[1].options);
}

TEST(Compare, NamesAColumnThatGivesTheTargetAway) {
  Random random = test_random(4);
  const Table table = table_of(lines_of("hint,refund,closed,y", 100, [&](int r) {
    const bool left = r % 3 == 0;
    return fmt::format("{:.2f},{},{},{}", random.normal() + (left ? 2 : 0), left ? "12.5" : "",
                       left ? "x" : "o", left ? "left" : "stayed");
  }));
  Notes notes;
  EXPECT_THAT(compare({.table = table, .options = {.kinds = {&kind_named("tree")}}}, notes).leaks,
              ElementsAre("refund", "closed"));
  EXPECT_THAT(text_of(notes), HasSubstr("'refund' alone gives the target away"));
}

TEST(Compare, SkipsKindsThatAreTooSlowForTheData) {
  const Table table = table_of(
      lines_of("0 20000:1", 30, [](int r) { return fmt::format("{} {}:1", r % 2, 1 + r % 4); }));
  Notes notes;
  const Comparison found =
      compare({.table = table, .options = {.blends = false, .budget = 1e6}}, notes);
  EXPECT_THAT(text_of(notes), HasSubstr("skipped mlp: too slow"));
  EXPECT_EQ(found.ranking.candidates.size(), 3);
  EXPECT_GT(found.ranking.candidates[0].trial.metrics.find(Metric::accuracy), 0.9);
}

TEST(Compare, AWideTableStartsWithANetwork) {
  const Table table = table_of(
      lines_of("0 400:1", 30, [](int r) { return fmt::format("{} {}:1", r % 2, 1 + r % 4); }));
  Notes notes;
  EXPECT_EQ(compare({.table = table, .options = {.budget = 0}}, notes).best.pipeline.kind->name,
            "mlp");
}

TEST(Search, AGridHasEveryCombinationAndRefusesBadOnes) {
  std::vector<std::string> lines;
  for (const OptionValues& own : search_grid({"hidden=4/8,8", "batch-norm=true,false"}, {}, false))
    lines.push_back(options_line(own));
  EXPECT_THAT(lines, ElementsAre("--hidden 4 --batch-norm", "--hidden 4 --batch-norm false",
                                 "--hidden 8,8 --batch-norm", "--hidden 8,8 --batch-norm false"));
  const std::pair<const char*, const char*> cases[] = {{"lr", "such as"},
                                                       {"speed=1", "no option"},
                                                       {"C=1,2", "does not take --C"},
                                                       {"lr=0.1,x", "'x'"},
                                                       {"target=a,b", "is scored"},
                                                       {"l2=1,2", "searched and given"},
                                                       {"residual=yes,no", "true, false"}};
  for (const auto& fault : cases)
    EXPECT_THAT(error_of([&] {
                  search_grid({fault.first}, {{"l2", "1"}}, false);
                }),
                HasSubstr(fault.second));
}

}  // namespace
}  // namespace workings
