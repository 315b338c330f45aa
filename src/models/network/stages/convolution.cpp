#include <bit>

#include "models/network/stage.h"

namespace workings {
namespace {

// Removes the padding after each position's channels, since layers exchange an image as one row.
void pack(ConstView from, float* to) {
  if (from.cols == from.stride()) return void(std::ranges::copy(from.storage(), to));
  for (size_t r = 0; r < from.rows; ++r) std::copy_n(from.row(r), from.cols, to + r * from.cols);
}

// An image with zero padding around it. Its patches are read in place, with no im2col copy.
class PaddedImage {
 public:
  explicit PaddedImage(const ConvolutionShape& shape)
      : shape_(shape),
        line_((shape.image.width + 2 * shape.padding) * shape.image.channels),
        cells_((shape.image.height + 2 * shape.padding) * line_ + line_floats) {}

  float* cells() { return cells_.data(); }
  size_t line() const { return line_; }
  // Of the patch at this position of the feature map.
  size_t corner_of(size_t y, size_t x) const { return shape_.stride * offset_of(y, x); }
  size_t position_of(size_t corner) const {
    const size_t offset = corner / shape_.stride;
    return offset / line_ * shape_.width() + offset % line_ / shape_.image.channels;
  }
  // A row for each patch on line y of the feature map.
  kernels::Left patches(size_t y) const {
    return {&cells_[corner_of(y, 0)], corner_of(0, 1), 1, shape_.size, line_};
  }

  void fill(const float* image) {
    for (size_t y = 0; y < shape_.image.height; ++y)
      std::copy_n(image + y * length(), length(), inside(y));
  }
  void empty_into(float* image) {
    for (size_t y = 0; y < shape_.image.height; ++y)
      std::copy_n(inside(y), length(), image + y * length());
    std::ranges::fill(cells_, 0.0F);
  }

 private:
  size_t length() const { return shape_.image.width * shape_.image.channels; }
  size_t offset_of(size_t y, size_t x) const { return y * line_ + x * shape_.image.channels; }
  float* inside(size_t y) { return &cells_[offset_of(y + shape_.padding, shape_.padding)]; }

  ConvolutionShape shape_;
  size_t line_;
  Buffer cells_;
};

// Takes one image at a time, so that its feature maps are pooled before they leave the cache. Its
// outputs are the pooled values, with the activation's derivative at each maximum.
class ConvolutionStage final : public Stage {
 public:
  ConvolutionStage(const Convolution& convolution, const StageSite& site)
      : Stage(site.in),
        shape_(convolution.shape),
        filters_(convolution.filters),
        pooled_(convolution.result()) {
    Workspace& workspace = site.workspace;
    const auto [training, recording, threads] = workspace.purpose();
    const size_t filters = filters_.outputs;
    const size_t positions = shape_.positions();
    const size_t band = shape_.pool * shape_.width();
    out_ = workspace.add_outputs(site.suffix, pooled_.size(),
                                 filters_.activation != Activation::identity);
    argmax_ = workspace.add_scratch("argmax", workspace.rows(),
                                    pooled_.height * pooled_.width * padded(filters), training);
    image_gradients_ = workspace.add_scratch("image_gradients", workspace.rows(),
                                             filters * filter_size() + filters, training);
    maps_ = {.z = workspace.add("map_z", site.suffix, positions * filters, recording),
             .a = workspace.add("map_a", site.suffix, positions * filters, recording),
             .delta = workspace.add("map_delta", site.suffix, positions * filters,
                                    recording && training)};
    totals_.resize(training ? filters * filter_size() : 0);
    while (scratch_.size() < threads) {
      scratch_.push_back({
          .image = PaddedImage(shape_),
          .image_delta = PaddedImage(shape_),
          .band = {.z = workspace.add_scratch("band_z", band, filters, recording),
                   .a = workspace.add_scratch("band_a", band, filters),
                   .derivative = workspace.add_scratch("band_derivative", band, filters,
                                                       static_cast<bool>(out_.derivative))},
          .pooled = workspace.add_scratch("pooled", pooled_.width, filters),
          .pooled_derivatives = workspace.add_scratch("pooled_derivative", pooled_.width, filters),
          .nonzeros = std::vector<kernels::PatchDelta>(pooled_.height * pooled_.width),
          .filters = Buffer(filters * filter_size()),
      });
    }
    const PaddedImage& padded_image = scratch_[0].image;
    for (size_t s = 0; s < pooled_.height * pooled_.width; ++s)
      windows_.push_back(
          padded_image.corner_of(s / pooled_.width * shape_.pool, s % pooled_.width * shape_.pool));
    for (size_t place = 0; place < shape_.pool * shape_.pool; ++place)
      offsets_.push_back(padded_image.corner_of(place / shape_.pool, place % shape_.pool));
  }

