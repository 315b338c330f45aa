#include "features/array_data.h"

#include <algorithm>

#include "base/hash.h"
#include "features/duplicates.h"
#include "features/outliers.h"

namespace workings {
namespace {

// Calls `use` if the arrays are an array. False if they are not.
template <class Use>
bool with_array(const Arrays& arrays, const Use& use) {
  if (const auto* array = std::get_if<DenseArray<double>>(&arrays)) return use(*array), true;
  if (const auto* array = std::get_if<DenseArray<float>>(&arrays)) return use(*array), true;
  return false;
}

template <class Number>
bool has_equal_rows(const DenseArray<Number>& array) {
  std::vector<uint64_t> hashes(array.rows);
  for (size_t row = 0; row < array.rows; ++row)
    hashes[row] = hash_of_row(0, std::as_bytes(array.row(row)));
  std::ranges::sort(hashes);
  return std::ranges::adjacent_find(hashes) != hashes.end();
}

template <class Number>
std::vector<NumericTransform> scale_array(const DenseArray<Number>& array, const Rows& rows,
                                          Scale scale) {
  std::vector<Moments> moments(array.cols);
  for (const Row row : rows) {
    for (size_t c = 0; c < moments.size(); ++c) moments[c].add(array.row(row)[c]);
  }
  std::vector<NumericTransform> transforms;
  for (const Moments& column : moments)
    transforms.push_back(
        {.scaling = column.scaling(scale), .range = Bounds{column.lowest(), column.highest()}});
  return transforms;
}

Table table_of_inputs(const ArrayData& data) {
  Table table{.file = arrays_name, .has_header = data.names.has_value()};
  const bool is_sparse = std::holds_alternative<SparseArray>(data.arrays);
  table.add_columns(
      data.names.value_or(std::vector<std::string>(is_sparse ? 0 : count_columns(data.arrays))), {},
      {Decimal::point});
  for (const size_t c : data.categorical)
    table.columns.at(c) = Column(table.columns.at(c).name(), true);
  fill_table(data.arrays, 1, table);
  return table;
}

// Makes a model's schema and splits from what `fit` was given. A plain array becomes a table only
// where that is needed, since it takes longer than many a fit.
class SchemaFitter {
 public:
  SchemaFitter(const ArrayData& data, const TrainingSetOptions& options)
      : data_(data), columns_(options.columns), needs_(options.needs) {
    columns_.keep_all = true;
    columns_.scale = columns_.scale.value_or(Scale::none);
  }

  Schema choose(Notes& notes) {
    const bool needs_no_table = !data_.names && columns_.scale != Scale::robust &&
                                with_array(data_.arrays, [](const auto&) {});
    if (needs_no_table)
      return {.numbered = NumberedInputs{count_columns(data_.arrays)}, .raw = needs_.raw};
    make_table();
    return choose_inputs(*table_, {}, columns_, needs_, {}, notes);
  }

  OutOfFold fit(TrainingSet& set, uint64_t seed, Notes& notes) const {
    Schema& schema = set.schema;
    OutOfFold out_of_fold;
    if (table_) {
      const FittingRows fitting = set.fitting_rows(needs_, seed);
      fit_inputs(schema, *table_, fitting, columns_, needs_, notes);
      out_of_fold = fit_out_of_fold(schema, *table_, {all_columns(*table_)}, fitting);
    } else if (columns_.scale != Scale::none || !data_.offsets.empty()) {
      with_array(data_.arrays, [&](const auto& array) {
        schema.numbered->transforms = scale_array(array, set.rows.train, *columns_.scale);
      });
    }
    if (!data_.names && !schema.numbered && with_array(data_.arrays, [](const auto&) {}))
      forget_columns(schema);
    for (const auto& [c, offset] : data_.offsets)
      (schema.numbered ? schema.numbered->transforms.at(c)
                       : *numeric_of(schema.inputs.at(c).transform))
          .scaling.centre = offset;
    return out_of_fold;
  }

  bool has_table() const { return table_.has_value(); }
  const Table& table() const { return table_.value(); }
  const ColumnOptions& columns() const { return columns_; }

 private:
  void make_table() {
    const Table& table = table_.emplace(table_of_inputs(data_));
    for (const size_t c : data_.categorical) {
      if (!needs_.has_target() || !is_free_text(table.columns[c]))
        columns_.categorical.push_back(table.columns[c].name());
    }
  }

  // An array's inputs go by position, and none may be missing.
  static void forget_columns(Schema& schema) {
    schema.numbered = {schema.inputs.size(), 1, {}};
    for (const InputColumn& input : std::exchange(schema.inputs, {}))
      schema.numbered->transforms.push_back(input.numeric_transform());
    schema.file_columns.clear();
  }

