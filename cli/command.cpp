#include "command.h"

#include <filesystem>

#include "base/files.h"
#include "containers/open.h"
#include "features/match.h"
#include "job.h"
#include "parquet.h"
#include "workflow/reading.h"

namespace workings::cli {

std::optional<std::string> Arguments::find(const std::string& name) const {
  return has(name) ? std::optional(own.at(name)) : std::nullopt;
}

std::string Arguments::output_path(const std::string& fallback) const {
  std::string path = find("output").value_or(fallback);
  require_free(path, "-o");
  return path;
}

void Arguments::require_free(const std::string& path, const std::string& option) const {
  if (path.empty() || path == "-") throw UsageError(tr("{0} needs a file's name", option));
  for (const char* input :
       {"MODEL", "DATA", "NAME", "test", "labels", "test-labels", "from", "resume", "roster"}) {
    std::error_code absent;
    if (has(input) && std::filesystem::equivalent(path, own.at(input), absent)) {
      throw UsageError(
          tr("{0} is an input, and would be overwritten; give {1} another name", path, option));
    }
  }
  if (communicator().is_root()) require_writable(path);
}

ReadOptions Arguments::read_options(const Schema& schema) const {
  ReadOptions read = parse_read_options(options);
  read.labels = find("labels").value_or("");
  read.open_container = open_container;
  read.parquet_to_csv = parquet_to_csv;
  return read_options_for(schema, read);
}

Table Arguments::read_data(const Schema& schema, Notes& notes) const {
  return read_on_every_rank(own.at("DATA"), read_options(schema), communicator(), notes);
}

Parameter model_parameter() {
  return {"MODEL", "FILE", tr("A safetensors, JSON or LIBSVM model"), true};
}

Parameter data_parameter() {
  return {
      "DATA", "FILE",
      tr("A CSV, Excel, Parquet, ARFF, JSON Lines, NumPy, LIBSVM or IDX file; - is standard input"),
      true};
}

Parameter labels_parameter() {
  return {"labels", "FILE", tr("The labels of an IDX or NumPy array")};
}

}  // namespace workings::cli
