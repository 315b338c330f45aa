#include "formats/families/svm.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/svm/probability.h"

namespace workings {
namespace {

Json write_vectors(const Features& vectors, Json& document, Tensors* store) {
  if (const auto* sparse = std::get_if<SparseRows<float>>(&vectors)) {
    const size_t entries = sparse->values.size();
    document["width"] = sparse->width;
    return {
        {"starts", put_tensor(store, "starts",
                              TensorOf<int64_t>{{sparse->starts.size()},
                                                {sparse->starts.begin(), sparse->starts.end()}})},
        {"indices", put_tensor(store, "indices",
                               TensorOf<int32_t>{
                                   {entries}, {sparse->indices.begin(), sparse->indices.end()}})},
        {"values", put_tensor(store, "values", Tensor{{entries}, sparse->values})}};
  }
  const ConstView dense = std::get<Matrix>(vectors).view();
  Tensor tensor{{dense.rows, dense.cols}};
  tensor.values.reserve(dense.rows * dense.cols);
  for (size_t r = 0; r < dense.rows; ++r)
    tensor.values.insert(tensor.values.end(), dense.row(r), dense.row(r) + dense.cols);
  if (dense.rows == 0) document["width"] = dense.cols;
  return put_tensor(store, "vectors", std::move(tensor));
}

size_t read_width(const JsonReader& node) {
  constexpr size_t widest = size_t{1} << 31;
  if (node.count() == 0 || node.count() > widest)
    throw node.fault(tr("a width must be from 1 to {0}", widest));
  return node.count();
}

SparseRows<float> read_sparse(const JsonReader& node, size_t width, const Tensors& store) {
  node.allow_only({"starts", "indices", "values"});
  const auto starts = get_tensor<int64_t>(store, node["starts"], 1).values;
  const auto indices = get_tensor<int32_t>(store, node["indices"], 1, true).values;
  SparseRows<float> rows{{starts.begin(), starts.end()},
                         {indices.begin(), indices.end()},
                         get_tensor(store, node["values"], 1, true).values,
                         width};
  require_count(node["values"], indices.size(), rows.values.size());
  bool valid = rows.starts[0] == 0 && std::ranges::is_sorted(rows.starts) &&
               rows.starts.back() == indices.size();
  for (size_t r = 0; valid && r < rows.rows(); ++r) {
    for (size_t e = rows.starts[r]; e < rows.starts[r + 1]; ++e) {
      valid = valid && rows.indices[e] < width &&
              (e == rows.starts[r] || rows.indices[e - 1] < rows.indices[e]);
    }
  }
  if (!valid)
    throw node.fault(tr("the starts and each row's indices must rise, and stay in range"));
  return rows;
}

Features read_vectors(const JsonReader& document, const Tensors& store) {
  const JsonReader node = document["vectors"];
  if (node.is_object()) return read_sparse(node, read_width(document["width"]), store);
  const Tensor tensor = get_tensor(store, node, 2, document.find("width").has_value());
  if (tensor.values.empty()) return Matrix(0, read_width(document["width"]));
  Matrix dense(tensor.shape[0], tensor.shape[1]);
  for (size_t r = 0; r < dense.rows(); ++r)
    std::copy_n(&tensor.values[r * dense.cols()], dense.cols(), dense.view().row(r));
  return dense;
}

KernelFunction read_kernel(const JsonReader& document) {
  KernelFunction kernel{document["kernel"].choice<KernelKind>()};
  if (kernel.kind != KernelKind::linear && kernel.kind != KernelKind::precomputed) {
    kernel.gamma = document["gamma"].number();
    if (kernel.gamma < 0) throw document["gamma"].fault(tr("{0} must not be negative", "gamma"));
  }
  if (const auto degree = document.find("degree")) kernel.degree = degree->count();
  if (const auto coef0 = document.find("coef0")) kernel.coef0 = coef0->number();
  return kernel;
}

std::vector<size_t> read_order(const JsonReader& document) {
  const auto node = document.find("order");
  if (!node) return {1, 0};
  std::vector<size_t> order;
  for (const JsonReader& item : node->items()) order.push_back(item.count());
  if (order.size() < 2 || !std::ranges::is_permutation(order, all_rows(order.size()))) {
    throw node->fault(tr("expected each class's number once, counting from 0"));
  }
  return order;
}

void read_one_decision(const JsonReader& document, const Tensors& store, SvmParts& parts) {
  parts.coefficients = get_tensor<double>(store, document["coefficients"], 1, true).values;
  require_count(document["coefficients"], parts.size(), parts.coefficients.size());
  parts.biases = {document["bias"].number()};
  if (!separates_classes(parts.type)) return;
  const auto labels = get_tensor<int32_t>(store, document["labels"], 1, true).values;
  require_count(document["labels"], parts.size(), labels.size());
  for (size_t v = 0; v < labels.size(); ++v) {
    if (labels[v] != 1 && labels[v] != -1)
      throw document["labels"].fault(tr("each label must be 1 or -1"));
    parts.vector_classes.push_back(labels[v] > 0 ? 0 : 1);
    parts.coefficients[v] *= labels[v];
  }
}

void read_one_vs_one(const JsonReader& document, const Tensors& store, SvmParts& parts) {
  const size_t class_count = parts.classes.size();
  parts.biases = get_tensor<double>(store, document["bias"], 1).values;
  require_count(document["bias"], class_count * (class_count - 1) / 2, parts.biases.size());
  auto coefficients = get_tensor<double>(store, document["coefficients"], 2, true);
  require_count(document["coefficients"], class_count - 1, coefficients.shape[0]);
  require_count(document["coefficients"], parts.size(), coefficients.shape[1]);
  parts.coefficients = std::move(coefficients.values);
  const auto counts = document["counts"].items();
  require_count(document["counts"], class_count, counts.size());
  for (size_t c = 0; c < class_count; ++c) {
    parts.vector_classes.insert(parts.vector_classes.end(),
                                std::min(counts[c].count(), parts.size() + 1), c);
  }
  if (parts.vector_classes.size() != parts.size())
    throw document["counts"].fault(tr("they must add up to the number of vectors"));
}

}  // namespace

void write_weights(const Svm& model, Json& document, Tensors* store) {
  const SvmParts& parts = model.parts();
  const KernelFunction& kernel = parts.kernel;
  document["type"] = name_of(parts.type);
  document["kernel"] = name_of(kernel.kind);
  if (kernel.kind != KernelKind::linear) document["gamma"] = kernel.gamma;
  if (kernel.kind == KernelKind::poly) document["degree"] = kernel.degree;
  if (kernel.coef0 != 0) document["coef0"] = kernel.coef0;
  if (separates_classes(parts.type) && parts.classes != std::vector<size_t>{1, 0})
    document["order"] = parts.classes;
  Json vectors = write_vectors(parts.vectors, document, store);
  document["vectors"] = std::move(vectors);

  TensorOf<double> coefficients{{parts.size()}, parts.coefficients};
  if (parts.classes.size() > 2) {
    coefficients.shape = {parts.coefficient_rows(), parts.size()};
    for (size_t c = 0; c < parts.classes.size(); ++c)
      document["counts"].push_back(std::ranges::count(parts.vector_classes, c));
  } else if (separates_classes(parts.type)) {
    TensorOf<int32_t> labels{{parts.size()}};
    for (size_t v = 0; v < parts.size(); ++v)
      coefficients.values[v] *= labels.values.emplace_back(parts.vector_classes[v] == 0 ? 1 : -1);
    document["labels"] = put_tensor(store, "labels", std::move(labels));
  }
  document["coefficients"] = put_tensor(store, "coefficients", std::move(coefficients));
  document["bias"] =
      parts.biases.size() == 1
          ? Json(parts.biases[0])
          : put_tensor(store, "bias", TensorOf<double>{{parts.biases.size()}, parts.biases});
  for (const PlattSigmoid& sigmoid : parts.sigmoids)
    document["sigmoids"].push_back({sigmoid.a, sigmoid.b});
  if (parts.laplace_scale > 0) document["laplace_scale"] = parts.laplace_scale;
  if (!parts.density_marks.empty()) document["density_marks"] = parts.density_marks;
}

Pipeline read_weights(SvmFamily, const Kind& kind, const JsonReader& document,
                      const Tensors& store) {
  document.allow_only({"format_version", "model", "type", "kernel", "gamma", "degree", "coef0",
                       "order", "width", "vectors", "labels", "counts", "coefficients", "bias",
                       "sigmoids", "laplace_scale", "density_marks", "schema", "training"});
  SvmParts parts{.kernel = read_kernel(document), .vectors = read_vectors(document, store)};
  if (const auto type = document.find("type")) parts.type = type->choice<SvmType>();
  if (!is_regression(parts.type))
    parts.classes =
        separates_classes(parts.type) ? read_order(document) : std::vector<size_t>{1, 0};
  if (parts.classes.size() > 2) {
    read_one_vs_one(document, store, parts);
  } else {
    read_one_decision(document, store, parts);
  }
  if (const auto node = document.find("sigmoids")) {
    const auto sigmoids = get_tensor<double>(store, *node, 2).values;
    require_count(*node, separates_classes(parts.type) ? 2 * parts.biases.size() : 0,
                  sigmoids.size());
    for (size_t i = 0; i < sigmoids.size(); i += 2)
      parts.sigmoids.push_back({sigmoids[i], sigmoids[i + 1]});
  }
  if (const auto scale = document.find("laplace_scale")) parts.laplace_scale = scale->number();
  if (const auto marks = document.find("density_marks")) {
    parts.density_marks = get_tensor<double>(store, *marks, 1).values;
    require_count(*marks, parts.type == SvmType::one_class ? density_mark_count : 0,
                  parts.density_marks.size());
  }
  Pipeline pipeline = with_positional_schema(kind, std::make_shared<Svm>(std::move(parts)));
  if (pipeline.model.outputs() == 2) pipeline.schema.target.classes = {"-1", "1"};
  return pipeline;
}

}  // namespace workings
