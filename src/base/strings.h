#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace workings {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool is_ascii(std::string_view text);
std::string ascii_lowercase(std::string_view text);
// A key that is equal for texts that differ only in letter case or Unicode form (NFKC_Casefold).
std::string case_folded(const std::string& text);
// Also ignores spaces, underscores and dots, which R and databases rewrite in column names.
std::string loosely_folded(const std::string& name);
std::string to_nfc(std::string_view text);
// Runs of letters and digits. Chinese and Japanese are written without spaces, so each of their
// characters counts as a word, as does each emoji.
std::vector<std::string_view> split_words(std::string_view text);
// The size in bytes of the UTF-8 character that the text starts with.
size_t first_character_size(std::string_view text);
// U+FFFD if there is no such character.
std::string in_utf8(char32_t character);
std::string in_utf8(std::u16string_view utf16);

// All of `text` as a decimal number, whatever the locale. "inf" and "nan" are numbers here, and
// so is one too large to hold, which gives infinity.
std::optional<double> parse_number(std::string_view text);

// The shortest decimal form that reads back as the same value.
std::string format_number(double value);
std::string format_number(float value);

// 0.953 is "95.3%".
std::string percent(double fraction, int decimals = 1);

// The double with the same decimal form: 0.1f gives 0.1, where a cast gives 0.10000000149.
double as_written(float value);

// Safe for a terminal: control codes and invalid UTF-8 are written as escapes.
std::string printable(std::string_view text);

// Terminal cells taken; a Chinese character takes two.
size_t display_width(std::string_view text);

// Lines of at most `width` cells, broken at spaces and after Chinese punctuation.
std::vector<std::string> wrapped(std::string prose, size_t width);

// At most `width` cells, ending in an ellipsis if cut.
std::string shortened(std::string_view text, size_t width);

}  // namespace workings
