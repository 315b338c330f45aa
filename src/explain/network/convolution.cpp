#include <fmt/core.h>

#include <cmath>
#include <set>

#include "explain/network/part.h"
#include "sheet/window.h"

// A convolution is drawn as the engine computes it: a dense layer whose samples are the patches.
namespace workings {
namespace {

constexpr size_t most_whole_patch = 12;
constexpr size_t window_terms = 6;
constexpr size_t most_pictures = 4;

Axis axis_of(const std::set<size_t>& shown, size_t total) {
  return {{shown.begin(), shown.end()}, total};
}

// What must be shown of a convolution, for some of its outputs.
struct Geometry {
  Geometry(const Drawing& drawing, const Convolution& convolution, const Axis& units)
      : shape(convolution.shape), count(convolution.filters.outputs) {
    std::set<size_t> own_filters;
    std::set<size_t> own_positions;
    for (const size_t unit : units.shown) {
      own_filters.insert(unit % count);
      for (const size_t position : pooling_window(unit)) own_positions.insert(position);
    }
    filters = axis_of(own_filters, count);
    positions = axis_of(own_positions, shape.positions());
    std::vector<double> importance(shape.terms());
    for (size_t t = 0; t < importance.size(); ++t) {
      for (const size_t f : filters.shown)
        importance[t] += std::abs(convolution.filters.weights(drawing.parameters())(t, f));
    }
    terms = window_on(importance,
                      importance.size() <= most_whole_patch ? most_whole_patch : window_terms);
  }

  // The positions that are pooled into one output.
  std::vector<size_t> pooling_window(size_t unit) const {
    const size_t across = shape.pooled(count).width;
    const size_t corner =
        (unit / count / across * shape.width() + unit / count % across) * shape.pool;
    std::vector<size_t> square;
    for (size_t k = 0; k < shape.pool * shape.pool; ++k)
      square.push_back(corner + k / shape.pool * shape.width() + k % shape.pool);
    return square;
  }

  size_t unit_of(size_t position, size_t filter) const {
    return (position / shape.width() / shape.pool * shape.pooled(count).width +
            position % shape.width() / shape.pool) *
               count +
           filter;
  }

  // The input under a term of the filter; none in the padding.
  std::optional<size_t> input_at(size_t position, size_t term) const {
    const auto [height, width, channels] = shape.image;
    const size_t y =
        position / shape.width() * shape.stride + term / channels / shape.size - shape.padding;
    const size_t x =
        position % shape.width() * shape.stride + term / channels % shape.size - shape.padding;
    if (y >= height || x >= width) return std::nullopt;  // also below 0, which wraps around
    return (y * width + x) * channels + term % channels;
  }

  ConvolutionShape shape;
  size_t count;  // of filters
  Axis filters;
  Axis positions;
  Axis terms;
};

class ConvolutionPart final : public Part {
 public:
  ConvolutionPart(Drawing& drawing, const Convolution& convolution, const Naming& name,
                  const Port& in, const Axis& units)
      : Part(drawing), name_(name), in_(in), view_(drawing, convolution, units) {
    show_as_picture();
    const Port patches = draw_patches();
    Port z = sums_port(name);
    z.buffer = by_position("map_z");
    if (drawing.run.rule) z.error_buffer = by_position("map_delta");
    Axis filters = view_.filters;
    for (const size_t f : filters.shown) filters.names.push_back(tr("filter {0}", f + 1));
    std::vector<GridRef> grids;
    const Label margin{{name.title, tr("{0:filter|filters}", view_.count),
                        fmt::format("{0} × {0}", view_.shape.size)}};
    product_.emplace(drawing, BlockDrawing{convolution.filters, name, patches.units, filters},
                     patches, z, margin, grids);
    drawing.add_step(name, tr("filters"),
                     tr("Each filter is one neuron, laid out as a row. It meets every patch with "
                        "the same weights, so it finds its pattern anywhere in the picture."),
                     grids, {eq("convolution_product")});

    Port maps = port_after(product_->out(), "", "a" + name.number, "a" + name.index);
    maps.buffer = by_position("map_a");
    maps.error_buffer = "";
    maps.error_lane = "delta";
    maps.row = &drawing.new_band();
    activation_ = draw_activation(drawing, convolution.filters.activation, name, product_->out(),
                                  maps, false);
    draw_pooling(units);
  }

