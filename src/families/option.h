#pragma once

#include <functional>
#include <map>

#include "families/option_values.h"

namespace workings {

// Options as a person types them, by name without the dashes. A flag's value is "true".
using OptionValues = std::map<std::string, std::string>;

// Every kind of model takes the first three groups. The `hidden` options are not on the command
// line: they serve scikit-learn's parameters, and are recorded so that a training can be replayed.
enum class OptionGroup { reading, columns, training, family, hidden };

// The one declaration of an option. The command line, its help and the model file all use it.
struct Option {
  std::string name;
  std::string value_name;  // empty for a flag
  Text help;
  OptionGroup group;
  Text heading;                    // under which the help lists it
  bool is_fixed_by_start = false;  // an earlier model settles it, so it cannot go with --from
};

// Whether it also applies when a trained model reads a file.
inline bool is_for_reading(const Option& option) {
  return option.group == OptionGroup::reading || option.name == "target";
}

// Options together with the fields that hold their values. It borrows those fields.
class OptionList {
 public:
  struct Entry : Option {
    std::function<void(const std::string&)> set;
    std::function<OptionText()> get;
  };

  // The options that are added next belong to this group.
  void begin(OptionGroup group, Text heading = {}) {
    group_ = group;
    heading_ = std::move(heading);
  }
  // Several families may take an option of one name. Only one of them then gives its help.
  template <class T>
  Option& add(const char* name, T& field, const char* value_name = "", Text help = {}) {
    return entries_.emplace_back(
        Entry{{name, value_name, std::move(help), group_, heading_},
              [name, &field](const std::string& text) { field = parse_option<T>(name, text); },
              [&field] { return format_value(field); }});
  }
  template <class T>
  void add_fixed_by_start(const char* name, T& field, const char* value_name, Text help) {
    add(name, field, value_name, std::move(help)).is_fixed_by_start = true;
  }
  // The option that was added last counts as unset whenever this holds.
  void omit_when(const std::function<bool()>& holds) {
    entries_.back().get = [holds, get = entries_.back().get] {
      return holds() ? OptionText() : get();
    };
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  OptionGroup group_ = OptionGroup::reading;
  Text heading_;
  std::vector<Entry> entries_;
};

// Checks on a value, which pass if it is unset. Each throws UsageError.
template <class T>
void require_positive(const char* option, const std::optional<T>& value) {
  require_usage(value != T{0}, tr("{0} must be more than 0", option));
}
inline void require_below_one(const char* option, std::optional<double> value) {
  require_usage(value.value_or(0) < 1, tr("{0} must be less than 1", option));
}
inline void require_between(const char* option, std::optional<size_t> value, size_t low,
                            size_t high = 1'000'000) {
  require_usage(value.value_or(low) >= low && value.value_or(low) <= high,
                tr("{0} must be from {1} to {2}", option, low, high));
}
// Throws if two choices that contradict each other were `both` made.
inline void forbid_together(bool both, const Text& one, const Text& other) {
  require_usage(!both, tr("{0} cannot go with {1}", one, other));
}

}  // namespace workings
