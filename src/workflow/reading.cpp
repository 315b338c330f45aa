#include "pipeline/reading.h"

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
    if (const Categories* categories = categories_of(input.transform)) {
      options.categorical.push_back(input.name);
      std::ranges::copy(categories->levels, std::back_inserter(options.known_values));
    }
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
