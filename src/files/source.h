#pragma once

#include <iconv.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace workings {

// Gives the number of bytes that it has read, which is less than `count` only at the end.
using ByteReader = std::function<size_t(void* to, size_t count)>;

class ByteSource {
 public:
  // The bytes of a file, or of standard input for "-", decompressed if they are gzipped.
  explicit ByteSource(const std::string& path);
  ByteSource(std::string name, ByteReader reader)
      : name_(std::move(name)), read_fresh_(std::move(reader)) {}

  const std::string& name() const { return name_; }

  // Up to `count` bytes, which will be read again; fewer only at the end.
  std::string_view peek(size_t count);
  // Gives the number of bytes read, which is less than `count` only at the end.
  size_t read(void* to, size_t count);
  std::string read_rest(size_t expected_bytes = 0);

 private:
  std::string name_;
  ByteReader read_fresh_;
  std::string peeked_;
};

// Up to and with the first CR or LF, if there is one.
inline std::string_view first_line_of(std::string_view text) {
  const size_t end = text.find_first_of("\r\n");
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}

// The first 200 lines that are not blank. A last line that may have been cut short is left out.
std::vector<std::string_view> first_lines_of(std::string_view text);

// The lines of a text, as UTF-8. A line ends at LF, CRLF or CR.
class LineSource {
 public:
  LineSource(ByteSource& bytes, const std::string& encoding);

  const std::string& name() const { return bytes_.name(); }

  // The start of the text, without taking it.
  std::string_view head();
  // The next line with its line end, valid until the next call.
  std::optional<std::string_view> next();
  // The next line that is not blank, without taking it.
  std::optional<std::string_view> peek_filled();
  // The number of the line that `next` last returned.
  size_t line() const { return line_; }

 private:
  bool decode_more();

  ByteSource& bytes_;
  std::string encoding_;
  std::unique_ptr<void, int (*)(iconv_t)> decoder_;
  std::string undecoded_;
  std::string text_;
  size_t position_ = 0;
  size_t line_ = 0;
};

}  // namespace workings
