#include <algorithm>
#include <mutex>
#include <set>

#include "features/duplicates.h"
#include "features/each_column.h"
#include "features/identifiers.h"
#include "features/inputs.h"
#include "features/left_out.h"
#include "features/numbered.h"
#include "features/outliers.h"
#include "table/units.h"

namespace workings {
namespace {

std::set<size_t> columns_named(const Table& table, const std::vector<std::string>& names) {
  std::set<size_t> columns;
  for (const std::string& name : names) columns.insert(table.require(name));
  return columns;
}

class InputChooser {
 public:
  InputChooser(const Table& table, const ColumnOptions& options, const InputNeeds& needs,
               const TargetValues& target)
      : table_(table),
        options_(options),
        needs_(needs),
        target_(target),
        categorical_(columns_named(table, options.categorical)),
        text_(columns_named(table, options.text)),
        kept_(columns_named(table, options.keep)) {
    if (options.time.value_or(no_column) != no_column) time_ = table.require(*options.time);
  }

  // The columns that are left out, and why.
  std::map<size_t, LeftOut> judge(const std::vector<size_t>& candidates) const {
    const bool is_sorted = is_sorted_by_class(target_);
    Rows distinct;
    std::once_flag is_found;
    const auto find_distinct = [&]() -> const Rows& {
      std::call_once(is_found, [&] { distinct = distinct_rows(table_); });
      return distinct;
    };
    std::vector<size_t> judged = options_.keep_all ? std::vector<size_t>{} : candidates;
    std::erase_if(judged, [&](size_t c) {
      return kept_.contains(c) || categorical_.contains(c) || c == time_ || is_text(c);
    });
    std::vector<std::optional<LeftOut>> verdicts(judged.size());
    Notes none;
    for_each_column(judged.size(), table_.rows, none, [&](size_t i, Notes&) {
      verdicts[i] =
          reason_to_leave_out(table_.columns[judged[i]], {find_distinct, target_, is_sorted});
    });
    const bool keeps_constants = options_.textbook || needs_.image;
    std::map<size_t, LeftOut> left_out;
    for (size_t i = 0; i < judged.size(); ++i) {
      if (verdicts[i] && !(keeps_constants && verdicts[i]->exclusion == Exclusion::constant))
        left_out.emplace(judged[i], *verdicts[i]);
    }
    if (left_out.size() == candidates.size()) keep_an_only_input(left_out);
    return left_out;
  }

  InputColumn choose_transform(size_t c, Notes& notes) const {
    const Column& column = table_.columns[c];
    InputColumn input{.name = column.name()};
    if (is_text(c)) {
      if (!text_.contains(c))
        notes.emplace_back(
            NoteCode::column_type,
            tr("{0} is taken as free text{? (--drop leaves it out)}", table_.title(c)));
      input.transform = unfitted_transform(ColumnType::text, needs_.raw);
      return input;
    }
    if (categorical_.contains(c) || is_categorical(column) || is_identifier(c)) {
      input.transform = unfitted_transform(ColumnType::categorical, needs_.raw);
      if (!column.is_text() && !categorical_.contains(c) && column.has_codes()) {
        notes.emplace_back(
            NoteCode::column_type,
            tr("{0} holds codes, with leading zeros or very many digits, so they are "
               "taken as categories",
               table_.title(c)));
      } else if (!column.is_text() && !categorical_.contains(c) && is_identifier(c)) {
        notes.emplace_back(NoteCode::column_type,
                           tr("{0} is an identifier, so its numbers are taken as categories "
                              "(--keep overrides)",
                              table_.title(c)));
      }
      return input;
    }
    input.dates = column.has_dates();
    table_.require_numeric(c,
                           tr("Correct the cell{?, or name the column in --categorical or --drop}"),
                           input.cell_kind());
    if (input.dates) note_dates(column, table_.title(c), notes);
    input.unit = column.notation().unit;
    if (input.unit == time_unit)
      notes.emplace_back(NoteCode::column_type, tr("{0} holds {1}, which the model counts in days",
                                                   table_.title(c), describe_unit(time_unit)));
    Bounds inliers;
    if (is_robust() && !kept_.contains(c) && needs_.extrapolation != Extrapolation::anomaly)
      inliers = find_inliers(column.numbers());
    input.transform = unfitted_transform(ColumnType::numeric, needs_.raw, inliers);
    return input;
  }

 private:
  bool is_robust() const { return options_.column_scale() == Scale::robust; }

  // Without a target, nothing tells which words matter, and they would drown the other columns.
  bool is_text(size_t c) const {
    return text_.contains(c) || (!categorical_.contains(c) && needs_.has_target() &&
                                 !needs_.image && is_free_text(table_.columns[c]));
  }

  // One that numbers the rows is only still here if it is the x of a curve.
  bool is_identifier(size_t c) const {
    const Column& column = table_.columns[c];
    if (options_.keep_all || options_.textbook || kept_.contains(c) || c == time_ ||
        !identifies_things(column))
      return false;
    const std::vector<uint64_t> keys = column.keys();
    return 100 * std::set(keys.begin(), keys.end()).size() < 85 * keys.size();
  }

