#include "pipeline/contributions/contributions.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "base/stopwatch.h"
#include "models/shapley/coalitions.h"
#include "pipeline/contributions/mixer.h"

namespace workings {
namespace {

// An estimate asks the model about this many mixed rows.
constexpr size_t mixed_rows_for_an_estimate = 4096;

double total_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// A prediction below 0 is raised to 0, and its contributions shrink in proportion.
void raise_to_zero(double& base, std::span<double> values) {
  const double total = total_of(values);
  if (base + total >= 0) return;
  base = std::max(0.0, base);
  for (double& value : values) value *= total < 0 ? -base / total : 0;
}

void find_exactly(const ContributionRequest& request, const Table& table, const ColumnMatch& match,
                  bool has_one_score, Contributions& found) {
  const Schema& schema = request.pipeline.schema;
  const Target& target = schema.target;
  const Table others = table_of(schema, request.background);
  const ColumnMatch in_order{all_columns(others)};
  std::vector<uint32_t> players;
  for (uint32_t i = 0; i < found.columns; ++i)
    players.insert(players.end(), schema.input_width(i), i);
  const Features background = Encoder(schema, others, in_order).encode();
  const std::vector<size_t> scores =
      has_one_score ? std::vector<size_t>(table.rows) : found.classes;
  ShapleyValues exact = request.pipeline.model.shapley_values(
      {Encoder(schema, table, match).encode(), scores, players, found.columns, background});
  const std::vector<double> offsets = trend_offsets(schema, table, match);
  const double mean_offset =
      total_of(trend_offsets(schema, others, in_order)) / static_cast<double>(others.rows);
  for (size_t r = 0; r < table.rows; ++r) {
    const auto values = std::span(exact.values).subspan(r * found.columns, found.columns);
    // A single score is the second class's.
    const Scaling scaling = target.task == Task::regression
                                ? target.scaling
                                : Scaling{0, has_one_score && found.classes[r] == 0 ? -1.0 : 1.0};
    exact.base[r] = scaling.undo(exact.base[r]) + mean_offset;
    for (double& value : values) value *= scaling.spread;
    if (target.trend) values[target.trend->input] += offsets[r] - mean_offset;
    if (target.is_nonnegative) raise_to_zero(exact.base[r], values);
  }
  found.base = std::move(exact.base);
  found.values = std::move(exact.values);
}

// Each background row makes a game, in which an absent column takes that row's cell. The
// contributions are the mean of those games' Shapley values. A column whose cell is the same in
// both rows is no player.
class RowEstimate {
 public:
  RowEstimate(const ContributionRequest& request, const RowMixer& mixer, Row row)
      : mixer_(mixer), row_(row), players_(mixer.differing_inputs(row)) {
    const std::vector<size_t>& rough = request.rough_inputs;
    const Coalitions::Effort effort =
        rough.empty() ? Coalitions::Effort{mixed_rows_for_an_estimate / players_.size(), 2}
                      : Coalitions::Effort{0, 1};
    for (const std::vector<size_t>& inputs : players_) {
      std::vector<bool> is_wanted;
      for (const size_t input : inputs)
        is_wanted.push_back(rough.empty() || std::ranges::count(rough, input) > 0);
      games_.emplace_back(is_wanted, effort, Random(0, Stream::coalitions, games_.size()));
      // The last coalition is the row itself, whose prediction is known.
      starts_.push_back(starts_.back() + games_.back().size() - 1);
    }
  }

  void solve(const ExplainedQuantity& quantity, double prediction, Contributions& found) const {
    const std::vector<double> worths = evaluate(quantity, found.classes[row_]);
    double* values = &found.values[row_ * found.columns];
    double* errors = &found.standard_errors[row_ * found.columns];
    for (size_t b = 0; b < games_.size(); ++b) {
      std::vector<double> own(worths.data() + starts_[b], worths.data() + starts_[b + 1]);
      own.push_back(prediction);
      const Coalitions::Solution solution = games_[b].solve(own);
      found.base[row_] += own[0];
      for (size_t p = 0; p < players_[b].size(); ++p) {
        values[players_[b][p]] += solution.values[p];
        errors[players_[b][p]] += solution.variances[p];
      }
    }
    const auto games = static_cast<double>(games_.size());
    found.base[row_] /= games;
    for (size_t c = 0; c < found.columns; ++c) {
      values[c] /= games;
      errors[c] = std::sqrt(errors[c]) / games;
    }
  }

