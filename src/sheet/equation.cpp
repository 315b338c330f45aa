#include "sheet/equation.h"

#include <algorithm>
#include <stdexcept>

namespace workings {

const TypesetEquation* find_equation(std::string_view name) {
  const std::span<const TypesetEquation> all = typeset_equations();
  const auto found = std::ranges::find(all, name, &TypesetEquation::name);
  return found != all.end() ? &*found : nullptr;
}

Equation::Equation(std::string_view name) : typeset(find_equation(name)) {
  if (typeset == nullptr) throw std::logic_error("there is no formula " + std::string(name));
  line = typeset->line;
}

std::string Equation::tex() const {
  if (typeset != nullptr) return std::string(typeset->tex);
  std::string escaped;
  for (const char c : line) {
    if (c == '\\') {
      escaped += "\\textbackslash{}";
    } else if (c == '^' || c == '~') {
      escaped += {'\\', c, '{', '}'};
    } else {
      if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) escaped += '\\';
      escaped += c;
    }
  }
  return "\\text{" + escaped + "}";
}

}  // namespace workings
