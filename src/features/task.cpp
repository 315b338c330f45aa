#include "features/task.h"

#include <map>

#include "features/outliers.h"

namespace workings {
namespace {

constexpr size_t max_guessed_classes = 30;
constexpr size_t max_grades = 6;  // of values with a unit, such as 4 stars

using Histogram = std::map<double, double>;  // a value, and its number of rows

// Whether the frequencies, read from `first` on, never rise by more than chance would make them.
template <class Iterator>
bool keeps_falling(Iterator first, Iterator last) {
  double lowest = HUGE_VAL;
  for (; first != last; ++first) {
    if (first->second - lowest > 3 * std::sqrt(first->second + lowest)) return false;
    lowest = std::min(lowest, first->second);
  }
  return true;
}

// Counts go up one by one, have one peak, and thin out into a tail. Digits are evenly spread,
// grades are few or common at the top, and class codes follow no curve.
bool looks_like_counts(const Histogram& rows) {
  constexpr size_t many = 12;
  const double lowest = rows.begin()->first;
  const double range = rows.rbegin()->first - lowest;
  const bool starts_low = (lowest == 0 || lowest == 1) && rows.size() > 3 &&
                          std::next(rows.begin(), 3)->first == lowest + 3;
  // A scale of 1 to 5 or 6 is a rating, however skewed it is.
  if (lowest < 0 || rows.size() < (!starts_low ? many : lowest == 0 ? 5 : 7)) return false;
  std::array<double, 3> thirds{};
  for (const auto& [value, count] : rows)
    thirds[std::min<size_t>(2, static_cast<size_t>(3 * (value - lowest) / range))] += count;
  const double top_fraction = thirds[2] / (thirds[0] + thirds[1] + thirds[2]);
  if (top_fraction > (rows.size() >= 7 ? 0.2 : 0.1)) return false;
  if (rows.size() < many && thirds[0] < 2 * thirds[2]) return false;
  // Counts that people give from memory heap at 10, 15 and 20, and leave gaps between.
  if (starts_low && top_fraction <= 0.1 && rows.size() >= many &&
      range > 1.25 * static_cast<double>(rows.size()))
    return true;
  const auto mode = std::ranges::max_element(rows, {}, &Histogram::value_type::second);
  return keeps_falling(mode, rows.end()) &&
         keeps_falling(std::make_reverse_iterator(std::next(mode)), rows.rend()) &&
         range < (starts_low ? 5 : 1.5) * static_cast<double>(rows.size());
}

}  // namespace

TaskGuess guess_task(const Table& table, size_t column) {
  const Column& cells = table.columns[column];
  if (table.has_images() || cells.is_text()) return {Task::classification};
  if (cells.declaration().type == Declaration::Type::numeric) return {Task::regression};
  if (cells.has_codes()) {
    return {Task::classification,
            tr("the target holds codes, with leading zeros or very many digits, so they are taken "
               "as classes. If they are quantities, pass --task regression")};
  }
  const std::vector<double> values = cells.numbers();
  Histogram rows;
  for (size_t row = 0; row < values.size(); ++row) {
    if (cells.value(row).kind == CellKind::number) ++rows[values[row]];
    if (rows.size() > (cells.notation().unit.empty() ? max_guessed_classes : max_grades))
      return {Task::regression};
  }
  if (rows.size() <= 2) return {Task::classification};
  const size_t distinct = rows.size();
  const Bounds inliers = find_inliers(values);
  std::erase_if(rows, [&](const auto& own) { return !inliers.contains(own.first); });
  const auto is_whole = [](const auto& own) { return own.first == std::floor(own.first); };
  if (!std::ranges::all_of(rows, is_whole) || cells.count(CellKind::number) < 2 * distinct)
    return {Task::regression};
  if (looks_like_counts(rows)) {
    return {
        Task::regression,
        tr("the target holds whole numbers from {0} to {1} that grow rarer as they rise, as "
           "counts do, so this is a regression. If they are classes, pass --task classification",
           rows.begin()->first, rows.rbegin()->first)};
  }
  return {Task::classification,
          tr("the target holds {0} different whole numbers without the long tail of counts, so "
             "they are taken as classes. If they are quantities, pass --task regression",
             distinct)};
}

}  // namespace workings
