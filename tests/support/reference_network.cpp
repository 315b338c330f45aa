#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/reference.h"

namespace workings::test {
namespace {

using Values = std::vector<double>;
using Batch = std::vector<Values>;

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
  const double derivative =
      b_spline(spline, shape.order - 1, piece, t) - b_spline(spline + 1, shape.order - 1, piece, t);
  return b_spline(spline, shape.order, piece, t) + derivative * (position - inside);
}

class Reference {
 public:
  Reference(const Values& parameters, const Recorder* training)
      : parameters_(parameters.data()), training_(training) {}

  Batch run(const Network& network, ConstView x) {
    Batch rows;
    for (size_t r = 0; r < x.rows; ++r) rows.emplace_back(x.row(r), x.row(r) + x.cols);
    batch_rows_ = rows.size();
    return through(network.layers(), "", rows);
  }

  double balance_loss() const { return balance_loss_; }

 private:
  // The names only serve to find the recorded dropout masks.
  Batch through(const std::vector<Layer>& layers, const std::string& prefix, Batch x) {
    for (size_t l = 0; l < layers.size(); ++l)
      x = through(layers[l], prefix + std::to_string(l + 1), x);
    return x;
  }

  Batch through(const Layer& layer, const std::string& name, const Batch& x) {
    Batch a = through_core(layer, name, x);
    for (size_t j = 0; j < layer.outputs(); ++j) {
      if (layer.norm) normalise(*layer.norm, j, a);
      for (size_t r = 0; r < x.size() && layer.dropout > 0 && training_ != nullptr; ++r)
        a[r][j] *= (*training_)["derivative" + name + "d"](r, j) == 0 ? 0 : 1 / (1 - layer.dropout);
    }
    return a;
  }

