// The hash by which --step and --resume recognize a model's training data.
#include <algorithm>
#include <atomic>

#include "base/hash.h"
#include "base/parallel.h"
#include "features/training_set.h"

namespace workings {
namespace {

uint64_t hash_of_features(const Features& features, size_t local, size_t row) {
  const auto of = [&](const auto* first, size_t count) {
    return hash_of_row(row, std::as_bytes(std::span(first, count)));
  };
  const size_t width = feature_count(features);
  if (const auto* dense = std::get_if<Matrix>(&features))
    return of(dense->view().row(local), width);
  if (const auto* images = std::get_if<ByteFeatures>(&features))
    return of(images->bytes->data() + local * width, width);
  if (const auto* raw = std::get_if<RawFeatures>(&features)) return of(raw->row(local), width);
  // These go as doubles, so that the same numbers have the same hash when they come from a file.
  thread_local std::vector<double> own;
  if (const auto* borrowed = std::get_if<BorrowedFeatures>(&features)) {
    std::visit([&](const auto* all) { own.assign(all + local * width, all + (local + 1) * width); },
               borrowed->values);
    return of(own.data(), width);
  }
  if (const auto* by_column = std::get_if<ColumnFeatures>(&features)) {
    own.resize(width);
    for (size_t f = 0; f < width; ++f) {
      const double value = by_column->columns[f][local];
      own[f] = std::isnan(value) ? NAN : value;  // NaNs differ in their bits
    }
    return of(own.data(), width);
  }
  const auto& sparse = std::get<SparseRows<float>>(features);
  const Range entries = sparse.entries(local);
  return of(sparse.values.data() + entries.begin, entries.size()) +
         mix_bits(of(sparse.indices.data() + entries.begin, entries.size()));
}

}  // namespace

std::string TrainingSet::hash() const {
  constexpr size_t min_thread_cells = 1 << 16;
  const Features& features = examples.features;
  const size_t count = row_count(features);
  const size_t parts =
      std::clamp<size_t>(count * feature_count(features) / min_thread_cells, 1, thread_count());
  std::atomic<uint64_t> shard_sum = 0;
  parallel_for(parts, [&](size_t part) {
    const Range locals = shard_range(count, part, parts);
    uint64_t sum = 0;
    for (size_t r = locals.begin; r < locals.end; ++r)
      sum += hash_of_features(features, r, examples.communicator->shard().global_row(r));
    shard_sum += sum;
  });
  std::array<uint64_t, 1> all{};
  for (const std::string& sum : examples.communicator->all_gather(std::to_string(shard_sum)))
    all[0] += std::stoull(sum);
  return Hash().add(all).add(examples.targets).add(examples.weights).add(rows.train).hex();
}

}  // namespace workings
