#include "pipeline/members.h"

#include <algorithm>

namespace workings {
namespace {

struct ModelPlace {
  size_t schema;
  size_t member;
  size_t model;

  auto operator<=>(const ModelPlace&) const = default;
};

std::vector<ModelPlace> places_by_schema(const std::vector<Member>& members) {
  std::vector<ModelPlace> places;
  for (size_t m = 0; m < members.size(); ++m) {
    for (size_t k = 0; k < members[m].models.size(); ++k)
      places.push_back({members[m].schemas[k], m, k});
  }
  std::ranges::sort(places);
  return places;
}

}  // namespace

// A member may lack a column: a CNN keeps a constant pixel, and a sample may have left one out.
ColumnMatch match_for_member(const Schema& ensemble, const ColumnMatch& match, const Schema& own,
                             const Table& table) {
  if (own.numbered) return match;
  ColumnMatch found{.target = match.target};
  for (size_t i = 0; i < ensemble.inputs.size() && found.inputs.size() < own.inputs.size(); ++i) {
    if (ensemble.inputs[i].name == own.inputs[found.inputs.size()].name)
      found.inputs.push_back(match.inputs[i]);
  }
  return found.inputs.size() == own.inputs.size() ? found : match_columns(own, table);
}

void for_each_answer(const Pipeline& ensemble, const Table& table, const ColumnMatch& match,
                     const Rows& rows, FunctionRef<void(size_t, size_t, const Predictions&)> use) {
  const Rows in_order = all_rows(rows.size());
  if (rows.size() != table.rows || rows != in_order)
    return for_each_answer(ensemble, table.with_rows(rows), match, in_order, use);
  std::optional<size_t> encoded_schema;
  Features features;
  std::vector<double> offsets;
  for (const auto [schema, member, model] : places_by_schema(ensemble.members)) {
    const Pipeline& own = ensemble.members[member].models[model];
    if (encoded_schema != schema) {
      encoded_schema = schema;
      const ColumnMatch columns = match_for_member(ensemble.schema, match, own.schema, table);
      features = Encoder(own.schema, table, columns).encode();
      offsets = trend_offsets(own.schema, table, columns);
    }
    use(member, model, predict_rows(own, table, {features, offsets}, rows));
  }
}

RawFeatures no_member_answers(const Pipeline& ensemble, size_t rows) {
  const size_t width = ensemble.model.inputs();
  require_memory(rows, width, sizeof(double));
  return {std::vector<size_t>(width), std::vector<double>(rows * width)};
}

void add_member_answers(const Pipeline& ensemble, size_t member, const Predictions& own,
                        size_t first_row, RawFeatures& answers) {
  const size_t outputs = ensemble.model.outputs();
  const auto models = static_cast<double>(ensemble.members[member].models.size());
  for (size_t r = 0; r < own.values.size(); ++r) {
    double* means = &answers.values[(first_row + r) * answers.cols() + member * outputs];
    for (size_t c = 0; c < outputs; ++c) means[c] += answer_of(own, r, c) / models;
  }
}

RawFeatures member_answers(const Pipeline& ensemble, const Table& table, const ColumnMatch& match,
                           const Rows& rows) {
  // Blocks bound the memory of the members' features.
  constexpr size_t block_rows = 32'768;
  RawFeatures answers = no_member_answers(ensemble, rows.size());
  for (size_t first = 0; first < rows.size(); first += block_rows) {
    const auto some = std::span(rows).subspan(first, std::min(block_rows, rows.size() - first));
    for_each_answer(ensemble, table, match, {some.begin(), some.end()},
                    [&](size_t member, size_t, const Predictions& own) {
                      add_member_answers(ensemble, member, own, first, answers);
                    });
  }
  return answers;
}

Pipeline with_models_of_fold(Pipeline ensemble, size_t fold) {
  for (Member& member : ensemble.members) {
    member.models = {Pipeline(member.models.at(fold))};
    member.schemas = {member.schemas[fold]};
  }
  return ensemble;
}

}  // namespace workings
