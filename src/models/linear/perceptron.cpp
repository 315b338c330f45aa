#include "models/linear/perceptron.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "models/network/init.h"
#include "models/rows.h"

namespace workings {
namespace {

using Vector = std::vector<double>;

// On a small table the loss can fluctuate for many epochs before the classes are separated, so
// `patience` applies only after this many row visits.
constexpr size_t min_visits_to_stop = 1000;

class PerceptronTrainer {
 public:
  PerceptronTrainer(const Examples& examples, const Rows& rows, const PerceptronSettings& settings,
                    Range watched)
      : examples_(examples),
        rows_(rows),
        settings_(settings),
        x_(examples.features, rows),
        watched_(watched) {}

  PerceptronFit fit(const ProgressListener& listener) {
    const size_t units = LinearModel::scores_for(examples_.classes);
    Vector parameters;
    for (unit_ = 0; unit_ < units; ++unit_) {
      positive_ = units == 1 ? 1 : static_cast<double>(unit_);
      const Vector learnt = learn([&](size_t epoch) {
        const double part = static_cast<double>(epoch) / static_cast<double>(settings_.max_epochs);
        const Progress progress{.fraction = (static_cast<double>(unit_) + part) /
                                            static_cast<double>(units)};
        // Classes are trained one at a time, so an interrupted run is usable only in the last one.
        if (unit_ + 1 == units) return goes_on(listener, progress);
        if (listener) listener(progress);
        return true;
      });
      parameters.insert(parameters.end(), learnt.begin(), learnt.end());
    }
    return {{LinearKind::perceptron, x_.width(), parameters}, epochs_, updates_, separated_, seen_};
  }

 private:
  double label(size_t r) const { return examples_.targets[rows_[r]] == positive_ ? 1 : -1; }
  double weight(size_t r) const {
    const std::vector<double>& factors = settings_.positive_weights;
    return examples_.weight(rows_[r]) *
           (unit_ < factors.size() && label(r) > 0 ? factors[unit_] : 1);
  }
  double score(size_t r, const Vector& w) const { return x_.dot(r, w.data()) + w.back(); }

  Vector start() const {
    Vector w(x_.width() + 1);
    if (settings_.start != nullptr) {
      std::ranges::copy(settings_.start->weights(unit_), w.begin());
      w.back() = settings_.start->bias(unit_);
      return w;
    }
    Random random(settings_.seed, Stream::weights, unit_);
    for (size_t k = 0; k < x_.width() && settings_.init != Init::automatic; ++k) {
      w[k] = draw_weight(settings_.init, {x_.width(), 1}, random);
    }
    return w;
  }

  // Returns the mean perceptron loss, max(0, −y × score).
  double run_epoch(size_t epoch, Vector& w) {
    double loss = 0;
    Rows order = all_rows(x_.size());
    if (settings_.shuffle) Random(settings_.seed, Stream::batches, epoch).shuffle(std::span(order));
    for (const Row r : order) {
      const double y = label(r);
      const double z = score(r, w);
      const double rate = settings_.rate * weight(r);
      const bool is_mistake = !(y * z > 0) && rate != 0;
      const bool watch = (is_mistake || settings_.watch_every_row) && updates_ >= watched_.begin &&
                         updates_ < watched_.end;
      if (watch) seen_.push_back({unit_, epoch, rows_[r], y, z, rate, w, w});
      if (!is_mistake) continue;
      loss -= y * z;
      x_.add(w.data(), rate * y, r);
      w.back() += rate * y;
      if (watch) seen_.back().after = w;
      ++updates_;
    }
    return loss / static_cast<double>(order.size());
  }

  double weight_of_mistakes(const Vector& w) const {
    double sum = 0;
    for (size_t r = 0; r < x_.size(); ++r) sum += label(r) * score(r, w) > 0 ? 0 : weight(r);
    return sum;
  }

  // Trains one class. The pocket algorithm keeps the weights that misclassify the least weight.
  template <class Report>
  Vector learn(const Report& report) {
    Vector w = start();
    Vector pocket = w;
    double fewest = HUGE_VAL;
    double lowest_loss = HUGE_VAL;
    for (size_t epoch = 1, idle = 0; epoch <= settings_.max_epochs; ++epoch) {
      epochs_ = std::max(epochs_, epoch);
      const size_t before = updates_;
      const double loss = run_epoch(epoch, w);
      if (updates_ == before) return w;
      if (const double mistakes = settings_.keep_last ? HUGE_VAL : weight_of_mistakes(w);
          mistakes < fewest) {
        fewest = mistakes;
        pocket = w;
      }
      if (!report(epoch)) break;
      idle = loss > lowest_loss - settings_.min_improvement ? idle + 1 : 0;
      lowest_loss = std::min(lowest_loss, loss);
      if (idle >= settings_.patience && epoch * x_.size() >= min_visits_to_stop) break;
    }
    separated_ = separated_ && (settings_.keep_last ? weight_of_mistakes(w) : fewest) == 0;
    return settings_.keep_last ? w : pocket;
  }

  const Examples& examples_;
  const Rows& rows_;
  const PerceptronSettings& settings_;
  RowMath x_;
  Range watched_;
  size_t unit_ = 0;
  double positive_ = 1;

  size_t epochs_ = 0;
  size_t updates_ = 0;
  bool separated_ = true;
  std::vector<PerceptronUpdate> seen_;
};

}  // namespace

PerceptronFit fit_perceptron(const Examples& examples, const Rows& rows,
                             const PerceptronSettings& settings, const ProgressListener& listener,
                             Range watched) {
  return PerceptronTrainer(examples, rows, settings, watched).fit(listener);
}

}  // namespace workings
