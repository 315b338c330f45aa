#include "documents/workbook/formulas.h"

#include <fmt/core.h>

#include "base/strings.h"

namespace workings {
namespace {

// In a spreadsheet −x^2 is (−x)², so a minus sign is given the lowest precedence, and brackets.
int precedence(const Formula& formula) {
  if (formula.op == Op::negate || (formula.op == Op::number && formula.number < 0)) return 0;
  if (formula.op == Op::add || formula.op == Op::subtract) return 1;
  if (formula.op == Op::multiply || formula.op == Op::divide) return 2;
  return formula.op == Op::power ? 3 : 4;
}

struct Translator {
  const Worksheet& sheet;
  const Placement& placement;

  std::string reference(CellId id) const { return placement.of(sheet, id).name(); }

  // MATCH would ignore letter case, and take * and ? as patterns.
  std::string value_of(CellId id) const {
    if (!sheet[id].choices) return reference(id);
    return fmt::format("SUMPRODUCT(EXACT({0},{1})*(ROW({0})-1))",
                       placement.lists.at(sheet[id].choices).name(), reference(id));
  }

  std::string operand(const Formula& formula, int least) const {
    return precedence(formula) < least ? "(" + text(formula) + ")" : text(formula);
  }

  std::string list(std::span<const Formula> formulas) const {
    std::vector<std::string> texts;
    for (const Formula& formula : formulas) texts.push_back(text(formula));
    return join(texts, ",");
  }

  std::string chain(const Formula& formula, const char* sign) const {
    const int own = precedence(formula);
    std::string joined = operand(formula.operands[0], formula.op == Op::power ? own + 1 : own);
    for (const Formula& next : std::span(formula.operands).subspan(1))
      joined +=
          sign + operand(next, formula.op == Op::add || formula.op == Op::multiply ? own : own + 1);
    return joined;
  }

  std::string position_of(const char* extreme, std::span<const Formula> candidates,
                          size_t first) const {
    if (candidates.size() == 1) return std::to_string(first);
    return fmt::format("IF({}={}({}),{},{})", text(candidates[0]), extreme, list(candidates), first,
                       position_of(extreme, candidates.subspan(1), first + 1));
  }

  std::string condition(const Formula& branch) const {
    const std::string subject = text(branch.operands[0]);
    if (branch.op == Op::if_missing) return "NOT(ISNUMBER(" + subject + "))";
    if (branch.op == Op::if_positive) return subject + ">0";
    const auto others = std::span(branch.operands).subspan(1, branch.operands.size() - 3);
    if (others.empty()) return "FALSE()";
    if (others.size() == 1) return subject + "=" + text(others[0]);
    return "ISNUMBER(MATCH(" + subject + ",{" + list(others) + "},0))";
  }

  std::string text(const Formula& formula) const {
    const std::span<const Formula> operands = formula.operands;
    if (is_branch(formula.op)) {
      const std::string branches = operands.size() == 2
                                       ? text(operands[1]) + "," + text(operands[0])
                                       : list(operands.last(2));
      return "IF(" + condition(formula) + "," + branches + ")";
    }
    switch (formula.op) {
      case Op::number: return format_number(formula.number);
      case Op::cell: return value_of(formula.cell);
      case Op::add: return operands.empty() ? "0" : chain(formula, "+");
      case Op::subtract: return chain(formula, "-");
      case Op::multiply: return chain(formula, "*");
      case Op::divide: return chain(formula, "/");
      case Op::power: return chain(formula, "^");
      case Op::negate: return "-" + operand(operands[0], 4);
      case Op::normal_cdf: return "NORMSDIST(" + list(operands) + ")";
      case Op::arg_max: return position_of("MAX", operands, 0);
      case Op::arg_min: return position_of("MIN", operands, 0);
      case Op::stale: return "NA()";
      default: break;
    }
    std::string function = name_of(formula.op);
    for (char& letter : function) letter = static_cast<char>(letter - 'a' + 'A');
    return function + "(" + list(operands) + ")";
  }
};

}  // namespace

std::string spreadsheet_formula(const Worksheet& sheet, const Placement& placement,
                                const Cell& cell) {
  const Translator translator{sheet, placement};
  const Formula& formula = cell.formula.value();
  const Cell* source = cell.is_copy() ? &sheet[formula.cell] : nullptr;
  if (source != nullptr && source->choices == cell.choices) {
    // A plain copy of an empty cell would be 0.
    const std::string other = translator.reference(formula.cell);
    const bool may_be_empty = source->origin == Origin::blank || source->origin == Origin::given;
    return may_be_empty ? fmt::format(R"(=IF({0}="","",{0}))", other) : "=" + other;
  }
  if (!cell.choices) return "=" + translator.text(formula);
  return fmt::format("=INDEX({},1+{})", placement.lists.at(cell.choices).name(),
                     translator.operand(formula, 1));
}

}  // namespace workings
