#include "documents/workbook/table_writer.h"

#include "base/error.h"
#include "documents/workbook/book.h"

namespace workings {

struct XlsxTableWriter::State {
  Book book;
  lxw_worksheet* tab = book.add_tab("Sheet1");
  Address next;

  Address next_address() {
    if (next.row >= LXW_ROW_MAX || next.col >= LXW_COL_MAX)
      throw Error(tr("a workbook cannot hold so many rows or columns; write a .csv file"));
    return {next.row, next.col++};
  }
};

XlsxTableWriter::XlsxTableWriter() : state_(std::make_unique<State>()) {}
XlsxTableWriter::~XlsxTableWriter() = default;

void XlsxTableWriter::add(const std::string& text) {
  state_->book.write(state_->tab, state_->next_address(), text);
}

void XlsxTableWriter::add(double number) {
  const Address at = state_->next_address();
  check_xlsx(worksheet_write_number(state_->tab, row_of(at), col_of(at), number, nullptr));
}

void XlsxTableWriter::end_row() { state_->next = {state_->next.row + 1, 0}; }

std::string XlsxTableWriter::finish() { return state_->book.finish(); }

}  // namespace workings
