#include "families/table.h"

#include "base/strings.h"

namespace workings {

const std::vector<Kind>& all_kinds() {
  static const std::vector<Kind> kinds = [] {
    std::vector<Kind> all;
    for (const Families::AnyFamily& family : Families::all) {
      for (Kind& kind : std::visit([](auto own) { return decltype(own)::kinds(); }, family)) {
        kind.family = family.index();
        if (kind.stored_name.empty()) kind.stored_name = kind.name;
        all.push_back(std::move(kind));
      }
    }
    return all;
  }();
  return kinds;
}

const Kind& kind_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Kind& kind : all_kinds()) {
    if (kind.name == name) return kind;
    names.push_back(kind.name);
  }
  throw UsageError(tr("{0} is not one of {1}", quote(name), join(names, ", ")));
}

}  // namespace workings
