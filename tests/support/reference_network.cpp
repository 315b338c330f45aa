#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.h"

namespace workings::test {
namespace {

using Values = std::vector<double>;

// De Boor's definition, on knots at the whole numbers from 0. `piece` is the interval whose
// polynomial is meant.
double b_spline(size_t first, size_t order, size_t piece, double t) {
  if (piece < first || piece > first + order) return 0;
  if (order == 0) return 1;
  const double rise = (t - static_cast<double>(first)) / static_cast<double>(order);
  const double fall = (static_cast<double>(first + order + 1) - t) / static_cast<double>(order);
  return rise * b_spline(first, order - 1, piece, t) +
         fall * b_spline(first + 1, order - 1, piece, t);
}

// Beyond the grid, along the tangent at its end.
double spline_at(SplineShape shape, size_t spline, double position) {
  const double inside = std::clamp(position, 0.0, static_cast<double>(shape.intervals));
  const size_t piece = shape.order + std::min(static_cast<size_t>(inside), shape.intervals - 1);
  const double t = inside + static_cast<double>(shape.order);
  const double slope =
      b_spline(spline, shape.order - 1, piece, t) - b_spline(spline + 1, shape.order - 1, piece, t);
  return b_spline(spline, shape.order, piece, t) + slope * (position - inside);
}

class Reference {
 public:
  Reference(const Values& parameters, const Recorder* training)
      : parameters_(parameters.data()), training_(training) {}

  std::vector<Values> run(const Network& network, ConstView x) {
    std::vector<Values> rows;
    for (size_t r = 0; r < x.rows; ++r) rows.emplace_back(x.row(r), x.row(r) + x.cols);
    for (size_t l = 0; l < network.layers().size(); ++l)
      rows = through(network.layers()[l], std::to_string(l + 1), rows);
    return rows;
  }

  double balance_loss() const { return balance_loss_; }

 private:
  std::vector<Values> through(const Layer& layer, const std::string& number,
                              const std::vector<Values>& x) {
    std::vector<Values> a(x.size());
    for (size_t r = 0; r < x.size(); ++r)
      a[r] = std::visit([&](const auto& core) { return apply(core, x[r]); }, layer.core);
    if (const auto* mixture = layer.as<Mixture>(); mixture != nullptr && training_ != nullptr)
      add_balance_loss(*mixture, x);
    for (size_t j = 0; j < layer.outputs(); ++j) {
      if (layer.norm) normalise(*layer.norm, j, a);
      for (size_t r = 0; r < x.size(); ++r) {
        if (layer.dropout > 0 && training_ != nullptr)
          a[r][j] *= (*training_)["slope" + number + "d"](r, j) == 0 ? 0 : 1 / (1 - layer.dropout);
        if (layer.skip != 0) a[r][j] = x[r][j] + layer.skip * a[r][j];
      }
    }
    return a;
  }

  Values apply(const Dense& dense, const Values& x) const {
    Values a(dense.outputs);
    for (size_t j = 0; j < a.size(); ++j) {
      double z = dense.has_bias ? dense.bias(parameters_)[j] : 0;
      for (size_t i = 0; i < x.size(); ++i) z += dense.weights(parameters_)(i, j) * x[i];
      a[j] = activate(dense.activation, z);
    }
    return a;
  }

  static Values patch_at(const Sweep& sweep, const Values& x, size_t top, size_t left) {
    const auto [height, width, channels] = sweep.image;
    Values patch;
    for (size_t cell = 0; cell < sweep.size * sweep.size; ++cell) {
      // In the padding before the image, these wrap around to large numbers.
      const size_t line = top + cell / sweep.size - sweep.padding;
      const size_t col = left + cell % sweep.size - sweep.padding;
      for (size_t c = 0; c < channels; ++c)
        patch.push_back(line < height && col < width ? x[(line * width + col) * channels + c] : 0);
    }
    return patch;
  }

  Values apply(const Convolution& convolution, const Values& x) const {
    const auto [height, width, filters] = convolution.result();
    const size_t pool = convolution.sweep.pool;
    Values a(height * width * filters, -HUGE_VAL);
    for (size_t line = 0; line < height * pool; ++line) {
      for (size_t col = 0; col < width * pool; ++col) {
        const Values here = apply(convolution.filters, patch_at(convolution.sweep, x, line, col));
        double* best = &a[(line / pool * width + col / pool) * filters];
        for (size_t f = 0; f < filters; ++f) best[f] = std::max(best[f], here[f]);
      }
    }
    return a;
  }

