#pragma once

#include "explain/source.h"
#include "pipeline/study/progress.h"
#include "sheet/report.h"

// Each gives the figures of one chapter, or none if the model has nothing to show there.
namespace workings {

using Figures = std::vector<Figure>;

Figures training_figures(const Study& study, const LearningCurve& curve,
                         const std::vector<Health>& health);
Figures class_figures(const Study& study);
Figures residual_figures(const Study& study);
Figures inside_figures(const Study& study, const Source& source);
Figures boundary_figures(const Study& study, const Source& source);
// Of the saved model alone.
Plot boundary_plot(const Study& study, const Source& source);

// "epoch 12", "round 12" or "12 trees"
Text stage_name(ModelKind kind, size_t count);

// A regression's value, with more digits if the targets lie close together for their size.
std::string spell_amount(const Study& study, double value);

}  // namespace workings
