#pragma once

#include "explain/family.h"
#include "explain/network/run.h"
#include "explain/preparation.h"

namespace workings {

// Draws a recorded run, and checks it. The title and summary are left to the caller.
Worksheet network_sheet(const Source& source, const NetworkRun& run, const SheetStyle& style);

// Whether network_sheet can draw it. A residual connection must be around a single dense layer, and
// an expert must be plain dense layers.
bool has_worksheet(const Network& network);

struct Prompt {
  std::string model;  // its name
  std::string text;
  const std::vector<std::string>& words;       // one for each of the network's tokens
  const std::vector<std::string>& vocabulary;  // one for each of its outputs
};
// A language model's prediction of the token that follows the text.
Worksheet language_model_sheet(const Network& network, const Prompt& prompt, size_t block,
                               size_t head);

// The first layer, a convolution, as square filters that slide over the picture.
Worksheet sliding_window_sheet(const Source& source, const NetworkRun& run);

Worksheet pretraining_sheet(const Source& source, const NetworkRun& run);

}  // namespace workings
