#include "explain/clusters.h"

#include <cmath>

#include "sheet/chart.h"
#include "sheet/check.h"
#include "sheet/window.h"

namespace workings {
namespace {

constexpr size_t window_rows = 3;
constexpr size_t max_plotted_members = 300;

// The centroids are rows on the left, the samples are columns on top, and each distance is where
// the two cross.
class ClusterDrawing {
 public:
  ClusterDrawing(const Source& source, const Features& features, const Rows& rows,
                 const Centroids& centroids, bool named)
      : features_(features),
        samples_(samples_of(rows, named)),
        values_(features_of(features, rows)) {
    std::vector<double> spreads(centroids.inputs());
    for (size_t i = 0; i < centroids.values().size(); ++i)
      spreads[i % spreads.size()] +=
          std::abs(centroids.values()[i] - values_(0, i % spreads.size()));
    columns_ = window_on_features(source, spreads);
    choose_clusters(centroids);
    x_ = add_features(sheet, source, samples_, columns_, values_.view());
  }

  GridRef add_centroids(const Centroids& centroids) {
    return sheet.add(
        {"centres", tr("centroid"), clusters_, columns_, Tint::plain, true},
        [&](size_t c, size_t k) { return given(centroids.centroid(clusters_[c])[columns_[k]]); });
  }

  // Starts a section with the assignment step. Returns the grid of each sample's cluster.
  GridRef draw_nearest(const Text& title, const std::string& id, const Centroids& centroids,
                       GridRef cells) {
    const GridRef x = x_is_placed_ ? sheet.add_echo(x_, "x" + id) : x_;
    x_is_placed_ = true;
    Band band{{.content = cells, .lane = "centres", .row_names = Side::left, .column_names = true}};
    Step step{tr("{0} · {1}", title, tr("distances")),
              tr("The squared distance between a centroid and a sample is the sum of their squared "
                 "differences, feature by feature."),
              {x, cells},
              {eq("centroid_distance")}};
    std::optional<GridRef> others;
    if (columns_.omitted() > 0) {
      others =
          sheet.add(other_terms_grid("d" + id + "_other", columns_, clusters_, samples_.axis),
                    [&](size_t c, size_t s) {
                      return other_terms(columns_, [&](size_t k) {
                        return std::pow(values_(s, k) - centroids.centroid(clusters_[c])[k], 2);
                      });
                    });
      band.push_back({*others});
      step.grids.push_back(*others);
    }
    const auto measured = for_distances(centroids);
    const GridRef distances =
        sheet.add({"d" + id, "d²", clusters_, samples_.axis}, [&](size_t c, size_t s) {
          std::vector<Formula> terms;
          for (size_t k = 0; k < columns_.size(); ++k)
            terms.push_back(squared(x(k, s) - cells(c, k)));
          if (others) terms.push_back((*others)(c, s));
          return recorded(measured[s][clusters_[c]], sum_of(terms));
        });
    band.push_back({.content = distances, .lane = "x"});
    step.grids.push_back(distances);
    sheet.steps.push_back(step);
    auto names = std::make_shared<std::vector<Text>>();
    for (const size_t c : clusters_.shown) names->emplace_back(std::to_string(c + 1));
    const GridRef nearest = sheet.add(
        {"cluster" + id, tr("cluster"), {}, samples_.axis, Tint::green}, [&](size_t, size_t s) {
          const size_t winner = std::ranges::min_element(measured[s]) - measured[s].begin();
          return recorded(static_cast<double>(clusters_.find(winner).value()),
                          {Op::arg_min, sheet.column(distances, s)}, names);
        });
    sheet.steps.push_back({tr("{0} · {1}", title, tr("the nearest centroid")),
                           tr("Each sample is assigned to the cluster with the nearest centroid."),
                           {nearest},
                           {eq("nearest_centroid")}});
    sheet.sections.push_back(
        {title,
         {{{.content = x, .lane = "x", .row_names = Side::left, .column_names = true}},
          band,
          {{.content = nearest, .lane = "x"}}}});
    return nearest;
  }

