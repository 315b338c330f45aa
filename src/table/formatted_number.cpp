#include "table/formatted_number.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

// Maps Unicode digits and signs to ASCII, and every currency sign to $. Empty if the text has
// another non-ASCII character.
std::string in_ascii(std::string_view text) {
  static constexpr std::pair<std::string_view, char> others[] = {
      {"−", '-'},  {"–", '-'},  {"－", '-'},     {"＋", '+'},     {"．", '.'},     {"，", ','},
      {"％", '%'}, {"’", '\''}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}, {"€", '$'},
      {"£", '$'},  {"¥", '$'},  {"￥", '$'},     {"₹", '$'}};
  std::string ascii;
  while (!text.empty()) {
    if (static_cast<uint8_t>(text[0]) < 0x80) {
      ascii += text[0];
      text.remove_prefix(1);
    } else if (const std::string_view wide = text.substr(0, 3);
               wide >= "０" && wide <= "９" && wide.size() == 3) {
      ascii += static_cast<char>('0' + (wide[2] & 0x0F));
      text.remove_prefix(wide.size());
    } else {
      const auto* other = std::ranges::find_if(
          others, [&](const auto& own) { return text.starts_with(own.first); });
      if (other == std::end(others)) return "";
      ascii += other->second;
      text.remove_prefix(other->first.size());
    }
  }
  return ascii;
}

bool take_front(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text = trimmed(text.substr(1));
  return true;
}

bool take_back(std::string_view& text, char c) {
  if (!text.ends_with(c)) return false;
  text = trimmed(text.substr(0, text.size() - 1));
  return true;
}

// Digits are grouped in threes or, with commas, in the Indian way: 12,34,567.
bool is_well_grouped(std::string_view whole, char separator) {
  const std::vector<std::string> groups = split(whole, separator);
  const size_t inner = separator == ',' && groups[1].size() == 2 ? 2 : 3;
  return !groups[0].empty() && groups[0].size() <= inner && groups[0][0] != '0' &&
         groups.back().size() == 3 &&
         std::all_of(groups.begin() + 1, groups.end() - 1,
                     [&](const std::string& group) { return group.size() == inner; });
}

// Rewrites an unsigned number for parse_number. Empty if the text is not one.
std::string plain_digits(std::string_view text, Decimal decimal) {
  const char mark = decimal == Decimal::point ? '.' : ',';
  const char other = decimal == Decimal::point ? ',' : '.';
  if (text.empty() || !(is_digit(text[0]) || text[0] == mark)) return "";
  const auto ends_whole = [&](char c) { return c == mark || c == 'e' || c == 'E'; };
  const std::string_view whole(text.begin(), std::ranges::find_if(text, ends_whole));
  std::string digits(whole);
  if (const auto separator = std::ranges::find_if_not(digits, is_digit);
      separator != digits.end()) {
    if (*separator != other && *separator != ' ' && *separator != '\'') return "";
    if (!is_well_grouped(whole, *separator)) return "";
    std::erase(digits, char{*separator});
    if (!std::ranges::all_of(digits, is_digit)) return "";
  }
  text.remove_prefix(whole.size());
  if (text.starts_with(mark)) return digits.append(".").append(text.substr(1));
  return digits.append(text);
}

}  // namespace

std::optional<double> parse_formatted_number(std::string_view text, Decimal decimal) {
  const std::string ascii = in_ascii(text);
  std::string_view rest = ascii;
  bool negative = rest.ends_with(')') && take_front(rest, '(') && take_back(rest, ')');
  const bool currency_first = take_front(rest, '$');
  negative = negative || take_front(rest, '-');
  if (!negative && !take_front(rest, '+')) negative = take_back(rest, '-');
  const bool has_currency = currency_first || take_front(rest, '$') || take_back(rest, '$');
  const char* scale = !has_currency && take_back(rest, '%') ? "e-2" : "";
  const std::optional<double> size = parse_number(plain_digits(rest, decimal) + scale);
  if (!size || !std::isfinite(*size)) return std::nullopt;
  return negative ? -*size : *size;
}

}  // namespace workings
