#include <cmath>
#include <utility>

#include "explain/network/tokens.h"
#include "sheet/diagram.h"
#include "sheet/window.h"

// One head. Its queries, keys and values are dense layers, with a column for each token like any
// other. Attention itself is drawn as its formula is usually written, with a row for each token.
namespace workings {
namespace {

constexpr size_t most_whole_dimensions = 4;
constexpr size_t window_dimensions = 3;
constexpr double most_plain_score = 9;  // beyond it, eˢ is awkward to read

class AttentionPart final : public Part {
 public:
  AttentionPart(Drawing& drawing, size_t block, const Port& in, const Axis& tokens)
      : Part(drawing),
        transformer_(*drawing.run.network.transformer()),
        number_(std::to_string(block + 1)),
        name_{number_, "", tr("Block {0}", block + 1)},
        tokens_(tokens),
        first_dimension_(drawing.style.attention.head * transformer_.head_width()),
        first_key_((drawing.samples.axis[0] * transformer_.heads + drawing.style.attention.head) *
                   tokens.total) {
    if (drawing.style.attention.only_attention) name_.title = tr("Self-attention");
    if (transformer_.heads > 1)
      name_.title = tr("{0}, head {1}", name_.title, drawing.style.attention.head + 1);
    const size_t queries = buffer("attention").cols;
    query_rows_ = token_rows(drawing, tokens, queries);
    queries_ = queries == 1 ? Axis{{0}, 1, query_rows_.names} : tokens;
    key_rows_ = in.samples;
    choose_dimensions();
    draw_projections(transformer_.blocks[block], in);
    draw_scores();
    draw_softmax();
    draw_context();
  }

  // `error` is a column: the gradient for the last token's context.
  GridRef backward(GridRef error) override {
    const GridRef context_errors = sheet_.add_echo(error, "dcontext" + number_, true);
    context_band_->push_back({.content = context_errors, .lane = "errors"});
    const GridRef values =
        add_by_token("dV", "∂L/∂V", "deltav", key_rows_,
                     [&](size_t t, size_t c) { return weights_(0, t) * context_errors(0, c); });
    value_band_->push_back({.content = values, .lane = "errors"});
    drawing_.add_step(name_, tr("gradients of the values"),
                      tr("Each value entered the context times its attention weight. So its "
                         "gradient is the context's gradient times that weight."),
                      {context_errors, values}, {eq("value_gradient")});
    const GridRef products = draw_product_errors(context_errors);
    const auto [queries, keys] = draw_query_and_key_errors(products);
    const std::array errors{queries, keys, values};
    for (size_t p = 0; p < errors.size(); ++p) draw_weight_gradients(products_[p], errors[p]);
    Text& last = sheet_.steps.back().caption;
    last =
        tr("{0} The gradient goes on to the tokens and to any earlier blocks in the same way; "
           "the sheet leaves that out.",
           last);
    return {};
  }

 private:
  // Such as "a" and "q" for the queries, or "delta" and "k".
  ConstView buffer(const std::string& kind, const std::string& part = "") const {
    return drawing_.buffer(kind + number_ + "b" + part);
  }
  // Of a buffer with a row for each token. `c` counts within the head.
  double at(ConstView values, size_t row, size_t c) const {
    return values(row, first_dimension_ + c);
  }
  size_t key_row(size_t token) const { return drawing_.samples.axis[0] * tokens_.total + token; }
  // Of a buffer with a row for each key. `q` is a shown query, and `key` any token.
  double pair(ConstView values, size_t q, size_t key) const {
    return values(first_key_ + key, queries_[q]);
  }
  bool sees(size_t q, size_t key) const {
    return !transformer_.causal || queries_.total == 1 || key <= queries_[q];
  }
  Text page_title(const Text& part) const { return tr("{0} · {1}", name_.title, part); }

  void choose_dimensions() {
    std::vector<double> importance(transformer_.head_width());
    for (size_t c = 0; c < importance.size(); ++c) {
      for (const size_t row : key_rows_.shown)
        importance[c] += std::abs(at(buffer("a", "q"), query_rows_.shown.back(), c) *
                                  at(buffer("a", "k"), row, c));
    }
    dimensions_ =
        window_on(importance, importance.size() <= most_whole_dimensions ? most_whole_dimensions
                                                                         : window_dimensions);
    units_ = {dimensions_.shown, transformer_.tokenizer.width()};
    for (size_t& unit : units_.shown) unit += first_dimension_;
    units_ = name_neurons(units_);
  }

