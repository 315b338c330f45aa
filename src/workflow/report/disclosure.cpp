#include "workflow/report/disclosure.h"

#include <algorithm>

#include "base/strings.h"
#include "features/identifiers.h"

namespace workings {
namespace {

bool has_the_word_id(const std::string& name) {
  const std::string lower = ascii_lowercase(name);
  return std::ranges::count(split_words(lower), "id") > 0;
}

}  // namespace

std::vector<size_t> private_inputs(const Study& study, const Source& source) {
  const Schema& schema = source.schema;
  // A category that few rows share nearly names them.
  const size_t max_levels =
      std::clamp<size_t>(study.set.rows.train.size() / 4, 20, RawFeatures::max_levels);
  std::vector<size_t> found;
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    if (schema.inputs[i].type() == ColumnType::text || schema.level_count(i) > max_levels ||
        identifies_things(source.table.columns[source.match.inputs[i]]) ||
        has_the_word_id(schema.inputs[i].name))
      found.push_back(i);
  }
  return found;
}

std::vector<Text> shareable_notes(const Study& study, const Source& source, const Notes& notes) {
  std::vector<size_t> withheld = all_columns(source.table);
  const std::vector<size_t> hidden = private_inputs(study, source);
  for (size_t i = 0; i < source.match.inputs.size(); ++i) {
    if (std::ranges::count(hidden, i) == 0) std::erase(withheld, source.match.inputs[i]);
  }
  std::erase(withheld, source.match.target);
  std::vector<Text> kept;
  for (const Note& note : notes) {
    const std::string words = note.text.in(Language::en);
    const auto is_named = [&](size_t column) {
      return words.find(source.table.title(column).in(Language::en)) != std::string::npos;
    };
    const bool names_only = note.code == NoteCode::split || note.code == NoteCode::leak;
    // A note about the file's layout may quote any line of it.
    const bool quotes_a_line =
        (note.code == NoteCode::reading || note.code == NoteCode::rows_skipped) &&
        words.find('\'') != std::string::npos;
    if (names_only || !(quotes_a_line || std::ranges::any_of(withheld, is_named)))
      kept.push_back(note.text);
  }
  return kept;
}

Text describe_held_rows(const Study& study, Rows listed, bool with_worksheets) {
  Text held =
      tr("A dot in a plot may be one row's value, without the row's number. The page holds no "
         "identifier, free text or left-out column.");
  if (listed.empty()) return held;
  std::ranges::sort(listed);
  std::vector<Text> numbers;
  for (const Row row : listed) numbers.emplace_back(row + 1);
  const std::string file = study.table->file.substr(study.table->file.rfind('/') + 1);
  if (!with_worksheets)
    return tr("This page holds the target of these rows of {0}: {1}. {2}", file, list_of(numbers),
              held);
  if (!study.history.support.empty())
    held =
        tr("Their worksheets also show a few support vectors, which are training rows. {0}", held);
  return tr("This page holds the target and the inputs of these rows of {0}: {1}. {2}", file,
            list_of(numbers), held);
}

}  // namespace workings
