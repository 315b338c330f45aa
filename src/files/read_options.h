#pragma once

#include <memory>
#include <string>
#include <vector>

#include "table/cell.h"

namespace workings {

class ByteSource;
class RowSource;

struct Delimiter {
  char character = ',';
  bool is_any_run_of_blanks = false;
};

// An option that is left empty is inferred from the file.
struct ReadOptions {
  bool header = false;
  bool no_header = false;
  std::optional<size_t> skip;  // lines above the table
  std::optional<Delimiter> delimiter;
  std::optional<Decimal> decimal;
  std::optional<DateOrder> date_order;
  std::optional<MissingWords> missing;
  std::string encoding = "UTF-8";
  std::optional<std::string> sheet;
  std::string labels;  // the labels file of an array

  // What a model or the other options expect. A row that holds these names is a header.
  std::vector<std::string> known_names;
  // The categories that a model knows. A first row that holds these, and no known name, is data.
  std::vector<std::string> known_values;
  // Columns, by name or number, whose cells are categories even if they look like numbers.
  std::vector<std::string> categorical;
  Decimal known_decimal = Decimal::point;
  std::optional<DateOrder> known_date_order;
  std::vector<std::string> known_units;
  bool keeps_axis_order = false;  // as in Schema

  // Comes from src/containers, whose libraries the engine does not link. Without it, a workbook or
  // any other zip file is refused.
  std::unique_ptr<RowSource> (*open_container)(ByteSource&, const ReadOptions&) = nullptr;
  // Comes from the command line. Without it, a Parquet file is refused.
  std::string (*parquet_to_csv)(ByteSource&) = nullptr;
};

}  // namespace workings
