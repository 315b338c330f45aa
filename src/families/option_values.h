#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "pipeline/options.h"

// The types that options have, each parsed from what a person types and spelt back the same way.
// A parse throws UsageError; a spelling is empty where the option is unset.
namespace workings {

using Spelling = std::optional<std::string>;

void parse_value(const std::string& text, bool& flag);
void parse_value(const std::string& text, uint64_t& count);
void parse_value(const std::string& text, double& number);
void parse_value(const std::string& text, std::string& word);
void parse_value(const std::string& text, std::vector<std::string>& words);
void parse_value(const std::string& text, std::vector<size_t>& widths);
void parse_value(const std::string& text, std::vector<double>& numbers);
void parse_value(const std::string& text, MissingWords& missing);
void parse_value(const std::string& text, BatchSize& batch);
void parse_value(const std::string& text, ImageShape& image);
void parse_value(const std::string& text, Delimiter& delimiter);
void parse_value(const std::string& text, Gamma& gamma);
void parse_value(const std::string& text, Signed& number);

Spelling spell_value(bool flag);
Spelling spell_value(uint64_t count);
Spelling spell_value(double number);
Spelling spell_value(const std::string& word);
Spelling spell_value(const std::vector<std::string>& words);
Spelling spell_value(const std::vector<size_t>& widths);
Spelling spell_value(const std::vector<double>& numbers);
Spelling spell_value(const MissingWords& missing);
Spelling spell_value(BatchSize batch);
Spelling spell_value(ImageShape image);
Spelling spell_value(Delimiter delimiter);
Spelling spell_value(Gamma gamma);
Spelling spell_value(Signed number);

template <NamedEnum Enum>
void parse_value(const std::string& text, Enum& choice) {
  const auto value = from_name<Enum>(text);
  if (!value) throw UsageError(tr("{0} is not one of {1}", quote(text), all_names<Enum>()));
  choice = *value;
}
template <NamedEnum Enum>
Spelling spell_value(Enum choice) {
  return name_of(choice);
}

template <class T>
void parse_value(const std::string& text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}
template <class T>
Spelling spell_value(const std::optional<T>& value) {
  return value ? spell_value(*value) : std::nullopt;
}

// With the option's name in any error.
template <class T>
T parse_option(const std::string& name, const std::string& text) try {
  T value{};
  parse_value(text, value);
  return value;
} catch (const UsageError& error) {
  throw UsageError(tr("{0}: {1}", "--" + name, error.message()));
}

}  // namespace workings
