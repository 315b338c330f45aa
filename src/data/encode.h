#pragma once

#include "data/levels.h"
#include "data/match.h"
#include "data/target.h"

namespace workings {

// Every row of the table as a model's features: missing cells filled, categories one-hot,
// numbers scaled. Sparse rows stay sparse, and images stay bytes.
Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes);

// The same for one table whose rows change from block to block. It borrows its arguments.
class Encoder {
 public:
  Encoder(const Schema& schema, const Table& table, const ColumnMatch& match);

  Features encode();
  // Of all the blocks.
  void add_notes(Notes& notes) const;

 private:
  const Column& amounts_of(size_t input) const;
  void encode_amounts(size_t input, View features, size_t feature) const;
  Matrix encode_columns();
  RawFeatures keep_columns();
  template <class Use, class End>
  void for_entries(const SparseRows<double>& raw, const Use& use, const End& end_row);
  SparseRows<float> encode_sparse(const SparseRows<double>& raw);
  RawFeatures fill_in_zeros(const SparseRows<double>& raw);

  const Schema& schema_;
  const Table& table_;
  const ColumnMatch& match_;
  std::map<size_t, LevelMatcher> levels_;  // of each categorical input
  size_t ignored_entries_ = 0;
};

}  // namespace workings
