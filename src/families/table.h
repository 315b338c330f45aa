#pragma once

#include <memory>

#include "families/ensemble/family.h"
#include "families/kmeans/family.h"
#include "families/linear/family.h"
#include "families/network/family.h"
#include "families/svm/family.h"
#include "families/trees/family.h"

namespace workings {

// Joins the families' functions into overload sets, and their types into variants.
template <class... Each>
struct FamilyTable : Each... {
  using AnyFamily = std::variant<Each...>;
  using AnyModel = std::variant<std::shared_ptr<const typename Each::Model>...>;
  using AnyOptions = std::variant<typename Each::Options...>;
  using AnyResult = std::variant<typename Each::Result...>;

  using Each::bind_options..., Each::complete_options..., Each::traits..., Each::candidates...;
  using Each::fit..., Each::name_results..., Each::describe..., Each::score_traits...;

  static constexpr std::array all{AnyFamily(Each())...};
};

// The one table of families. The first kind of the first family is the default model.
using Families =
    FamilyTable<NetworkFamily, SvmFamily, LinearFamily, TreeFamily, KmeansFamily, EnsembleFamily>;

const std::vector<Kind>& all_kinds();
// Throws UsageError if there is none of that name.
const Kind& kind_named(std::string_view name);
inline void parse_value(const std::string& text, const Kind*& kind) { kind = &kind_named(text); }
inline OptionText format_value(const Kind* kind) { return kind->name; }

// Calls `visit` with a value of the type of the kind's family.
template <class Visit>
auto visit_family(const Kind& kind, const Visit& visit) {
  return std::visit(visit, Families::all[kind.family]);
}

}  // namespace workings
