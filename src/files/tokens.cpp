#include "files/tokens.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

bool is_among(char c, std::string_view characters) {
  return std::ranges::find(characters, c) != characters.end();
}

std::optional<std::string> take_quoted(std::string_view& rest, std::string_view ends) {
  const char mark = rest[0];
  std::string text;
  for (size_t at = 1; at < rest.size(); ++at) {
    const char next = at + 1 < rest.size() ? rest[at + 1] : ' ';
    const bool is_escape =
        (rest[at] == '\\' && is_among(next, "\\\"'%")) || (rest[at] == mark && next == mark);
    if (is_escape || rest[at] != mark) {
      text += rest[at += is_escape ? 1 : 0];
      continue;
    }
    if (!is_among(next, " \t") && !is_among(next, ends)) break;
    rest = trimmed(rest.substr(at + 1));
    return text;
  }
  return std::nullopt;
}

}  // namespace

Token take_field(std::string_view& rest, std::string_view ends, std::string_view quotes) {
  rest = trimmed(rest);
  if (!rest.empty() && is_among(rest[0], quotes)) {
    if (auto text = take_quoted(rest, ends)) return {std::move(*text), true};
  }
  const std::string_view field(rest.begin(), std::ranges::find_first_of(rest, ends));
  rest = trimmed(rest.substr(field.size()));
  return {std::string(trimmed(field))};
}

}  // namespace workings
