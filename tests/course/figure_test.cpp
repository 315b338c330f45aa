// The figures come from real training, so a change to a trainer could make a caption untrue.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "course/lesson.h"
#include "support/files.h"
#include "support/sheets.h"

namespace workings {
namespace {

using namespace test;

const Section& section_titled(const Worksheet& sheet, std::string_view title) {
  return sheet.sections.at(
      std::ranges::find(sheet.sections, title,
                        [](const Section& section) { return section.title.in(Language::en); }) -
      sheet.sections.begin());
}

const Plot& plot_in(const Worksheet& sheet, std::string_view title, size_t place = 0) {
  return std::get<Plot>(section_titled(sheet, title).bands.at(0).at(place).content);
}

std::vector<double> heights_of(const Series& series) {
  std::vector<double> heights;
  for (const auto& [x, y] : series.points) heights.push_back(y.number);
  return heights;
}

std::vector<double> curve_named(const Plot& plot, std::string_view name) {
  return heights_of(plot.series.at(
      std::ranges::find(plot.series, name,
                        [](const Series& series) { return series.name.in(Language::en); }) -
      plot.series.begin()));
}

// The percentage in a title such as "SVM: accuracy 92%".
int accuracy_in(const Text& title) {
  const std::string text = title.in(Language::en);
  return std::stoi(text.substr(text.rfind(' ')));
}

TEST(LessonFigure, TrainingCurvesShowWhatTheirCaptionsSay) {
  const Worksheet stopping = load_lesson("early-stopping");
  const Plot& losses = plot_in(stopping, "Watch the validation loss");
  EXPECT_LT(curve_named(losses, "training set").back(), 0.15);
  const std::vector<double> held_out = curve_named(losses, "validation set");
  EXPECT_GT(held_out.back(), 2 * std::ranges::min(held_out));

  const Worksheet starts = load_lesson("initialization");
  const Plot& gradients = plot_in(starts, "Through twenty layers");  // as powers of ten
  EXPECT_GT(curve_named(gradients, "Kaiming")[0], 2 + curve_named(gradients, "Xavier")[0]);
  EXPECT_LT(curve_named(plot_in(starts, "Which of them learns"), "Kaiming").back(), 0.3);
  EXPECT_GT(curve_named(plot_in(starts, "Which of them learns"), "Xavier").back(), 0.65);

  const Worksheet history = load_lesson("history");
  const Plot& deep = plot_in(history, "2006: deep networks return");
  EXPECT_LT(3 + curve_named(deep, "sigmoid")[0], curve_named(deep, "ReLU")[0]);

  const Worksheet skips = load_lesson("skip-connections");
  EXPECT_LT(curve_named(plot_in(skips, "Thirty layers"), "plain")[0], -10);
  EXPECT_GT(curve_named(plot_in(skips, "Thirty layers"), "with residual connections")[0], -3);

  const Worksheet normalized = load_lesson("batch-norm");
  const Plot& both = plot_in(normalized, "A deep network, with and without");
  EXPECT_NEAR(curve_named(both, "without").back(), 0.69, 0.02);
  EXPECT_LT(curve_named(both, "with batch normalization").back(), 0.4);
}

TEST(LessonFigure, ASliderTowardsAFreerModelFitsTheTrainingSetBetter) {
  const std::tuple<const char*, const char*, int> sliders[] = {
      {"early-stopping", "Learning, then memorizing", 1},
      {"tree", "Boxes in the plane", 1},
      {"svm-rbf", "Trained, as γ grows", 1},
      {"dropout", "A smoother boundary", -1}};
  for (const auto& [lesson, title, direction] : sliders) {
    const Worksheet sheet = load_lesson(lesson);
    const std::vector<PlotFrame>& frames = plot_in(sheet, title).frames;
    EXPECT_EQ(frames.size(), section_titled(sheet, title).slider.stops.size());
    EXPECT_GE(direction * (accuracy_in(frames.back().title) - accuracy_in(frames[0].title)), 5)
        << lesson;
  }
}

TEST(LessonFigure, CrossValidationIsBestAtAMiddlingDepth) {
  const Worksheet sheet = load_lesson("validation");
  const Plot& plot = plot_in(sheet, "Choosing a hyperparameter", 1);
  EXPECT_TRUE(std::ranges::is_sorted(curve_named(plot, "training set"), std::greater{}));
  const std::vector<double> errors = curve_named(plot, "cross-validation");
  EXPECT_GT(errors.front(), std::ranges::min(errors) + 0.02);
  EXPECT_GT(errors.back(), std::ranges::min(errors) + 0.02);
}

TEST(LessonFigure, BiasAndVarianceAreThoseOfTheCurvesThatAreDrawn) {
  const Worksheet sheet = load_lesson("bias-variance");
  const Plot& errors = plot_in(sheet, "Eight training sets", 1);
  const std::vector<double> bias = curve_named(errors, "squared bias");
  const std::vector<double> variance = curve_named(errors, "variance");
  EXPECT_GT(bias.front(), 3 * variance.front());
  EXPECT_GT(variance.back(), 2 * bias.back());
  for (size_t stop = 0; stop < bias.size(); ++stop) {
    const Plot fits = plot_in(sheet, "Eight training sets").at_frame(stop);
    const std::vector<double> truth = curve_named(fits, "the true function");
    double squares = 0;
    double count = 0;
    for (const Series& series : fits.series) {
      if (series.mark != Mark::contour) continue;
      for (size_t i = 0; const double height : heights_of(series)) {
        squares += std::pow(height - truth.at(i++), 2);
        ++count;
      }
    }
    EXPECT_EQ(count, 8 * static_cast<double>(truth.size()));
    EXPECT_NEAR(bias[stop] + variance[stop], squares / count, 1e-4) << stop;
  }
}

TEST(LessonFigure, ThePathOfALineIsThatOfGradientDescent) {
  const Worksheet sheet = load_lesson("linear-regression");
  const Plot& map = plot_in(sheet, "Step after step", 1);
  const Series& path = *std::ranges::max_element(map.series, {}, &Series::points_per_frame);
  ASSERT_EQ(path.points.size(), 151);
  double w = 1;
  double b = 0;
  for (const auto& [across, up] : path.points) {
    EXPECT_NEAR(across.number, w, 1e-4);
    EXPECT_NEAR(up.number, b, 1e-4);
    // The means of x, x², y and xy are 2.5, 7.5, 5.5 and 15.5.
    std::tie(w, b) = std::pair{w - 0.1 * (7.5 * w + 2.5 * b - 15.5), b - 0.1 * (2.5 * w + b - 5.5)};
  }
}

TEST(LessonFigure, TheFeedForwardNetworksAreCountedAsByHand) {
  const Worksheet sheet = load_lesson("feed-forward");
  const auto row = [&](size_t r) {
    std::vector<int> numbers;
    for (size_t c = 1; c <= 3; ++c)
      numbers.push_back(std::stoi(sheet.sections.back().table[r][c].in(Language::en)));
    return numbers;
  };
  EXPECT_EQ(row(1),
            (std::vector{2 * 8 * 32 + 32 + 8, 9 * 2 * 8 * 4, 4 * (2 * 8 * 16 + 16 + 8) + 9 * 4}));
  EXPECT_EQ(row(3), (std::vector{2 * 8 * 32, 5 * 2 * 8 * 4, 2 * 2 * 8 * 16 + 8 * 4}));
  EXPECT_GT(std::ranges::min(row(4)), 70);
}

TEST(LessonFigure, EveryPlotOfDataChangesWithItsData) {
  const TempFolder folder;
  const auto drawn = [&](const Json& part) {
    const Json lesson{{"format_version", 2}, {"title", "t"}, {"parts", {part}}};
    const Worksheet sheet = load_lesson(folder.write("part.json", lesson.dump()));
    const Plot& plot = std::get<Plot>(sheet.sections[0].bands[0][0].content);
    std::vector<double> numbers;
    for (const Series& series : plot.at_frame(plot.frames.size() / 2).series) {
      // The dots would move even if the model's own lines did not.
      if (joins_points(series.mark))
        std::ranges::copy(heights_of(series), std::back_inserter(numbers));
    }
    return std::pair(numbers, plot.at_frame(plot.frames.size() / 2).picture_colours);
  };
  size_t figures = 0;
  for (const LessonFile& lesson : built_in(Catalogue::lessons)) {
    for (Json part : lesson.document.value("parts", Json::array())) {
      if (!part.contains("runs") || part["show"] == "feed_forward") continue;
      if (!part.contains("data")) part["data"] = lesson.document.value("data", Json());
      if (part["data"].size() < 12) continue;
      if (part.contains("slider"))
        part["slider"]["values"] = {part["slider"]["values"][1],
                                    part["slider"]["start"] = part["slider"]["values"][2]};
      Json fewer = part;
      fewer["data"].erase(fewer["data"].begin() + 1, fewer["data"].begin() + 5);
      EXPECT_NE(drawn(part), drawn(fewer)) << lesson.name << part["title"];
      ++figures;
    }
  }
  EXPECT_GT(figures, 20);
}

}  // namespace
}  // namespace workings
