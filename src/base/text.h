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

// A front end's own names for options, such as {"lr", "learning_rate_init"}. A key may include a
// value, as in {"scale robust", "scale='robust'"}.
using OptionNames = std::map<std::string, std::string>;

// Words for a person, kept apart from their language until they are shown. The English pattern
// is also the key into locales/*.json. In a pattern, {0} is the first argument, and {0:row|rows}
// is that argument followed by the noun in the right number. An option is written as on the command
// line, and {?…} encloses advice that is left out where a front end lacks an option that it names.
class Text {
 public:
  // These are all defined out of line. Inlined at each of a thousand messages, they would slow the
  // build noticeably.
  Text();
  Text(const Text& other);
  Text(Text&& other) noexcept;
  Text& operator=(const Text& other);
  Text& operator=(Text&& other) noexcept;
  ~Text();

  // The same in every language: a name, a number, a user's own text.
  Text(const std::string& verbatim);
  Text(std::string_view verbatim);
  Text(const char* literal);  // one such as "--lr" names an option
  template <std::integral Integer>
  Text(Integer number) : Text(std::to_string(number)) {}
  Text(double number);

  static Text from_pattern(const char* pattern, std::initializer_list<Text> arguments);
  // For words that come with their own translations, such as a lesson's.
  static Text in_each(FunctionRef<std::string(Language)> words);

  // Without `names`, options are written as on the command line.
  std::string in(Language language, const OptionNames* names = nullptr) const;
  bool operator==(const Text& other) const;
  bool empty() const { return words_.empty(); }

  // Replaces each verbatim part that is, as a whole, one of these names.
  void rename(const std::map<std::string, Text>& names);

 private:
  std::string words_;
  std::vector<Text> arguments_;
  enum class Kind { verbatim, option, pattern, in_each } kind_ = Kind::verbatim;
};

// What a note is about. Programs act on this, since the words may change. docs/cli.md lists them.
enum class NoteCode {
  reading,
  target,
  column_type,
  column_left_out,
  outliers,
  categories,
  out_of_range,
  rows_skipped,
  duplicates,
  split,
  time_effects,
  leak,
  not_converged,
  training,
  scoring,
  candidate_skipped,
  reproducibility,
  output
};
constexpr auto names_of(NoteCode) {
  return name_list("reading", "target", "column_type", "column_left_out", "outliers", "categories",
                   "out_of_range", "rows_skipped", "duplicates", "split", "time_effects", "leak",
                   "not_converged", "training", "scoring", "candidate_skipped", "reproducibility",
                   "output");
}

// Something that the user should know about a result, and that is not an error.
struct Note {
  Note(NoteCode own_code, Text own_text) : code(own_code), text(std::move(own_text)) {}
  bool operator==(const Note&) const = default;

  NoteCode code;
  Text text;
};
using Notes = std::vector<Note>;

// The pattern must be a literal, so that a test can find it and ask for its translation.
template <class... Arguments>
Text tr(const char* pattern, const Arguments&... arguments) {
  return Text::from_pattern(pattern, {Text(arguments)...});
}

inline Text option_text(const std::string& name) { return tr("--{0}", name); }

// A user's text inside a message: quoted, on one line, and cut if long.
Text quote(std::string_view text);

// "a, b, c and 5 more".
Text list_of(const std::vector<Text>& items, size_t most = 8);
Text quote_list(const std::vector<std::string>& items, size_t most = 8);

}  // namespace workings
