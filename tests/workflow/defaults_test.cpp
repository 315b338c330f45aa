// With no option set, every kind of model must get untidy tables right. The tables are seeded.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/tables.h"
#include "workflow/predict.h"
#include "workflow/selection/folds.h"
#include "workflow/train.h"

namespace workings {
namespace {

using test::lines_of;
using test::predictions_of;
using test::table_of;
using test::text_of;
using testing::HasSubstr;

struct Observation {
  double a;
  double b;
  std::string y;
};

// The target follows a + b, by the share `signal`. Classes come sorted, as exports often are.
std::vector<Observation> observations(uint64_t seed, int count, double signal, bool has_classes) {
  Random random(seed, Stream::sample);
  std::vector<Observation> rows;
  for (int r = 0; r < count; ++r) {
    const double a = random.normal();
    const double b = random.normal();
    const double y = signal * (a + b) + (1 - signal) * random.normal();
    rows.push_back({a, b, has_classes ? (y > 0 ? "up" : "down") : fmt::format("{:.4f}", y)});
  }
  if (has_classes) std::ranges::stable_sort(rows, {}, &Observation::y);
  return rows;
}

template <class Line>
std::string csv_with(const std::string& header, const std::vector<Observation>& rows,
                     const Line& line) {
  return lines_of(header, static_cast<int>(rows.size()), [&](int r) { return line(r, rows[r]); });
}

std::string plain_line(int, const Observation& row) {
  return fmt::format("{:.3f},{:.3f},{}", row.a, row.b, row.y);
}

double headline(const Metrics& metrics) {
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) return classes->accuracy;
  if (const auto* values = std::get_if<RegressionMetrics>(&metrics.figures)) return values->r2;
  return std::get<ClusterMetrics>(metrics.figures).adjusted_rand.value();
}

class Defaults : public testing::TestWithParam<const char*> {
 protected:
  bool is(std::string_view kind) const { return GetParam() == kind; }
  bool has_classes() const { return !is("linear"); }

  TrainOptions options() const {
    OptionValues values{{"model", GetParam()}, {"target", "y"}};
    // Smaller than the defaults, to keep the tests quick.
    if (is("mlp") || is("moe") || is("cnn")) values.insert({{"hidden", "24"}, {"lr", "0.01"}});
    if (is("cnn")) values.insert({{"image", "1x2"}, {"filters", "4"}});
    if (is("kmeans")) values["clusters"] = "2";
    if (is("perceptron")) values["epochs"] = "50";
    return parse_options(values);
  }

  TrainResult trained(const std::string& text, const Table* test = nullptr) {
    notes.clear();
    return train({table_of(text), options(), test}, notes);
  }

  // As --cv reports it. k-means has no folds.
  double reported_score(const std::string& text) {
    if (is("kmeans")) return headline(trained(text).metrics);
    const Table table = table_of(text);
    return Folds(table, make_training_set(table, options(), nullptr, notes), options(), 5)
        .run(options())
        .score.mean;
  }

