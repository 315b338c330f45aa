#include "features/identifiers.h"

#include <algorithm>

#include "base/strings.h"

namespace workings {
namespace {

bool ends_with_the_word_id(const std::string& name) {
  const std::string lower = ascii_lowercase(name);
  if (!lower.ends_with("id")) return name.ends_with("编号");
  if (name.size() == 2) return true;
  const auto before = static_cast<unsigned char>(name[name.size() - 3]);
  return std::isalpha(before) == 0 || (std::islower(before) != 0 && name[name.size() - 2] == 'I');
}

bool holds_names_or_whole_numbers(const Column& column) {
  if (column.is_categorical()) return true;
  return !column.has_dates() && std::ranges::none_of(column.numbers(), [](double value) {
    return value > std::floor(value);
  });
}

}  // namespace

bool is_named_like_an_identifier(const std::string& name) {
  const std::string lower = ascii_lowercase(name);
  return ends_with_the_word_id(name) || name.ends_with("Id") || name.ends_with("ID") ||
         lower.starts_with("id_") || lower.starts_with("id ") || lower == "index" ||
         lower == "unnamed 1" || lower.starts_with("unnamed: 0") || name.ends_with("序号");
}

bool identifies_people(const Column& column) {
  static constexpr auto people =
      name_list("person", "patient", "subject", "subj", "participant", "respondent", "individual",
                "customer", "client", "user", "student", "employee", "患者", "病人", "受试者",
                "客户", "用户", "学生", "员工");
  static constexpr auto endings = name_list("", "id", "no", "number", "code", "编号");
  const std::string name = loosely_folded(column.name());
  const auto names = [&](std::string_view word) {
    return name.starts_with(word) && std::ranges::count(endings, name.substr(word.size())) > 0;
  };
  // The subject of an email or a lesson is no person, so that word needs numbers or codes.
  const auto is_topic = [&] {
    const auto words = column.first_invalid_row(CellKind::number);
    return name == "subject" && words && std::ranges::none_of(column.text(*words), is_digit);
  };
  return std::ranges::any_of(people, names) && !is_topic() && holds_names_or_whole_numbers(column);
}

bool identifies_things(const Column& column) {
  return identifies_people(column) ||
         (ends_with_the_word_id(column.name()) && holds_names_or_whole_numbers(column));
}

}  // namespace workings
