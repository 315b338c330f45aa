#include "features/each_column.h"

#include "base/error.h"
#include "base/parallel.h"

namespace workings {

void for_each_column(size_t columns, size_t rows, Notes& notes,
                     FunctionRef<void(size_t column, Notes&)> work) {
  constexpr size_t min_cells_for_threads = 20'000;
  if (rows * columns < min_cells_for_threads) {
    for (size_t i = 0; i < columns; ++i) work(i, notes);
    return;
  }
  std::vector<Notes> column_notes(columns);
  std::vector<std::exception_ptr> errors(columns);
  parallel_queue(columns, [&](size_t i, size_t) {
    try {
      work(i, column_notes[i]);
    } catch (const Error&) {
      errors[i] = std::current_exception();
    }
  });
  for (size_t i = 0; i < columns; ++i) {
    if (errors[i]) std::rethrow_exception(errors[i]);
    notes.insert(notes.end(), column_notes[i].begin(), column_notes[i].end());
  }
}

}  // namespace workings
