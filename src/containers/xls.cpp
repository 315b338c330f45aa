#include "containers/xls.h"

#include <bit>
#include <cmath>

#include "base/error.h"
#include "containers/biff.h"
#include "containers/compound_file.h"
#include "table/limits.h"
#include "xlsx/number_formats.h"

namespace workings {
namespace {

// An RK number is an integer or the upper half of a double, and may count hundredths.
double from_rk(uint64_t bits) {
  const double number = (bits & 2) != 0 ? static_cast<int32_t>(bits) >> 2
                                        : std::bit_cast<double>((bits & ~uint64_t{3}) << 32);
  return (bits & 1) != 0 ? number / 100 : number;
}

std::string truth_or_error(uint64_t value, bool is_error) {
  return is_error ? "#N/A" : value == 0 ? "FALSE" : "TRUE";
}

// A tab has at most 65,536 rows, so its cells are simply kept.
class ListedCells final : public CellSource {
 public:
  std::optional<TabCell> next() override {
    while (next_ < cells.size() && cells[next_].text.empty()) ++next_;
    return next_ < cells.size() ? std::optional(std::move(cells[next_++])) : std::nullopt;
  }

  std::vector<TabCell> cells;

 private:
  size_t next_ = 0;
};

class XlsBook final : public Spreadsheet {
 public:
  XlsBook(std::string_view bytes, std::string file)
      : file_(std::move(file)), stream_(compound_stream(bytes, "Workbook")) {
    if (!for_biff_records(stream_, 0, [&](BiffRecord& record) { read_global(record); }))
      throw fault();
  }

  std::unique_ptr<CellSource> cells_of(size_t tab) override {
    auto listed = std::make_unique<ListedCells>();
    room_ = limits::workbook_mb << 20;
    if (!for_biff_records(stream_, offsets_[tab],
                          [&](BiffRecord& record) { read_cells(record, *listed); }))
      throw fault();
    std::ranges::stable_sort(listed->cells, {}, &TabCell::at);
    return listed;
  }

 private:
  Error fault() const {
    return error_at(
        {file_},
        tr("this is not an xls workbook of Excel 97 or later, or it is damaged or has a password; "
           "save it as .xlsx or CSV"));
  }

  void read_global(BiffRecord& record) {
    using enum Biff;
    if (record.type == file_pass || (record.type == bof && record.take(2) != 0x600)) throw fault();
    if (record.type == date_1904) formats_.counts_from_1904 = record.take(2) != 0;
    if (record.type == xf) formats_.of_style.push_back(record.take(4) >> 16);
    if (record.type == format) {
      const size_t id = record.take(2);
      formats_.own_codes[id] = record.take_text();
    } else if (record.type == bound_sheet) {
      offsets_.push_back(record.take(4));
      const bool is_hidden_or_a_chart = (record.take(2) & 0xFF03) != 0;
      tabs.push_back({record.take_text(1), is_hidden_or_a_chart});
    } else if (record.type == sst) {
      for (record.skip(8); !record.at_end();) shared_.push_back(record.take_text());
    }
  }

  void read_cells(BiffRecord& record, ListedCells& listed) {
    using enum Biff;
    if (record.type == merge_cells) {
      for (size_t count = record.take(2); count > 0 && !record.at_end(); --count) {
        Area& area = listed.merged.emplace_back();
        for (size_t* edge : {&area.first.row, &area.last.row, &area.first.col, &area.last.col})
          *edge = record.take(2);
      }
    } else if (record.type == string) {  // the text that the formula before it gave
      if (!listed.cells.empty()) listed.cells.back().text = record.take_text();
    } else {
      read_values(record, listed.cells);
    }
  }

  void read_values(BiffRecord& record, std::vector<TabCell>& cells) {
    using enum Biff;
    Address at{static_cast<size_t>(record.take(2)), static_cast<size_t>(record.take(2))};
    size_t style = record.take(2);
    const auto add_text = [&](std::string text) {
      cells.push_back({at, TabCell::Kind::text, std::move(text)});
    };
    if (record.type == label) add_text(record.take_text());
    if (record.type == label_sst) add_text(shared_text(record.take(4)));
    if (record.type == bool_err) {
      const uint64_t value = record.take(1);
      add_text(truth_or_error(value, record.take(1) != 0));
    } else if (record.type == rk || record.type == mul_rk) {
      // A run of cells ends with its last column, where the next style would be.
      for (; !record.at_end(); style = record.take(2), ++at.col)
        cells.push_back(formats_.cell_for(from_rk(record.take(4)), style, at));
    } else if (record.type == number || record.type == formula) {
      // A formula's value that is not a number is hidden in a NaN.
      const uint64_t bits = record.take(8);
      const uint64_t kind = bits & 0xFF;
      if (const auto value = std::bit_cast<double>(bits); std::isfinite(value))
        return cells.push_back(formats_.cell_for(value, style, at));
      add_text(kind == 1 || kind == 2 ? truth_or_error(bits >> 16 & 0xFF, kind == 2) : "");
    }
  }

  // One long text may be used by every cell, so the total size is limited.
  const std::string& shared_text(size_t index) {
    if (index >= shared_.size()) throw fault();
    if (shared_[index].size() > room_)
      throw error_at({file_}, tr("it unpacks to more than {0} MB", limits::workbook_mb));
    room_ -= shared_[index].size();
    return shared_[index];
  }

  std::string file_;
  std::string stream_;
  std::vector<size_t> offsets_;  // of the tabs
  std::vector<std::string> shared_;
  NumberFormats formats_;
  size_t room_ = 0;
};

}  // namespace

std::unique_ptr<Spreadsheet> read_xls(std::string_view bytes, const std::string& file) {
  return std::make_unique<XlsBook>(bytes, file);
}

}  // namespace workings
