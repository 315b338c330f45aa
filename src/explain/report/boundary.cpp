#include <map>

#include "base/strings.h"
#include "explain/report/chapters.h"
#include "pipeline/study/plane.h"
#include "pipeline/study/probe.h"
#include "sheet/chart.h"

namespace workings {
namespace {

constexpr size_t max_rows = 500;
constexpr size_t max_frames = 12;
constexpr size_t picture_width = 96;
constexpr size_t picture_height = 68;
constexpr size_t max_in_legend = 10;
constexpr double min_agreement = 0.9;
constexpr size_t min_named_pixels = 80;
// Values are coloured in four bands, from cold to hot.
constexpr std::array<size_t, 4> band_colours{1, 3, 2, 4};

class BoundaryDrawing {
 public:
  BoundaryDrawing(const Study& study, const Source& source)
      : study_(study),
        source_(source),
        target_(source.schema.target),
        rows_(spaced_rows(study.set.rows.train, max_rows)),
        cells_(without_embeddings(source.schema,
                                  copy_for_probing(study.set.examples.features, rows_))),
        answers_(ask(study.pipeline.model, cells_).values),
        band_ends_(find_bands()),
        plane_(source.schema, cells_, groups_of(answers_)),
        grid_{cells_.levels} {
    const bool labelled =
        target_.task != Task::clustering && !study.options.traits().inputs.one_class;
    for (size_t r = 0; r < rows_.size(); ++r) {
      truths_.push_back(labelled ? study.set.truth[rows_[r]] : answers_[r]);
      points_.push_back(plane_.project(cells_.row(r)));
      // One input leaves the height free: for the value, or to spread the rows out.
      if (is_line()) points_[r][1] = is_curve() ? truths_[r] : Random(r, Stream::sample).uniform();
    }
    draw_rows();
    for (size_t line = 0; line < (is_line() ? 1 : picture_height); ++line) {
      for (size_t column = 0; column < picture_width; ++column)
        plane_.lift({x_of(column), y_of(line)}, grid_);
    }
  }

  Plot frame(const Model& model, Text title) const {
    Plot plot = plot_;
    plot.title = std::move(title);
    const Predictions answers = ask(model, grid_);
    if (is_curve()) {
      // The curve breaks off where it leaves the plot.
      Series piece{Mark::line, {}, 2, tr("predicted")};
      for (size_t c = 0; c <= picture_width; ++c) {
        if (c < picture_width && answers.values[c] >= plot.y.low &&
            answers.values[c] <= plot.y.high)
          add_point(piece, x_of(c), answers.values[c]);
        else if (!piece.points.empty())
          plot.series.push_back(std::exchange(piece, {Mark::line, {}, 2}));
      }
      return plot;
    }
    if (band_ends_.empty()) plot.annotations = name_regions(answers.values);
    plot.picture.resize(grid_.rows() / picture_width);
    plot.picture_colours.resize(plot.picture.size());
    for (size_t i = 0; i < grid_.rows(); ++i) {
      plot.picture[i / picture_width].push_back(
          static_cast<uint8_t>(25 + 75 * confidence(answers, i)));
      plot.picture_colours[i / picture_width].push_back(
          static_cast<uint8_t>(colour_of(group_of(answers.values[i]))));
    }
    return plot;
  }

  // For two classes in a plane: the decision boundary as a line, and an SVM's margins as dashes.
  std::vector<Series> boundary_lines() const {
    if (is_line() || target_.classes.size() != 2) return {};
    const Predictions answers = ask(study_.pipeline.model, grid_);
    std::vector<double> heights;
    for (size_t i = 0; i < grid_.rows(); ++i)
      heights.push_back(answers.probabilities.cols() > 0 ? answers.probabilities(i, 1) - 0.5
                                                         : answers.scores(i, 0));
    std::vector<Series> lines = contour_lines(plot_, heights, picture_width, 0, {Mark::line});
    for (const double level : has_margin_ ? std::vector{-1.0, 1.0} : std::vector<double>{})
      std::ranges::copy(contour_lines(plot_, heights, picture_width, level, {Mark::dashes}),
                        std::back_inserter(lines));
    return lines;
  }

  Plot dots_alone() const { return plot_; }

