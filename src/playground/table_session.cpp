#include "playground/table_session.h"

#include "base/strings.h"
#include "containers/open.h"
#include "formats/model_file.h"
#include "render/page.h"
#include "render/render.h"
#include "workflow/columns.h"
#include "workflow/explain.h"
#include "workflow/prediction_columns.h"
#include "workflow/ranking.h"
#include "workflow/reading.h"
#include "workflow/report.h"
#include "workflow/summary.h"

namespace workings {
namespace {

constexpr size_t rows_shown = 50;
constexpr size_t columns_shown = 40;

ReadOptions with_containers(const OptionValues& values) {
  ReadOptions options = parse_read_options(values);
  options.open_container = open_container;
  return options;
}

Json facts_json(const Facts& facts) {
  Json list = Json::array();
  for (const auto& [label, text] : facts) list.push_back(words(std::vector{label, text}));
  return list;
}

Json rows_json(const Listing& listing) {
  Json rows = Json::array();
  for (const std::vector<Text>& row : listing.rows) rows.push_back(words(row));
  return rows;
}

Listing first_rows(const Table& table) {
  Listing listing{std::vector<std::vector<Text>>(1 + std::min(table.rows, rows_shown))};
  for (size_t c = 0; c < std::min(table.columns.size(), columns_shown); ++c) {
    listing.rows[0].emplace_back(table.columns[c].name());
    for (size_t r = 1; r < listing.rows.size(); ++r)
      listing.rows[r].emplace_back(shortened(table.columns[c].text(r - 1), 40));
  }
  return listing;
}

// The columns that the model does not read tell whose row it is.
std::vector<std::string> identifying_columns(const Schema& schema, const Table& table) {
  const ColumnMatch match = match_columns(schema, table, std::nullopt);
  std::vector<std::string> names;
  for (size_t c = 0; c < table.columns.size(); ++c) {
    if (std::ranges::count(match.inputs, c) == 0 && !table.is_spare(c))
      names.push_back(table.columns[c].name());
  }
  return names;
}

}  // namespace

Reply TableSession::read(const std::string& path, const OptionValues& values, Notes& notes) {
  comparison_.reset();
  request_.reset();
  predicted_.reset();
  table_ = {};
  table_ = read_table(path, with_containers(values), notes);
  const std::vector<ColumnReport> columns = describe_columns(table_);
  Json left_out = Json::array();
  for (const ColumnReport& column : columns) left_out.push_back(column.left_out.has_value());
  return {{{"description", words(describe_table(table_))},
           {"rows", table_.rows},
           {"names", table_.names()},
           {"leftOut", left_out},
           {"columns", rows_json(column_listing(columns))},
           {"firstRows", rows_json(first_rows(table_))}}};
}

Reply TableSession::plan(const OptionValues& values, Notes& notes) const {
  const TrainOptions options =
      candidate_options({{"model", "boost"}}, parse_compare_options(values).common);
  const Schema schema = make_training_set(table_, options, nullptr, notes).schema;
  return {{{"target", schema.target.name},
           {"facts", facts_json({{tr("Target"), describe_target(schema.target)},
                                 {tr("Inputs"), describe_inputs(schema)}})}}};
}

Reply TableSession::compare(const OptionValues& values, const ProgressListener& listener,
                            Notes& notes) {
  comparison_.reset();
  predicted_.reset();
  const CompareRequest& request = request_.emplace(
      CompareRequest{table_, parse_compare_options(values), nullptr, Stopwatch(), listener, true});
  const Comparison& comparison = comparison_.emplace(workings::compare(request, notes));
  Reply reply{{{"wasStopped", comparison.best.interrupted},
               {"ranking", rows_json(ranking_listing(comparison.ranking))}}};
  if (comparison.best.interrupted) return reply;
  reply.json["winner"] = facts_json(winner_facts(comparison));
  reply.json["facts"] = facts_json(comparison_facts(request, comparison));
  reply.json["verdict"] = words(ranking_verdict(comparison.ranking));
  return reply;
}

Reply TableSession::train(const OptionValues& values, Notes& notes) const {
  const TrainRequest request{.data = table_, .options = parse_options(values)};
  const TrainResult result = workings::train(request, notes);
  return {training_json(request, result), write_model(result.pipeline, ModelFormat::safetensors)};
}

Reply TableSession::report(Language language, Notes& notes) const {
  return {.bytes = report_html(make_report(request_.value(), comparison_.value(), notes).report,
                               language)};
}

Reply TableSession::model_file() const {
  return {.bytes = write_model(pipeline(), ModelFormat::safetensors)};
}

Reply TableSession::predict(const std::string& path, const OptionValues& values, Notes& notes) {
  const Pipeline& model = pipeline();
  const ReadOptions read = read_options_for(model.schema, with_containers(values));
  predicted_.reset();
  Table table = read_table(path, read);
  PredictRequest request{.pipeline = model, .ids = identifying_columns(model.schema, table)};
  if (model.intervals) request.interval = 0.9;
  const PredictionColumns columns(
      model, model.gives_probabilities() ? Extras::probabilities : Extras::none, "prediction");
  // Without a byte order mark, Excel would not read the file as UTF-8.
  Reply reply{{{"rows", table.rows},
               {"extras", model.intervals               ? "intervals"
                          : model.gives_probabilities() ? "probabilities"
                                                        : ""}},
              "\xEF\xBB\xBF"};
  Listing first;
  TableReader reader(path, keeping_spelling(request, read));
  workings::predict(request, reader, notes, [&](const PredictedBlock& block) {
    const bool is_first = first.rows.empty();
    reply.bytes += columns.csv(block, is_first, ',', false);
    if (is_first) first = columns.listing(block, rows_shown);
  });
  reply.json["firstRows"] = rows_json(first);
  predicted_ = std::move(table);
  return reply;
}

Worksheet TableSession::explain(size_t row, bool is_predicted, Notes& notes) const {
  const Table& table = is_predicted ? predicted_.value() : table_;
  return explain_row(pipeline(), {.table = table, .rows = {numbered_row(table, row)}}, notes);
}

}  // namespace workings
