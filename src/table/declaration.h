#pragma once

#include <cstdint>

namespace workings {

// What a file's header says of a column, as ARFF's and Orange's do.
struct Declaration {
  enum class Type : uint8_t { unknown, numeric, categorical };
  enum class Role : uint8_t { input, target, unused };

  Type type = Type::unknown;
  Role role = Role::input;
};

}  // namespace workings
