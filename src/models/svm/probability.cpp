#include "models/svm/probability.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace workings {

PlattSigmoid fit_sigmoid(std::span<const double> scores, std::span<const double> labels,
                         std::span<const double> weights) {
  const auto positives =
      static_cast<double>(std::ranges::count_if(labels, [](double y) { return y > 0; }));
  const double negatives = static_cast<double>(labels.size()) - positives;
  // Platt's smoothed targets keep the sigmoid from becoming a step on separable data.
  const auto target = [&](size_t r) {
    return labels[r] > 0 ? (positives + 1) / (positives + 2) : 1 / (negatives + 2);
  };
  const auto loss_of = [&](PlattSigmoid sigmoid) {
    double loss = 0;
    for (size_t r = 0; r < scores.size(); ++r) {
      const double z = sigmoid.a * scores[r] + sigmoid.b;
      loss += weights[r] *
              ((target(r) - 1) * z + std::max(z, 0.0) + std::log1p(std::exp(-std::abs(z))));
    }
    return loss;
  };

  PlattSigmoid sigmoid{0, std::log((negatives + 1) / (positives + 1))};
  for (int iteration = 0; iteration < 100; ++iteration) {
    double h_aa = 1e-12;
    double h_bb = 1e-12;
    double h_ab = 0;
    double g_a = 0;
    double g_b = 0;
    for (size_t r = 0; r < scores.size(); ++r) {
      const double p = sigmoid(scores[r]);
      const double curvature = weights[r] * p * (1 - p);
      const double error = weights[r] * (target(r) - p);
      h_aa += scores[r] * scores[r] * curvature;
      h_ab += scores[r] * curvature;
      h_bb += curvature;
      g_a += scores[r] * error;
      g_b += error;
    }
    if (std::max(std::abs(g_a), std::abs(g_b)) < 1e-5) break;
    const double determinant = h_aa * h_bb - h_ab * h_ab;
    const PlattSigmoid direction{(h_ab * g_b - h_bb * g_a) / determinant,
                                 (h_ab * g_a - h_aa * g_b) / determinant};
    const auto moved = [&](double length) {
      return PlattSigmoid{sigmoid.a + length * direction.a, sigmoid.b + length * direction.b};
    };
    const double loss = loss_of(sigmoid);
    double length = 1;
    while (!(loss_of(moved(length)) <
             loss + 1e-4 * length * (g_a * direction.a + g_b * direction.b))) {
      if ((length /= 2) < 1e-10) return sigmoid;
    }
    sigmoid = moved(length);
  }
  return sigmoid;
}

// Minimizes pᵀQp subject to Σp = 1, where Qᵢᵢ = Σⱼ rⱼᵢ² and Qᵢⱼ = −rⱼᵢ rᵢⱼ.
std::vector<double> pairwise_coupling(std::span<const double> pairwise, size_t class_count) {
  std::vector<std::vector<double>> q(class_count, std::vector<double>(class_count));
  for (size_t d = 0; const ClassPair pair : one_vs_one_pairs(class_count)) {
    const double r =
        std::clamp(pairwise[d++], min_pairwise_probability, 1 - min_pairwise_probability);
    if (class_count == 2) return {r, 1 - r};
    q[pair.first][pair.first] += (1 - r) * (1 - r);
    q[pair.second][pair.second] += r * r;
    q[pair.first][pair.second] = q[pair.second][pair.first] = -r * (1 - r);
  }
  std::vector<double> p(class_count, 1 / static_cast<double>(class_count));
  const auto qp = [&](size_t s) {
    return std::inner_product(p.begin(), p.end(), q[s].begin(), 0.0);
  };
  for (size_t iteration = 0; iteration < max_coupling_steps(class_count); ++iteration) {
    double pqp = 0;
    double error = 0;
    for (size_t s = 0; s < class_count; ++s) pqp += p[s] * qp(s);
    for (size_t s = 0; s < class_count; ++s) error = std::max(error, std::abs(qp(s) - pqp));
    if (error < coupling_tolerance(class_count)) break;
    for (size_t s = 0; s < class_count; ++s) {
      const double own = qp(s);
      const double change = (pqp - own) / q[s][s];
      pqp = (pqp + change * (change * q[s][s] + 2 * own)) / ((1 + change) * (1 + change));
      p[s] += change;
      for (double& probability : p) probability /= 1 + change;
    }
  }
  return p;
}

double fit_laplace(std::span<const double> errors) {
  const auto mean_up_to = [&](double limit) {
    double sum = 0;
    double count = 0;
    for (const double error : errors) {
      if (std::abs(error) > limit) continue;
      sum += std::abs(error);
      ++count;
    }
    return sum / count;
  };
  // Errors beyond five standard deviations (each √2 σ) are outliers.
  return mean_up_to(5 * std::numbers::sqrt2 * mean_up_to(HUGE_VAL));
}

std::vector<double> fit_density_marks(std::vector<double> decisions) {
  constexpr size_t half = density_mark_count / 2;
  std::ranges::sort(decisions);
  const size_t outliers = std::ranges::lower_bound(decisions, 0.0) - decisions.begin();
  const size_t inliers = decisions.size() - outliers;
  if (std::min(outliers, inliers) < half) return {};
  // The decision value that stands for a probability of i / 10.
  const auto quantile = [&](size_t i) {
    if (i == half) return 0.0;
    return decisions[i < half ? i * outliers / half : outliers - 1 + (i - half) * inliers / half];
  };
  std::vector<double> marks(density_mark_count);
  for (size_t i = 0; i < marks.size(); ++i) marks[i] = (quantile(i) + quantile(i + 1)) / 2;
  return marks;
}

double inlier_probability(std::span<const double> marks, double decision) {
  const auto passed = std::ranges::count_if(marks, [&](double mark) { return mark <= decision; });
  return std::clamp(static_cast<double>(passed) / density_mark_count, 0.001, 0.999);
}

}  // namespace workings
