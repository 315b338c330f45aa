#include <bit>

#include "models/network/stage.h"

namespace workings {
namespace {

// Between a padded row for each position, and the plain run of numbers that layers exchange.
void pack(ConstView from, float* to) {
  if (from.cols == from.stride()) return void(std::ranges::copy(from.storage(), to));
  for (size_t r = 0; r < from.rows; ++r) std::copy_n(from.row(r), from.cols, to + r * from.cols);
}

// An image inside a border of zeros. Its patches are read where they lie.
class Frame {
 public:
  explicit Frame(const Sweep& sweep)
      : sweep_(sweep),
        line_((sweep.image.width + 2 * sweep.padding) * sweep.image.channels),
        cells_((sweep.image.height + 2 * sweep.padding) * line_ + line_floats) {}

  float* cells() { return cells_.data(); }
  size_t line() const { return line_; }
  size_t corner_of(size_t y, size_t x) const { return y * line_ + x * sweep_.image.channels; }
  size_t position_of(size_t corner) const {
    return corner / line_ * sweep_.width() + corner % line_ / sweep_.image.channels;
  }
  // A row for each patch that starts on line y.
  kernels::Left patches(size_t y) const {
    return {&cells_[y * line_], sweep_.image.channels, 1, sweep_.size, line_};
  }

  void fill(const float* image) {
    for (size_t y = 0; y < sweep_.image.height; ++y)
      std::copy_n(image + y * length(), length(), inside(y));
  }
  void empty_into(float* image) {
    for (size_t y = 0; y < sweep_.image.height; ++y)
      std::copy_n(inside(y), length(), image + y * length());
    std::ranges::fill(cells_, 0.0F);
  }

 private:
  size_t length() const { return sweep_.image.width * sweep_.image.channels; }
  float* inside(size_t y) { return &cells_[corner_of(y + sweep_.padding, sweep_.padding)]; }

  Sweep sweep_;
  size_t line_;
  Buffer cells_;
};

// One image at a time, so that its unpooled maps never leave the cache. Its outputs are the pooled
// values, with the slopes of those that won.
class ConvolutionStage final : public Stage {
 public:
  ConvolutionStage(const Convolution& convolution, const StageSite& site)
      : Stage(site.in),
        sweep_(convolution.sweep),
        filters_(convolution.filters),
        pooled_(convolution.result()) {
    Workspace& workspace = site.workspace;
    const auto [training, recording, threads] = workspace.purpose();
    const size_t filters = filters_.outputs;
    const size_t positions = sweep_.positions();
    const size_t band = sweep_.pool * sweep_.width();
    out_ = workspace.add_outputs(site.suffix, pooled_.size(),
                                 filters_.activation != Activation::identity);
    winners_ = workspace.add("", pooled_.height * pooled_.width * padded(filters), training);
    image_gradients_ = workspace.add("", filters * filter_size() + filters, training);
    kept_ = {.z = workspace.add("map_z" + site.suffix, positions * filters, recording),
             .a = workspace.add("map_a" + site.suffix, positions * filters, recording),
             .delta = workspace.add("map_delta" + site.suffix, positions * filters,
                                    recording && training)};
    totals_ = workspace.add_scratch(1, filters * filter_size(), training);
    while (benches_.size() < threads) {
      benches_.push_back({
          .image = Frame(sweep_),
          .errors = Frame(sweep_),
          .band = {.z = workspace.add_scratch(band, filters, recording),
                   .a = workspace.add_scratch(band, filters),
                   .slope = workspace.add_scratch(band, filters, static_cast<bool>(out_.slope))},
          .pooled = workspace.add_scratch(pooled_.width, filters),
          .pooled_slopes = workspace.add_scratch(pooled_.width, filters),
          .hits = std::vector<kernels::Hit>(pooled_.height * pooled_.width),
          .filters = Buffer(filters * filter_size()),
      });
    }
    const Frame& frame = benches_[0].image;
    for (size_t s = 0; s < pooled_.height * pooled_.width; ++s)
      squares_.push_back(
          frame.corner_of(s / pooled_.width * sweep_.pool, s % pooled_.width * sweep_.pool));
    for (size_t place = 0; place < sweep_.pool * sweep_.pool; ++place)
      places_.push_back(frame.corner_of(place / sweep_.pool, place % sweep_.pool));
  }

  void forward(const Pass& pass, Range rows, size_t thread) override {
    Bench& bench = benches_[thread];
    const size_t width = sweep_.width();
    for (size_t r = rows.begin; r < rows.end; ++r) {
      bench.image.fill(in_.a.row(r));
      for (size_t y = 0; y < sweep_.height(); ++y) {
        const size_t line = y % sweep_.pool;
        const LayerBuffers maps = bench.band.slice({line * width, (line + 1) * width});
        filters_.forward(pass.parameters, bench.image.patches(y), maps);
        if (line + 1 == sweep_.pool) pool(bench, r, y / sweep_.pool);
        if (!kept_.z) continue;
        pack(maps.z, kept_.z.row(r) + y * width * pooled_.channels);
        pack(maps.a, kept_.a.row(r) + y * width * pooled_.channels);
      }
    }
  }

