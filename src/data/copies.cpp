#include "data/copies.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/hash.h"
#include "data/shares.h"

namespace workings {
namespace {

// A numeric column with more different values than this holds measurements.
constexpr size_t most_discrete_values = 20;
constexpr size_t few_columns = 5;

// Of every row of the whole table, from these columns and any block.
std::vector<double> row_hashes(const Table& table, const std::vector<size_t>& columns) {
  std::vector<uint64_t> own(table.rows);
  for (const size_t c : columns) {
    const std::vector<uint64_t> keys = table.columns[c].keys();
    for (size_t row = 0; row < table.rows; ++row) own[row] = mix_bits(own[row] + keys[row] + 1);
  }
  const auto hash_of = [](const auto* first, size_t count) {
    return hash_of_row(0, std::as_bytes(std::span(first, count)));
  };
  const auto* images = std::get_if<Images>(&table.block);
  const auto* sparse = std::get_if<SparseRows<double>>(&table.block);
  // As whole numbers that a double holds exactly, so that the ranks can add them up.
  std::vector<double> all(table.whole_rows());
  for (size_t row = 0; row < table.rows; ++row) {
    if (images != nullptr)
      own[row] += hash_of(images->bytes->data() + row * images->pixels, images->pixels);
    if (sparse != nullptr) {
      const Range entries = sparse->entries(row);
      own[row] += hash_of(sparse->values.data() + entries.begin, entries.size()) +
                  mix_bits(hash_of(sparse->indices.data() + entries.begin, entries.size()));
    }
    all[table.ranks->row_at(row)] = static_cast<double>(own[row] >> 11);
  }
  table.ranks->sum(all);
  return all;
}

// For each of `rows`, the first of them that has the same hash. Any other row gets itself.
Rows first_equal_rows(const std::vector<double>& hashes, const Rows& rows) {
  constexpr Row vacant = UINT32_MAX;
  Rows slots(std::bit_ceil(2 * rows.size() + 1), vacant);
  Rows firsts = all_rows(hashes.size());
  for (const Row row : rows) {
    size_t slot = static_cast<size_t>(hashes[row]) & (slots.size() - 1);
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
  size_t agreeing = 0;   // the most that also have one target
  double by_chance = 0;  // how many such rows there would be if the columns were independent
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

// Fills in `by_chance`. Gives whether any column holds measurements.
bool estimate_chance(const Schema& schema, const Table& table, const ColumnMatch& match,
                     const Rows& labelled, std::vector<EqualRows>& sets) {
  const auto rows = static_cast<double>(labelled.size());
  for (EqualRows& set : sets) set.by_chance = rows;
  bool has_measurements = false;
  const auto is_settled = [](const EqualRows& set) { return set.by_chance < 1e-3; };
  for (size_t i = 0; i < match.inputs.size(); ++i) {
    if (has_measurements && std::ranges::all_of(sets, is_settled)) break;
    const std::vector<uint64_t> keys =
        (*WholeColumns(table, {match.inputs[i]})).columns[match.inputs[i]].keys();
    std::unordered_map<uint64_t, size_t> counts;
    for (const Row row : labelled) ++counts[keys[row]];
    const bool measures = schema.level_count(i) == 0 && counts.size() > most_discrete_values;
    has_measurements |= measures;
    for (EqualRows& set : sets) {
      auto count = static_cast<double>(counts[keys[set.rows[0]]]);
      // A category is expected to recur. That a measurement does is the very thing in question.
      if (measures) count -= static_cast<double>(set.rows.size()) - 0.25;
      set.by_chance *= count / rows;
    }
  }
  return has_measurements;
}

}  // namespace

Rows distinct_rows(const Table& table) {
  Rows rows = all_rows(table.whole_rows());
  const Rows firsts = first_equal_rows(row_hashes(table, all_columns(table)), rows);
  std::erase_if(rows, [&](Row row) { return firsts[row] != row; });
  return rows;
}

Rows find_copies(const Schema& schema, const Table& table, const ColumnMatch& match,
                 const std::vector<double>& targets, const Rows& labelled) {
  std::vector<EqualRows> sets =
      find_equal_rows(first_equal_rows(row_hashes(table, match.inputs), labelled), targets);
  // Copies share their target. Where many equal inputs do not, they are separate observations.
  const auto is_mixed = [](const EqualRows& set) { return set.agreeing < set.rows.size(); };
  if (sets.empty() || 2 * static_cast<size_t>(std::ranges::count_if(sets, is_mixed)) > sets.size())
    return {};
  const bool has_measurements =
      !table.has_block() && estimate_chance(schema, table, match, labelled, sets);
  // Few columns say too little about the chance: categories may imply one another.
  const bool is_narrow = schema.input_count() <= (has_measurements ? 1 : few_columns);
  if (is_narrow && !repeat_evenly(sets, labelled.size())) return {};
  Rows firsts;
  for (const EqualRows& set : sets) {
    const bool is_a_kind_of_row = 10 * set.rows.size() > labelled.size();
    if (set.agreeing < 2 || 4 * set.by_chance > static_cast<double>(set.agreeing) ||
        is_a_kind_of_row)
      continue;
    if (firsts.empty()) firsts = all_rows(table.whole_rows());
    for (const Row row : set.rows) firsts[row] = set.rows[0];
  }
  return firsts;
}

}  // namespace workings
