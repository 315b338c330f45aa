#include "sheet/formatting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.h"

namespace workings {
namespace {

// The value that short_number writes.
double shown_value(double value) {
  const double size = std::abs(value);
  if (size == 0 || !std::isfinite(size)) return value;
  const auto to_digits = [&](int digits) {
    return parse_number(fmt::format("{:.{}e}", value, digits - 1)).value();
  };
  if (size < 1e-3) return to_digits(2);
  if (size >= 1e7) return to_digits(3);
  if (size >= 1 && std::abs(to_digits(5) - value) < 1e-12 * size) return to_digits(5);
  if (size >= 1000) return size < 1e6 ? to_digits(6) : std::round(value);
  return size < 10 ? std::round(value * 1e4) / 1e4 : to_digits(4);
}

// All its digits, in scientific form if it is very small or large.
std::string written(double value) {
  const double size = std::abs(value);
  std::string text = fmt::format("{}", size);
  if (size > 0 && std::isfinite(size) && (size < 1e-3 || size >= 1e7)) {
    const std::vector<std::string> parts = split(fmt::format("{:.11e}", size), 'e');
    const int exponent = std::stoi(parts[1]);
    text = fmt::format("{}e{}{}", parse_number(parts[0]).value(), exponent < 0 ? "−" : "",
                       std::abs(exponent));
  }
  return value < 0 ? "−" + text : text;
}

enum class Precedence { sum, product, power, atom };

Precedence precedence_of(Op op) {
  if (op == Op::add || op == Op::subtract) return Precedence::sum;
  if (op == Op::multiply || op == Op::divide || op == Op::negate) return Precedence::product;
  return op == Op::power || op == Op::sqrt ? Precedence::power : Precedence::atom;
}

// Formats one formula in one language, and gathers the reasons for the branches that it takes.
class FormulaFormatter {
 public:
  FormulaFormatter(const Worksheet& sheet, Language language, bool in_full)
      : sheet_(sheet), language_(language), in_full_(in_full) {}

  // Adds brackets if its precedence is below `least`, or if it is negative and does not come first.
  std::string format(const Formula& formula, Precedence least = Precedence::sum,
                     bool leads = true) {
    if (is_branch(formula.op)) return format(take_branch(formula), least, leads);
    if (precedence_of(formula.op) < least) return "(" + format(formula) + ")";
    const std::string text = without_brackets(formula, leads);
    return !leads && text.starts_with("−") ? "(" + text + ")" : text;
  }

  std::vector<std::string> reasons;

 private:
  std::string without_brackets(const Formula& formula, bool leads) {
    const std::vector<Formula>& operands = formula.operands;
    const auto chain = [&](const char* sign, Precedence rest) {
      std::string text = format(operands[0], precedence_of(formula.op), leads);
      for (size_t i = 1; i < operands.size(); ++i) text += sign + format(operands[i], rest, false);
      return text;
    };
    switch (formula.op) {
      case Op::number: return in_full_ ? long_number(formula.number) : short_number(formula.number);
      case Op::cell: {
        const Cell& cell = sheet_[formula.cell];
        return in_full_ && !cell.choices ? long_number(cell.value) : cell_text(cell).in(language_);
      }
      case Op::add: return chain(" + ", Precedence::sum);
      case Op::subtract: return chain(" − ", Precedence::product);
      case Op::multiply: return chain(" × ", Precedence::product);
      case Op::divide: return chain(" / ", Precedence::power);
      case Op::negate: return "−" + format(operands[0], Precedence::product, false);
      case Op::sqrt: return "√" + format(operands[0], Precedence::atom, false);
      case Op::power: {
        const std::string base = format(operands[0], Precedence::atom, false);
        if (operands[1].op == Op::number && operands[1].number == 2) return base + "²";
        return base + "^" + format(operands[1], Precedence::atom, false);
      }
      default: break;
    }
    std::vector<std::string> arguments;
    for (const Formula& operand : operands) arguments.push_back(format(operand));
    const std::string name = formula.op == Op::normal_cdf ? "Φ"
                             : formula.op == Op::arg_max  ? "argmax"
                             : formula.op == Op::arg_min  ? "argmin"
                                                          : name_of(formula.op);
    return name + "(" + join(arguments, ", ") + ")";
  }

  // What a branch compares its subject with.
  std::string format_alternatives(const Formula& branch) const {
    const Formula& subject = branch.operands[0];
    const Choices choices = subject.op == Op::cell ? sheet_[subject.cell].choices : nullptr;
    std::vector<std::string> texts;
    for (size_t i = 1; i + 2 < branch.operands.size(); ++i) {
      const Cell other = given(sheet_.evaluate(branch.operands[i]).value, choices);
      texts.push_back(cell_text(other).in(language_));
    }
    return join(texts, ", ");
  }

