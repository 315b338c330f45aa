#include "parquet.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/native/process.h"
#include "base/strings.h"

namespace workings::cli {
namespace {

std::string run_pyarrow(const std::string& action, std::string_view input,
                        const std::string& path) {
  constexpr int lacks_pyarrow = 3;
  const char* python = std::getenv("WORKINGS_PYTHON");  // the wheel's launcher sets it
  FilterResult result{.status = lacks_pyarrow};
  if (python != nullptr)
    result =
        run_filter({python, "-P", program_path().replace_filename("_parquet.py"), action}, input);
  if (result.status == 0) return std::move(result.output);
  if (result.status == lacks_pyarrow) {
    throw error_at({path}, tr("Parquet needs the command that comes with the Python package, and "
                              "pyarrow (pip install pyarrow); or use CSV"));
  }
  throw error_at({path}, tr("pyarrow cannot convert it: {0}", std::string(trimmed(result.errors))));
}

}  // namespace

std::string parquet_to_csv(ByteSource& file) {
  return run_pyarrow("read", file.read_rest(), file.name());
}

std::string json_to_parquet(const Json& table, const std::string& path) {
  return run_pyarrow("write", compact_json(table), path);
}

}  // namespace workings::cli
