#include "files/read.h"

#include <utility>

#include "files/arff.h"
#include "files/arrays.h"
#include "files/delimited.h"
#include "files/json_lines.h"
#include "files/libsvm.h"
#include "files/other_formats.h"
#include "table/limits.h"

namespace workings {
namespace {

std::unique_ptr<RowSource> open_text(std::unique_ptr<LineSource> lines,
                                     const ReadOptions& options) {
  const std::string_view head = options.delimiter ? "" : lines->head();
  if (looks_like_arff(head)) return open_arff(std::move(lines), options);
  if (looks_like_json_rows(head)) return open_json_rows(std::move(lines), options);
  if (looks_like_libsvm(head)) return open_libsvm(std::move(lines));
  return open_delimited(std::move(lines), options);
}

// It points `bytes` at the file's table as CSV, of whose layout nothing is left to infer.
std::unique_ptr<RowSource> open_parquet(ByteSource& bytes, ReadOptions options) {
  const auto text = std::make_shared<std::string>(options.parquet_to_csv(bytes));
  bytes = {bytes.name(), [text, position = size_t{0}](void* to, size_t count) mutable {
             const size_t copied = text->copy(static_cast<char*>(to), count, position);
             position += copied;
             return copied;
           }};
  options.header = true;
  options.no_header = false;
  options.skip = 0;
  options.delimiter = Delimiter{','};
  options.decimal = Decimal::point;
  auto rows = open_delimited(std::make_unique<LineSource>(bytes, "UTF-8"), options);
  rows->table.format = TableFormat::parquet;
  return rows;
}

}  // namespace

std::unique_ptr<RowSource> open_rows(ByteSource& bytes, const ReadOptions& options) {
  const auto fault = [&](const Text& message) { return error_at({bytes.name()}, message); };
  const std::string start(bytes.peek(8));
  if (looks_like_array(start)) return open_array(bytes, options);
  std::unique_ptr<RowSource> rows;
  if (start.starts_with("PK\x03\x04") || start.starts_with("\xD0\xCF\x11\xE0")) {
    if (options.open_container == nullptr)
      throw fault(tr("only the command-line tool reads workbooks and zip files"));
    rows = options.open_container(bytes, options);
  } else if (start.starts_with("PAR1\x15") && options.parquet_to_csv != nullptr) {
    rows = open_parquet(bytes, options);
  } else {
    refuse_other_formats(bytes);
    rows = open_text(std::make_unique<LineSource>(bytes, options.encoding), options);
  }
  if (!options.labels.empty() && rows->table.format != TableFormat::npy &&
      rows->table.format != TableFormat::idx)
    throw fault(tr("a labels file goes with an IDX or NumPy array, and this is neither"));
  return rows;
}

TableReader::TableReader(const std::string& path, const ReadOptions& options)
    : bytes_(std::make_unique<ByteSource>(path)), rows_(open_rows(*bytes_, options)) {}

TableReader::~TableReader() = default;

Table* TableReader::next(size_t max_rows) {
  Table& table = rows_->table;
  for (Column& column : table.columns) column = column.without_rows();
  table.lines.clear();
  table.rows = 0;
  rows_->read(max_rows);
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
