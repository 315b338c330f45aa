#include "base/strings.h"
#include "explain/network/sheet.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

// A leading space is part of a token, so it must be seen.
std::string visible(const std::string& token) {
  return quote(join(split(token, ' '), "␣")).in(Language::en);
}

void add_likeliest(Worksheet& sheet) {
  const GridRef y_hat = sheet.find("y_hat").value();
  const Axis classes = sheet[y_hat].rows;
  Axis ranks = whole_axis(classes.size());
  std::vector<size_t> order = ranks.shown;
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t c) { return sheet[y_hat].cells[c].value; });
  for (const size_t c : order) ranks.names.push_back(classes.names[c]);
  const GridRef next = sheet.add({"next", tr("probability"), ranks, {}, Tint::green},
                                 [&](size_t rank, size_t) { return derived(y_hat(order[rank])); });
  const Text title = tr("The next token");
  sheet.sections.push_back(
      {title, {{{.content = next, .row_names = Side::left}, {bars_beside(next, ranks.size())}}}});
  sheet.steps.push_back(
      {title,
       tr("These are the likeliest of the vocabulary's {0} tokens. To write, a language model "
          "picks one, adds it to the text, and starts again.",
          classes.total),
       {next}});
}

}  // namespace

Worksheet language_model_sheet(const Network& network, const Prompt& prompt, size_t block,
                               size_t head) {
  const auto& [model, text, words, vocabulary] = prompt;
  if (vocabulary.size() != network.outputs())
    throw Error(tr("the model needs an output for each entry of the vocabulary"));
  Schema schema = positional_schema(network.inputs(), network.outputs());
  std::ranges::transform(vocabulary, schema.target.classes.begin(), visible);
  SheetStyle style{.answer = false, .attention = AttentionStyle{block, head}};
  for (const std::string& word : words) style.attention.words.emplace_back(visible(word));
  Matrix ones(1, network.inputs());
  std::fill_n(ones.view().data, ones.cols(), 1.0F);
  const Features features(std::move(ones));
  NetworkRun run{.network = network, .rows = {0}};
  run.answers = network.predict(features, run.rows, &run.recording).values;
  const Table no_table;
  Worksheet sheet = network_sheet({schema, no_table}, run, style);
  add_likeliest(sheet);
  sheet.title = tr("The next token, by hand");
  sheet.summary =
      tr("{0}. Model: {1}, {2:block|blocks} of width {3}.", quote(text), model,
         network.transformer()->blocks.size(), network.transformer()->tokenizer.width());
  return checked(std::move(sheet));
}

}  // namespace workings
