#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/strings.h"

namespace workings {

std::span<const EmbeddedFile> catalogue_files();

namespace {

std::string translated(const std::string& pattern, Language language) {
  if (language == Language::en) return pattern;
  static const auto chinese = nlohmann::json::parse(content_of(catalogue_files(), "zh.json"));
  return chinese.value(pattern, pattern);
}

// Puts a front end's names in place of the options. Sets `is_lacking` if it has none for one.
std::string with_option_names(std::string words, const OptionNames* names, bool& is_lacking) {
  if (names == nullptr) return words;
  const auto word_end = [&](size_t from) {
    while (from < words.size() && (std::isalnum(static_cast<unsigned char>(words[from])) != 0 ||
                                   words[from] == '-' || words[from] == '_'))
      ++from;
    return from;
  };
  for (size_t at = 0; (at = words.find("--", at)) != std::string::npos;) {
    const std::string name = words.substr(at + 2, word_end(at) - at - 2);
    auto found = names->find(words.substr(at + 2, word_end(word_end(at) + 1) - at - 2));
    if (found == names->end()) found = names->find(name);
    is_lacking |= found == names->end();
    const auto [typed, own] = found == names->end() ? OptionNames::value_type(name, name) : *found;
    words.replace(at, 2 + typed.size(), own);
    at += own.size();
  }
  return words;
}

}  // namespace

Text::Text() = default;
Text::Text(const Text& other) = default;
Text::Text(Text&& other) noexcept = default;
Text& Text::operator=(const Text& other) = default;
Text& Text::operator=(Text&& other) noexcept = default;
Text::~Text() = default;

Text::Text(const std::string& verbatim) : Text(std::string_view(verbatim)) {}
Text::Text(std::string_view verbatim) : words_(verbatim) {}
Text::Text(const char* literal)
    : words_(literal), kind_(words_.starts_with("--") ? Kind::option : Kind::verbatim) {}
Text::Text(double number) : words_(fmt::format("{:.6g}", number)) {}

Text Text::from_pattern(const char* pattern, std::initializer_list<Text> arguments) {
  Text text(pattern);
  text.arguments_ = arguments;
  text.kind_ = Kind::pattern;
  return text;
}

Text Text::in_each(FunctionRef<std::string(Language)> words) {
  Text text(words(Language::en));
  for (const Language language : all_values<Language>()) {
    text.arguments_.emplace_back(words(language));
  }
  text.kind_ = Kind::in_each;
  return text;
}

std::string Text::in(Language language, const OptionNames* names) const {
  if (kind_ == Kind::verbatim) return words_;
  if (kind_ == Kind::in_each) return arguments_[static_cast<size_t>(language)].words_;
  bool is_lacking = false;
  const auto named = [&](std::string words) {
    return with_option_names(std::move(words), names, is_lacking);
  };
  if (kind_ == Kind::option) return named(words_);
  const std::string pattern = translated(words_, language);
  std::string result;
  size_t done = 0;
  for (size_t open = 0; (open = pattern.find('{', done)) != std::string::npos;) {
    const size_t close = pattern.find('}', open);
    const std::string before = pattern.substr(done, open - done);
    const std::string inside = pattern.substr(open + 1, close - open - 1);
    done = close + 1;
    if (inside[0] == '?') {
      result += named(before);
      is_lacking = false;
      const std::string advice = named(inside.substr(1));
      if (!is_lacking) result += advice;
      continue;
    }
    const std::string argument = arguments_.at(inside[0] - '0').in(language, names);
    // A user's own text is never searched for options.
    result += before.ends_with("--") ? named(before + argument) : named(before) + argument;
    if (inside.size() > 1) result += ' ' + split(inside.substr(2), '|').at(argument == "1" ? 0 : 1);
  }
  return result + named(pattern.substr(done));
}

bool Text::operator==(const Text& other) const {
  return in(Language::en) == other.in(Language::en);
}

void Text::rename(const std::map<std::string, Text>& names) {
  if (kind_ == Kind::pattern) {
    for (Text& argument : arguments_) argument.rename(names);
  } else if (const auto found = names.find(words_);
             kind_ == Kind::verbatim && found != names.end()) {
    *this = found->second;
  }
}

Text quote(std::string_view text) { return tr("'{0}'", shortened(printable(text), 60)); }

Text list_of(const std::vector<Text>& items, size_t most) {
  if (items.empty()) return {};
  Text list = items[0];
  for (size_t i = 1; i < std::min(items.size(), most); ++i) list = tr("{0}, {1}", list, items[i]);
  return items.size() > most ? tr("{0} and {1} more", list, items.size() - most) : list;
}

Text quote_list(const std::vector<std::string>& items, size_t most) {
  std::vector<Text> quoted(items.size());
  for (size_t i = 0; i < std::min(items.size(), most); ++i) quoted[i] = quote(items[i]);
  return list_of(quoted, most);
}

}  // namespace workings
