#include "models/linear/perceptron.h"

#include <algorithm>
#include <array>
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

// The unit of one class against the rest. `is_watched` takes the number of its updates so far.
class Unit {
 public:
  Unit(const Examples& examples, const Rows& rows, const RowMath& x,
       std::span<const uint32_t> classes, const PerceptronSettings& settings, size_t unit,
       FunctionRef<bool(size_t)> is_watched)
      : examples_(examples),
        rows_(rows),
        settings_(settings),
        x_(x),
        unit_(unit),
        is_watched_(is_watched),
        classes_(classes),
        positive_(examples.classes > 2 ? unit : 1),
        w_(start()),
        pocket_(w_) {}

  // During an epoch, the weights and the bias are kept in `room`.
  void begin_epoch(std::span<double> room) {
    std::ranges::copy(w_, room.begin());
    current_ = room;
    ++fit_.epochs;
    earlier_updates_ = fit_.updates;
    loss_ = 0;
  }

  // `dot` is that of the row with the weights.
  void visit(Row r, double dot) {
    const double z = dot + current_.back();
    if (!(label(r) * z > 0) || settings_.watch_every_row) update(r, z);
  }

  // Returns whether to go on. The pocket algorithm keeps the weights that misclassify the least
  // weight.
  bool end_epoch() {
    std::ranges::copy(current_, w_.begin());
    if (fit_.updates == earlier_updates_) return false;
    if (const double mistakes = settings_.keep_last ? HUGE_VAL : weight_of_mistakes();
        mistakes < fewest_) {
      fewest_ = mistakes;
      pocket_ = w_;
    }
    const double loss = loss_ / static_cast<double>(x_.size());
    idle_ = loss > lowest_loss_ - settings_.min_improvement ? idle_ + 1 : 0;
    lowest_loss_ = std::min(lowest_loss_, loss);
    return idle_ < settings_.patience || fit_.epochs * x_.size() < min_visits_to_stop;
  }

  UnitFit finish() {
    const bool has_converged =
        fit_.epochs > 0 && fit_.updates == earlier_updates_ && fit_.updates < settings_.max_updates;
    fit_.separated = has_converged || (settings_.keep_last ? weight_of_mistakes() : fewest_) == 0;
    fit_.weights = has_converged || settings_.keep_last ? w_ : pocket_;
    return std::move(fit_);
  }

 private:
  // Looked up, because a branch would be mispredicted.
  double label(size_t r) const {
    static constexpr std::array<double, 2> signs{-1, 1};
    return signs[classes_[r] == positive_ ? 1 : 0];
  }
  double weight(size_t r) const {
    const std::vector<double>& factors = settings_.positive_weights;
    return examples_.weight(rows_[r]) *
           (unit_ < factors.size() && label(r) > 0 ? factors[unit_] : 1);
  }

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

  void update(Row r, double z) {
    if (fit_.updates == settings_.max_updates) return;
    const double y = label(r);
    const double rate = settings_.rate * weight(r);
    const bool is_mistake = !(y * z > 0) && rate != 0;
    const bool watch = (is_mistake || settings_.watch_every_row) && is_watched_(fit_.updates);
    if (watch) {
      const Vector w(current_.begin(), current_.end());
      fit_.watched.push_back({unit_, fit_.epochs, rows_[r], y, z, rate, w, w});
    }
    if (!is_mistake) return;
    loss_ -= y * z;
    x_.add(current_.data(), rate * y, r);
    if (settings_.has_bias) current_.back() += rate * y;
    if (watch) fit_.watched.back().after.assign(current_.begin(), current_.end());
    ++fit_.updates;
  }

  double weight_of_mistakes() const {
    const Vector dots = x_.all_dots(w_.data());
    double sum = 0;
    for (size_t r = 0; r < x_.size(); ++r)
      sum += label(r) * (dots[r] + w_.back()) > 0 ? 0 : weight(r);
    return sum;
  }

