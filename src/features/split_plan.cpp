#include "features/split_plan.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/strings.h"
#include "features/duplicates.h"
#include "features/identifiers.h"
#include "features/left_out.h"

namespace workings {
namespace {

constexpr size_t min_rows_to_infer = 20;
constexpr size_t min_dates = 10;

struct Identifier {
  size_t column;
  size_t values;
  bool are_people;
};

// A model should be scored on new values of an identifier if it has many, and they repeat.
std::optional<Identifier> as_group(const Table& table, size_t c) {
  const Column& column = table.columns[c];
  if (!identifies_things(column)) return std::nullopt;
  const std::vector<uint64_t> keys = column.keys();
  std::unordered_map<uint64_t, size_t> counts;
  size_t rows = 0;
  // A row that is merely written twice does not show that its identifier repeats.
  for (const Row row : distinct_rows(table)) {
    if (column.is_missing(row)) continue;
    ++counts[keys[row]];
    ++rows;
  }
  const size_t values = counts.size();
  const bool are_people = identifies_people(column);
  const bool are_many =
      values > 50 || (are_people && values >= 10) || (values >= 25 && values * values >= rows);
  if (!are_many || 20 * (rows - values) < rows) return std::nullopt;
  return Identifier{c, values, are_people};
}

// Years, and dates such as 20240131, are read as numbers, so only the name shows what they are.
bool holds_dates(const Column& column) {
  static constexpr auto names = name_list("year", "date", "年", "年份", "日期");
  if (column.has_dates()) return !column.first_invalid_row(CellKind::date);
  return std::ranges::count(names, ascii_lowercase(column.name())) > 0 &&
         !column.is_categorical() && !column.first_invalid_row(CellKind::number);
}

// How many times the dates turn against their main direction, down the file.
size_t count_reversals(const std::vector<double>& dates) {
  size_t rising = 0;
  size_t falling = 0;
  for (size_t i = 1; i < dates.size(); ++i) {
    rising += dates[i] > dates[i - 1] ? 1 : 0;
    falling += dates[i] < dates[i - 1] ? 1 : 0;
  }
  return std::min(rising, falling);
}

class SplitPlanner {
 public:
  SplitPlanner(const Table& table, const std::vector<size_t>& reserved,
               const ColumnOptions& options, const Schema* fixed)
      : table_(table), options_(options), reserved_(reserved) {
    for (const auto* names : {&options.keep, &options.categorical, &options.text}) {
      for (const std::string& name : *names) inputs_.insert(table.require(name));
    }
    if (fixed == nullptr || table.has_block()) return;
    for (const size_t c : match_columns(*fixed, table, options.target).inputs) inputs_.insert(c);
  }

  SplitPlan plan(const TargetValues& target, Notes& notes) const {
    const std::optional<size_t> group = named("--group", options_.group);
    const std::optional<size_t> time = named("--time", options_.time);
    require_usage(!group || !time, tr("{0} cannot go with {1}", "--group", "--time"));
    if (time) require_times(*time);
    if (group || time)
      return {group ? SplitKind::group : SplitKind::time, name_of_column(group ? *group : *time)};
    if (options_.textbook || table_.rows < min_rows_to_infer) return {};
    const std::optional<Identifier> identifier = options_.group ? std::nullopt : find_group();
    // In a file that is sorted by class, the latest rows would all be of one class.
    const bool may_split_in_time =
        !options_.time && !target.values.empty() && !is_sorted_by_class(target);
    SplitPlan plan;
    for (size_t c = 0; may_split_in_time && c < table_.columns.size(); ++c) {
      const std::vector<double> dates = usable_dates(c);
      if (dates.empty()) continue;
      if (is_in_order(dates, identifier)) return split_in_time(c, identifier, notes);
      if (plan.unordered_dates.empty() && table_.columns[c].has_dates())
        plan.unordered_dates = name_of_column(c);
    }
    if (!identifier) return plan;
    notes.emplace_back(
        NoteCode::split,
        tr("{0} has {1} values that repeat, so it is taken as a group: it is no input, and the "
           "rows of one value stay on the same side of every split (--group none overrides)",
           table_.title(identifier->column), identifier->values));
    return {SplitKind::group, name_of_column(identifier->column), plan.unordered_dates};
  }

