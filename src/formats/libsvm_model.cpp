#include "formats/libsvm_model.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "formats/libsvm_text.h"

namespace workings {
namespace {

// Prediction expands a sparse row into one double for each input.
constexpr size_t max_inputs = size_t{1} << 27;

Target target_of(const LibsvmModel& model) {
  if (is_regression(model.parts.type)) return {.name = "label", .task = Task::regression};
  Target target{.name = "label", .classes = {"-1", "1"}};
  target.classes.resize(model.parts.classes.size());
  for (size_t c = 0; c < model.labels.size(); ++c) {
    target.classes[model.parts.classes[c]] = std::to_string(model.labels[c]);
  }
  return target;
}

void require_raw_inputs(const Schema& schema) {
  std::vector<NumericTransform> transforms;
  if (schema.numbered) transforms = schema.numbered->transforms;
  for (const InputColumn& input : schema.inputs) {
    if (input.type() == ColumnType::categorical) {
      throw Error(
          tr("a LIBSVM model cannot carry the categories of {0}. Turn them into columns of "
             "0 and 1, or --drop the column, and train again with --scale none",
             quote(input.name)));
    }
    transforms.push_back(input.numeric_transform());
  }
  if (!schema.is_all_numeric() || schema.width() > schema.input_count()) {
    throw Error(
        tr("a LIBSVM model cannot carry text, embeddings, calendar features or a trend. Name the "
           "column in --drop, and train again"));
  }
  if (std::ranges::all_of(transforms, &NumericTransform::is_identity)) return;
  throw Error(
      tr("a LIBSVM model cannot carry the scaling of its inputs. Train again with --scale "
         "none, after svm-scale if the data needs scaling"));
}

std::vector<int32_t> labels_of(const SvmParts& parts, const Target& target) {
  std::vector<int32_t> labels;
  if (!separates_classes(parts.type)) return labels;
  for (const size_t index : parts.classes) {
    const std::string& name = target.classes[index];
    const std::optional<int32_t> label = as_libsvm_label(parse_number(name).value_or(NAN));
    if (!label) {
      throw Error(
          tr("a LIBSVM model's labels are whole numbers of 32 bits, and {0} is not. Number "
             "the classes 1, 2, 3… and train again",
             quote(name)));
    }
    labels.push_back(*label);
  }
  return labels;
}

}  // namespace

bool looks_like_libsvm_model(std::string_view bytes) {
  bytes = trimmed(bytes);
  return bytes.starts_with("svm_type ") || bytes.starts_with("svm_type\t");
}

Pipeline read_libsvm_model(std::string_view bytes, const std::string& file) {
  LibsvmModel model = parse_libsvm_text(bytes, file);
  auto& vectors = std::get<SparseRows<float>>(model.parts.vectors);
  if (model.labels.size() == 1) {
    throw error_at({file}, tr("this model has only one class, so only svm-predict takes it"));
  }
  if (vectors.width > max_inputs) {
    throw error_at({file}, tr("this model has indices of {0} or more, so only svm-predict takes it",
                              max_inputs));
  }
  const uint32_t first_index = std::ranges::count(vectors.indices, 0U) > 0 ? 0 : 1;
  for (uint32_t& index : vectors.indices) index -= first_index;
  vectors.width = std::max<size_t>(vectors.width, first_index + 1) - first_index;

  Pipeline pipeline{&kind_named("svm")};
  pipeline.schema.numbered = NumberedInputs{vectors.width, first_index};
  pipeline.schema.target = target_of(model);
  pipeline.model = std::make_shared<Svm>(std::move(model.parts));
  return pipeline;
}

std::string write_libsvm_model(const Pipeline& pipeline) {
  const auto* svm = pipeline.model.find<Svm>();
  if (svm == nullptr) {
    throw Error(tr("a LIBSVM model holds only an SVM. Train with --model svm, or export to .json"));
  }
  if (svm->parts().kernel.kind == KernelKind::exponential) {
    throw Error(tr("LIBSVM has no exponential kernel. Train again with --kernel rbf"));
  }
  const Schema& schema = pipeline.schema;
  require_raw_inputs(schema);
  if (!pipeline.decision.is_plain()) {
    throw Error(
        tr("a LIBSVM model cannot carry a calibration, a threshold or class priors. Train "
           "again with --model svm, and without the option that added them"));
  }
  const std::vector<int32_t> labels = labels_of(svm->parts(), schema.target);
  const size_t first_index = schema.numbered ? schema.numbered->first_index : 1;
  const auto index_of = [&](size_t feature) { return feature + first_index; };
  if (!is_regression(svm->parts().type)) return format_libsvm_text(svm->parts(), labels, index_of);

  // The target's scaling is linear, so it can be folded into the coefficients and the bias.
  SvmParts parts = svm->parts();
  const Scaling scaling = schema.target.scaling;
  for (double& coefficient : parts.coefficients) coefficient *= scaling.spread;
  parts.biases[0] = scaling.undo(parts.biases[0]);
  parts.laplace_scale *= scaling.spread;
  return format_libsvm_text(parts, labels, index_of);
}

}  // namespace workings
