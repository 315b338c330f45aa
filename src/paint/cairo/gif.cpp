#include "paint/cairo/gif.h"

#include <cgif.h>

#include <new>

namespace workings {
namespace {

// At most 255 colours: the 256th is transparent, for pixels that have not changed.
std::vector<Colour> fixed_palette() {
  std::set<Colour> all;
  const auto add_blends = [&](Colour from, Colour to, int steps) {
    for (int i = 0; i <= steps; ++i) all.insert(colours::between(from, to, 1.0 * i / steps));
  };
  for (const Colour background : colours::tints) {
    for (const Colour digits : {colours::ink, colours::computed}) add_blends(background, digits, 6);
    add_blends(background, colours::line, 2);
  }
  for (const Colour own : colours::of_series) add_blends(colours::white, own, 10);
  for (const Colour own : {colours::faint, colours::accent, colours::red})
    add_blends(colours::white, own, 8);
  add_blends(colours::white, colours::shade, 8);
  add_blends(colours::white, 0, 12);
  add_blends(colours::inactive, colours::computed, 5);
  add_blends(colours::white, colours::rule, 2);
  return {all.begin(), all.end()};
}

}  // namespace

GifWriter::GifWriter(const Surface& image)
    : image_(image.get()), palette_(fixed_palette()), gif_(nullptr, cgif_close) {
  std::vector<uint8_t> channels;
  for (const Colour colour : palette_) {
    for (unsigned c = 0; c < 3; ++c)
      channels.push_back(static_cast<uint8_t>(colours::channel(colour, c)));
  }
  CGIF_Config config{.pGlobalPalette = channels.data(),
                     .attrFlags = CGIF_ATTR_IS_ANIMATED,
                     .width = static_cast<uint16_t>(cairo_image_surface_get_width(image_)),
                     .height = static_cast<uint16_t>(cairo_image_surface_get_height(image_)),
                     .numGlobalPaletteEntries = static_cast<uint16_t>(palette_.size()),
                     .pWriteFn =
                         [](void* bytes, const uint8_t* data, size_t length) {
                           static_cast<std::string*>(bytes)->append(data, data + length);
                           return 0;
                         },
                     .pContext = &bytes_};
  gif_.reset(cgif_newgif(&config));
  if (!gif_) throw std::bad_alloc();
  indices_.assign(size_t{config.width} * config.height, nearest(0));
  last_pixels_.resize(indices_.size());
}

uint8_t GifWriter::nearest(Colour colour) {
  const auto [known, is_new] = known_.try_emplace(colour);
  if (!is_new) return known->second;
  const auto distance = [&](Colour other) {
    double sum = 0;
    for (unsigned c = 0; c < 3; ++c)
      sum += std::pow(1.0 * colours::channel(colour, c) - colours::channel(other, c), 2);
    return sum;
  };
  return known->second = static_cast<uint8_t>(std::ranges::min_element(palette_, {}, distance) -
                                              palette_.begin());
}

void GifWriter::add_frame(double seconds) {
  cairo_surface_flush(image_);
  const auto* pixels = reinterpret_cast<const Colour*>(cairo_image_surface_get_data(image_));
  for (size_t i = 0; i < indices_.size(); ++i) {
    if (pixels[i] != last_pixels_[i])
      indices_[i] = nearest((last_pixels_[i] = pixels[i]) & 0xffffff);
  }
  CGIF_FrameConfig frame{
      .pImageData = indices_.data(),
      .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
      .delay = static_cast<uint16_t>(100 * seconds)};
  if (cgif_addframe(gif_.get(), &frame) != CGIF_OK) throw std::bad_alloc();
}

std::string GifWriter::finish() {
  if (cgif_close(gif_.release()) != CGIF_OK) throw std::bad_alloc();
  return std::move(bytes_);
}

}  // namespace workings
