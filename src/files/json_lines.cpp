#include "files/json_lines.h"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "base/memory.h"
#include "base/strings.h"
#include "table/limits.h"
#include "table/notation.h"

namespace workings {
namespace {

using NamedCells = std::vector<std::pair<std::string, std::string>>;

// Turns each object into cells. What is nested gets a name such as size.width or tags.2.
class Flattener final : public nlohmann::json::json_sax_t {
 public:
  explicit Flattener(std::function<void(NamedCells&)> take_row) : take_row_(std::move(take_row)) {}

  bool null() override { return add(""); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t, const std::string& text) override { return add(text); }
  bool string(std::string& text) override {
    std::ranges::replace(text, text_marker, ' ');
    return add(as_text_cell(trimmed_cell(text)));
  }
  bool binary(binary_t&) override { return false; }

  bool start_object(size_t) override { return open(false); }
  bool key(std::string& name) override {
    levels_.back().key = name;
    return true;
  }
  bool end_object() override {
    levels_.pop_back();
    if (levels_.empty()) take_row_(cells_), cells_.clear();
    return true;
  }
  // A list outside any object holds the rows.
  bool start_array(size_t) override { return levels_.empty() || open(true); }
  bool end_array() override {
    if (!levels_.empty()) levels_.pop_back();
    return true;
  }
  bool parse_error(size_t at, const std::string&, const nlohmann::json::exception&) override {
    stopped_at = at;
    return false;
  }

  size_t stopped_at = 0;  // the byte offset of a syntax error

 private:
  struct Level {
    std::string prefix;
    bool is_list = false;
    std::string key;
    size_t items = 0;
  };

  std::string next_name() {
    Level& level = levels_.back();
    return level.prefix + (level.is_list ? std::to_string(++level.items) : level.key);
  }
  bool open(bool is_list) {
    constexpr size_t deepest = 64;
    levels_.push_back({levels_.empty() ? "" : next_name() + '.', is_list});
    return levels_.size() <= deepest;
  }
  bool add(std::string cell) {
    if (levels_.empty() || cells_.size() > limits::columns) return false;
    cells_.emplace_back(next_name(), std::move(cell));
    return true;
  }

  std::function<void(NamedCells&)> take_row_;
  std::vector<Level> levels_;
  NamedCells cells_;
};

class JsonRows final : public RowSource {
 public:
  JsonRows(std::unique_ptr<LineSource> lines, ReadOptions options)
      : lines_(std::move(lines)),
        options_(std::move(options)),
        is_one_list_(trimmed(lines_->head()).starts_with('[')) {
    table = {.file = lines_->name(), .format = TableFormat::json, .has_header = true};
  }

  void read(size_t max_rows) override {
    Flattener flattener([&](NamedCells& cells) { add_row(cells); });
    for (std::string_view text; table.rows < max_rows && !(text = next_text()).empty();) {
      if (nlohmann::json::sax_parse(text, &flattener)) continue;
      const std::string_view before = text.substr(0, std::max<size_t>(1, flattener.stopped_at) - 1);
      throw error_at(
          {table.file, is_one_list_ ? 1 + static_cast<size_t>(std::ranges::count(before, '\n'))
                                    : lines_->line()},
          tr("this is not a JSON object. A table in JSON has one on each line, or is one "
             "list of them, and writes a missing value as null"));
    }
    infer_notation(table, options_.known_date_order, options_.known_units);
    if (table.columns.empty()) table.rows = 0;
    is_first_block_ = false;
  }

 private:
  // Empty at the end.
  std::string_view next_text() {
    whole_.clear();
    while (const auto line = lines_->next()) {
      if (!is_one_list_ && !trimmed(*line).empty()) return *line;
      if (whole_.size() + line->size() > whole_.capacity())
        require_memory(2 * static_cast<double>(whole_.size()));
      if (is_one_list_) whole_ += *line;
    }
    return whole_;
  }

  void add_row(NamedCells& cells) {
    add_new_columns(cells);
    std::vector<std::string_view> row(table.columns.size());
    for (const auto& [name, cell] : cells) {
      if (const size_t c = column_of_.at(name); c < row.size()) row[c] = cell;
    }
    for (size_t c = 0; c < row.size(); ++c) table.columns[c].add(row[c]);
    table.add_line(is_one_list_ ? 0 : lines_->line(), row.size());
    if (table.rows + 1 == table.dictionary_rows())
      infer_notation(table, std::nullopt, options_.known_units);
  }

  // The rows before lack these keys, so they are missing there.
  void add_new_columns(const NamedCells& cells) {
    std::vector<std::string> names;
    for (const auto& [name, cell] : cells) {
      if (column_of_.try_emplace(name, column_of_.size()).second) names.push_back(name);
    }
    if (names.empty()) return;
    if (column_of_.size() > limits::columns)
      throw error_at({table.file}, tr("there are more than {0} columns", limits::columns));
    if (!is_first_block_) {
      table.notes.emplace_back(NoteCode::reading, tr("{0}: skipped {1}, which the first rows lack",
                                                     table.file, quote_list(names)));
      return;
    }
    require_memory(table.rows, names.size(), sizeof(double));
    table.add_columns(names, options_.categorical,
                      {Decimal::point, options_.date_order, false, options_.missing});
    for (Column& column : std::span(table.columns).last(names.size())) {
      for (size_t row = 0; row < table.rows; ++row) column.add("");
    }
  }

  std::unique_ptr<LineSource> lines_;
  ReadOptions options_;
  bool is_one_list_;
  std::string whole_;
  std::unordered_map<std::string, size_t> column_of_;
  bool is_first_block_ = true;
};

}  // namespace

bool looks_like_json_rows(std::string_view head) {
  // The second line counts too, so that a comment on the first gets an error that names it.
  const std::string_view second = first_line_of(trimmed(head.substr(first_line_of(head).size())));
  if (second.starts_with("{\"") && nlohmann::json::accept(second)) return true;
  head = trimmed(head);
  if (head.starts_with('[')) head = trimmed(head.substr(1));
  return head.starts_with('{') && trimmed(head.substr(1)).starts_with('"');
}

bool has_several_json_lines(std::string_view head) {
  const std::vector<std::string_view> lines = first_lines_of(head);
  return lines.size() > 1 && nlohmann::json::accept(lines[0]);
}

std::unique_ptr<RowSource> open_json_rows(std::unique_ptr<LineSource> lines,
                                          const ReadOptions& options) {
  return std::make_unique<JsonRows>(std::move(lines), options);
}

}  // namespace workings
