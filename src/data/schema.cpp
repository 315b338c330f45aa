#include "data/schema.h"

namespace workings {

size_t Schema::width() const {
  size_t width = numbered ? numbered->width : 0;
  for (const InputColumn& input : inputs) width += raw ? 1 : input.width();
  return width;
}

Schema positional_schema(size_t inputs, size_t outputs) {
  Schema schema{.numbered = NumberedInputs{.width = inputs, .scalings = {Scaling{}}}};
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
