#include "data/records.h"

#include <csv.h>

#include "base/strings.h"

namespace workings {

RecordParser::RecordParser(char delimiter)
    : parser_(new csv_parser, [](csv_parser* parser) {
        csv_free(parser);
        delete parser;
      }) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), 1 << 16);
}

bool RecordParser::feed(std::string_view line) {
  if (complete_) {
    text_.clear();
    ends_.clear();
    complete_ = false;
  }
  const auto on_field = [](void* field, size_t size, void* state) {
    auto& self = *static_cast<RecordParser*>(state);
    self.text_ += trimmed({static_cast<const char*>(field), size});
    self.ends_.push_back(self.text_.size());
  };
  const auto on_record = [](int, void* state) {
    static_cast<RecordParser*>(state)->complete_ = true;
  };
  const auto parse = [&](std::string_view text) {
    csv_parse(parser_.get(), text.data(), text.size(), on_field, on_record, this);
  };
  parse(line);
  if (!line.ends_with('\n') && !line.ends_with('\r')) parse("\n");
  inside_quotes_ = !complete_ && (inside_quotes_ || !trimmed(line).empty());
  return complete_;
}

std::string_view RecordParser::operator[](size_t field) const {
  const size_t begin = field == 0 ? 0 : ends_[field - 1];
  return std::string_view(text_).substr(begin, ends_[field] - begin);
}

std::vector<std::string> RecordParser::fields() const {
  std::vector<std::string> all;
  all.reserve(size());
  for (size_t f = 0; f < size(); ++f) all.emplace_back((*this)[f]);
  return all;
}

std::string csv_field(std::string_view text, char delimiter) {
  if (text.find_first_of(std::string{delimiter, '"', '\r', '\n'}) == std::string_view::npos)
    return std::string(text);
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

}  // namespace workings
