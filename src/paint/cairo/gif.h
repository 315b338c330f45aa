#pragma once

#include <unordered_map>

#include "paint/cairo/canvas.h"

struct st_gif;

namespace workings {

// A looping GIF. Its one palette holds the colours of sheets, and their antialiased blends.
class GifWriter {
 public:
  // Each call of add_frame copies the current pixels of this image.
  explicit GifWriter(const Surface& image);
  GifWriter(const GifWriter&) = delete;
  GifWriter& operator=(const GifWriter&) = delete;

  void add_frame(double seconds);
  std::string finish();

 private:
  uint8_t nearest(Colour colour);

  cairo_surface_t* image_;
  std::vector<Colour> palette_;
  std::unordered_map<Colour, uint8_t> known_;
  std::vector<Colour> last_pixels_;
  std::vector<uint8_t> indices_;
  std::string bytes_;
  std::unique_ptr<st_gif, int (*)(st_gif*)> gif_;
};

}  // namespace workings
