#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"

namespace workings {

// The state of a run, as named lists of numbers. An object lists its members once, in a function
// `keep`, which saves or restores them. Checkpoint files hold these names.
class Snapshot {
 public:
  using Lists = std::map<std::string, std::vector<double>>;

  Snapshot() = default;
  explicit Snapshot(Lists saved) : lists(std::move(saved)), restores_(true) {}

  bool restores() const { return restores_; }
  static void require(bool holds) {
    if (!holds) throw Error(tr("the checkpoint's state does not fit its model"));
  }

  template <class Number>
  void keep(const std::string& name, std::optional<Number>& value) {
    std::vector<double>& list = lists[name];
    if (!restores_ && value) list = {static_cast<double>(*value)};
    if (!restores_) return;
    constexpr double exactly_countable = 0x1p53;
    require(list.empty() || std::is_floating_point_v<Number> ||
            (list[0] >= 0 && list[0] <= exactly_countable));
    value = list.empty() ? std::nullopt : std::optional(static_cast<Number>(list[0]));
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  void keep(const std::string& name, Number& value) {
    std::optional<Number> own = value;
    keep(name, own);
    require(own.has_value());
    value = *own;
  }

  // When restoring, `values` must already have the saved size.
  template <class Number, class Allocator>
  void keep(const std::string& name, std::vector<Number, Allocator>& values) {
    std::vector<double>& list = lists[name];
    if (!restores_) return list.assign(values.begin(), values.end());
    require(list.size() == values.size());
    for (size_t i = 0; i < list.size(); ++i) values[i] = static_cast<Number>(list[i]);
  }

  Lists lists;

 private:
  bool restores_ = false;
};

}  // namespace workings
