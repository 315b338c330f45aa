#pragma once

#include "base/shard.h"
#include "features/levels.h"
#include "features/match.h"
#include "features/target.h"

namespace workings {

// Applies the schema's transforms to the rows of `shard`. Sparse rows stay sparse, and images stay
// bytes. The notes describe the whole table, whichever the shard.
Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes,
                Shard shard = {});

// The same for a table that is read block by block. It borrows its arguments.
class Encoder {
 public:
  Encoder(const Schema& schema, const Table& table, const ColumnMatch& match, Shard shard = {});

  // The rows that the table holds now.
  Features encode();
  // About all the blocks so far.
  void add_notes(Notes& notes) const;

 private:
  struct Output;

  void apply(const NumericTransform& numeric, size_t input, const Output& output) const;
  void apply(const Passthrough& passthrough, size_t input, const Output& output) const;
  void apply(const OneHotEncoding& one_hot, size_t input, const Output& output);
  void apply(const OrdinalEncoding& ordinal, size_t input, const Output& output);
  void apply_all(Output output);
  const Column& checked_numbers(size_t input) const;
  template <class Use>
  void for_each_level(size_t input, size_t count, const Use& use);

  Matrix encode_dense();
  RawFeatures encode_raw();
  ByteFeatures encode_images(const Images& images) const;
  template <class Use, class End>
  void for_each_entry(const SparseRows<double>& sparse, const Use& use, const End& end_row);
  SparseRows<float> encode_sparse(const SparseRows<double>& sparse);
  RawFeatures densify(const SparseRows<double>& sparse);

  size_t rows() const { return shard_.size(table_.rows); }

  const Schema& schema_;
  const Table& table_;
  const ColumnMatch& match_;
  Shard shard_;
  std::map<size_t, LevelMatcher> matchers_;  // by categorical input
  size_t ignored_entries_ = 0;
};

}  // namespace workings
