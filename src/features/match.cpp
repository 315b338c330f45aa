#include "features/match.h"

#include <map>
#include <set>

#include "base/strings.h"
#include "features/levels.h"

namespace workings {
namespace {

ColumnMatch match_numbered(const Schema& schema, const Table& table, std::optional<size_t> target) {
  const size_t width = schema.numbered->width;
  const size_t columns = table.columns.size();
  if (table.has_block()) return {{}, columns > 0 ? std::optional<size_t>(0) : std::nullopt};
  if (!target && columns == width + 1)
    target = table.find_by_name(schema.target.name).value_or(width);
  ColumnMatch match{{}, target};
  for (size_t c = 0; c < columns; ++c) {
    if (c != target) match.inputs.push_back(c);
  }
  if (match.inputs.size() != width) {
    throw error_at({table.file}, tr("there are {0:column|columns}, but the model takes "
                                    "{1:input|inputs} by position, with or without a target",
                                    columns, width));
  }
  return match;
}

// Matches each training column that is still unmatched with the only free column whose name has the
// same key. 'x' cannot stand in for 'X' if the training file had both.
void match_loosely(const Schema& schema, const Table& table,
                   std::string (*key_of)(const std::string&),
                   std::map<std::string, size_t>& found) {
  struct SameKey {
    std::vector<std::string> wanted;
    std::vector<size_t> columns;
  };
  std::map<std::string, SameKey> by_key;
  std::set<size_t> taken;
  for (const std::string& name : schema.file_columns) {
    if (found.contains(name)) {
      taken.insert(found.at(name));
    } else {
      by_key[key_of(name)].wanted.push_back(name);
    }
  }
  for (size_t c = 0; c < table.columns.size() && !by_key.empty(); ++c) {
    if (!taken.contains(c)) by_key[key_of(table.columns[c].name())].columns.push_back(c);
  }
  for (const auto& [key, own] : by_key) {
    if (own.wanted.size() == 1 && own.columns.size() == 1) found[own.wanted[0]] = own.columns[0];
  }
}

ColumnMatch match_by_name(const Schema& schema, const Table& table) {
  std::map<std::string, size_t> found;
  for (size_t c = 0; c < table.columns.size(); ++c) found.emplace(table.columns[c].name(), c);
  match_loosely(schema, table, case_folded, found);
  match_loosely(schema, table, loosely_folded, found);
  const auto find = [&](const std::string& name) {
    return found.contains(name) ? std::optional(found.at(name)) : std::nullopt;
  };
  ColumnMatch match{{}, find(schema.target.name)};
  std::vector<std::string> lacking;
  for (const InputColumn& input : schema.inputs) {
    if (const auto column = find(input.name)) {
      match.inputs.push_back(*column);
    } else {
      lacking.push_back(input.name);
    }
  }
  if (lacking.empty()) return match;
  throw error_at({table.file}, tr("the model needs {0}, which this file lacks. Its columns are {1}",
                                  quote_list(lacking), quote_list(table.names(), 20)));
}

// The file has the training file's columns, or those without the target, or the inputs alone.
ColumnMatch match_by_position(const Schema& schema, const Table& table) {
  std::vector<std::string> names = schema.file_columns;
  size_t columns = table.columns.size();
  while (columns > names.size() && table.is_spare(columns - 1)) --columns;
  if (columns != names.size()) std::erase(names, schema.target.name);
  if (columns != names.size()) names = schema.input_names();
  if (columns != names.size()) {
    throw error_at({table.file},
                   tr("there are {0:column|columns}, but the training file had {1}, and without "
                      "a header in both they can only be matched by position",
                      table.columns.size(), schema.file_columns.size()));
  }
  std::map<std::string_view, size_t> positions;
  for (const std::string& name : names) positions.emplace(name, positions.size());
  ColumnMatch match;
  for (const InputColumn& input : schema.inputs) match.inputs.push_back(positions.at(input.name));
  if (positions.contains(schema.target.name)) match.target = positions.at(schema.target.name);
  return match;
}

}  // namespace

ColumnMatch match_columns(const Schema& schema, const Table& table,
                          const std::optional<std::string>& target) {
  const auto named = target ? std::optional(table.require(*target)) : std::nullopt;
  if (schema.numbered) return match_numbered(schema, table, named);
  if (table.has_block()) {
    throw error_at({table.file}, tr("the model was trained on a table, and needs one with the "
                                    "same columns"));
  }
  ColumnMatch match = schema.had_header && table.has_header ? match_by_name(schema, table)
                                                            : match_by_position(schema, table);
  if (named) match.target = named;
  return match;
}

void note_doubtful_match(const Schema& schema, const Table& table, const ColumnMatch& match,
                         Notes& notes) {
  if (!match.target || table.has_block() || (schema.had_header && table.has_header) ||
      schema.target.task != Task::classification)
    return;
  LevelMatcher classes(schema.target);
  for (size_t row = 0; row < table.rows; ++row) {
    if (classes.level_of(table.columns[*match.target], row)) return;
  }
  notes.emplace_back(
      NoteCode::target,
      tr("{0}: {1} stands where the target did, but holds none of its classes. Without "
         "a header, the columns must be in the training file's order",
         table.file, table.title(*match.target)));
}

}  // namespace workings
