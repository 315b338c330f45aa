#include "xlsx/number_formats.h"

#include "base/strings.h"
#include "table/dates.h"

namespace workings {
namespace {

// Whether a number format has a day or a year outside its quotes and brackets.
bool is_date_format(std::string_view code) {
  for (size_t at = 0; at < code.size(); ++at) {
    const char c = code[at];
    if (c == 'd' || c == 'D' || c == 'y' || c == 'Y') return true;
    if (c == '\\' || c == '_' || c == '*') ++at;
    if (c == '"' || c == '[') at = std::min(code.find(c == '[' ? ']' : c, at + 1), code.size());
  }
  return false;
}

// Of the formats that have a number and no code. Those from 27 on are East Asian.
bool is_date_format(size_t id) {
  return (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || (id >= 34 && id <= 36) ||
         (id >= 50 && id <= 58);
}

}  // namespace

TabCell NumberFormats::cell_for(double number, size_t style, Address at) const {
  const size_t id = style < of_style.size() ? of_style[style] : 0;
  const auto own = own_codes.find(id);
  // Some formats are dates in Japan and times in China. A time is less than a day.
  if (number < 1 || !(own == own_codes.end() ? is_date_format(id) : is_date_format(own->second)))
    return {at, TabCell::Kind::number, format_number(number)};
  const double day_of_1970 = counts_from_1904 ? 24'107 : 25'569;
  return {at, TabCell::Kind::text, format_date(number - day_of_1970)};
}

}  // namespace workings
