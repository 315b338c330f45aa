#include "containers/xls.h"

#include <freexl.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/error.h"
#include "base/strings.h"
#include "containers/xls_records.h"

namespace workings {
namespace {

class XlsCells final : public CellSource {
 public:
  XlsCells(const void* handle, XlsRecords::Extras extras)
      : handle_(handle), extras_(std::move(extras.cells)) {
    merged = std::move(extras.merged);
    freexl_worksheet_dimensions(handle_, &rows_, &columns_);
  }

  std::optional<TabCell> next() override {
    for (; next_ < size_t{rows_} * columns_; ++next_) {
      const Address at{next_ / columns_, next_ % columns_};
      const auto extra = extras_.find(at);
      TabCell cell = extra == extras_.end() ? cell_at(at) : extra->second;
      if (cell.text.empty()) continue;
      ++next_;
      return cell;
    }
    return std::nullopt;
  }

 private:
  TabCell cell_at(Address at) const {
    using enum TabCell::Kind;
    FreeXL_CellValue cell{.type = FREEXL_CELL_NULL};
    freexl_get_cell_value(handle_, static_cast<unsigned>(at.row), static_cast<uint16_t>(at.col),
                          &cell);
    if (cell.type == FREEXL_CELL_INT) return {at, number, std::to_string(cell.value.int_value)};
    if (cell.type == FREEXL_CELL_DOUBLE) return {at, number, spell(cell.value.double_value)};
    if (cell.type == FREEXL_CELL_NULL || cell.value.text_value == nullptr) return {at};
    return {at, text, cell.value.text_value};
  }

  const void* handle_;
  std::map<Address, TabCell> extras_;
  unsigned rows_ = 0;
  uint16_t columns_ = 0;
  size_t next_ = 0;
};

class XlsBook final : public Spreadsheet {
 public:
  XlsBook(const std::string& bytes, const std::string& file) : records_(bytes) {
    const auto fault = [&] {
      return error_at({file}, tr("this is not an xls workbook, or it is damaged or has a password; "
                                 "save it as .xlsx or CSV"));
    };
    if (!records_.is_readable()) throw fault();
    // FreeXL takes only a path, and these bytes may have come through a pipe or from a gzipped
    // file.
    const std::unique_ptr<FILE, int (*)(FILE*)> copy(std::tmpfile(), std::fclose);
    if (!copy || std::fwrite(bytes.data(), bytes.size(), 1, copy.get()) != 1 ||
        std::fflush(copy.get()) != 0)
      throw error_at({file}, tr("cannot read: {0}", std::strerror(errno)));
    const void* handle = nullptr;
    const int status =
        freexl_open(("/dev/fd/" + std::to_string(fileno(copy.get()))).c_str(), &handle);
    handle_.reset(handle);
    unsigned count = 0;
    if (status != FREEXL_OK ||
        freexl_get_info(handle, FREEXL_BIFF_SHEET_COUNT, &count) != FREEXL_OK)
      throw fault();
    if (count < records_.sheets.size())
      std::erase_if(records_.sheets, [](const auto& own) { return !own.has_cells; });
    if (count != records_.sheets.size()) throw fault();
    for (const XlsRecords::Sheet& sheet : records_.sheets) {
      const char* name = nullptr;
      freexl_get_worksheet_name(handle, static_cast<uint16_t>(tabs.size()), &name);
      tabs.push_back({name == nullptr ? "" : name, sheet.hidden || !sheet.has_cells});
    }
  }

  std::unique_ptr<CellSource> cells_of(size_t tab) override {
    freexl_select_active_worksheet(handle_.get(), static_cast<uint16_t>(tab));
    return std::make_unique<XlsCells>(handle_.get(), records_.extras_of(records_.sheets[tab]));
  }

 private:
  XlsRecords records_;
  std::unique_ptr<const void, int (*)(const void*)> handle_{nullptr, freexl_close};
};

}  // namespace

std::unique_ptr<Spreadsheet> read_xls(const std::string& bytes, const std::string& file) {
  return std::make_unique<XlsBook>(bytes, file);
}

}  // namespace workings