  const ArrayData& data_;
  ColumnOptions columns_;
  InputNeeds needs_;
  std::optional<Table> table_;
};

Rows duplicates_among(const Arrays& arrays, const Schema& schema, const TrainingSet& set,
                      const Rows& labelled) {
  bool may_have_duplicates = true;
  with_array(arrays, [&](const auto& array) { may_have_duplicates = has_equal_rows(array); });
  if (!may_have_duplicates) return {};
  const Table table = table_of(schema, arrays);
  return find_duplicates(schema, table, {all_columns(table)}, set.truth, labelled);
}

// The rows whose target is no outlier. The others' become 0, as in a table.
Rows take_labelled(const Target& target, std::vector<double>& truth, Notes& notes) {
  if (target.inliers == Bounds{}) return all_rows(truth.size());
  Table table{.file = "y", .has_header = true, .rows = truth.size()};
  table.add_columns({target.name});
  for (const double value : truth) table.columns[0].add(value);
  Targets targets = read_targets(target, table, 0, notes);
  truth = std::move(targets.values);
  return targets.labelled;
}

}  // namespace

ArrayTable as_table(const ArrayData& data) {
  ArrayTable made;
  Table& table = made.table = table_of_inputs(data);
  for (const size_t c : data.categorical) {
    if (!is_free_text(table.columns[c])) made.categorical.push_back(table.columns[c].name());
  }
  const auto add_column = [&](std::string name, bool keeps_text) -> Column& {
    while (table.find_by_name(name)) name += "_";
    return table.columns.emplace_back(name, keeps_text);
  };
  Column& target = add_column(data.target_name, !data.classes.empty());
  made.target = target.name();
  for (const double value : data.targets) {
    data.classes.empty() ? target.add(value)
                         : target.add(as_text_cell(data.classes.at(static_cast<size_t>(value))));
  }
  if (!data.groups.empty()) {
    made.group = add_column("(group)", false).name();
    for (const Row first : data.groups) table.columns.back().add(static_cast<double>(first));
  }
  if (!data.times.empty()) {
    made.time = add_column("(time)", false).name();
    for (const double time : data.times) table.columns.back().add(time);
  }
  return made;
}

TrainingSet make_training_set(const ArrayData& data, const TrainingSetOptions& options,
                              bool model_splits_rows, const Schema* fixed, Notes& notes) {
  Task task = data.classes.empty() ? Task::regression : Task::classification;
  if (options.needs.task == Task::clustering) task = Task::clustering;
  SchemaFitter fitter(data, options);
  TrainingSet set{.schema = fixed != nullptr ? *fixed : fitter.choose(notes),
                  .truth = {data.targets.data(), data.targets.data() + data.targets.size()},
                  .given_weights = {data.weights.begin(), data.weights.end()}};
  Schema& schema = set.schema;
  if (fixed == nullptr) {
    schema.target = {data.target_name, task, data.classes};
    if (task == Task::regression && options.columns.scale == Scale::robust)
      schema.target.inliers = find_inliers(set.truth);
    while (std::ranges::count(schema.file_columns, schema.target.name) > 0)
      schema.target.name += "_";
  }
  const Rows labelled = take_labelled(schema.target, set.truth, notes);
  set.examples = {.task = task,
                  .classes = data.classes.size(),
                  .groups = data.groups,
                  .times = {data.times.begin(), data.times.end()},
                  .other_outputs = {data.other_outputs.begin(), data.other_outputs.end()}};
  if (data.groups.empty() && data.times.empty() && (options.holdout > 0 || model_splits_rows))
    set.examples.groups = duplicates_among(data.arrays, schema, set, labelled);
  set.rows =
      split_rows(labelled, set.labels(), options.holdout, Random(options.seed, Stream::holdout));
  if (data.validation_rows > 0) {
    const auto first = std::ranges::lower_bound(labelled, set.truth.size() - data.validation_rows);
    set.rows = {{labelled.begin(), first}, {first, labelled.end()}};
  }
  OutOfFold out_of_fold;
  if (fixed == nullptr) {
    out_of_fold = fitter.fit(set, options.seed, notes);
    if (!schema.numbered) schema.file_columns.push_back(schema.target.name);
  }
  Notes repeated;  // held-out rows may well have categories that the training rows lack
  set.examples.features =
      fitter.has_table() && std::holds_alternative<ColumnArrays>(data.arrays)
          ? encode_in_place(schema, fitter.table(), {all_columns(fitter.table())}, repeated,
                            &out_of_fold)
          : encode(schema, data.arrays, fixed != nullptr ? notes : repeated);
  if (fitter.has_table()) release_freed_memory(data.arrays);
  set.examples.offsets = trend_offsets(schema, data.arrays);
  if (fixed == nullptr && task != Task::clustering) set.fit_target(fitter.columns(), options.needs);
  set.scale_targets(labelled, options.needs, [](Row) { return Place{"y"}; });
  if (!data.weights.empty()) set.examples.mean_weight = set.take_weights(data.weights);
  if (data.validation_rows > 0) set.weight_held_out_rows();
  return set;
}

}  // namespace workings