  void draw_projections(const TransformerBlock& block, Port in) {
    struct Projection {
      const Dense& dense;
      std::string letter;
      std::string id;
      Text title;
      Text caption;
      Equation formula;
    };
    const std::array<Projection, 3> all{
        Projection{block.query, "q", "query", tr("query"),
                   tr("Each token asks a question: its query q. It is a dense layer's output, and "
                      "every token uses the same weights."),
                   eq("query")},
        Projection{block.key, "k", "key", tr("key"),
                   tr("Each token also has a key k, which says what it has to offer. Queries will "
                      "be compared with keys."),
                   eq("key")},
        Projection{block.value, "v", "value", tr("value"),
                   tr("A token's value v is what it passes on to the tokens that attend to it."),
                   eq("value")}};
    const bool has_own_pages = drawing_.goes_backward();
    for (const Projection& own : all) {
      Port source = in;
      if (own.letter == "q" && queries_.total < tokens_.total) {
        source.samples = query_rows_;
        source.buffer = "a" + number_ + "bqx";
        source.id = "for_query" + number_;
        source.grid =
            sheet_.add({source.id, in.symbol, in.units, query_rows_, Tint::echo},
                       [&](size_t j, size_t) { return derived(in(j, tokens_.size() - 1)); });
        open_page(drawing_, page_title(own.title), source);
      } else if (has_own_pages) {
        source = again_on_new_page(drawing_, page_title(own.title), in, "for_" + own.id + number_);
      } else if (own.letter == "q" && !drawing_.style.attention.only_attention) {
        source = in = again_on_new_page(drawing_, page_title(tr("queries, keys and values")), in,
                                        "for_query" + number_);
      }
      drawing_.opening_step = sheet_.steps.size();
      drawing_.add_step(name_, own.title, own.caption, {}, {own.formula});
      const std::string suffix = number_ + "b" + own.letter;
      std::vector<GridRef> grids;
      products_.emplace_back(
          drawing_,
          BlockDrawing{own.dense,
                       {own.letter + number_, own.letter, tr("{0}, {1}", name_.title, own.title)},
                       in.units,
                       units_},
          source, Port{own.id + number_, own.letter, "a" + suffix, "delta" + suffix},
          Label{{own.title}}, grids);
      std::ranges::copy(grids, std::back_inserter(sheet_.steps.back().grids));
    }
  }

  GridRef turned(size_t product, const std::string& letter) {
    const GridRef grid = sheet_.add_echo(products_[product].out().grid, letter + number_, true);
    sheet_.grids[grid.index].symbol = letter;
    return grid;
  }

  // The rest of a sum over `window`, if it omits anything. It stands next in `band`.
  std::optional<GridRef> add_others(const std::string& id, const Axis& window, const Axis& cols,
                                    Band& band, std::vector<GridRef>& step,
                                    FunctionRef<double(size_t q, size_t col, size_t k)> term) {
    if (window.omitted() == 0) return std::nullopt;
    const GridRef others =
        sheet_.add(other_terms_grid(id + number_ + "_other", window, queries_, cols),
                   [&](size_t q, size_t col) {
                     return other_terms(window, [&](size_t k) { return term(q, col, k); });
                   });
    band.push_back({others});
    return step.emplace_back(others);
  }

  static Formula sum_over(size_t count, FunctionRef<std::optional<Formula>(size_t)> term,
                          const std::optional<GridRef>& others, size_t row, size_t col) {
    std::vector<Formula> terms;
    for (size_t k = 0; k < count; ++k) {
      if (const auto own = term(k)) terms.push_back(*own);
    }
    if (others) terms.push_back((*others)(row, col));
    return sum_of(terms);
  }

  // A row for each shown query, and a column for each shown key.
  GridRef add_pairs(const std::string& id, const Text& symbol, Tint tint,
                    Worksheet::CellMaker make) {
    return sheet_.add({id + number_, symbol, queries_, tokens_, tint}, make);
  }

  // A row for each of these tokens, and a column for each shown dimension. `name` is the buffer's
  // kind, and then the letter of its part.
  GridRef add_by_token(const std::string& id, const Text& symbol, const std::string& name,
                       const Axis& rows, CellFormula formula, Tint tint = Tint::blue) {
    const ConstView values = buffer(name.substr(0, name.size() - 1), name.substr(name.size() - 1));
    return sheet_.add({id + number_, symbol, rows, units_, tint}, [&](size_t t, size_t c) {
      return recorded(as_written(values(rows[t], units_[c])), formula(t, c));
    });
  }

