#pragma once

#include "explain/network/part.h"

namespace workings {

// Parts that are drawn one after another.
class Chain {
 public:
  Chain(Drawing& drawing, Port in) : drawing_(drawing), port_(std::move(in)) {}

  Part& add(PartPtr part);
  // `units` are those before and after each layer. Dense layers that follow one another share a
  // page. If `ends_network`, the last layer's output is the network's.
  void add_layers(const std::vector<Layer>& layers, FunctionRef<Naming(size_t)> name_of_layer,
                  const std::vector<Axis>& units, bool ends_network);

  const Port& out() const { return port_; }
  Part& part(size_t index) const { return *parts_[index]; }
  GridRef backward(GridRef error) const;
  void finish() const;

 private:
  enum class Place { inside, last, last_of_network };
  void add_layer(const Layer& layer, float skip, const Naming& name, const Axis& units,
                 Place place);
  void add_activation(const Layer& layer, const Naming& name, bool ends_layer, bool ends_network);

  Drawing& drawing_;
  Port port_;  // the latest
  std::vector<PartPtr> parts_;
};

}  // namespace workings
