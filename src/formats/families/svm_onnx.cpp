// The SVM is exported as plain operations on doubles. ONNX's own SVM operators work in float, lack
// the exponential kernel, and predict by votes even when there are probabilities.
#include <algorithm>

#include "base/error.h"
#include "formats/families/svm.h"
#include "models/svm/probability.h"

namespace workings::onnx {
namespace {

// A range of the support vectors, as the columns of a matrix.
Value vector_columns(const SvmParts& parts, Range vectors, Graph& graph) {
  const size_t width = feature_count(parts.vectors);
  require_memory(vectors.size(), width, sizeof(float));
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

// The decision values without their biases, in a column for each one-vs-one pair.
Value pair_sums(const Svm& svm, const Value& x) {
  const SvmParts& parts = svm.parts();
  if (!svm.weights().empty()) {
    const Value weights =
        x.graph->constant(svm.weights(), x.type, {parts.biases.size(), svm.inputs()});
    return op("MatMul", {x, op("Transpose", {weights})});
  }
  const size_t class_count = parts.classes.size();
  if (class_count <= 2) return kernel_sums(parts, {0, parts.size()}, x);
  std::vector<Value> by_class_sums;
  for (Range own; by_class_sums.size() < class_count;) {
    own = {own.end, own.end + std::ranges::count(parts.vector_classes, by_class_sums.size())};
    by_class_sums.push_back(kernel_sums(parts, own, x));
  }
  Ints firsts;
  Ints seconds;
  for (const auto [first, second] : one_vs_one_pairs(class_count)) {
    firsts.push_back(static_cast<int64_t>(first * (class_count - 1) + second - 1));
    seconds.push_back(static_cast<int64_t>(second * (class_count - 1) + first));
  }
  const Value sums = join(by_class_sums);
  return pick(sums, firsts) + pick(sums, seconds);
}

// Expands each pair's result rᵢⱼ into a matrix [row, i, j], with rⱼᵢ = 1 − rᵢⱼ and a diagonal of 0.
Value pairwise_matrix(const Value& results, size_t class_count) {
  const auto pairs = static_cast<int64_t>(class_count * (class_count - 1) / 2);
  Ints places(class_count * class_count, 2 * pairs);
  for (int64_t d = 0; const auto [first, second] : one_vs_one_pairs(class_count)) {
    places[first * class_count + second] = d;
    places[second * class_count + first] = pairs + d++;
  }
  const Value all = join({results, 1.0 - results, pick(results, {0}) * 0.0});
  return reshape(pick(all, places), {0, class_count, class_count});
}

// Repeats the steps of pairwise_coupling() exactly, because that stops at a loose tolerance. A row
// that has converged is left unchanged.
Value coupled(const Value& probabilities, size_t class_count) {
  if (class_count == 2) return join({probabilities, 1.0 - probabilities});
  Graph& graph = *probabilities.graph;
  const Value r = pairwise_matrix(probabilities, class_count);
  const Value transposed = op("Transpose", {r}, {{"perm", Ints{0, 2, 1}}});
  const Value numbers = counting(graph, class_count, Type::float32);
  const Value identity =
      cast(indicator("Equal", reshape(numbers, {class_count, 1}), numbers), r.type);
  const Value diagonal = reshape(sum(r * r), {0, class_count});
  const Value q = identity * reshape(diagonal, {0, 1, class_count}) - r * transposed;
  const auto step = [&](Value p) {
    const Value qp = reshape(sum(q * reshape(p, {0, class_count, 1})), {0, class_count});
    Value pqp = sum(p * qp);
    const Value error = op("ReduceMax", {op("Abs", {qp - pqp})}, {{"axes", Ints{1}}});
    const Value unconverged = indicator("GreaterOrEqual", error, coupling_tolerance(class_count));
    for (int64_t s = 0; s < static_cast<int64_t>(class_count); ++s) {
      const Value own = sum(reshape(pick(q, {s}), {0, class_count}) * p);
      const Value curvature = pick(diagonal, {s});
      const Value change = unconverged * (pqp - own) / curvature;
      const Value total = change + 1.0;
      pqp = (pqp + change * (change * curvature + own * 2.0)) / (total * total);
      p = (p + change * pick(identity, {s}, 0)) / total;
    }
    return std::pair(cast(op("ReduceSum", {unconverged}, {{"keepdims", 0}}), Type::truth), p);
  };
  return graph.loop(max_coupling_steps(class_count),
                    diagonal * 0.0 + 1 / static_cast<double>(class_count), {any_rows, class_count},
                    step);
}

}  // namespace

Outputs export_model(const Svm& model, const Schema&, const Value& x) {
  const SvmParts& parts = model.parts();
  Graph& graph = *x.graph;
  const size_t class_count = parts.classes.size();
  const Value decisions =
      pair_sums(model, cast(x, Type::float64)) + graph.constant(parts.biases, Type::float64);
  Outputs outputs{
      .scores = class_count == 2 && parts.classes[0] == 0 ? decisions * -1.0 : decisions,
      .score_count = parts.biases.size(),
      .decision_classes = parts.classes};
  if (class_count == 0) return outputs;
  if (!model.gives_probabilities()) {
    const Value wins = pairwise_matrix(indicator("Greater", decisions, 0.0), class_count);
    outputs.decisions = reshape(sum(wins, 2), {0, class_count});
    return outputs;
  }
  std::vector<double> scales;
  std::vector<double> shifts;
  for (const auto [a, b] : parts.sigmoids) {
    scales.push_back(-a);
    shifts.push_back(-b);
  }
  const Value probabilities = op("Sigmoid", {decisions * graph.constant(scales, Type::float64) +
                                             graph.constant(shifts, Type::float64)});
  outputs.decisions =
      coupled(pairwise("Min", pairwise("Max", probabilities, min_pairwise_probability),
                       1 - min_pairwise_probability),
              class_count);
  Ints position_of(class_count);
  for (size_t c = 0; c < class_count; ++c) position_of[parts.classes[c]] = static_cast<int64_t>(c);
  outputs.probabilities = pick(*outputs.decisions, position_of);
  return outputs;
}

}  // namespace workings::onnx
