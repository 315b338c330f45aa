#include "models/network/tokenizer.h"

#include <numeric>

namespace workings {

Tokenizer::Tokenizer(std::vector<size_t> feature_counts, size_t width)
    : columns(std::move(feature_counts)),
      embeddings{std::reduce(columns.begin(), columns.end()), width, false},
      positions{columns.size(), width, false} {}

Tokenizer::Tokenizer(PatchShape shape, size_t width)
    : patches(shape),
      embeddings{shape.terms(), width, false},
      positions{shape.count() + 1, width, false} {}

std::vector<std::vector<Tokenizer::Term>> Tokenizer::terms() const {
  std::vector<std::vector<Term>> all(tokens());
  for (size_t token = 0, feature = 0; token < columns.size(); ++token) {
    for (size_t k = 0; k < columns[token]; ++k, ++feature) all[token].push_back({feature, feature});
  }
  if (!patches) return all;
  const auto [height, line, channels] = patches->image;
  const size_t size = patches->size;
  for (size_t feature = 0; feature < inputs(); ++feature) {
    const size_t y = feature / channels / line;
    const size_t x = feature / channels % line;
    all[y / size * patches->across() + x / size].push_back(
        {feature, (y % size * size + x % size) * channels + feature % channels});
  }
  return all;
}

}  // namespace workings
