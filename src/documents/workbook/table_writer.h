#pragma once

#include <memory>
#include <string>

namespace workings {

// A workbook of one plain table, written row by row. Text never becomes a formula.
class XlsxTableWriter {
 public:
  XlsxTableWriter();
  ~XlsxTableWriter();

  void add(const std::string& text);
  void add(double number);
  void end_row();
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace workings
