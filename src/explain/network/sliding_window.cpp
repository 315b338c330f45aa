// A convolution as it is taught: square filters beside the picture, and a square map for each.
#include <fmt/core.h>

#include "base/strings.h"
#include "explain/activations.h"
#include "explain/network/sheet.h"
#include "sheet/check.h"
#include "sheet/formatting.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t longest_sliding_side = 12;
constexpr size_t most_sliding_filters = 4;

class SlidingWindow {
 public:
  SlidingWindow(const NetworkRun& run, const Convolution& convolution)
      : run_(run), shape_(convolution.shape), filters_(convolution.filters) {
    draw_picture();
    for (size_t f = 0; f < filters_.outputs; ++f) draw_filter(f);
    sheet.steps.insert(sheet.steps.begin(), givens_);
    for (const Step& step : {activation_, pooling_}) {
      if (!step.grids.empty()) sheet.steps.push_back(step);
    }
    sheet.sections.push_back({tr("The sliding window"), bands_});
  }

  Worksheet sheet;

 private:
  GridRef add_square(const std::string& id, const Text& symbol, size_t height, size_t width,
                     Tint tint, Worksheet::CellMaker make) {
    Grid grid{id, symbol, whole_axis(height), whole_axis(width), tint};
    grid.is_picture = tint != Tint::plain;
    return sheet.add(grid, make);
  }

  void draw_picture() {
    const size_t height = shape_.image.height;
    const size_t width = shape_.image.width;
    const size_t padding = shape_.padding;
    x_ = add_square(
        "x", "x", height + 2 * padding, width + 2 * padding, Tint::yellow, [&](size_t r, size_t c) {
          // Before the picture, these wrap around to large numbers.
          if (r - padding >= height || c - padding >= width) return constant(0);
          return given(as_written(run_.recording["x"](0, (r - padding) * width + c - padding)));
        });
    givens_.grids = {x_};
    if (padding > 0)
      givens_.caption =
          tr("{0} A padding of zeros, {1} wide, surrounds the picture.", givens_.caption, padding);
    bands_[0].push_back({x_});
  }

  double recorded_value(const char* buffer, size_t position, size_t filter) const {
    return as_written(run_.recording[buffer](0, position * filters_.outputs + filter));
  }

  void draw_filter(size_t f) {
    const std::string number = std::to_string(f + 1);
    const std::string index = subscript(f + 1);
    const size_t size = shape_.size;
    const float* parameters = run_.network.parameters().data();
    const GridRef w = sheet.add(
        {"filter" + number, "w" + index, whole_axis(size), whole_axis(size), Tint::plain, true},
        [&](size_t u, size_t v) {
          return given(as_written(filters_.weights(parameters)(u * size + v, f)));
        });
    Band& band = f == 0 ? bands_[0] : bands_.emplace_back();
    band.push_back({.content = w, .sign = f == 0 ? "∗" : "", .lane = "filter"});
    givens_.grids.push_back(w);
    std::optional<GridRef> b;
    if (filters_.has_bias) {
      b = givens_.grids.emplace_back(
          sheet.add_cell({"b" + number, "b" + index, {}, {}, Tint::grey, true},
                         given(as_written(filters_.bias(parameters)[f]))));
      band.push_back({.content = *b, .lane = "bias"});
    }
    const size_t width = shape_.width();
    const GridRef z = add_square(
        "z" + number, "z" + index, shape_.height(), width, Tint::plain, [&](size_t i, size_t j) {
          std::vector<Formula> terms;
          for (size_t t = 0; t < size * size; ++t)
            terms.push_back(w(0, t) *
                            x_(shape_.stride * i + t / size, shape_.stride * j + t % size));
          if (b) terms.push_back((*b)());
          return recorded(recorded_value("map_z1", i * width + j, f), sum_of(terms));
        });
    band.push_back({.content = z, .sign = "=", .lane = "z"});
    sheet.steps.push_back(
        {tr("Filter {0} slides", f + 1),
         tr("Lay the filter on the picture, multiply the numbers that meet, and add them up with "
            "any bias. Then move it on by the stride, {0:pixel|pixels}. The results form a "
            "feature map.",
            shape_.stride),
         {z},
         {eq("convolution")}});
    draw_pooling(f, draw_activation(f, z, band), band);
  }

  GridRef draw_activation(size_t f, GridRef z, Band& band) {
    const Activation phi = filters_.activation;
    if (phi == Activation::identity) return z;
    const GridRef a = activation_.grids.emplace_back(add_square(
        fmt::format("a{}", f + 1), "a" + subscript(f + 1), shape_.height(), shape_.width(),
        Tint::green, [&](size_t i, size_t j) {
          return recorded(recorded_value("map_a1", i * shape_.width() + j, f),
                          activation_formula(phi, z(i, j), sheet.evaluate(z(i, j)).value));
        }));
    band.push_back({.content = a, .sign = words_for(phi).name, .lane = "a"});
    return a;
  }

  void draw_pooling(size_t f, GridRef a, Band& band) {
    const size_t pool = shape_.pool;
    if (pool == 1) return;
    const ImageShape pooled = shape_.pooled(filters_.outputs);
    const GridRef m = pooling_.grids.emplace_back(add_square(
        fmt::format("pooled{}", f + 1), "m" + subscript(f + 1), pooled.height, pooled.width,
        Tint::green, [&](size_t i, size_t j) {
          std::vector<Formula> window;
          for (size_t k = 0; k < pool * pool; ++k)
            window.push_back(a(pool * i + k / pool, pool * j + k % pool));
          return recorded(recorded_value("a1", i * pooled.width + j, f), {Op::max, window});
        }));
    band.push_back({.content = m, .sign = "max", .lane = "pooled"});
  }

  const NetworkRun& run_;
  ConvolutionShape shape_;
  Dense filters_;
  GridRef x_;
  std::vector<Band> bands_{1};
  Step givens_{tr("The picture and the filters"),
               tr("Each number of x is a pixel, shaded by its value. A filter w is a small square "
                  "of weights.")};
  Step activation_{words_for(filters_.activation).name,
                   words_for(filters_.activation).caption,
                   {},
                   {words_for(filters_.activation).formula}};
  Step pooling_{
      tr("Max-pooling"),
      tr("Max-pooling keeps only the largest value of each {0} × {0} window.", shape_.pool),
      {},
      {eq("max_pooling")}};
};

}  // namespace

Worksheet sliding_window_sheet(const Source& source, const NetworkRun& run) {
  const auto* convolution = run.network.layers()[0].as<Convolution>();
  const auto is_small = [&] {
    const ConvolutionShape& shape = convolution->shape;
    return shape.image.channels == 1 && convolution->filters.outputs <= most_sliding_filters &&
           std::max(shape.image.height, shape.image.width) + 2 * shape.padding <=
               longest_sliding_side;
  };
  if (convolution == nullptr || !is_small() || run.rule || run.rows.size() > 1 ||
      prepares_inputs(source)) {
    throw Error(
        tr("a sliding window needs a first layer of at most {0} filters, one picture of "
           "one channel and at most {1} × {1} pixels, and no label",
           most_sliding_filters, longest_sliding_side));
  }
  return checked(SlidingWindow(run, *convolution).sheet);
}

}  // namespace workings
