#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// General formulas, of which a cell's arithmetic is an instance. They are written in TeX in
// lessons/reference/formulas.json, and cmake/formulas.js typesets them while building.
namespace workings {

// A formula is a tree of these, in prefix order. A fraction has two parts, a root has one, and
// `scripts` has the base, the subscript and the superscript.
struct MathToken {
  enum class Kind : uint8_t { upright, italic, row, fraction, root, scripts };

  Kind kind;
  std::string_view text;
  size_t parts = 0;
};

struct TypesetEquation {
  std::string_view name;
  std::string_view tex;
  std::string_view mathml;
  std::string_view line;  // in plain Unicode
  std::span<const MathToken> tokens;
};
std::span<const TypesetEquation> typeset_equations();
// Null if there is none of that name.
const TypesetEquation* find_equation(std::string_view name);

struct Equation {
  // A built-in one.
  explicit Equation(std::string_view name);
  Equation(const TypesetEquation* own_typeset, std::string own_line)
      : typeset(own_typeset), line(std::move(own_line)) {}
  bool operator==(const Equation&) const = default;

  std::string tex() const;

  const TypesetEquation* typeset;  // null for a teacher's own, which is plain text
  std::string line;
};

// The name must be a literal, so that a test can find it in the catalogue.
inline Equation eq(const char* name) { return Equation(name); }

}  // namespace workings
