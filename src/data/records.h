#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace workings {

// Cuts lines into the fields of a record, by RFC 4180: a quoted field may hold the delimiter,
// doubled quotes and line breaks. Spaces around a field are dropped.
class RecordParser {
 public:
  explicit RecordParser(char delimiter);

  // True if the line completes a record, whose fields last until the next call.
  bool feed(std::string_view line);
  bool inside_quotes() const { return inside_quotes_; }

  size_t size() const { return ends_.size(); }
  std::string_view operator[](size_t field) const;
  std::vector<std::string> fields() const;
  bool is_blank() const { return text_.empty(); }

 private:
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  std::string text_;
  std::vector<size_t> ends_;
  bool complete_ = false;
  bool inside_quotes_ = false;
};

// One field of a line, quoted if it must be.
std::string csv_field(std::string_view text, char delimiter = ',');

}  // namespace workings
