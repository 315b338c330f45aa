#include "containers/xls_records.h"

#include <bit>
#include <cmath>

#include "base/strings.h"
#include "containers/compound_file.h"

namespace workings {
namespace {

// By the names that Microsoft's specification MS-XLS gives them.
enum class Biff : uint16_t {
  formula = 0x06,
  eof = 0x0A,
  date_1904 = 0x22,
  file_pass = 0x2F,
  bound_sheet = 0x85,
  mul_rk = 0xBD,
  xf = 0xE0,
  merge_cells = 0xE5,
  number = 0x203,
  bool_err = 0x205,
  string = 0x207,
  rk = 0x27E,
  format = 0x41E,
  bof = 0x809
};

size_t word_at(std::string_view bytes, size_t at) { return number_at<uint16_t>(bytes, at); }
size_t byte_at(std::string_view bytes, size_t at) { return number_at<uint8_t>(bytes, at); }

// An RK number is a whole number or the upper part of a double, in either case perhaps in
// hundredths.
double rk_at(std::string_view bytes, size_t at) {
  const auto bits = number_at<uint32_t>(bytes, at);
  const double number = (bits & 2) != 0 ? static_cast<int32_t>(bits) >> 2
                                        : std::bit_cast<double>(uint64_t{bits & ~3U} << 32);
  return (bits & 1) != 0 ? number / 100 : number;
}

TabCell truth_or_error(Address at, size_t value, bool is_error) {
  return {at, TabCell::Kind::text, is_error ? "#N/A" : value == 0 ? "FALSE" : "TRUE"};
}

}  // namespace

// From one BOF to its EOF, without the charts that are nested between them.
template <class Take>
void XlsRecords::for_records(size_t offset, const Take& take) const {
  for (int depth = 0; offset + 4 <= stream_.size();) {
    const auto type = static_cast<Biff>(word_at(stream_, offset));
    const std::string_view record =
        std::string_view(stream_).substr(offset + 4, word_at(stream_, offset + 2));
    offset += 4 + record.size();
    if (type == Biff::bof) ++depth;
    if (depth == 1) take(type, record);
    if (type == Biff::eof && --depth <= 0) return;
  }
}

XlsRecords::XlsRecords(std::string_view file) : stream_(compound_stream(file, "Workbook")) {
  if (stream_.empty()) stream_ = compound_stream(file, "Book");
  for_records(0, [&](Biff type, std::string_view record) {
    if (type == Biff::bof) has_unicode_ = word_at(record, 0) >= 0x600;
    if (type == Biff::file_pass) is_encrypted_ = true;
    if (type == Biff::date_1904) formats_.counts_from_1904 = word_at(record, 0) != 0;
    if (type == Biff::xf) formats_.of_style.push_back(word_at(record, 2));
    if (type == Biff::format && record.size() > 3)
      formats_.own_codes[word_at(record, 0)] =
          has_unicode_ ? text_in(record.substr(2)) : std::string(record.substr(3));
    if (type == Biff::bound_sheet)
      sheets.push_back(
          {number_at<uint32_t>(record, 0), (byte_at(record, 4) & 3) != 0, byte_at(record, 5) == 0});
  });
}

// A length, a flag for two bytes to a character, and the characters.
std::string XlsRecords::text_in(std::string_view bytes) const {
  const bool is_wide = has_unicode_ && (byte_at(bytes, 2) & 1) != 0;
  std::u16string units;
  for (size_t at = has_unicode_ ? 3 : 2; at < bytes.size() && units.size() < word_at(bytes, 0);
       at += is_wide ? 2 : 1)
    units += static_cast<char16_t>(is_wide ? word_at(bytes, at) : byte_at(bytes, at));
  std::erase(units, 0);
  return in_utf8(units);
}

// What is not a number is hidden in a NaN. A text then follows in a record of its own.
TabCell XlsRecords::formula_value(std::string_view record, Address at) const {
  const auto number = number_at<double>(record, 6);
  if (std::isfinite(number)) return formats_.cell_for(number, word_at(record, 4), at);
  const size_t kind = byte_at(record, 6);
  return kind == 1 || kind == 2 ? truth_or_error(at, byte_at(record, 8), kind == 2) : TabCell{at};
}

XlsRecords::Extras XlsRecords::extras_of(const Sheet& sheet) const {
  Extras extras;
  Address last_formula;
  const auto add_number = [&](Address at, size_t style, double number) {
    if (style < formats_.of_style.size() && formats_.of_style[style] != 0 && std::isfinite(number))
      extras.cells[at] = formats_.cell_for(number, style, at);
  };
  for_records(sheet.offset, [&](Biff type, std::string_view record) {
    const Address at{word_at(record, 0), word_at(record, 2)};
    if (type == Biff::number) add_number(at, word_at(record, 4), number_at<double>(record, 6));
    for (size_t i = 4; (type == Biff::rk || type == Biff::mul_rk) && i + 6 <= record.size(); i += 6)
      add_number({at.row, at.col + i / 6}, word_at(record, i), rk_at(record, i + 2));
    if (type == Biff::formula) extras.cells[last_formula = at] = formula_value(record, at);
    if (type == Biff::string)
      extras.cells[last_formula] = {last_formula, TabCell::Kind::text, text_in(record)};
    if (type == Biff::bool_err)
      extras.cells[at] = truth_or_error(at, byte_at(record, 6), byte_at(record, 7) != 0);
    for (size_t i = 2; type == Biff::merge_cells && i + 8 <= record.size(); i += 8) {
      extras.merged.push_back({"",
                               {word_at(record, i), word_at(record, i + 4)},
                               {word_at(record, i + 2), word_at(record, i + 6)}});
    }
  });
  return extras;
}

}  // namespace workings
