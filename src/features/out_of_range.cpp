#include "features/out_of_range.h"

#include <fmt/core.h>

#include "table/dates.h"

namespace workings {
namespace {

// New rows often reach a little beyond the old ones, which is not worth a note. But a value under
// a tenth of the least positive one is, however wide the range.
Bounds tolerated_range(const NumericTransform& transform) {
  Bounds bounds = widened_range(transform, 0.25);
  if (transform.range->low > 0.002 * transform.range->high)
    bounds.low = std::max(bounds.low, transform.range->low / 10);
  return bounds;
}

}  // namespace

void OutOfRange::count() {
  for (size_t i = 0; i < found_.size(); ++i) {
    if (!schema_.numeric_transform(i).range) continue;
    const Bounds bounds = tolerated_range(schema_.numeric_transform(i));
    const Column& column = table_.columns[match_.inputs[i]];
    for (size_t row = 0; row < table_.rows; ++row) {
      const double value = column.number(row);
      if (std::isnan(value) || bounds.contains(value)) continue;
      if (found_[i].rows++ == 0) found_[i].example = column.text(row);
    }
  }
}

void OutOfRange::add_notes(Notes& notes) const {
  for (size_t i = 0; i < found_.size(); ++i) {
    if (found_[i].rows == 0) continue;
    const Bounds range = *schema_.numeric_transform(i).range;
    const auto formatted = [&](double end) {
      if (!schema_.numbered && schema_.inputs[i].dates) return Text(format_date(end));
      // Rounded, the ends of a narrow range would look the same.
      return range.width() < 0.01 * std::abs(end) ? Text(fmt::format("{:.12g}", end)) : Text(end);
    };
    notes.emplace_back(
        NoteCode::out_of_range,
        tr("{0}: in {1:row|rows}, {2} is far outside its training range of {3} to {4}; "
           "the first such value is {5}",
           table_.file, found_[i].rows, table_.title(match_.inputs[i]), formatted(range.low),
           formatted(range.high), found_[i].example));
  }
}

void note_out_of_range(const Schema& schema, const Table& table, const ColumnMatch& match,
                       Notes& notes) {
  OutOfRange cells(schema, table, match);
  cells.count();
  cells.add_notes(notes);
}

}  // namespace workings
