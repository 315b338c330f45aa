#pragma once

#include "table/table.h"

// A LIBSVM data file as the tools need it: features by the file's own indices, never scaled.
namespace workings::cli::libsvm {

// It has at least one row, and every row has a label.
Table read_labelled(const std::string& path);

struct Data {
  std::string file;
  std::vector<uint32_t> lines;
  std::vector<double> labels;
  SparseRows<float> features;

  Place place(size_t row) const { return {file, lines[row]}; }
};

Data read_data(const std::string& path);

// For a precomputed kernel: every row must hold the indices from 0 to `last_serial`.
void require_kernel_values(const Data& data, size_t last_serial);
// Its training rows also begin with their own serial numbers.
void require_kernel_matrix(const Data& data);

// Gives the sets one width. If that would be mostly unused indices, as with hashed features, it
// numbers the used ones afresh, in order, and lists what they were. Otherwise the list is empty.
std::vector<uint32_t> share_features(std::initializer_list<SparseRows<float>*> sets);

// A matrix, if the rows are mostly filled.
Features packed(SparseRows<float> rows);

}  // namespace workings::cli::libsvm
