#include "pipeline/study/probe.h"

#include <algorithm>

namespace workings {

RawFeatures copy_for_probing(const Features& features, const Rows& rows) {
  const auto* raw = std::get_if<RawFeatures>(&features);
  RawFeatures copy{raw != nullptr ? raw->levels : std::vector<size_t>(feature_count(features))};
  const auto end = std::back_inserter(copy.values);
  for (const Row row : rows) {
    if (raw != nullptr) {
      std::copy_n(raw->row(row), raw->cols(), end);
    } else {
      std::ranges::copy(dense_row(features, row), end);
    }
  }
  return copy;
}

RawFeatures without_embeddings(const Schema& schema, const RawFeatures& rows) {
  std::vector<size_t> kept;
  for (size_t f = 0; f < rows.cols(); ++f) {
    if (!schema.embedding_offset(schema.source_of(f))) kept.push_back(f);
  }
  RawFeatures plain;
  for (const size_t f : kept) plain.levels.push_back(rows.levels[f]);
  for (size_t r = 0; r < rows.rows(); ++r) {
    for (const size_t f : kept) plain.values.push_back(rows.row(r)[f]);
  }
  return plain;
}

RawFeatures with_embeddings(const Schema& schema, const RawFeatures& rows) {
  if (schema.width() == rows.cols()) return rows;
  RawFeatures whole{std::vector<size_t>(schema.width())};
  std::vector<float> embedded;
  for (auto next = rows.values.begin(); next != rows.values.end();) {
    for (const InputColumn& input : schema.inputs) {
      embedded.resize(input.embedding.width());
      input.embedding.apply(static_cast<float>(*next), false, embedded.data());
      const auto width = static_cast<ptrdiff_t>(width_of(input.transform));
      whole.values.insert(whole.values.end(), next, next + width);
      whole.values.insert(whole.values.end(), embedded.begin(), embedded.end());
      next += width;
    }
  }
  return whole;
}

Predictions probe(const Pipeline& pipeline, const Model& model, const RawFeatures& rows,
                  std::span<const double> offsets) {
  const Schema& schema = pipeline.schema;
  Matrix encoded(schema.raw ? 0 : rows.rows(), rows.cols());
  for (size_t r = 0; r < encoded.rows(); ++r)
    std::copy_n(rows.row(r), rows.cols(), encoded.view().row(r));
  Predictions answers = model.predict(schema.raw ? Features(rows) : Features(std::move(encoded)),
                                      all_rows(rows.rows()));
  unscale(schema.target, answers.values);
  finish_predictions(pipeline, offsets, all_rows(rows.rows()), answers);
  return answers;
}

}  // namespace workings
