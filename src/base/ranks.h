#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/row.h"

namespace workings {

// The processes that train one network together, as one of them sees them. They hold a table's
// rows in turn: row 0 is rank 0's, row 1 is rank 1's, and so on round.
//
// All must make the same exchanges in the same order, and all get the same answer. This class is
// a process that is alone.
class Ranks {
 public:
  static const Ranks alone;

  Ranks() = default;
  Ranks(size_t rank, size_t count) : rank_(rank), count_(count) {}
  virtual ~Ranks() = default;

  size_t rank() const { return rank_; }
  size_t count() const { return count_; }
  bool is_alone() const { return count_ == 1; }
  bool leads() const { return rank_ == 0; }

  bool holds(size_t row) const { return is_alone() || row % count_ == rank_; }
  // Of a row that it holds, among those that it holds.
  Row place_of(Row row) const { return is_alone() ? row : row / static_cast<Row>(count_); }
  size_t row_at(size_t place) const { return place * count_ + rank_; }
  Rows places_of(std::span<const Row> rows) const {
    Rows places;
    for (const Row row : rows) {
      if (holds(row)) places.push_back(place_of(row));
    }
    return places;
  }

  // Each value becomes the sum, or the largest, of those in its position.
  virtual void sum(std::span<float>) const {}
  virtual void sum(std::span<double>) const {}
  virtual void largest(std::span<double>) const {}
  // Each rank's bytes.
  virtual std::vector<std::string> gather(const std::string& own) const { return {own}; }

  template <class Number>
  Number total(Number own) const {
    auto value = static_cast<double>(own);
    sum({&value, 1});
    return static_cast<Number>(value);
  }
  double largest_of(double own) const {
    largest({&own, 1});
    return own;
  }
  bool any(bool own) const { return total(own); }
  bool agree(const std::string& own) const { return gather(own) == std::vector(count_, own); }

 private:
  size_t rank_ = 0;
  size_t count_ = 1;
};

inline const Ranks Ranks::alone;

}  // namespace workings