  void forward(const Pass& pass, Range rows, size_t thread) override {
    Scratch& scratch = scratch_[thread];
    const size_t width = shape_.width();
    for (size_t r = rows.begin; r < rows.end; ++r) {
      scratch.image.fill(in_.a.row(r));
      for (size_t y = 0; y < shape_.height(); ++y) {
        const size_t line = y % shape_.pool;
        const LayerBuffers maps = scratch.band.slice({line * width, (line + 1) * width});
        filters_.forward(pass.parameters, scratch.image.patches(y), maps);
        if (line + 1 == shape_.pool) pool(scratch, r, y / shape_.pool);
        if (!maps_.z) continue;
        pack(maps.z, maps_.z.row(r) + y * width * pooled_.channels);
        pack(maps.a, maps_.a.row(r) + y * width * pooled_.channels);
      }
    }
  }

  void backward(const Pass& pass, Range rows, size_t thread) override {
    Scratch& scratch = scratch_[thread];
    const size_t filters = filters_.outputs;
    const size_t run = shape_.size * shape_.image.channels;
    const ConstView weights = filters_.weights(pass.parameters);
    for (size_t t = 0; in_.delta && t < weights.rows; ++t) {
      for (size_t f = 0; f < filters; ++f)
        scratch.filters[f * filter_size() + place_of(t)] = weights(t, f);
    }
    for (size_t r = rows.begin; r < rows.end; ++r) {
      scratch.image.fill(in_.a.row(r));
      float* gradients = image_gradients_.row(r);
      for (size_t f = 0; f < filters; ++f) {
        const std::span<const kernels::PatchDelta> nonzeros = find_nonzeros(scratch, r, f);
        // ∂L/∂W = Σ δ × patch, ∂L/∂b = Σ δ, and ∂L/∂patch = δ × W
        kernels::add_up_patches(nonzeros, scratch.image.cells(), scratch.image.line(),
                                {gradients + f * filter_size(), shape_.size, run});
        if (!in_.delta) continue;
        kernels::add_to_patches(nonzeros, scratch.image_delta.cells(), scratch.image_delta.line(),
                                {&scratch.filters[f * filter_size()], shape_.size, run});
      }
      add_up_deltas(r, gradients + filters * filter_size());
      if (!in_.delta) continue;
      scratch.image_delta.empty_into(in_.delta.row(r));
      in_.slice({r, r + 1}).backward_activation();
    }
  }

  // The weights are one slice, since each image's gradient is stored filter by filter.
  void add_slices(std::vector<Slice>& slices) const override {
    cut(filters_, slices, filters_.inputs);
  }

  void gradient(const Pass& pass, const Slice& slice, float* gradients) const override {
    const size_t filters = filters_.outputs;
    const ConstView images = image_gradients_.slice(pass.rows);
    if (slice.rows.begin == filters_.inputs)
      return kernels::sum_rows(images, {filters * filter_size(), images.stride()},
                               filters_.bias(gradients));
    kernels::sum_rows(images, {0, filters * filter_size()}, totals_.data());
    for (size_t t = 0; t < filters_.inputs; ++t) {
      for (size_t f = 0; f < filters; ++f)
        filters_.weights(gradients)(t, f) = totals_[f * filter_size() + place_of(t)];
    }
  }

