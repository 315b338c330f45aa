#pragma once

#include <array>

#include "sheet/section.h"
#include "workflow/train.h"

// Plots for lessons, of what the engine does when it is run several ways.
namespace workings {

struct DemoRun {
  Text name;
  OptionValues options;  // of `train`; no rows are held out unless they say so
};
using DemoRuns = std::vector<DemoRun>;

// A plot for each run: the model's answers over its one or two inputs, behind the rows.
std::vector<Band> boundary_demo(const Table& table, const DemoRuns& runs);
// The loss by epoch. Held-out rows get a curve too, with its lowest point marked.
std::vector<Band> loss_demo(const Table& table, const DemoRuns& runs);
// The norm of each layer's gradient, before any training.
std::vector<Band> gradient_demo(const Table& table, const DemoRuns& runs);
// A plot for L2 and one for L1: a linear model's weights, at each of these strengths.
std::vector<Band> penalty_demo(const Table& table, const std::vector<double>& strengths);

// A plot of each activation and its derivative.
std::vector<Band> activation_demo(const std::vector<Activation>& activations);

enum class Terrain { ravine, saddle, plateau, minima };
constexpr auto names_of(Terrain) { return name_list("ravine", "saddle", "plateau", "minima"); }

// The path that each run's optimizer takes over a loss surface of two weights.
std::vector<Band> descent_demo(Terrain terrain, std::array<double, 2> start, size_t steps,
                               const DemoRuns& runs);

// Plots side by side, `across` to a line, and then a legend.
std::vector<Band> gallery(std::vector<Plot> plots, size_t across);

}  // namespace workings