  bool is_categorical(const Column& column) const {
    if (options_.keep_all) return column.is_text();
    // A checkbox column holds 1 or nothing. Imputing its median would make it constant.
    const auto is_checkbox = [&] {
      return is_robust() && !needs_.image && column.count_missing() > 0 && !column.has_dates() &&
             has_one_value(column);
    };
    return column.is_categorical() || is_checkbox();
  }

  // Called when every column would be left out. A column of 1, 2, 3… may be the x of a curve, so
  // the last such column stays, preferably one that is not named like an identifier. Failing that,
  // a constant column still gives a baseline model.
  void keep_an_only_input(std::map<size_t, LeftOut>& left_out) const {
    std::pair<int, size_t> best{0, 0};
    for (const auto& [c, verdict] : left_out) {
      if (verdict.exclusion == Exclusion::constant) best = std::max(best, {1, c});
      if (verdict.exclusion >= Exclusion::serial_number)
        best = std::max(best, {is_named_like_an_identifier(table_.columns[c].name()) ? 2 : 3, c});
    }
    if (best.first > 0) left_out.erase(best.second);
  }

  static void note_dates(const Column& column, const Text& title, Notes& notes) {
    const std::optional<DateOrder> order = column.notation().date_order;
    const Text how = !order                    ? tr("dates")
                     : order == DateOrder::dmy ? tr("dates with the day first")
                                               : tr("dates with the month first");
    notes.emplace_back(NoteCode::column_type,
                       tr("{0} holds {1}, which the model counts in days", title, how));
  }

  const Table& table_;
  const ColumnOptions& options_;
  const InputNeeds& needs_;
  const TargetValues& target_;
  std::set<size_t> categorical_;
  std::set<size_t> text_;
  std::set<size_t> kept_;
  std::optional<size_t> time_;  // which is an input even if it only counts the rows
};

void note_left_out(const Table& table, const std::map<size_t, LeftOut>& left_out, Notes& notes) {
  constexpr size_t max_constants_named = 3;
  std::vector<Text> constants;
  for (const auto& [c, verdict] : left_out) {
    if (verdict.exclusion == Exclusion::constant) constants.push_back(table.title(c));
  }
  const bool lists_constants = constants.size() >= max_constants_named;
  if (lists_constants)
    notes.emplace_back(NoteCode::column_left_out, tr("left out {0}: {1}", list_of(constants),
                                                     tr("each is the same in every row")));
  for (const auto& [c, verdict] : left_out) {
    if (lists_constants && verdict.exclusion == Exclusion::constant) continue;
    notes.emplace_back(
        NoteCode::column_left_out,
        verdict.exclusion >= Exclusion::declared
            ? tr("left out {0}: {1}{? (--keep overrides)}", table.title(c), verdict.reason)
            : tr("left out {0}: {1}", table.title(c), verdict.reason));
  }
}

}  // namespace

Schema choose_inputs(const Table& table, const std::vector<size_t>& reserved,
                     const ColumnOptions& options, const InputNeeds& needs,
                     const TargetValues& target, Notes& notes) {
  Schema schema{.file_columns = table.names(), .had_header = table.has_header, .raw = needs.raw};
  if (!table.has_block()) schema.missing = table.columns[0].notation().missing;
  std::set<size_t> unused = columns_named(table, options.drop);
  unused.insert(reserved.begin(), reserved.end());
  for (size_t c = table.columns.size();
       c > 1 && !unused.contains(c - 1) && !options.keep_all && table.is_spare(c - 1); --c) {
    if (table.columns[c - 1].count_missing() < table.rows)
      notes.emplace_back(NoteCode::column_left_out, tr("left out {0}: {1}", table.title(c - 1),
                                                       tr("it has no name, and is nearly empty")));
    unused.insert(c - 1);
    schema.file_columns.pop_back();
  }
  std::vector<size_t> candidates;
  for (size_t c = 0; c < table.columns.size(); ++c) {
    if (!unused.contains(c)) candidates.push_back(c);
  }
  const InputChooser chooser(table, options, needs, target);
  const std::map<size_t, LeftOut> left_out = chooser.judge(candidates);
  note_left_out(table, left_out, notes);
  std::erase_if(candidates, [&](size_t c) { return left_out.contains(c); });
  schema.inputs.resize(candidates.size());
  for_each_column(candidates.size(), table.rows, notes, [&](size_t i, Notes& column_notes) {
    schema.inputs[i] = chooser.choose_transform(candidates[i], column_notes);
  });
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Notation& notation = table.columns[candidates[i]].notation();
    if (schema.inputs[i].type() == ColumnType::numeric && notation.decimal == Decimal::comma)
      schema.decimal = Decimal::comma;
    if (schema.inputs[i].dates && notation.date_order) schema.date_order = notation.date_order;
  }
  if (table.has_block()) schema.numbered = numbered_inputs_of(table);
  if (schema.input_count() == 0) {
    throw error_at({table.file},
                   tr("no column is left to learn from; --keep names one to use anyway"));
  }
  return schema;
}

std::vector<size_t> input_columns(const Schema& schema, const Table& table) {
  std::vector<size_t> columns;
  for (size_t c = 0; columns.size() < schema.inputs.size(); ++c) {
    if (table.columns.at(c).name() == schema.inputs[columns.size()].name) columns.push_back(c);
  }
  return columns;
}

}  // namespace workings