  const Formula& take_branch(const Formula& formula) {
    const auto values = [this](CellId id) { return sheet_.value_of(id); };
    const bool holds = condition_holds(formula, values);
    const Formula& subject = formula.operands[0];
    const bool named = subject.op == Op::cell;
    const std::string name =
        named ? cell_name(sheet_, subject.cell).in(language_) : format(subject);
    if (formula.op == Op::if_positive && subject.op == Op::subtract) {
      reasons.push_back(format(subject.operands[0]) + (holds ? " > " : " ≤ ") +
                        format(subject.operands[1]));
    } else if (formula.op == Op::if_positive) {
      reasons.push_back(name + (named ? " = " + format(subject) : "") + (holds ? " > 0" : " ≤ 0"));
    } else if (formula.op == Op::if_equal) {
      reasons.push_back(name + (holds ? " = " : " ≠ ") + format_alternatives(formula));
    } else if (formula.op == Op::if_among) {
      reasons.push_back(format(subject) + (holds ? " ∈ {" : " ∉ {") + format_alternatives(formula) +
                        "}");
    } else if (holds) {
      reasons.push_back(tr("the cell is missing").in(language_));
    }
    return branch_taken(formula, values);
  }

  const Worksheet& sheet_;
  Language language_;
  bool in_full_;
};

// The relative error of a cell's arithmetic, if it is done with the rounded numbers that are shown.
double error_as_shown(const Worksheet& sheet, const Cell& cell) {
  const double result = shown_value(cell.value);
  const auto as_shown = [&](CellId id) { return Evaluated{shown_value(sheet[id].value)}; };
  const double worked = cell.formula ? evaluate(*cell.formula, as_shown).value : cell.value;
  return worked == result || std::isnan(result) ? 0 : std::abs((worked - result) / result);
}

// Whether a condition would read like "since 1.7e9 ≤ 1.7e9" although its numbers differ.
bool compares_values_shown_alike(const Worksheet& sheet, const Cell& cell) {
  if (!cell.formula || !is_branch(cell.formula->op)) return false;
  std::set<double> values;
  std::set<double> shown;
  for (const CellId id : cell.formula->cells()) {
    if (std::isnan(sheet[id].value)) continue;
    values.insert(sheet[id].value);
    shown.insert(shown_value(sheet[id].value));
  }
  return shown.size() < values.size();
}

std::string arithmetic_in(Language language, const Worksheet& sheet, CellId id) {
  const Cell& cell = sheet[id];
  // Rather than "1 − 1 ≈ −7.4e−6", write the operands in full.
  const double error = error_as_shown(sheet, cell);
  FormulaFormatter formatter(sheet, language,
                             !(error <= 0.05) || compares_values_shown_alike(sheet, cell));
  const std::string result = cell_text(cell).in(language);
  const std::string working = cell.formula ? formatter.format(*cell.formula) : result;
  std::string line = cell_name(sheet, id).in(language);
  // The index of a choice would mean nothing to the reader.
  if (working != result && !(cell.choices && working == short_number(cell.value)))
    line += " = " + working;
  line += (error <= 1e-9 ? " = " : " ≈ ") + result;
  if (formatter.reasons.empty()) return line;
  std::set<std::string> seen;
  std::erase_if(formatter.reasons,
                [&](const std::string& reason) { return !seen.insert(reason).second; });
  return tr("{0}, since {1}", line, join(formatter.reasons, ", ")).in(language);
}

}  // namespace

std::string short_number(double value) { return written(shown_value(value)); }

std::string brief_number(double value) {
  const double unit = std::abs(value) < 1 ? 100 : std::abs(value) < 10 ? 10 : 1;
  return short_number(std::round(value * unit) / unit);
}

std::string long_number(double value) {
  return written(parse_number(fmt::format("{:.7e}", value)).value());
}

std::string subscript(size_t number) {
  static constexpr std::array digits{"₀", "₁", "₂", "₃", "₄", "₅", "₆", "₇", "₈", "₉"};
  return (number < 10 ? "" : subscript(number / 10)) + digits[number % 10];
}

Text cell_text(const Cell& cell) {
  if (cell.origin == Origin::absent || cell.origin == Origin::blank) return {};
  if (std::isnan(cell.value)) return tr("missing");
  if (cell.choices) return cell.choices->at(static_cast<size_t>(cell.value));
  return short_number(cell.value);
}

Text cell_name(const Worksheet& sheet, CellId cell) {
  const Grid& grid = sheet.grids[cell.grid];
  const std::optional<Formula>& formula = sheet[cell].formula;
  if (grid.tint == Tint::echo && formula) return cell_name(sheet, formula->cell);
  std::vector<std::string> indices;
  const size_t cols = grid.cols.size();
  if (grid.rows.total > 1) indices.push_back(std::to_string(grid.rows[cell.index / cols] + 1));
  if (grid.cols.total > 1) indices.push_back(std::to_string(grid.cols[cell.index % cols] + 1));
  return Text::in_each([&](Language language) {
    std::string name = grid.symbol.in(language);
    std::ranges::replace(name, '\n', ' ');
    return indices.empty() ? name : name + "[" + join(indices, ",") + "]";
  });
}

Text arithmetic(const Worksheet& sheet, CellId cell) {
  return Text::in_each([&](Language language) { return arithmetic_in(language, sheet, cell); });
}

}  // namespace workings