  void draw_scores() {
    drawing_.pages.push_back({page_title(tr("attention scores")), {{}}});
    key_band_ = &drawing_.new_band();
    query_band_ = &drawing_.new_band();
    q_ = turned(0, "Q");
    k_ = turned(1, "K");
    const GridRef keys = sheet_.add_echo(k_, "KT" + number_, true);
    sheet_.grids[keys.index].symbol = "Kᵀ";
    *key_band_ = {
        {.content = k_, .lane = "Q", .row_names = Side::left},
        {.content = keys, .spacing = Spacing::apart, .lane = "products", .column_names = true}};
    query_band_->push_back({.content = q_, .lane = "Q", .row_names = Side::left});
    std::vector<GridRef> grids{q_, k_, keys};
    const auto others = add_others(
        "products", dimensions_, tokens_, *query_band_, grids, [&](size_t q, size_t t, size_t c) {
          return at(buffer("a", "q"), query_rows_[q], c) * at(buffer("a", "k"), key_rows_[t], c);
        });
    const GridRef products = add_pairs("products", "QKᵀ", Tint::plain, [&](size_t q, size_t t) {
      return derived(sum_over(
          units_.size(), [&](size_t c) { return std::optional(q_(q, c) * keys(c, t)); }, others, q,
          t));
    });
    query_band_->push_back(
        {.content = grids.emplace_back(products), .spacing = Spacing::apart, .lane = "products"});
    Text caption =
        tr("Write the queries and the keys with a row for each token, as Q and K. The dot product "
           "of a query and a key is large if they point the same way.");
    if (queries_.total < tokens_.total)
      caption =
          tr("{0} Only the last token leaves the last block, so only it needs a query.", caption);
    drawing_.add_step(name_, tr("dot products"), caption, grids, {eq("query_key_product")});

    scores_ = add_pairs("scores", "S", Tint::yellow, [&](size_t q, size_t t) {
      return recorded(as_written(static_cast<float>(pair(buffer("scores"), q, tokens_[t]))),
                      products(q, t) / root());
    });
    query_band_->push_back({.content = scores_, .sign = "÷ √" + std::to_string(dimensions_.total)});
    drawing_.add_step(
        name_, tr("scaling"),
        tr("Divide by the square root of d = {0}, the dimension of a key. Dot products "
           "grow with d, and without this the softmax would give nearly all its "
           "weight to one token.",
           dimensions_.total),
        {scores_}, {eq("attention_scores")});
  }

  Formula root() const { return apply(Op::sqrt, static_cast<double>(dimensions_.total)); }

  void draw_softmax() {
    drawing_.pages.push_back({page_title(tr("attention weights")), {{}}});
    softmax_band_ = &drawing_.new_band();
    const GridRef scores = sheet_.add_echo(scores_, "scores_again" + number_);
    softmax_band_->push_back(
        {.content = scores, .lane = "A", .row_names = Side::left, .column_names = true});
    std::vector<GridRef> grids{scores};
    Text caption =
        tr("A softmax turns each row of scores into attention weights: raise e to each score, and "
           "divide by the row's sum. The weights say how much this token attends to each token.");
    if (transformer_.causal && queries_.size() > 1)
      caption = tr("{0} The causal mask hides later tokens, so their weights are 0.", caption);
    const auto largest = [&](size_t q) {
      std::vector<Formula> seen;
      for (size_t t = 0; t < tokens_.size(); ++t) {
        if (sees(q, tokens_[t])) seen.push_back(scores(q, t));
      }
      return seen.size() == 1 ? seen[0] : Formula(Op::max, seen);
    };
    bool shifts = false;
    for (size_t q = 0; q < queries_.size(); ++q)
      shifts = shifts || std::abs(sheet_.evaluate(largest(q)).value) > most_plain_score;
    if (shifts)
      caption = tr("{0} Subtracting the row's largest score first changes nothing.", caption);
    const GridRef powers = add_pairs("powers", "exp", Tint::plain, [&](size_t q, size_t t) {
      if (!sees(q, tokens_[t])) return constant(0);
      return derived(apply(Op::exp, shifts ? scores(q, t) - largest(q) : scores(q, t)));
    });
    softmax_band_->push_back(
        {.content = grids.emplace_back(powers), .sign = "→", .column_names = true});
    const auto others =
        add_others("powers", tokens_, {}, *softmax_band_, grids, [&](size_t q, size_t, size_t key) {
          const double shift = shifts ? sheet_.evaluate(largest(q)).value : 0;
          return sees(q, key) ? std::exp(pair(buffer("scores"), q, key) - shift) : 0;
        });
    const GridRef sums =
        sheet_.add({"power_sums" + number_, tr("sum"), queries_}, [&](size_t q, size_t) {
          return derived(sum_over(
              tokens_.size(), [&](size_t t) { return std::optional(powers(q, t)); }, others, q, 0));
        });
    softmax_band_->push_back({grids.emplace_back(sums)});
    weights_ = add_pairs("attention", "A", Tint::green, [&](size_t q, size_t t) {
      return recorded(as_written(static_cast<float>(pair(buffer("attention"), q, tokens_[t]))),
                      powers(q, t) / sums(q));
    });
    sheet_.grids[weights_.index].is_picture = true;
    value_band_ = &drawing_.new_band();
    context_band_ = &drawing_.new_band();
    context_band_->push_back({.content = grids.emplace_back(weights_),
                              .lane = "A",
                              .row_names = Side::left,
                              .column_names = true});
    drawing_.add_step(name_, "softmax", caption, grids, {eq("attention_weights")});
  }