  // The update step. `places` holds the shown rows' positions among the training rows. Returns the
  // grid of the new centroids.
  GridRef draw_means(const Text& title, const std::string& id, const TrainingSet& set,
                     const Axis& places, const KmeansIteration& iteration, GridRef before,
                     GridRef nearest) {
    std::vector<uint32_t> members = iteration.clusters;
    for (const auto& [place, cluster] : iteration.moved) members[place] = cluster;
    const auto weight = [&](size_t place, size_t c) {
      return members[place] == clusters_[c] ? set.examples.weight(set.rows.train[place]) : 0;
    };
    const GridRef membership =
        sheet.add({"member" + id, tr("member"), clusters_, samples_.axis}, [&](size_t c, size_t s) {
          if (members[places[s]] != iteration.clusters[places[s]])
            return constant(weight(places[s], c));
          return derived(
              {Op::if_equal,
               {nearest(0, s), static_cast<double>(c), set.examples.weight(samples_.rows[s]), 0}});
        });
    Band band{{.content = membership, .lane = "x", .row_names = Side::left}};
    Step step{tr("{0} · {1}", title, tr("members")),
              tr("Mark each cluster's samples, and count them."),
              {membership},
              {eq("cluster_size")}};
    if (!iteration.moved.empty())
      step.caption = tr("{0} An empty cluster takes the sample that is farthest from its centroid.",
                        step.caption);
    const GridRef sizes = sheet.add({"n" + id, "n", clusters_}, [&](size_t c, size_t) {
      std::vector<Formula> terms;
      for (size_t s = 0; s < places.size(); ++s) terms.push_back(membership(c, s));
      if (places.omitted() == 0) return derived(sum_of(terms));
      return other_terms({{}, places.total}, [&](size_t place) { return weight(place, c); });
    });
    band.push_back({.content = sizes, .sign = "→"});
    step.grids.push_back(sizes);
    sheet.steps.push_back(step);
    sheet.sections.back().bands.push_back(band);

    step = {tr("{0} · {1}", title, tr("new centroids")),
            tr("Each centroid moves to the mean of its samples."),
            {},
            {eq("centroid_mean")}};
    std::optional<GridRef> others;
    if (places.omitted() > 0) {
      const RowMath rows(features_, set.rows.train);
      std::vector sums(clusters_.size(), std::vector<Cell>(columns_.size(), outside(0)));
      for (size_t place = 0; place < places.total; ++place) {
        const auto c = clusters_.find(members[place]);
        if (!c || places.find(place)) continue;
        rows.for_each(place, [&](size_t feature, double value) {
          const auto k = columns_.find(feature);
          if (!k) return;
          sums[*c][*k].value += weight(place, *c) * value;
          sums[*c][*k].error_bound += weight(place, *c) * std::abs(value);
        });
      }
      others = sheet.add(other_terms_grid("sums" + id + "_other", places, clusters_, columns_),
                         [&](size_t c, size_t k) { return sums[c][k]; });
      sheet.sections.back().bands.push_back(
          {{.content = *others, .lane = "centres", .row_names = Side::left}});
      step.grids.push_back(*others);
    }
    const GridRef after = sheet.add(
        {"centres" + id + "_new", tr("new centroid"), clusters_, columns_, Tint::green, true},
        [&](size_t c, size_t k) {
          std::vector<Formula> terms;
          for (size_t s = 0; s < places.size(); ++s) terms.push_back(membership(c, s) * x_(k, s));
          if (others) terms.push_back((*others)(c, k));
          return recorded(iteration.after.centroid(clusters_[c])[columns_[k]],
                          {Op::if_positive, {sizes(c), sum_of(terms) / sizes(c), before(c, k)}});
        });
    std::vector<Band>& bands = sheet.sections.back().bands;
    bands.push_back({{.content = after, .lane = "centres", .row_names = Side::left}});
    step.grids.push_back(after);
    sheet.steps.push_back(step);
    if (columns_.size() >= 2) bands.push_back(floating(plot(set, members, before, nearest, after)));
    return after;
  }

  Worksheet sheet;

 private:
  std::vector<std::vector<double>> for_distances(const Centroids& centroids) const {
    std::vector<std::vector<double>> distances(samples_.rows.size());
    centroids.for_distances(RowMath(features_, samples_.rows),
                            [&](size_t s, std::span<const double> own) {
                              distances[s].assign(own.begin(), own.end());
                            });
    return distances;
  }

  // With many clusters, shows each sample's own and then the nearest of the others.
  void choose_clusters(const Centroids& centroids) {
    std::vector<double> nearness(centroids.outputs(), -HUGE_VAL);
    for (const std::vector<double>& own : for_distances(centroids)) {
      for (size_t c = 0; c < own.size(); ++c) nearness[c] = std::max(nearness[c], -own[c]);
      nearness[std::ranges::min_element(own) - own.begin()] = HUGE_VAL;
    }
    clusters_ = window_on(nearness, std::max(never_windowed, samples_.rows.size()));
    for (const size_t c : clusters_.shown) clusters_.names.push_back(tr("cluster {0}", c + 1));
  }

