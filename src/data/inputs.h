#pragma once

#include "data/target.h"

namespace workings {

// Columns are given by name or number.
struct ColumnOptions {
  std::optional<std::string> target;
  std::optional<Task> task;
  std::optional<std::string> weight;
  std::vector<std::string> drop;
  std::vector<std::string> keep;
  std::vector<std::string> categorical;
  std::optional<Scale> scale;
  bool raw = false;  // as in Schema
  bool keep_all = false;
};

// Why a column would be left out of a model of these rows; empty if it would be used.
Text reason_to_leave_out(const Column& column, const Rows& rows);

// Chooses the inputs among the columns that are not `reserved`, and fits their medians, levels
// and scalings on `rows` alone. The schema's target is left empty.
Schema fit_inputs(const Table& table, const Rows& rows, const std::vector<size_t>& reserved,
                  const ColumnOptions& options, Notes& notes);

}  // namespace workings
