#include "explain/explain.h"

#include <cmath>

#include "base/strings.h"
#include "data/delimited.h"
#include "data/levels.h"
#include "explain/network/sheet.h"
#include "pipeline/fit.h"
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
  return column.is_missing(row) ? std::nullopt : std::optional(column.text(row));
}

bool is_typed(const Table& table) { return table.lines == std::vector<uint32_t>{0}; }

Text describe_row(const Source& source, Row row) {
  if (is_typed(source.table)) return tr("Inputs typed by hand");
  const std::string file = source.table.file.substr(source.table.file.rfind('/') + 1);
  const Text where = tr("Row {0} of {1}", row + 1, file);
  const auto label = label_in_row(source, row);
  return label ? tr("{0}, labelled {1}", where, quote(*label)) : where;
}

Text with_model(const Text& subject, const Pipeline& pipeline) {
  return tr("{0}. Network: {1}.", subject, describe_model(*pipeline.model));
}

}  // namespace

Worksheet explain_row(const Pipeline& pipeline, const RowRequest& request, Notes& notes) {
  const Table& table = request.table;
  const Source source{pipeline.schema, table,
                      match_columns(pipeline.schema, table, request.target)};
  const auto label = request.own_label ? label_in_row(source, request.row) : request.label;
  if (request.own_label && !label) {
    throw error_at({table.file}, tr("this row has no label; give it one with --label"));
  }
  Features features = encode(pipeline.schema, table, source.match, notes);
  NetworkRun run = record_prediction(pipeline, table, features, request.row);
  if (label) {
    run = record_learning(pipeline, std::move(features), request.row,
                          read_label(pipeline.schema.target, *label), request.update);
  }
  Worksheet sheet = network_sheet(source, run, request.style);
  sheet.title = label ? tr("Learning from one row") : tr("A prediction by hand");
  sheet.summary = with_model(describe_row(source, request.row), pipeline);
  return sheet;
}

Worksheet explain_step(const Pipeline& pipeline, const ReplayRequest& request, Notes& notes) {
  const NetworkRun run = record_step(pipeline, request);
  const auto target = recorded_options(pipeline).columns.target;
  Worksheet sheet = network_sheet(
      {pipeline.schema, request.table, match_columns(pipeline.schema, request.table, target)}, run,
      {});
  sheet.title = tr("Training step {0}", run.step);
  sheet.summary = with_model(
      tr("A batch of {0:row|rows} in epoch {1}, with the optimizer {2}; the saved weights are from "
         "step {3}",
         run.rows.size(), run.epoch, name_of(run.rule->optimizer), pipeline.training->step),
      pipeline);
  if (!run.reproduced) {
    notes.push_back(
        tr("the training could not be reproduced: run again, it does not reach the "
           "saved weights. It ran on {0}, and this is {1}. The sheet shows the new run",
           pipeline.training->engine, engine_name()));
    sheet.summary = tr("{0} Note: {1}.", sheet.summary, notes.back());
  }
  return sheet;
}

Table typed_input(const Schema& schema, const std::string& text, const std::string& name) {
  Table table = read_typed_row(text, name);
  std::vector<std::string> names;
  for (const InputColumn& input : schema.inputs) names.push_back(input.name);
  const size_t wanted = schema.numbered ? schema.numbered->width : names.size();
  if (table.columns.size() == wanted) return table;
  const Text counts = tr("expected {0:value|values}, but found {1}", wanted, table.columns.size());
  throw error_at({name}, names.empty()
                             ? counts
                             : tr("{0}. The inputs are {1}", counts, quote_list(names, 30)));
}

}  // namespace workings
