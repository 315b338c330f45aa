// In plain operations on doubles. ONNX's own SVM operators work in float, lack the exponential
// kernel, and let votes decide where we let probabilities.
#include <algorithm>

#include "base/error.h"
#include "formats/onnx/models.h"
#include "models/svm/probability.h"

namespace workings::onnx {
namespace {

// Some of the vectors, as columns.
Value vector_columns(const SvmParts& parts, Range vectors, Graph& graph) {
  const size_t width = feature_count(parts.vectors);
  require_memory(static_cast<double>(width * vectors.size() * sizeof(float)));
  std::vector<float> columns(width * vectors.size());
  for (size_t v = vectors.begin; v < vectors.end; ++v) {
    const std::vector<float> own = dense_row(parts.vectors, static_cast<Row>(v));
    for (size_t k = 0; k < width; ++k) columns[k * vectors.size() + v - vectors.begin] = own[k];
  }
  return cast(graph.constant(columns, {width, vectors.size()}), Type::float64);
}

Value kernel_values(const KernelFunction& kernel, const Value& x, const Value& vectors) {
  Value dots = op("MatMul", {x, vectors});
  const auto squared_distances = [&] {
    return pairwise("Max", sum(x * x) + sum(vectors * vectors, 0) - dots * 2.0, 0.0);
  };
  switch (kernel.kind) {
    case KernelKind::linear: return dots;
    case KernelKind::poly:
      return pairwise("Pow", dots * kernel.gamma + kernel.coef0,
                      static_cast<double>(kernel.degree));
    case KernelKind::rbf: return op("Exp", {squared_distances() * -kernel.gamma});
    case KernelKind::sigmoid: return op("Tanh", {dots * kernel.gamma + kernel.coef0});
    case KernelKind::exponential:
      return op("Exp", {op("Sqrt", {squared_distances()}) * -kernel.gamma});
    case KernelKind::precomputed: break;
  }
  throw Error(tr("a precomputed kernel cannot be written as ONNX"));
}

// Σ coefficient × K over some vectors, for each row of coefficients.
Value kernel_sums(const SvmParts& parts, Range vectors, const Value& x) {
  const size_t rows = parts.coefficient_rows();
  if (vectors.size() == 0) return pick(x, Ints(rows)) * 0.0;
  std::vector<double> coefficients;
  for (size_t v = vectors.begin; v < vectors.end; ++v) {
    for (size_t r = 0; r < rows; ++r)
      coefficients.push_back(parts.coefficients[r * parts.size() + v]);
  }
  return op("MatMul", {kernel_values(parts.kernel, x, vector_columns(parts, vectors, *x.graph)),
                       x.graph->constant(coefficients, x.type, {vectors.size(), rows})});
}

// A column for each duel, without the biases.
Value duel_sums(const Svm& svm, const Value& x) {
  const SvmParts& parts = svm.parts();
  if (!svm.weights().empty()) {
    const Value weights =
        x.graph->constant(svm.weights(), x.type, {parts.biases.size(), svm.inputs()});
    return op("MatMul", {x, op("Transpose", {weights})});
  }
  const size_t sides = parts.classes.size();
  if (sides <= 2) return kernel_sums(parts, {0, parts.size()}, x);
  std::vector<Value> by_side;
  for (Range own; by_side.size() < sides;) {
    own = {own.end, own.end + std::ranges::count(parts.sides, by_side.size())};
    by_side.push_back(kernel_sums(parts, own, x));
  }
  Ints firsts;
  Ints seconds;
  for (const auto [first, second] : duels_among(sides)) {
    firsts.push_back(static_cast<int64_t>(first * (sides - 1) + second - 1));
    seconds.push_back(static_cast<int64_t>(second * (sides - 1) + first));
  }
  const Value sums = join(by_side);
  return pick(sums, firsts) + pick(sums, seconds);
}

// From each duel's share for its first side: [row, i, j] is i's share against j, and 0 if i = j.
Value as_table(const Value& shares, size_t sides) {
  const auto duels = static_cast<int64_t>(sides * (sides - 1) / 2);
  Ints places(sides * sides, 2 * duels);
  for (int64_t d = 0; const auto [first, second] : duels_among(sides)) {
    places[first * sides + second] = d;
    places[second * sides + first] = duels + d++;
  }
  const Value all = join({shares, 1.0 - shares, pick(shares, {0}) * 0.0});
  return reshape(pick(all, places), {0, sides, sides});
}

// The steps of couple(), which stops before it is exact. A row that is done stays as it is.
Value coupled(const Value& chances, size_t sides) {
  if (sides == 2) return join({chances, 1.0 - chances});
  Graph& graph = *chances.graph;
  const Value r = as_table(chances, sides);
  const Value turned = op("Transpose", {r}, {{"perm", Ints{0, 2, 1}}});
  const Value numbers = counting(graph, sides, Type::float32);
  const Value identity = cast(indicator("Equal", reshape(numbers, {sides, 1}), numbers), r.type);
  const Value diagonal = reshape(sum(r * r), {0, sides});
  const Value q = identity * reshape(diagonal, {0, 1, sides}) - r * turned;
  const auto step = [&](Value p) {
    const Value qp = reshape(sum(q * reshape(p, {0, sides, 1})), {0, sides});
    Value pqp = sum(p * qp);
    const Value error = op("ReduceMax", {op("Abs", {qp - pqp})}, {{"axes", Ints{1}}});
    const Value open = indicator("GreaterOrEqual", error, coupling_tolerance(sides));
    for (int64_t s = 0; s < static_cast<int64_t>(sides); ++s) {
      const Value own = sum(reshape(pick(q, {s}), {0, sides}) * p);
      const Value curvature = pick(diagonal, {s});
      const Value change = open * (pqp - own) / curvature;
      const Value total = change + 1.0;
      pqp = (pqp + change * (change * curvature + own * 2.0)) / (total * total);
      p = (p + change * pick(identity, {s}, 0)) / total;
    }
    return std::pair(cast(op("ReduceSum", {open}, {{"keepdims", 0}}), Type::truth), p);
  };
  return graph.loop(most_coupling_steps(sides), diagonal * 0.0 + 1 / static_cast<double>(sides),
                    {any_rows, sides}, step);
}

}  // namespace

Answers answer(const Svm& svm, const Value& x) {
  const SvmParts& parts = svm.parts();
  Graph& graph = *x.graph;
  const size_t sides = parts.classes.size();
  const Value decisions =
      duel_sums(svm, cast(x, Type::float64)) + graph.constant(parts.biases, Type::float64);
  Answers answers{.scores = sides == 2 && parts.classes[0] == 0 ? decisions * -1.0 : decisions,
                  .score_count = parts.biases.size(),
                  .merit_classes = parts.classes};
  if (sides == 0) return answers;
  if (!svm.gives_probabilities()) {
    const Value wins = as_table(indicator("Greater", decisions, 0.0), sides);
    answers.merits = reshape(sum(wins, 2), {0, sides});
    return answers;
  }
  std::vector<double> slopes;
  std::vector<double> shifts;
  for (const auto [a, b] : parts.sigmoids) {
    slopes.push_back(-a);
    shifts.push_back(-b);
  }
  const Value chances = op("Sigmoid", {decisions * graph.constant(slopes, Type::float64) +
                                       graph.constant(shifts, Type::float64)});
  answers.merits = coupled(
      pairwise("Min", pairwise("Max", chances, least_duel_chance), 1 - least_duel_chance), sides);
  Ints side_of(sides);
  for (size_t side = 0; side < sides; ++side)
    side_of[parts.classes[side]] = static_cast<int64_t>(side);
  answers.probabilities = pick(*answers.merits, side_of);
  return answers;
}

}  // namespace workings::onnx
