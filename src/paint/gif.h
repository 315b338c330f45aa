#pragma once

#include <unordered_map>

#include "paint/canvas.h"

struct st_gif;

namespace workings {

// An endless animation. Its one palette holds the sheets' colours and the blends at their edges.
class GifWriter {
 public:
  // Each frame is what this image then holds.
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