  const Examples& examples_;
  const Rows& rows_;
  const PerceptronSettings& settings_;
  const RowMath& x_;
  size_t unit_;
  FunctionRef<bool(size_t)> is_watched_;
  std::span<const uint32_t> classes_;  // of the rows
  size_t positive_;
  Vector w_;  // followed by the bias
  Vector pocket_;
  std::span<double> current_;
  double fewest_ = HUGE_VAL;
  double loss_ = 0;  // the perceptron loss, max(0, −y × score), summed over this epoch
  double lowest_loss_ = HUGE_VAL;
  size_t idle_ = 0;
  size_t earlier_updates_ = 0;
  UnitFit fit_;
};

// Every unit visits the rows in the same order, so several share one shuffle, and one fetch of each
// row. `report` is called after each epoch, and returns false to stop.
void train_together(std::span<Unit> units, const RowMath& x, const PerceptronSettings& settings,
                    FunctionRef<bool(size_t epoch)> report) {
  constexpr size_t ahead = 12;
  const size_t size = x.width() + 1;
  std::vector<Unit*> active;
  for (Unit& unit : units) active.push_back(&unit);
  Vector weights(units.size() * size);
  Vector dots(units.size());
  for (size_t epoch = 1; epoch <= settings.max_epochs && !active.empty(); ++epoch) {
    Rows order = all_rows(x.size());
    if (settings.shuffle) Random(settings.seed, Stream::batches, epoch).shuffle(std::span(order));
    for (size_t u = 0; u < active.size(); ++u) active[u]->begin_epoch({&weights[u * size], size});
    for (size_t i = 0; i < order.size(); ++i) {
      if (i + ahead < order.size()) x.prefetch(order[i + ahead]);
      x.dots(order[i], {weights.data(), active.size(), size}, dots.data());
      for (size_t u = 0; u < active.size(); ++u) active[u]->visit(order[i], dots[u]);
    }
    std::erase_if(active, [](Unit* unit) { return !unit->end_epoch(); });
    if (!active.empty() && !report(epoch)) return;
  }
}

}  // namespace

PerceptronFit fit_perceptron(const Examples& examples, const Rows& rows,
                             const PerceptronSettings& settings, const ProgressListener& listener,
                             Range watched) {
  const RowMath x(examples.features, rows);
  std::vector<uint32_t> classes;
  for (const Row row : rows) classes.push_back(static_cast<uint32_t>(examples.targets[row]));
  std::vector<UnitFit> units(LinearModel::scores_for(examples.classes));
  std::atomic<size_t> begun = 0;
  std::mutex reporting;
  double fraction = 0;
  const auto report = [&](size_t epoch) {
    const std::scoped_lock lock(reporting);
    fraction = std::max(fraction, static_cast<double>(epoch * begun) /
                                      static_cast<double>(settings.max_epochs * units.size()));
    return goes_on(listener, {.fraction = fraction});
  };
  const auto train = [&](Range own, size_t earlier_updates) {
    begun += own.size();
    const auto is_watched = [&](size_t updates) {
      return earlier_updates + updates >= watched.begin && earlier_updates + updates < watched.end;
    };
    std::vector<Unit> group;
    for (size_t unit = own.begin; unit < own.end; ++unit)
      group.emplace_back(examples, rows, x, classes, settings, unit, is_watched);
    train_together(group, x, settings, report);
    std::ranges::transform(group, &units[own.begin], &Unit::finish);
  };
  // The updates are numbered through one class after another, so those must be trained in turn if
  // any is watched.
  if (watched.size() > 0) {
    for (size_t unit = 0, updates = 0; unit < units.size(); updates += units[unit++].updates)
      train({unit, unit + 1}, updates);
  } else {
    const size_t parts = std::min(thread_count(), units.size());
    parallel_for(parts, [&](size_t part) { train(shard_range(units.size(), part, parts), 0); });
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
