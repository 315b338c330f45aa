#include "documents/workbook/writer.h"

#include "base/strings.h"
#include "documents/workbook/book.h"
#include "documents/workbook/formulas.h"
#include "documents/workbook/handed_in.h"
#include "sheet/editing.h"
#include "sheet/formatting.h"
#include "sheet/layout.h"
#include "sheet/narration.h"

namespace workings {
namespace {

constexpr LayoutSizes on_tab{24, 24, 0, 44, 44, 44};
constexpr double gap_width = 16;
constexpr size_t prose_letters = 110;
constexpr size_t longest_formula = 8192;  // that Excel accepts

size_t columns_in(double length) { return static_cast<size_t>(length / on_tab.column); }
size_t rows_in(double length) { return static_cast<size_t>(length / on_tab.cell_height); }

CellStyle style_of(const Grid& grid, size_t index) {
  const Cell& cell = grid.cells[index];
  const bool is_asked = cell.origin == Origin::blank && cell.is_question();
  CellStyle style{.ink = colours::of_digits(grid, cell),
                  .fill = colours::of(grid.tint),
                  .align = LXW_ALIGN_CENTER,
                  .border = grid.tint == Tint::echo ? LXW_BORDER_DASHED : LXW_BORDER_THIN,
                  .bold = cell.is_computed() && grid.tint != Tint::echo,
                  // A spreadsheet would turn the answer 2/3 into a date.
                  .is_text = is_asked || (cell.choices && !cell.formula),
                  .unlocked = is_asked};
  if (grid.is_picture)
    style.fill = colours::between(colours::white, colours::shade, shades_of(grid)[index]);
  if (!grid.outlined) return style;
  const size_t cols = grid.cols.size();
  style.red_sides = static_cast<uint8_t>(
      (index % cols == 0 ? CellStyle::left : 0) |
      (index % cols == cols - 1 ? CellStyle::right : 0) | (index < cols ? CellStyle::top : 0) |
      (index + cols >= grid.cells.size() ? CellStyle::bottom : 0));
  return style;
}

class TabWriter {
 public:
  TabWriter(const Worksheet& sheet, RenderContext& context)
      : sheet_(sheet),
        context_(context),
        name_(localize(tr("Worksheet"))),
        tab_(book_.add_tab(name_)) {
    placement_.corners.resize(sheet.grids.size());
  }

  std::string write(const std::string& metadata) {
    write_line(sheet_.title, {.size = 16, .bold = true});
    write_line(sheet_.summary, {.ink = colours::faint});
    if (!sheet_.is_complete()) {
      write_line(tr("This sheet shows only a part of the numbers, so it cannot be edited."),
                 {.ink = colours::red});
    }
    for (const auto& [section, steps] : reading_order(sheet_)) {
      write_section(as_stills(sheet_.sections[section]));
      for (const size_t step : steps) {
        write_line(tr("{0}. {1}", step + 1, sheet_.steps[step].title), {.bold = true});
        write_line(sheet_.steps[step].caption, {});
        write_line(formulas_line(sheet_.steps[step]), {.ink = colours::computed, .size = 13});
      }
    }
    if (!sheet_.terms.empty()) write_heading(tr("Terms"));
    for (const auto& [name, definition] : sheet_.terms)
      write_line(tr("{0}: {1}", name, definition), {});
    write_lists();
    for (size_t g = 0; g < sheet_.grids.size(); ++g) write_grid(g);
    if (!metadata.empty()) write_metadata(metadata);
    set_up_tab();
    return book_.finish();
  }

 private:
  std::string localize(const Text& text) const { return text.in(context_.language); }
  Address corner_of(const Box& box) const { return {row_ + rows_in(box.y), 1 + columns_in(box.x)}; }
  Area area_of(size_t grid) const {
    return {name_, placement_.corners[grid],
            placement_.of(sheet_, {grid, sheet_.grids[grid].cells.size() - 1})};
  }

