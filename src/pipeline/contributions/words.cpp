#include "pipeline/contributions/words.h"

#include <algorithm>

#include "base/strings.h"
#include "models/shapley/coalitions.h"

namespace workings {
namespace {

// Each variant of the text must be encoded again, so a long text's words are screened first.
constexpr size_t max_screened_words = 400;
constexpr size_t max_word_players = 32;
constexpr Coalitions::Effort effort_for_words{256, 2};

class WordGame {
 public:
  WordGame(const Pipeline& pipeline, const Table& row, const ColumnMatch& match, size_t input,
           size_t of_class)
      : pipeline_(pipeline),
        row_(row),
        match_(match),
        column_(match.inputs[input]),
        of_class_(of_class),
        text_(row.columns[column_].is_missing(0) ? "" : row.columns[column_].text(0)) {
    std::map<std::string, size_t> numbers;
    for (const std::string_view word : split_words(text_)) {
      const auto [known, is_new] = numbers.emplace(case_folded(std::string(word)), words_.size());
      if (is_new) words_.emplace_back(word);
      places_.emplace_back(word, known->second);
    }
  }

  std::vector<WordContribution> solve() const {
    const std::vector<size_t> players = screened_words();
    const Coalitions coalitions(std::vector(players.size(), true), effort_for_words,
                                Random(0, Stream::coalitions));
    std::vector<std::vector<bool>> variants(coalitions.size(), std::vector(words_.size(), true));
    for (size_t c = 0; c < variants.size(); ++c) {
      for (size_t p = 0; p < players.size(); ++p) variants[c][players[p]] = coalitions.has(c, p);
    }
    const std::vector<double> values = coalitions.solve(evaluate(variants)).values;
    std::vector<WordContribution> found;
    for (size_t p = 0; p < players.size(); ++p) {
      if (values[p] != 0) found.push_back({words_[players[p]], values[p]});
    }
    std::ranges::stable_sort(found, std::greater{},
                             [](const WordContribution& own) { return std::abs(own.value); });
    return found;
  }

 private:
  // Those whose deletion alone changes the prediction most.
  std::vector<size_t> screened_words() const {
    std::vector<size_t> chosen(std::min(words_.size(), max_screened_words));
    std::iota(chosen.begin(), chosen.end(), 0);
    if (chosen.size() <= max_word_players) return chosen;
    std::vector<std::vector<bool>> variants(chosen.size() + 1, std::vector(words_.size(), true));
    for (const size_t word : chosen) variants[word][word] = false;
    const std::vector<double> worths = evaluate(variants);
    std::ranges::stable_sort(chosen, std::greater{},
                             [&](size_t word) { return std::abs(worths[word] - worths.back()); });
    chosen.resize(max_word_players);
    return chosen;
  }

  // Each variant says which words it keeps.
  std::vector<double> evaluate(const std::vector<std::vector<bool>>& variants) const {
    Table table = row_.with_rows(Rows(variants.size()));
    Column& column = table.columns[column_] = Column(table.columns[column_].name(), true);
    for (const std::vector<bool>& keeps : variants) {
      std::string text = text_;
      for (const auto& [place, word] : places_) {
        if (!keeps[word]) std::fill_n(&text[place.data() - text_.data()], place.size(), ' ');
      }
      column.add(as_text_cell(trimmed(text)));
    }
    const Predictions predictions = predict_matched(pipeline_, table, match_);
    const ExplainedQuantity quantity(pipeline_);
    std::vector<double> worths;
    for (size_t r = 0; r < table.rows; ++r)
      worths.push_back(quantity.value(predictions, r, of_class_));
    return worths;
  }

  const Pipeline& pipeline_;
  const Table& row_;
  const ColumnMatch& match_;
  size_t column_;
  size_t of_class_;
  std::string text_;
  std::vector<std::string> words_;  // the different ones, as they are first spelt
  std::vector<std::pair<std::string_view, size_t>>
      places_;  // each word of the text, and which it is
};

}  // namespace

std::vector<WordContribution> word_contributions(const Pipeline& pipeline, const Table& row,
                                                 const ColumnMatch& match, size_t input,
                                                 size_t of_class) {
  return WordGame(pipeline, row, match, input, of_class).solve();
}

}  // namespace workings
