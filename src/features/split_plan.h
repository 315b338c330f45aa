#pragma once

#include "features/inputs.h"

// Chooses how a table's rows are split, so that a score says how the model will do on new rows.
namespace workings {

enum class SplitKind { random, group, time };
constexpr auto names_of(SplitKind) { return name_list("random", "group", "time"); }

struct SplitPlan {
  SplitKind kind = SplitKind::random;
  std::string column;  // of the groups or the times
  // A column of dates that the rows are not in the order of. The latest rows get a second score.
  std::string unordered_dates;

  // Fills in --group and --time where they were left to be inferred.
  void settle(ColumnOptions& options) const;
};

// Follows --group and --time, and infers them where they are not given. `reserved` has the columns
// of the target and the weights, and `fixed` is the schema of an existing model, if there is one.
SplitPlan plan_split(const Table& table, const std::vector<size_t>& reserved,
                     const ColumnOptions& options, const Schema* fixed, const TargetValues& target,
                     Notes& notes);

// These two are as in Examples. A row with a missing cell is a group by itself, or the earliest.
Rows groups_in(const Column& column);
std::vector<double> times_in(const Column& column);

}  // namespace workings
