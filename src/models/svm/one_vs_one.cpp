#include "models/svm/one_vs_one.h"

#include <algorithm>
#include <cmath>

namespace workings {
namespace {

// Every pair of classes keeps a solution, with a coefficient and a decision value for each row of
// the two.
double solution_bytes(const std::vector<Rows>& members) {
  const auto others = static_cast<double>(members.size() - 1);
  const double pairs = others * (others + 1) / 2;
  double rows = 0;
  for (const Rows& own : members) rows += static_cast<double>(own.size());
  return pairs * (sizeof(ClassPair) + sizeof(size_t) + sizeof(Solution)) +
         others * rows * 2 * sizeof(double);
}

// Calls `visit(row, its class, the other class, pair, position in the pair's solution)`.
template <class Visit>
void for_each_point(const OneVsOne& problems, const Visit& visit) {
  for (size_t d = 0; d < problems.pairs.size(); ++d) {
    const auto [first, second] = problems.pairs[d];
    size_t p = 0;
    for (const Row row : problems.members[first]) visit(row, first, second, d, p++);
    for (const Row row : problems.members[second]) visit(row, second, first, d, p++);
  }
}

}  // namespace

OneVsOne::OneVsOne(const Examples& own_examples, const Rows& rows, SvmType own_type,
                   std::vector<size_t> order)
    : examples(own_examples), type(own_type) {
  if (!is_regression(type)) classes = std::move(order);
  if (!is_regression(type) && classes.empty()) {
    classes = {1, 0};
    if (examples.classes > 2 && separates_classes(type)) {
      classes.resize(examples.classes);
      std::iota(classes.begin(), classes.end(), 0);
    }
  }
  members.resize(std::max<size_t>(2, classes.size()));
  std::vector<size_t> position_of(classes.size());
  for (size_t c = 0; c < classes.size(); ++c) position_of[classes[c]] = c;
  for (const Row row : rows) {
    const size_t c =
        separates_classes(type) ? position_of[static_cast<size_t>(examples.targets[row])] : 0;
    if (examples.weight(row) > 0) members[c].push_back(row);
  }
  require_memory(solution_bytes(members));
  pairs = one_vs_one_pairs(members.size());
}

std::vector<Point> OneVsOne::points_of(ClassPair pair) const {
  std::vector<Point> points;
  points.reserve(size_of(pair));
  for (const size_t c : {pair.first, pair.second}) {
    const double sign = c == pair.first ? 1 : -1;
    for (const Row row : members[c])
      points.push_back(
          {row, is_regression(type) ? examples.targets[row] : sign, examples.weight(row)});
  }
  return points;
}

Rows OneVsOne::assemble(const std::vector<Solution>& solutions, SvmParts& parts) const {
  std::vector<std::optional<Row>> vector_of(row_count(examples.features));
  for_each_point(*this, [&](Row row, size_t, size_t, size_t d, size_t p) {
    if (solutions[d].coefficients[p] != 0) vector_of[row] = 0;
  });
  Rows support;
  for (size_t c = 0; c < members.size(); ++c) {
    for (const Row row : members[c]) {
      if (!vector_of[row]) continue;
      vector_of[row] = support.size();
      support.push_back(row);
      if (separates_classes(type)) parts.vector_classes.push_back(c);
    }
  }
  parts.vectors = copy_rows(examples.features, support);
  require_memory(parts.coefficient_rows(), support.size(), sizeof(double));
  parts.coefficients.resize(parts.coefficient_rows() * support.size());
  for_each_point(*this, [&](Row row, size_t own, size_t other, size_t d, size_t p) {
    if (const double coefficient = solutions[d].coefficients[p]; coefficient != 0) {
      parts.coefficients[SvmParts::row_against(own, other) * support.size() + *vector_of[row]] =
          coefficient;
    }
  });
  for (const Solution& solution : solutions) parts.biases.push_back(solution.bias);
  return support;
}

// A row that clearly wins all its own class's pairs has more votes for that class than any other
// can get. Only the other rows go through the model.
Predictions OneVsOne::predict(const Svm& model, const std::vector<Solution>& solutions,
                              const Rows& rows) const {
  // The solver's rounding errors are far smaller than this.
  constexpr double clear_margin = 0.01;
  const bool has_scores = pairs.size() == 1;
  std::vector<double> decisions(row_count(examples.features));
  std::vector<size_t> wins(decisions.size());
  for_each_point(*this, [&](Row row, size_t own, size_t other, size_t d, size_t p) {
    decisions[row] = solutions[d].decisions[p];
    wins[row] += (own < other ? decisions[row] : -decisions[row]) > clear_margin ? 1 : 0;
  });
  Predictions all{Matrix(rows.size(), has_scores ? 1 : 0), Matrix(rows.size(), 0),
                  std::vector<double>(rows.size())};
  Rows doubtful;
  Rows positions;
  for (Row r = 0; r < rows.size(); ++r) {
    all.values[r] = examples.targets[rows[r]];
    if (has_scores)
      all.scores(r, 0) =
          static_cast<float>(classes[0] == 0 ? -decisions[rows[r]] : decisions[rows[r]]);
    if (wins[rows[r]] + 1 == classes.size()) continue;
    doubtful.push_back(rows[r]);
    positions.push_back(r);
  }
  const Predictions some = model.predict(examples.features, doubtful);
  for (size_t k = 0; k < positions.size(); ++k) {
    all.values[positions[k]] = some.values[k];
    if (has_scores) all.scores(positions[k], 0) = some.scores(k, 0);
  }
  return all;
}

}  // namespace workings
