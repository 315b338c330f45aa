#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.h"

// The records that make up an .xls workbook, by the names of Microsoft's specification MS-XLS.
namespace workings {

enum class Biff : uint16_t {
  formula = 0x06,
  eof = 0x0A,
  date_1904 = 0x22,
  file_pass = 0x2F,
  continuation = 0x3C,
  bound_sheet = 0x85,
  mul_rk = 0xBD,
  xf = 0xE0,
  merge_cells = 0xE5,
  sst = 0xFC,
  label_sst = 0xFD,
  number = 0x203,
  label = 0x204,
  bool_err = 0x205,
  string = 0x207,
  rk = 0x27E,
  format = 0x41E,
  bof = 0x809
};

// One record, whose fields are consumed from the front. A long record continues in further pieces.
// Reading past its end gives zeros.
class BiffRecord {
 public:
  BiffRecord(Biff kind, std::vector<std::string_view> pieces)
      : type(kind), pieces_(std::move(pieces)) {}

  bool at_end();
  // A little-endian number of up to eight bytes.
  uint64_t take(size_t bytes);
  void skip(size_t bytes);
  std::string take_text(size_t bytes_of_length = 2);

  const Biff type;

 private:
  std::vector<std::string_view> pieces_;
  size_t piece_ = 0;
};

// Visits the records from the BOF at `offset` to its EOF, skipping nested charts. False if the
// stream ends first.
bool for_biff_records(std::string_view stream, size_t offset, FunctionRef<void(BiffRecord&)> use);

}  // namespace workings
