#include "files/arff.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"
#include "files/grid.h"
#include "files/layout.h"
#include "files/tokens.h"

namespace workings {
namespace {

constexpr std::string_view arff_quotes = "'\"";

bool is_arff_comment(std::string_view line) { return line.empty() || line.starts_with('%'); }

std::string take_keyword(std::string_view& line) {
  return ascii_lowercase(take_field(line, " \t{", "").text);
}

bool take_mark(std::string_view& rest, char mark) {
  if (!rest.starts_with(mark)) return false;
  rest = trimmed(rest.substr(1));
  return true;
}

// Only a bare question mark is missing: NA may be one of an attribute's categories.
std::string take_arff_value(std::string_view& rest, std::string_view ends) {
  Token token = take_field(rest, ends, arff_quotes);
  if (token.is_quoted) return as_text_cell(trimmed_cell(token.text));
  if (const size_t comment = token.text.find(" %"); comment != std::string::npos) {
    token.text = std::string(trimmed(token.text.substr(0, comment)));
    rest = {};
  }
  return token.text == "?" ? token.text : as_text_cell(token.text);
}

// The first record is the attributes' names, as a header.
class ArffRecords final : public RecordSource {
 public:
  explicit ArffRecords(std::unique_ptr<LineSource> lines) : lines_(std::move(lines)) {
    while (auto line = next_line()) {
      const std::string keyword = take_keyword(*line);
      if (keyword == "@data" && !names_.empty()) return;
      if (keyword == "@attribute") {
        add_attribute(*line);
      } else if (keyword != "@relation") {
        throw fault(tr("expected {0}, but found {1}", "@attribute", quote(keyword)));
      }
    }
    throw error_at({lines_->name()}, tr("there are no data rows"));
  }

  std::optional<Fields> next() override {
    if (!std::exchange(has_begun_, true)) return joined_.emplace(names_).fields;
    std::optional<std::string_view> line = next_line();
    if (!line) return std::nullopt;
    return joined_.emplace(take_mark(*line, '{') ? sparse_row(*line) : dense_row(*line)).fields;
  }
  size_t line() const override { return lines_->line(); }

  std::optional<DateOrder> date_order;

 private:
  Error fault(const Text& message) const {
    return error_at({lines_->name(), lines_->line()}, message);
  }

  std::optional<std::string_view> next_line() {
    while (const auto line = lines_->next()) {
      if (!is_arff_comment(trimmed(*line))) return trimmed(*line);
    }
    return std::nullopt;
  }

  void add_attribute(std::string_view rest) {
    using enum Declaration::Type;
    names_.push_back(take_field(rest, " \t{", arff_quotes).text);
    if (take_mark(rest, '{')) {
      declarations.push_back({categorical});
      zeros_.push_back(take_arff_value(rest, ",}"));
      // A long list may go on over several lines.
      while (rest.find('}') == std::string_view::npos) rest = next_line().value_or("}");
      return;
    }
    const std::string type = take_keyword(rest);
    const bool is_numeric = type == "numeric" || type == "real" || type == "integer";
    if (!is_numeric && type != "string" && type != "date")
      throw fault(tr("an attribute of the type {0} cannot be read", quote(type)));
    declarations.push_back({is_numeric ? numeric : type == "string" ? categorical : unknown});
    zeros_.emplace_back(is_numeric ? "0" : "?");
    // The date's pattern is in Java's syntax, such as dd/MM/yyyy.
    if (type == "date" && rest.find('d') < rest.find('y'))
      date_order = rest.find('d') < rest.find('M') ? DateOrder::dmy : DateOrder::mdy;
  }

  Cells dense_row(std::string_view rest) {
    const bool has_commas = names_.size() == 1 || rest.find(',') != std::string_view::npos;
    Cells cells;
    while (!is_arff_comment(rest) && !(cells.size() == names_.size() && is_weight(rest))) {
      cells.push_back(take_arff_value(rest, has_commas ? "," : " \t"));
      take_mark(rest, ',');
    }
    if (cells.size() == names_.size()) return cells;
    throw fault(tr("expected {0:value|values}, but found {1}", names_.size(), cells.size()));
  }

  Cells sparse_row(std::string_view rest) {
    Cells cells = zeros_;
    while (!take_mark(rest, '}')) {
      const std::string word = take_field(rest, " \t", "").text;
      const double index = parse_number(word).value_or(-1);
      if (!(index >= 0 && index < static_cast<double>(cells.size())) ||
          index != std::floor(index)) {
        throw fault(tr("expected an index from 0 to {0}, or a closing brace, but found {1}",
                       cells.size() - 1, quote(word)));
      }
      cells[static_cast<size_t>(index)] = take_arff_value(rest, ",}");
      take_mark(rest, ',');
    }
    take_mark(rest, ',');
    is_weight(rest);
    return cells;
  }

  // A row's weight follows it in braces.
  bool is_weight(std::string_view rest) {
    if (rest.starts_with('{') && !std::exchange(has_weights_, true)) {
      notes.emplace_back(
          NoteCode::reading,
          tr("{0}: the weights in braces are not used; --weight takes them from a column",
             lines_->name()));
    }
    return rest.starts_with('{');
  }

  std::unique_ptr<LineSource> lines_;
  Cells names_;
  Cells zeros_;  // what a sparse row leaves out: 0, or the first category
  std::optional<JoinedFields> joined_;
  bool has_begun_ = false;
  bool has_weights_ = false;
};

}  // namespace

bool looks_like_arff(std::string_view head) {
  while (!head.empty()) {
    std::string_view line = first_line_of(head);
    head.remove_prefix(line.size());
    if (!is_arff_comment(trimmed(line))) return take_keyword(line) == "@relation";
  }
  return false;
}

std::unique_ptr<RowSource> open_arff(std::unique_ptr<LineSource> lines,
                                     const ReadOptions& options) {
  Table table{.file = lines->name(), .format = TableFormat::arff};
  auto records = std::make_unique<ArffRecords>(std::move(lines));
  ReadOptions resolved = options;
  resolved.decimal = Decimal::point;
  if (!options.date_order) resolved.date_order = records->date_order;
  return open_grid(std::move(records), std::move(table), resolved);
}

}  // namespace workings
