#include "table/notation.h"

#include <set>

namespace workings {

void infer_notation(Table& table, std::optional<DateOrder> usual,
                    std::span<const std::string> known_units) {
  std::set<Decimal> decimals;
  std::set<DateOrder> orders;
  for (Column& column : table.columns) {
    column.infer_unit(known_units);
    const Notation own = column.likely_notation();
    column.complete_notation(own);
    if (own.decimal) decimals.insert(*own.decimal);
    if (own.date_order) orders.insert(*own.date_order);
  }
  Notation shared{.point_is_ambiguous = decimals.size() > 1};
  if (decimals.size() == 1) shared.decimal = *decimals.begin();
  if (orders.size() == 1) shared.date_order = *orders.begin();
  for (size_t c = 0; c < table.columns.size(); ++c) {
    Column& column = table.columns[c];
    column.complete_notation(shared);
    if (!usual || !column.has_dates() || column.count(CellKind::ambiguous_date) == 0) continue;
    column.complete_notation({.date_order = usual});
    table.notes.emplace_back(
        NoteCode::reading,
        tr("{0}: the dates in {1} are read as {2}, as in training; --date-order overrides",
           table.file, table.title(c), name_of(*usual)));
  }
}

}  // namespace workings
