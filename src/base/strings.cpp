#include "base/strings.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace workings {
namespace {

struct Character {
  std::string_view bytes;
  int32_t code;  // negative for a byte that is not UTF-8

  size_t width() const { return code < 0 ? 1 : utf8proc_charwidth(code); }
};

Character take_character(std::string_view& text) {
  int32_t code = -1;
  const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
  const Character character{text.substr(0, length > 0 ? length : 1), length > 0 ? code : -1};
  text.remove_prefix(character.bytes.size());
  return character;
}

// NFC, with any further options. utf8proc's named forms would cut the text at a NUL.
std::string normalised(std::string_view text, int options = 0) {
  uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
      &bytes, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

}  // namespace

bool is_ascii(std::string_view text) {
  uint64_t all = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    all |= word;
  }
  for (const unsigned char c : text) all |= c;
  return (all & 0x8080'8080'8080'8080) == 0;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (bool is_in_word = false; !text.empty();) {
    const Character character = take_character(text);
    const utf8proc_category_t category = utf8proc_category(std::max(0, character.code));
    const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    const bool stands_alone = category == UTF8PROC_CATEGORY_SO ||
                              (category == UTF8PROC_CATEGORY_LO && character.width() == 2);
    if (is_in_word && is_letter && !stands_alone) {
      words.back() = {words.back().data(), words.back().size() + character.bytes.size()};
    } else if (is_letter || stands_alone) {
      words.push_back(character.bytes);
    }
    is_in_word = is_letter && !stands_alone;
  }
  return words;
}

size_t first_character_size(std::string_view text) {
  return static_cast<unsigned char>(text[0]) < 0x80 ? 1 : take_character(text).bytes.size();
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string ascii_lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string case_folded(const std::string& text) {
  return is_ascii(text) ? ascii_lowercase(text)
                        : normalised(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

std::string loosely_folded(const std::string& name) {
  std::string key = case_folded(name);
  std::erase_if(key, [](char c) { return c == ' ' || c == '_' || c == '.'; });
  return key.empty() ? name : key;
}

std::string to_nfc(std::string_view text) {
  return is_ascii(text) ? std::string(text) : normalised(text);
}

std::string in_utf8(char32_t character) {
  const auto code = static_cast<int32_t>(character);
  std::string bytes(4, '\0');
  bytes.resize(utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : 0xFFFD,
                                    reinterpret_cast<uint8_t*>(bytes.data())));
  return bytes;
}

std::string in_utf8(std::u16string_view utf16) {
  std::string text;
  for (size_t i = 0; i < utf16.size(); ++i) {
    char32_t code = utf16[i];
    if (code >> 10 == 0x36 && i + 1 < utf16.size() &&
        utf16[i + 1] >> 10 == 0x37)  // a surrogate pair
      code = 0x10000 + ((code & 0x3FF) << 10) + (utf16[++i] & 0x3FF);
    text += in_utf8(code);
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string format_number(double value) { return fmt::to_string(value); }
std::string format_number(float value) { return fmt::to_string(value); }

std::string percent(double fraction, int decimals) {
  return fmt::format("{:.{}f}%", 100 * fraction, decimals);
}

double as_written(float value) { return parse_number(format_number(value)).value_or(value); }

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (code == '\n') {
      safe += "\\n";
    } else if (code < 0x20) {
      safe += fmt::format("\\x{:02x}", static_cast<uint8_t>(bytes[0]));
    } else if ((code >= 0x7F && code < 0xA0) || reorders) {
      safe += fmt::format("\\u{:04x}", code);
    } else {
      safe += bytes;
    }
  }
  return safe;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += take_character(text).width();
  return width;
}

std::vector<std::string> wrapped(std::string prose, size_t width) {
  for (const std::string end : {" ", "，", "。", "；", "："}) {
    for (size_t at = 0; (at = prose.find(end, at)) != std::string::npos;) {
      prose.insert(at += end.size(), "\n");
    }
  }
  std::vector<std::string> lines(1);
  for (const std::string& word : split(prose, '\n')) {
    if (!lines.back().empty() && display_width(lines.back() + word) > width) lines.emplace_back();
    lines.back() += word;
  }
  for (std::string& line : lines) line = trimmed(line);
  return lines;
}

std::string shortened(std::string_view text, size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string kept;
  for (size_t used = 0;;) {
    const Character character = take_character(text);
    used += character.width();
    if (used >= width) return kept + "…";
    kept += character.bytes;
  }
}

}  // namespace workings
