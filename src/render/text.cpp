#include <algorithm>
#include <set>
#include <span>

#include "base/strings.h"
#include "base/text_table.h"
#include "render/render.h"
#include "sheet/spelling.h"

namespace workings {
namespace {

constexpr size_t prose_width = 96;
constexpr const char* indent = "    ";

bool is_absent(const Cell& cell) { return cell.origin == Origin::absent; }

// Breaks at spaces, and after Chinese punctuation.
std::string wrapped(const std::string& prose, const std::string& margin) {
  std::string marked = printable(prose);
  for (const std::string end : {" ", "，", "。", "；", "："}) {
    for (size_t at = 0; (at = marked.find(end, at)) != std::string::npos;) {
      marked.insert(at += end.size(), "\n");
    }
  }
  std::string text;
  std::string line;
  const auto end_line = [&] { text += margin + std::string(trimmed(line)) + '\n'; };
  for (const std::string& word : split(marked, '\n')) {
    if (!line.empty() && display_width(margin + line + word) > prose_width) {
      end_line();
      line.clear();
    }
    line += word;
  }
  end_line();
  return text;
}

class TextWriter {
 public:
  TextWriter(const Worksheet& sheet, Language language) : sheet_(sheet), language_(language) {}

  std::string write() {
    text_ = printable(say(sheet_.title)) + '\n' + wrapped(say(sheet_.summary), "");
    for (size_t number = 1; const Step& step : sheet_.steps) {
      text_ += '\n' + std::to_string(number++) + ". " + printable(say(step.title)) + '\n' +
               wrapped(say(step.caption), indent);
      for (const GridRef grid : step.grids) write_grid(grid.index);
    }
    return text_;
  }

 private:
  std::string say(const Text& text) const { return text.in(language_); }

  // Each grid is written once, and a grid of givens no later than its first use.
  void write_grid(size_t g) {
    const Grid& grid = sheet_.grids[g];
    if (!written_.insert(g).second) return;
    for (const Cell& cell : grid.cells) {
      for (const CellId operand : cell.formula.value_or(Formula()).cells())
        write_grid(operand.grid);
    }
    if (grid.tint == Tint::echo || std::ranges::all_of(grid.cells, is_absent)) return;

    const std::optional<CellId> example = best_example(sheet_, g);
    text_ += '\n';
    if (example && grid.cols.size() == 1) return write_each_cell(g);
    write_table(grid);
    if (!example) return;
    text_ += indent + printable(say(tr("For example: {0}", arithmetic(sheet_, *example)))) + '\n';
  }

  void write_each_cell(size_t g) {
    const Grid& grid = sheet_.grids[g];
    std::vector<std::vector<std::string>> lines;
    for (size_t r = 0; r < grid.cells.size(); ++r) {
      if (is_absent(grid.cells[r])) continue;
      lines.emplace_back();
      if (!grid.rows.names.empty()) lines.back().push_back(row_name(grid, r));
      lines.back().push_back(say(arithmetic(sheet_, {g, r})));
    }
    text_ += text_table(lines, "l", indent);
  }

  std::string row_name(const Grid& grid, size_t r) const {
    return grid.rows.names.empty() ? "" : shortened(printable(say(grid.rows.names[r])), 30);
  }

  void write_table(const Grid& grid) {
    std::vector<std::vector<std::string>> lines{{join(split(say(grid.symbol), '\n'), " ")}};
    for (const Text& name : grid.cols.names)
      lines[0].push_back(shortened(printable(say(name)), 12));
    const size_t cols = grid.cols.size();
    for (size_t r = 0; r < grid.rows.size(); ++r) {
      if (std::ranges::all_of(std::span(grid.cells).subspan(r * cols, cols), is_absent)) continue;
      // With no names in the way, the symbol stands beside the first row.
      if (r > 0 || !grid.cols.names.empty() || !grid.rows.names.empty()) {
        lines.push_back({row_name(grid, r)});
      }
      for (size_t c = 0; c < cols; ++c)
        lines.back().push_back(say(cell_text(grid.cells[r * cols + c])));
    }
    text_ += text_table(lines, "lr", indent);
  }

  const Worksheet& sheet_;
  Language language_;
  std::set<size_t> written_;
  std::string text_;
};

}  // namespace

std::string sheet_text(const Worksheet& sheet, Language language) {
  return TextWriter(sheet, language).write();
}

}  // namespace workings
