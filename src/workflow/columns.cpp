#include "workflow/columns.h"

#include <algorithm>

#include "base/strings.h"
#include "features/duplicates.h"
#include "features/left_out.h"
#include "features/levels.h"
#include "features/outliers.h"
#include "features/scaling.h"
#include "table/dates.h"
#include "table/units.h"

namespace workings {
namespace {

ColumnReport report_numbers(const Table& table, size_t c) {
  const Column& column = table.columns[c];
  const CellKind kind = column.has_dates() ? CellKind::date : CellKind::number;
  // Figures of only the other cells would mislead.
  if (const auto row = column.first_invalid_row(kind)) {
    return {{{"words", table.rows - column.count(kind) - column.count_missing()}},
            tr("{0}: {1}", table.row_title(*row), describe_invalid_cell(column, *row, kind)),
            column.count_missing()};
  }
  Moments moments;
  for (size_t row = 0; row < table.rows; ++row) {
    if (column.value(row).kind == kind) moments.add(column.number(row));
  }
  const std::string& unit = column.notation().unit;
  ColumnReport report{Json::object(), {}};
  if (moments.count() > 0 && (kind == CellKind::date || unit == time_unit)) {
    const auto spelt = kind == CellKind::date ? format_date : format_time;
    const std::string first = spelt(moments.lowest());
    const std::string last = spelt(moments.highest());
    report = {{{"min", first}, {"max", last}}, tr("{0} to {1}", first, last)};
  } else if (moments.count() > 0) {
    report = {{{"min", moments.lowest()},
               {"max", moments.highest()},
               {"mean", moments.mean()},
               {"deviation", moments.deviation()}},
              tr("{0} to {1}, mean {2}", moments.lowest(), moments.highest(), moments.mean())};
    if (!unit.empty()) report.values = tr("{0}; {1}", report.values, describe_unit(unit));
  }
  if (!unit.empty()) report.json["unit"] = unit;
  const Bounds inliers = find_inliers(column.numbers());
  const auto is_outlier = [&](double x) { return !std::isnan(x) && !inliers.contains(x); };
  if (const auto outliers = std::ranges::count_if(column.numbers(), is_outlier); outliers > 0) {
    report.json["outliers"] = outliers;
    report.values = tr("{0}; {1}", report.values, tr("{0:outlier|outliers}", outliers));
  }
  report.missing = column.count_missing();
  return report;
}

ColumnReport report_categories(const Column& column, const Rows& rows) {
  const auto counts = count_levels(column, rows, ColumnRole::input).counts;
  std::vector<std::string> levels;
  size_t missing = rows.size();
  for (const auto& [level, count] : counts) {
    levels.push_back(level);
    missing -= count;
  }
  std::ranges::stable_sort(levels, std::greater{},
                           [&](const auto& level) { return counts.at(level); });
  return {{{"distinct", levels.size()}}, quote_list(levels, 3), missing};
}

Text column_type_name(const Column& column, ColumnType type) {
  if (type == ColumnType::text) return tr("free text");
  if (type == ColumnType::categorical) return tr("categorical");
  return column.has_dates() ? tr("dates") : tr("numeric");
}

}  // namespace

std::vector<ColumnReport> describe_columns(const Table& table) {
  const Rows rows = all_rows(table.rows);
  const Rows distinct = distinct_rows(table);
  std::vector<ColumnReport> reports;
  for (size_t c = 0; c < table.columns.size(); ++c) {
    const Column& column = table.columns[c];
    const bool text = column.is_categorical();
    ColumnReport report = text ? report_categories(column, rows) : report_numbers(table, c);
    const ColumnType type = is_free_text(column) ? ColumnType::text
                            : text               ? ColumnType::categorical
                                                 : ColumnType::numeric;
    Json entry{{"name", column.name()},
               {"type", column.has_dates() ? "date" : name_of(type)},
               {"missing", report.missing}};
    entry.update(report.json);
    report.json = entry;
    report.name = column.name();
    report.type = column_type_name(column, type);
    if (const auto left_out =
            reason_to_leave_out(column, {[&]() -> const Rows& { return distinct; }, {}});
        left_out && type != ColumnType::text)
      report.left_out = left_out->reason;
    reports.push_back(std::move(report));
  }
  return reports;
}

Listing column_listing(const std::vector<ColumnReport>& columns) {
  Listing listing{{{"", tr("column"), tr("type"), tr("missing"), tr("values")}}};
  for (const ColumnReport& column : columns) {
    listing.rows.push_back(
        {listing.rows.size(), shortened(column.name, 30), column.type, column.missing,
         column.left_out ? tr("not an input: {0}", *column.left_out) : column.values});
  }
  return listing;
}

}  // namespace workings
