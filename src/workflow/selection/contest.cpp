#include "workflow/selection/contest.h"

#include <algorithm>

#include "base/stopwatch.h"

namespace workings {
namespace {

// Few enough rows that boosting and a network can both be cross-validated in half the budget.
size_t sample_size_for(const TrainingSet& whole, double budget) {
  constexpr size_t min_rows = 2000;
  constexpr double max_rows = 50'000;
  constexpr double max_cells = 4'000'000;
  constexpr double rows_per_second = 1200;
  constexpr double cells_per_second = 100'000;
  const auto* sparse = std::get_if<SparseRows<float>>(&whole.examples.features);
  const auto cells_per_row = static_cast<double>(
      sparse != nullptr ? 1 + sparse->values.size() / sparse->rows() : whole.schema.input_count());
  const double cells = std::min(max_cells, budget * cells_per_second);
  const auto size = std::max(
      min_rows,
      static_cast<size_t>(std::min({max_rows, budget * rows_per_second, cells / cells_per_row})));
  // A sample that is not much smaller saves less than the final training costs.
  const size_t rows = whole.rows.train.size();
  return 2 * rows <= 3 * size ? rows : size;
}

// Accuracy cannot tell a model of a rare class from one that never answers it, so classifiers are
// ranked by their log loss. For that, and for the saved model, all need calibrated probabilities.
void add_defaults(OptionValues& common, Task task) {
  if (task == Task::classification) {
    common["calibrate"] = "true";
    if (!common.contains("class-weight")) common.emplace("metric", name_of(Metric::log_loss));
  } else if (common.contains("loss")) {
    if (common.at("loss") == name_of(Loss::absolute))
      common.emplace("metric", name_of(Metric::mae));
    if (common.at("loss") == name_of(Loss::poisson))
      common.emplace("metric", name_of(Metric::poisson_deviance));
  }
}

}  // namespace

Contest::Contest(const Table& own_table, CompareOptions own_options, Notes& notes)
    : table(own_table), options(std::move(own_options)), shared_(options.common) {
  const OptionValues ensemble{{"model", "ensemble"}};
  const Stopwatch clock;
  whole = make_training_set(table, options_for(ensemble), nullptr, notes);
  preprocessing_seconds_ = clock.seconds();
  add_defaults(shared_, whole.examples.task);
  common = options_for(ensemble);
  const Rows& rows = whole.rows.train;
  sample_size_ =
      std::min(rows.size(), options.sample.value_or(sample_size_for(whole, options.budget)));
  if (sample_size_ == rows.size()) {
    folds_.emplace(table, whole, common, options.folds, false);
    return;
  }
  const RowLabels at_any_time{whole.truth, whole.examples.task, whole.examples.groups};
  const double unused = 1 - static_cast<double>(sample_size_) / static_cast<double>(rows.size());
  sampled_rows_ = split_rows(rows, at_any_time, unused, Random(common.seed, Stream::sample)).train;
  sample_ = table.with_rows(sampled_rows_);
  // What was inferred from all the rows must hold for the sample too.
  const Target& target = whole.schema.target;
  shared_["task"] = name_of(target.task);
  if (target.classes.size() == 2) shared_["positive"] = target.classes[target.positive];
  TrainOptions settled = options_for(ensemble);
  whole.split.settle(settled.columns);
  Notes repeated;
  folds_.emplace(*sample_, make_training_set(*sample_, settled, nullptr, repeated), common,
                 options.folds, false);
  notes.emplace_back(
      NoteCode::scoring,
      tr("the models are ranked on a sample of {0} rows; the best then learns from all",
         sampled_rows_.size()));
}

TrainOptions Contest::options_for(OptionValues own, size_t length) const {
  TrainOptions usual = options_for(own);
  const std::string name = usual.traits().length_option;
  if (name.empty()) return usual;
  own[name] = std::to_string(length);
  if (usual.is_tuned()) own["preset"] = name_of(Preset::tuned);
  return options_for(own);
}

Rows Contest::in_whole_table(Rows rows) const {
  for (size_t r = 0; is_sampled() && r < rows.size(); ++r) rows[r] = sampled_rows_[rows[r]];
  return rows;
}

double Contest::growth() const {
  const std::vector<Split>& splits = folds().splits();
  return static_cast<double>(whole.rows.train.size()) /
         static_cast<double>(splits[splits.size() / 2].train.size());
}

}  // namespace workings
