#include "explain/encodings.h"

#include <algorithm>
#include <set>

#include "features/levels.h"
#include "table/dates.h"

namespace workings {
namespace {

std::vector<TfIdf::Entry> terms_in(const TfIdf& tf_idf, const Column& column, Row row) {
  return tf_idf.entries_of(column.is_missing(row) ? "" : column.text(row));
}

struct DerivedCellMaker {
  const Source& source;
  FeatureSource feature;
  Row row;
  double value;

  std::optional<Cell> operator()(const auto&) const { return std::nullopt; }

  std::optional<Cell> operator()(const CalendarFeatures&) const {
    return feature.offset == 0 ? std::nullopt : std::optional(constant(value));
  }

  std::optional<Cell> operator()(const TargetEncoding& encoding) const {
    const std::optional<size_t> level = LevelMatcher(encoding.categories).level_of(column(), row);
    // The model file does not hold the folds' own sums.
    if (!level || source.is_training) return constant(value);
    const Formula count = encoding.counts[*level];
    if (feature.offset == encoding.classes.size()) {
      return recorded(
          value, apply(Op::ln, 1 + count) / apply(Op::ln, 1 + Formula(encoding.largest_count)));
    }
    return recorded(value, encoding.sums[*level * encoding.classes.size() + feature.offset] /
                               (count + encoding.smoothing[feature.offset]));
  }

  std::optional<Cell> operator()(const TextTerms& text) const {
    for (const TfIdf::Entry& entry : terms_in(*text.tf_idf, column(), row)) {
      if (entry.term != feature.offset) continue;
      return recorded(
          value, (1 + apply(Op::ln, entry.count)) * text.tf_idf->idf(entry.term) / entry.length);
    }
    return recorded(value, 0);
  }

  std::optional<Cell> operator()(const TextScores&) const { return constant(value); }

  const Column& column() const { return source.table.columns[source.match.inputs[feature.input]]; }
};

// A sentence about one input.
struct EncodingDescriber {
  const Source& source;
  size_t input;
  Row row;

  Text operator()(const auto&) const { return {}; }

  Text operator()(const CalendarFeatures& calendar) const {
    const double date = column().number(row);
    if (!calendar.days.inliers.contains(date)) return {};
    std::vector<Text> positions;
    for (const Cycle cycle : calendar.seasons.cycles)
      positions.push_back(tr("{0} = {1}", describe_cycle(cycle), position_in(cycle, date)));
    Text sentence =
        tr("The date {0} also has a place in the calendar, where Monday and January are 1: {1}.",
           format_date(date), list_of(positions));
    if (std::ranges::count(calendar.features, CycleFeature::Form::sine, &CycleFeature::form) == 0)
      return sentence;
    return tr(
        "{0} A feature such as sin 2 is the sine of 2 × 2π × position / period, so that the "
        "end of a day or a year meets its start.",
        sentence);
  }

  Text operator()(const TargetEncoding&) const {
    return tr(
        "{0} has too many categories for a feature each, so it is target-encoded. Its mean "
        "is the sum of the target's z-scores over the category's training rows, divided by "
        "their number plus a smoothing term. Its frequency is that number on a log scale.",
        title());
  }

  Text operator()(const TextTerms&) const {
    return tr(
        "A term of the text {0} gets its TF-IDF: (1 + ln count) × its inverse document "
        "frequency, divided by the length of the text's vector of such weights.",
        title());
  }

  Text operator()(const TextScores& text) const {
    constexpr size_t max_words = 5;
    const size_t width = text.classes.size();
    std::vector<std::pair<float, std::string>> words;
    for (const TfIdf::Entry& entry : terms_in(*text.tf_idf, column(), row)) {
      if (text.tf_idf->kind_of(entry.term) != TermKind::words) continue;
      float effect = 0;
      for (const float weight : std::span(*text.weights).subspan(entry.term * width, width))
        effect = std::max(effect, std::abs(weight * entry.value));
      words.emplace_back(effect, text.tf_idf->term(entry.term));
    }
    std::ranges::sort(words, std::greater{});
    std::vector<Text> strongest;
    for (const auto& [effect, word] : std::span(words).first(std::min(max_words, words.size())))
      strongest.push_back(quote(word));
    Text sentence =
        tr("A score of the text {0} is a weighted sum of its terms' TF-IDF, whose weights a ridge "
           "regression learnt from the training rows.",
           title());
    if (strongest.empty()) return sentence;
    return tr("{0} Here these words weigh most: {1}.", sentence, list_of(strongest));
  }

  const Column& column() const { return source.table.columns[source.match.inputs[input]]; }
  Text title() const { return source.table.title(source.match.inputs[input]); }
};

}  // namespace

std::optional<Cell> derived_feature_cell(const Source& source, FeatureSource feature, Row row,
                                         double value) {
  return source.schema.visit_transform(feature.input,
                                       DerivedCellMaker{source, feature, row, value});
}

Text with_encodings(Text caption, const Source& source, const Axis& features, Row row) {
  const auto is_embedded = [&](size_t feature) {
    return source.schema.embedding_offset(source.schema.source_of(feature)).has_value();
  };
  if (std::ranges::any_of(features.shown, is_embedded)) {
    caption = tr(
        "{0} A number also has a piecewise-linear embedding: each of its ramps rises by 1 between "
        "two neighbouring quantiles of the column, and is flat elsewhere.",
        caption);
  }
  std::set<size_t> inputs;
  for (const size_t feature : features.shown) inputs.insert(source.schema.source_of(feature).input);
  for (const size_t input : inputs) {
    const Text more = source.schema.visit_transform(input, EncodingDescriber{source, input, row});
    if (!more.empty()) caption = tr("{0} {1}", caption, more);
  }
  return caption;
}

}  // namespace workings