  // Widens the columns under the box. A column that nothing widens stays a narrow gap.
  void make_room(const Box& box, double width) {
    const size_t first = corner_of(box).col;
    const size_t count = columns_in(box.width);
    widths_.resize(std::max(widths_.size(), first + count), gap_width);
    for (double& own : std::span(widths_).subspan(first, count))
      own = std::max(own, width / static_cast<double>(count));
  }

  void write_line(const Text& text, const CellStyle& style) {
    if (text.empty()) return;
    for (const std::string& line : wrapped(printable(localize(text)), prose_letters))
      book_.write(tab_, {row_++, 1}, line, style);
  }

  void write_text(const PlacedText& placed) {
    make_room(placed.box, std::min(text_width(placed.text), 200 + placed.box.width));
    const std::vector<std::string> lines = split(localize(placed.text), '\n');
    const size_t rows = rows_in(placed.box.height);
    const size_t columns = columns_in(placed.box.width);
    const bool in_ink = placed.role == TextRole::symbol || placed.role == TextRole::prose;
    CellStyle style{.ink = in_ink ? colours::ink : colours::faint};
    Address at = corner_of(placed.box);
    at.row += (rows - std::min(rows, lines.size())) / 2;
    if (placed.align == Align::right) {
      style.align = LXW_ALIGN_RIGHT;
      at.col += columns - 1;
    }
    if (placed.align == Align::centre) style.align = LXW_ALIGN_CENTER_ACROSS;
    for (size_t l = 0; l < std::min(rows, lines.size()) && columns > 0; ++l, ++at.row) {
      for (size_t c = 0; c < (placed.align == Align::centre ? columns : 1); ++c)
        book_.write(tab_, {at.row, at.col + c}, c == 0 ? lines[l] : "", style);
    }
  }

  void write_heading(const Text& heading) {
    ++row_;
    write_line(heading, {.ink = colours::faint, .size = 13, .bold = true});
  }

  void write_section(const Section& section) {
    write_heading(section.title);
    const Page page = lay_out(sheet_, section, on_tab);
    for (const PlacedText& text : page.texts) write_text(text);
    for (const auto& [grid, box] : page.grids) {
      placement_.corners[grid.index] = corner_of(box);
      make_room(box, box.width);
      for (const Cell& cell : sheet_[grid].cells)
        make_room(box, room_for(cell) * static_cast<double>(sheet_[grid].cols.size()));
    }
    for (const auto& [plot, box] : page.plots) {
      make_room(box, box.width);
      const std::string png = painter().plot_png(sheet_, *plot, context_);
      lxw_image_options options{.x_scale = 1 / png_density, .y_scale = 1 / png_density};
      const Address at = corner_of(box);
      check_xlsx(worksheet_insert_image_buffer_opt(
          tab_, row_of(at), col_of(at), reinterpret_cast<const unsigned char*>(png.data()),
          png.size(), &options));
    }
    row_ += rows_in(page.height) + 1;
  }

  void write_lists() {
    lxw_worksheet* tab = nullptr;
    for (const Grid& grid : sheet_.grids) {
      for (const Cell& cell : grid.cells) {
        if (!cell.choices || placement_.lists.contains(cell.choices)) continue;
        if (tab == nullptr) tab = book_.add_tab("lists", true);
        const size_t col = placement_.lists.size();
        placement_.lists[cell.choices] = {"lists", {0, col}, {cell.choices->size() - 1, col}};
        for (size_t row = 0; const Text& choice : *cell.choices)
          book_.write(tab, {row++, col}, localize(choice), {.is_text = true});
      }
    }
  }

