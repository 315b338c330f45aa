#pragma once

#include "models/trees/splitter.h"

namespace workings {

// Draws each tree's sample of the training rows. Without `with_replacement`, that is all of them.
class Bootstrap {
 public:
  // It borrows its arguments.
  Bootstrap(const Examples& examples, const Rows& rows, const TreeOptions& options,
            bool with_replacement);

  // `draws` gets how many times each of the rows was drawn, and `samples` those that were.
  void draw(Random& random, std::vector<uint32_t>& draws, std::vector<Sample>& samples) const;

  // Whether the splitter can count in integers.
  bool has_integer_weights() const;
  // What a sample of weight 1 weighs in the user's terms.
  double unit_weight() const { return cumulative_weights_.empty() ? examples_.mean_weight : 1; }

 private:
  void draw_evenly(Random& random, std::vector<uint32_t>& draws) const;
  void draw_by_weight(Random& random, std::vector<uint32_t>& draws) const;

  const Examples& examples_;
  const Rows& rows_;
  const TreeOptions& options_;
  bool with_replacement_;
  // Empty unless the rows have groups. Both hold positions in `rows_`: of the first row of each
  // row's group, and of those first rows alone.
  Rows first_occurrences_;
  Rows distinct_;
  std::vector<double> cumulative_weights_;  // for a weighted bootstrap
};

}  // namespace workings
