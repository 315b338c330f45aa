#pragma once

#include "explain/family.h"

// Whether gradients flow through a network, measured on the snapshots of its training.
namespace workings {

struct LayerHealth {
  double gradient = 0;  // the norm of the gradient with respect to the layer's weights
  // The fraction of its units that are dead or saturated. Unset if its activation allows neither.
  std::optional<double> stuck;
};
using Health = std::vector<LayerHealth>;

// For each snapshot in the history. It is empty if the model is not a network.
std::vector<Health> network_health(const Study& study);

std::vector<Figure> health_figures(const Study& study, const std::vector<Health>& health);
std::vector<Diagnosis> diagnose_health(const Study& study, const std::vector<Health>& health);

}  // namespace workings