  void write_cell(const Cell& cell, Address at, const CellStyle& style) {
    const bool is_number = !cell.choices && std::isfinite(cell.value);
    const std::string text = printable(localize(cell_text(cell)));
    const std::string formula =
        cell.formula && !style.unlocked ? spreadsheet_formula(sheet_, placement_, cell) : "";
    lxw_format* format = book_.format(style);
    if (!formula.empty() && formula.size() <= longest_formula) {
      check_xlsx(is_number ? worksheet_write_formula_num(tab_, row_of(at), col_of(at),
                                                         formula.c_str(), format, cell.value + 0.0)
                           : worksheet_write_formula_str(tab_, row_of(at), col_of(at),
                                                         formula.c_str(), format, text.c_str()));
    } else if (is_number) {
      check_xlsx(worksheet_write_number(tab_, row_of(at), col_of(at), cell.value + 0.0, format));
    } else {
      book_.write(tab_, at, text, style);
    }
    if (!cell.choices || (cell.origin != Origin::given && !style.unlocked)) return;
    std::string list = "=" + placement_.lists.at(cell.choices).name();
    lxw_data_validation menu{.validate = LXW_VALIDATION_TYPE_LIST_FORMULA,
                             .value_formula = list.data()};
    check_xlsx(worksheet_data_validation_cell(tab_, row_of(at), col_of(at), &menu));
  }

  void write_grid(size_t g) {
    const Grid& grid = sheet_.grids[g];
    for (size_t i = 0; i < grid.cells.size(); ++i) {
      if (grid.cells[i].origin != Origin::absent)
        write_cell(grid.cells[i], placement_.of(sheet_, {g, i}), style_of(grid, i));
    }
    const auto has_number = [](const Cell& cell) {
      return cell.origin != Origin::absent && std::isfinite(cell.value);
    };
    if (grid.tint != Tint::green || grid.is_picture || !std::ranges::all_of(grid.cells, has_number))
      return;
    lxw_conditional_format inactive{
        .type = LXW_CONDITIONAL_TYPE_CELL,
        .criteria = LXW_CONDITIONAL_CRITERIA_EQUAL_TO,
        .format =
            book_.format({.ink = colours::computed, .fill = colours::inactive, .bold = true})};
    const auto [tab, first, last] = area_of(g);
    check_xlsx(worksheet_conditional_format_range(tab_, row_of(first), col_of(first), row_of(last),
                                                  col_of(last), &inactive));
  }

  void write_metadata(const std::string& metadata) {
    constexpr size_t chunk = 20'000;
    lxw_worksheet* tab = book_.add_tab(metadata_tab, true);
    for (size_t row = 0; row * chunk < metadata.size(); ++row)
      book_.write(tab, {row, 0}, metadata.substr(row * chunk, chunk));
    for (size_t row = 0, g = 0; g < sheet_.grids.size(); ++g) {
      if (std::ranges::none_of(sheet_.grids[g].cells, &Cell::is_question)) continue;
      book_.write(tab, {row, 1}, sheet_.grids[g].id);
      book_.name(answers_name(row++), area_of(g));
    }
  }

  void set_up_tab() {
    constexpr double points_per_row = 18;
    constexpr uint8_t letter = 1;
    constexpr uint8_t a4 = 9;
    for (lxw_col_t col = 0; const double width : widths_) {
      worksheet_set_column_pixels(tab_, col, col, static_cast<uint32_t>(width), nullptr);
      ++col;
    }
    worksheet_set_default_row(tab_, points_per_row, LXW_FALSE);
    worksheet_gridlines(tab_, LXW_HIDE_ALL_GRIDLINES);
    worksheet_set_paper(tab_, context_.paper == Paper::a4 ? a4 : letter);
    worksheet_set_landscape(tab_);
    worksheet_fit_to_pages(tab_, 1, 0);
    if (!has_blanks(sheet_)) return;
    // The protection only prevents accidents, so it has no password.
    lxw_protection protection{.format_columns = LXW_TRUE};
    worksheet_protect(tab_, nullptr, &protection);
    worksheet_ignore_errors(tab_, LXW_IGNORE_NUMBER_STORED_AS_TEXT, "A1:XFD1048576");
  }

  const Worksheet& sheet_;
  RenderContext& context_;
  Book book_;
  std::string name_;
  lxw_worksheet* tab_;
  Placement placement_;
  std::vector<double> widths_;
  size_t row_ = 0;  // the first free row
};

}  // namespace

std::string sheet_xlsx(const Worksheet& sheet, RenderContext& context,
                       const std::string& metadata) {
  return TabWriter(sheet, context).write(metadata);
}

}  // namespace workings
