#include "data/layout.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "data/records.h"

namespace workings {
namespace {

using Record = std::vector<std::string>;
using Sample = std::vector<Record>;

constexpr size_t sample_records = 200;

Sample sample_of(std::string_view head, char delimiter) {
  Sample sample;
  RecordParser parser(delimiter);
  while (!head.empty() && sample.size() < sample_records) {
    const std::string_view line =
        head.substr(0, std::min(head.find_first_of("\r\n"), head.size() - 1) + 1);
    head.remove_prefix(line.size());
    if (parser.feed(line) && !parser.is_blank()) sample.push_back(parser.fields());
  }
  return sample;
}

// The delimiter that cuts the first record, and gives most records the same width. A tie goes to
// the rarer character, since commas also occur inside numbers and sentences.
char find_delimiter(std::string_view head) {
  char best = ',';
  size_t best_agreeing = 0;
  for (const char delimiter : {'\t', ';', ','}) {
    const Sample sample = sample_of(head, delimiter);
    if (sample.empty() || sample[0].size() < 2) continue;
    const size_t agreeing = std::ranges::count(sample, sample[0].size(), &Record::size);
    if (agreeing > best_agreeing) {
      best = delimiter;
      best_agreeing = agreeing;
    }
  }
  return best;
}

bool holds_known_names(const Record& first, const std::vector<std::string>& known_names) {
  std::set<std::string> cells;
  for (const std::string& cell : first) cells.insert(ascii_lowercase(cell));
  const auto present = [&](const std::string& name) {
    return cells.contains(ascii_lowercase(name));
  };
  const auto telling = [&](const std::string& name) {
    return read_cell(name).kind == CellKind::word && present(name);
  };
  return std::ranges::any_of(known_names, telling) ||
         (known_names.size() > 2 && std::ranges::all_of(known_names, present));
}

bool holds_known_values(const Record& first, const std::vector<std::string>& known_values) {
  // A name may happen to be a category, so it takes half of the words.
  size_t words = 0;
  size_t values = 0;
  for (const std::string& cell : first) {
    if (read_cell(cell).kind != CellKind::word) continue;
    ++words;
    if (std::ranges::count(known_values, cell) > 0) ++values;
  }
  return values > 0 && 2 * values >= words;
}

// The names that pandas gives the columns of an array: 0, 1, 2…, perhaps with a named target.
bool counts_from_zero(const Record& first) {
  size_t next = 0;
  for (const std::string& cell : first) {
    if (read_cell(cell).kind == CellKind::number && cell != std::to_string(next++)) return false;
  }
  return next >= 4;
}

bool first_is_header(const Sample& sample) {
  const Record& first = sample[0];
  size_t numbers = 0;
  size_t words_above_numbers = 0;
  bool recurs = false;
  bool new_among_categories = false;
  for (size_t c = 0; c < first.size(); ++c) {
    Column below("");
    std::set<std::string_view> distinct;
    for (size_t r = 1; r < sample.size(); ++r) {
      if (c >= sample[r].size()) continue;
      below.add(sample[r][c]);
      distinct.insert(sample[r][c]);
    }
    const CellKind top = read_cell(first[c]).kind;
    const bool numeric = below.count(CellKind::number) > 0 && !below.is_text();
    if (top == CellKind::word && numeric && !distinct.contains(first[c])) ++words_above_numbers;
    if (top == CellKind::number) ++numbers;
    if (top != CellKind::word) continue;
    recurs |= distinct.contains(first[c]);
    new_among_categories |= below.rows() >= 20 * distinct.size() && !distinct.empty();
  }
  // Among numbers and a category that recurs, a word is a bad cell and not a name.
  if (words_above_numbers > 0) return !recurs || words_above_numbers > numbers;
  if (recurs) return false;
  // Numbers can be names too, such as years, when the word beside them is no category.
  return numbers == 0 || new_among_categories || counts_from_zero(first);
}

}  // namespace

Layout find_layout(std::string_view head, const ReadOptions& options) {
  const char delimiter = options.delimiter ? options.delimiter->character : find_delimiter(head);
  if (options.header || options.no_header) return {delimiter, options.header};
  const Sample sample = sample_of(head, delimiter);
  if (sample.empty()) return {delimiter, false};
  if (holds_known_names(sample[0], options.known_names)) return {delimiter, true};
  return {delimiter,
          !holds_known_values(sample[0], options.known_values) && first_is_header(sample)};
}

}  // namespace workings
