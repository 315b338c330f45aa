#include "data/target.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "data/levels.h"
#include "data/limits.h"

namespace workings {
namespace {

constexpr size_t most_guessed_classes = 30;

std::vector<std::string> find_classes(const Table& table, size_t column) {
  const Column& labels = table.columns[column];
  std::vector<std::string> classes;
  std::set<double> values;
  for (const auto& [label, count] : labels.count_texts(all_rows(table.rows))) {
    // 1 and 1.0 are one class.
    const CellValue value = read_cell(label);
    if (value.kind != CellKind::number || values.insert(value.number).second)
      classes.push_back(label);
  }
  sort_levels(classes);

  const size_t labelled = table.rows - labels.count_missing();
  const bool all_differ = classes.size() == labelled && labelled > 2;
  if (all_differ || (labelled >= 50 && classes.size() > labelled / 2)) {
    throw error_at({table.file},
                   tr("the target {0} has {1} different values in {2} rows: it is an identifier or "
                      "a measurement, not a class. Choose another --target, or --task regression",
                      table.title(column), classes.size(), labelled));
  }
  if (classes.size() > limits::classes) {
    throw error_at({table.file}, tr("the target {0} has {1} classes, and the limit is {2}",
                                    table.title(column), classes.size(), limits::classes));
  }
  if (classes.size() < 2) {
    throw error_at({table.file}, tr("the target {0} is {1} in every row: there is nothing to learn",
                                    table.title(column), quote(classes[0])));
  }
  return classes;
}

}  // namespace

Task guess_task(const Table& table, const Column& column) {
  if (table.has_images() || column.is_text()) return Task::classification;
  std::set<double> distinct;
  for (size_t row = 0; row < column.rows(); ++row) {
    if (column.value(row).kind == CellKind::number) distinct.insert(column.number(row));
    if (distinct.size() > most_guessed_classes) return Task::regression;
  }
  const bool whole = std::ranges::all_of(distinct, [](double x) { return x == std::floor(x); });
  const bool repeats = column.count(CellKind::number) >= 2 * distinct.size();
  return distinct.size() <= 2 || (whole && repeats) ? Task::classification : Task::regression;
}

Target describe_target(const Table& table, size_t column, std::optional<Task> task, Notes& notes) {
  const Column& cells = table.columns[column];
  if (cells.count_missing() == table.rows) {
    throw error_at({table.file}, tr("the target {0} is empty in every row", table.title(column)));
  }
  if (cells.has_dates() && task != Task::classification) {
    throw error_at({table.file},
                   tr("the target {0} holds dates. Choose another --target, or --task "
                      "classification",
                      table.title(column)));
  }
  Target target{.name = cells.name(), .task = task ? *task : guess_task(table, cells)};
  if (target.task == Task::regression) return target;
  if (!task && !cells.is_text()) {
    table.require_amounts(column, tr("Correct the cell, or pass --task classification"));
  }
  target.classes = find_classes(table, column);
  note_near_duplicates(target.classes, table.title(column), notes);
  if (!task) note_amounts(target.classes, table.title(column), notes);
  if (!task && !cells.is_text() && target.classes.size() > 2 && !table.has_images()) {
    notes.push_back(
        tr("the target holds {0} different whole numbers, taken as classes. If they "
           "are amounts, pass --task regression",
           target.classes.size()));
  }
  return target;
}

void fit_target(Target& target, const std::vector<double>& values, const Rows& rows, bool scaled) {
  if (target.task == Task::regression) {
    Moments moments;
    for (const Row row : rows) moments.add(values[row]);
    if (scaled) target.scaling = moments.scaling(Scale::zscore);
    target.baseline = moments.mean();
    return;
  }
  std::vector<size_t> counts(target.classes.size());
  for (const Row row : rows) ++counts[static_cast<size_t>(values[row])];
  target.baseline = std::ranges::max_element(counts) - counts.begin();
}

Targets read_targets(const Target& target, const Table& table, size_t column, Notes& notes) {
  const Column& cells = table.columns[column];
  if (target.task == Task::regression) {
    table.require_amounts(column, tr("Correct the cell, or leave it empty"));
  }
  Targets targets{std::vector<double>(table.rows)};
  LevelMatcher classes(target.classes);
  for (Row row = 0; row < table.rows; ++row) {
    if (target.task == Task::regression) {
      if (std::isnan(cells.number(row))) continue;
      targets.values[row] = cells.number(row);
    } else {
      const std::optional<size_t> index = classes.level_of(cells, row);
      if (index == target.classes.size()) continue;
      targets.values[row] = index ? static_cast<double>(*index) : unknown_class;
    }
    targets.labelled.push_back(row);
  }
  classes.note_likenesses(table.file, table.title(column), notes);
  if (targets.labelled.empty()) {
    throw error_at({table.file}, tr("the target {0} is empty in every row", table.title(column)));
  }
  const size_t unknown_rows = classes.unknown().rows;
  const Text strangers = quote_list(classes.unknown().examples);
  if (unknown_rows == targets.labelled.size()) {
    throw error_at({table.file}, tr("none of its labels ({0}) is a class of the model ({1})",
                                    strangers, quote_list(target.classes)));
  }
  if (unknown_rows > 0) {
    notes.push_back(tr("{0}: counted {1:row|rows} as wrong, for a label that the model lacks: {2}",
                       table.file, unknown_rows, strangers));
  }
  if (targets.labelled.size() < table.rows) {
    notes.push_back(tr("{0}: skipped {1:row|rows} with no target", table.file,
                       table.rows - targets.labelled.size()));
  }
  return targets;
}

}  // namespace workings
