#include "table/dates.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/strings.h"

namespace workings {
namespace {

constexpr int seconds_a_day = 86'400;

// A number, or a month by its name.
struct DatePart {
  int value = 0;
  size_t digits = 0;  // 0 for a month's name
};

class DateScanner {
 public:
  explicit DateScanner(std::string_view lower_case) : rest_(lower_case) {}

  bool at_end() const { return rest_.empty(); }

  // Consumes the first of these texts that comes next. Empty if none does.
  std::string_view take(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) {
      if (!rest_.starts_with(text)) continue;
      rest_.remove_prefix(text.size());
      return text;
    }
    return {};
  }

  std::optional<DatePart> number(size_t max_digits) {
    DatePart part;
    for (; part.digits < max_digits && !at_end() && is_digit(rest_[0]); rest_.remove_prefix(1))
      part = {10 * part.value + (rest_[0] - '0'), part.digits + 1};
    return part.digits > 0 ? std::optional(part) : std::nullopt;
  }

  std::optional<DatePart> part() {
    static constexpr auto months =
        name_list("january", "february", "march", "april", "may", "june", "july", "august",
                  "september", "october", "november", "december");
    if (const auto digits = number(4)) {
      take({"st", "nd", "rd", "th"});
      return digits;
    }
    for (int month = 1; const std::string_view name : months) {
      if (!take({name, name.substr(0, 4), name.substr(0, 3)}).empty()) return DatePart{month};
      ++month;
    }
    return std::nullopt;
  }

  // Seconds after midnight, in UTC if a zone is given.
  std::optional<double> time_of_day(int max_hours = 24) {
    const auto hour = number(4);
    const auto minute = take({":"}).empty() ? std::nullopt : number(2);
    const auto second = take({":"}).empty() ? DatePart{} : number(2);
    if (!hour || !minute || !second || hour->value > max_hours || minute->value > 59 ||
        second->value > 60)
      return std::nullopt;
    double seconds = 60 * minute->value + second->value;
    if (const auto fraction = take({".", ","}).empty() ? std::nullopt : number(9))
      seconds += fraction->value / std::pow(10, fraction->digits);
    take({" "});
    const std::string_view half = take({"am", "pm"});
    seconds += 3600 * (half.empty() ? hour->value : hour->value % 12 + (half == "pm" ? 12 : 0));
    take({"z", "utc", "gmt"});
    const std::string_view sign = take({"+", "-"});
    if (sign.empty()) return seconds;
    const int zone_hours = number(2).value_or(DatePart{}).value;
    take({":"});
    const int zone = 3600 * zone_hours + 60 * number(2).value_or(DatePart{}).value;
    return sign == "+" ? seconds - zone : seconds + zone;
  }

 private:
  std::string_view rest_;
};

using DateParts = std::array<DatePart, 3>;

// Reorders the parts as year, month and day.
std::optional<DateParts> sorted_parts(const DateParts& parts, std::string_view separator,
                                      DateOrder order) {
  const auto& [first, second, third] = parts;
  if (first.digits == 4) return parts;
  if (first.digits == 0) return DateParts{third, first, second};
  if (second.digits == 0) return DateParts{third, second, first};
  // 24-01-31 may have the year first, and 1.2.10 is a version.
  const bool may_lack_century =
      separator == "/" || (separator == "." && first.digits == 2 && second.digits == 2);
  if (separator.ends_with(' ') || (third.digits != 4 && !may_lack_century)) return std::nullopt;
  return order == DateOrder::dmy ? DateParts{third, second, first}
                                 : DateParts{third, first, second};
}

std::optional<double> days_of(const DateParts& parts) {
  using namespace std::chrono;
  const auto& [y, m, d] = parts;
  if ((y.digits != 2 && y.digits != 4) || m.digits > 2 || d.digits == 0 || d.digits > 2)
    return std::nullopt;
  const int century = y.digits == 4 ? 0 : y.value < 69 ? 2000 : 1900;
  const year_month_day date(year(century + y.value), month(m.value), day(d.value));
  return date.ok() ? std::optional(sys_days(date).time_since_epoch().count()) : std::nullopt;
}

// 20141013T093000 becomes 2014-10-13t09:30:00. Eight digits alone may be any number.
void add_iso_separators(std::string& text) {
  const auto has_digits = [&](size_t at, size_t count) {
    return text.size() >= at + count && std::ranges::all_of(text.substr(at, count), is_digit);
  };
  if (!has_digits(9, 2) || text[8] != 't' || !has_digits(0, 8)) return;
  if (has_digits(11, 4)) text.insert(13, ":");
  if (has_digits(11, 2)) text.insert(11, ":");
  text.insert(6, "-").insert(4, "-");
}

// The first day of a month that is written as 2024-01, 2024年1月 or Jan 2024.
std::optional<double> parse_month(std::string_view lower_case) {
  DateScanner scanner(lower_case);
  const auto first = scanner.part();
  const std::string_view separator = scanner.take({"-", " ", "年"});
  const auto second = scanner.part();
  scanner.take({"月"});
  if (!first || !second || separator.empty() || !scanner.at_end()) return std::nullopt;
  const auto [year, month] =
      first->digits == 0 ? std::pair(*second, *first) : std::pair(*first, *second);
  const bool is_clear =
      month.digits == 0 || separator == "年" || (separator == "-" && month.digits == 2);
  if (!is_clear || year.value < 1800 || year.value > 2199) return std::nullopt;
  return days_of({year, month, DatePart{1, 1}});
}

}  // namespace

std::optional<double> parse_clock(std::string_view lower_case) {
  DateScanner scanner(lower_case);
  const std::optional<double> seconds = scanner.time_of_day(9999);
  if (!seconds || !scanner.at_end()) return std::nullopt;
  // Only seconds have decimals, so 1:23.5 is minutes and seconds.
  const bool lacks_hours =
      std::ranges::count(lower_case, ':') == 1 && lower_case.find('.') != std::string_view::npos;
  return lacks_hours ? std::floor(*seconds) / 60 + std::fmod(*seconds, 1) : *seconds;
}

std::optional<double> parse_date(std::string_view text, DateOrder order) {
  if (text.size() < 6 || std::ranges::none_of(text, is_digit)) return std::nullopt;
  std::string lower = ascii_lowercase(text);
  add_iso_separators(lower);
  DateScanner scanner(lower);
  DateParts parts;
  std::string_view separator;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) separator = scanner.take({"-", "/", ". ", ".", ", ", " ", "年", "月"});
    const auto part = scanner.part();
    if (!part || (i > 0 && separator.empty())) return parse_month(lower);
    parts[i] = *part;
  }
  scanner.take({"日"});
  const auto sorted = sorted_parts(parts, separator, order);
  const auto days = sorted ? days_of(*sorted) : std::nullopt;
  if (!days || scanner.at_end()) return days;
  const auto seconds =
      scanner.take({"t", ", ", " "}).empty() ? std::nullopt : scanner.time_of_day();
  if (!seconds || !scanner.at_end()) return std::nullopt;
  return *days + *seconds / seconds_a_day;
}

std::string format_date(double days) {
  using namespace std::chrono;
  const sys_seconds moment{seconds(std::llround(std::clamp(days, -1e7, 1e7) * seconds_a_day))};
  const sys_days midnight = floor<std::chrono::days>(moment);
  const year_month_day date(midnight);
  std::string text = fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()},
                                 unsigned{date.day()});
  const auto time = (moment - midnight).count();
  if (time == 0) return text;
  return fmt::format("{} {:02}:{:02}:{:02}", text, time / 3600, time / 60 % 60, time % 60);
}

}  // namespace workings
