#include "documents/workbook/book.h"

#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/strings.h"

namespace workings {
namespace {

locale_t c_locale() {
  static const auto locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return locale;
}

}  // namespace

void check_xlsx(lxw_error status) {
  // Pictures wait in temporary files, and only errno says what went wrong with those.
  if (status == LXW_ERROR_CREATING_TMPFILE)
    throw ScratchFileError(tr("cannot write: {0}", std::strerror(errno)));
  if (status != LXW_NO_ERROR)
    throw Error(tr("cannot make the workbook: {0}", lxw_strerror(status)));
}

Book::Book()
    : former_locale_(uselocale(c_locale()), uselocale),
      path_(std::filesystem::temp_directory_path() / "workings-XXXXXX"),
      workbook_(nullptr, lxw_workbook_free) {
  const int file = mkstemp(path_.data());
  if (file < 0) throw error_at({path_}, tr("cannot write: {0}", std::strerror(errno)));
  close(file);
  workbook_.reset(workbook_new(path_.c_str()));
}

Book::~Book() { std::remove(path_.c_str()); }

lxw_worksheet* Book::add_tab(const std::string& name, bool hidden) {
  lxw_worksheet* tab = workbook_add_worksheet(workbook_.get(), name.c_str());
  if (tab == nullptr) throw std::bad_alloc();
  if (hidden) worksheet_hide(tab);
  return tab;
}

lxw_format* Book::format(const CellStyle& style) {
  lxw_format*& format = formats_[style];
  if (format != nullptr) return format;
  format = workbook_add_format(workbook_.get());
  format_set_font_color(format, style.ink);
  format_set_font_size(format, style.size);
  format_set_align(format, style.align);
  format_set_align(format, LXW_ALIGN_VERTICAL_CENTER);
  if (style.fill) format_set_bg_color(format, *style.fill);
  if (style.bold) format_set_bold(format);
  if (style.is_text) format_set_num_format(format, "@");
  if (style.unlocked) format_set_unlocked(format);
  format_set_border(format, style.border);
  format_set_border_color(format, colours::line);
  const auto outline = [&](CellStyle::Side side, auto set_line, auto set_colour) {
    if ((style.red_sides & side) == 0) return;
    set_line(format, LXW_BORDER_MEDIUM);
    set_colour(format, colours::red);
  };
  outline(CellStyle::left, format_set_left, format_set_left_color);
  outline(CellStyle::right, format_set_right, format_set_right_color);
  outline(CellStyle::top, format_set_top, format_set_top_color);
  outline(CellStyle::bottom, format_set_bottom, format_set_bottom_color);
  return format;
}

void Book::write(lxw_worksheet* tab, Address at, const std::string& text, const CellStyle& style) {
  constexpr size_t most_letters = 30'000;
  // The library would treat text between <r> and </r> as rich-text markup.
  const std::string safe =
      (text.starts_with("<r>") ? "\u200b" : "") + shortened(printable(text), most_letters);
  check_xlsx(worksheet_write_string(tab, row_of(at), col_of(at), safe.c_str(), format(style)));
}

void Book::name(const std::string& name, const Area& area) {
  check_xlsx(workbook_define_name(workbook_.get(), name.c_str(), ("=" + area.name()).c_str()));
}

std::string Book::finish() {
  // The library ignores a failed write to its own scratch files, and would zip half a sheet.
  errno = 0;
  const lxw_error status = workbook_close(workbook_.release());
  if (errno == EFBIG || errno == ENOSPC || errno == EDQUOT)
    throw ScratchFileError(tr("cannot write: {0}", std::strerror(errno)));
  check_xlsx(status);
  return read_file(path_);
}

}  // namespace workings
