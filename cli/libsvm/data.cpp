#include "libsvm/data.h"

#include <algorithm>
#include <cmath>

#include "features/encode.h"
#include "files/libsvm.h"
#include "models/rows.h"

namespace workings::cli::libsvm {

Table read_labelled(const std::string& path) {
  ByteSource bytes(path);
  const auto source = open_libsvm(std::make_unique<LineSource>(bytes, "UTF-8"));
  source->read(SIZE_MAX);
  Table table = std::move(source->table);
  if (table.rows == 0) throw error_at({table.file}, tr("there are no data rows"));
  for (size_t row = 0; row < table.rows; ++row) {
    if (!table.columns[0].is_missing(row)) continue;
    throw error_at({table.file, table.lines[row]}, tr("this row has no label"));
  }
  return table;
}

Data read_data(const std::string& path) {
  const Table table = read_labelled(path);
  Schema schema;
  schema.numbered = NumberedInputs{std::get<SparseRows<double>>(table.block).width, 0};
  Notes none;
  Data data{table.file, table.lines};
  data.features = std::get<SparseRows<float>>(encode(schema, table, {}, none));
  for (size_t row = 0; row < table.rows; ++row) data.labels.push_back(table.columns[0].number(row));
  return data;
}

void require_kernel_values(const Data& data, size_t last_serial) {
  for (size_t row = 0; row < data.features.rows(); ++row) {
    const Range entries = data.features.entries(row);
    // Indices rise, so if this one is in its place, so are those before it.
    if (entries.size() > last_serial &&
        data.features.indices[entries.begin + last_serial] == last_serial) {
      continue;
    }
    throw error_at(data.place(row),
                   tr("a precomputed kernel's row needs every index from 0 to {0}, zeros included",
                      last_serial));
  }
}

void require_kernel_matrix(const Data& data) {
  const SparseRows<float>& features = data.features;
  size_t last_serial = 0;
  for (size_t row = 0; row < features.rows(); ++row) {
    const Range entries = features.entries(row);
    const bool numbered = entries.size() > 0 && features.indices[entries.begin] == 0;
    const double serial = numbered ? features.values[entries.begin] : 0;
    if (serial < 1 || serial >= static_cast<double>(features.width) ||
        serial != std::floor(serial)) {
      throw error_at(data.place(row), tr("a precomputed kernel's row begins with 0:N, where N is "
                                         "the index of its kernel value with itself"));
    }
    last_serial = std::max(last_serial, static_cast<size_t>(serial));
  }
  require_kernel_values(data, last_serial);
}

std::vector<uint32_t> share_features(std::initializer_list<SparseRows<float>*> sets) {
  size_t width = 1;
  size_t entries = 0;
  for (const SparseRows<float>* set : sets) {
    width = std::max(width, set->width);
    entries += set->indices.size();
  }
  std::vector<uint32_t> used;
  if (width > entries + 1) {
    for (const auto* set : sets) used.insert(used.end(), set->indices.begin(), set->indices.end());
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    for (SparseRows<float>* set : sets) {
      for (uint32_t& index : set->indices) {
        index = static_cast<uint32_t>(std::ranges::lower_bound(used, index) - used.begin());
      }
    }
    width = std::max<size_t>(1, used.size());
  }
  for (SparseRows<float>* set : sets) set->width = width;
  return used;
}

Features packed(SparseRows<float> rows) {
  Features features = std::move(rows);
  if (truly_sparse(features) != nullptr) return features;
  return copy_rows(features, all_rows(row_count(features)));
}

}  // namespace workings::cli::libsvm
