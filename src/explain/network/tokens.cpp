#include "explain/network/tokens.h"

#include <set>

#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t most_whole_tokens = 5;
constexpr size_t prediction_tokens = 4;
constexpr size_t training_tokens = 3;
constexpr size_t features_for_each_token = 2;

const Transformer& transformer_in(const Drawing& drawing) {
  return *drawing.run.network.transformer();
}

GridRef add_positions(Drawing& drawing, const Axis& tokens, const Axis& units) {
  const ConstView stored =
      transformer_in(drawing).tokenizer.positions.weights(drawing.parameters());
  return drawing.sheet.add(
      {"positions", "P", units, tokens, Tint::grey, true},
      [&](size_t j, size_t t) { return given(as_written(stored(tokens[t], units[j]))); });
}

// A column for each of these rows of the stored embeddings.
GridRef add_embeddings(Drawing& drawing, const Axis& rows, const Axis& units) {
  const ConstView stored =
      transformer_in(drawing).tokenizer.embeddings.weights(drawing.parameters());
  return drawing.sheet.add(
      {"embeddings", "E", units, rows, Tint::plain, true},
      [&](size_t j, size_t k) { return given(as_written(stored(rows[k], units[j]))); });
}

void draw_words(Drawing& drawing, Port& out, const Axis& tokens) {
  drawing.pages.push_back({tr("Tokens"), {{}}});
  out.row = &drawing.new_band();
  const GridRef embeddings = add_embeddings(drawing, tokens, out.units);
  const GridRef positions = add_positions(drawing, tokens, out.units);
  *out.row = {{.content = embeddings, .row_names = Side::left, .column_names = true},
              {.content = positions, .sign = "+", .column_names = true}};
  Text caption =
      tr("The text is cut into tokens: words, or parts of words. Each token has a learnt vector, "
         "its embedding, which is a column of E. Each place in the text has one too, in P.");
  if (tokens.omitted() > 0) {
    caption =
        tr("{0} Of the {1} tokens, the sheet shows the last, and those that it attends to most.",
           caption, tokens.total);
  }
  drawing.sheet.steps.push_back(
      {tr("Tokens and their embeddings"), caption, {embeddings, positions}});
  drawing.fill(out, Tint::yellow, {.sign = "=", .column_names = true},
               [&](size_t j, size_t t) { return embeddings(j, t) + positions(j, t); });
  drawing.sheet.steps.push_back(
      {tr("Position embeddings"),
       tr("Add each token's position embedding. Attention itself takes no notice of order, so this "
          "is how the model learns which token stands where."),
       {out.grid},
       {eq("word_token")}});
}

