#pragma once

#include "models/svm/problems.h"

namespace workings {

// How the training rows are divided into binary problems, one for each pair of classes. Regression
// and the one-class SVM count as one pair whose second class is empty.
struct OneVsOne {
  // `order` is as SvmTraining::classes. Rows of weight 0 are left out.
  OneVsOne(const Examples& examples, const Rows& rows, SvmType type, std::vector<size_t> order);

  size_t size_of(ClassPair pair) const {
    return members[pair.first].size() + members[pair.second].size();
  }
  // The first class's members, and then the second's.
  std::vector<Point> points_of(ClassPair pair) const;

  // Fills in the model's support vectors, coefficients and biases. Returns the vectors' rows.
  Rows assemble(const std::vector<Solution>& solutions, SvmParts& parts) const;
  // The model's predictions for `rows`, without computing the decision values that the solutions
  // have already. With over two classes they have no scores.
  Predictions predict(const Svm& model, const std::vector<Solution>& solutions,
                      const Rows& rows) const;

  const Examples& examples;
  SvmType type;
  std::vector<size_t> classes;
  std::vector<Rows> members;  // the rows of each class, in the order of `classes`
  std::vector<ClassPair> pairs;
};

}  // namespace workings
