#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace workings {

// A record's fields. They are views, in order, of one buffer, so that one copy takes them all.
using Fields = std::span<const std::string_view>;

// Copies separate strings into one buffer, to make Fields of them.
struct JoinedFields {
  template <class Texts>
  explicit JoinedFields(const Texts& cells) {
    for (const auto& cell : cells) text += cell;
    for (size_t at = 0; const auto& cell : cells) {
      fields.emplace_back(text.data() + at, cell.size());
      at += cell.size();
    }
  }
  JoinedFields(const JoinedFields&) = delete;
  JoinedFields& operator=(const JoinedFields&) = delete;

  std::string text;
  std::vector<std::string_view> fields;
};

// Cuts lines into the fields of a record, by RFC 4180: a quoted field may hold the delimiter,
// doubled quotes and line breaks. Spaces around a field are dropped.
class RecordParser {
 public:
  // With `marks_text`, a quoted "NA" gets the `text_marker`.
  explicit RecordParser(char delimiter, bool marks_text = false);

  // True if the line completes a record. Its fields last until the next call, and as long as the
  // line does.
  bool feed(std::string_view line);
  Fields fields() const { return fields_; }

  bool inside_quotes() const { return inside_quotes_; }
  size_t open_field() const { return ends_.size(); }
  // A record of several lines with an odd number of quotes has swallowed other rows.
  bool has_stray_quote() const { return lines_ > 1 && quotes_ % 2 == 1; }

 private:
  void split_plain(std::string_view line);
  void parse_quoted(std::string_view line);

  char delimiter_;
  bool marks_text_;
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  std::vector<std::string_view> fields_;
  std::string text_;  // of quoted fields, which end at `ends_`
  std::vector<size_t> ends_;
  bool inside_quotes_ = false;
  size_t lines_ = 0;
  size_t quotes_ = 0;
};

constexpr bool can_delimit(char c) { return c != '"' && c != '\r' && c != '\n' && c > 0; }

// How many fields there are up to the last that is not empty.
size_t extent_of(Fields fields);

// One field of a line, quoted if it must be.
std::string csv_field(std::string_view text, char delimiter = ',');
// The same for a file that a spreadsheet may open: text that it would compute gets a ' in front.
std::string spreadsheet_field(std::string_view text, char delimiter = ',');

}  // namespace workings
