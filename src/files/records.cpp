#include "files/records.h"

#include <csv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "base/strings.h"
#include "table/cell.h"

namespace workings {
namespace {

constexpr size_t chunk_bytes = 64;

// A bitmask of where this character occurs in the first 64 bytes. That is faster than searching
// from field to field, where each search must wait for the one before.
uint64_t positions_of(char wanted, std::string_view text) {
  std::array<char, chunk_bytes> matches{};
  text.copy(matches.data(), chunk_bytes);
  for (char& c : matches) c = c == wanted ? 1 : 0;
  constexpr uint64_t gathers_bits = 0x0102'0408'1020'4080;
  uint64_t positions = 0;
  for (size_t at = 0; const uint64_t eight : std::bit_cast<std::array<uint64_t, 8>>(matches))
    positions |= (eight * gathers_bits >> 56) << 8 * at++;
  return positions;
}

// libcsv does not report which fields were quoted, so a quoted "NA" is marked before it sees the
// line. Quotes inside a longer field would be doubled, so they cannot directly follow a delimiter.
std::optional<std::string> with_quoted_na_marked(std::string_view line, char delimiter) {
  constexpr size_t none = std::string_view::npos;
  std::optional<std::string> marked;
  for (size_t open = line.find('"'); open != none; open = line.find('"', open + 1)) {
    if (open + 1 == line.size() || (line[open + 1] | 0x20) != 'n') continue;
    const size_t close = line.find('"', open + 1);
    if (close == none || !is_na_word(line.substr(open + 1, close - open - 1))) continue;
    const size_t before = line.substr(0, open).find_last_not_of(delimiter == ' ' ? '\t' : ' ');
    if (before != none && line[before] != delimiter) continue;
    if (!marked) marked = line;
    marked->insert(marked->size() - line.size() + open + 1, 1, text_marker);
  }
  return marked;
}

// Chinese and Japanese versions of Excel also take the full-width signs.
bool looks_like_formula(std::string_view text) {
  text = trimmed(text);
  const auto starts_formula = [&](std::string_view sign) {
    return text.starts_with(sign) && text != sign;
  };
  return std::ranges::any_of(name_list("=", "+", "-", "@", "＝", "＋", "－", "＠"),
                             starts_formula) &&
         !is_number_or_date(read_cell(text).kind);
}

}  // namespace

RecordParser::RecordParser(char delimiter, bool marks_text)
    : delimiter_(delimiter),
      marks_text_(marks_text),
      parser_(new csv_parser, [](csv_parser* parser) {
        csv_free(parser);
        delete parser;
      }) {
  csv_init(parser_.get(), 0);
  csv_set_delim(parser_.get(), delimiter);
  csv_set_blk_size(parser_.get(), 1 << 16);
}

bool RecordParser::feed(std::string_view line) {
  fields_.clear();
  if (!inside_quotes_) {
    text_.clear();
    ends_.clear();
    lines_ = quotes_ = 0;
  }
  if (inside_quotes_ || line.find('"') != std::string_view::npos) {
    parse_quoted(line);
  } else {
    split_plain(line);
  }
  return !inside_quotes_;
}

// Most lines have no quote, and this is several times faster than libcsv.
void RecordParser::split_plain(std::string_view line) {
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  const char* field = line.data();
  const auto end_field = [&](const char* end) {
    fields_.push_back(trimmed_cell({std::exchange(field, end + 1), end}));
  };
  for (; !line.empty(); line.remove_prefix(std::min(line.size(), chunk_bytes))) {
    for (uint64_t positions = positions_of(delimiter_, line); positions != 0;
         positions &= positions - 1)
      end_field(&line[std::countr_zero(positions)]);
  }
  end_field(line.data());
}

void RecordParser::parse_quoted(std::string_view line) {
  const auto on_field = [](void* field, size_t size, void* state) {
    auto& self = *static_cast<RecordParser*>(state);
    self.text_ += trimmed_cell({static_cast<const char*>(field), size});
    self.ends_.push_back(self.text_.size());
  };
  const auto on_record = [](int, void* state) {
    static_cast<RecordParser*>(state)->inside_quotes_ = false;
  };
  const auto parse = [&](std::string_view text) {
    csv_parse(parser_.get(), text.data(), text.size(), on_field, on_record, this);
  };
  ++lines_;
  quotes_ += std::ranges::count(line, '"');
  inside_quotes_ = true;
  const auto marked = marks_text_ ? with_quoted_na_marked(line, delimiter_) : std::nullopt;
  parse(marked ? *marked : line);
  if (!line.ends_with('\n') && !line.ends_with('\r')) parse("\n");
  if (inside_quotes_) return;
  for (size_t begin = 0; const size_t end : ends_)
    fields_.emplace_back(text_.data() + std::exchange(begin, end), text_.data() + end);
}

size_t extent_of(Fields fields) {
  size_t extent = fields.size();
  while (extent > 0 && fields[extent - 1].empty()) --extent;
  return extent;
}

std::string csv_field(std::string_view text, char delimiter) {
  if (text.find_first_of(std::string{delimiter, '"', '\r', '\n'}) == std::string_view::npos)
    return std::string(text);
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

std::string spreadsheet_field(std::string_view text, char delimiter) {
  return csv_field(std::string(looks_like_formula(text) ? "'" : "").append(text), delimiter);
}

}  // namespace workings
