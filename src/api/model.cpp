#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/parallel.h"
#include "containers/open.h"
#include "families/network/row_predictor.h"
#include "features/in_memory.h"
#include "formats/model_file.h"
#include "render/render.h"
#include "workflow/explain.h"
#include "workflow/predict.h"
#include "workflow/reading.h"
#include "workflow/summary.h"

// Last, since the engine's headers mean another class by Model.
#include "workings/workings.h"

namespace workings {
inline namespace v1 {
namespace {

// The engine's own exceptions are not part of the interface.
template <class Work>
auto publicly(const Work& work) try {
  return work();
} catch (const Error& error) {
  if (error.code() == ErrorCode::usage) throw std::invalid_argument(error.what());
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
Table table_of_cells(const Pipeline& pipeline, std::span<const Cell> cells) {
  Table table = table_for(pipeline.schema, "row");
  const size_t width = table.columns.size();
  table.rows = cells.size() / width;
  for (size_t i = 0; i < cells.size(); ++i) add_field(table.columns[i % width], cells[i]);
  return table;
}

template <class Cell>
Predictions predict_cells(const Pipeline& pipeline, std::span<const Cell> cells) {
  Notes unheard;
  return predict_table(pipeline, table_of_cells(pipeline, cells), std::nullopt, unheard);
}

Predictions predict_numbers(const Pipeline& pipeline, std::span<const double> rows) {
  const std::optional<Features> features =
      !pipeline.schema.is_all_numeric() || pipeline.is_ensemble()
          ? std::nullopt
          : encode_numbers(pipeline.schema, rows);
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

// A call's options, with those that only this interface has taken out.
struct Call {
  explicit Call(Options given) : options(std::move(given)) {
    if (const auto own = options.extract("threads"))
      threads = parse_option<uint64_t>("threads", own.mapped());
    if (const auto own = options.extract("lang"))
      language = parse_option<Language>("lang", own.mapped());
    if (const auto own = options.extract("labels")) labels = own.mapped();
  }

  ReadOptions read_options(const Schema& schema = {}) const {
    ReadOptions read = parse_read_options(options);
    read.labels = labels;
    read.open_container = open_container;
    return read_options_for(schema, read);
  }
  // For a trained model, which takes only the options that say how to read the file.
  PredictRequest request_for(const Pipeline& pipeline) const {
    for (const auto& [name, value] : options)
      require_usage(is_for_reading(option_named(name)), tr("there is no option {0}", quote(name)));
    return {pipeline, parse_options(options).columns.target};
  }
  // Nobody would see a score, so no rows are held out for one.
  TrainOptions train_options() const { return parse_options(merged(options, {{"holdout", "0"}})); }

  std::string render(const Worksheet& sheet, WorksheetFormat format) const {
    if (format == WorksheetFormat::json) return readable_json(sheet_json(sheet, language));
    return format == WorksheetFormat::html ? sheet_html(sheet, language)
                                           : sheet_text(sheet, language);
  }

  Options options;
  size_t threads = 0;
  Language language = Language::en;
  std::string labels;
  Notes notes;
};

template <class Work>
auto run_call(const Options& options, const Work& work) {
  return publicly([&] {
    Call call(options);
    decltype(work(call)) result;
    with_threads(call.threads, [&] { result = work(call); });
    return result;
  });
}

Pipeline train_without_scoring(const Table& table, const TrainOptions& options, Notes& notes) {
  return workings::train({.data = table, .options = options, .score = false}, notes).pipeline;
}

}  // namespace

struct Model::State {
  explicit State(Pipeline own) : pipeline(std::move(own)) {}
  State(Pipeline own, const Call& call) : pipeline(std::move(own)) {
    for (const auto& [code, text] : call.notes) {
      notes.push_back(text.in(call.language));
      note_codes.push_back(name_of(code));
    }
  }

  Pipeline pipeline;
  RowPredictor one_row{pipeline.schema, pipeline.model};
  std::vector<std::string> notes;
  std::vector<std::string> note_codes;
  std::vector<RankedModel> ranking;
};

Model Model::load(const std::string& path) {
  return publicly([&] { return Model(std::make_shared<State>(load_model(path))); });
}

Model Model::from_bytes(std::string_view bytes) {
  return publicly([&] { return Model(std::make_shared<State>(read_model(bytes, "bytes"))); });
}

Model Model::train(const std::string& path, const Options& options) {
  return Model(run_call(options, [&](Call& call) {
    const TrainOptions parsed = call.train_options();
    const Table table = read_table(path, call.read_options(), call.notes);
    return std::make_shared<State>(train_without_scoring(table, parsed, call.notes), call);
  }));
}

Model Model::train(std::span<const double> rows, std::span<const double> targets,
                   const Options& options) {
  return Model(run_call(options, [&](Call& call) {
    require_usage(!rows.empty() && !targets.empty() && rows.size() % targets.size() == 0,
                  tr("{0:value|values} do not make {1:row|rows}", rows.size(), targets.size()));
    const size_t width = rows.size() / targets.size();
    TrainOptions parsed = call.train_options();
    require_usage(!parsed.columns.target, tr("there is no option {0}", quote("target")));
    parsed.columns.keep_all = true;
    parsed.columns.target = std::to_string(width + 1);
    Table table{.file = "rows", .rows = targets.size()};
    table.add_columns(std::vector<std::string>(width + 1), {}, {.missing = parsed.read.missing});
    for (size_t i = 0; i < rows.size(); ++i) table.columns[i % width].add(rows[i]);
    for (const double target : targets) table.columns[width].add(target);
    return std::make_shared<State>(train_without_scoring(table, parsed, call.notes), call);
  }));
}

Model Model::compare(const std::string& path, const Options& options) {
  return Model(run_call(options, [&](Call& call) {
    const Stopwatch clock;
    const CompareOptions parsed = parse_compare_options(call.options);
    const Table table = read_table(path, call.read_options(), call.notes);
    const Comparison found =
        workings::compare({.table = table, .options = parsed, .clock = clock}, call.notes);
    auto state = std::make_shared<State>(found.best.pipeline, call);
    for (Candidate candidate : found.ranking.candidates) {
      const std::string kind = candidate.options.extract("model").mapped();
      state->ranking.push_back(
          {kind, candidate.options, candidate.trial.score.mean, candidate.trial.score.spread});
    }
    return state;
  }));
}

void Model::save(const std::string& path) const {
  publicly([&] { save_model(state_->pipeline, path); });
}

std::vector<std::string> Model::inputs() const { return state_->pipeline.schema.input_names(); }

const std::vector<std::string>& Model::classes() const {
  return state_->pipeline.schema.target.classes;
}

bool Model::gives_probabilities() const { return state_->pipeline.gives_probabilities(); }

const std::vector<std::string>& Model::notes() const { return state_->notes; }

const std::vector<std::string>& Model::note_codes() const { return state_->note_codes; }

const std::vector<RankedModel>& Model::ranking() const { return state_->ranking; }

Prediction Model::predict(std::span<const double> row, std::span<float> probabilities) const {
  return publicly([&] {
    const Schema& schema = state_->pipeline.schema;
    require_size(schema.input_count(), row.size());
    Prediction prediction;
    const auto take = [&](double value, const Matrix& found) {
      copy_probabilities(found, probabilities);
      prediction = prediction_of(schema.target, value);
    };
    return state_->pipeline.decision.is_plain() && state_->one_row.predict(row, take)
               ? prediction
               : predict_rows(row, probabilities)[0];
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

std::vector<Prediction> Model::predict_file(const std::string& path, const Options& options) const {
  return run_call(options, [&](Call& call) {
    const Pipeline& pipeline = state_->pipeline;
    const PredictRequest request = call.request_for(pipeline);
    TableReader reader(path, call.read_options(pipeline.schema));
    std::vector<Prediction> predictions;
    workings::predict(request, reader, call.notes, [&](const Predictions& block) {
      for (const double value : block.values)
        predictions.push_back(prediction_of(pipeline.schema.target, value));
    });
    return predictions;
  });
}

std::map<std::string, double> Model::evaluate(const std::string& path,
                                              const Options& options) const {
  return run_call(options, [&](Call& call) {
    const Pipeline& pipeline = state_->pipeline;
    const PredictRequest request = call.request_for(pipeline);
    const Table table = read_table(path, call.read_options(pipeline.schema), call.notes);
    const Json object =
        evaluation_json(pipeline, table, workings::evaluate(request, table, call.notes));
    return object["metrics"].get<std::map<std::string, double>>();
  });
}

std::string Model::explain(std::span<const Field> row, WorksheetFormat format,
                           const Options& options) const {
  return run_call(options, [&](Call& call) {
    const Pipeline& pipeline = call.request_for(state_->pipeline).pipeline;
    require_size(pipeline.schema.input_count(), row.size());
    Table table = table_of_cells(pipeline, row);
    table.lines = {0};  // it is from no file
    return call.render(explain_row(pipeline, {table}, call.notes), format);
  });
}

std::string Model::explain(const std::string& path, size_t row, WorksheetFormat format,
                           const Options& options) const {
  return run_call(options, [&](Call& call) {
    const Pipeline& pipeline = state_->pipeline;
    const std::optional<std::string> target = call.request_for(pipeline).target;
    const Table table = read_table(path, call.read_options(pipeline.schema), call.notes);
    return call.render(
        explain_row(pipeline, {table, {numbered_row(table, row)}, target}, call.notes), format);
  });
}

std::string Model::explain_step(const std::string& path, size_t step, WorksheetFormat format,
                                const Options& options) const {
  return run_call(options, [&](Call& call) {
    const Pipeline& pipeline = call.request_for(state_->pipeline).pipeline;
    require_usage(step > 0, tr("--{0} counts from 1", "step"));
    call.options = replay_read_options(pipeline, call.options);
    const Table table = read_table(path, call.read_options(pipeline.schema), call.notes);
    return call.render(workings::explain_step(pipeline, {table, step}, call.notes), format);
  });
}

}  // namespace v1
}  // namespace workings
