// Rare classes, losses, constraints and intervals. tests/python holds their formulas to peers.
#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/jobs.h"
#include "support/reference.h"
#include "workflow/compare.h"
#include "workflow/explain.h"
#include "workflow/ranking.h"

namespace workings {
namespace {

using namespace test;
using testing::HasSubstr;

// About 7% are of the class "buys", which sorts first, and is rarely the likelier one.
std::string rare_event(uint64_t seed, int rows = 1500) {
  Random random = test_random(seed);
  return lines_of("a,b,y", rows, [&](int) {
    const double a = random.normal();
    const bool buys = random.uniform() < 1 / (1 + std::exp(3.1 - 1.1 * a));
    return fmt::format("{:.3f},{:.3f},{}", a, random.normal(), buys ? "buys" : "no");
  });
}

double mean_probability(const Predictions& predictions) {
  Moments moments;
  for (size_t r = 0; r < predictions.values.size(); ++r)
    moments.add(predictions.probabilities(r, 0));
  return moments.mean();
}

double answer_on_sheet(Job& job, Row row) {
  const Worksheet sheet = explain_row(job.result.pipeline, {job.table, {row}}, job.notes);
  return sheet[sheet.find("prediction").value()].cells[0].value;
}

TEST(RareClass, CompareRanksByLogLossAndSavesProbabilities) {
  const Table table = table_of(rare_event(0));
  for (const std::string kinds : {"logistic,tree", "svm", "perceptron"}) {
    Notes notes;
    const Comparison found = compare({table, parse_compare_options({{"models", kinds}})}, notes);
    EXPECT_EQ(found.ranking.metric, Metric::log_loss);
    EXPECT_NEAR(mean_probability(predictions_of(found.best.pipeline, table)), 0.07, 0.02) << kinds;
    if (kinds != "logistic,tree") continue;
    EXPECT_GT(found.best.metrics.find(Metric::auc), 0.72);
    EXPECT_THAT(ranking_verdict(found.ranking).in(Language::en),
                testing::Not(HasSubstr("baseline")));
  }
}

TEST(RareClass, BalancingChangesTheAnswersButNotTheProbabilities) {
  for (OptionValues values :
       std::vector<OptionValues>{{{"model", "logistic"}},
                                 {{"model", "mlp"}},
                                 {{"model", "boost"}, {"leaves", "2"}},
                                 {{"model", "forest"}, {"min-leaf", "30"}},
                                 {{"model", "svm"}, {"probability", "true"}}}) {
    SCOPED_TRACE(values["model"]);
    values["class-weight"] = "balanced";
    Job job(rare_event(0), values);
    EXPECT_NEAR(mean_probability(job.predict(rare_event(1))), 0.07, 0.02);
    EXPECT_GT(job.score_on(rare_event(1), Metric::balanced_accuracy), 0.63);
    const std::vector<double> answers = predictions_of(job.result.pipeline, job.table).values;
    for (Row row = 0; row < 4; ++row) EXPECT_EQ(answer_on_sheet(job, row), answers[row]);
  }
}

TEST(Threshold, IsSavedAndDecidesTheAnswer) {
  for (const char* positive : {"buys", "no"}) {
    Job job(rare_event(0), {{"model", "logistic"}, {"threshold", "0.2"}, {"positive", positive}});
    const size_t own = job.schema().target.positive;
    EXPECT_EQ(job.schema().target.classes[own], positive);
    const Predictions found = predictions_of(job.result.pipeline, job.table);
    for (size_t r = 0; r < found.values.size(); ++r)
      ASSERT_EQ(found.values[r] == static_cast<double>(own), found.probabilities(r, own) >= 0.2F);
  }
}

TEST(Threshold, IsChosenOutOfFold) {
  // On its own training rows, a forest would be perfect at any threshold near 0.5.
  for (const char* kind : {"forest", "svm", "perceptron", "logistic", "mlp"}) {
    SCOPED_TRACE(kind);
    Job job(rare_event(0), {{"model", kind}, {"threshold", "f1"}});
    EXPECT_LT(job.result.pipeline.decision.threshold.value(), 0.4);
    EXPECT_GT(job.score_on(rare_event(1), Metric::f1), 0.1);
    const std::vector<double> answers = predictions_of(job.result.pipeline, job.table).values;
    const auto picked = static_cast<Row>(std::ranges::find(answers, 0) - answers.begin());
    for (const Row row : {Row{0}, picked}) EXPECT_EQ(answer_on_sheet(job, row), answers[row]);
  }
}

TEST(Calibration, MendsTheProbabilitiesOfManyClasses) {
  const auto rows = [](uint64_t seed) {
    Random random = test_random(seed);
    return lines_of("x,y", 600, [&](int r) {
      return fmt::format("{:.3f},c{}", r % 12 + random.normal(), r % 12);
    });
  };
  Job plain(rows(0), {{"model", "forest"}});
  Job calibrated(rows(0), {{"model", "forest"}, {"calibrate", "true"}});
  EXPECT_LT(calibrated.score_on(rows(1), Metric::log_loss),
            0.6 * plain.score_on(rows(1), Metric::log_loss));
  answer_on_sheet(calibrated, 0);
  Job perceptron(rows(0), {{"model", "perceptron"}, {"calibrate", "true"}});
  EXPECT_LT(perceptron.score_on(rows(1), Metric::log_loss), std::log(12));
  answer_on_sheet(perceptron, 0);
}

TEST(Calibration, CountsTheWeights) {
  // A table of counts: each x has one row for each class.
  const Job job(lines_of("x,count,y", 200,
                         [](int r) {
                           const int x = r / 2;
                           const double p = 1 / (1 + std::exp(3 - 0.06 * x));
                           return fmt::format("{},{:.1f},{}", x, 100 * (r % 2 == 0 ? p : 1 - p),
                                              r % 2 == 0 ? "buys" : "no");
                         }),
                {{"model", "logistic"}, {"weight", "count"}, {"calibrate", "true"}});
  EXPECT_NEAR(job.predict("x\n90\n").probabilities(0, 0), 1 / (1 + std::exp(-2.4)), 0.06);
}

TEST(Metric, StopsTrainingEarly) {
  for (const char* kind : {"mlp", "boost"}) {
    OptionValues values{{"model", kind}, {"early-stopping", "true"}};
    const size_t by_loss = Job(rare_event(0), values).result.fit.step;
    // Always answering "no" is as accurate as any model gets, so the first try is not bettered.
    values["metric"] = "accuracy";
    EXPECT_LT(Job(rare_event(0), values).result.fit.step, by_loss) << kind;
  }
}

TEST(Options, ThatDoNotSuitTheTargetAreRefused) {
  const std::string three = lines_of(
      "x,word,y", 30, [](int r) { return fmt::format("{},w{},c{}", r % 7, r % 2, r % 3); });
  const std::string values = lines_of(
      "x,word,y", 30, [](int r) { return fmt::format("{},w{},{}.5", r % 7, r % 2, r - 3); });
  const auto refusal = [](const std::string& csv, const OptionValues& options) {
    return error_of([&] { Job(csv, options); });
  };
  EXPECT_THAT(refusal(three, {{"threshold", "0.3"}}), HasSubstr("two classes"));
  EXPECT_THAT(refusal(three, {{"threshold", "auc"}}), HasSubstr("neither a probability"));
  EXPECT_THAT(refusal(three, {{"metric", "auc"}}), HasSubstr("two classes"));
  EXPECT_THAT(refusal(three, {{"metric", "mae"}}), HasSubstr("does not suit"));
  EXPECT_THAT(refusal(three, {{"positive", "c1"}}), HasSubstr("two classes"));
  EXPECT_THAT(refusal(three, {{"model", "svm"}, {"calibrate", "true"}}),
              HasSubstr("--probability"));
  EXPECT_THAT(refusal(three, {{"model", "boost"}, {"increasing", "x"}}), HasSubstr("two classes"));
  EXPECT_THAT(refusal(values, {{"loss", "poisson"}}), HasSubstr("line 2, column 3: the Poisson"));
  EXPECT_THAT(refusal(values, {{"loss", "gamma"}}), HasSubstr("above 0"));
  EXPECT_THAT(refusal(values, {{"loss", "quantile"}}), HasSubstr("needs --quantile"));
  EXPECT_THAT(refusal(values, {{"model", "boost"}, {"increasing", "word"}}),
              HasSubstr("'word' is none"));
}

// Mostly zeros, which a straight line undershoots.
std::string counts(uint64_t seed) {
  Random random = test_random(seed);
  return lines_of("x,z,y", 1000, [&](int) {
    const double x = random.uniform(-2, 2);
    int count = -1;
    for (double left = std::exp(x - 0.5); left > 0; ++count) left += std::log(1 - random.uniform());
    return fmt::format("{:.3f},{:.3f},{}", x, random.normal(), count);
  });
}

TEST(Counts, GetNoNegativePrediction) {
  for (const char* kind : {"mlp", "linear", "svm", "boost", "kan"}) {
    Job job(counts(0), {{"model", kind}});
    EXPECT_GE(std::ranges::min(job.predict(counts(1)).values), 0) << kind;
  }
  Job line(counts(0), {{"model", "linear"}});
  const std::vector<double> values = predictions_of(line.result.pipeline, line.table).values;
  EXPECT_EQ(answer_on_sheet(line, std::ranges::find(values, 0) - values.begin()), 0);
  EXPECT_LT(
      std::ranges::min(
          Job(counts(0), {{"model", "linear"}, {"scale", "zscore"}}).predict(counts(1)).values),
      0);
}

TEST(Losses, EstimateWhatTheyPromiseAndShowTheirSteps) {
  const auto skewed = [](uint64_t seed) {
    Random random = test_random(seed);
    return lines_of("x,y", 2000, [&](int) {
      const double x = random.uniform(1, 2);
      return fmt::format("{:.3f},{:.4f}", x, 1e-3 - 10 * x * std::log(1 - random.uniform()));
    });
  };
  // The target is exponential, with a mean of 10x, which averages 15.
  const std::map<std::string, double> wanted{{"poisson", 15},
                                             {"gamma", 15},
                                             {"absolute", 15 * std::log(2)},
                                             {"quantile", 15 * std::log(10)}};
  for (OptionValues values :
       std::vector<OptionValues>{{{"model", "mlp"}},
                                 {{"model", "linear"}},
                                 {{"model", "boost"}, {"leaves", "2"}, {"min-leaf", "300"}}}) {
    for (const auto& [loss, value] : wanted) {
      SCOPED_TRACE(values["model"] + loss);
      OptionValues own = merged({{"loss", loss}}, values);
      if (loss == "quantile") own["quantile"] = "0.9";
      Job job(skewed(0), own);
      EXPECT_NEAR(Moments::of(job.predict(skewed(1)).values).mean(), value, 0.1 * value);
      explain_row(job.result.pipeline, {job.table}, job.notes);
      if (values["model"] != "mlp") continue;
      explain_row(job.result.pipeline, {.table = job.table, .own_label = true}, job.notes);
      explain_step(job.result.pipeline, {job.table, 3}, job.notes);
    }
  }
}

TEST(Boosting, KeepsMonotonicConstraints) {
  for (const bool has_classes : {false, true}) {
    Random random = test_random(0);
    const std::string csv = lines_of("up,down,kind,y", 800, [&](int r) {
      const double up = random.uniform(0, 10);
      const double down = random.uniform(0, 10);
      const double y =
          up + 3 * std::sin(2 * up) - down + 3 * std::cos(2 * down) + r % 3 + random.normal();
      return fmt::format("{:.2f},{:.2f},k{},{}", up, down, r % 3,
                         has_classes ? (y > 4 ? "high" : "low") : fmt::format("{:.2f}", y));
    });
    const std::string grid = lines_of("up,down,kind", 1600, [](int r) {
      return fmt::format("{},{},k1", r % 40 / 4.0, std::floor(r / 40.0) / 4);
    });
    const auto violations = [&](const OptionValues& values) {
      const Predictions found = Job(csv, values).predict(grid);
      const auto at = [&](size_t r) {
        return has_classes ? found.probabilities(r, 0) : found.values[r];
      };
      size_t count = 0;
      for (size_t r = 40; r < 1600; ++r)
        count += (r % 40 > 0 && at(r) < at(r - 1)) || at(r) > at(r - 40) ? 1 : 0;
      EXPECT_GT(at(39), at(1560) + 0.9);
      return count;
    };
    EXPECT_GT(violations({{"model", "boost"}}), 100);
    EXPECT_EQ(violations({{"model", "boost"}, {"increasing", "up"}, {"decreasing", "2"}}), 0);
  }
}

TEST(Intervals, CoverNewRowsAndAreWiderWhereTheErrorsAreLarger) {
  // The noise depends on a column that says nothing about the mean.
  const auto rows = [](uint64_t seed) {
    Random random = test_random(seed);
    return lines_of("x,noisy,y", 4000, [&](int r) {
      const double x = random.normal();
      return fmt::format("{:.3f},{},{:.3f}", x, r % 2,
                         5 * x + (r % 2 == 1 ? 4 : 1) * random.normal());
    });
  };
  const TempFolder folder;
  const std::vector<double> truth = table_of(rows(1)).columns[2].numbers();
  for (const char* kind : {"linear", "boost"}) {
    Job job(rows(0), {{"model", kind}});
    TableReader reader(folder.write("new.csv", rows(1)), {});
    std::array<Moments, 2> covered;
    std::array<Moments, 2> widths;
    size_t row = 0;
    predict(
        {.pipeline = job.result.pipeline, .interval = 0.9}, reader, job.notes,
        [&](const PredictedBlock& block) {
          for (size_t r = 0; r < block.values.size(); ++r, ++row) {
            covered[row % 2].add(truth[row] >= block.low[r] && truth[row] <= block.high[r] ? 1 : 0);
            widths[row % 2].add(block.high[r] - block.low[r]);
          }
        });
    for (const Moments& own : covered) EXPECT_NEAR(own.mean(), 0.9, 0.05) << kind;
    EXPECT_GT(widths[1].mean(), 2.5 * widths[0].mean()) << kind;
  }
}

TEST(Intervals, UseTheConformalRank) {
  HeldOutValues held_out{all_rows(19), std::vector<double>(19)};
  std::vector<double> truth;
  for (int r = 1; r <= 19; ++r) truth.push_back(r % 2 == 0 ? r : -r);
  const Intervals intervals = fit_intervals(held_out, truth, nullptr).value();
  EXPECT_EQ(intervals.quantile(0.9), 18);
  EXPECT_EQ(intervals.quantile(0.95), 19);
  EXPECT_THAT(error_of([&] { intervals.quantile(0.99); }), HasSubstr("needs 99 held-out rows"));
  held_out = {all_rows(999), std::vector<double>(999)};
  truth.clear();
  for (int r = 1; r <= 999; ++r) truth.push_back(r * 37 % 1000);
  EXPECT_EQ(fit_intervals(held_out, truth, nullptr).value().quantile(0.9), 900);
}

}  // namespace
}  // namespace workings
