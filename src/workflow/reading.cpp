#include "workflow/reading.h"

#include <algorithm>
#include <filesystem>

#include "base/strings.h"

namespace workings {

ReadOptions read_options_for(const Schema& schema, ReadOptions options) {
  if (!options.missing) options.missing = schema.missing;
  options.known_decimal = schema.decimal;
  options.known_date_order = schema.date_order;
  options.keeps_axis_order = schema.keeps_axis_order;
  for (const InputColumn& input : schema.inputs) {
    if (!input.unit.empty() && std::ranges::count(options.known_units, input.unit) == 0)
      options.known_units.push_back(input.unit);
    if (schema.had_header) options.known_names.push_back(input.name);
    if (input.type() != ColumnType::numeric) options.categorical.push_back(input.name);
    if (const Categories* categories = categories_of(input.transform))
      std::ranges::copy(categories->levels, std::back_inserter(options.known_values));
  }
  return options;
}

ReadOptions read_options_like(const Table& training, ReadOptions options) {
  if (!options.missing && !training.has_block())
    options.missing = training.columns[0].notation().missing;
  if (training.has_header) options.known_names = training.names();
  // These tell a first row of categories from a header.
  for (const Column& column : training.columns) {
    if (!column.notation().unit.empty()) options.known_units.push_back(column.notation().unit);
    if (column.notation().decimal == Decimal::comma) options.known_decimal = Decimal::comma;
    if (column.has_dates()) options.known_date_order = column.notation().date_order;
    if (!column.is_text()) continue;
    for (const auto& [level, count] : column.count_texts(all_rows(column.rows())))
      options.known_values.push_back(level);
  }
  return options;
}

Table read_on_every_rank(const std::string& path, const ReadOptions& options,
                         const Communicator& communicator, Notes& notes) {
  if (communicator.is_alone()) return read_table(path, options, notes);
  if (path == "-" || std::filesystem::is_fifo(path))
    throw UsageError(tr("under mpirun, every rank reads the data, so it must be a file"));
  Table table = read_table(path, options, notes);
  table.communicator = &communicator;
  if (!communicator.agree(join(table.names(), "\n") + '\n' + std::to_string(table.rows) + ' ' +
                          std::to_string(std::filesystem::file_size(path))))
    throw error_at({table.file}, tr("the ranks see different files under this name"));
  if (table.rows < communicator.size())
    throw error_at({table.file},
                   tr("there are fewer rows than the {0} ranks", communicator.size()));
  return table;
}

}  // namespace workings
