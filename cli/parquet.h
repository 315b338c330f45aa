#pragma once

#include <string>

#include "base/json.h"
#include "files/source.h"

// Parquet files, which pyarrow converts for the wheel's command.
namespace workings::cli {

std::string parquet_to_csv(ByteSource& file);

// `table` has the columns' "names", and their cells in "rows".
std::string json_to_parquet(const Json& table, const std::string& path);

}  // namespace workings::cli