 private:
  const std::string& name_of_column(size_t c) const { return table_.columns[c].name(); }
  bool is_reserved(size_t c) const { return std::ranges::count(reserved_, c) > 0; }

  std::optional<size_t> named(const char* option, const std::optional<std::string>& name) const {
    if (!name || name == no_column) return std::nullopt;
    const size_t column = table_.require(*name);
    require_usage(!is_reserved(column), tr("{0} cannot name the target or the weights", option));
    return column;
  }

  void require_times(size_t c) const {
    const Column& column = table_.columns[c];
    table_.require_numeric(c, tr("--time needs dates or numbers"),
                           column.has_dates() ? CellKind::date : CellKind::number);
    if (!has_one_value(column) && column.count_missing() < table_.rows) return;
    throw error_at({table_.file},
                   tr("--time needs at least two different times in {0}", table_.title(c)));
  }

  // People come before other things. Of nested identifiers, the outer one keeps both apart.
  std::optional<Identifier> find_group() const {
    const auto rank = [](const Identifier& own) { return std::pair(!own.are_people, own.values); };
    std::optional<Identifier> best;
    // A table's only input cannot be spared.
    if (table_.columns.size() < reserved_.size() + options_.drop.size() + 2) return best;
    for (size_t c = 0; c < table_.columns.size(); ++c) {
      const auto own = is_reserved(c) || inputs_.contains(c) ? std::nullopt : as_group(table_, c);
      if (own && (!best || rank(*own) < rank(*best))) best = own;
    }
    return best;
  }

  // In the file's order. Empty unless the column has enough dates to split the rows by.
  std::vector<double> usable_dates(size_t c) const {
    const Column& column = table_.columns[c];
    if (is_reserved(c) || !holds_dates(column) || 10 * column.count_missing() > table_.rows)
      return {};
    std::vector<double> dates = column.numbers();
    std::erase_if(dates, [](double date) { return std::isnan(date); });
    std::set<double> distinct;
    for (size_t i = 0; i < dates.size() && distinct.size() < min_dates; ++i)
      distinct.insert(dates[i]);
    return distinct.size() < min_dates ? std::vector<double>{} : dates;
  }

  // A few reversals are allowed, for late entries and for files that were joined. But if the dates
  // start again for each group, the file is in the order of the groups.
  static bool is_in_order(const std::vector<double>& dates, std::optional<Identifier> group) {
    const size_t reversals = count_reversals(dates);
    return 50 * reversals <= dates.size() && (!group || 2 * reversals < group->values);
  }

  SplitPlan split_in_time(size_t c, std::optional<Identifier> group, Notes& notes) const {
    notes.emplace_back(
        NoteCode::split,
        tr("the rows are in the order of {0}, so they are split in time: every score is of rows "
           "later than those trained on (--time none splits at random)",
           table_.title(c)));
    if (group) {
      notes.emplace_back(NoteCode::split,
                         tr("the same values of {0} occur early and late, so the score holds for "
                            "those that the model has seen. To score it on new ones, name that "
                            "column in --group",
                            table_.title(group->column)));
    }
    return {SplitKind::time, name_of_column(c)};
  }

  const Table& table_;
  const ColumnOptions& options_;
  const std::vector<size_t>& reserved_;
  std::set<size_t> inputs_;  // columns that must stay inputs
};

}  // namespace

void SplitPlan::settle(ColumnOptions& options) const {
  if (!options.group) options.group = kind == SplitKind::group ? column : no_column;
  if (!options.time) options.time = kind == SplitKind::time ? column : no_column;
}

SplitPlan plan_split(const Table& table, const std::vector<size_t>& reserved,
                     const ColumnOptions& options, const Schema* fixed, const TargetValues& target,
                     Notes& notes) {
  return SplitPlanner(table, reserved, options, fixed).plan(target, notes);
}

Rows groups_in(const Column& column) {
  const std::vector<uint64_t> keys = column.keys();
  std::unordered_map<uint64_t, Row> firsts;
  Rows groups = all_rows(keys.size());
  for (Row& row : groups) {
    if (!column.is_missing(row)) row = firsts.emplace(keys[row], row).first->second;
  }
  return groups;
}

std::vector<double> times_in(const Column& column) {
  std::vector<double> times = column.numbers();
  std::ranges::replace_if(
      times, [](double time) { return std::isnan(time); }, -HUGE_VAL);
  return times;
}

}  // namespace workings
