#include "files/aligned.h"

#include <algorithm>

#include "base/strings.h"
#include "files/layout.h"
#include "files/text_records.h"
#include "files/tokens.h"

namespace workings {
namespace {

Cells split_at_blanks(std::string_view line) {
  Cells cells;
  if (line.starts_with("# ")) line.remove_prefix(2);  // as NumPy and gnuplot write a header
  for (line = trimmed(line); !line.empty();) {
    Token token = take_field(line, " \t", "\"");
    cells.push_back(token.is_quoted && is_na_word(token.text) ? as_text_cell(token.text)
                                                              : std::move(token.text));
  }
  return cells;
}

// Whether splitting at tabs would be wrong: tabs are doubled for alignment, or spaces align several
// numbers between two tabs.
bool tabs_fall_short(std::string_view head, const std::vector<std::string_view>& lines,
                     size_t agreeing) {
  const auto holds_numbers = [](const std::string& field) {
    const auto is_number = [](const std::string& cell) { return parse_number(cell).has_value(); };
    return trimmed(field).find("  ") != std::string_view::npos &&
           std::ranges::all_of(split_at_blanks(field), is_number);
  };
  const size_t crowded = std::ranges::count_if(lines, [&](std::string_view line) {
    return std::ranges::any_of(split(line, '\t'), holds_numbers);
  });
  const std::vector<size_t> widths = record_widths(head, '\t');
  const size_t agreeing_by_tabs = std::ranges::count(widths, usual_width(widths));
  return (agreeing == lines.size() && agreeing_by_tabs < widths.size()) ||
         (agreeing >= agreeing_by_tabs && 2 * crowded > lines.size());
}

class AlignedRecords final : public RecordSource {
 public:
  explicit AlignedRecords(std::unique_ptr<LineSource> lines) : lines_(std::move(lines)) {}

  std::optional<Fields> next() override {
    const std::optional<std::string_view> text = lines_->next();
    if (!text) return std::nullopt;
    return joined_.emplace(split_at_blanks(*text)).fields;
  }
  size_t line() const override { return lines_->line(); }

 private:
  std::unique_ptr<LineSource> lines_;
  std::optional<JoinedFields> joined_;
};

}  // namespace

bool looks_aligned(std::string_view head, bool has_tabs, const ReadOptions& options) {
  const std::vector<std::string_view> lines = first_lines_of(head);
  if (lines.empty() || (has_tabs && head.find(' ') == std::string_view::npos &&
                        head.find("\t\t") == std::string_view::npos))
    return false;
  std::vector<size_t> widths;
  size_t single_values = 0;
  for (const std::string_view line : lines) {
    widths.push_back(split_at_blanks(line).size());
    const CellKind kind = read_cell(trimmed(line)).kind;
    const bool is_date = kind == CellKind::date || kind == CellKind::ambiguous_date;
    single_values += is_date || (is_number_or_date(kind) && widths.back() == 2) ? 1 : 0;
  }
  const size_t width = usual_width(widths);
  const size_t agreeing = std::ranges::count(widths, width);
  if (width < 2) return false;
  if (has_tabs) return tabs_fall_short(head, lines, agreeing);
  // The text may still be a single column of names, dates or numbers such as 1 234.
  const std::string_view first = trimmed(lines[0]);
  if (std::ranges::count(options.known_names, first) +
              std::ranges::count(options.known_values, first) >
          0 ||
      single_values + 1 >= std::max<size_t>(2, lines.size()))
    return false;
  if (width > 2 && agreeing + 1 == lines.size())
    return true;  // R's header has no field for the row names
  return width == 2 ? agreeing == lines.size() : 4 * agreeing >= 3 * lines.size();
}

std::unique_ptr<RecordSource> aligned_records(std::unique_ptr<LineSource> lines) {
  return std::make_unique<AlignedRecords>(std::move(lines));
}

}  // namespace workings