 private:
  // One thread's buffers for one image.
  struct Scratch {
    PaddedImage image;
    PaddedImage image_delta;
    LayerBuffers band;  // of the maps: a row for each position in one line of pooling windows
    View pooled;
    View pooled_derivatives;
    std::vector<kernels::PatchDelta> nonzeros;
    Buffer filters;
  };

  // The backward pass stores each filter separately, with a padded row for each of its lines.
  size_t filter_size() const { return shape_.size * padded(shape_.size * shape_.image.channels); }
  size_t place_of(size_t term) const {
    const size_t run = shape_.size * shape_.image.channels;
    return term / run * padded(run) + term % run;
  }

  float* argmax(size_t row, size_t line) const {
    return argmax_ ? argmax_.row(row) + line * pooled_.width * padded(pooled_.channels) : nullptr;
  }

  void pool(const Scratch& scratch, size_t row, size_t line) const {
    const size_t first = line * pooled_.width * pooled_.channels;
    float* values = out_.a.row(row) + first;
    float* derivatives = out_.derivative ? out_.derivative.row(row) + first : nullptr;
    if (pooled_.channels == padded(pooled_.channels))
      return kernels::max_pool(shape_, scratch.band.a, scratch.band.derivative,
                               {values, derivatives, argmax(row, line)});
    kernels::max_pool(shape_, scratch.band.a, scratch.band.derivative,
                      {scratch.pooled.data, scratch.pooled_derivatives.data, argmax(row, line)});
    pack(scratch.pooled, values);
    if (derivatives != nullptr) pack(scratch.pooled_derivatives, derivatives);
  }

  std::span<const kernels::PatchDelta> find_nonzeros(Scratch& scratch, size_t row,
                                                     size_t filter) const {
    const size_t filters = filters_.outputs;
    const float* delta = out_.delta.row(row) + filter;
    const float* best = argmax_.row(row) + filter;
    const uint32_t* offsets = offsets_.data();
    kernels::PatchDelta* end = scratch.nonzeros.data();
    for (const uint32_t window : windows_) {
      *end = {window + offsets[static_cast<int>(*best)], *delta};
      end += (std::bit_cast<uint32_t>(*delta) << 1) != 0 ? 1 : 0;  // not ±0, and with no branch
      delta += filters;
      best += padded(filters);
    }
    const std::span nonzeros(scratch.nonzeros.data(), end);
    if (!maps_.delta) return nonzeros;
    for (size_t p = 0; p < shape_.positions(); ++p) maps_.delta(row, p * filters + filter) = 0;
    for (const auto [corner, own] : nonzeros)
      maps_.delta(row, scratch.image.position_of(corner) * filters + filter) = own;
    return nonzeros;
  }

  void add_up_deltas(size_t row, float* sums) const {
    const size_t filters = filters_.outputs;
    if (filters == padded(filters))
      return kernels::column_sums({out_.delta.row(row), windows_.size(), filters}, sums);
    std::fill_n(sums, filters, 0.0F);
    for (size_t i = 0; i < pooled_.size(); ++i) sums[i % filters] += out_.delta(row, i);
  }

  ConvolutionShape shape_;
  Dense filters_;
  ImageShape pooled_;
  std::vector<uint32_t> windows_;  // each pooling window's corner in a padded image
  std::vector<uint32_t> offsets_;  // of a window's patches, from its corner
  View argmax_;
  View image_gradients_;   // each image's own, so that threads do not change the order of their sum
  mutable Buffer totals_;  // their sum, which only the one slice of weights uses
  LayerBuffers maps_;      // the maps, for a recorder
  std::vector<Scratch> scratch_;
};

}  // namespace

StagePtr make_stage(const Convolution& convolution, const StageSite& site) {
  return std::make_unique<ConvolutionStage>(convolution, site);
}

}  // namespace workings
