#include "data/read.h"

#include <utility>

#include "data/arrays.h"
#include "data/delimited.h"
#include "data/libsvm.h"
#include "data/limits.h"

namespace workings {
namespace {

std::unique_ptr<RowSource> open_by_content(ByteSource& bytes, const ReadOptions& options) {
  const auto fault = [&](const Text& message) { return error_at({bytes.name()}, message); };
  const std::string_view start = bytes.peek(8);
  if (looks_like_array(start)) return open_array(bytes, options);
  if (!options.labels.empty())
    throw fault(tr("a labels file goes with an IDX or NumPy array, and this is neither"));
  const bool is_zip = start.starts_with("PK\x03\x04");
  if (is_zip && options.open_workbook != nullptr) return options.open_workbook(bytes, options);
  if (is_zip || start.starts_with("\xD0\xCF\x11\xE0"))
    throw fault(tr("this workbook is of an old kind, or has a password; save it as .xlsx or CSV"));
  auto lines = std::make_unique<LineSource>(bytes, options.encoding);
  if (!options.delimiter && looks_like_libsvm(lines->head())) return open_libsvm(std::move(lines));
  return open_delimited(std::move(lines), options);
}

}  // namespace

TableReader::TableReader(const std::string& path, const ReadOptions& options)
    : bytes_(std::make_unique<ByteSource>(path)), rows_(open_by_content(*bytes_, options)) {}

TableReader::~TableReader() = default;

Table* TableReader::next(size_t most_rows) {
  Table& table = rows_->table;
  for (Column& column : table.columns) column = column.without_rows();
  table.lines.clear();
  table.rows = 0;
  rows_->read(most_rows);
  if (!std::exchange(has_begun_, true) && table.rows == 0)
    throw error_at({table.file}, tr("there are no data rows"));
  return table.rows > 0 ? &table : nullptr;
}

Table read_table(const std::string& path, const ReadOptions& options) {
  TableReader reader(path, options);
  Table table = std::move(*reader.next(limits::rows + 1));
  if (table.rows > limits::rows)
    throw error_at({table.file}, tr("there are more than {0} rows", limits::rows));
  return table;
}

Table read_table(const std::string& path, const ReadOptions& options, Notes& notes) {
  Table table = read_table(path, options);
  notes.insert(notes.end(), table.notes.begin(), table.notes.end());
  return table;
}

}  // namespace workings
