#include "xlsx/listing.h"

#include "base/error.h"
#include "xlsx/book.h"

namespace workings {

struct XlsxListing::State {
  Book book;
  lxw_worksheet* tab = book.add_tab("Sheet1");
  Address next;

  Address take_place() {
    if (next.row >= LXW_ROW_MAX || next.col >= LXW_COL_MAX)
      throw Error(tr("a workbook cannot hold so many rows or columns; write a .csv file"));
    return {next.row, next.col++};
  }
};

XlsxListing::XlsxListing() : state_(std::make_unique<State>()) {}
XlsxListing::~XlsxListing() = default;

void XlsxListing::add(const std::string& text) {
  state_->book.write(state_->tab, state_->take_place(), text);
}

void XlsxListing::add(double number) {
  const Address at = state_->take_place();
  check_xlsx(worksheet_write_number(state_->tab, row_of(at), col_of(at), number, nullptr));
}

void XlsxListing::end_row() { state_->next = {state_->next.row + 1, 0}; }

std::string XlsxListing::finish() { return state_->book.finish(); }

}  // namespace workings