  void draw_context() {
    v_ = turned(2, "V");
    value_band_->push_back(
        {.content = v_, .spacing = Spacing::apart, .lane = "V", .row_names = Side::right});
    std::vector<GridRef> grids{v_};
    const auto others = add_others("context", tokens_, units_, *context_band_, grids,
                                   [&](size_t q, size_t c, size_t key) {
                                     return pair(buffer("attention"), q, key) *
                                            at(buffer("a", "v"), key_row(key), dimensions_[c]);
                                   });
    out_ = {.id = "context" + number_, .symbol = "c", .units = units_, .samples = query_rows_};
    out_.grid = add_by_token(
        "context", "C", "ac", query_rows_,
        [&](size_t q, size_t c) {
          return sum_over(
              tokens_.size(),
              [&](size_t t) {
                return sees(q, tokens_[t]) ? std::optional(weights_(q, t) * v_(t, c))
                                           : std::nullopt;
              },
              others, q, c);
        },
        Tint::green);
    context_band_->push_back(
        {.content = grids.emplace_back(out_.grid), .spacing = Spacing::apart, .lane = "V"});
    drawing_.add_step(
        name_, tr("context"),
        tr("A token's context is the mean of all the values, weighted by its row of "
           "attention weights. This is the only place where tokens exchange information."),
        grids, {eq("attention")});
    if (!drawing_.goes_backward()) drawing_.pages.back().diagram = diagram();
  }

  // Each value is joined to each context by an edge as wide as its weight.
  Plot diagram() const {
    const auto nodes = [&](GridRef grid) {
      std::vector<Diagram::Node> own(sheet_[grid].rows.size());
      for (size_t i = 0; i < sheet_[grid].cells.size(); ++i)
        own[i / grid.cols].links.push_back({grid.index, i});
      return own;
    };
    Diagram diagram(2, tokens_.size(), 130);
    diagram.add_column("V", nodes(v_));
    diagram.add_column("C", nodes(out_.grid));
    for (size_t q = 0; q < queries_.size(); ++q) {
      for (size_t t = 0; t < tokens_.size(); ++t) {
        if (sees(q, tokens_[t]))
          diagram.add_edge(0, t, q, 3 * weights_(q, t), {weights_(q, t).cell});
      }
    }
    return diagram.finish();
  }

