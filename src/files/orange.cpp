#include "files/orange.h"

#include <algorithm>
#include <map>

#include "base/strings.h"

namespace workings {
namespace {

using Type = Declaration::Type;
using Role = Declaration::Role;

const std::map<std::string_view, Type> orange_types{
    {"d", Type::categorical},      {"discrete", Type::categorical}, {"c", Type::numeric},
    {"continuous", Type::numeric}, {"s", Type::categorical},        {"string", Type::categorical},
    {"t", Type::unknown},          {"time", Type::unknown}};

const std::map<std::string_view, Role> orange_roles{
    {"c", Role::target}, {"class", Role::target},  {"m", Role::unused}, {"meta", Role::unused},
    {"i", Role::unused}, {"ignore", Role::unused}, {"w", Role::unused}, {"weight", Role::unused}};

// A type may also be the list of a column's categories.
std::optional<Type> orange_type(const std::string& cell) {
  if (orange_types.contains(cell)) return orange_types.at(cell);
  if (cell.empty()) return Type::unknown;
  return cell.find(' ') != std::string::npos ? std::optional(Type::categorical) : std::nullopt;
}

// Beside a role there may be attributes, such as colour=red.
std::optional<Role> orange_role(const std::string& cell) {
  Role role = Role::input;
  for (const std::string& flag : split(cell, ' ')) {
    if (orange_roles.contains(flag)) {
      role = orange_roles.at(flag);
    } else if (!flag.empty() && flag.find('=') == std::string::npos) {
      return std::nullopt;
    }
  }
  return role;
}

}  // namespace

std::vector<Declaration> take_orange_header(Sample& sample, char delimiter) {
  if (sample.size() < 3 || sample[1].cells.size() != sample[0].cells.size()) return {};
  const Cells& types = sample[1].cells;
  const bool has_roles = sample[2].empty_above == 0;
  Cells roles = has_roles ? sample[2].cells : Cells{};
  roles.resize(types.size());
  std::vector<Declaration> declarations;
  // Rows of single letters may be data.
  bool is_sure =
      delimiter == '\t' && std::ranges::count(roles, "") > 0 &&
      std::ranges::any_of(types, [](const auto& own) { return orange_types.contains(own); });
  for (size_t c = 0; c < types.size(); ++c) {
    const std::optional<Type> type = orange_type(types[c]);
    const std::optional<Role> role = orange_role(roles[c]);
    if (!type || !role) return {};
    declarations.push_back({*type, *role});
    is_sure |= (types[c].size() > 1 && orange_types.contains(types[c])) ||
               (roles[c].size() > 1 && orange_roles.contains(roles[c]));
  }
  if (!is_sure) return {};
  sample.erase(sample.begin() + 1, sample.begin() + (has_roles ? 3 : 2));
  return declarations;
}

}  // namespace workings
