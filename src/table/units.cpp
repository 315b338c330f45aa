#include "table/units.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "table/dates.h"

namespace workings {
namespace {

constexpr double day_in_seconds = 86'400;

bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_wide(char c) { return (c & 0x80) != 0; }

template <class Test>
std::string_view take_while(std::string_view& text, const Test& test) {
  const std::string_view front(text.begin(), std::ranges::find_if_not(text, test));
  text = trimmed(text.substr(front.size()));
  return front;
}

std::optional<double> seconds_in(std::string_view unit) {
  const auto is_one_of = [&](const auto& names) { return std::ranges::count(names, unit) > 0; };
  if (is_one_of(name_list("d", "day", "days", "天"))) return day_in_seconds;
  if (is_one_of(name_list("h", "hr", "hrs", "hour", "hours", "时", "小时"))) return 3600;
  if (is_one_of(name_list("m", "min", "mins", "minute", "minutes", "分", "分钟"))) return 60;
  if (is_one_of(name_list("s", "sec", "secs", "second", "seconds", "秒"))) return 1;
  return std::nullopt;
}

// What follows the number in 74 bhp or 12km/h; empty if that is no unit.
std::string_view unit_after_number(std::string_view text) {
  constexpr size_t longest = 12;
  if (text.starts_with("−")) text.remove_prefix(std::string_view("−").size());
  take_while(text, [](char c) { return is_digit(c) || std::string_view("+-.,' ").find(c) < 6; });
  if (text.empty() || text.size() > longest || !(is_letter(text[0]) || is_wide(text[0])) ||
      std::any_of(text.begin(), text.end() - 1, is_digit))
    return {};
  return text.size() > 3 && text.ends_with('s') && is_letter(text[text.size() - 2])
             ? text.substr(0, text.size() - 1)
             : text;
}

}  // namespace

std::optional<double> parse_time(std::string_view text) {
  const std::string lower = ascii_lowercase(text);
  double seconds = 0;
  double last_unit = HUGE_VAL;
  for (std::string_view rest = lower; !rest.empty();) {
    if (const auto clock = parse_clock(rest)) return (seconds + *clock) / day_in_seconds;
    const auto number =
        parse_number(take_while(rest, [](char c) { return is_digit(c) || c == '.'; }));
    const auto unit =
        seconds_in(take_while(rest, [](char c) { return is_letter(c) || is_wide(c); }));
    if (!number || !unit || *unit >= last_unit) return std::nullopt;
    seconds += *number * (last_unit = *unit);
  }
  return text.empty() || !std::isfinite(seconds) ? std::nullopt
                                                 : std::optional(seconds / day_in_seconds);
}

std::string format_time(double days) {
  const auto seconds = std::llround(std::clamp(days, 0.0, 1e9) * day_in_seconds);
  const std::string text = fmt::format("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
  return seconds % 60 == 0 ? text : fmt::format("{}:{:02}", text, seconds % 60);
}

Text describe_unit(std::string_view unit) {
  if (unit.empty()) return tr("plain numbers");
  return unit == time_unit ? tr("times") : tr("numbers in {0}", quote(unit));
}

std::optional<std::string_view> without_unit(std::string_view text, std::string_view unit) {
  if (unit.size() > 2 && text.ends_with('s') && !text.ends_with(unit)) text.remove_suffix(1);
  if (!text.ends_with(unit)) return std::nullopt;
  return trimmed_widely(text.substr(0, text.size() - unit.size()));
}

std::string shared_unit(std::span<const std::string_view> words,
                        std::span<const std::string> known) {
  const auto all_have = [&](std::string_view unit) {
    const Notation notation{.unit = std::string(unit)};
    return std::ranges::none_of(words, [&](std::string_view word) {
      return read_cell(word, notation).kind == CellKind::word;
    });
  };
  if (const auto unit = std::ranges::find_if(known, all_have); unit != known.end()) return *unit;
  const auto starts_with_number = [](std::string_view word) {
    return word.find_first_of("0123456789") < 5;
  };
  const auto first = std::ranges::find_if(words, starts_with_number);
  if (first == words.end()) return "";
  // With no space, a few values such as 3G and 4G are more likely to be names.
  constexpr size_t many = 8;
  const std::string_view unit = unit_after_number(*first);
  const bool is_spaced = !unit.empty() && unit.data() != first->data() && *(unit.data() - 1) == ' ';
  if (!unit.empty() && (is_spaced || words.size() >= many) && all_have(unit))
    return std::string(unit);
  // A single part, such as 5m or 2D, may be metres, months or a code rather than a time.
  const auto is_surely_a_time = [](std::string_view word) {
    const auto starts_unit = [](char c) { return is_letter(c) || is_wide(c); };
    return word.find(':') != std::string_view::npos ||
           std::any_of(std::ranges::find_if(word, starts_unit), word.end(), is_digit);
  };
  // In a column that also has 1:02:10, 59:30 could be minutes or hours.
  const auto some_have_colons = [&](int count) {
    return std::ranges::any_of(words,
                               [&](auto word) { return std::ranges::count(word, ':') == count; });
  };
  if (some_have_colons(1) && some_have_colons(2)) return "";
  return std::string(std::ranges::any_of(words, is_surely_a_time) && all_have(time_unit) ? time_unit
                                                                                         : "");
}

}  // namespace workings