  GridRef backward(GridRef error) override {
    const GridRef delta = activation_->backward(draw_unpooling(error));
    std::vector<GridRef> grids;
    product_->draw_gradient(delta, product_->out().error_buffer, grids);
    drawing_.add_step(name_, tr("weight gradients"),
                      tr("A weight was used at every position. So its gradient adds up, over all "
                         "the patches, the error there times the input that it carried."),
                      grids, {eq("filter_gradient")});
    return in_.takes_error ? draw_input_gradient(delta) : GridRef{};
  }

 private:
  size_t column(size_t sample, size_t position) const {
    return sample * view_.positions.size() + view_.positions.find(position).value();
  }
  bool shows_one_whole_picture() const {
    return in_.samples.size() == 1 && view_.positions.omitted() + in_.units.omitted() == 0;
  }

  // The first layer's x keeps the order of its cells, and takes the picture's shape.
  void show_as_picture() {
    if (in_.takes_error) return;
    sheet_.steps[drawing_.opening_step].caption =
        tr("The input x is a picture. Each row of W is one filter, and b is its bias. Training "
           "changes only the numbers outlined in red.");
    if (!shows_one_whole_picture() || view_.shape.image.channels > 1) return;
    sheet_.grids[in_.grid.index].rows = whole_axis(view_.shape.image.height);
    sheet_.grids[in_.grid.index].cols = whole_axis(view_.shape.image.width);
    sheet_.grids[in_.grid.index].is_picture = true;
  }

  // A recorded buffer of maps, with a row for each position of each sample.
  std::string by_position(const std::string& buffer) {
    const ConstView maps = drawing_.buffer(buffer + name_.number);
    const size_t positions = view_.shape.positions();
    Matrix rows(maps.rows * positions, view_.count);
    for (size_t r = 0; r < rows.rows(); ++r)
      std::copy_n(maps.row(r / positions) + r % positions * view_.count, view_.count,
                  rows.view().row(r));
    drawing_.rearranged.keep(buffer + name_.number + "_rows", rows.view());
    return buffer + name_.number + "_rows";
  }

  Port draw_patches() {
    const ConstView x = drawing_.buffer(in_.buffer);
    const size_t positions = view_.shape.positions();
    Matrix patches(x.rows * positions, view_.shape.terms());
    for (size_t r = 0; r < patches.rows(); ++r) {
      for (size_t t = 0; t < patches.cols(); ++t) {
        if (const auto input = view_.input_at(r % positions, t))
          patches(r, t) = x(r / positions, *input);
      }
    }
    Port port{.id = "patches" + name_.number,
              .symbol = "P" + name_.index,
              .buffer = port.id,
              .units = view_.terms,
              .samples = {{}, patches.rows()},
              .row = sheet_[in_.grid].is_picture && !drawing_.goes_backward()
                         ? in_.row
                         : &drawing_.new_band()};
    drawing_.rearranged.keep(port.buffer, patches.view());
    for (const size_t sample : in_.samples.shown) {
      for (const size_t position : view_.positions.shown) {
        port.samples.shown.push_back(sample * positions + position);
        port.samples.names.emplace_back(fmt::format("{},{}", position / view_.shape.width() + 1,
                                                    position % view_.shape.width() + 1));
      }
    }
    port.grid = sheet_.add({port.id, port.symbol, port.units, port.samples, Tint::yellow, false,
                            tr("an input that the sheet has no room for")},
                           [&](size_t t, size_t c) {
                             const auto input =
                                 view_.input_at(port.samples[c] % positions, port.units[t]);
                             if (!input) return constant(0);
                             if (const auto shown = in_.units.find(*input))
                               return derived(in_(*shown, c / view_.positions.size()));
                             return outside(as_written(patches(port.samples[c], port.units[t])));
                           });
    port.row->push_back(
        {.content = port.grid, .spacing = Spacing::apart, .lane = port.id, .column_names = true});
    Text caption =
        tr("A window of {0} × {0} pixels slides over the picture. What it covers at each position "
           "is copied into a column, headed by that position's row and column.",
           view_.shape.size);
    if (view_.shape.padding > 0) caption = tr("{0} Beyond the edge it sees 0.", caption);
    drawing_.add_step(name_, tr("patches"), caption, {port.grid}, {eq("convolution_size")});
    return port;
  }

