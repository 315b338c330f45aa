#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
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

}  // namespace

Text::Text(double number) : words_(fmt::format("{:.6g}", number)) {}

Text Text::from_pattern(const char* pattern, std::vector<Text> arguments) {
  Text text(pattern);
  text.arguments_ = std::move(arguments);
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

std::string Text::in(Language language) const {
  if (kind_ == Kind::verbatim) return words_;
  if (kind_ == Kind::in_each) return arguments_[static_cast<size_t>(language)].words_;
  const std::string pattern = translated(words_, language);
  std::string result;
  size_t done = 0;
  for (size_t open = 0; (open = pattern.find('{', done)) != std::string::npos;) {
    const size_t close = pattern.find('}', open);
    const std::string argument = arguments_.at(pattern[open + 1] - '0').in(language);
    result += pattern.substr(done, open - done) + argument;
    if (pattern[open + 2] == ':') {
      const auto nouns = split(std::string_view(pattern).substr(open + 3, close - open - 3), '|');
      result += ' ' + nouns.at(argument == "1" ? 0 : 1);
    }
    done = close + 1;
  }
  return result + pattern.substr(done);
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
