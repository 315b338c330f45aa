#include "features/target.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "features/levels.h"
#include "features/outliers.h"
#include "features/task.h"
#include "table/limits.h"
#include "table/units.h"

namespace workings {
namespace {

// 1 and 1.0 are one class, since programs write whole numbers in both ways. Among words, codes or
// fractions, 250.0 and 250.00 are two labels.
void merge_spellings_of_whole_numbers(std::vector<std::string>& classes) {
  const auto is_plain = [](const std::string& label) {
    const CellValue value = read_cell(label);
    return value.kind == CellKind::number && value.number == std::floor(value.number) &&
           !is_code(label);
  };
  if (!std::ranges::all_of(classes, is_plain)) return;
  std::set<double> seen;
  for (const std::string& label : std::exchange(classes, {})) {
    if (seen.insert(read_cell(label).number).second) classes.push_back(label);
  }
}

std::vector<std::string> find_classes(const Table& table, size_t column,
                                      const LevelCounts& labels) {
  std::vector<std::string> classes;
  size_t labelled = 0;
  for (const auto& [label, count] : labels.counts) {
    classes.push_back(label);
    labelled += count;
  }
  merge_spellings_of_whole_numbers(classes);
  sort_levels(classes);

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

void note_na_labels(const Table& table, size_t column, const LevelCounts& labels, Notes& notes) {
  const Column& cells = table.columns[column];
  if (!cells.is_text() || labels.na_needs_quotes) return;
  for (const auto& [na, count] : cells.count_na_words(all_rows(table.rows))) {
    notes.emplace_back(
        NoteCode::target,
        labels.counts.contains(na)
            ? tr("{0} is taken as a class; if it means that the target is missing, name it in "
                 "--missing",
                 quote(na))
            : tr("{0} is taken as a missing target; if it is a class, pass --missing \"\"",
                 quote(na)));
  }
}

}  // namespace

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
  const TaskGuess guess = task ? TaskGuess{*task} : guess_task(table, column);
  Target target{.name = cells.name(), .task = guess.task};
  if (!guess.reason.empty()) notes.emplace_back(NoteCode::target, guess.reason);
  if (target.task == Task::regression && cells.notation().unit == time_unit)
    notes.emplace_back(NoteCode::column_type, tr("{0} holds {1}, which the model counts in days",
                                                 table.title(column), describe_unit(time_unit)));
  if (target.task == Task::regression) return target;
  if (!task && !cells.is_categorical()) {
    table.require_numeric(column, tr("Correct the cell, or pass --task classification"));
  }
  const LevelCounts labels = count_levels(cells, all_rows(table.rows), ColumnRole::target);
  target.classes = find_classes(table, column, labels);
  target.na_needs_quotes = labels.na_needs_quotes;
  note_na_labels(table, column, labels, notes);
  note_near_duplicates(target.classes, table.title(column), notes);
  if (!task && cells.notation().unit.empty())
    note_numeric_levels(target.classes, table.title(column), notes);
  return target;
}

size_t positive_class(const Target& target, const std::optional<std::string>& label,
                      const std::vector<double>& values, const Rows& rows) {
  const bool is_binary = target.task == Task::classification && target.classes.size() == 2;
  if (!label) {
    const size_t second = std::ranges::count_if(rows, [&](Row row) { return values[row] == 1; });
    return is_binary && 2 * second > rows.size() ? 0 : 1;
  }
  require_usage(is_binary, tr("{0} needs a target with two classes", "--positive"));
  if (const auto index = LevelIndex(target.classes).find(*label)) return *index;
  throw UsageError(tr("the label {0} is not a class of the model ({1})", quote(*label),
                      quote_list(target.classes)));
}

void fit_target(Target& target, const std::vector<double>& values, const Rows& rows, bool scaled,
                std::span<const double> offsets) {
  if (target.task == Task::regression) {
    Moments moments;
    for (const Row row : rows) moments.add(values[row]);
    target.baseline = moments.mean();
    if (!scaled) return;
    if (!offsets.empty()) {
      moments = {};
      for (const Row row : rows) moments.add(target.without_trend(values[row], offsets[row]));
    }
    target.scaling = target.link == Link::log ? Scaling{std::log(moments.mean()), 1}
                                              : moments.scaling(Scale::zscore);
    return;
  }
  std::vector<size_t> counts(target.classes.size());
  for (const Row row : rows) ++counts[static_cast<size_t>(values[row])];
  target.baseline = std::ranges::max_element(counts) - counts.begin();
}

void unscale(const Target& target, std::span<double> values) {
  if (target.task != Task::regression) return;
  for (double& value : values) value = target.scaling.undo(value);
}

void finish_values(const Target& target, std::span<const double> offsets, std::span<const Row> rows,
                   std::span<double> values) {
  if (target.task != Task::regression) return;
  assert(!target.trend || !offsets.empty());
  for (size_t r = 0; r < values.size(); ++r)
    values[r] = target.finish(values[r], target.trend ? offsets[rows[r]] : 0);
}

Targets read_targets(const Target& target, const Table& table, size_t column, Notes& notes) {
  const Column& cells = table.columns[column];
  if (target.task == Task::regression) {
    table.require_numeric(column, tr("Correct the cell, or leave it empty"));
  }
  Targets targets{std::vector<double>(table.rows)};
  LevelMatcher classes(target);
  std::vector<uint32_t> levels;
  if (target.task != Task::regression) levels = classes.levels_of(cells);
  const Bounds inliers = target.inliers;
  size_t outliers = 0;
  for (Row row = 0; row < table.rows; ++row) {
    if (target.task == Task::regression) {
      if (std::isnan(cells.number(row))) continue;
      if (!inliers.contains(cells.number(row))) {
        ++outliers;
        continue;
      }
      targets.values[row] = cells.number(row);
    } else {
      if (levels[row] == target.classes.size()) continue;
      targets.values[row] = levels[row] == LevelMatcher::no_level ? unknown_class : levels[row];
    }
    targets.labelled.push_back(row);
  }
  classes.note_loose_matches(table.file, table.title(column), notes);
  if (targets.labelled.empty()) {
    throw error_at({table.file}, tr("the target {0} is empty in every row", table.title(column)));
  }
  const size_t unknown_rows = classes.unknown().rows;
  const Text examples = quote_list(classes.unknown().examples);
  if (unknown_rows == targets.labelled.size()) {
    throw error_at({table.file}, tr("none of its labels ({0}) is a class of the model ({1})",
                                    examples, quote_list(target.classes)));
  }
  if (unknown_rows > 0) {
    notes.emplace_back(
        NoteCode::scoring,
        tr("{0}: counted {1:row|rows} as wrong, for a label that the model lacks: {2}", table.file,
           unknown_rows, examples));
  }
  if (outliers > 0) {
    notes.emplace_back(NoteCode::outliers,
                       tr("{0}: the target {1}; skipped {2:row|rows}", table.file,
                          describe_outliers(table, column, inliers), outliers));
  }
  if (const size_t unlabelled = table.rows - targets.labelled.size() - outliers; unlabelled > 0)
    notes.emplace_back(NoteCode::rows_skipped,
                       tr("{0}: skipped {1:row|rows} with no target", table.file, unlabelled));
  return targets;
}

}  // namespace workings
