#include <algorithm>

#include "base/parallel.h"
#include "features/in_memory.h"
#include "formats/model_file.h"
#include "pipeline/option_values.h"
#include "pipeline/row_predictor.h"
#include "pipeline/train.h"

// Last, since the engine's headers mean another class by Model.
#include "workings/workings.h"

namespace workings {
inline namespace v1 {
namespace {

// The engine's own exceptions are not part of the interface.
template <class Work>
auto publicly(const Work& work) try {
  return work();
} catch (const UsageError& error) {
  throw std::invalid_argument(error.what());
} catch (const Error& error) {
  throw std::runtime_error(error.what());
}

void require_size(size_t wanted, size_t found) {
  if (found != wanted)
    throw UsageError(tr("expected {0:value|values}, but found {1}", wanted, found));
}

void add_field(Column& column, double number) { column.add(number); }
void add_field(Column& column, const std::string& text) { column.add(trimmed_cell(text)); }
void add_field(Column& column, const Field& field) {
  std::visit([&](const auto& own) { add_field(column, own); }, field);
}

template <class Cell>
Predictions predict_cells(const Pipeline& pipeline, std::span<const Cell> cells) {
  Table table = table_for(pipeline.schema, "row");
  const size_t width = table.columns.size();
  table.rows = cells.size() / width;
  for (size_t i = 0; i < cells.size(); ++i) add_field(table.columns[i % width], cells[i]);
  Notes unheard;
  return predict_table(pipeline, table, std::nullopt, unheard);
}

Predictions predict_numbers(const Pipeline& pipeline, std::span<const double> rows) {
  const std::optional<Features> features =
      !pipeline.schema.is_all_numeric() ? std::nullopt : encode_numbers(pipeline.schema, rows);
  if (!features) return predict_cells(pipeline, rows);
  return predict_rows(pipeline, {.file = "row"}, *features, all_rows(row_count(*features)));
}

void copy_probabilities(const Matrix& from, std::span<float> to) {
  if (to.empty()) return;
  if (from.cols() == 0) throw UsageError(tr("this model gives no probabilities"));
  require_size(from.rows() * from.cols(), to.size());
  for (size_t r = 0; r < from.rows(); ++r)
    std::copy_n(from.view().row(r), from.cols(), &to[r * from.cols()]);
}

Prediction prediction_of(const Target& target, double value) {
  if (target.task == Task::regression) return {value};
  return {value, target.classes[static_cast<size_t>(value)]};
}

// Nobody would see a score, so no rows are held out for one.
TrainOptions options_of(Options options) {
  options.emplace("holdout", "0");
  options.erase("threads");
  return parse_options(options);
}

template <class Work>
auto on_its_threads(const Options& options, const Work& work) {
  return publicly([&] {
    const auto given = options.find("threads");
    decltype(work()) result;
    with_threads(given == options.end() ? 0 : parse_option<uint64_t>("threads", given->second),
                 [&] { result = work(); });
    return result;
  });
}

}  // namespace

struct Model::State {
  explicit State(Pipeline loaded) : pipeline(std::move(loaded)) {}
  State(const Table& table, const TrainOptions& options, Notes said)
      : pipeline(workings::train({table, options}, said).pipeline) {
    for (const Text& note : said) notes.push_back(note.in(Language::en));
  }

  Pipeline pipeline;
  RowPredictor one_row{pipeline};
  std::vector<std::string> notes;
};

Model Model::load(const std::string& path) {
  return publicly([&] { return Model(std::make_shared<State>(load_model(path))); });
}

Model Model::from_bytes(std::string_view bytes) {
  return publicly([&] { return Model(std::make_shared<State>(read_model(bytes, "bytes"))); });
}

Model Model::train(const std::string& path, const Options& options) {
  return Model(on_its_threads(options, [&] {
    const TrainOptions parsed = options_of(options);
    Notes notes;
    const Table table = read_table(path, training_read_options(parsed), notes);
    return std::make_shared<State>(table, parsed, notes);
  }));
}

Model Model::train(std::span<const double> rows, std::span<const double> targets,
                   const Options& options) {
  return Model(on_its_threads(options, [&] {
    require_usage(!rows.empty() && !targets.empty() && rows.size() % targets.size() == 0,
                  tr("{0:value|values} do not make {1:row|rows}", rows.size(), targets.size()));
    const size_t width = rows.size() / targets.size();
    TrainOptions parsed = options_of(options);
    require_usage(!parsed.columns.target, tr("there is no option {0}", quote("target")));
    parsed.columns.keep_all = true;
    parsed.columns.target = std::to_string(width + 1);
    Table table{.file = "rows", .rows = targets.size()};
    table.add_columns(std::vector<std::string>(width + 1), {}, {.missing = parsed.read.missing});
    for (size_t i = 0; i < rows.size(); ++i) table.columns[i % width].add(rows[i]);
    for (const double target : targets) table.columns[width].add(target);
    return std::make_shared<State>(table, parsed, Notes());
  }));
}

void Model::save(const std::string& path) const {
  publicly([&] { save_model(state_->pipeline, path); });
}

std::vector<std::string> Model::inputs() const { return state_->pipeline.schema.input_names(); }

const std::vector<std::string>& Model::classes() const {
  return state_->pipeline.schema.target.classes;
}

bool Model::gives_probabilities() const { return state_->pipeline.model->gives_probabilities(); }

const std::vector<std::string>& Model::notes() const { return state_->notes; }

Prediction Model::predict(std::span<const double> row, std::span<float> probabilities) const {
  return publicly([&] {
    const Schema& schema = state_->pipeline.schema;
    require_size(schema.input_count(), row.size());
    Prediction prediction;
    const auto take = [&](double value, const Matrix& chances) {
      copy_probabilities(chances, probabilities);
      prediction = prediction_of(schema.target, value);
    };
    return state_->one_row.predict(row, take) ? prediction : predict_rows(row, probabilities)[0];
  });
}

Prediction Model::predict(std::span<const Field> row, std::span<float> probabilities) const {
  return publicly([&] {
    const Pipeline& pipeline = state_->pipeline;
    require_size(pipeline.schema.input_count(), row.size());
    const Predictions found = predict_cells(pipeline, row);
    copy_probabilities(found.probabilities, probabilities);
    return prediction_of(pipeline.schema.target, found.values[0]);
  });
}

std::vector<Prediction> Model::predict_rows(std::span<const double> rows,
                                            std::span<float> probabilities) const {
  return publicly([&] {
    const Pipeline& pipeline = state_->pipeline;
    const size_t width = pipeline.schema.input_count();
    require_size(divide_up(rows.size(), width) * width, rows.size());
    std::vector<Prediction> predictions;
    if (rows.empty()) return predictions;
    const Predictions found = predict_numbers(pipeline, rows);
    copy_probabilities(found.probabilities, probabilities);
    for (const double value : found.values)
      predictions.push_back(prediction_of(pipeline.schema.target, value));
    return predictions;
  });
}

}  // namespace v1
}  // namespace workings
