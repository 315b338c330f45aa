#include "pipeline/contributions/mixer.h"

#include <algorithm>
#include <set>

#include "pipeline/members.h"
#include "pipeline/study/probe.h"

namespace workings {
namespace {

bool is_same_cell(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace

// The table and the background under one schema, with the models that take it.
class RowMixer::Encoding {
 public:
  struct User {
    const Pipeline* model;
    size_t member;
  };

  // `inputs` gives the whole pipeline's input for each of the schema's, unless they are numbered.
  Encoding(const Schema& schema, const Table& table, const ColumnMatch& match,
           const Table& background, const ColumnMatch& inputs)
      : schema_(schema),
        inputs_(inputs.inputs),
        features_(Encoder(schema, table, match).encode()),
        offsets_(trend_offsets(schema, table, match)),
        background_offsets_(trend_offsets(schema, background, inputs)) {
    const Features others = Encoder(schema, background, inputs).encode();
    background_ = copy_for_probing(others, all_rows(background.rows));
    is_sparse_ = std::holds_alternative<SparseRows<float>>(features_) ||
                 std::holds_alternative<SparseRows<float>>(others);
    for (size_t i = 0; i < schema.input_count(); ++i)
      starts_.push_back(starts_.back() + schema.input_width(i));
  }

  size_t cells_in_a_row() const { return is_sparse_ ? 1024 : starts_.back(); }

  void mark_differences(Row row, std::vector<std::set<size_t>>& differing) const {
    const std::vector<double> own = copy_for_probing(features_, {row}).values;
    for (size_t b = 0; b < differing.size(); ++b) {
      for (size_t i = 0; i + 1 < starts_.size(); ++i) {
        if (!std::equal(own.data() + starts_[i], own.data() + starts_[i + 1],
                        background_.row(b) + starts_[i], is_same_cell))
          differing[b].insert(whole_input(i));
      }
      if (!offsets_.empty() && offsets_[row] != background_offsets_[b])
        differing[b].insert(trend_input());
    }
  }

  // The features and the offsets of these mixed rows.
  std::pair<Features, std::vector<double>> mix(Row row, Range numbers, Recipe recipe,
                                               std::vector<bool>& is_present) const {
    const std::vector<double> own = copy_for_probing(features_, {row}).values;
    const size_t width = own.size();
    RawFeatures raw{background_.levels,
                    std::vector<double>(schema_.raw ? numbers.size() * width : 0)};
    Matrix dense(schema_.raw || is_sparse_ ? 0 : numbers.size(), width);
    SparseRows<float> sparse{.width = width};
    std::map<Row, std::vector<Nonzero>> nonzeros;
    std::vector<double> offsets;
    for (size_t r = 0; r < numbers.size(); ++r) {
      const Row b = recipe(numbers.begin + r, is_present);
      const double* other = background_.row(b);
      if (!offsets_.empty())
        offsets.push_back(is_present[trend_input()] ? offsets_[row] : background_offsets_[b]);
      if (schema_.raw) {
        mix_dense(own.data(), other, is_present, &raw.values[r * width]);
      } else if (!is_sparse_) {
        mix_dense(own.data(), other, is_present, dense.view().row(r));
      } else {
        if (!nonzeros.contains(b)) nonzeros[b] = nonzeros_of(own.data(), other);
        for (const auto [feature, input] : nonzeros[b]) {
          const double value = (is_present[input] ? own.data() : other)[feature];
          if (value == 0) continue;
          sparse.indices.push_back(feature);
          sparse.values.push_back(static_cast<float>(value));
        }
        sparse.starts.push_back(sparse.values.size());
      }
    }
    if (schema_.raw) return {std::move(raw), offsets};
    return {is_sparse_ ? Features(std::move(sparse)) : Features(std::move(dense)), offsets};
  }

  std::vector<User> users;

 private:
  struct Nonzero {
    uint32_t feature;
    uint32_t input;
  };

  size_t whole_input(size_t input) const { return schema_.numbered ? input : inputs_[input]; }
  size_t trend_input() const { return whole_input(schema_.target.trend.value().input); }

  template <class Number>
  void mix_dense(const double* own, const double* other, const std::vector<bool>& is_present,
                 Number* mixed) const {
    for (size_t i = 0; i + 1 < starts_.size(); ++i) {
      const double* from = is_present[whole_input(i)] ? own : other;
      for (size_t f = starts_[i], end = starts_[i + 1]; f < end; ++f)
        mixed[f] = static_cast<Number>(from[f]);
    }
  }

  // In either row.
  std::vector<Nonzero> nonzeros_of(const double* own, const double* other) const {
    std::vector<Nonzero> found;
    for (size_t i = 0; i + 1 < starts_.size(); ++i) {
      for (size_t f = starts_[i]; f < starts_[i + 1]; ++f) {
        if (own[f] != 0 || other[f] != 0)
          found.push_back({static_cast<uint32_t>(f), static_cast<uint32_t>(whole_input(i))});
      }
    }
    return found;
  }

  const Schema& schema_;
  std::vector<size_t> inputs_;
  Features features_;
  std::vector<double> offsets_;
  std::vector<double> background_offsets_;
  RawFeatures background_;
  bool is_sparse_;
  std::vector<size_t> starts_{0};  // of each input's features
};

RowMixer::RowMixer(const Pipeline& pipeline, const Background& background, const Table& table,
                   const ColumnMatch& match)
    : pipeline_(pipeline), background_rows_(background.rows), place_{table.file} {
  const Schema& whole = pipeline.schema;
  const Table others = table_of(whole, background);
  const ColumnMatch inputs{all_columns(others)};
  if (!pipeline.is_ensemble())
    encodings_.emplace_back(whole, table, match, others, inputs).users.push_back({&pipeline, 0});
  std::map<size_t, std::vector<Encoding::User>> by_schema;
  for (size_t m = 0; m < pipeline.members.size(); ++m) {
    const Member& member = pipeline.members[m];
    for (size_t k = 0; k < member.models.size(); ++k)
      by_schema[member.schemas[k]].push_back({&member.models[k], m});
  }
  for (const auto& [number, users] : by_schema) {
    const Schema& own = users[0].model->schema;
    encodings_
        .emplace_back(own, table, match_for_member(whole, match, own, table), others,
                      match_for_member(whole, inputs, own, others))
        .users = users;
  }
}

RowMixer::~RowMixer() = default;

std::vector<std::vector<size_t>> RowMixer::differing_inputs(Row row) const {
  std::vector<std::set<size_t>> differing(background_rows_);
  for (const Encoding& encoding : encodings_) encoding.mark_differences(row, differing);
  std::vector<std::vector<size_t>> lists;
  for (const std::set<size_t>& own : differing) lists.emplace_back(own.begin(), own.end());
  return lists;
}

size_t RowMixer::batch_size() const {
  size_t cells = 1;
  for (const Encoding& encoding : encodings_) cells = std::max(cells, encoding.cells_in_a_row());
  return std::clamp<size_t>((1 << 21) / cells, 16, 8192);
}

Predictions RowMixer::predict(Row row, Range numbers, Recipe recipe) const {
  const Rows rows = all_rows(numbers.size());
  std::vector<bool> is_present(pipeline_.schema.input_count());
  if (!pipeline_.is_ensemble()) {
    const auto [features, offsets] = encodings_[0].mix(row, numbers, recipe, is_present);
    return predict_rows(pipeline_, place_, {features, offsets}, rows);
  }
  RawFeatures answers = no_member_answers(pipeline_, rows.size());
  for (const Encoding& encoding : encodings_) {
    const auto [features, offsets] = encoding.mix(row, numbers, recipe, is_present);
    for (const auto [model, member] : encoding.users)
      add_member_answers(pipeline_, member, predict_rows(*model, place_, {features, offsets}, rows),
                         0, answers);
  }
  Predictions blended = pipeline_.model.predict(answers, rows);
  finish_predictions(pipeline_, {}, rows, blended);
  return blended;
}

}  // namespace workings
