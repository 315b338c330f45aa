#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/examples.h"
#include "files/read_options.h"

// The types of the options' values. Each is parsed from what a person types, and formatted back in
// the same way. Parsing throws UsageError, and formatting gives nothing for an option that is
// unset.
namespace workings {

using OptionText = std::optional<std::string>;

// A number that may be negative, which no other option's may.
struct Signed {
  double value = 0;
};

void parse_value(const std::string& text, bool& flag);
void parse_value(const std::string& text, double& number);
void parse_value(const std::string& text, std::string& word);
void parse_value(const std::string& text, std::vector<std::string>& words);
void parse_value(const std::string& text, std::vector<size_t>& widths);
void parse_value(const std::string& text, std::vector<double>& numbers);
void parse_value(const std::string& text, MissingWords& missing);
void parse_value(const std::string& text, ImageShape& image);
void parse_value(const std::string& text, Delimiter& delimiter);
void parse_value(const std::string& text, Signed& number);

OptionText format_value(bool flag);
OptionText format_value(double number);
OptionText format_value(const std::string& word);
OptionText format_value(const std::vector<std::string>& words);
OptionText format_value(const std::vector<size_t>& widths);
OptionText format_value(const std::vector<double>& numbers);
OptionText format_value(const MissingWords& missing);
OptionText format_value(ImageShape image);
OptionText format_value(Delimiter delimiter);
OptionText format_value(Signed number);

// size_t and uint64_t are different types on some systems.
template <std::unsigned_integral Count>
void parse_value(const std::string& text, Count& count) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size())
    throw UsageError(tr("{0} is not a whole number, 0 or more", quote(text)));
}
template <std::unsigned_integral Count>
OptionText format_value(Count count) {
  return std::to_string(count);
}

template <NamedEnum Enum>
void parse_value(const std::string& text, Enum& choice) {
  const auto value = from_name<Enum>(text);
  if (!value) throw UsageError(tr("{0} is not one of {1}", quote(text), all_names<Enum>()));
  choice = *value;
}
template <NamedEnum Enum>
OptionText format_value(Enum choice) {
  return name_of(choice);
}

template <class T>
void parse_value(const std::string& text, std::optional<T>& value) {
  parse_value(text, value.emplace());
}
template <class T>
OptionText format_value(const std::optional<T>& value) {
  return value ? format_value(*value) : std::nullopt;
}

// With the option's name in any error.
template <class T>
T parse_option(const std::string& name, const std::string& text) try {
  T value{};
  parse_value(text, value);
  return value;
} catch (const UsageError& error) {
  throw UsageError(tr("{0}: {1}", option_text(name), error.message()));
}

}  // namespace workings
