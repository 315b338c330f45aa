#include "features/numbered.h"

#include <algorithm>

#include "table/limits.h"

namespace workings {
namespace {

std::vector<Moments> sparse_moments(const SparseRows<double>& sparse, const NumberedInputs& inputs,
                                    const Rows& rows) {
  require_memory(
      static_cast<double>(inputs.width * (sizeof(Moments) + 2 * sizeof(NumericTransform))));
  std::vector<Moments> moments(inputs.width);
  for (const Row row : rows) {
    for (size_t e = sparse.starts[row]; e < sparse.starts[row + 1]; ++e)
      moments[sparse.indices[e] - inputs.first_index].add(sparse.values[e]);
  }
  for (Moments& feature : moments)
    feature.add(0, static_cast<double>(rows.size()) - feature.count());
  return moments;
}

std::vector<Moments> pixel_moments(const Images& images, const Rows& rows) {
  std::vector<Moments> moments(images.pixels);
  for (const Row row : rows) {
    for (size_t p = 0; p < images.pixels; ++p)
      moments[p].add((*images.bytes)[row * images.pixels + p]);
  }
  return moments;
}

}  // namespace

NumberedInputs numbered_inputs_of(const Table& table) {
  if (const auto* images = std::get_if<Images>(&table.block)) return {.width = images->pixels};
  const auto& sparse = std::get<SparseRows<double>>(table.block);
  const size_t first_index = std::ranges::count(sparse.indices, 0) > 0 ? 0 : 1;
  if (sparse.width > limits::sparse_index + 1) {
    throw Error(tr("the data has the index {0}, and the limit is {1}; number the features from 1",
                   sparse.width - 1, limits::sparse_index));
  }
  return {sparse.width - first_index, first_index};
}

void fit_numbered(NumberedInputs& inputs, const Table& table, const Rows& rows,
                  std::optional<Scale> scale) {
  const auto* images = std::get_if<Images>(&table.block);
  if (!scale && images != nullptr) inputs.transforms = {{.scaling = {0, 255}}};
  if (scale.value_or(Scale::none) == Scale::none) return;
  const std::vector<Moments> moments =
      images != nullptr ? pixel_moments(*images, rows)
                        : sparse_moments(std::get<SparseRows<double>>(table.block), inputs, rows);

  inputs.transforms.clear();
  for (const Moments& input : moments) {
    inputs.transforms.push_back(
        {images != nullptr ? input.scaling(*scale) : input.uncentred_scaling(*scale)});
  }
}

}  // namespace workings
