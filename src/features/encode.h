#pragma once

#include "base/shard.h"
#include "features/levels.h"
#include "features/match.h"
#include "features/out_of_fold.h"
#include "features/target.h"

namespace workings {

// Applies the schema's transforms to the rows of `shard`. Sparse rows stay sparse, and images stay
// bytes. The notes describe the whole table, whichever the shard.
Features encode(const Schema& schema, const Table& table, const ColumnMatch& match, Notes& notes,
                Shard shard = {}, const OutOfFold* out_of_fold = nullptr);

// The same for a table whose columns are borrowed. Trees then read its numbers where they are, so
// the owner of the numbers must outlive the features. The table need not.
Features encode_in_place(const Schema& schema, const Table& table, const ColumnMatch& match,
                         Notes& notes, const OutOfFold* out_of_fold = nullptr);

// What the target's trend adds for each row of the table. Empty if there is no trend.
std::vector<double> trend_offsets(const Schema& schema, const Table& table,
                                  const ColumnMatch& match);

// Encoded rows, with all that a prediction needs of them. It borrows them.
struct EncodedRows {
  EncodedRows(const Features& own, std::span<const double> own_offsets = {},
              const ColumnMatch* own_match = nullptr)
      : features(own), offsets(own_offsets), match(own_match) {}
  EncodedRows(const Examples& examples) : EncodedRows(examples.features, examples.offsets) {}

  const Features& features;
  std::span<const double> offsets;
  const ColumnMatch* match;  // by which they were encoded; null for match_columns' default
};

// `encode` for a table that is read block by block. It borrows its arguments.
class Encoder {
 public:
  Encoder(const Schema& schema, const Table& table, const ColumnMatch& match, Shard shard = {},
          const OutOfFold* out_of_fold = nullptr);

  // The rows that the table holds now.
  Features encode();
  ColumnFeatures encode_columns();
  // About all the blocks so far.
  void add_notes(Notes& notes) const;

 private:
  struct Output;

  void apply(const NumericTransform& numeric, size_t input, const Output& output) const;
  void apply(const Passthrough& passthrough, size_t input, const Output& output) const;
  void apply(const OneHotEncoding& one_hot, size_t input, const Output& output);
  void apply(const OrdinalEncoding& ordinal, size_t input, const Output& output);
  void apply(const CalendarFeatures& calendar, size_t input, const Output& output) const;
  void apply(const TargetEncoding& encoding, size_t input, const Output& output);
  void apply(const TextTerms& text, size_t input, const Output& output) const;
  void apply(const TextScores& text, size_t input, const Output& output) const;
  void embed(size_t input, const Output& output) const;
  void apply_input(size_t input, const Output& output);
  void apply_all(Output output);
  const Column& checked_numbers(size_t input) const;
  template <class Use>
  void for_each_level(size_t input, size_t count, const Use& use);

  Matrix encode_dense();
  SparseRows<float> encode_with_terms();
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
  const OutOfFold* out_of_fold_;
  std::vector<std::optional<LevelMatcher>> matchers_;  // for each categorical input
  size_t ignored_entries_ = 0;
};

}  // namespace workings
