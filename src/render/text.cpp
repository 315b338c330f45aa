#include <algorithm>
#include <set>
#include <span>

#include "base/strings.h"
#include "base/text_table.h"
#include "render/render.h"
#include "sheet/formatting.h"
#include "sheet/narration.h"

namespace workings {
namespace {

constexpr size_t prose_width = 96;
constexpr const char* indent = "    ";

bool is_absent(const Cell& cell) { return cell.origin == Origin::absent; }

std::string in_lines(const std::string& prose, const std::string& margin) {
  std::string text;
  for (const std::string& line : wrapped(printable(prose), prose_width - margin.size()))
    text += margin + line + '\n';
  return text;
}

class TextWriter {
 public:
  TextWriter(const Worksheet& sheet, Language language) : sheet_(sheet), language_(language) {}

  std::string write() {
    text_ = printable(localize(sheet_.title)) + '\n' + in_lines(localize(sheet_.summary), "");
    for (size_t number = 1; const Step& step : sheet_.steps) {
      text_ += '\n' + std::to_string(number++) + ". " + printable(localize(step.title)) + '\n';
      if (!step.caption.empty()) text_ += in_lines(localize(step.caption), indent);
      if (!step.formulas.empty()) text_ += indent + printable(formulas_line(step)) + '\n';
      for (const GridRef grid : step.grids) write_grid(grid.index);
      if (step.grids.empty()) write_words(sheet_.sections[sheet_.section_of(step)]);
    }
    if (!sheet_.terms.empty()) text_ += '\n' + localize(tr("Terms")) + '\n';
    for (const auto& [name, definition] : sheet_.terms)
      text_ += in_lines(localize(tr("{0}: {1}", name, definition)), indent);
    return text_;
  }

 private:
  std::string localize(const Text& text) const { return text.in(language_); }

  // Each grid is written once, and a grid of givens no later than its first use.
  void write_grid(size_t g) {
    const Grid& grid = sheet_.grids[g];
    if (!written_.insert(g).second) return;
    for (const Cell& cell : grid.cells) {
      for (const CellId operand : cell.operands()) write_grid(operand.grid);
    }
    if (grid.tint == Tint::echo || std::ranges::all_of(grid.cells, is_absent)) return;

    const std::optional<CellId> example = best_example(sheet_, g);
    text_ += '\n';
    if (example && grid.cols.size() == 1) return write_each_cell(g);
    write_table(grid, spans_beside(g));
    if (!example) return;
    text_ +=
        indent + printable(localize(tr("For example: {0}", arithmetic(sheet_, *example)))) + '\n';
  }

  void write_words(const Section& section) {
    if (section.table.empty() || !tables_.insert(&section).second) return;
    std::vector<std::vector<std::string>> lines;
    for (const std::vector<Text>& row : section.table) {
      lines.emplace_back();
      for (const Text& words : row) lines.back().push_back(localize(words));
    }
    text_ += '\n' + text_table(lines, "l", indent);
  }

  void write_each_cell(size_t g) {
    const Grid& grid = sheet_.grids[g];
    std::vector<std::vector<std::string>> lines;
    for (size_t r = 0; r < grid.cells.size(); ++r) {
      if (is_absent(grid.cells[r])) continue;
      lines.emplace_back();
      if (!grid.rows.names.empty()) lines.back().push_back(row_name(grid, r));
      lines.back().push_back(localize(arithmetic(sheet_, {g, r})));
    }
    text_ += text_table(lines, "l", indent);
  }

  std::string row_name(const Grid& grid, size_t r) const {
    return grid.rows.names.empty() ? "" : shortened(printable(localize(grid.rows.names[r])), 100);
  }

  // For each row, its part of a waterfall that follows this grid in its band.
  std::map<size_t, std::string> spans_beside(size_t g) const {
    std::map<size_t, std::string> bars;
    for (const Section& section : sheet_.sections) {
      for (const Band& band : section.bands) {
        const auto* first = band.empty() ? nullptr : std::get_if<GridRef>(&band.front().content);
        if (first == nullptr || first->index != g) continue;
        if (const auto* plot = std::get_if<Plot>(&band.back().content)) draw_spans(*plot, bars);
      }
    }
    return bars;
  }

  void draw_spans(const Plot& plot, std::map<size_t, std::string>& bars) const {
    constexpr double letters = 30;
    const auto place = [&](const Formula& x) {
      return static_cast<size_t>(std::lround(letters * (sheet_.evaluate(x).value - plot.x.low) /
                                             (plot.x.high - plot.x.low)));
    };
    for (const Series& series : plot.series) {
      for (size_t i = 0; series.mark == Mark::spans && i + 1 < series.points.size(); i += 2) {
        const size_t from = place(series.points[i].first);
        const size_t to = place(series.points[i + 1].first);
        bars[static_cast<size_t>(series.points[i].second.number)] =
            std::string(std::min(from, to), ' ') + (from == to  ? "|"
                                                    : to > from ? std::string(to - from, '+')
                                                                : std::string(from - to, '-'));
      }
    }
  }

  void write_table(const Grid& grid, const std::map<size_t, std::string>& bars) {
    std::vector<std::vector<std::string>> lines{{join(split(localize(grid.symbol), '\n'), " ")}};
    for (const Text& name : grid.cols.names)
      lines[0].push_back(shortened(printable(localize(name)), 12));
    const size_t cols = grid.cols.size();
    for (size_t r = 0; r < grid.rows.size(); ++r) {
      if (std::ranges::all_of(std::span(grid.cells).subspan(r * cols, cols), is_absent)) continue;
      // With no names in the way, the symbol stands beside the first row.
      if (r > 0 || !grid.cols.names.empty() || !grid.rows.names.empty()) {
        lines.push_back({row_name(grid, r)});
      }
      for (const Cell& cell : std::span(grid.cells).subspan(r * cols, cols))
        lines.back().push_back(cell.origin == Origin::blank ? "____" : localize(cell_text(cell)));
      if (bars.contains(r)) lines.back().push_back(bars.at(r));
    }
    text_ += text_table(lines, bars.empty() ? "lr" : "lrl", indent);
  }

  const Worksheet& sheet_;
  Language language_;
  std::set<size_t> written_;
  std::set<const Section*> tables_;
  std::string text_;
};

}  // namespace

std::string sheet_text(const Worksheet& sheet, Language language) {
  return TextWriter(sheet, language).write();
}

}  // namespace workings
