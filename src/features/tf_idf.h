#pragma once

#include <array>

#include "base/examples.h"
#include "table/column.h"

// Free text as TF-IDF vectors: how often a text has each term, weighted by how rare the term is.
namespace workings {

// Whether the cells are phrases or sentences that seldom repeat, and not names or categories.
bool is_free_text(const Column& column);

// Words and pairs of adjacent words; or each three adjacent characters of the text between two
// spaces, which catch punctuation, spelling and parts of words. Letter case is ignored.
enum class TermKind { words, characters };
constexpr auto names_of(TermKind) { return name_list("words", "characters"); }

struct Vocabulary {
  std::vector<std::string> terms;
  std::vector<float> idf;  // ln((1 + texts) / (1 + texts with the term)) + 1
};

class TfIdf {
 public:
  using Vocabularies = std::array<Vocabulary, 2>;  // by TermKind

  explicit TfIdf(Vocabularies vocabularies);
  // Keeps the commonest of the terms that at least two of these rows have.
  static TfIdf fit(const Column& column, const Rows& rows);

  const Vocabularies& vocabularies() const { return vocabularies_; }
  // The terms of both kinds are numbered together, with the words first.
  size_t size() const { return vocabularies_[0].terms.size() + vocabularies_[1].terms.size(); }
  TermKind kind_of(size_t term) const {
    return term < vocabularies_[0].terms.size() ? TermKind::words : TermKind::characters;
  }
  const std::string& term(size_t term) const;
  float idf(size_t term) const;

  struct Entry {
    uint32_t term;
    uint32_t count;
    double length;  // of the vector of its kind's (1 + ln count) × idf
    float value;    // (1 + ln count) × idf / length
  };
  // By rising term. Unknown terms are left out.
  std::vector<Entry> entries_of(const std::string& text) const;
  // A missing cell gives an empty row.
  SparseRows<float> apply(const Column& column) const;

 private:
  Vocabularies vocabularies_;
  std::array<Dictionary, 2> numbers_;
};

}  // namespace workings
