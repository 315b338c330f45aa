#include "models/linear/perceptron.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "base/parallel.h"
#include "base/random.h"
#include "models/network/init.h"
#include "models/rows.h"

namespace workings {
namespace {

using Vector = std::vector<double>;

// On a small table the loss can fluctuate for many epochs before the classes are separated, so
// `patience` applies only after this many row visits.
constexpr size_t min_visits_to_stop = 1000;

// What training one unit gives.
struct UnitFit {
  Vector weights;  // followed by the bias
  size_t epochs = 0;
  size_t updates = 0;
  bool separated = true;
  std::vector<PerceptronUpdate> watched;
};

// Trains the unit of one class against the rest. `is_watched` takes the number of its updates so
// far.
class UnitTrainer {
 public:
  UnitTrainer(const Examples& examples, const Rows& rows, const RowMath& x,
              const PerceptronSettings& settings, size_t unit, FunctionRef<bool(size_t)> is_watched)
      : examples_(examples),
        rows_(rows),
        settings_(settings),
        x_(x),
        unit_(unit),
        is_watched_(is_watched) {
    const auto positive = static_cast<double>(examples.classes > 2 ? unit : 1);
    for (const Row row : rows) labels_.push_back(examples.targets[row] == positive ? 1 : -1);
  }

  // `report` is called after each epoch, and returns false to stop.
  UnitFit fit(FunctionRef<bool(size_t epoch)> report) {
    fit_.weights = learn(report);
    return std::move(fit_);
  }

 private:
  double label(size_t r) const { return labels_[r]; }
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
    constexpr size_t ahead = 12;
    for (size_t i = 0; i < order.size(); ++i) {
      if (i + ahead < order.size()) x_.prefetch(order[i + ahead]);
      const Row r = order[i];
      const double y = label(r);
      const double z = score(r, w);
      if (y * z > 0 && !settings_.watch_every_row) continue;
      const double rate = settings_.rate * weight(r);
      const bool is_mistake = !(y * z > 0) && rate != 0;
      const bool watch = (is_mistake || settings_.watch_every_row) && is_watched_(fit_.updates);
      if (watch) fit_.watched.push_back({unit_, epoch, rows_[r], y, z, rate, w, w});
      if (!is_mistake) continue;
      loss -= y * z;
      x_.add(w.data(), rate * y, r);
      w.back() += rate * y;
      if (watch) fit_.watched.back().after = w;
      ++fit_.updates;
    }
    return loss / static_cast<double>(order.size());
  }

  double weight_of_mistakes(const Vector& w) const {
    const Vector dots = x_.all_dots(w.data());
    double sum = 0;
    for (size_t r = 0; r < x_.size(); ++r)
      sum += label(r) * (dots[r] + w.back()) > 0 ? 0 : weight(r);
    return sum;
  }

  // The pocket algorithm keeps the weights that misclassify the least weight.
  Vector learn(FunctionRef<bool(size_t)> report) {
    Vector w = start();
    Vector pocket = w;
    double fewest = HUGE_VAL;
    double lowest_loss = HUGE_VAL;
    for (size_t epoch = 1, idle = 0; epoch <= settings_.max_epochs; ++epoch) {
      fit_.epochs = epoch;
      const size_t before = fit_.updates;
      const double loss = run_epoch(epoch, w);
      if (fit_.updates == before) return w;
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
    fit_.separated = (settings_.keep_last ? weight_of_mistakes(w) : fewest) == 0;
    return settings_.keep_last ? w : pocket;
  }

  const Examples& examples_;
  const Rows& rows_;
  const PerceptronSettings& settings_;
  const RowMath& x_;
  size_t unit_;
  FunctionRef<bool(size_t)> is_watched_;
  std::vector<int8_t> labels_;
  UnitFit fit_;
};

}  // namespace

PerceptronFit fit_perceptron(const Examples& examples, const Rows& rows,
                             const PerceptronSettings& settings, const ProgressListener& listener,
                             Range watched) {
  const RowMath x(examples.features, rows);
  std::vector<UnitFit> units(LinearModel::scores_for(examples.classes));
  std::atomic<size_t> begun = 0;
  std::mutex reporting;
  double fraction = 0;
  const auto train = [&](size_t unit, size_t earlier_updates) {
    ++begun;
    const auto is_watched = [&](size_t updates) {
      return earlier_updates + updates >= watched.begin && earlier_updates + updates < watched.end;
    };
    units[unit] = UnitTrainer(examples, rows, x, settings, unit, is_watched).fit([&](size_t epoch) {
      const std::scoped_lock lock(reporting);
      const double part = static_cast<double>(epoch) / static_cast<double>(settings.max_epochs);
      fraction = std::max(fraction,
                          (static_cast<double>(unit) + part) / static_cast<double>(units.size()));
      // An interrupted run is usable only if every class has begun.
      if (begun == units.size()) return goes_on(listener, {.fraction = fraction});
      if (listener) listener({.fraction = fraction});
      return true;
    });
    return units[unit].updates;
  };
  // The updates are numbered through one class after another, so those must be trained in turn if
  // any is watched.
  if (watched.size() > 0) {
    for (size_t unit = 0, updates = 0; unit < units.size(); ++unit) updates += train(unit, updates);
  } else {
    parallel_queue(units.size(), [&](size_t unit, size_t) { train(unit, 0); });
  }
  Vector parameters;
  for (const UnitFit& unit : units) std::ranges::copy(unit.weights, std::back_inserter(parameters));
  PerceptronFit fit{{LinearKind::perceptron, x.width(), parameters}};
  for (UnitFit& unit : units) {
    fit.epochs = std::max(fit.epochs, unit.epochs);
    fit.updates += unit.updates;
    fit.separated = fit.separated && unit.separated;
    std::ranges::move(unit.watched, std::back_inserter(fit.watched));
  }
  return fit;
}

}  // namespace workings
