#pragma once

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "sheet/report.h"
#include "table/table.h"

// How each column of a table was read.
namespace workings {

struct ColumnReport {
  Json json;  // as `inspect --json` prints it, but for `left_out`
  Text values;
  size_t missing = 0;
  std::string name;
  Text type;
  std::optional<Text> left_out;  // why it would be no input
};

std::vector<ColumnReport> describe_columns(const Table& table);
// A header, and each column's number, name, type, missing cells and values.
Listing column_listing(const std::vector<ColumnReport>& columns);

}  // namespace workings