  // In the plane of the first two columns shown. A sample takes its cluster's colour once it has
  // been assigned.
  Plot plot(const TrainingSet& set, const std::vector<uint32_t>& members, GridRef before,
            GridRef nearest, GridRef after) const {
    std::vector<Series> series;
    Series extent;
    const Rows& all = set.rows.train;
    for (size_t c = 0; c < clusters_.size() && all.size() > samples_.rows.size(); ++c) {
      Series& others = series.emplace_back(Series{Mark::specks, {}, c + 1});
      for (size_t r = 0; r < all.size(); r += divide_up(all.size(), max_plotted_members)) {
        const std::vector<float> own = dense_row(features_, all[r]);
        if (members[r] == clusters_[c]) add_point(others, own[columns_[0]], own[columns_[1]]);
      }
    }
    for (size_t s = 0; s < samples_.rows.size(); ++s) {
      const std::pair point{x_(0, s), x_(1, s)};
      series.push_back({Mark::rings, {point}});
      for (size_t c = 0; c < clusters_.size(); ++c) {
        const auto if_member = [&](const Formula& x, const Formula& y) {
          return std::pair{
              Formula(Op::if_equal, {nearest(0, s), static_cast<double>(c), x, stale()}), y};
        };
        const auto own = if_member(point.first, point.second);
        series.push_back({Mark::dashes, {own, if_member(before(c, 0), before(c, 1))}, c + 1});
        series.push_back(
            {.mark = Mark::discs, .points = {own}, .colour = c + 1, .links = {nearest(0, s).cell}});
      }
    }
    for (size_t c = 0; c < clusters_.size(); ++c) {
      const std::pair start{before(c, 0), before(c, 1)};
      const std::pair end{after(c, 0), after(c, 1)};
      series.push_back({Mark::line, {start, end}, c + 1});
      series.push_back({Mark::halos, {start}, c + 1});
      series.push_back({.mark = Mark::crosses,
                        .points = {end},
                        .colour = c + 1,
                        .links = {end.first.cell, end.second.cell}});
    }
    for (const Series& own : series) {
      for (const auto& [x, y] : own.points)
        add_point(extent, sheet.evaluate(x).value, sheet.evaluate(y).value);
    }
    const auto name = [&](size_t k) { return columns_.names.empty() ? Text() : columns_.names[k]; };
    Plot plot = widened(chart(name(0), name(1), {extent}), 0.05);
    plot.title = tr("○ the old centroid, ✕ the new one");
    plot.series = series;
    return plot;
  }

  const Features& features_;
  Samples samples_;
  Matrix values_;
  Axis columns_;
  Axis clusters_;
  GridRef x_;
  bool x_is_placed_ = false;
};

}  // namespace

Worksheet nearest_centroid_sheet(const Source& source, const Features& features, const Rows& rows,
                                 const Centroids& centroids) {
  ClusterDrawing drawing(source, features, rows, centroids, false);
  const GridRef nearest =
      drawing.draw_nearest(tr("k-means"), "", centroids, drawing.add_centroids(centroids));
  drawing.sheet.grids[nearest.index].alias = "prediction";
  return checked(std::move(drawing.sheet));
}

Worksheet iterations_sheet(const Source& source, const TrainingSet& set, const KmeansFit& fit,
                           size_t first) {
  const size_t count = set.rows.train.size();
  Axis places{{}, count};
  Rows rows;
  const size_t shown = count <= never_windowed ? count : window_rows;
  for (size_t s = 0; s < shown; ++s)
    rows.push_back(set.rows.train[places.shown.emplace_back(s * count / shown)]);
  ClusterDrawing drawing(source, set.examples.features, rows, fit.watched[0].before, true);
  Worksheet& sheet = drawing.sheet;
  GridRef centroids = drawing.add_centroids(fit.watched[0].before);
  // If some clusters are hidden, a row could move to one of them, so only one iteration is drawn.
  const size_t iterations = sheet[centroids].rows.omitted() > 0 ? 1 : fit.watched.size();
  for (size_t i = 0; i < iterations; ++i) {
    const Text title = tr("Iteration {0}", first + i);
    const std::string id = std::to_string(first + i);
    if (i > 0) {
      centroids = sheet.add_echo(centroids, "centres" + id);
      sheet.grids[centroids.index].symbol = tr("centroid");
    }
    const GridRef nearest = drawing.draw_nearest(title, id, fit.watched[i].before, centroids);
    centroids = drawing.draw_means(title, id, set, places, fit.watched[i], centroids, nearest);
  }
  return checked(std::move(sheet));
}

}  // namespace workings
