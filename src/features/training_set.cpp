#include "features/training_set.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "features/duplicates.h"
#include "features/levels.h"
#include "features/outliers.h"

#include "features/task.h"

namespace workings {
namespace {

bool is_dropped(const Table& table, const ColumnOptions& options, size_t column) {
  return std::ranges::any_of(
      options.drop, [&](const std::string& name) { return table.require(name) == column; });
}

// The column that the file's header declares as the target, or else the last that has no other
// role.
size_t default_target(const Table& table, const ColumnOptions& options, Notes& notes) {
  if (table.has_block()) return 0;
  const auto is_named = [&](const std::optional<std::string>& name, size_t c) {
    return name && table.find(*name) == c;
  };
  const auto taken = [&](size_t c) {
    return is_dropped(table, options, c) || is_named(options.weight, c) ||
           is_named(options.group, c) || is_named(options.time, c) || table.is_spare(c) ||
           table.columns[c].declaration().role == Declaration::Role::unused;
  };
  for (size_t c = 0; c < table.columns.size(); ++c) {
    if (table.columns[c].declaration().role != Declaration::Role::target || taken(c)) continue;
    notes.emplace_back(
        NoteCode::target,
        tr("the target is {0}, as the file's header says; --target picks another", table.title(c)));
    return c;
  }
  size_t column = table.columns.size() - 1;
  while (column > 0 && taken(column)) --column;
  notes.emplace_back(NoteCode::target,
                     column + 1 == table.columns.size() || table.is_spare(column + 1)
                         ? tr("the target is {0}, the last in the file; --target picks another",
                              table.title(column))
                         : tr("the target is {0}, the last that is free; --target picks another",
                              table.title(column)));
  return column;
}

size_t target_column(const Table& table, const TrainingSetOptions& options, const Schema* fixed,
                     Notes& notes) {
  if (table.columns.empty()) {
    throw error_at({table.file},
                   tr("the images need their labels: pass --labels, or --test-labels with --test"));
  }
  if (table.columns.size() == 1 && !table.has_block()) {
    throw error_at({table.file},
                   tr("there is only one column. If commas, semicolons or tabs do not "
                      "split the fields, pass --delimiter"));
  }
  if (options.columns.target) return table.require(*options.columns.target);
  if (fixed != nullptr) {
    if (const auto column = match_columns(*fixed, table).target) return *column;
    throw error_at({table.file}, tr("there is no target column to score against; pass --target"));
  }
  return default_target(table, options.columns, notes);
}

// A kind of model that has only one task may be the wrong kind for the target.
std::optional<Task> task_for(const Table& table, size_t column, const TrainingSetOptions& options,
                             Notes& notes) {
  const std::optional<Task> only = options.needs.task;
  if (!only || options.columns.task) return options.columns.task;
  if (only == Task::regression && table.columns[column].is_text()) {
    throw error_at({table.file}, tr("the target {0} holds classes, but this model is for "
                                    "regression; --model logistic is for classification",
                                    table.title(column)));
  }
  if (only == Task::classification && guess_task(table, column).task != only) {
    notes.emplace_back(
        NoteCode::target,
        tr("the target {0} looks like a regression target, but this model takes each value as a "
           "class; --model linear is for regression",
           table.title(column)));
  }
  return only;
}

// A hand-written model file takes the data's labels, if there is one for each of its outputs.
Target adopt_target(Target target, const Column& column) {
  target.name = column.name();
  std::vector<std::string> labels;
  for (const auto& [label, count] : column.count_texts(all_rows(column.rows())))
    labels.push_back(label);
  sort_levels(labels);
  if (labels.size() == target.classes.size()) target.classes = labels;
  return target;
}

// Held-out rows are checked too, so that an error does not depend on the seed.
std::vector<double> read_weights(const Table& table, size_t column, const Rows& rows) {
  table.require_numeric(column, tr("Correct the cell"));
  std::vector<double> weights(table.rows);
  for (const Row row : rows) {
    weights[row] = table.columns[column].number(row);
    if (!(weights[row] >= 0)) {
      throw error_at(table.place(row, column), tr("a weight must be a number, 0 or more"));
    }
  }
  return weights;
}

void balance_classes(const TrainingSet& set, std::vector<double>& weights) {
  std::map<double, double> totals;
  for (const Row row : set.rows.train) totals[set.truth[row]] += weights[row];
  for (const Row row : set.rows.train) {
    if (weights[row] > 0) weights[row] /= totals[set.truth[row]];
  }
}

void fit_weights(bool balanced, TrainingSet& set) {
  if (set.given_weights.empty() && !balanced) return;
  std::vector<double> weights = set.given_weights;
  weights.resize(set.truth.size(), 1);
  set.examples.mean_weight = set.take_weights(weights);
  if (!balanced) return;
  balance_classes(set, weights);
  set.take_weights(weights);
}

void require_known_classes(const Table& table, size_t column, const Target& target,
                           const Targets& targets) {
  for (const Row row : targets.labelled) {
    if (target.task != Task::classification || targets.values[row] != unknown_class) continue;
    throw error_at(table.place(row, column),
                   tr("the label {0} is not a class of the model ({1})",
                      quote(table.columns[column].text(row)), quote_list(target.classes)));
  }
}

ImageShape image_of(const Table& table, const Schema& schema, std::optional<ImageShape> image) {
  if (const auto* images = std::get_if<Images>(&table.block); images != nullptr && !image) {
    image = {images->pixels / images->width / images->channels, images->width, images->channels};
  }
  if (!image)
    throw UsageError(tr("--model cnn needs IDX images, or a table with --image such as 28x28"));
  if (image->size() == schema.width()) return *image;
  throw error_at({table.file}, tr("--image asks for {0:value|values} in a row, but the inputs have "
                                  "{1}. --drop leaves a column out, and --keep uses one",
                                  image->size(), schema.width()));
}

void note_duplicates(const Rows& duplicates, const Rows& labelled, Notes& notes) {
  const size_t count =
      std::ranges::count_if(labelled, [&](Row row) { return duplicates[row] != row; });
  if (100 * count < labelled.size()) return;  // too few to move a score
  notes.emplace_back(
      NoteCode::duplicates,
      tr("found {0:duplicate row|duplicate rows}; a row and its duplicates stay on the same side "
         "of every split",
         count));
}

// Plans the split and, unless the schema is `fixed`, chooses the inputs.
void choose_columns(TrainingSet& set, const Table& table, std::vector<size_t> reserved,
                    const TrainingSetOptions& options, const Schema* fixed,
                    const TargetValues& target, Notes& notes) {
  set.split = plan_split(table, reserved, options.columns, fixed, target, notes);
  if (set.split.kind == SplitKind::group) reserved.push_back(table.require(set.split.column));
  ColumnOptions columns = options.columns;
  set.split.settle(columns);
  set.schema = fixed != nullptr
                   ? *fixed
                   : choose_inputs(table, reserved, columns, options.needs, target, notes);
}

// Fills in the groups or the times that every split must respect.
void constrain_splits(TrainingSet& set, const Table& table, const ColumnMatch& match,
                      const ColumnOptions& options, const Rows& labelled, Notes& notes) {
  Examples& examples = set.examples;
  if (set.split.kind == SplitKind::group) {
    examples.groups = groups_in(table.columns[table.require(set.split.column)]);
  } else if (set.split.kind == SplitKind::time) {
    examples.times = times_in(table.columns[table.require(set.split.column)]);
  } else if (!options.textbook) {
    examples.groups = find_duplicates(set.schema, table, match, set.truth, labelled);
    if (!examples.groups.empty() && examples.task != Task::clustering)
      note_duplicates(examples.groups, labelled, notes);
  }
}

// Splits the labelled rows, and fits and encodes the inputs of `set.schema`. A `fixed` schema has
// been fitted already.
void split_and_encode(TrainingSet& set, const Table& table, const TrainingSetOptions& options,
                      const Rows& labelled, bool fixed, const Split* fold, Notes& notes) {
  const ColumnOptions& columns = options.columns;
  const Target& target = set.schema.target;
  const ColumnMatch match = fixed ? match_columns(set.schema, table, options.columns.target)
                                  : ColumnMatch{input_columns(set.schema, table)};
  set.examples = {
      .task = target.task, .classes = target.classes.size(), .communicator = table.communicator};
  constrain_splits(set, table, match, columns, labelled, notes);
  set.rows = fold != nullptr ? *fold
                             : split_rows(labelled, set.labels(), options.holdout,
                                          Random(options.seed, Stream::holdout));
  if (columns.weight)
    set.given_weights = read_weights(table, table.require(*columns.weight), labelled);
  const FittingRows fitting = set.fitting_rows(options.needs, options.seed);
  if (columns.weight && fitting.rows.empty())
    throw error_at({table.file}, tr("every training row has a weight of 0"));
  if (!fixed) {
    ColumnOptions settled = columns;
    set.split.settle(settled);
    fit_inputs(set.schema, table, fitting, settled, options.needs, notes);
  }
  const OutOfFold out_of_fold = fixed ? repeat_out_of_fold(set.schema, table, match, fitting)
                                      : fit_out_of_fold(set.schema, table, match, fitting);
  Notes repeated;  // held-out rows may well have categories that the training rows lack
  set.examples.features = encode(set.schema, table, match, fixed ? notes : repeated,
                                 table.communicator->shard(), &out_of_fold);
  set.examples.offsets = trend_offsets(set.schema, table, match);
}

// Whether a row whose target is an outlier is skipped.
bool skips_outliers(const Table& table, size_t column, const ColumnOptions& options) {
  return options.column_scale() == Scale::robust &&
         std::ranges::none_of(
             options.keep, [&](const std::string& name) { return table.require(name) == column; });
}

TargetValues values_of(const Targets& targets, Task task) {
  TargetValues known{std::vector<double>(targets.values.size(), NAN), task != Task::regression};
  for (const Row row : targets.labelled) known.values[row] = targets.values[row];
  return known;
}

Target clusters_for(const TrainingSetOptions& options, const Schema* fixed) {
  Target target =
      numbered_clusters(fixed != nullptr ? fixed->target.classes.size() : options.needs.clusters);
  target.name = fixed != nullptr && !fixed->target.name.empty() ? fixed->target.name : "(cluster)";
  return target;
}

// For clustering and novelty detection. Every row gets the class 1. A target column, if one is
// named, is only kept out of the inputs.
TrainingSet without_target(const Table& table, const TrainingSetOptions& options,
                           const Schema* fixed, Target target, Notes& notes) {
  const ColumnOptions& columns = options.columns;
  std::vector<size_t> reserved;
  if (columns.target || (table.has_block() && !table.columns.empty())) {
    reserved.push_back(columns.target ? table.require(*columns.target) : 0);
    target.name = table.columns[reserved[0]].name();
  }
  if (target.task == Task::clustering && !columns.target && !table.has_block())
    notes.emplace_back(
        NoteCode::target,
        tr("k-means has no target; --target keeps a column out, and compares with it"));
  if (columns.weight) reserved.push_back(table.require(*columns.weight));
  TrainingSet set{.truth = std::vector<double>(table.rows, 1)};
  choose_columns(set, table, reserved, options, fixed, {}, notes);
  set.schema.target = std::move(target);
  split_and_encode(set, table, options, all_rows(table.rows), fixed != nullptr, nullptr, notes);
  set.examples.targets = set.truth;
  fit_weights(false, set);
  return set;
}

}  // namespace

TrainingSet make_training_set(const Table& table, const TrainingSetOptions& options,
                              const Schema* fixed, Notes& notes, const Split* fold) {
  if (options.needs.one_class)
    return without_target(table, options, fixed, {.name = one_class_target, .classes = {"-1", "1"}},
                          notes);
  if (options.needs.task == Task::clustering)
    return without_target(table, options, fixed, clusters_for(options, fixed), notes);

  const size_t column = target_column(table, options, fixed, notes);
  if (is_dropped(table, options.columns, column)) {
    throw UsageError(tr("{0} cannot name the target", "--drop"));
  }
  std::vector<size_t> reserved{column};
  if (options.columns.weight &&
      reserved.emplace_back(table.require(*options.columns.weight)) == column)
    throw UsageError(tr("{0} cannot name the target", "--weight"));

  Target target = fixed == nullptr ? describe_target(table, column,
                                                     task_for(table, column, options, notes), notes)
                                   : fixed->target;
  if (fixed == nullptr && target.task == Task::regression &&
      skips_outliers(table, column, options.columns)) {
    target.inliers =
        unexplained_by_inputs(find_inliers(table.columns[column].numbers()), table, column);
  }
  if (target.name.empty()) target = adopt_target(target, table.columns[column]);
  const Targets targets = read_targets(target, table, column, notes);

  require_known_classes(table, column, target, targets);
  if (fixed == nullptr || options.columns.positive)
    target.positive =
        positive_class(target, options.columns.positive, targets.values, targets.labelled);

  TrainingSet set{.truth = targets.values};
  const TargetValues known =
      options.columns.textbook ? TargetValues{} : values_of(targets, target.task);
  TrainingSetOptions resolved = options;
  resolved.columns.target = table.columns[column].name();
  choose_columns(set, table, reserved, resolved, fixed, known, notes);
  set.schema.target = target;
  split_and_encode(set, table, resolved, targets.labelled, fixed != nullptr, fold, notes);
  if (fixed == nullptr) {
    if (options.needs.raw &&
        (options.columns.scale == Scale::zscore || options.columns.scale == Scale::minmax))
      notes.emplace_back(NoteCode::column_type,
                         tr("trees only compare numbers, so they are not scaled"));
    if (options.needs.image || (options.needs.takes_images && table.has_images()))
      set.image = image_of(table, set.schema, options.needs.image_shape);
    set.fit_target(options.columns, options.needs);
  }
  set.scale_targets(targets.labelled, options.needs,
                    [&](Row row) { return table.place(row, column); });
  fit_weights(options.balance_classes && target.task != Task::regression, set);
  if (fold != nullptr) set.weight_held_out_rows();
  return set;
}

Rows TrainingSet::weighted_rows() const {
  Rows counted = rows.train;
  if (!given_weights.empty())
    std::erase_if(counted, [&](Row row) { return given_weights[row] == 0; });
  return counted;
}

FittingRows TrainingSet::fitting_rows(const InputNeeds& needs, uint64_t seed) const {
  static const std::vector<double> none;
  Rows counted = weighted_rows();
  return {std::move(counted),
          {needs.has_target() ? truth : none, examples.task, examples.groups, examples.times},
          examples.classes,
          seed};
}

void TrainingSet::fit_target(const ColumnOptions& columns, const InputNeeds& needs) {
  constexpr size_t min_rows_to_bound = 20;
  Target& target = schema.target;
  target.link = needs.link;
  target.quantile = needs.quantile;
  target.is_nonnegative = target.task == Task::regression && needs.link == Link::identity &&
                          !schema.numbered && columns.column_scale() == Scale::robust &&
                          rows.train.size() >= min_rows_to_bound &&
                          std::ranges::all_of(rows.train, [&](Row row) { return truth[row] >= 0; });
  workings::fit_target(target, truth, rows.train,
                       needs.scales_target && columns.scale != Scale::none, examples.offsets);
}

void TrainingSet::scale_targets(const Rows& labelled, const InputNeeds& needs,
                                FunctionRef<Place(Row)> place_of) {
  const Target& target = schema.target;
  for (const Row row : labelled) {
    if (needs.needs_positive_target && !(truth[row] > 0))
      throw error_at(place_of(row), tr("the gamma loss needs targets above 0"));
    if (target.link == Link::log && truth[row] < 0)
      throw error_at(place_of(row), tr("the Poisson loss needs targets of 0 or more"));
  }
  if (target.link == Link::log && target.baseline == 0)
    throw error_at({place_of(0).file}, tr("the Poisson loss needs a target above 0"));
  examples.targets.resize(truth.size());
  for (const Row row : labelled) {
    const double offset = examples.offsets.empty() ? 0 : examples.offsets[row];
    examples.targets[row] =
        target.scaled(offset == 0 ? truth[row] : target.without_trend(truth[row], offset));
    if (!(std::abs(examples.targets[row]) <= std::numeric_limits<float>::max()) ||
        !std::isfinite(target.scaling.spread)) {
      throw error_at({place_of(row).file},
                     tr("the numbers in {0} are too large", quote(target.name)));
    }
  }
}

double TrainingSet::take_weights(std::span<const double> weights) {
  double mean = 0;
  for (const Row row : rows.train) mean += weights[row] / static_cast<double>(rows.train.size());
  examples.weights.resize(weights.size());
  for (const Row row : rows.train) examples.weights[row] = static_cast<float>(weights[row] / mean);
  return mean;
}

void TrainingSet::weight_held_out_rows() {
  if (examples.weights.empty()) return;
  for (const Row row : rows.held_out)
    examples.weights[row] = static_cast<float>(given_weight(row) / examples.mean_weight);
}

}  // namespace workings
