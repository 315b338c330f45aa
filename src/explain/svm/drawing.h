#pragma once

#include "explain/svm/sheet.h"

namespace workings {

// An SVM's prediction while it is being drawn.
struct SvmDrawing {
  const SvmSubject& subject;
  const Predictions& answers;
  Worksheet sheet;

  std::vector<std::vector<double>> kernel_values;  // for each sample, with every vector
  std::vector<std::vector<double>> decisions;      // for each sample
  Samples samples;
  Axis vectors;
  Axis duels;
  // Turns a decision into a score, which is positive for the second of two classes.
  double sign = 1;

  Section main;
  std::vector<GridRef> k;  // a column for each sample
  GridRef score;

  const SvmParts& parts() const { return subject.model.parts(); }
  const Target& target() const { return subject.source.schema.target; }
  Text side_name(size_t side) const { return target().classes[parts().classes[side]]; }
};

// Gives the sections that hold the workings of distances, if they need their own.
std::vector<Section> draw_kernel_values(SvmDrawing& drawing);
// From the scores to the prediction.
void draw_answer(SvmDrawing& drawing);
// The model's two regions for each γ, in the plane of the first two features.
void draw_boundaries(SvmDrawing& drawing, const std::vector<double>& gammas);

}  // namespace workings
