#include "summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "base/text_table.h"

namespace workings::cli {
namespace {

using Lines = std::vector<std::vector<std::string>>;

constexpr size_t most_classes_in_matrix = 12;

std::string amount(double value) {
  const double size = std::abs(value);
  return size >= 1000 && size < 1e12 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

Text describe_format(const Table& table) {
  if (table.format == TableFormat::libsvm) return "LIBSVM";
  if (table.format == TableFormat::idx) return "IDX";
  if (table.format == TableFormat::npy) return "NumPy";
  if (table.format == TableFormat::arff || table.format == TableFormat::json)
    return tr("{0:column|columns} in {1}", table.columns.size(),
              table.format == TableFormat::arff ? "ARFF" : "JSON");
  const Text header = table.has_header ? tr("with a header") : tr("no header");
  if (table.is_workbook())
    return tr("{0:column|columns} on the tab {1}, {2}", table.columns.size(), quote(table.sheet),
              header);
  const Text format = tr("{0:column|columns} split at {1}, {2}", table.columns.size(),
                         table.delimiter_name(), header);
  const auto has_commas = [](const Column& column) {
    return column.notation().decimal == Decimal::comma;
  };
  return std::ranges::any_of(table.columns, has_commas) ? tr("{0}, decimal commas", format)
                                                        : format;
}

std::vector<std::vector<size_t>> confusion_matrix(const ClassMetrics& metrics, size_t classes) {
  std::vector matrix(classes, std::vector<size_t>(classes));
  for (const auto& [cell, count] : metrics.confusion) matrix[cell.first][cell.second] = count;
  return matrix;
}

Lines confusion_grid(const ClassMetrics& metrics, const Target& target, const Console& console) {
  const size_t classes = target.classes.size();
  const auto matrix = confusion_matrix(metrics, classes);
  Lines grid{{console.say(tr("true ↓  predicted →"))}};
  for (size_t row = 0; row < classes; ++row) {
    grid[0].push_back(shortened(target.classes[row], std::max<size_t>(5, 60 / classes)));
    grid.push_back({shortened(target.classes[row], 24)});
    for (const size_t count : matrix[row])
      grid.back().push_back(count > 0 ? std::to_string(count) : "·");
  }
  return grid;
}

Lines commonest_mistakes(const ClassMetrics& metrics, const Target& target,
                         const Console& console) {
  std::vector<std::pair<std::pair<size_t, size_t>, size_t>> cells(metrics.confusion.begin(),
                                                                  metrics.confusion.end());
  std::erase_if(cells, [](const auto& cell) { return cell.first.first == cell.first.second; });
  if (cells.empty()) return {};
  std::ranges::stable_sort(cells, std::greater{}, [](const auto& cell) { return cell.second; });
  cells.resize(std::min<size_t>(cells.size(), 8));
  Lines grid{{console.say(tr("commonest mistakes: true → predicted")), console.say(tr("rows"))}};
  for (const auto& [cell, count] : cells) {
    grid.push_back({shortened(target.classes[cell.first], 30) + " → " +
                        shortened(target.classes[cell.second], 30),
                    std::to_string(count)});
  }
  return grid;
}

Lines residual_grid(const RegressionMetrics& metrics, const Console& console) {
  Lines grid{{console.say(tr("percentile"))}, {console.say(tr("true − predicted"))}};
  for (size_t q = 0; q < metrics.residuals.size(); ++q) {
    grid[0].push_back(fmt::format("{:g}", 100 * RegressionMetrics::quantiles[q]));
    grid[1].push_back(amount(metrics.residuals[q]));
  }
  return grid;
}

// Clusters run down, since there may be many.
Lines cluster_grid(const ClusterMetrics& metrics, const Console& console) {
  Lines grid{{console.say(tr("cluster")), console.say(tr("rows"))}};
  for (const size_t size : metrics.sizes)
    grid.push_back({std::to_string(grid.size()), std::to_string(size)});
  const size_t labels = metrics.sizes_by_label.size();
  if (labels > most_classes_in_matrix) return grid;
  for (const auto& [label, sizes] : metrics.sizes_by_label) {
    grid[0].push_back(shortened(label, std::max<size_t>(5, 60 / labels)));
    for (size_t c = 0; c < sizes.size(); ++c)
      grid[c + 1].push_back(sizes[c] > 0 ? std::to_string(sizes[c]) : "·");
  }
  return grid;
}

}  // namespace

std::string facts_text(const Facts& facts, const Console& console) {
  Lines grid;
  for (const auto& [label, words] : facts) grid.push_back({console.say(label), console.say(words)});
  return text_table(grid, "l");
}

Text describe_table(const Table& table) {
  return tr("{0}: {1:row|rows}; {2}", table.file, table.rows, describe_format(table));
}

Text describe_target(const Target& target) {
  if (target.task == Task::clustering) return tr("none; {0} clusters", target.classes.size());
  Text task = target.task == Task::regression
                  ? tr("regression")
                  : tr("{0} classes ({1})", target.classes.size(), quote_list(target.classes, 5));
  if (target.name.empty()) return task;
  // Without a header, a column's name is its number.
  const bool numbered = target.name.find_first_not_of("0123456789") == std::string::npos;
  return tr("{0}: {1}", numbered ? tr("column {0}", target.name) : target.name, task);
}

Text describe_inputs(const Schema& schema) {
  const Text features = tr("{0:feature|features}", schema.width());
  if (schema.numbered) return tr("{0}, by position", features);
  const size_t numeric = std::ranges::count(schema.inputs, ColumnType::numeric, &InputColumn::type);
  return tr("{0}, from {1} numeric and {2} categorical columns", features, numeric,
            schema.inputs.size() - numeric);
}

Facts describe_score(const Metrics& metrics, const Pipeline& pipeline, const Text& rows) {
  const Target& target = pipeline.schema.target;
  Facts facts;
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) {
    facts.emplace_back(tr("Score"), tr("accuracy {0} on {1}", percent(classes->accuracy), rows));
    if (pipeline.training && pipeline.training->options.contains("class-weight")) {
      facts.emplace_back(
          tr("Balanced"),
          tr("{0} with each class counting the same, as --class-weight asks; guessing gets {1}",
             percent(classes->balanced_accuracy),
             percent(1 / static_cast<double>(target.classes.size()))));
    }
    if (classes->baseline_accuracy && target.baseline) {
      facts.emplace_back(tr("Baseline"), tr("accuracy {0}, by always answering {1}",
                                            percent(*classes->baseline_accuracy),
                                            quote(spell_prediction(target, *target.baseline))));
    }
    return facts;
  }
  if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures)) {
    facts.emplace_back(tr("Score"), tr("inertia {0} on {1}", amount(clusters->inertia),
                                       tr("{0:row|rows}", metrics.rows)));
    if (!clusters->adjusted_rand) return facts;
    facts.emplace_back(tr("Agreement"), tr("adjusted Rand index {0} with the labels; 0 is chance",
                                           fmt::format("{:.3f}", *clusters->adjusted_rand)));
    return facts;
  }
  const auto& values = std::get<RegressionMetrics>(metrics.figures);
  const std::string r2 = values.r2 > -10 ? fmt::format("{:.3f}", values.r2) : amount(values.r2);
  facts.emplace_back(tr("Score"), tr("R² {0}, RMSE {1}, MAE {2} on {3}", r2, amount(values.rmse),
                                     amount(values.mae), rows));
  if (values.baseline_rmse && target.baseline) {
    facts.emplace_back(tr("Baseline"), tr("RMSE {0}, by always answering the mean, {1}",
                                          amount(*values.baseline_rmse), amount(*target.baseline)));
  }
  return facts;
}

