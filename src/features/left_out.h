#pragma once

#include "features/target_evidence.h"

// Columns that a model should not use: they hold no information, or would leak the target.
namespace workings {

enum class Exclusion {
  empty,
  constant,
  ambiguous_dates,
  declared,
  free_text,
  serial_number,
  row_order
};

struct LeftOut {
  Exclusion exclusion;
  Text reason;
};

// What the rest of the table tells about a column.
struct TableLayout {
  // The first of each set of rows that are equal in every column. It is called only if needed.
  FunctionRef<const Rows&()> distinct_rows;
  const TargetValues& target;
  bool is_sorted_by_class = false;
};

std::optional<LeftOut> reason_to_leave_out(const Column& column, const TableLayout& layout);

// Whether the cells that are not missing are all equal, up to rounding.
bool has_one_value(const Column& column);

}  // namespace workings
