#include "sheet/spelling.h"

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

enum class Binding { sum, product, power, atom };

Binding binding_of(Op op) {
  if (op == Op::add || op == Op::subtract) return Binding::sum;
  if (op == Op::multiply || op == Op::divide || op == Op::negate) return Binding::product;
  return op == Op::power || op == Op::sqrt ? Binding::power : Binding::atom;
}

// Spells one formula in one language, and gathers the reasons for the branches that it takes.
class Speller {
 public:
  Speller(const Worksheet& sheet, Language language, bool in_full)
      : sheet_(sheet), language_(language), in_full_(in_full) {}

  // In brackets if it binds more loosely than `least`, or if it has a minus sign and does not lead.
  std::string spell(const Formula& formula, Binding least = Binding::sum, bool leads = true) {
    if (is_branch(formula.op)) return spell(take_branch(formula), least, leads);
    if (binding_of(formula.op) < least) return "(" + spell(formula) + ")";
    const std::string text = bare(formula, leads);
    return !leads && text.starts_with("−") ? "(" + text + ")" : text;
  }

  std::vector<std::string> reasons;

 private:
  std::string bare(const Formula& formula, bool leads) {
    const std::vector<Formula>& operands = formula.operands;
    const auto chain = [&](const char* sign, Binding rest) {
      std::string text = spell(operands[0], binding_of(formula.op), leads);
      for (size_t i = 1; i < operands.size(); ++i) text += sign + spell(operands[i], rest, false);
      return text;
    };
    switch (formula.op) {
      case Op::number: return in_full_ ? long_number(formula.number) : short_number(formula.number);
      case Op::cell: {
        const Cell& cell = sheet_[formula.cell];
        return in_full_ && !cell.choices ? long_number(cell.value) : cell_text(cell).in(language_);
      }
      case Op::add: return chain(" + ", Binding::sum);
      case Op::subtract: return chain(" − ", Binding::product);
      case Op::multiply: return chain(" × ", Binding::product);
      case Op::divide: return chain(" / ", Binding::power);
      case Op::negate: return "−" + spell(operands[0], Binding::product, false);
      case Op::sqrt: return "√" + spell(operands[0], Binding::atom, false);
      case Op::power: {
        const std::string base = spell(operands[0], Binding::atom, false);
        if (operands[1].op == Op::number && operands[1].number == 2) return base + "²";
        return base + "^" + spell(operands[1], Binding::atom, false);
      }
      default: break;
    }
    std::vector<std::string> arguments;
    for (const Formula& operand : operands) arguments.push_back(spell(operand));
    const std::string name = formula.op == Op::normal_cdf ? "Φ"
                             : formula.op == Op::arg_max  ? "argmax"
                             : formula.op == Op::arg_min  ? "argmin"
                                                          : name_of(formula.op);
    return name + "(" + join(arguments, ", ") + ")";
  }

  // What a branch compares its subject with.
  std::string spell_others(const Formula& branch) const {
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
    const std::string name = named ? cell_name(sheet_, subject.cell).in(language_) : spell(subject);
    if (formula.op == Op::if_positive && subject.op == Op::subtract) {
      reasons.push_back(spell(subject.operands[0]) + (holds ? " > " : " ≤ ") +
                        spell(subject.operands[1]));
    } else if (formula.op == Op::if_positive) {
      reasons.push_back(name + (named ? " = " + spell(subject) : "") + (holds ? " > 0" : " ≤ 0"));
    } else if (formula.op == Op::if_equal) {
      reasons.push_back(name + (holds ? " = " : " ≠ ") + spell_others(formula));
    } else if (formula.op == Op::if_among) {
      reasons.push_back(spell(subject) + (holds ? " ∈ {" : " ∉ {") + spell_others(formula) + "}");
    } else if (holds) {
      reasons.push_back(tr("the cell is missing").in(language_));
    }
    return branch_taken(formula, values);
  }

  const Worksheet& sheet_;
  Language language_;
  bool in_full_;
};

// By what share of its result a cell's arithmetic is off, if done with the short numbers.
double slip_as_written(const Worksheet& sheet, const Cell& cell) {
  const double result = shown_value(cell.value);
  const auto as_shown = [&](CellId id) { return Evaluated{shown_value(sheet[id].value)}; };
  const double worked = cell.formula ? evaluate(*cell.formula, as_shown).value : cell.value;
  return worked == result || std::isnan(result) ? 0 : std::abs((worked - result) / result);
}

// As in "since 1.7e9 ≤ 1.7e9".
bool compares_lookalikes(const Worksheet& sheet, const Cell& cell) {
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
  const double slip = slip_as_written(sheet, cell);
  Speller speller(sheet, language, !(slip <= 0.05) || compares_lookalikes(sheet, cell));
  const std::string result = cell_text(cell).in(language);
  const std::string working = cell.formula ? speller.spell(*cell.formula) : result;
  std::string line = cell_name(sheet, id).in(language);
  // A choice's own number would say nothing.
  if (working != result && !(cell.choices && working == short_number(cell.value)))
    line += " = " + working;
  line += (slip <= 1e-9 ? " = " : " ≈ ") + result;
  if (speller.reasons.empty()) return line;
  return tr("{0}, since {1}", line, join(speller.reasons, ", ")).in(language);
}

}  // namespace

std::string short_number(double value) { return written(shown_value(value)); }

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
