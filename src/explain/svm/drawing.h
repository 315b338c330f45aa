#pragma once

#include "explain/svm/sheet.h"

namespace workings {

// The state shared by the parts that draw an SVM's prediction.
struct SvmDrawing {
  const SvmSubject& subject;
  const Predictions& answers;
  Worksheet sheet;

  std::vector<std::vector<double>> kernel_values;  // of each sample with every support vector
  std::vector<std::vector<double>> decisions;      // each sample's decision values
  Samples samples;
  Axis vectors;
  Axis pairs;
  // sign × a decision value is the shown score, which is positive for the second of two classes.
  double sign = 1;

  Section main;
  std::vector<GridRef> k;  // a column for each sample
  GridRef score;

  const SvmParts& parts() const { return subject.model.parts(); }
  const Target& target() const { return subject.source.schema.target; }
  Text class_name(size_t position) const { return target().classes[parts().classes[position]]; }
};

// Returns any extra sections that the distances need, when there are several samples.
std::vector<Section> draw_kernel_values(SvmDrawing& drawing);
// From the scores to the prediction.
void draw_answer(SvmDrawing& drawing);
// The decision regions for each γ, in the plane of the first two features.
void draw_boundaries(SvmDrawing& drawing, const std::vector<double>& gammas);

}  // namespace workings
