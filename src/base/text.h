#pragma once

#include <concepts>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "base/names.h"

namespace workings {

enum class Language { en, zh };
constexpr auto names_of(Language) { return name_list("en", "zh"); }

// Words for a person, kept apart from their language until they are shown. The English pattern
// is also the key into locales/*.json. In a pattern, {0} is the first argument, and {0:row|rows}
// is that argument followed by the noun in the right number.
class Text {
 public:
  Text() = default;
  // The same in every language: a name, a number, a user's own text.
  Text(std::string verbatim) : words_(std::move(verbatim)) {}
  Text(std::string_view verbatim) : words_(verbatim) {}
  Text(const char* verbatim) : words_(verbatim) {}
  template <std::integral Integer>
  Text(Integer number) : words_(std::to_string(number)) {}
  Text(double number);

  static Text from_pattern(const char* pattern, std::vector<Text> arguments);
  // For words that come with their own translations, such as a lesson's.
  static Text in_each(FunctionRef<std::string(Language)> words);

  std::string in(Language language) const;
  bool empty() const { return words_.empty(); }

  // Replaces each verbatim part that is, as a whole, one of these names.
  void rename(const std::map<std::string, Text>& names);

 private:
  std::string words_;
  std::vector<Text> arguments_;
  enum class Kind { verbatim, pattern, in_each } kind_ = Kind::verbatim;
};

// What a user should know of a result that is no error.
using Notes = std::vector<Text>;

// The pattern must be a literal, so that a test can find it and ask for its translation.
template <class... Arguments>
Text tr(const char* pattern, const Arguments&... arguments) {
  return Text::from_pattern(pattern, {Text(arguments)...});
}

// A user's text inside a message: quoted, on one line, and cut if long.
Text quote(std::string_view text);

// "a, b, c and 5 more".
Text list_of(const std::vector<Text>& items, size_t most = 8);
Text quote_list(const std::vector<std::string>& items, size_t most = 8);

}  // namespace workings
