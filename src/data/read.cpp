#include "data/read.h"

#include "data/delimited.h"
#include "data/idx.h"
#include "data/libsvm.h"

namespace workings {
namespace {

Table read_by_content(ByteSource& bytes, const ReadOptions& options) {
  if (looks_like_idx(bytes.peek(4))) return read_idx(bytes, options.labels);
  if (!options.labels.empty()) {
    throw error_at({bytes.name()}, tr("a labels file goes with IDX images, and this is not IDX"));
  }
  LineSource lines(bytes, options.encoding);
  if (!options.delimiter && looks_like_libsvm(lines.head())) return read_libsvm(lines);
  return read_delimited(lines, options);
}

}  // namespace

Table read_table(const std::string& path, const ReadOptions& options) {
  ByteSource bytes(path);
  Table table = read_by_content(bytes, options);
  if (table.rows == 0) throw error_at({table.file}, tr("there are no data rows"));
  return table;
}

}  // namespace workings
