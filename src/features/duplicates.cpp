#include "features/duplicates.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/hash.h"
#include "features/each_column.h"

namespace workings {
namespace {

// A numeric column with more distinct values than this counts as continuous.
constexpr size_t max_discrete_values = 20;
constexpr size_t few_columns = 5;

// A hash of each row, from these columns and any block.
std::vector<uint64_t> row_hashes(const Table& table, const std::vector<size_t>& columns) {
  std::vector<uint64_t> hashes(table.rows);
  std::mutex adding;
  Notes none;
  for_each_column(columns.size(), table.rows, none, [&](size_t i, Notes&) {
    std::vector<uint64_t> keys = table.columns[columns[i]].keys();
    const uint64_t salt = mix_bits(i + 1);
    for (uint64_t& key : keys) key = mix_bits(key + salt);
    const std::scoped_lock lock(adding);
    std::ranges::transform(hashes, keys, hashes.begin(), std::plus());
  });
  const auto hash_of = [](const auto* first, size_t count) {
    return hash_of_row(0, std::as_bytes(std::span(first, count)));
  };
  const auto* images = std::get_if<Images>(&table.block);
  const auto* sparse = std::get_if<SparseRows<double>>(&table.block);
  for (size_t row = 0; row < table.rows; ++row) {
    if (images != nullptr)
      hashes[row] += hash_of(images->bytes->data() + row * images->pixels, images->pixels);
    if (sparse != nullptr) {
      const Range entries = sparse->entries(row);
      hashes[row] += hash_of(sparse->values.data() + entries.begin, entries.size()) +
                     mix_bits(hash_of(sparse->indices.data() + entries.begin, entries.size()));
    }
  }
  return hashes;
}

// For each of `rows`, the first of them that has the same hash. Any other row gets itself.
Rows first_equal_rows(const std::vector<uint64_t>& hashes, const Rows& rows) {
  constexpr Row vacant = UINT32_MAX;
  Rows slots(std::bit_ceil(2 * rows.size() + 1), vacant);
  Rows firsts = all_rows(hashes.size());
  for (const Row row : rows) {
    size_t slot = hashes[row] & (slots.size() - 1);
    while (slots[slot] != vacant && hashes[slots[slot]] != hashes[row])
      slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == vacant) slots[slot] = row;
    firsts[row] = slots[slot];
  }
  return firsts;
}

// Rows whose inputs are equal.
struct EqualRows {
  Rows rows;
  size_t agreeing = 0;  // how many of them share their commonest target
  double expected = 0;  // how many such rows independent columns would give
};

std::vector<EqualRows> find_equal_rows(const Rows& firsts, const std::vector<double>& targets) {
  std::vector<EqualRows> sets;
  std::unordered_map<Row, size_t> set_of;
  for (Row row = 0; row < firsts.size(); ++row) {
    if (firsts[row] == row) continue;
    const auto [found, is_new] = set_of.emplace(firsts[row], sets.size());
    if (is_new) sets.push_back({{firsts[row]}});
    sets[found->second].rows.push_back(row);
  }
  for (EqualRows& set : sets) {
    std::map<double, size_t> counts;
    for (const Row row : set.rows) set.agreeing = std::max(set.agreeing, ++counts[targets[row]]);
  }
  return sets;
}

// Whether nearly every row is there the same number of times, which chance does not bring about.
bool repeat_evenly(const std::vector<EqualRows>& sets, size_t rows) {
  std::map<size_t, size_t> rows_by_repeats;
  for (const EqualRows& set : sets) rows_by_repeats[set.rows.size()] += set.rows.size();
  return std::ranges::any_of(rows_by_repeats,
                             [&](const auto& own) { return 5 * own.second >= 4 * rows; });
}

// Sets each set's `expected`. Returns whether any column is continuous.
bool estimate_expected_counts(const Schema& schema, const Table& table, const ColumnMatch& match,
                              const Rows& labelled, std::vector<EqualRows>& sets) {
  const auto rows = static_cast<double>(labelled.size());
  for (EqualRows& set : sets) set.expected = rows;
  bool has_continuous = false;
  const auto is_settled = [](const EqualRows& set) { return set.expected < 1e-3; };
  for (size_t i = 0; i < match.inputs.size(); ++i) {
    if (has_continuous && std::ranges::all_of(sets, is_settled)) break;
    const Rows firsts = first_equal_rows(row_hashes(table, {match.inputs[i]}), labelled);
    Rows counts(table.rows);
    size_t distinct = 0;
    for (const Row row : labelled) distinct += counts[firsts[row]]++ == 0 ? 1 : 0;
    const bool is_continuous = schema.level_count(i) == 0 && distinct > max_discrete_values;
    has_continuous |= is_continuous;
    for (EqualRows& set : sets) {
      auto count = static_cast<double>(counts[firsts[set.rows[0]]]);
      // A category is expected to recur, but a continuous value is not, so the set's own rows are
      // discounted.
      if (is_continuous) count -= static_cast<double>(set.rows.size()) - 0.25;
      set.expected *= count / rows;
    }
  }
  return has_continuous;
}

bool has_continuous_entries(const Table& table) {
  const auto* sparse = std::get_if<SparseRows<double>>(&table.block);
  if (sparse == nullptr) return false;
  std::unordered_map<uint32_t, std::set<double>> values;
  for (size_t e = 0; e < sparse->values.size(); ++e) {
    std::set<double>& own = values[sparse->indices[e]];
    own.insert(sparse->values[e]);
    if (own.size() > max_discrete_values) return true;
  }
  return false;
}

}  // namespace

Rows distinct_rows(const Table& table) {
  Rows rows = all_rows(table.rows);
  const Rows firsts = first_equal_rows(row_hashes(table, all_columns(table)), rows);
  std::erase_if(rows, [&](Row row) { return firsts[row] != row; });
  return rows;
}

Rows find_duplicates(const Schema& schema, const Table& table, const ColumnMatch& match,
                     const std::vector<double>& targets, const Rows& labelled) {
  std::vector<EqualRows> sets =
      find_equal_rows(first_equal_rows(row_hashes(table, match.inputs), labelled), targets);
  // Duplicates share their target. If many rows with equal inputs do not, they are separate
  // observations.
  const auto is_mixed = [](const EqualRows& set) { return set.agreeing < set.rows.size(); };
  if (sets.empty() || 2 * static_cast<size_t>(std::ranges::count_if(sets, is_mixed)) > sets.size())
    return {};
  const bool has_continuous =
      table.has_block() ? schema.input_count() <= few_columns && has_continuous_entries(table)
                        : estimate_expected_counts(schema, table, match, labelled, sets);
  // With few columns, independence is too poor an assumption: one category may imply another.
  const bool is_narrow = schema.input_count() <= (has_continuous ? 1 : few_columns);
  if (is_narrow && !repeat_evenly(sets, labelled.size())) return {};
  Rows firsts;
  for (const EqualRows& set : sets) {
    const bool is_common_pattern = 10 * set.rows.size() > labelled.size();
    if (set.agreeing < 2 || 4 * set.expected > static_cast<double>(set.agreeing) ||
        is_common_pattern)
      continue;
    if (firsts.empty()) firsts = all_rows(table.rows);
    for (const Row row : set.rows) firsts[row] = set.rows[0];
  }
  return firsts;
}

}  // namespace workings
