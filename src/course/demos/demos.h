#pragma once

#include <array>

#include "sheet/worksheet.h"
#include "workflow/train.h"

// Plots and sheets for lessons, of what the engine does when it is run several ways.
namespace workings {

struct DemoRun {
  Text name;
  OptionValues options;  // of `train`; no rows are held out unless they say so
};
using DemoRuns = std::vector<DemoRun>;

// The values that a slider gives to one option.
struct OptionSweep {
  std::string option;
  Text name;
  std::vector<std::string> values;  // none if there is no slider
  size_t first_shown = 0;

  Slider slider() const;
  OptionValues applied(OptionValues options, size_t stop) const;
  // An axis with a place for each value, counted from 0.
  PlotAxis axis() const;
};

// A plot for each run: the model's answers over its one or two inputs, behind the samples.
Section boundary_demo(const Table& table, const DemoRuns& runs, const OptionSweep& sweep);
// The loss by epoch. Held-out rows get a curve too, with its lowest point marked.
Section loss_demo(const Table& table, const DemoRuns& runs);
// The norm of each layer's gradient, before any training.
Section gradient_demo(const Table& table, const DemoRuns& runs);
// A table of Transformers: the size, the arithmetic and the score of each feed-forward network.
Section feed_forward_demo(const Table& table, const DemoRuns& runs);
// A plot for L2 and one for L1: a linear model's weights, at each of these strengths.
Section penalty_demo(const Table& table, const std::vector<double>& strengths);

// A plot of each function and its derivative.
Section activation_demo(const std::vector<Activation>& activations);
Section loss_function_demo(const std::vector<Loss>& losses);

enum class Terrain { ravine, saddle, plateau, minima };
constexpr auto names_of(Terrain) { return name_list("ravine", "saddle", "plateau", "minima"); }

// The path that each run's optimizer takes over a loss surface of two weights.
Section descent_demo(Terrain terrain, std::array<double, 2> start, size_t steps,
                     const DemoRuns& runs);
// The path of a line's weight and bias over its loss surface. A single run also shows the line.
Section line_fit_demo(const Table& table, std::array<double, 2> start, size_t epochs,
                      const DemoRuns& runs);

// The model at each value, beside its error in training and in cross-validation.
Section validation_curve_demo(const Table& table, const OptionValues& options,
                              const OptionSweep& sweep);
// A model of one input for each of the `sets`, and their bias and variance against the `truth`.
Section resamples_demo(const std::vector<Table>& sets, const Table& truth,
                       const OptionValues& options, const OptionSweep& sweep);

// Cross-validation of a classifier, by hand.
Worksheet folds_sheet(const Table& table, OptionValues options, size_t count);

struct ScoredSample {
  double score;
  bool is_positive;
};
// The confusion matrix at a threshold, what follows from it, and the ROC curve.
Worksheet metrics_sheet(std::vector<ScoredSample> samples, double threshold);

// For the demos' own files.
std::shared_ptr<const Study> study_of(const Table& table, OptionValues options);
// A plot with a frame for each value, or a still one if there are none.
Plot swept_boundary(const Table& table, const DemoRun& run, const OptionSweep& sweep);
// Plots side by side, `across` to a line, and then a legend.
Section gallery(std::vector<Plot> plots, size_t across, Slider slider = {});

}  // namespace workings
