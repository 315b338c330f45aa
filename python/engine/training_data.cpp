#include "training_data.h"

#include "pipeline/kinds.h"

namespace workings::python {
namespace {

template <class Number>
NumberedInputs fit_array(const Array<Number, 2>& array, const Rows& rows, Scale scale) {
  NumberedInputs inputs{.width = array.shape(1), .scalings = {Scaling{}}};
  if (scale == Scale::none) return inputs;
  std::vector<Moments> moments(inputs.width);
  for (const Row row : rows) {
    for (size_t c = 0; c < inputs.width; ++c) moments[c].add(array(row, c));
  }
  inputs.scalings.clear();
  for (const Moments& column : moments) inputs.scalings.push_back(column.scaling(scale));
  return inputs;
}

Schema fit_schema(const TrainingData& data, const TrainOptions& options, const Rows& rows,
                  Notes& notes) {
  const bool raw = has_trees(options.model);
  const Scale scale = options.columns.scale.value_or(Scale::none);
  if (!data.names) {
    if (const auto* array = std::get_if<Array<double, 2>>(&data.samples))
      return {.numbered = fit_array(*array, rows, scale), .raw = raw};
    if (const auto* array = std::get_if<Array<float, 2>>(&data.samples))
      return {.numbered = fit_array(*array, rows, scale), .raw = raw};
  }
  Table table{.file = samples_name, .has_header = data.names.has_value()};
  const bool is_sparse = std::holds_alternative<CompressedRows>(data.samples);
  const std::vector<std::string> names =
      data.names.value_or(std::vector<std::string>(is_sparse ? 0 : count_columns(data.samples)));
  table.add_columns(names, {}, {Decimal::point});
  ColumnOptions columns{.scale = scale, .raw = raw, .keep_all = true};
  for (const size_t c : data.categorical) {
    table.columns.at(c) = Column(table.columns.at(c).name(), true);
    columns.categorical.push_back(table.columns[c].name());
  }
  fill_table(data.samples, 1, table);
  return fit_inputs(table, rows, {}, columns, notes);
}

Schema whole_schema(const TrainingData& data, const TrainOptions& options, Task task,
                    const TrainingSet& set, Notes& notes) {
  Schema schema = fit_schema(data, options, set.rows.kept, notes);
  schema.target = {data.target_name, task, data.classes};
  while (std::ranges::count(schema.file_columns, schema.target.name) > 0) schema.target.name += "_";
  if (!schema.numbered) schema.file_columns.push_back(schema.target.name);
  if (task == Task::clustering) return schema;
  fit_target(schema.target, set.truth, set.rows.kept,
             kind_of(options.model).scales_target && options.columns.scale != Scale::none);
  return schema;
}

}  // namespace

TrainingSet training_set_of(const TrainingData& data, const TrainOptions& options,
                            const Schema* fixed, Notes& notes) {
  Task task = data.classes.empty() ? Task::regression : Task::classification;
  if (options.model == ModelKind::kmeans) task = Task::clustering;
  TrainingSet set{.truth = {data.targets.data(), data.targets.data() + data.targets.size()}};
  set.rows = split_rows(all_rows(set.truth.size()), set.truth, task, options.holdout.value_or(0),
                        Random(options.seed, Stream::holdout));
  set.schema = fixed != nullptr ? *fixed : whole_schema(data, options, task, set, notes);
  Notes repeated;  // a schema that was fitted on these rows has said what it leaves out
  set.examples = {features_of(set.schema, data.samples, fixed != nullptr ? notes : repeated), task,
                  data.classes.size()};
  for (const double target : set.truth)
    set.examples.targets.push_back(set.schema.target.scaling.apply(target));
  if (data.weights) set.examples.mean_weight = set.take_weights(span_of(*data.weights));
  return set;
}

}  // namespace workings::python
