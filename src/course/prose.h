#pragma once

#include "base/json.h"

namespace workings {

// Plain text, or {"en": …, "zh": …}.
inline Text read_prose(const JsonReader& node) {
  if (node.is_text()) return node.text();
  return Text::in_each([&](Language language) { return node[name_of(language)].text(); });
}

// Empty if there is no such key.
inline Text read_prose(const JsonReader& holder, const std::string& key) {
  const auto node = holder.find(key);
  return node ? read_prose(*node) : Text();
}

}  // namespace workings