  // Of the dots that the whole model gives one answer, the fraction that lie in that answer's
  // region. This is the lowest such fraction among the answers.
  double agreement() const {
    if (!plane_.is_principal()) return 1;
    RawFeatures flattened{cells_.levels};
    for (const Plane::Point& point : points_) plane_.lift(point, flattened);
    const std::vector<double> on_plane = ask(study_.pipeline.model, flattened).values;
    std::map<size_t, Moments> by_answer;
    for (size_t r = 0; r < rows_.size(); ++r)
      by_answer[group_of(answers_[r])].add(group_of(on_plane[r]) == group_of(answers_[r]) ? 1 : 0);
    if (by_answer.size() == 1) return 0;  // there is then no boundary among the dots
    double lowest = 1;
    for (const auto& [answer, same] : by_answer) lowest = std::min(lowest, same.mean());
    return lowest;
  }

  Text caption() const {
    if (is_curve()) return tr("The line is the model's answer, and the dots are training rows.");
    Text caption = tr("The background is the model's answer, and the dots are training rows.");
    if (!plane_.is_principal()) return caption;
    return tr(
        "{0} This is a slice through many dimensions, along the two directions that best separate "
        "the answers. It holds {1} of the variance. For each answer, at least {2} of its dots lie "
        "in its region.",
        caption, percent(plane_.explained(), 0),
        percent(std::min(99.0, std::floor(100 * agreement())) / 100, 0));
  }

 private:
  bool is_line() const { return cells_.cols() == 1 && !plane_.is_principal(); }
  bool is_curve() const { return is_line() && target_.task == Task::regression; }
  double x_of(size_t column) const {
    return std::lerp(plot_.x.low, plot_.x.high,
                     (static_cast<double>(column) + 0.5) / picture_width);
  }
  double y_of(size_t line) const {
    return std::lerp(plot_.y.high, plot_.y.low, (static_cast<double>(line) + 0.5) / picture_height);
  }
  Predictions ask(const Model& model, const RawFeatures& cells) const {
    return probe(study_.pipeline, model, with_embeddings(source_.schema, cells));
  }

  // Empty unless it is a regression.
  std::vector<double> find_bands() const {
    if (target_.task != Task::regression) return {};
    std::vector<double> sorted;
    for (const Row row : rows_) sorted.push_back(study_.set.truth[row]);
    std::ranges::sort(sorted);
    std::vector<double> ends;
    for (size_t band = 1; band < band_colours.size(); ++band)
      ends.push_back(sorted[band * (sorted.size() - 1) / band_colours.size()]);
    return ends;
  }

  std::vector<size_t> groups_of(const std::vector<double>& values) const {
    std::vector<size_t> groups;
    for (const double value : values) groups.push_back(group_of(value));
    return groups;
  }
  size_t group_of(double value) const {
    if (band_ends_.empty()) return static_cast<size_t>(value);
    return std::ranges::lower_bound(band_ends_, value) - band_ends_.begin();
  }
  size_t colour_of(size_t group) const {
    return band_ends_.empty() ? 1 + group % UINT8_MAX : band_colours[group];
  }

  Text name_of_group(size_t group) const {
    if (target_.task == Task::clustering) return tr("cluster {0}", group + 1);
    if (band_ends_.empty()) return target_.classes[group];
    return group < band_ends_.size() ? "≤ " + format_target_value(study_, band_ends_[group])
                                     : "> " + format_target_value(study_, band_ends_.back());
  }

  // From 0 to 1. An SVM of two classes is unsure within its margin.
  double confidence(const Predictions& answers, size_t i) const {
    if (answers.probabilities.cols() > 0) {
      const double probability = answers.probabilities(i, static_cast<size_t>(answers.values[i]));
      return probability > 0.5 ? 2 * std::min(probability, 1.0) - 1 : 0;
    }
    return has_margin_ ? 0.8 * std::min<double>(1, std::abs(answers.scores(i, 0))) : 0.8;
  }

  // Each large region's name, on its middle pixel. Colour alone would not tell many classes apart.
  std::vector<Annotation> name_regions(const std::vector<double>& answers) const {
    std::map<size_t, std::vector<size_t>> regions;
    for (size_t i = 0; i < answers.size(); ++i) regions[group_of(answers[i])].push_back(i);
    std::vector<Annotation> tags;
    for (auto& [group, pixels] : regions) {
      if (pixels.size() < min_named_pixels) continue;
      const size_t line = pixels[pixels.size() / 2] / picture_width;
      std::erase_if(pixels, [&](size_t pixel) { return pixel / picture_width != line; });
      tags.push_back(
          {x_of(pixels[pixels.size() / 2] % picture_width), y_of(line), name_of_group(group)});
    }
    return tags;
  }

