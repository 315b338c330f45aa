#pragma once

#include <optional>
#include <vector>

#include "base/examples.h"
#include "models/network/dense.h"

namespace workings {

// Square patches of a picture, line by line. Those at its edges are filled up with zeros.
struct PatchShape {
  ImageShape image;
  size_t size = 1;

  size_t across() const { return divide_up(image.width, size); }
  size_t count() const { return divide_up(image.height, size) * across(); }
  size_t terms() const { return size * size * image.channels; }
};

// Turns a sample's features into a Transformer's tokens. A token is its position embedding, plus
// each of its features times that feature's embedding. The last token gives the answer. In a
// trained model it has no features, so it is only learnt.
struct Tokenizer {
  static constexpr size_t most_tokens = 1024;

  // A token for each count of consecutive features. Every feature has an embedding of its own.
  Tokenizer(std::vector<size_t> feature_counts, size_t width);
  // A token for each patch, and one for the answer. All the patches share their embeddings.
  Tokenizer(PatchShape shape, size_t width);

  size_t tokens() const { return positions.inputs; }
  size_t width() const { return positions.outputs; }
  size_t inputs() const { return patches ? patches->image.size() : embeddings.inputs; }

  struct Term {
    size_t feature;
    size_t embedding;  // a row of `embeddings`
  };
  // For each token, its features in ascending order.
  std::vector<std::vector<Term>> terms() const;

  std::vector<size_t> columns;
  std::optional<PatchShape> patches;  // in place of `columns`
  Dense embeddings;
  Dense positions;  // a row for each token
};

}  // namespace workings