  GridRef draw_product_errors(GridRef context_errors) {
    std::vector<GridRef> grids;
    const auto others = add_others("dattention", dimensions_, tokens_, *context_band_, grids,
                                   [&](size_t q, size_t t, size_t c) {
                                     return at(buffer("delta", "c"), query_rows_[q], c) *
                                            at(buffer("a", "v"), key_rows_[t], c);
                                   });
    const GridRef errors = add_pairs("dattention", "∂L/∂A", Tint::plain, [&](size_t q, size_t t) {
      return recorded(pair(buffer("dattention"), q, tokens_[t]),
                      sum_over(
                          units_.size(),
                          [&](size_t c) { return std::optional(context_errors(q, c) * v_(t, c)); },
                          others, q, t));
    });
    context_band_->push_back({grids.emplace_back(errors)});
    drawing_.add_step(name_, tr("gradients of the attention weights"),
                      tr("An attention weight's gradient is the dot product of the context's "
                         "gradient and that token's value."),
                      std::exchange(grids, {}), {eq("attention_gradient")});
    const auto rest = add_others(
        "dattention_mean", tokens_, {}, *softmax_band_, grids, [&](size_t q, size_t, size_t key) {
          return pair(buffer("attention"), q, key) * pair(buffer("dattention"), q, key);
        });
    const GridRef mean = sheet_.add_cell(
        {"dattention_mean" + number_, tr("mean")},
        derived(sum_over(
            tokens_.size(), [&](size_t t) { return std::optional(weights_(0, t) * errors(0, t)); },
            rest, 0, 0)));
    const GridRef products = add_pairs("dproducts", "G", Tint::blue, [&](size_t q, size_t t) {
      return recorded(pair(buffer("dproducts"), q, tokens_[t]),
                      weights_(q, t) * (errors(q, t) - mean()) / root());
    });
    softmax_band_->insert(softmax_band_->end(), {{mean}, {.content = products, .sign = "→"}});
    grids.insert(grids.end(), {mean, products});
    drawing_.add_step(name_, tr("back through {0}", "softmax"),
                      tr("The weights must add up to 1, so what counts is how each one's gradient "
                         "differs from their weighted mean. Dividing by the square root of d then "
                         "gives G, the gradient of the dot products."),
                      grids, {eq("attention_softmax_gradient")});
    return products;
  }

  std::pair<GridRef, GridRef> draw_query_and_key_errors(GridRef product_errors) {
    const GridRef errors = sheet_.add_echo(product_errors, "dproducts_again" + number_);
    query_band_->push_back({errors});
    std::vector<GridRef> grids{errors};
    const auto others =
        add_others("dQ", tokens_, units_, *query_band_, grids, [&](size_t q, size_t c, size_t key) {
          return pair(buffer("dproducts"), q, key) *
                 at(buffer("a", "k"), key_row(key), dimensions_[c]);
        });
    const GridRef queries =
        add_by_token("dQ", "∂L/∂Q", "deltaq", query_rows_, [&](size_t q, size_t c) {
          return sum_over(
              tokens_.size(), [&](size_t t) { return std::optional(errors(q, t) * k_(t, c)); },
              others, q, c);
        });
    const GridRef keys = add_by_token("dK", "∂L/∂K", "deltak", key_rows_,
                                      [&](size_t t, size_t c) { return errors(0, t) * q_(0, c); });
    query_band_->push_back({.content = queries, .lane = "errors"});
    key_band_->push_back({.content = keys, .lane = "errors"});
    grids.insert(grids.end(), {queries, keys});
    drawing_.add_step(name_, tr("gradients of the queries and keys"),
                      tr("In a dot product, each side's gradient is the product's gradient times "
                         "the other side. The query adds this up over all the keys."),
                      grids, {eq("query_gradient"), eq("key_gradient")});
    return {queries, keys};
  }

  void draw_weight_gradients(Product& product, GridRef errors) {
    const GridRef delta = sheet_.add_echo(errors, "d" + product.out().id, true);
    product.out().row->push_back({.content = delta, .lane = "delta"});
    std::vector<GridRef> grids{delta};
    product.draw_gradient(delta, product.out().error_buffer, grids);
    drawing_.add_step(
        product.block().name, tr("weight gradients"),
        tr("As in any dense layer, a weight's gradient is its output's gradient times "
           "its input. These products are added up over the tokens of all the samples."),
        grids, {eq("weight_gradient")});
  }

  const Transformer& transformer_;
  std::string number_;
  Naming name_;
  Axis tokens_;
  size_t first_dimension_;  // of the head
  size_t first_key_;        // the row of the attention buffers at which this head's keys start
  Axis queries_;            // columns of those buffers
  Axis query_rows_;         // of the buffers that have a row for each token
  Axis key_rows_;
  Axis dimensions_;  // within the head
  Axis units_;       // the same, within all the heads
  std::deque<Product> products_;
  GridRef q_;
  GridRef k_;
  GridRef v_;
  GridRef scores_;
  GridRef weights_;
  Band* key_band_ = nullptr;
  Band* query_band_ = nullptr;
  Band* softmax_band_ = nullptr;
  Band* value_band_ = nullptr;
  Band* context_band_ = nullptr;
};

}  // namespace

PartPtr draw_attention(Drawing& drawing, size_t block, const Port& in, const Axis& tokens) {
  return std::make_unique<AttentionPart>(drawing, block, in, tokens);
}

}  // namespace workings
