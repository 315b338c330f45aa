#pragma once

#include <string>
#include <string_view>

// Fields that end at a blank unless they are quoted, as in aligned columns and in ARFF.
namespace workings {

struct Token {
  std::string text;
  bool is_quoted = false;
};

// Consumes the field at the front of `rest`, and the blanks after it. The field reaches up to one
// of `ends`, unless it is inside one of `quotes`, where a backslash escapes a quote. A quote that
// is not closed just before such an end is plain text.
Token take_field(std::string_view& rest, std::string_view ends, std::string_view quotes);

}  // namespace workings
