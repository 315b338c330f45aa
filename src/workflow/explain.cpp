#include "explain/explain.h"

#include <cmath>

#include "base/strings.h"
#include "explain/clusters.h"
#include "explain/network/sheet.h"
#include "explain/perceptron.h"
#include "explain/svm/sheet.h"
#include "explain/trees/sheet.h"
#include "features/levels.h"
#include "files/delimited.h"
#include "pipeline/kinds.h"
#include "pipeline/version.h"

namespace workings {
namespace {

double read_label(const Target& target, const std::string& label) {
  if (target.task == Task::classification) {
    if (const auto index = LevelIndex(target.classes).find(label)) {
      return static_cast<double>(*index);
    }
    throw Error(tr("the label {0} is not a class of the model ({1})", quote(label),
                   quote_list(target.classes)));
  }
  const double value = parse_number(label).value_or(NAN);
  if (std::abs(target.scaling.apply(value)) <= std::numeric_limits<float>::max()) return value;
  throw Error(tr("the label {0} is not a number", quote(label)));
}

std::optional<std::string> label_in_row(const Source& source, Row row) {
  if (!source.match.target) return std::nullopt;
  const Column& column = source.table.columns[*source.match.target];
  const Target& target = source.schema.target;
  const bool is_missing = target.task == Task::classification
                              ? LevelMatcher(target).level_of(column, row) == target.classes.size()
                              : column.is_missing(row);
  return is_missing ? std::nullopt : std::optional(column.text(row));
}

bool is_typed(const Table& table) { return !table.lines.empty() && table.lines[0] == 0; }

Text describe_row(const Source& source, Row row) {
  if (is_typed(source.table)) return tr("Inputs typed by hand");
  const std::string file = source.table.file.substr(source.table.file.rfind('/') + 1);
  const Text where = tr("Row {0} of {1}", row + 1, file);
  const auto label = label_in_row(source, row);
  return label ? tr("{0}, labelled {1}", where, quote(*label)) : where;
}

Text with_model(const Text& subject, const Pipeline& pipeline) {
  return tr("{0}. Model: {1}, {2}.", subject, name_of(pipeline.kind), describe_model(pipeline));
}

Worksheet prediction_sheet(const Pipeline& pipeline, const Source& source, const Features& features,
                           const RowRequest& request, Worksheet earlier) {
  if (const auto* svm = dynamic_cast<const Svm*>(pipeline.model.get())) {
    const Predictions answers = predict_rows(pipeline, source.table, features, request.rows);
    return svm_sheet({source, features, request.rows, *svm}, answers, request.style,
                     std::move(earlier));
  }
  if (const auto* centres = dynamic_cast<const Centroids*>(pipeline.model.get())) {
    predict_rows(pipeline, source.table, features, request.rows);  // names a row that overflows
    return nearest_centroid_sheet(source, features, request.rows, *centres);
  }
  if (const auto* trees = dynamic_cast<const TreeEnsemble*>(pipeline.model.get())) {
    if (request.rows.size() > 1) throw Error(tr("trees are shown for one input at a time"));
    const Predictions answers = predict_rows(pipeline, source.table, features, request.rows);
    return trees_sheet(source, record_decision_paths(*trees, features, request.rows[0]), answers,
                       std::move(earlier));
  }
  return network_sheet(source, record_prediction(pipeline, source.table, features, request.rows),
                       request.style);
}

// Empty for a perceptron that has nothing to learn from the row.
std::optional<Worksheet> learning_sheet(const Pipeline& pipeline, const Source& source,
                                        const Features& features, const RowRequest& request,
                                        const std::vector<double>& labels) {
  predict_rows(pipeline, source.table, features, request.rows);  // names a row that overflows
  if (request.pretrain)
    return pretraining_sheet(
        source, record_pretraining(pipeline, features, request.rows, request.update, request.seed));
  if (is_network(pipeline.kind)) {
    return network_sheet(source,
                         record_learning(pipeline, features, request.rows, labels, request.update,
                                         request.seed, request.memory),
                         request.style);
  }
  if (pipeline.kind != ModelKind::perceptron) {
    throw UsageError(tr("this kind of model does not learn from one row at a time"));
  }
  Examples examples{features, Task::classification, pipeline.model->outputs(),
                    std::vector<double>(row_count(features))};
  for (size_t r = 0; r < labels.size(); ++r) examples.targets[request.rows[r]] = labels[r];
  PerceptronSettings settings{.max_epochs = 1,
                              .shuffle = false,
                              .start = &dynamic_cast<const LinearModel&>(*pipeline.model),
                              .watch_every_row = labels.size() > 1};
  settings.rate = request.update.rate.value_or(settings.rate);
  const PerceptronFit fit =
      fit_perceptron(examples, request.rows, settings, {}, {0, labels.size()});
  if (fit.watched.empty()) return std::nullopt;
  return perceptron_sheet(source, examples, request.rows, fit, settings.watch_every_row);
}

struct Replayed {
  Worksheet sheet;
  Text subject;
  bool reproduced = true;
};

Replayed replay(const Pipeline& pipeline, const ReplayRequest& request) {
  const auto source = [&] {
    const auto target = recorded_options(pipeline).columns.target;
    return Source{pipeline.schema, request.table,
                  match_columns(pipeline.schema, request.table, target)};
  };
  if (is_network(pipeline.kind)) {
    const NetworkRun run = record_step(pipeline, request);
    return {network_sheet(source(), run, {}),
            tr("A batch of {0:row|rows} in epoch {1}, with the optimizer {2}; the saved weights "
               "are from step {3}",
               run.rows.size(), run.epoch, name_of(run.rule->optimizer), pipeline.training->step),
            run.reproduced};
  }
  if (pipeline.kind == ModelKind::logistic || pipeline.kind == ModelKind::linear ||
      pipeline.kind == ModelKind::boost) {
    throw UsageError(tr("this kind of model has no steps to replay; --row explains a prediction"));
  }
  const TrainingSet set = training_set_again(pipeline, request);
  const std::string saved = pipeline.model->weights_hash();
  if (pipeline.kind == ModelKind::perceptron) {
    const PerceptronFit fit = replay_perceptron(pipeline, set, request);
    return {perceptron_sheet(source(), set.examples, set.rows.train, fit),
            tr("One of {0:update|updates}", fit.updates), fit.model.weights_hash() == saved};
  }
  if (pipeline.kind == ModelKind::kmeans) {
    const KmeansFit fit = replay_kmeans(pipeline, set, request);
    return {iterations_sheet(source(), set, fit, request.step),
            tr("One of {0:iteration|iterations}", fit.iterations),
            fit.model.weights_hash() == saved};
  }
  if (has_trees(pipeline.kind)) {
    const SplitReplay found = replay_split(pipeline, set, request);
    return {split_sheet(source(), set.examples, found),
            tr("One of {0:split|splits}, in tree {1}", pipeline.training->step, found.tree + 1),
            found.model.weights_hash() == saved};
  }
  const SolverReplay solver = replay_solver(pipeline, set, request);
  return {solver_sheet(source(), set, solver),
          tr("One of the solver's {0:iteration|iterations}", pipeline.training->step),
          solver.fit.model->weights_hash() == saved};
}

}  // namespace

Worksheet explain_row(const Pipeline& pipeline, const RowRequest& request, Notes& notes,
                      Worksheet earlier) {
  const Table& table = request.table;
  const Source source{pipeline.schema, table,
                      match_columns(pipeline.schema, table, request.target)};
  std::vector<double> labels;
  for (const std::string& label : request.labels)
    labels.push_back(read_label(pipeline.schema.target, label));
  if (request.own_label) {
    const auto label = label_in_row(source, request.rows[0]);
    if (!label) throw error_at({table.file}, tr("this row has no label; give it one with --label"));
    labels = {read_label(pipeline.schema.target, *label)};
  }
  const Features features = encode(pipeline.schema, table, source.match, notes);
  std::optional<Worksheet> learning;
  if (!labels.empty() || request.pretrain) {
    learning = learning_sheet(pipeline, source, features, request, labels);
    if (!learning) notes.push_back(tr("the perceptron gets this row right, so it makes no update"));
  }
  Worksheet sheet = learning
                        ? std::move(*learning)
                        : prediction_sheet(pipeline, source, features, request, std::move(earlier));
  sheet.title = learning ? tr("Learning from one row") : tr("A prediction by hand");
  sheet.summary = with_model(describe_row(source, request.rows[0]), pipeline);
  return sheet;
}

Worksheet explain_step(const Pipeline& pipeline, const ReplayRequest& request, Notes& notes) {
  auto [sheet, subject, reproduced] = replay(pipeline, request);
  sheet.title = tr("Training step {0}", request.step);
  sheet.summary = with_model(subject, pipeline);
  if (!reproduced) {
    notes.push_back(
        tr("the training could not be reproduced: run again, it does not reach the "
           "saved weights. It ran on {0}, and this is {1}. The sheet shows the new run",
           pipeline.training->engine, engine_name()));
    sheet.summary = tr("{0} Note: {1}.", sheet.summary, notes.back());
  }
  return std::move(sheet);
}

Table typed_input(const Schema& schema, const std::vector<std::string>& rows,
                  const std::string& name) {
  Table table = read_typed_rows(rows, name, false, schema.missing);
  const size_t wanted = schema.input_count();
  if (table.columns.size() == wanted) return table;
  const Text counts = tr("expected {0:value|values}, but found {1}", wanted, table.columns.size());
  throw error_at({name}, schema.numbered ? counts
                                         : tr("{0}. The inputs are {1}", counts,
                                              quote_list(schema.input_names(), 30)));
}

}  // namespace workings