  Values apply(const Kan& kan, const Values& x) const {
    const auto ends = kan.ends.weights(parameters_);
    Values terms;
    for (size_t i = 0; i < x.size(); ++i) {
      const double position = (x[i] - ends(0, i)) / (ends(1, i) - ends(0, i)) *
                              static_cast<double>(kan.shape.intervals);
      for (size_t k = 0; k < kan.shape.splines(); ++k)
        terms.push_back(spline_at(kan.shape, k, position));
      terms.push_back(activate(Activation::swish, x[i]));
    }
    return apply(kan.edges, terms);
  }

  std::vector<size_t> awake_for(const Mixture& mixture, const Values& x) const {
    const Values scores = apply(mixture.gate, x);
    std::vector<size_t> experts(scores.size());
    std::iota(experts.begin(), experts.end(), 0);
    std::sort(experts.begin(), experts.end(), [&](size_t a, size_t b) {
      return std::pair(-scores[a], a) < std::pair(-scores[b], b);
    });
    experts.resize(mixture.top_k);
    return experts;
  }

  Values apply(const Mixture& mixture, const Values& x) const {
    const Values chances = softmax_of(apply(mixture.gate, x));
    Values a(mixture.experts[0].back().outputs);
    for (const size_t e : awake_for(mixture, x)) {
      Values own = x;
      for (const Dense& dense : mixture.experts[e]) own = apply(dense, own);
      for (size_t j = 0; j < a.size(); ++j) a[j] += chances[e] * own[j];
    }
    return a;
  }

  void add_balance_loss(const Mixture& mixture, const std::vector<Values>& x) {
    Values loads(mixture.experts.size());
    const double even_share =
        static_cast<double>(x.size() * mixture.top_k) / static_cast<double>(loads.size());
    for (const Values& row : x) {
      for (const size_t e : awake_for(mixture, row)) loads[e] += 1 / even_share;
    }
    for (const Values& row : x) {
      const Values z = apply(mixture.gate, row);
      for (size_t e = 0; e < z.size(); ++e)
        balance_loss_ += mixture.balance * (loads[e] - 1) * z[e] / static_cast<double>(x.size());
    }
  }

  void normalise(const BatchNorm& norm, size_t j, std::vector<Values>& rows) const {
    double mean = norm.running.weights(parameters_)(0, j);
    double variance = norm.running.weights(parameters_)(1, j);
    if (training_ != nullptr && rows.size() > 1) {
      const auto count = static_cast<double>(rows.size());
      mean = variance = 0;
      for (const Values& row : rows) mean += row[j] / count;
      for (const Values& row : rows) variance += std::pow(row[j] - mean, 2) / count;
    }
    const double gamma = norm.scale.weights(parameters_)(0, j);
    for (Values& row : rows) {
      row[j] =
          activate(norm.scale.activation, gamma * (row[j] - mean) / std::sqrt(variance + 1e-5) +
                                              norm.scale.bias(parameters_)[j]);
    }
  }

  const double* parameters_;
  const Recorder* training_;
  double balance_loss_ = 0;
};

double row_loss(Loss loss, Task task, Values scores, double target) {
  if (loss == Loss::cross_entropy)
    return -std::log(softmax_of(scores)[static_cast<size_t>(target)]);
  if (task == Task::regression) return std::pow(scores[0] - target, 2) / 2;
  scores[static_cast<size_t>(target)] -= 1;
  return std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0) / 2;
}

}  // namespace

Values scores_of(const Network& network, const Values& parameters, const float* input) {
  return Reference(parameters, nullptr).run(network, {input, 1, network.inputs()})[0];
}

double mean_loss_of(const Network& network, const Values& parameters, const Examples& examples,
                    const Recorder* training) {
  Reference reference(parameters, training);
  const auto scores = reference.run(network, std::get<Matrix>(examples.features).view());
  double total = 0;
  for (size_t r = 0; r < scores.size(); ++r) {
    total += row_loss(network.loss(), examples.task, scores[r], examples.targets[r]) *
             (examples.weights.empty() ? 1 : examples.weights[r]);
  }
  return total / static_cast<double>(scores.size()) + reference.balance_loss();
}

}  // namespace workings::test
