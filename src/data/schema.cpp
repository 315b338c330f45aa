#include "data/schema.h"

#include <algorithm>

namespace workings {

size_t Schema::width() const {
  size_t width = numbered ? numbered->width : 0;
  for (const InputColumn& input : inputs) width += raw ? 1 : input.width();
  return width;
}

std::vector<std::string> Schema::input_names() const {
  std::vector<std::string> names;
  for (const InputColumn& input : inputs) names.push_back(input.name);
  while (numbered && names.size() < numbered->width)
    names.push_back(std::to_string(names.size() + 1));
  return names;
}

bool Schema::has_categories() const {
  return std::ranges::count(inputs, ColumnType::categorical, &InputColumn::type) > 0;
}

Schema positional_schema(size_t inputs, size_t outputs) {
  Schema schema{.numbered = NumberedInputs{.width = inputs}};
  schema.target.task = outputs == 1 ? Task::regression : Task::classification;
  for (size_t i = 0; outputs > 1 && i < outputs; ++i) {
    schema.target.classes.push_back(std::to_string(i));
  }
  return schema;
}

Target numbered_clusters(size_t count) {
  Target target{.task = Task::clustering};
  for (size_t c = 1; c <= count; ++c) target.classes.push_back(std::to_string(c));
  return target;
}

}  // namespace workings
