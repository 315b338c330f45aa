#include "features/out_of_fold.h"

#include <algorithm>

#include "base/hash.h"
#include "base/parallel.h"
#include "features/levels.h"

namespace workings {
namespace {

std::vector<size_t> commonest_classes(const FittingRows& fitting, size_t most) {
  if (!fitting.has_targets()) return {};
  if (fitting.classes <= 2) return {fitting.classes / 2};
  std::vector<size_t> counts(fitting.classes);
  for (const Row row : fitting.rows) ++counts[static_cast<size_t>(fitting.labels.targets[row])];
  std::vector<size_t> classes(counts.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::stable_sort(classes, std::greater{}, [&](size_t c) { return counts[c]; });
  classes.resize(std::min(most, classes.size()));
  std::ranges::sort(classes);
  return classes;
}

// The folds, followed by a split that trains on all the rows and holds out the rest of the table.
std::vector<Split> encoding_splits(const FittingRows& fitting, size_t table_rows, size_t folds) {
  std::vector<Split> splits;
  Rows others = all_rows(table_rows);
  if (fitting.has_targets()) {
    const auto count = static_cast<double>(folds);
    splits = k_fold_splits(fitting.rows, fitting.labels, folds,
                           Random(fitting.seed, Stream::encodings), count / (count + 1));
    if (!fitting.labels.times.empty()) {
      // The earliest rows have none before them, so they are split at random.
      const RowLabels at_any_time{fitting.labels.targets, fitting.labels.task,
                                  fitting.labels.groups};
      const Rows earliest = splits.empty() ? fitting.rows : splits[0].train;
      std::ranges::move(
          k_fold_splits(earliest, at_any_time, folds, Random(fitting.seed, Stream::encodings)),
          std::back_inserter(splits));
    }
    std::erase_if(others, [&](Row row) { return std::ranges::binary_search(fitting.rows, row); });
  }
  splits.push_back({fitting.rows, others});
  return splits;
}

// The empirical Bayes estimate: the variance within the levels, over the variance of their true
// means, from a one-way analysis of variance.
double smoothing_for(const TargetEncoding& encoding, size_t t, double total_squares) {
  constexpr Bounds allowed{0.1, 1000};
  double rows = 0;
  double levels = 0;
  double between = 0;
  double squared_counts = 0;
  for (size_t level = 0; level < encoding.counts.size(); ++level) {
    const double count = encoding.counts[level];
    if (count == 0) continue;
    rows += count;
    ++levels;
    squared_counts += count * count;
    between += std::pow(encoding.sums[level * encoding.classes.size() + t], 2) / count;
  }
  const double within = (total_squares - between) / (rows - levels);
  const double of_means = (between - (levels - 1) * within) / (rows - squared_counts / rows);
  return of_means > 0 && std::isfinite(within / of_means)
             ? std::clamp(within / of_means, allowed.low, allowed.high)
             : allowed.high;
}

// Gives all of a TargetEncoding but its categories.
TargetEncoding fit_level_means(const std::vector<size_t>& levels, size_t level_count,
                               const EncodedTargets& targets, const Rows& rows) {
  TargetEncoding encoding{.classes = targets.classes(),
                          .counts = std::vector<double>(level_count),
                          .sums = std::vector<double>(level_count * targets.size())};
  std::vector<double> squares(targets.size());
  for (const Row row : rows) {
    if (levels[row] == level_count) continue;
    encoding.largest_count = std::max(encoding.largest_count, ++encoding.counts[levels[row]]);
    for (size_t t = 0; t < targets.size(); ++t) {
      const double value = targets.value(row, t);
      encoding.sums[levels[row] * targets.size() + t] += value;
      squares[t] += value * value;
    }
  }
  for (size_t t = 0; t < targets.size(); ++t)
    encoding.smoothing.push_back(smoothing_for(encoding, t, squares[t]));
  return encoding;
}

// Minimizes Σ (w·x − y)² + λ‖w‖² for each encoded target, by coordinate descent on the dual. A few
// passes come close enough, since TF-IDF rows have little in common.
std::vector<float> fit_ridge(const SparseRows<float>& terms, const EncodedTargets& targets,
                             Rows rows, uint64_t seed) {
  constexpr float lambda = 3;
  constexpr size_t passes = 4;
  const size_t width = targets.size();
  require_memory(terms.cols() + terms.rows(), width, sizeof(float));
  std::vector<float> weights(terms.cols() * width);
  std::vector<float> duals(terms.rows() * width);
  std::vector<float> steps(width);
  for (size_t pass = 0; pass < passes; ++pass) {
    Random(seed, Stream::encodings, 1 + pass).shuffle(std::span(rows));
    for (const Row row : rows) {
      const Range entries = terms.entries(row);
      float squares = 0;
      for (size_t e = entries.begin; e < entries.end; ++e)
        squares += terms.values[e] * terms.values[e];
      std::ranges::fill(steps, 0);
      add_text_scores(terms, row, weights, steps);
      for (size_t t = 0; t < width; ++t) {
        float& dual = duals[row * width + t];
        const auto target = static_cast<float>(targets.value(row, t));
        dual += steps[t] = (target - steps[t] - lambda * dual) / (squares + lambda);
      }
      for (size_t e = entries.begin; e < entries.end; ++e) {
        float* own = &weights[terms.indices[e] * width];
        const float value = terms.values[e];
        for (size_t t = 0; t < width; ++t) own[t] += value * steps[t];
      }
    }
  }
  return weights;
}

// Fits one column's transform to all the training rows, and gives the features of every row.
struct CrossFitter {
  const Column& column;
  const FittingRows& fitting;

  std::optional<Matrix> operator()(const auto&) const { return std::nullopt; }

  std::optional<Matrix> operator()(TargetEncoding& encoding) const {
    constexpr size_t max_classes = 16;
    const EncodedTargets targets(fitting, max_classes);
    const size_t unseen = encoding.categories.levels.size() + 1;
    LevelMatcher matcher(encoding.categories);
    std::vector<size_t> levels;
    for (size_t row = 0; row < column.rows(); ++row)
      levels.push_back(matcher.level_of(column, row).value_or(unseen));
    Matrix features(column.rows(), targets.size() + 1);
    TargetEncoding own;
    for (const Split& split : encoding_splits(fitting, column.rows(), 10)) {
      own = fit_level_means(levels, unseen, targets, split.train);
      for (const Row row : split.held_out) {
        for (size_t f = 0; f < own.width() && levels[row] != unseen; ++f)
          features(row, f) = static_cast<float>(own.feature(levels[row], f));
      }
    }
    own.categories = encoding.categories;
    encoding = std::move(own);
    return features;
  }

  std::optional<Matrix> operator()(TextScores& text) const {
    constexpr size_t max_classes = 100;
    const EncodedTargets targets(fitting, max_classes);
    const SparseRows<float> terms = text.tf_idf->apply(column);
    const std::vector<Split> splits = encoding_splits(fitting, column.rows(), 5);
    Matrix features(column.rows(), targets.size());
    text.classes = targets.classes();
    parallel_queue(splits.size(), [&](size_t s, size_t) {
      std::vector<float> weights = fit_ridge(terms, targets, splits[s].train, fitting.seed);
      for (const Row row : splits[s].held_out)
        add_text_scores(terms, row, weights, {features.view().row(row), targets.size()});
      if (s + 1 == splits.size())
        text.weights = std::make_shared<std::vector<float>>(std::move(weights));
    });
    return features;
  }
};

std::string hash_of(const FittingRows& fitting) {
  std::vector<double> targets;
  for (const Row row : fitting.rows)
    targets.push_back(fitting.has_targets() ? fitting.labels.targets[row] : 0);
  return Hash().add(fitting.rows).add(targets).hex();
}

}  // namespace

EncodedTargets::EncodedTargets(const FittingRows& fitting, size_t max_classes)
    : fitting_(fitting), classes_(commonest_classes(fitting, max_classes)) {
  for (size_t t = 0; t < size(); ++t) {
    Moments moments;
    for (const Row row : fitting.rows) moments.add(unscaled(row, t));
    scalings_.push_back(moments.scaling(Scale::zscore));
  }
}

double EncodedTargets::unscaled(Row row, size_t t) const {
  const double target = fitting_.labels.targets[row];
  if (fitting_.classes == 0) return target;
  return target == static_cast<double>(classes_[t]) ? 1 : 0;
}

OutOfFold fit_out_of_fold(Schema& schema, const Table& table, const ColumnMatch& match,
                          const FittingRows& fitting) {
  OutOfFold all;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    const CrossFitter fitter{table.columns[match.inputs[i]], fitting};
    if (auto features = std::visit(fitter, schema.inputs[i].transform))
      all.emplace(i, std::move(*features));
  }
  if (!all.empty()) schema.encoded_rows_hash = hash_of(fitting);
  return all;
}

OutOfFold repeat_out_of_fold(const Schema& schema, const Table& table, const ColumnMatch& match,
                             const FittingRows& fitting) {
  if (schema.encoded_rows_hash.empty() || schema.encoded_rows_hash != hash_of(fitting)) return {};
  Schema copy = schema;
  return fit_out_of_fold(copy, table, match, fitting);
}

void add_text_scores(const SparseRows<float>& terms, size_t row, std::span<const float> weights,
                     std::span<float> scores) {
  const Range entries = terms.entries(row);
  for (size_t e = entries.begin; e < entries.end; ++e) {
    const float* own = &weights[terms.indices[e] * scores.size()];
    const float value = terms.values[e];
    for (size_t t = 0; t < scores.size(); ++t) scores[t] += value * own[t];
  }
}

}  // namespace workings