  // The first sample's map, with a dot where the sheet looks.
  Plot picture_of_map(size_t filter) const {
    const ConstView maps = drawing_.buffer(activation_->out().buffer);
    const size_t width = view_.shape.width();
    std::vector<float> values;
    for (size_t p = 0; p < view_.shape.positions(); ++p)
      values.push_back(maps(in_.samples[0] * view_.shape.positions() + p, filter));
    Plot plot = picture_plot(values, width, 4, view_.positions.shown);
    plot.title = tr("filter {0}", filter + 1);
    return plot;
  }

  void draw_pooling(const Axis& units) {
    const Port& a = activation_->out();
    out_ = port_after(in_, name_.number, "pooled" + name_.number, "m" + name_.index);
    out_.units = units;
    out_.row = &drawing_.new_band();
    out_.error_lane = "";
    std::vector<GridRef> maps;
    for (size_t f = 0; f < view_.filters.size(); ++f) {
      if (!shows_one_whole_picture()) {
        if (f < most_pictures)
          out_.row->push_back({picture_of_map(view_.filters[f]), Spacing::apart});
        continue;
      }
      const Grid map{fmt::format("map{}_{}", name_.number, f + 1),
                     tr("filter {0}", view_.filters[f] + 1), whole_axis(view_.shape.height()),
                     whole_axis(view_.shape.width()), Tint::echo};
      out_.row->push_back(
          {maps.emplace_back(sheet_.add(
               map, [&](size_t y, size_t x) { return derived(a(f, y * map.cols.size() + x)); })),
           Spacing::apart});
    }
    drawing_.fill(
        out_, Tint::green, {.sign = view_.shape.pool > 1 ? "max" : "→", .row_names = Side::right},
        [&](size_t u, size_t s) {
          const size_t f = view_.filters.find(units[u] % view_.count).value();
          std::vector<Formula> candidates;
          for (const size_t position : view_.pooling_window(units[u]))
            candidates.push_back(maps.empty() ? a(f, column(s, position)) : maps[f](0, position));
          return candidates.size() == 1 ? candidates[0] : Formula(Op::max, candidates);
        });
    maps.push_back(out_.grid);
    drawing_.add_step(
        name_, view_.shape.pool > 1 ? tr("max-pooling") : tr("feature maps"),
        view_.shape.pool > 1
            ? tr("Put back in their places, each filter's results form a feature map. Max-pooling "
                 "keeps only the largest value of each {0} × {0} window.",
                 view_.shape.pool)
            : tr("Put back in their places, each filter's results form a feature map."),
        maps, view_.shape.pool > 1 ? std::vector{eq("max_pooling")} : std::vector<Equation>{});
  }

