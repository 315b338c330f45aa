#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// An enum whose values users type has a function `names_of(Enum)` beside it, which lists its names
// in order. These helpers then serve options, files and messages.
namespace workings {

template <class... Names>
constexpr auto name_list(Names... names) {
  return std::array{std::string_view(names)...};
}

template <class Enum>
concept NamedEnum = requires { names_of(Enum{}); };

template <NamedEnum Enum>
std::string name_of(Enum value) {
  return std::string(names_of(value)[static_cast<size_t>(value)]);
}

template <NamedEnum Enum>
std::optional<Enum> from_name(std::string_view name) {
  const auto names = names_of(Enum{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

template <NamedEnum Enum>
constexpr auto all_values() {
  std::array<Enum, names_of(Enum{}).size()> values{};
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <NamedEnum Enum>
std::string all_names(std::string_view separator = ", ") {
  std::string list;
  for (const std::string_view name : names_of(Enum{})) {
    if (!list.empty()) list += separator;
    list += name;
  }
  return list;
}

}  // namespace workings
