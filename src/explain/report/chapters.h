#pragma once

#include "explain/source.h"
#include "pipeline/study/progress.h"
#include "sheet/report.h"

// Each gives the figures of one chapter, or none if the model has nothing to show there.
namespace workings {

using Figures = std::vector<Figure>;

Figure curve_figure(const Study& study, const LearningCurve& curve);
Figures class_figures(const Study& study);
// For two classes: precision and recall, lift, and what each threshold would do.
Figures threshold_figures(const Study& study);
Figures residual_figures(const Study& study);
// For each of these inputs, its contribution against its value.
Figures effect_figures(const Study& study, const Source& source, const Background& background,
                       const std::vector<size_t>& inputs);
// It is empty unless a plane can show the model faithfully.
Figures boundary_figures(const Study& study, const Source& source);
// Of the saved model alone.
Plot boundary_plot(const Study& study, const Source& source);

// A plot against the epochs, rounds or trees, with a line that marks the saved model.
Plot over_time(const Study& study, const Text& up, std::vector<Series> series);

// A regression's value, with more digits if the targets lie close together for their size.
std::string format_target_value(const Study& study, double value);

}  // namespace workings