  Batch through_core(const Layer& layer, const std::string& name, const Batch& x) {
    if (const auto* mixture = layer.as<Mixture>()) return through(*mixture, name, x);
    if (const auto* transformer = layer.as<Transformer>()) return through(*transformer, x);
    if (const auto* norm = layer.as<LayerNorm>()) return through(*norm, x);
    if (const auto* residual = layer.as<Residual>()) {
      Batch a = layer.skip() != 0 ? through(residual->branch[0], name, x)
                                  : through(residual->branch, name + "r", x);
      for (size_t r = 0; r < x.size(); ++r) {
        for (size_t j = 0; j < x[r].size(); ++j) a[r][j] = x[r][j] + residual->scale * a[r][j];
      }
      return a;
    }
    Batch a;
    for (const Values& row : x) {
      a.push_back(layer.as<Kan>() != nullptr     ? apply(*layer.as<Kan>(), row)
                  : layer.as<Dense>() != nullptr ? apply(*layer.as<Dense>(), row)
                                                 : apply(*layer.as<Convolution>(), row));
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

  static Values patch_at(const ConvolutionShape& shape, const Values& x, size_t top, size_t left) {
    const auto [height, width, channels] = shape.image;
    Values patch;
    for (size_t cell = 0; cell < shape.size * shape.size; ++cell) {
      // In the padding before the image, these wrap around to large numbers.
      const size_t line = top * shape.stride + cell / shape.size - shape.padding;
      const size_t col = left * shape.stride + cell % shape.size - shape.padding;
      for (size_t c = 0; c < channels; ++c)
        patch.push_back(line < height && col < width ? x[(line * width + col) * channels + c] : 0);
    }
    return patch;
  }

  Values apply(const Convolution& convolution, const Values& x) const {
    const auto [height, width, filters] = convolution.result();
    const size_t pool = convolution.shape.pool;
    Values a(height * width * filters, -HUGE_VAL);
    for (size_t line = 0; line < height * pool; ++line) {
      for (size_t col = 0; col < width * pool; ++col) {
        const Values here = apply(convolution.filters, patch_at(convolution.shape, x, line, col));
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

  std::vector<size_t> top_k_of(const Mixture& mixture, const Values& x) const {
    const Values scores = apply(mixture.gate, x);
    std::vector<size_t> experts(scores.size());
    std::iota(experts.begin(), experts.end(), 0);
    std::sort(experts.begin(), experts.end(), [&](size_t a, size_t b) {
      return std::pair(-scores[a], a) < std::pair(-scores[b], b);
    });
    experts.resize(mixture.top_k);
    return experts;
  }

  Batch through(const Mixture& mixture, const std::string& name, const Batch& x) {
    if (training_ != nullptr) add_balance_loss(mixture, x);
    Batch a(x.size(), Values(mixture.experts[0].back().outputs()));
    for (size_t e = 0; e < mixture.experts.size(); ++e) {
      std::vector<size_t> rows;
      Batch own;
      for (size_t r = 0; r < x.size(); ++r) {
        if (std::ranges::count(top_k_of(mixture, x[r]), e) == 0) continue;
        rows.push_back(r);
        own.push_back(x[r]);
      }
      own = through(mixture.experts[e], name + "e" + std::to_string(e + 1) + "_", own);
      for (size_t i = 0; i < rows.size(); ++i) {
        const double p = softmax_of(apply(mixture.gate, x[rows[i]]))[e];
        for (size_t j = 0; j < own[i].size(); ++j) a[rows[i]][j] += p * own[i][j];
      }
    }
    return a;
  }

  Batch through(const LayerNorm& norm, Batch x) const {
    for (Values& row : x) {
      const auto count = static_cast<double>(row.size());
      const double mean = std::reduce(row.begin(), row.end()) / count;
      double variance = 0;
      for (const double value : row) variance += std::pow(value - mean, 2) / count;
      for (size_t j = 0; j < row.size(); ++j) {
        row[j] =
            norm.scale.weights(parameters_)(0, j) * (row[j] - mean) / std::sqrt(variance + 1e-5) +
            norm.scale.bias(parameters_)[j];
      }
    }
    return x;
  }

  Batch tokens_of(const Tokenizer& tokenizer, const Values& x) const {
    const auto positions = tokenizer.positions.weights(parameters_);
    Batch tokens;
    for (size_t t = 0, first = 0; t < positions.rows; ++t) {
      Values inputs(tokenizer.embeddings.inputs);
      if (!tokenizer.patches) {
        for (size_t k = 0; k < tokenizer.columns[t]; ++k, ++first) inputs[first] = x[first];
      } else if (const auto [image, size] = *tokenizer.patches; t + 1 < positions.rows) {
        const size_t across = (image.width + size - 1) / size;
        inputs =
            patch_at({.image = image, .size = size, .stride = size}, x, t / across, t % across);
      }
      Values& token = tokens.emplace_back(apply(tokenizer.embeddings, inputs));
      for (size_t j = 0; j < token.size(); ++j) token[j] += positions(t, j);
    }
    return tokens;
  }

  // For the token `t` of one sample.
  Values attend(const Transformer& transformer, const TransformerBlock& block,
                std::span<const Values> tokens, size_t t) const {
    const Values query = apply(block.query, tokens[t]);
    const size_t d = query.size() / transformer.heads;
    Batch keys;
    Batch values;
    for (const Values& token : transformer.causal ? tokens.first(t + 1) : tokens) {
      keys.push_back(apply(block.key, token));
      values.push_back(apply(block.value, token));
    }
    Values context(query.size());
    for (size_t first = 0; first < query.size(); first += d) {
      Values scores;
      for (const Values& key : keys)
        scores.push_back(std::inner_product(&key[first], &key[first] + d, &query[first], 0.0) /
                         std::sqrt(d));
      const Values weights = softmax_of(scores);
      for (size_t k = 0; k < values.size(); ++k) {
        for (size_t c = first; c < first + d; ++c) context[c] += weights[k] * values[k][c];
      }
    }
    return apply(block.output, context);
  }

  Batch through(const Transformer& transformer, const Batch& samples) {
    const size_t count = transformer.tokenizer.tokens();
    const auto add = [](Values& to, const Values& more) {
      std::ranges::transform(to, more, to.begin(), std::plus());
    };
    Batch x;
    for (const Values& sample : samples)
      std::ranges::copy(tokens_of(transformer.tokenizer, sample), std::back_inserter(x));
    for (size_t b = 0; const TransformerBlock& block : transformer.blocks) {
      const bool is_last = ++b == transformer.blocks.size();
      const Batch u = block.norm ? through(*block.norm, x) : x;
      Batch next;
      for (size_t r = 0; r < x.size(); ++r) {
        if (is_last && r % count != count - 1) continue;
        add(next.emplace_back(x[r]),
            attend(transformer, block, std::span(u).subspan(r / count * count, count), r % count));
      }
      x = next;
      if (block.feed_forward.empty()) continue;
      batch_rows_ = x.size();  // a load-balancing loss is a mean over these tokens
      const Batch changes = through(block.feed_forward, std::to_string(b) + "b", x);
      for (size_t r = 0; r < x.size(); ++r) add(x[r], changes[r]);
    }
    return x;
  }

  void add_balance_loss(const Mixture& mixture, const Batch& x) {
    Values loads(mixture.experts.size());
    const double even_share =
        static_cast<double>(x.size() * mixture.top_k) / static_cast<double>(loads.size());
    for (const Values& row : x) {
      for (const size_t e : top_k_of(mixture, row)) loads[e] += 1 / even_share;
    }
    for (const Values& row : x) {
      const Values z = apply(mixture.gate, row);
      for (size_t e = 0; e < z.size(); ++e)
        balance_loss_ += mixture.balance * (loads[e] - 1) * z[e] / static_cast<double>(batch_rows_);
    }
  }

  void normalise(const BatchNorm& norm, size_t j, Batch& rows) const {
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
  size_t batch_rows_ = 0;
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
    total += row_loss(network.loss().kind, examples.task, scores[r], examples.targets[r]) *
             (examples.weights.empty() ? 1 : examples.weights[r]);
  }
  return total / static_cast<double>(scores.size()) + reference.balance_loss();
}

}  // namespace workings::test