  // A few far rows would squeeze the rest into a corner.
  Interval near_the_crowd(size_t axis) const {
    std::vector<double> places;
    for (const Plane::Point& point : points_) places.push_back(point[axis]);
    std::ranges::sort(places);
    const double low = places[places.size() / 50];
    const double high = places[places.size() - 1 - places.size() / 50];
    return low < high ? Interval{low - (high - low) / 2, high + (high - low) / 2}
                      : Interval{places.front(), places.back()};
  }

  void draw_rows() {
    const Interval across = near_the_crowd(0);
    const Interval up = near_the_crowd(1);
    std::map<size_t, Series> groups;
    Series support{Mark::halos, {}, 0, tr("support vectors")};
    const Rows& vectors = study_.history.support;
    for (size_t r = 0; r < rows_.size(); ++r) {
      const auto [x, y] = points_[r];
      if (x < across.low || x > across.high || y < up.low || y > up.high) continue;
      add_point(groups[is_curve() ? 0 : group_of(truths_[r])], x, y);
      if (std::ranges::count(vectors, rows_[r]) > 0) add_point(support, x, y);
    }
    std::vector<Series> series;
    for (const auto& [group, own] : groups) {
      const bool in_legend = groups.size() <= max_in_legend && !is_curve();
      series.push_back(
          {Mark::dots, own.points, colour_of(group), in_legend ? name_of_group(group) : Text()});
    }
    if (!support.points.empty() && !is_curve()) series.push_back(support);
    const auto axis_name = [&](size_t axis) {
      if (plane_.is_principal()) return tr("direction {0}", axis + 1);
      return axis < cells_.cols() ? input_name(source_, axis) : Text(target_.name);
    };
    plot_ = chart(axis_name(0), axis_name(1), series);
    if (is_curve()) plot_ = widened(plot_, 0.06);
    if (is_line() && !is_curve()) plot_.y_axis = {};
    plot_.width = 22;
    plot_.height = 15.5;
  }

  const Study& study_;
  const Source& source_;
  const Target& target_;
  bool has_margin_ = study_.pipeline.model.score_traits().has_margin;
  Rows rows_;
  RawFeatures cells_;
  std::vector<double> answers_;
  std::vector<double> band_ends_;
  Plane plane_;
  std::vector<double> truths_;
  std::vector<Plane::Point> points_;
  RawFeatures grid_;
  Plot plot_;
};

}  // namespace

Plot boundary_plot(const Study& study, const Source& source) {
  const BoundaryDrawing drawing(study, source);
  Plot plot = drawing.frame(study.pipeline.model, {});
  std::ranges::copy(drawing.boundary_lines(), std::back_inserter(plot.series));
  return plot;
}

Figures boundary_figures(const Study& study, const Source& source) {
  // A point of the plane has no date, and so no trend. Nor has it the cells that an ensemble reads.
  if (source.schema.width() > max_probed_features || source.schema.target.trend ||
      study.pipeline.is_ensemble())
    return {};
  const BoundaryDrawing drawing(study, source);
  if (drawing.agreement() < min_agreement) {
    if (source.schema.target.task != Task::clustering) return {};
    return {figure(tr("The clusters"),
                   tr("The rows are drawn along the two directions that best separate the "
                      "clusters. Clusters that overlap here lie apart in other directions."),
                   drawing.dots_alone())};
  }
  const History& history = study.history;
  Animation animation;
  // Most changes come early, so the frames lie ever further apart.
  const double factor =
      history.stages.empty() ? 1 : std::pow(history.stages.back().count, 1.0 / (max_frames - 3));
  double due = 0;
  for (const auto& [count, model] : history.stages) {
    const bool kept = count == history.kept;
    if (!kept && static_cast<double>(count) < due && count != history.stages.back().count) continue;
    due = static_cast<double>(count) * factor;
    const Text name = history.stage_name(count);
    if (kept) animation.first_shown = animation.frames.size();
    animation.frames.push_back(drawing.frame(model, kept ? tr("kept: {0}", name) : name));
  }
  if (animation.frames.empty()) animation.frames.push_back(drawing.frame(study.pipeline.model, {}));
  return {{source.schema.target.task == Task::regression ? tr("The predictions, mapped")
                                                         : tr("The decision boundary"),
           drawing.caption(), std::move(animation)}};
}

}  // namespace workings
