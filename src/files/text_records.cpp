#include "files/text_records.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "files/layout.h"
#include "table/limits.h"

namespace workings {
namespace {

size_t unquoted_width(std::string_view line, char delimiter) {
  return 1 + std::ranges::count(line, delimiter);
}

bool is_wholly_quoted(std::string_view field) {
  if (field.size() < 2 || !field.starts_with('"') || !field.ends_with('"')) return false;
  for (size_t at = 1; at + 1 < field.size(); ++at) {
    if (field[at] == '"' && (field[++at] != '"' || at + 1 == field.size())) return false;
  }
  return true;
}

bool leaves_quote_open(const std::string& field) {
  return field.starts_with('"') && std::ranges::count(field, '"') % 2 == 1;
}

std::string without_quotes(std::string_view field) {
  std::string text;
  for (size_t at = 1; at + 1 < field.size(); at += field[at] == '"' ? 2 : 1) text += field[at];
  return is_na_word(text) ? as_text_cell(text) : std::string(trimmed_cell(text));
}

class TextRecords final : public RecordSource {
 public:
  TextRecords(std::unique_ptr<LineSource> lines, char delimiter)
      : lines_(std::move(lines)),
        delimiter_(delimiter),
        width_(usual_width(record_widths(lines_->head(), delimiter))),
        parser_(delimiter, true) {}

  std::optional<Fields> next() override {
    std::optional<std::string_view> line = lines_->next();
    line_ = lines_->line();
    if (line && delimiter_ == '\t' && line->find('"') != std::string_view::npos && is_full(*line)) {
      // Peeking at the next line may invalidate this one, so it is copied.
      line = held_.assign(*line);
      if (const auto fields = split_at_tabs(held_)) return fields;
    }
    bool are_all_full = true;
    for (size_t bytes = 0; line && bytes <= limits::line_mb << 20; line = lines_->next()) {
      const bool is_complete = parser_.feed(*line);
      if (is_complete && lines_->line() == line_) return parser_.fields();
      bytes += line->size();
      are_all_full = are_all_full && is_full(*line);
      if (!is_complete) continue;
      if (parser_.has_stray_quote()) throw unclosed(0);
      if (are_all_full) note_doubtful_quotes();
      return parser_.fields();
    }
    if (parser_.inside_quotes()) throw unclosed(parser_.open_field() + 1);
    return std::nullopt;
  }
  size_t line() const override { return line_; }

 private:
  bool is_full(std::string_view line) const {
    return width_ > 1 && unquoted_width(line, delimiter_) == width_;
  }

  // Programs that write tab-separated files often quote nothing. So if a line already has all its
  // fields, a quote is plain text, unless it wraps a whole field or that field continues on the
  // next line.
  std::optional<Fields> split_at_tabs(std::string_view line) {
    Cells cells = split(line, '\t');
    for (std::string& cell : cells) cell = std::string(trimmed_cell(cell));
    if (std::ranges::any_of(cells, leaves_quote_open)) {
      const std::optional<std::string_view> following = lines_->peek_filled();
      if (following && !is_full(*following)) return std::nullopt;
      // An indented line that closes the quote has the right number of tabs only by chance.
      if (following && following->starts_with('\t') && std::ranges::count(*following, '"') % 2 == 1)
        return std::nullopt;
    }
    for (std::string& cell : cells) {
      if (is_wholly_quoted(cell)) cell = without_quotes(cell);
    }
    return joined_.emplace(cells).fields;
  }

  // RFC 4180 is clear about such lines, but whatever wrote the file may not have followed it.
  void note_doubtful_quotes() {
    if (std::exchange(has_noted_, true)) return;
    notes.emplace_back(
        NoteCode::reading,
        tr("{0}: quotes join lines {1} to {2} into one row; if these are separate rows, "
           "remove the quotes",
           lines_->name(), line_, lines_->line()));
  }

  Error unclosed(size_t column) const {
    return error_at({lines_->name(), line_, column}, tr("a quote opens here and is never closed"));
  }

  std::unique_ptr<LineSource> lines_;
  char delimiter_;
  size_t width_;
  RecordParser parser_;
  std::string held_;
  std::optional<JoinedFields> joined_;
  size_t line_ = 0;
  bool has_noted_ = false;
};

}  // namespace

std::vector<size_t> record_widths(std::string_view head, char delimiter) {
  const std::vector<std::string_view> lines = first_lines_of(head);
  std::vector<size_t> widths;
  if (delimiter == '\t' && !lines.empty()) {
    for (const std::string_view line : lines) widths.push_back(unquoted_width(line, delimiter));
    const size_t agreeing = std::ranges::count(widths, widths[0]);
    if (10 * agreeing >= 9 * widths.size()) return widths;
    widths.clear();
  }
  constexpr size_t enough = 200;
  RecordParser parser(delimiter);
  while (!head.empty() && widths.size() < enough) {
    const std::string_view line = first_line_of(head);
    head.remove_prefix(line.size());
    if (parser.feed(line) && !trimmed(line).empty()) widths.push_back(parser.fields().size());
  }
  return widths;
}

std::unique_ptr<RecordSource> text_records(std::unique_ptr<LineSource> lines, char delimiter) {
  return std::make_unique<TextRecords>(std::move(lines), delimiter);
}

}  // namespace workings
