#include "explain/contributions/by_hand.h"

#include <bit>

#include "base/strings.h"
#include "pipeline/contributions/contributions.h"
#include "pipeline/contributions/mixer.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

class ShapleyDrawing {
 public:
  ShapleyDrawing(const Pipeline& pipeline, const Background& background, const Source& source)
      : pipeline_(pipeline),
        background_(background),
        source_(source),
        inputs_(whole_axis(pipeline.schema.input_count())),
        found_(find_contributions({pipeline, background}, source.table, source.match)) {
    for (const size_t input : inputs_.shown) inputs_.names.push_back(input_title(source, input));
    for (size_t members = 0; members < size_t{1} << inputs_.size(); ++members)
      coalitions_.push_back(members);
    std::ranges::stable_sort(coalitions_, {},
                             [](size_t members) { return std::popcount(members); });
  }

  Worksheet draw() {
    const GridRef worths = add_coalitions();
    add_means(add_orders(worths), worths);
    return checked(std::move(sheet_));
  }

 private:
  bool is_member(size_t coalition, size_t input) const {
    return (coalitions_[coalition] >> input & 1) != 0;
  }
  size_t position_of(size_t members) const {
    return std::ranges::find(coalitions_, members) - coalitions_.begin();
  }

  GridRef add_coalitions() {
    const GridRef x = sheet_.add({"x", "x", inputs_, {}, Tint::yellow}, [&](size_t i, size_t) {
      return constant(input_number(source_.schema, source_.table, source_.match, i, 0));
    });
    const GridRef b = sheet_.add({"background", "b", inputs_, {}, Tint::grey},
                                 [&](size_t i, size_t) { return constant(background_.values[i]); });
    Axis sets = whole_axis(coalitions_.size());
    for (size_t c = 0; c < coalitions_.size(); ++c) {
      std::vector<Text> members;
      for (const size_t input : inputs_.shown) {
        if (is_member(c, input)) members.push_back(inputs_.names[input]);
      }
      sets.names.push_back(members.empty() ? tr("no feature") : list_of(members));
    }
    const GridRef mixed =
        sheet_.add({"mixed", tr("mixed sample"), sets, inputs_},
                   [&](size_t c, size_t i) { return derived(is_member(c, i) ? x(i) : b(i)); });
    const Predictions predictions =
        RowMixer(pipeline_, background_, source_.table, source_.match)
            .predict(0, {0, coalitions_.size()}, [&](size_t c, std::vector<bool>& is_present) {
              for (const size_t input : inputs_.shown) is_present[input] = is_member(c, input);
              return Row{0};
            });
    const ExplainedQuantity quantity(pipeline_);
    const GridRef worths = sheet_.add({"v", "v", sets, {}, Tint::blue}, [&](size_t c, size_t) {
      return given(quantity.value(predictions, c, found_.classes[0]));
    });
    sheet_.steps = {
        {tr("A sample and a background"),
         tr("x is the sample to explain. The background b stands for a usual sample. To leave a "
            "feature out, we give the model that feature of b in its place."),
         {x, b}},
        {tr("Every coalition"),
         tr("A coalition S is a set of features. Its mixed sample takes those features from x, and "
            "the others from b."),
         {mixed}},
        {tr("Ask the model"),
         tr("The worth v(S) of a coalition is the model's prediction for its mixed sample. The "
            "first is the base value, and the last is the prediction for x."),
         {worths},
         {eq("coalition_worth")}}};
    sheet_.sections.push_back({tr("The coalitions"),
                               {{{.content = x, .row_names = Side::left},
                                 {.content = b},
                                 {.content = mixed,
                                  .spacing = Spacing::apart,
                                  .row_names = Side::left,
                                  .column_names = true},
                                 {.content = worths, .sign = "→"}}}});
    return worths;
  }

  GridRef add_orders(GridRef worths) {
    std::vector<std::vector<size_t>> orders;
    std::vector<size_t> order = inputs_.shown;
    do {
      orders.push_back(order);
    } while (std::ranges::next_permutation(order).found);
    Axis rows = whole_axis(orders.size());
    for (const std::vector<size_t>& own : orders) {
      Text name = inputs_.names[own[0]];
      for (const size_t input : std::span(own).subspan(1))
        name = tr("{0} → {1}", name, inputs_.names[input]);
      rows.names.push_back(name);
    }
    const GridRef again = sheet_.add_echo(worths, "v_again");
    const GridRef marginals =
        sheet_.add({"marginals", "Δ", rows, inputs_}, [&](size_t o, size_t input) {
          size_t earlier = 0;
          for (size_t at = 0; orders[o][at] != input; ++at) earlier |= size_t{1} << orders[o][at];
          return derived(again(position_of(earlier | size_t{1} << input)) -
                         again(position_of(earlier)));
        });
    sheet_.steps.push_back(
        {tr("Marginal contributions"),
         tr("Let the features join one at a time, in every possible order. When feature i joins "
            "the "
            "coalition S, its marginal contribution is Δ = v(S ∪ {0}) − v(S). If features "
            "interact, it depends on the order.",
            "{i}"),
         {again, marginals},
         {eq("marginal_contribution")}});
    sheet_.sections.push_back({tr("The orders"),
                               {{{.content = again, .row_names = Side::left},
                                 {.content = marginals,
                                  .spacing = Spacing::apart,
                                  .lane = "inputs",
                                  .row_names = Side::left,
                                  .column_names = true}}}});
    return marginals;
  }

  void add_means(GridRef marginals, GridRef worths) {
    const auto orders = static_cast<double>(sheet_[marginals].rows.size());
    const GridRef means =
        sheet_.add({"contributions", "φ", {}, inputs_, Tint::yellow}, [&](size_t, size_t input) {
          return recorded(found_.values[input], sum_of(sheet_.column(marginals, input)) / orders);
        });
    std::vector<Formula> terms{worths(0)};
    for (const size_t input : inputs_.shown) terms.push_back(means(0, input));
    const GridRef total = sheet_.add_cell({"explained", tr("sum"), {}, {}, Tint::blue},
                                          recorded(found_.explained[0], sum_of(terms)));
    sheet_.steps.push_back({tr("The Shapley values"),
                            tr("A feature's Shapley value φ is the mean of its marginal "
                               "contributions over all the orders."),
                            {means},
                            {eq("shapley_value")}});
    sheet_.steps.push_back(
        {tr("They add up"),
         tr("In every order, the marginal contributions add up to the prediction "
            "less the base value. So the Shapley values do too. This property is "
            "called efficiency."),
         {total},
         {eq("efficiency")}});
    sheet_.sections.back().bands.push_back(
        {{.content = means, .lane = "inputs"}, {.content = total, .sign = "→"}});
  }

  const Pipeline& pipeline_;
  const Background& background_;
  const Source& source_;
  Axis inputs_;
  Contributions found_;
  std::vector<size_t> coalitions_;  // as sets of bits, the smallest first
  Worksheet sheet_;
};

}  // namespace

Worksheet shapley_sheet(const Pipeline& pipeline, const Source& source) {
  const Schema& schema = pipeline.schema;
  const std::optional<Background>& background = pipeline.background;
  if (!background || background->values.size() != schema.input_count() ||
      schema.input_count() > 4 || !schema.is_all_numeric() ||
      ExplainedQuantity(pipeline).is_exact())
    throw Error(
        tr("Shapley values by hand need a network or an SVM with at most four numeric "
           "inputs, and a background of one row"));
  return ShapleyDrawing(pipeline, *background, source).draw();
}

}  // namespace workings