  void backward(const Pass& pass, Range rows, size_t thread) override {
    Bench& bench = benches_[thread];
    const size_t filters = filters_.outputs;
    const size_t run = sweep_.size * sweep_.image.channels;
    const ConstView weights = filters_.weights(pass.parameters);
    for (size_t t = 0; in_.delta && t < weights.rows; ++t) {
      for (size_t f = 0; f < filters; ++f)
        bench.filters[f * filter_size() + place_of(t)] = weights(t, f);
    }
    for (size_t r = rows.begin; r < rows.end; ++r) {
      bench.image.fill(in_.a.row(r));
      float* gradients = image_gradients_.row(r);
      for (size_t f = 0; f < filters; ++f) {
        const std::span<const kernels::Hit> hits = find_hits(bench, r, f);
        // ∂L/∂W = Σ δ × patch, ∂L/∂b = Σ δ, and ∂L/∂patch = δ × W
        kernels::add_up_patches(hits, bench.image.cells(), bench.image.line(),
                                {gradients + f * filter_size(), sweep_.size, run});
        if (!in_.delta) continue;
        kernels::add_to_patches(hits, bench.errors.cells(), bench.errors.line(),
                                {&bench.filters[f * filter_size()], sweep_.size, run});
      }
      add_up_errors(r, gradients + filters * filter_size());
      if (!in_.delta) continue;
      bench.errors.empty_into(in_.delta.row(r));
      in_.slice({r, r + 1}).through_activation();
    }
  }

  // All in one, since the images' gradients lie filter by filter.
  std::vector<Slice> slices() const override {
    std::vector<Slice> slices;
    cut(filters_, 0, slices, filters_.inputs);
    return slices;
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    const size_t filters = filters_.outputs;
    const ConstView images = image_gradients_.slice({0, pass.rows});
    if (slice.rows.begin == filters_.inputs)
      return kernels::sum_rows(images, {filters * filter_size(), images.stride()},
                               filters_.bias(gradients));
    kernels::sum_rows(images, {0, filters * filter_size()}, totals_.data);
    for (size_t t = 0; t < filters_.inputs; ++t) {
      for (size_t f = 0; f < filters; ++f)
        filters_.weights(gradients)(t, f) = totals_.data[f * filter_size() + place_of(t)];
    }
  }

 private:
  // A thread's room for one image.
  struct Bench {
    Frame image;
    Frame errors;
    LayerBuffers band;  // of the maps: a row for each position in one line of squares
    View pooled;
    View pooled_slopes;
    std::vector<kernels::Hit> hits;
    Buffer filters;
  };

  // On the way back a filter lies by itself, with a padded row for each of its lines.
  size_t filter_size() const { return sweep_.size * padded(sweep_.size * sweep_.image.channels); }
  size_t place_of(size_t term) const {
    const size_t run = sweep_.size * sweep_.image.channels;
    return term / run * padded(run) + term % run;
  }

  float* winners(size_t row, size_t line) const {
    return winners_ ? winners_.row(row) + line * pooled_.width * padded(pooled_.channels) : nullptr;
  }

  void pool(const Bench& bench, size_t row, size_t line) const {
    const size_t first = line * pooled_.width * pooled_.channels;
    float* values = out_.a.row(row) + first;
    float* slopes = out_.slope ? out_.slope.row(row) + first : nullptr;
    if (pooled_.channels == padded(pooled_.channels))
      return kernels::max_pool(sweep_, bench.band.a, bench.band.slope,
                               {values, slopes, winners(row, line)});
    kernels::max_pool(sweep_, bench.band.a, bench.band.slope,
                      {bench.pooled.data, bench.pooled_slopes.data, winners(row, line)});
    pack(bench.pooled, values);
    if (slopes != nullptr) pack(bench.pooled_slopes, slopes);
  }

  std::span<const kernels::Hit> find_hits(Bench& bench, size_t row, size_t filter) const {
    const size_t filters = filters_.outputs;
    const float* error = out_.delta.row(row) + filter;
    const float* winner = winners_.row(row) + filter;
    const uint32_t* places = places_.data();
    kernels::Hit* end = bench.hits.data();
    for (const uint32_t square : squares_) {
      *end = {square + places[static_cast<int>(*winner)], *error};
      end += (std::bit_cast<uint32_t>(*error) << 1) != 0 ? 1 : 0;  // not ±0, and with no branch
      error += filters;
      winner += padded(filters);
    }
    const std::span hits(bench.hits.data(), end);
    if (!kept_.delta) return hits;
    for (size_t p = 0; p < sweep_.positions(); ++p) kept_.delta(row, p * filters + filter) = 0;
    for (const auto [corner, own] : hits)
      kept_.delta(row, bench.image.position_of(corner) * filters + filter) = own;
    return hits;
  }

  void add_up_errors(size_t row, float* sums) const {
    const size_t filters = filters_.outputs;
    if (filters == padded(filters))
      return kernels::column_sums({out_.delta.row(row), squares_.size(), filters}, sums);
    std::fill_n(sums, filters, 0.0F);
    for (size_t i = 0; i < pooled_.size(); ++i) sums[i % filters] += out_.delta(row, i);
  }

  Sweep sweep_;
  Dense filters_;
  ImageShape pooled_;
  std::vector<uint32_t> squares_;  // each one's corner in a frame
  std::vector<uint32_t> places_;   // of its patches, from there
  View winners_;
  View image_gradients_;  // each image's own, so that their sum has one order on any threads
  View totals_;
  LayerBuffers kept_;  // the maps, for a recorder
  std::vector<Bench> benches_;
};

}  // namespace

StagePtr make_stage(const Convolution& convolution, const StageSite& site) {
  return std::make_unique<ConvolutionStage>(convolution, site);
}

}  // namespace workings