void draw_feature_tokens(Drawing& drawing, const Port& x, Port& out, const Axis& tokens) {
  const Tokenizer& tokenizer = transformer_in(drawing).tokenizer;
  const auto terms = tokenizer.terms();
  const float* features = drawing.buffer("x").row(x.samples[0]);
  std::map<size_t, Text> used;
  bool omits_terms = false;
  for (const size_t token : tokens.shown) {
    for (const auto [feature, row] : terms[token]) {
      const auto place = x.units.find(feature);
      omits_terms = omits_terms || (!place && features[feature] != 0);
      if (place)
        used[row] = tokenizer.patches ? Text("#" + std::to_string(row + 1))
                                      : feature_name(drawing.source, feature);
    }
  }
  if (used.empty()) used[0] = "#1";
  Axis rows{{}, tokenizer.embeddings.inputs};
  for (const auto& [row, name] : used) {
    rows.shown.push_back(row);
    rows.names.push_back(name);
  }
  const GridRef embeddings = add_embeddings(drawing, rows, out.units);
  const GridRef positions = add_positions(drawing, tokens, out.units);
  drawing.pages.back().title = tr("Tokens");
  x.row->push_back({.content = embeddings,
                    .spacing = Spacing::apart,
                    .lane = "E",
                    .row_names = Side::left,
                    .column_names = true});
  out.row = &drawing.new_band();
  out.row->push_back(
      {.content = positions, .lane = "E", .row_names = Side::left, .column_names = true});
  Step& opening = drawing.sheet.steps[drawing.opening_step];
  opening.grids.insert(opening.grids.end(), {embeddings, positions});
  opening.caption =
      tokenizer.patches
          ? tr("A Transformer works on tokens, which are vectors. Each patch of the picture "
               "becomes "
               "one. E has a learnt embedding for each pixel of a patch, and P one for each "
               "position.")
          : tr("A Transformer works on tokens, which are vectors. Each column of the table becomes "
               "one. E has a learnt embedding for each feature, and P one for each position.");
  Step step{tr("Tokens"),
            tr("A token is its position embedding, plus each of its features times that feature's "
               "embedding. The last token collects the answer."),
            {},
            {eq("feature_token")}};
  if (tokens.omitted() > 0) {
    step.caption =
        tr("{0} Of the {1} tokens, the sheet shows the last, and those that it attends to most.",
           step.caption, tokens.total);
  }
  std::optional<GridRef> others;
  if (omits_terms) {
    const ConstView stored = tokenizer.embeddings.weights(drawing.parameters());
    Grid grid = other_terms_grid("tokens_other", {}, out.units, tokens);
    grid.symbol = tr("other terms");
    grid.note = tr("the sum over the token's features that the sheet has no room for");
    others = step.grids.emplace_back(drawing.sheet.add(grid, [&](size_t j, size_t t) {
      const auto& own = terms[tokens[t]];
      return other_terms({{}, own.size()}, [&](size_t k) {
        const auto [feature, row] = own[k];
        return x.units.find(feature)
                   ? 0
                   : static_cast<double>(features[feature]) * stored(row, out.units[j]);
      });
    }));
    out.row->push_back({*others});
  }
  out.row = &drawing.new_band();
  drawing.fill(out, Tint::yellow, {.lane = "E", .row_names = Side::left, .column_names = true},
               [&](size_t j, size_t t) {
                 std::vector<Formula> sum{positions(j, t)};
                 for (const auto [feature, row] : terms[tokens[t]]) {
                   if (const auto place = x.units.find(feature))
                     sum.push_back(x(*place, 0) * embeddings(j, *rows.find(row)));
                 }
                 if (others) sum.push_back((*others)(j, t));
                 return sum_of(sum);
               });
  step.grids.push_back(out.grid);
  drawing.sheet.steps.push_back(step);
}

}  // namespace

void check_attention_style(const NetworkRun& run, const AttentionStyle& style) {
  const Transformer* transformer = run.network.transformer();
  if (transformer == nullptr) {
    require_usage(!style.block && style.head == 0 && !style.only_attention && style.words.empty(),
                  tr("only a Transformer has blocks, heads and tokens"));
    return;
  }
  const size_t blocks = transformer->blocks.size();
  require_usage(style.block.value_or(0) < blocks,
                tr("the model has only {0:block|blocks}", blocks));
  require_usage(style.head < transformer->heads,
                tr("the model has only {0:head|heads}", transformer->heads));
  require_usage(
      !run.rule || (style.block.value_or(blocks - 1) == blocks - 1 && !style.only_attention),
      tr("a training step is shown for the last block"));
  if (style.words.empty()) return;
  const std::vector<size_t>& columns = transformer->tokenizer.columns;
  const ConstView x = run.recording["x"];
  require_usage(columns == std::vector<size_t>(style.words.size(), 1) &&
                    std::all_of(x.data, x.data + x.cols, [](float value) { return value == 1; }),
                tr("each word needs a token of one feature, whose input is 1"));
}

std::string output_suffix(const Transformer& transformer, size_t blocks) {
  const bool ends_with_attention =
      blocks > 0 && transformer.blocks[blocks - 1].feed_forward.empty();
  return std::to_string(blocks) + (ends_with_attention ? "bos" : "bs");
}

std::vector<Text> token_names(const Source& source, const Tokenizer& tokenizer) {
  std::vector<Text> names;
  for (const auto& terms : tokenizer.terms()) {
    const size_t token = names.size();
    if (terms.empty()) {
      names.push_back(token + 1 == tokenizer.tokens() ? tr("answer") : tr("token {0}", token + 1));
    } else if (const auto& patches = tokenizer.patches) {
      names.push_back(
          tr("patch {0},{1}", token / patches->across() + 1, token % patches->across() + 1));
    } else {
      const size_t input = source.schema.source_of(terms[0].feature).input;
      const bool is_column = source.schema.input_width(input) == terms.size();
      names.push_back(is_column ? input_title(source, input) : tr("token {0}", token + 1));
    }
  }
  return names;
}