std::string errors_text(const Metrics& metrics, const Target& target, const Console& console) {
  Lines grid;
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) {
    grid = target.classes.size() <= most_classes_in_matrix
               ? confusion_grid(*classes, target, console)
               : commonest_mistakes(*classes, target, console);
  } else if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures)) {
    grid = cluster_grid(*clusters, console);
  } else {
    grid = residual_grid(std::get<RegressionMetrics>(metrics.figures), console);
  }
  return text_table(grid, "lr", "  ");
}

Json pipeline_json(const Pipeline& pipeline) {
  const Target& target = pipeline.schema.target;
  Json object{{"model", name_of(pipeline.kind)},
              {"task", name_of(target.task)},
              {"target", target.name},
              {"features", pipeline.schema.width()}};
  if (target.task != Task::regression) object["classes"] = target.classes;
  return object;
}

void add_metrics_json(const Metrics& metrics, const Target& target, Json& object) {
  constexpr size_t most_classes_in_json = 1000;
  object["scored_rows"] = metrics.rows;
  if (const auto* classes = std::get_if<ClassMetrics>(&metrics.figures)) {
    object["metrics"] = {{"accuracy", classes->accuracy},
                         {"balanced_accuracy", classes->balanced_accuracy}};
    if (classes->log_loss) object["metrics"]["log_loss"] = *classes->log_loss;
    if (classes->baseline_accuracy) object["baseline"]["accuracy"] = *classes->baseline_accuracy;
    if (target.classes.size() <= most_classes_in_json) {
      object["confusion"] = confusion_matrix(*classes, target.classes.size());
    }
    return;
  }
  if (const auto* clusters = std::get_if<ClusterMetrics>(&metrics.figures)) {
    object["metrics"] = {{"inertia", clusters->inertia}};
    if (clusters->adjusted_rand) object["metrics"]["adjusted_rand"] = *clusters->adjusted_rand;
    object["sizes"] = clusters->sizes;
    return;
  }
  const auto& values = std::get<RegressionMetrics>(metrics.figures);
  object["metrics"] = {{"r2", values.r2}, {"rmse", values.rmse}, {"mae", values.mae}};
  if (values.baseline_rmse) object["baseline"]["rmse"] = *values.baseline_rmse;
  object["residuals"] = {{"quantiles", RegressionMetrics::quantiles}, {"values", values.residuals}};
}

}  // namespace workings::cli