 private:
  std::vector<double> evaluate(const ExplainedQuantity& quantity, size_t of_class) const {
    const auto recipe = [&](size_t number, std::vector<bool>& is_present) {
      const size_t b = std::ranges::upper_bound(starts_, number) - starts_.begin() - 1;
      for (size_t p = 0; p < players_[b].size(); ++p)
        is_present[players_[b][p]] = games_[b].has(number - starts_[b], p);
      return static_cast<Row>(b);
    };
    std::vector<double> worths(starts_.back());
    // Even a single row's batches keep all the threads busy.
    const size_t batches =
        divide_up(divide_up(worths.size(), mixer_.batch_size()), thread_count()) * thread_count();
    parallel_queue(batches, [&](size_t batch, size_t) {
      const Range numbers = shard_range(worths.size(), batch, batches);
      if (numbers.size() == 0) return;
      with_threads(1, [&] {
        const Predictions mixed = mixer_.predict(row_, numbers, recipe);
        for (size_t r = 0; r < numbers.size(); ++r)
          worths[numbers.begin + r] = quantity.value(mixed, r, of_class);
      });
    });
    return worths;
  }

  const RowMixer& mixer_;
  Row row_;
  std::vector<std::vector<size_t>> players_;  // these three are by background row
  std::vector<Coalitions> games_;
  std::vector<size_t> starts_{0};  // of each game's coalitions among all the mixed rows
};

Contributions find_for_block(const ContributionRequest& request, const Table& table,
                             const ColumnMatch& match) {
  const Pipeline& pipeline = request.pipeline;
  const ExplainedQuantity quantity(pipeline);
  Contributions found{quantity.units(), pipeline.schema.input_count()};
  const Predictions predictions = predict_matched(pipeline, table, match);
  for (const double value : predictions.values)
    found.classes.push_back(
        found.units == Units::target ? 0 : request.of_class.value_or(static_cast<size_t>(value)));
  if (quantity.is_exact()) {
    find_exactly(request, table, match, predictions.scores.cols() == 1, found);
    return found;
  }
  found.base.resize(table.rows);
  found.values.resize(table.rows * found.columns);
  found.standard_errors = found.values;
  const RowMixer mixer(pipeline, request.background, table, match);
  const auto solve = [&](size_t r) {
    RowEstimate(request, mixer, static_cast<Row>(r))
        .solve(quantity, quantity.value(predictions, r, found.classes[r]), found);
  };
  if (table.rows == 1) {
    solve(0);
  } else {
    parallel_queue(table.rows, [&](size_t r, size_t) { with_threads(1, [&] { solve(r); }); });
  }
  return found;
}

}  // namespace

Contributions find_contributions(const ContributionRequest& request, const Table& table,
                                 const ColumnMatch& match) {
  const ExplainedQuantity quantity(request.pipeline);
  Contributions all{quantity.units(), request.pipeline.schema.input_count()};
  require_memory(table.rows, all.columns, 2 * sizeof(double));
  // The blocks grow until each takes a noticeable time. Between them, the listener is told.
  size_t block = (quantity.is_exact() ? 64 : 2) * thread_count();
  for (size_t first = 0; first < table.rows;) {
    if (request.listener)
      request.listener({.fraction = static_cast<double>(first) / static_cast<double>(table.rows)});
    const Stopwatch clock;
    Rows rows(std::min(block, table.rows - first));
    std::iota(rows.begin(), rows.end(), static_cast<Row>(first));
    const Contributions some = find_for_block(request, table.with_rows(rows), match);
    std::ranges::copy(some.classes, std::back_inserter(all.classes));
    for (const auto list :
         {&Contributions::base, &Contributions::values, &Contributions::standard_errors}) {
      for (const double number : some.*list) (all.*list).push_back(number + 0.0);  // −0 becomes 0
    }
    for (; first < all.base.size(); ++first)
      all.explained.push_back(all.base[first] + total_of(all.row(first)));
    if (clock.seconds() < 0.2) block *= 2;
  }
  return all;
}

}  // namespace workings
