// Dates, free text and columns of many categories, from the table to the worksheet.
#include <gmock/gmock.h>

#include <numbers>

#include "support/errors.h"
#include "support/jobs.h"
#include "support/reference.h"
#include "workflow/explain.h"

namespace workings {
namespace {

using namespace test;
using testing::ElementsAre;
using testing::HasSubstr;

// Explaining checks every cell against the engine.
Worksheet sheet_for(Job& job, Row row = 5) {
  return explain_row(job.result.pipeline, {job.table, {row}}, job.notes);
}

std::vector<Cycle> cycles_of(const Job& job) {
  const auto* calendar = std::get_if<CalendarFeatures>(&job.schema().inputs[0].transform);
  return calendar != nullptr ? calendar->seasons.cycles : std::vector<Cycle>{};
}

std::string series(int first_day, int days, FunctionRef<double(double)> level, double step = 1) {
  Random random = test_random(first_day);
  return lines_of("when,y", static_cast<int>(days / step), [&](int r) {
    const double day = first_day + r * step;
    return fmt::format("{},{:.3f}", date_after(day), level(day) + random.normal());
  });
}

double weekend(double day) { return std::fmod(day, 7) >= 5 ? 1 : 0; }
double season(double day) { return std::sin(2 * std::numbers::pi * day / 365.25); }

TEST(Calendar, GivesEachDateItsPlace) {
  const auto place = [](const char* text) {
    std::vector<double> positions;
    for (const Cycle cycle : all_values<Cycle>())
      positions.push_back(position_in(cycle, parse_date(text, DateOrder::dmy).value()));
    return positions;
  };
  EXPECT_THAT(place("2024-12-31 07:30"), ElementsAre(2, 12, 366, 7.5));
  EXPECT_THAT(place("1969-07-20 20:00"), ElementsAre(7, 7, 202, 20));
  EXPECT_THAT(place("1900-03-01"), ElementsAre(4, 3, 61, 0));
}

class Forecast : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Forecast, testing::Values("mlp", "svm", "linear", "forest", "boost"),
                         [](const auto& kind) { return std::string(kind.param); });

TEST_P(Forecast, FollowsASteadyTrendWithItsWeekAndItsSeasons) {
  const auto level = [](double day) {
    return 100 + 0.05 * day + 6 * weekend(day) + 5 * season(day);
  };
  Job job(series(0, 1100, level), {{"model", GetParam()}});
  EXPECT_THAT(cycles_of(job), ElementsAre(Cycle::weekday, Cycle::month, Cycle::day_of_year));
  // Without the trend, the next year would be too low by 9 on average.
  EXPECT_LT(job.score_on(series(1100, 365, level), Metric::rmse), 2);
  const Worksheet sheet = sheet_for(job);
  if (job.schema().target.trend) {
    EXPECT_EQ(sheet[sheet.find("prediction").value()].cells[0].value,
              predictions_of(job.result.pipeline, job.table).values[5]);
  }
}

TEST_P(Forecast, StaysAtTheLatestLevelAfterAStep) {
  const auto level = [](double day) { return (day > 150 ? 50 : 30) + 4 * weekend(day); };
  Job job(series(0, 320, level), {{"model", GetParam()}});
  EXPECT_LT(job.score_on(series(320, 300, level), Metric::rmse), 2);
}

TEST_P(Forecast, IgnoresAnIrrelevantTimestamp) {
  const auto rows = [](double first_day, int count) {
    Random random = test_random(count);
    return lines_of("when,x,y", count, [&](int r) {
      const double x = random.normal();
      return fmt::format("{},{:.3f},{:.3f}", date_after(first_day + 0.83 * r), x,
                         3 * x + 0.3 * random.normal());
    });
  };
  Job job(rows(0, 600), {{"model", GetParam()}});
  EXPECT_EQ(job.schema().width(), 2);
  EXPECT_FALSE(job.schema().target.trend);
  EXPECT_GT(job.score_on(rows(9000, 200), Metric::r2), 0.95);
}

TEST_P(Forecast, LearnsTheTimeOfDay) {
  const auto level = [](double day) { return 20 + 8 * std::cos(2 * std::numbers::pi * day); };
  Job job(series(0, 30, level, 1.0 / 24), {{"model", GetParam()}});
  EXPECT_THAT(cycles_of(job), ElementsAre(Cycle::time_of_day));
  EXPECT_LT(job.score_on(series(30, 10, level, 1.0 / 24), Metric::rmse), 1.5);
}

TEST(Trend, IsToldFromTheSeasonsInTheSecondYear) {
  const auto level = [](double day) { return 100 + 0.15 * day + 30 * season(day); };
  Job job(series(0, 600, level), {});
  EXPECT_NEAR(job.schema().target.trend.value().slope, 0.15, 0.02);
  const Job seasonal(series(0, 600, [](double day) { return 100 + 30 * season(day); }), {});
  EXPECT_FALSE(seasonal.schema().target.trend);
}

TEST(Trend, IsNotTheCurvedEffectOfASeasonalInput) {
  Random random = test_random(0);
  const std::string csv = lines_of("when,heat,y", 300, [&](int day) {
    const double heat = 15 * season(day + 100) + 3 * random.normal();
    return fmt::format("{},{:.2f},{:.2f}", date_after(day), heat,
                       heat * heat + 2 * random.normal());
  });
  const Job job(csv, {{"hidden", "128,128"}});
  EXPECT_FALSE(job.schema().target.trend);
  EXPECT_GT(job.score(Metric::r2), 0.95);
}

TEST(Trend, IgnoresRowsOfWeightZero) {
  Random random = test_random(0);
  const Job job(lines_of("when,w,y", 400,
                         [&](int day) {
                           return fmt::format("{},{},{:.2f}", date_after(day), day < 340 ? 1 : 0,
                                              (day < 340 ? 100 : 20) + random.normal());
                         }),
                {{"model", "boost"}, {"weight", "w"}});
  EXPECT_NEAR(job.predict("when\n" + date_after(410) + "\n").values[0], 100, 2);
}

TEST(Trend, IsNotedForTheSavedModel) {
  // The four fifths that are scored span less than a year, and all the rows span more.
  const Job job(series(0, 440, [](double day) { return 100 + 30 * season(day); }),
                {{"model", "boost"}});
  EXPECT_FALSE(job.schema().target.trend);
  std::string said;
  for (const Note& note : job.notes) said += note.text.in(Language::en);
  EXPECT_THAT(said, testing::AllOf(HasSubstr("month"), testing::Not(HasSubstr("forecasts"))));
}

TEST(Calendar, LetsALinearModelLearnAHoliday) {
  const auto level = [](double day) {
    return date_after(day).ends_with("12-25") ? 5.0 : day == 400 ? 40.0 : 20.0;
  };
  const Job job(series(0, 1100, level), {{"model", "linear"}});
  EXPECT_THAT(std::get<CalendarFeatures>(job.schema().inputs[0].transform).seasons.special_days,
              ElementsAre(360));
  EXPECT_THAT(job.predict("when\n2023-12-24\n2023-12-25\n").values,
              ElementsAre(testing::DoubleNear(20, 1), testing::DoubleNear(5, 2)));
}

TEST(Trend, GrowsByAFactorUnderTheLogLink) {
  const auto level = [](double day) { return 50 * std::exp(0.004 * day); };
  for (const char* kind : {"mlp", "linear", "boost"}) {
    Job job(series(0, 300, level), {{"model", kind}, {"loss", "poisson"}});
    EXPECT_NEAR(job.predict("when\n" + date_after(500)).values[0], level(500), 0.03 * level(500))
        << kind;
    EXPECT_TRUE(sheet_for(job).find("mean"));
  }
}

TEST(Trend, AMissingDateGetsTheUsualLevel) {
  const Job job(series(0, 200, [](double day) { return day; }), {{"model", "boost"}});
  EXPECT_NEAR(job.predict("when,other\n,1\n").values[0], 100, 5);
}

// The class shows in one word of each review, among words that say nothing.
std::string reviews(uint64_t seed, bool in_chinese) {
  const std::array<std::vector<std::string>, 3> english{
      {{"great", "lovely", "superb"},
       {"awful", "broken", "rude"},
       {"the", "room", "was", "staff", "and", "food", "very", "our"}}};
  const std::array<std::vector<std::string>, 3> chinese{
      {{"满意", "干净", "热情"},
       {"糟糕", "失望", "太吵"},
       {"房间", "服务", "我们", "这家", "酒店", "早餐", "位置", "感觉"}}};
  Random random = test_random(seed);
  return lines_of("code,review,y", 300, [&](int r) {
    const auto pick = [&](size_t list) {
      const std::vector<std::string>& words = (in_chinese ? chinese : english)[list];
      return words[random.below(words.size())] + (in_chinese ? "" : " ");
    };
    const size_t label = random.below(2);
    const size_t place = random.below(6);
    std::string review;
    for (size_t word = 0; word < 6; ++word) review += pick(word == place ? label : 2);
    return fmt::format("A-{:x}-{},{},{}", random.bits(), r, r % 50 == 49 ? "" : review,
                       label == 0 ? "good" : "bad");
  });
}

TEST(FreeText, IsLearntInEnglishAndChineseAndAnIdentifierIsNot) {
  for (const bool in_chinese : {false, true}) {
    for (const std::string kind : {"mlp", "logistic", "svm", "perceptron", "boost", "forest"}) {
      SCOPED_TRACE(kind);
      Job job(reviews(0, in_chinese), {{"model", kind}});
      EXPECT_THAT(job.schema().input_names(), ElementsAre("review"));
      EXPECT_EQ(job.schema().width() == 1, kind == "mlp" || kind == "boost" || kind == "forest");
      EXPECT_GT(job.score_on(reviews(1, in_chinese), Metric::accuracy), 0.93);
      sheet_for(job);
      EXPECT_THAT(error_of([&] { write_model(job.result.pipeline, ModelFormat::onnx); }),
                  HasSubstr("free text of 'review'"));
    }
  }
}

TEST(FreeText, CanBeAskedForAndTakesWordsThatItNeverSaw) {
  const std::string csv = lines_of("tag,y", 200, [](int r) {
    return fmt::format("{}{},{}", r % 2 == 0 ? "cat" : "dog", r, r % 2 == 0 ? "purr" : "bark");
  });
  const Job job(csv, {{"model", "logistic"}, {"text", "tag"}});
  EXPECT_THAT(job.predict("tag\nCAT\nhotdog\n").values, ElementsAre(1, 0));
  EXPECT_EQ(job.predict("tag\nzzz\n").values.size(), 1);
}

std::string towns(uint64_t seed, bool has_classes) {
  Random random = test_random(seed);
  return lines_of("town,x,y", 3000, [&](int r) {
    const size_t town = random.below(500);
    const double y = static_cast<double>(mix_bits(town) % 3) + 0.15 * random.normal();
    return fmt::format(
        "{},{:.2f},{}", r % 100 == 99 ? "" : "t" + std::to_string(town), random.normal(),
        has_classes ? fmt::format("c{}", mix_bits(town) % 3) : fmt::format("{:.3f}", y));
  });
}

TEST(FreeText, GetsARidgePenaltyInALinearRegression) {
  Random random = test_random(0);
  const Job job(lines_of("words,y", 300,
                         [&](int r) {
                           std::string words = r % 2 == 0 ? "good" : "bad";
                           for (int w = 0; w < 4; ++w)
                             words += fmt::format(" w{}", static_cast<int>(200 * random.uniform()));
                           return fmt::format("{},{:.2f}", words, 2 * (r % 2) + random.normal());
                         }),
                {{"model", "linear"}, {"text", "words"}});
  EXPECT_GT(job.score(Metric::r2), 0.25);
}

TEST(ManyCategories, AreEncodedIfTheTrainingRowsShareOneTime) {
  const Job job(
      lines_of("wave,shop,y", 2400,
               [](int r) { return fmt::format("{},s{},{}.5", r / 1200, r % 300, r % 300 % 17); }),
      {{"model", "linear"}, {"time", "wave"}});
  EXPECT_GT(job.score(Metric::r2), 0.9);
}

TEST(ManyCategories, AreAllUsed) {
  for (const bool has_classes : {false, true}) {
    for (const char* kind : {"mlp", "boost"}) {
      Job job(towns(0, has_classes), {{"model", kind}});
      EXPECT_EQ(job.schema().width(), has_classes ? 5 : 3);
      EXPECT_GT(job.score_on(towns(1, has_classes), has_classes ? Metric::accuracy : Metric::r2),
                0.9)
          << kind;
      sheet_for(job);
    }
  }
  EXPECT_EQ(Job(towns(0, false), {{"model", "kmeans"}}).schema().width(), 2);
}

TEST(DerivedFeatures, ReplayAsTheyWereTrained) {
  const auto level = [](double day) { return 0.1 * day + 5 * weekend(day); };
  for (const std::string& csv : {towns(0, false), reviews(0, false), series(0, 200, level)}) {
    for (const char* kind : {"mlp", "tree"}) {
      Job job(csv, {{"model", kind}});
      Notes notes;
      explain_step(job.result.pipeline, {job.table, 2}, notes);
      EXPECT_EQ(text_of(notes), "") << kind;
    }
  }
}

}  // namespace
}  // namespace workings
