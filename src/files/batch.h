#pragma once

#include "files/records.h"
#include "table/column.h"

namespace workings {

// The text of some rows, held until the columns parse it.
class RowBatch {
 public:
  size_t rows() const { return rows_; }
  // A batch should fit the cache. A wide table gets a larger one, so that each visit to a column
  // still brings it enough cells.
  bool is_full() const { return text_.size() + cells_.size() > 1U << (rows_ < 32 ? 23 : 18); }

  void add(Fields fields, size_t width) {
    const size_t count = std::min(width, extent_of(fields));
    const char* first = fields[0].data();
    const size_t base = text_.size();
    text_.append(first, fields[count - 1].data() + fields[count - 1].size());
    cells_.resize(++rows_ * width);
    Extent* row = &cells_[cells_.size() - width];
    for (size_t c = 0; c < count; ++c)
      row[c] = {static_cast<uint32_t>(base + (fields[c].data() - first)),
                static_cast<uint32_t>(fields[c].size())};
  }

  void give_to(Column& column, size_t index, size_t width) const {
    for (size_t i = index; i < cells_.size(); i += width)
      column.add({text_.data() + cells_[i].start, cells_[i].size});
  }

  void clear() {
    text_.clear();
    cells_.clear();
    rows_ = 0;
  }

 private:
  struct Extent {
    uint32_t start = 0;
    uint32_t size = 0;
  };

  std::string text_;
  std::vector<Extent> cells_;  // row by row
  size_t rows_ = 0;
};

}  // namespace workings
