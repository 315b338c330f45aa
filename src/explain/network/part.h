#pragma once

#include "explain/network/drawing.h"

// The sheet's counterparts of the engine's stages.
namespace workings {

class Part {
 public:
  explicit Part(Drawing& drawing) : drawing_(drawing), sheet_(drawing.sheet) {}
  virtual ~Part() = default;

  // Its constructor has drawn the forward pass.
  const Port& out() const { return out_; }
  // Draws the backward pass: from the loss's gradient for its output to that for its input.
  virtual GridRef backward(GridRef error) = 0;
  // Draws what follows the parameters' update.
  virtual void finish() {}

  // Gradients that reach its input by other paths. Only a dense layer and a layer norm add them.
  std::vector<GridRef> other_paths;

 protected:
  Drawing& drawing_;
  Worksheet& sheet_;
  Port out_;
};
using PartPtr = std::unique_ptr<Part>;

// Draws z = Wx + b where W's rows cross x's columns. Each method appends its grids to `step`.
class Product {
 public:
  // `out` needs no rows or units yet. The margin stands to the left of the weights. The product
  // starts two new bands, unless it is to stand `beside` another.
  Product(Drawing& drawing, const BlockDrawing& block, Port in, Port out, const Label& margin,
          std::vector<GridRef>& step, const Product* beside = nullptr);

  const Port& in() const { return in_; }
  const Port& out() const { return out_; }
  const BlockDrawing& block() const { return block_; }

  // ∂L/∂W = δxᵀ
  void draw_gradient(GridRef delta, const std::string& delta_buffer, std::vector<GridRef>& step);
  // ∂L/∂x = Wᵀδ, plus the gradients that reach x by other paths
  GridRef draw_error(GridRef delta, const std::vector<GridRef>& other_paths,
                     std::vector<GridRef>& step) const;

 private:
  Drawing& drawing_;
  BlockDrawing& block_;
  Port in_;
  Port out_;
  Band& over_;
};

class DensePart final : public Part {
 public:
  DensePart(Drawing& drawing, const Dense& dense, const Naming& name, const Port& in,
            const Axis& neurons, const Label& margin);
  GridRef backward(GridRef error) override;

 private:
  std::optional<Product> product_;
};

// The values that a stage with this suffix gives, as `id` on the sheet.
Port port_after(const Port& in, const std::string& suffix, const std::string& id,
                const std::string& symbol);
// A product's sums.
Port sums_port(const Naming& name);
// "Layer 1", "4 → 128", "6 shown"
Label margin_label(const Naming& name, size_t inputs, const Axis& neurons);

// Starts a page with a copy of `in`.
PartPtr draw_page_break(Drawing& drawing, const Port& in, const Naming& name);
PartPtr draw_activation(Drawing& drawing, Activation phi, const Naming& name, const Port& in,
                        Port out, bool with_plot);
PartPtr draw_batch_norm(Drawing& drawing, const BatchNorm& norm, const Naming& name,
                        const Port& in);
PartPtr draw_dropout(Drawing& drawing, float probability, const Naming& name, const Port& in);
// `in` plus the last columns of `x`. The gradient for x is appended to `other_paths`.
PartPtr draw_skip(Drawing& drawing, float scale, const Naming& name, const Port& in, const Port& x,
                  std::vector<GridRef>& other_paths);
// The step that gives the gradients of a normalization's γ and β, from that of its output.
void draw_scale_gradients(Drawing& drawing, BlockDrawing& block, const Port& normalized,
                          const Port& out, GridRef error);

PartPtr draw_core(Drawing& drawing, const Convolution& convolution, const Naming& name,
                  const Port& in, const Axis& units);
PartPtr draw_core(Drawing& drawing, const Kan& kan, const Naming& name, const Port& in,
                  const Axis& units);
PartPtr draw_core(Drawing& drawing, const Mixture& mixture, const Naming& name, const Port& in,
                  const Axis& units);

PartPtr draw_core(Drawing& drawing, const LayerNorm& norm, const Naming& name, const Port& in,
                  const Axis& units);
PartPtr draw_core(Drawing& drawing, const Transformer& transformer, const Naming& name,
                  const Port& in, const Axis& units);

// For each input of a convolution, how many shown cells of its patches it fills.
std::vector<double> pixels_in_view(const Drawing& drawing, const Convolution& convolution,
                                   const Axis& units);

}  // namespace workings
