#pragma once

#include <xlsxwriter.h>

#include <clocale>
#include <map>
#include <memory>

#include "paint/colours.h"
#include "xlsx/address.h"

// A thin wrapper of libxlsxwriter that returns the workbook's bytes.
namespace workings {

struct CellStyle {
  enum Side : uint8_t { left = 1, right = 2, top = 4, bottom = 8 };

  colours::Colour ink = colours::ink;
  std::optional<colours::Colour> fill;
  uint8_t align = LXW_ALIGN_LEFT;
  lxw_format_borders border = LXW_BORDER_NONE;
  uint8_t red_sides = 0;
  int size = 11;
  bool bold = false;
  bool is_text = false;  // the number format "@", which keeps typed input as text
  bool unlocked = false;
  auto operator<=>(const CellStyle&) const = default;
};

// Throws for a failure.
void check_xlsx(lxw_error status);

inline lxw_row_t row_of(Address at) { return static_cast<lxw_row_t>(at.row); }
inline lxw_col_t col_of(Address at) { return static_cast<lxw_col_t>(at.col); }

class Book {
 public:
  Book();
  ~Book();
  Book(const Book&) = delete;
  Book& operator=(const Book&) = delete;

  lxw_worksheet* add_tab(const std::string& name, bool hidden = false);
  lxw_format* format(const CellStyle& style);
  // Always as text, and never as a formula.
  void write(lxw_worksheet* tab, Address at, const std::string& text, const CellStyle& style = {});
  void name(const std::string& name, const Area& area);
  std::string finish();

 private:
  // The library formats numbers with printf, so in the locale of a German program it would write
  // 3,03. This thread has the C locale for as long as the book is open.
  std::unique_ptr<std::remove_pointer_t<locale_t>, locale_t (*)(locale_t)> former_locale_;
  std::string path_;  // this version of the library needs a file
  std::unique_ptr<lxw_workbook, void (*)(lxw_workbook*)> workbook_;
  std::map<CellStyle, lxw_format*> formats_;
};

}  // namespace workings
