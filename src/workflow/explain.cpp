#include "workflow/explain.h"

#include <cmath>

#include "base/strings.h"
#include "explain/all_families.h"
#include "explain/final_steps.h"
#include "features/levels.h"
#include "files/delimited.h"
#include "pipeline/members.h"
#include "pipeline/version.h"
#include "sheet/editing.h"
#include "workflow/contributions.h"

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
  if (target.link == Link::log && value < 0)
    throw Error(
        tr("the label {0} is negative, which this model's loss does not allow", quote(label)));
  if (std::abs(target.scaled(value)) <= std::numeric_limits<float>::max()) return value;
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
  return tr("{0}. Model: {1}, {2}.", subject, pipeline.kind->name, pipeline.model.describe());
}

Worksheet row_sheet(const Pipeline& pipeline, const Source& source, const RowRequest& request,
                    Notes& notes, Worksheet earlier) {
  const Table& table = request.table;
  std::vector<double> labels;
  for (const std::string& label : request.labels)
    labels.push_back(read_label(pipeline.schema.target, label));
  if (request.own_label) {
    const auto label = label_in_row(source, request.rows[0]);
    if (!label) throw error_at({table.file}, tr("this row has no label; give it one with --label"));
    labels = {read_label(pipeline.schema.target, *label)};
  }
  const Features features = encode(pipeline.schema, table, source.match, notes);
  const std::vector<double> offsets = trend_offsets(pipeline.schema, table, source.match);
  for (size_t r = 0; r < labels.size() && !offsets.empty(); ++r)
    labels[r] = pipeline.schema.target.without_trend(labels[r], offsets[request.rows[r]]);
  const EncodedRows encoded(features, offsets, &source.match);
  const Predictions predictions = predict_unfinished(pipeline, table, encoded, request.rows);
  const RowSubject subject{request, pipeline, source, features, predictions, labels};
  std::optional<Worksheet> learning;
  if (!labels.empty() || request.pretrain) {
    learning =
        pipeline.model.visit([&](const auto& model) { return learning_sheet(model, subject); });
    if (!learning)
      notes.emplace_back(NoteCode::training,
                         tr("the perceptron gets this row right, so it makes no update"));
  }
  Worksheet sheet = learning ? std::move(*learning) : pipeline.model.visit([&](const auto& model) {
    return prediction_sheet(model, subject, std::move(earlier));
  });
  if (!learning)
    add_final_steps(sheet, subject, pipeline.decision,
                    predict_rows(pipeline, table, encoded, request.rows));
  const bool wants_reasons = request.style.contributions && !learning && request.rows.size() == 1;
  if (const auto background =
          wants_reasons ? find_background(pipeline, table, source.match, notes) : std::nullopt) {
    Worksheet whole = reasons_sheet(pipeline, *background, source, request.rows[0]);
    append(whole, std::move(sheet), "");
    sheet = std::move(whole);
  }
  sheet.title = learning ? tr("Learning from one row") : tr("A prediction by hand");
  sheet.summary = with_model(describe_row(source, request.rows[0]), pipeline);
  return sheet;
}

}  // namespace

Worksheet explain_row(const Pipeline& pipeline, const RowRequest& request, Notes& notes,
                      Worksheet earlier) {
  const Source source{pipeline.schema, request.table,
                      match_columns(pipeline.schema, request.table, request.target)};
  Worksheet sheet = row_sheet(pipeline, source, request, notes, std::move(earlier));
  for (size_t m = 0; m < pipeline.members.size() && request.style.member_sheets; ++m)
    sheet.parts.push_back(explain_member(pipeline, request, m, 0));
  return sheet;
}

Worksheet explain_member(const Pipeline& ensemble, const RowRequest& request, size_t member,
                         size_t model) {
  require_usage(ensemble.is_ensemble(), tr("{0} needs an ensemble", "--member"));
  require_usage(member < ensemble.members.size(),
                tr("the ensemble has only {0:member|members}", ensemble.members.size()));
  const std::vector<Pipeline>& models = ensemble.members[member].models;
  require_usage(model < models.size(), tr("this member has only {0:model|models}", models.size()));
  const Pipeline& own = models[model];
  const Source whole{ensemble.schema, request.table,
                     match_columns(ensemble.schema, request.table, request.target)};
  const Table& table = request.table;
  RowRequest arithmetic = request;
  arithmetic.style.contributions = false;
  Notes repeated;
  Worksheet sheet = row_sheet(
      own, {own.schema, table, match_for_member(ensemble.schema, whole.match, own.schema, table)},
      arithmetic, repeated, {});
  sheet.title = tr("Member {0}: {1}", member + 1, own.kind->name);
  if (models.size() > 1)
    sheet.title = tr("{0}, model {1} of {2}", sheet.title, model + 1, models.size());
  return sheet;
}

Worksheet explain_step(const Pipeline& pipeline, const ReplayRequest& request, Notes& notes) {
  auto [sheet, subject, reproduced] = pipeline.model.visit(
      [&](const auto& model) { return replay_step(model, pipeline, request); });
  sheet.title = tr("Training step {0}", request.step);
  sheet.summary = with_model(subject, pipeline);
  if (!reproduced) {
    notes.emplace_back(
        NoteCode::reproducibility,
        tr("the training could not be reproduced: run again, it does not reach the "
           "saved weights. It ran on {0}, and this is {1}. The sheet shows the new run",
           pipeline.training->engine, engine_name()));
    sheet.summary = tr("{0} Note: {1}.", sheet.summary, notes.back().text);
  }
  return std::move(sheet);
}

bool is_for_update(const Option& option) {
  return std::ranges::count(name_list("optimizer", "lr", "l1", "l2", "epsilon-in-root", "seed"),
                            option.name) > 0;
}

TrainOptions parse_update_options(const Pipeline& pipeline, const OptionValues& values) {
  for (const auto& [name, value] : values) {
    require_usage(takes_option(*pipeline.kind, name),
                  tr("--model {0} does not take {1}", pipeline.kind->name, option_text(name)));
  }
  return parse_options(merged(values, {{"model", "mlp"}, {"optimizer", "sgd"}}));
}

OptionValues replay_read_options(const Pipeline& pipeline, const OptionValues& given) {
  OptionValues recorded = format_options(recorded_options(pipeline));
  std::erase_if(recorded, [](const auto& own) { return !is_for_reading(option_named(own.first)); });
  return given.empty() ? recorded : given;
}

Row numbered_row(const Table& table, size_t number) {
  if (number >= 1 && number <= table.rows) return static_cast<Row>(number - 1);
  throw error_at({table.file}, tr("there is no row {0}; the last is {1}", number, table.rows));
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
