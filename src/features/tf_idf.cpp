#include "features/tf_idf.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/split.h"
#include "base/strings.h"

namespace workings {
namespace {

constexpr size_t max_terms = 20'000;  // of each kind
constexpr size_t max_rows_for_vocabulary = 50'000;

using UseTerm = FunctionRef<void(std::string_view)>;

std::string folded(const std::string& text) {
  return is_ascii(text) ? ascii_lowercase(text) : case_folded(text);
}

void for_each_word_term(std::string_view text, UseTerm use) {
  std::string pair;
  std::string_view previous;
  for (const std::string_view word : split_words(text)) {
    use(word);
    if (!previous.empty()) use(pair.assign(previous).append(" ").append(word));
    previous = word;
  }
}

void for_each_character_term(std::string_view text, UseTerm use) {
  std::string spaced = " " + std::string(text) + " ";
  std::ranges::replace_if(
      spaced, [](unsigned char c) { return c < ' '; }, ' ');
  std::array<size_t, 3> starts{};
  for (size_t at = 0, seen = 0; at < spaced.size();) {
    starts = {starts[1], starts[2], at};
    at += first_character_size(std::string_view(spaced).substr(at));
    if (++seen >= starts.size() && spaced[starts[1]] != ' ')
      use(std::string_view(spaced).substr(starts[0], at - starts[0]));
  }
}

void for_each_term(TermKind kind, std::string_view text, UseTerm use) {
  (kind == TermKind::words ? for_each_word_term : for_each_character_term)(text, use);
}

Vocabulary fit_vocabulary(TermKind kind, const std::vector<std::string>& texts) {
  struct Term {
    std::string text;
    size_t texts = 0;
    size_t last_seen = SIZE_MAX;
  };
  std::vector<Term> terms;
  Dictionary numbers;
  for (size_t t = 0; t < texts.size(); ++t) {
    for_each_term(kind, texts[t], [&](std::string_view text) {
      const uint32_t number = numbers.add(text, static_cast<uint32_t>(terms.size()));
      if (number == terms.size()) terms.push_back({std::string(text)});
      if (std::exchange(terms[number].last_seen, t) != t) ++terms[number].texts;
    });
  }
  std::erase_if(terms, [](const Term& term) { return term.texts < 2; });
  std::ranges::stable_sort(terms, std::greater{}, &Term::texts);
  terms.resize(std::min(terms.size(), max_terms));
  Vocabulary vocabulary;
  for (Term& term : terms) {
    vocabulary.terms.push_back(std::move(term.text));
    vocabulary.idf.push_back(static_cast<float>(
        std::log(static_cast<double>(1 + texts.size()) / static_cast<double>(1 + term.texts)) + 1));
  }
  return vocabulary;
}

// Only spaces part words here, so that a code such as A-17-b is one. A Chinese character counts as
// two thirds of a word, so that a person's name has at most two.
double count_words(const std::string& text) {
  double count = 0;
  for (const std::string& part : split(text, ' ')) {
    double wide = 0;
    bool has_letters = false;
    for (const std::string_view word : split_words(part)) {
      const bool is_wide = display_width(word) == 2 && first_character_size(word) == word.size();
      wide += is_wide ? 2.0 / 3 : 0;
      has_letters |= !is_wide && std::ranges::none_of(word, is_digit);
    }
    count += wide + (has_letters ? 1 : 0);
  }
  return count;
}

}  // namespace

bool is_free_text(const Column& column) {
  constexpr size_t min_rows = 20;
  constexpr double min_words = 2.5;
  const size_t present = column.rows() - column.count_missing();
  const size_t distinct = column.distinct_texts();
  if (!column.is_text() || present < min_rows ||
      (2 * distinct <= present && distinct <= RawFeatures::max_levels))
    return false;
  Rows rows = all_rows(column.rows());
  std::erase_if(rows, [&](Row row) { return column.is_missing(row); });
  rows = spaced_rows(rows, 200);
  double words = 0;
  for (const Row row : rows) words += count_words(column.text(row));
  return words >= min_words * static_cast<double>(rows.size());
}

TfIdf::TfIdf(Vocabularies vocabularies) : vocabularies_(std::move(vocabularies)) {
  uint32_t number = 0;
  for (size_t kind = 0; kind < vocabularies_.size(); ++kind) {
    for (const std::string& term : vocabularies_[kind].terms) numbers_[kind].add(term, number++);
  }
}

TfIdf TfIdf::fit(const Column& column, const Rows& rows) {
  std::vector<std::string> texts;
  for (const Row row : spaced_rows(rows, max_rows_for_vocabulary))
    texts.push_back(column.is_missing(row) ? "" : folded(column.text(row)));
  Vocabularies vocabularies;
  parallel_for(vocabularies.size(), [&](size_t kind) {
    vocabularies[kind] = fit_vocabulary(static_cast<TermKind>(kind), texts);
  });
  return TfIdf(std::move(vocabularies));
}

const std::string& TfIdf::term(size_t term) const {
  const auto& [words, characters] = vocabularies_;
  return term < words.terms.size() ? words.terms[term]
                                   : characters.terms[term - words.terms.size()];
}

float TfIdf::idf(size_t term) const {
  const auto& [words, characters] = vocabularies_;
  return term < words.idf.size() ? words.idf[term] : characters.idf[term - words.idf.size()];
}

std::vector<TfIdf::Entry> TfIdf::entries_of(const std::string& text) const {
  const std::string lower = folded(text);
  std::vector<Entry> entries;
  std::vector<uint32_t> found;
  for (const TermKind kind : all_values<TermKind>()) {
    found.clear();
    for_each_term(kind, lower, [&](std::string_view term) {
      if (const auto number = numbers_[static_cast<size_t>(kind)].find(term))
        found.push_back(*number);
    });
    std::ranges::sort(found);
    const size_t first = entries.size();
    for (const uint32_t term : found) {
      if (entries.size() == first || entries.back().term != term)
        entries.push_back({term, 0, 0, 0});
      ++entries.back().count;
    }
    const auto weight = [&](const Entry& entry) {
      return (entry.count == 1 ? 1 : 1 + std::log(entry.count)) * idf(entry.term);
    };
    double squares = 0;
    for (const Entry& entry : std::span(entries).subspan(first))
      squares += weight(entry) * weight(entry);
    for (Entry& entry : std::span(entries).subspan(first)) {
      entry.length = std::sqrt(squares);
      entry.value = static_cast<float>(weight(entry) / entry.length);
    }
  }
  return entries;
}

SparseRows<float> TfIdf::apply(const Column& column) const {
  std::vector<SparseRows<float>> parts(std::min(thread_count(), divide_up(column.rows(), 256)));
  parallel_for(parts.size(), [&](size_t part) {
    const Range rows = shard_range(column.rows(), part, parts.size());
    SparseRows<float>& own = parts[part];
    for (size_t row = rows.begin; row < rows.end; ++row) {
      for (const Entry& entry : entries_of(column.is_missing(row) ? "" : column.text(row))) {
        own.indices.push_back(entry.term);
        own.values.push_back(entry.value);
      }
      own.starts.push_back(own.indices.size());
    }
  });
  SparseRows<float> all{.width = size()};
  for (const SparseRows<float>& part : parts) {
    for (size_t row = 0; row < part.rows(); ++row)
      all.starts.push_back(all.indices.size() + part.starts[row + 1]);
    all.indices.insert(all.indices.end(), part.indices.begin(), part.indices.end());
    all.values.insert(all.values.end(), part.values.begin(), part.values.end());
  }
  return all;
}

}  // namespace workings
