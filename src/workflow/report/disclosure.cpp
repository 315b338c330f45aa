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

// Such as phone and account numbers: whole, of one length of seven digits or more, and seldom
// repeated.
bool holds_long_codes(const Column& column) {
  std::vector<double> numbers = column.numbers(spaced_rows(all_rows(column.rows()), 1000));
  std::erase_if(numbers, [](double x) { return std::isnan(x); });
  std::ranges::sort(numbers);
  if (numbers.empty() || std::ranges::any_of(numbers, [](double x) { return x != std::floor(x); }))
    return false;
  // A few may have lost their leading zeros.
  const double low = numbers[numbers.size() / 5];
  const double high = numbers.back();
  const size_t repeats = std::ranges::unique(numbers).size();
  return low >= 1e6 && high < 10 * low && 2 * repeats < numbers.size();
}

// Categories that are nearly names, addresses or remarks.
bool are_personal(const std::vector<std::string>& levels, size_t rows) {
  const auto is_address = [](const std::string& own) {
    return own.find('@', 1) != std::string::npos;
  };
  const auto is_sentence = [](const std::string& own) {
    return std::ranges::count(own, ' ') >= 4 || display_width(own) > 40;
  };
  return levels.size() > std::clamp<size_t>(rows / 30, 20, RawFeatures::max_levels) ||
         std::ranges::any_of(levels, is_address) ||
         (levels.size() > 7 && std::ranges::any_of(levels, is_sentence));
}

}  // namespace

std::vector<size_t> private_inputs(const Study& study, const Source& source) {
  const std::vector<InputColumn>& inputs = source.schema.inputs;
  std::vector<size_t> found;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Column& column = source.table.columns[source.match.inputs[i]];
    const Categories* categories = categories_of(inputs[i].transform);
    if (inputs[i].type() == ColumnType::text || identifies_things(column) ||
        has_the_word_id(inputs[i].name) ||
        (categories != nullptr ? are_personal(categories->levels, study.set.rows.train.size())
                               : holds_long_codes(column)))
      found.push_back(i);
  }
  return found;
}

std::vector<Text> shareable_notes(const Source& source, const std::vector<size_t>& hidden,
                                  const Notes& notes) {
  std::vector<size_t> withheld = all_columns(source.table);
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

Text describe_held_rows(const Study& study, Rows listed, bool with_worksheets,
                        bool with_support_vectors) {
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
  if (with_support_vectors)
    held =
        tr("Their worksheets also show a few support vectors, which are training rows. {0}", held);
  return tr("This page holds the target and the inputs of these rows of {0}: {1}. {2}", file,
            list_of(numbers), held);
}

}  // namespace workings