  Notes notes;
};

INSTANTIATE_TEST_SUITE_P(EveryKind, Defaults,
                         testing::Values("mlp", "kan", "moe", "cnn", "svm", "perceptron",
                                         "logistic", "linear", "tree", "forest", "boost", "kmeans"),
                         [](const auto& kind) { return kind.param; });

TEST_P(Defaults, AConstantOrSerialColumnChangesNoScore) {
  for (uint64_t seed = 0; seed < 2; ++seed) {
    const auto rows = observations(seed, 120, 0.3 * static_cast<double>(seed), has_classes());
    const double plain = reported_score(csv_with("a,b,y", rows, plain_line));
    const auto with = [&](const auto& cell) {
      return reported_score(csv_with("extra,a,b,y", rows, [&](int r, const Observation& row) {
        return fmt::format("{},{}", cell(r), plain_line(r, row));
      }));
    };
    if (!is("cnn")) {  // to which a constant column is one more pixel, and the wrong --image
      EXPECT_EQ(with([](int) { return "2024-06-30"; }), plain);
      EXPECT_EQ(with([](int r) { return r % 2 == 0 ? 0.3 : 0.1 + 0.2; }), plain);
    }
    EXPECT_EQ(with([&](int r) { return 31'000 * seed + (r == 50 ? 49 : r + r / 70 * 9); }), plain);
  }
}

TEST_P(Defaults, RepeatingEveryRowChangesNoScoreBeyondNoise) {
  for (const double signal : {0.0, 0.5}) {
    double change = 0;
    for (uint64_t seed = 0; seed < 2; ++seed) {
      const std::string once =
          csv_with("a,b,y", observations(seed, 150, signal, has_classes()), plain_line);
      const std::string body = once.substr(once.find('\n') + 1);
      change += (reported_score(once + body + body) - reported_score(once)) / 2;
    }
    // The standard error of an accuracy on 300 rows is 0.03. Remembering copies would gain 0.45.
    EXPECT_NEAR(change, 0, 0.06) << signal;
  }
}

TEST_P(Defaults, OneSentinelCostsAtMostAPoint) {
  const auto rows = observations(1, 600, 0.97, has_classes());
  const Table test =
      table_of(csv_with("a,b,y", observations(2, 2000, 0.97, has_classes()), plain_line));
  const std::string clean = csv_with("a,b,y", rows, [](int r, Observation row) {
    if (r == 300) row.a = 0;
    return plain_line(r, row);
  });
  const std::string wild = csv_with("a,b,y", rows, [](int r, Observation row) {
    if (r == 300) row.a = -9'999'999;
    return plain_line(r, row);
  });
  const double wanted = headline(trained(clean, &test).metrics);
  EXPECT_GT(headline(trained(wild, &test).metrics), wanted - 0.01);
  EXPECT_THAT(text_of(notes), HasSubstr("except for -9999999.000 in line 302"));
}

TEST_P(Defaults, ALogNormalColumnIsLearntNearlyAsWellAsItsLogarithm) {
  if (is("cnn") || is("kmeans"))
    GTEST_SKIP() << "pixels share one scale, and clusters have no target";
  const auto score = [&](double (*write)(double)) {
    const auto csv = [&](uint64_t seed) {
      return csv_with("a,b,y", observations(seed, 1000, 0.9, has_classes()),
                      [&](int, const auto& row) {
                        return fmt::format("{},{},{}", write(row.a), row.b, row.y);
                      });
    };
    const Table test = table_of(csv(4));
    return headline(trained(csv(3), &test).metrics);
  };
  EXPECT_GT(score([](double a) { return std::exp(2 * a); }),
            score([](double a) { return a; }) - 0.02);
}

TEST_P(Defaults, AnIrrelevantValueFarOutsideTheRangeChangesFewAnswers) {
  if (is("cnn") || is("kmeans"))
    GTEST_SKIP() << "a date is no pixel, and clusters use every column";
  const auto rows = observations(5, 400, 0.95, has_classes());
  const auto stamped = [&](int year) {
    return csv_with("at,a,b,y", rows, [&](int r, const Observation& row) {
      return fmt::format("{}-03-01 {:02}:{:02},{}", year, r * 7 % 24, r % 60, plain_line(r, row));
    });
  };
  const TrainResult result = trained(stamped(2024));
  const auto score_in = [&](int year) {
    const Table table = table_of(stamped(year));
    return headline(evaluate({result.pipeline}, table, notes));
  };
  // At the edge of the range a model has few rows to go by. Unclipped, it falls to chance.
  EXPECT_GT(score_in(2031), score_in(2024) - 0.1);
  EXPECT_THAT(text_of(notes), HasSubstr("in 400 rows, 'at' is far outside its training range"));
}

Pipeline fitted_with(const std::string& text, OptionValues options, Notes& notes) {
  options.emplace("holdout", "0");
  return train({table_of(text), parse_options(options)}, notes).pipeline;
}

TEST(DefaultRegression, ALineExtrapolatesEvenAlongAHeavyTail) {
  Random random(0, Stream::sample);
  const std::string text = lines_of("size,rooms,y", 200, [&](int) {
    const double size = std::exp(2 * random.normal());
    const size_t rooms = random.below(5);
    return fmt::format("{},{},{}", size, rooms, 3 * size + 20.0 * static_cast<double>(rooms) + 7);
  });
  Notes notes;
  const Pipeline line = fitted_with(text, {{"model", "linear"}}, notes);
  EXPECT_THAT(predictions_of(line, table_of("size,rooms\n1e6,-100\n")).values,
              testing::ElementsAre(testing::DoubleNear(2'998'007, 3)));
}

TEST(DefaultRegression, AWildTargetIsSkippedAndNamed) {
  const std::string text = lines_of("x,y", 100, [](int r) {
    return fmt::format("{},{}", r / 4.0, r == 40 ? -9'999'999 : 2.5 * r);
  });
  for (const char* kind : {"mlp", "svm", "linear", "forest", "boost"}) {
    Notes notes;
    const Pipeline pipeline = fitted_with(text, {{"model", kind}}, notes);
    EXPECT_NEAR(predictions_of(pipeline, table_of("x\n10\n")).values[0], 100, 12) << kind;
    EXPECT_THAT(text_of(notes),
                HasSubstr("the target 'y' runs from 0 to 247.5, except for -9999999 in line 42"));
  }
  Notes notes;
  for (const OptionValues& own : {OptionValues{{"keep", "y"}}, {{"scale", "zscore"}}})
    EXPECT_NEAR(*fitted_with(text, own, notes).schema.target.baseline, -99'877, 1);
}

TEST(DefaultRegression, AFarRowThatFitsTheLineIsNoOutlier) {
  const std::string text = lines_of("x,y", 100, [](int r) {
    const double x = r == 7 ? 800 : r / 8.0;
    return fmt::format("{},{}", x, 3 * x + 1);
  });
  Notes notes;
  const Pipeline line = fitted_with(text, {{"model", "linear"}}, notes);
  EXPECT_NEAR(predictions_of(line, table_of("x\n600\n")).values[0], 1801, 0.1);
}

TEST(DefaultRegression, NinesThatACategoryExplainsAreARealTarget) {
  const std::string text = lines_of("item,price", 200, [](int r) {
    return r % 4 == 0 ? "phone,999" : fmt::format("case,{}", 5 + r % 47);
  });
  Notes notes;
  const Pipeline tree = fitted_with(text, {{"model", "tree"}}, notes);
  EXPECT_EQ(predictions_of(tree, table_of("item\nphone\n")).values[0], 999);
}

TEST(DefaultRegression, ALargeErrorInTheTestFileCounts) {
  const auto line = [](int r) { return fmt::format("{},{}", r / 4.0, 2.5 * r); };
  const Table test = table_of(lines_of("x,y\n1.5,90000", 100, line));
  Notes notes;
  const TrainOptions options = parse_options({{"model", "linear"}});
  EXPECT_LT(headline(train({table_of(lines_of("x,y", 100, line)), options, &test}, notes).metrics),
            0.1);
}

TEST(DefaultRegression, ASweptInputIsNoSerialNumber) {
  Random random(0, Stream::sample);
  const std::string text = lines_of("heat,stirred,y", 60, [&](int r) {
    return fmt::format("{},{},{:.2f}", 20 + r, r % 2, 2 * r + 3 * random.normal());
  });
  Notes notes;
  EXPECT_THAT(fitted_with(text, {{"model", "linear"}}, notes).schema.input_names(),
              testing::ElementsAre("heat", "stirred"));
}

TEST(DefaultClassification, ExtremesThatPredictTheClassAreReal) {
  for (const auto& [extreme, period] : {std::pair{7500, 120}, {999, 3}}) {
    const std::string text = lines_of("amount,y", 600, [&, x = extreme, every = period](int r) {
      return r % every == 1 ? fmt::format("{},odd", x) : fmt::format("{}.5,plain", r * 7 % 40);
    });
    Notes notes;
    const Pipeline tree = fitted_with(text, {{"model", "logistic"}}, notes);
    EXPECT_EQ(predictions_of(tree, table_of(fmt::format("amount\n{}\n", extreme))).values[0], 0);
  }
}

// With standardised features, the least norm shares a weight equally between two copies of a
// column.
TEST(DefaultRegression, CollinearColumnsGetTheSolutionOfLeastNorm) {
  for (const size_t padding : {0, 1100}) {
    Random random(0, Stream::sample);
    std::string header = "feet,metres,y";
    for (size_t c = 0; c < padding; ++c) header += fmt::format(",c{}", c);
    for (const int decimals : {17, padding == 0 ? 1 : 17}) {
      const std::string text = lines_of(header, 150, [&](int) {
        const double feet = random.uniform(600, 3000);
        std::string line = fmt::format("{},{:.{}f},{}", feet, feet * 0.092903, decimals,
                                       100 * feet + 20'000 * random.normal());
        for (size_t c = 0; c < padding; ++c) line += c % 2 == 0 ? ",1" : ",2";
        return line;
      });
      TrainOptions options =
          parse_options({{"model", "linear"}, {"target", "y"}, {"holdout", "0"}});
      options.columns.keep_all = true;
      Notes notes;
      const Pipeline pipeline = train({table_of(text), options}, notes).pipeline;
      const auto weights = pipeline.model.get<LinearModel>().weights(0);
      EXPECT_NEAR(weights[0] / weights[1], 1, 1e-3) << padding << ' ' << decimals;
      EXPECT_NEAR(weights[0] / pipeline.schema.numeric_transform(0).scaling.spread, 50, 4);
    }
  }
}

TEST(DefaultRegression, ASmallDifferenceThatMattersIsNotTakenForRounding) {
  Random random(0, Stream::sample);
  const std::string text = lines_of("before,after,y", 200, [&](int) {
    const double before = random.uniform(0, 1000);
    const double change = random.normal();
    return fmt::format("{},{},{}", before, before + change, change);
  });
  Notes notes;
  const Pipeline pipeline = fitted_with(text, {{"model", "linear"}}, notes);
  EXPECT_NEAR(predictions_of(pipeline, table_of("before,after\n500,502\n")).values[0], 2, 0.01);
}

TEST(DefaultSplits, CopiesFlatterNeitherOutOfBagNorEarlyStoppingNorProbabilities) {
  const std::string once = csv_with("a,b,y", observations(0, 200, 0, true), plain_line);
  const std::string body = once.substr(once.find('\n') + 1);
  const Table table = table_of(once + body + body + body);
  const auto fit = [&](OptionValues options) {
    options["holdout"] = "0";
    Notes notes;
    return train({.data = table, .options = parse_options(options), .keep_study = true}, notes);
  };
  EXPECT_LT(std::get<TreeResult>(fit({{"model", "forest"}}).fit.result).out_of_bag.value(), 0.6);
  for (const OptionValues& own :
       {OptionValues{{"hidden", "4"}}, {{"model", "boost"}, {"early-stopping", "true"}}}) {
    const Rows watched = fit(own).study->history.rows.held_out;
    ASSERT_GE(watched.size(), 80);
    for (const Row row : watched)
      EXPECT_TRUE(std::ranges::binary_search(watched, (row + 200) % 800));
  }
  const Matrix probabilities = fit({{"model", "svm"}, {"gamma", "100"}, {"probability", "true"}})
                                   .study->predictions.probabilities;
  double confidence = 0;
  for (size_t r = 0; r < 200; ++r)
    confidence += std::max(probabilities(r, 0), probabilities(r, 1)) / 200.0;
  EXPECT_LT(confidence, 0.8);  // calibrated on copies, it would be 0.99
}

TEST(DefaultOneClass, AFarValueIsStillAnOutlier) {
  Random random(0, Stream::sample);
  const std::string text =
      lines_of("x", 200, [&](int) { return fmt::format("{}", random.uniform()); });
  Notes notes;
  const Pipeline pipeline = fitted_with(
      text, {{"model", "svm"}, {"one-class", "true"}, {"kernel", "rbf"}, {"nu", "0.01"}}, notes);
  const Matrix scores = predictions_of(pipeline, table_of("x\n1.2\n900\n")).scores;
  EXPECT_LT(scores(1, 0), scores(0, 0));
  EXPECT_LT(scores(1, 0), 0);
}

}  // namespace
}  // namespace workings