Range shown_blocks(const Drawing& drawing) {
  const size_t count = transformer_in(drawing).blocks.size();
  if (drawing.run.rule) return {count - 1, count};
  const std::optional<size_t> block = drawing.style.attention.block;
  return block ? Range{*block, *block + 1} : Range{0, count};
}

Axis choose_tokens(const Drawing& drawing) {
  const Transformer& transformer = transformer_in(drawing);
  const AttentionStyle& style = drawing.style.attention;
  const size_t count = transformer.tokenizer.tokens();
  const size_t first_key = (drawing.samples.axis[0] * transformer.heads + style.head) * count;
  std::vector<double> importance(count);
  for (size_t b = shown_blocks(drawing).begin; b < shown_blocks(drawing).end; ++b) {
    const ConstView weights = drawing.buffer("attention" + std::to_string(b + 1) + "b");
    for (size_t t = 0; t < count; ++t) importance[t] += weights(first_key + t, weights.cols - 1);
  }
  importance.back() = HUGE_VAL;
  const size_t most = count <= most_whole_tokens ? count : prediction_tokens;
  Axis tokens = window_on(importance, drawing.run.rule ? training_tokens : most);
  const std::vector<Text> names =
      style.words.empty() ? token_names(drawing.source, transformer.tokenizer) : style.words;
  for (const size_t token : tokens.shown) tokens.names.push_back(names[token]);
  return tokens;
}

Axis choose_token_features(const Drawing& drawing) {
  const Tokenizer& tokenizer = transformer_in(drawing).tokenizer;
  const float* x = drawing.buffer("x").row(drawing.samples.axis[0]);
  const auto terms = tokenizer.terms();
  std::set<size_t> chosen;
  for (const size_t token : choose_tokens(drawing).shown) {
    std::vector<double> sizes;
    for (const auto [feature, row] : terms[token]) sizes.push_back(std::abs(x[feature]));
    const size_t most =
        tokenizer.inputs() <= never_windowed ? never_windowed : features_for_each_token;
    for (const size_t k : window_on(sizes, most).shown) chosen.insert(terms[token][k].feature);
  }
  if (chosen.empty()) chosen.insert(0);
  return {{chosen.begin(), chosen.end()}, tokenizer.inputs()};
}

Axis token_rows(const Drawing& drawing, const Axis& tokens, size_t per_sample) {
  const Axis& samples = drawing.samples.axis;
  Axis rows = per_sample == 1 ? Axis{{0}, 1, {tokens.names.back()}} : tokens;
  for (size_t& row : rows.shown) row += samples[0] * per_sample;
  rows.total *= samples.total;
  return rows;
}

Axis last_of(Axis axis) { return {{axis.shown.back()}, axis.total, {axis.names.back()}}; }

Port draw_tokens(Drawing& drawing, const Port& x, const Axis& tokens, const Axis& units) {
  Port out = port_after({.units = units, .samples = token_rows(drawing, tokens, tokens.total)},
                        "0bs", "tokens", "X");
  if (drawing.style.attention.words.empty()) {
    draw_feature_tokens(drawing, x, out, tokens);
  } else {
    draw_words(drawing, out, tokens);
  }
  drawing.pages.back().is_forward_only = true;
  return out;
}

void open_page(Drawing& drawing, const Text& title, Port& port) {
  drawing.pages.push_back({title, {{}}});
  port.row = &drawing.new_band();
  port.row->push_back(
      {.content = port.grid, .lane = port.id, .row_names = Side::left, .column_names = true});
  drawing.carried_over.push_back(port.grid);
}

Port again_on_new_page(Drawing& drawing, const Text& title, Port port, const std::string& id) {
  port.id = id;
  port.grid = drawing.sheet.add_echo(port.grid, id);
  open_page(drawing, title, port);
  return port;
}

}  // namespace workings