  GridRef draw_unpooling(GridRef error) {
    const Port& a = activation_->out();
    const GridRef spread =
        sheet_.add({"d" + a.id, "∂L/∂" + a.symbol, a.units, a.samples}, [&](size_t f, size_t c) {
          const size_t s = c / view_.positions.size();
          const size_t position = view_.positions[c % view_.positions.size()];
          const size_t unit = view_.unit_of(position, view_.filters[f]);
          const std::vector<size_t> square = view_.pooling_window(unit);
          std::vector<Formula> candidates;
          for (const size_t candidate : square) candidates.push_back(a(f, column(s, candidate)));
          const auto place =
              static_cast<double>(std::ranges::find(square, position) - square.begin());
          const Formula argmax(Op::arg_max, candidates);
          if (const auto shown = out_.units.find(unit))
            return derived({Op::if_equal, {argmax, place, error(*shown, s), 0}});
          return outside(sheet_.evaluate(argmax).value == place
                             ? drawing_.buffer(out_.error_buffer)(in_.samples[s], unit)
                             : 0);
        });
    a.row->push_back({.content = spread, .lane = a.error_lane});
    drawing_.add_step(name_, tr("back through {0}", tr("max-pooling")),
                      tr("Only the largest value of each window was used, so it gets the whole "
                         "gradient, and the others get 0."),
                      {spread});
    return spread;
  }

  // Each input's gradient comes from every patch that it was in.
  GridRef draw_input_gradient(GridRef delta) {
    const BlockDrawing& block = product_->block();
    const ConstView errors = drawing_.buffer(product_->out().error_buffer);
    const size_t positions = view_.shape.positions();
    std::vector<std::vector<Formula>> sums;
    const GridRef others = sheet_.add(
        {"d" + in_.id + "_other", tr("other\nterms"), in_.units, in_.samples},
        [&](size_t i, size_t s) {
          std::vector<Formula>& shown = sums.emplace_back();
          std::vector<double> hidden;
          for (size_t use = 0; use < positions * view_.shape.terms(); ++use) {
            const size_t position = use % positions;
            const size_t term = use / positions;
            for (size_t filter = 0;
                 filter < view_.count && view_.input_at(position, term) == in_.units[i]; ++filter) {
              const auto f = view_.filters.find(filter);
              const auto t = view_.terms.find(term);
              if (f && t && view_.positions.find(position)) {
                shown.push_back(block.parameters(*f, *t) * delta(*f, column(s, position)));
              } else {
                hidden.push_back(
                    static_cast<double>(block.dense.weights(drawing_.parameters())(term, filter)) *
                    errors(in_.samples[s] * positions + position, filter));
              }
            }
          }
          return hidden.empty()
                     ? constant(0)
                     : other_terms({{}, hidden.size()}, [&](size_t k) { return hidden[k]; });
        });
    in_.row->push_back({others});
    const GridRef before = drawing_.add_error(in_, {}, [&](size_t i, size_t s) {
      std::vector<Formula> terms = sums[i * in_.samples.size() + s];
      terms.push_back(others(i, s));
      return sum_of(terms);
    });
    drawing_.add_step(
        name_, tr("input gradients"),
        tr("An input lay in several patches. Its gradient adds up, over those patches and all the "
           "filters, the error there times the weight that met it."),
        {others, before});
    return before;
  }

  Naming name_;
  Port in_;
  Geometry view_;
  std::optional<Product> product_;
  PartPtr activation_;
};

}  // namespace

std::vector<double> pixels_in_view(const Drawing& drawing, const Convolution& convolution,
                                   const Axis& units) {
  const Geometry view(drawing, convolution, units);
  std::vector<double> uses(convolution.shape.image.size());
  for (const size_t position : view.positions.shown) {
    for (const size_t term : view.terms.shown) {
      if (const auto input = view.input_at(position, term)) ++uses[*input];
    }
  }
  return uses;
}

PartPtr draw_core(Drawing& drawing, const Convolution& convolution, const Naming& name,
                  const Port& in, const Axis& units) {
  return std::make_unique<ConvolutionPart>(drawing, convolution, name, in, units);
}

}  // namespace workings
