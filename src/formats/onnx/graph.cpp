#include "formats/onnx/graph.h"

#include <bit>
#include <numeric>
#include <protozero/pbf_writer.hpp>
#include <utility>

#include "base/error.h"

namespace workings::onnx {
namespace {

using protozero::pbf_writer;

// The fields' numbers in onnx.proto, for each of its messages.
namespace in_model {
enum { ir_version = 1, producer = 2, producer_version = 3, graph = 7, opset = 8 };
}
namespace in_opset {
enum { domain = 1, version = 2 };
}
namespace in_graph {
enum { node = 1, name = 2, initializer = 5, input = 11, output = 12 };
}
namespace in_node {
enum { input = 1, output = 2, operation = 4, attribute = 5, domain = 7 };
}
namespace in_attribute {
enum { name = 1, integer = 3, text = 4, graph = 6, floats = 7, integers = 8, texts = 9, type = 20 };
}
namespace in_tensor {
enum { size = 1, type = 2, text = 6, name = 8, bytes = 9 };
}
namespace in_value {
enum { name = 1, type = 2, tensor = 1, element = 1, shape = 2, axis = 1, size = 1, size_name = 2 };
}

constexpr const char* ml_domain = "ai.onnx.ml";

void declare(std::string& body, int role, const Value& value, const Shape& shape) {
  pbf_writer graph(body);
  pbf_writer info(graph, role);
  info.add_string(in_value::name, value.name);
  pbf_writer type(info, in_value::type);
  pbf_writer tensor(type, in_value::tensor);
  tensor.add_int32(in_value::element, static_cast<int32_t>(value.type));
  // Apart, since a nested writer would drop a scalar's empty shape.
  std::string axes;
  pbf_writer axes_writer(axes);
  for (const size_t size : shape) {
    pbf_writer axis(axes_writer, in_value::axis);
    if (size == any_rows) {
      axis.add_string(in_value::size_name, "rows");
    } else {
      axis.add_uint64(in_value::size, size);
    }
  }
  tensor.add_message(in_value::shape, axes);
}

void write_attribute(pbf_writer out, const Attribute& attribute) {
  using namespace in_attribute;
  constexpr std::array type_numbers{2, 3, 7, 6, 8, 5};  // in the variant's order
  const auto& value = attribute.value;
  out.add_string(name, attribute.name);
  out.add_int32(type, type_numbers[value.index()]);
  if (const auto* own = std::get_if<int64_t>(&value)) out.add_int64(integer, *own);
  if (const auto* own = std::get_if<std::string>(&value)) out.add_string(text, *own);
  if (const auto* own = std::get_if<Subgraph>(&value)) out.add_message(graph, own->bytes);
  if (const auto* own = std::get_if<Ints>(&value))
    out.add_packed_int64(integers, own->begin(), own->end());
  if (const auto* own = std::get_if<std::vector<float>>(&value))
    out.add_packed_float(floats, own->begin(), own->end());
  if (const auto* own = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& one : *own) out.add_string(texts, one);
  }
}

void write_node(std::string& body, const std::string& operation, const std::vector<Value>& inputs,
                const Attributes& attributes, const std::vector<Value>& outputs) {
  pbf_writer graph(body);
  pbf_writer node(graph, in_graph::node);
  for (const Value& input : inputs) node.add_string(in_node::input, input.name);
  for (const Value& output : outputs) node.add_string(in_node::output, output.name);
  const bool is_ml = operation.starts_with("ml.");
  node.add_string(in_node::operation, operation.substr(is_ml ? 3 : 0));
  if (is_ml) node.add_string(in_node::domain, ml_domain);
  for (const Attribute& attribute : attributes)
    write_attribute({node, in_node::attribute}, attribute);
}

std::vector<Value> both(const Operand& left, const Operand& right) {
  const auto& tensor = std::get<Value>(left.index() == 0 ? left : right);
  const auto as_value = [&](const Operand& side) {
    return side.index() == 0 ? std::get<Value>(side)
                             : tensor.graph->scalar(std::get<double>(side), tensor.type);
  };
  return {as_value(left), as_value(right)};
}

}  // namespace

void Graph::require_fits(size_t bytes) const {
  if (bytes > most_bytes_)
    throw Error(tr("the model is too large for an ONNX file, which holds at most 2 GB"));
}

Value Graph::fresh(Type type) {
  std::string name = "/" + std::to_string(++names_);
  while (input_names_.contains(name)) name += "_";
  return {this, name, type};
}

Value Graph::input(const std::string& name, Type type, const Shape& shape) {
  input_names_.insert(name);
  Value value{this, name, type};
  declare(body_, in_graph::input, value, shape);
  return value;
}

void Graph::output(std::string name, const Value& value, const Shape& shape) {
  while (input_names_.contains(name)) name += "_";
  const Value named{this, name, value.type};
  write_node(body_, "Identity", {value}, {}, {named});
  declare(body_, in_graph::output, named, shape);
}

Value Graph::store(Type type, const Shape& shape, std::span<const std::byte> bytes) {
  static_assert(std::endian::native == std::endian::little);
  require_fits(constants_.size() + body_.size() + bytes.size());
  Value value = fresh(type);
  pbf_writer graph(constants_);
  pbf_writer tensor(graph, in_graph::initializer);
  tensor.add_string(in_tensor::name, value.name);
  tensor.add_int32(in_tensor::type, static_cast<int32_t>(type));
  for (const size_t size : shape) tensor.add_uint64(in_tensor::size, size);
  tensor.add_bytes(in_tensor::bytes, reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return value;
}

Value Graph::constant(std::span<const double> values, Type type, Shape shape) {
  if (type == Type::float32)
    return constant(std::vector<float>(values.begin(), values.end()), std::move(shape));
  return store(type, shape.empty() ? Shape{values.size()} : shape, std::as_bytes(values));
}

Value Graph::constant(std::span<const float> values, Shape shape) {
  return store(Type::float32, shape.empty() ? Shape{values.size()} : std::move(shape),
               std::as_bytes(values));
}

Value Graph::constant(const Ints& values) {
  return store(Type::int64, {values.size()}, std::as_bytes(std::span(values)));
}

Value Graph::constant(const std::vector<std::string>& values) {
  return node("Constant", {}, {{"value_strings", values}}, {Type::text})[0];
}

Value Graph::scalar(double value, Type type) {
  return cast(store(Type::float64, {}, std::as_bytes(std::span(&value, 1))), type);
}

std::vector<Value> Graph::node(const std::string& operation, const std::vector<Value>& inputs,
                               const Attributes& attributes, const std::vector<Type>& outputs) {
  std::vector<Value> results;
  for (const Type type : outputs) results.push_back(fresh(type));
  write_node(body_, operation, inputs, attributes, results);
  require_fits(constants_.size() + body_.size());
  return results;
}

Value Graph::loop(size_t most_steps, const Value& state, const Shape& shape,
                  const std::function<std::pair<Value, Value>(const Value&)>& step) {
  std::string outer = std::exchange(body_, {});
  pbf_writer(body_).add_string(in_graph::name, "step");
  declare(body_, in_graph::input, fresh(Type::int64), {});
  declare(body_, in_graph::input, fresh(Type::truth), {});
  const Value before = fresh(state.type);
  declare(body_, in_graph::input, before, shape);
  const auto [goes_on, after] = step(before);
  declare(body_, in_graph::output, goes_on, {});
  declare(body_, in_graph::output, after, shape);
  Subgraph body{std::exchange(body_, std::move(outer))};
  return op(state.type, "Loop",
            {scalar(static_cast<double>(most_steps), Type::int64), scalar(1, Type::truth), state},
            {{"body", std::move(body)}});
}

std::string Graph::file(const std::string& version) const {
  std::string graph = constants_ + body_;
  pbf_writer(graph).add_string(in_graph::name, "model");
  std::string bytes;
  pbf_writer model(bytes);
  model.add_int64(in_model::ir_version, 8);
  model.add_string(in_model::producer, "workings");
  model.add_string(in_model::producer_version, version);
  model.add_message(in_model::graph, graph);
  for (const auto& [domain, number] : {std::pair{"", 17}, {ml_domain, 3}}) {
    pbf_writer opset(model, in_model::opset);
    opset.add_string(in_opset::domain, domain);
    opset.add_int64(in_opset::version, number);
  }
  require_fits(bytes.size());
  return bytes;
}

Value op(Type type, const std::string& operation, const std::vector<Value>& inputs,
         const Attributes& attributes) {
  return inputs[0].graph->node(operation, inputs, attributes, {type})[0];
}

Value op(const std::string& operation, const std::vector<Value>& inputs,
         const Attributes& attributes) {
  return op(inputs[0].type, operation, inputs, attributes);
}

Value pairwise(const std::string& operation, const Operand& left, const Operand& right) {
  return op(operation, both(left, right));
}
Value operator+(const Operand& left, const Operand& right) { return pairwise("Add", left, right); }
Value operator-(const Operand& left, const Operand& right) { return pairwise("Sub", left, right); }
Value operator*(const Operand& left, const Operand& right) { return pairwise("Mul", left, right); }
Value operator/(const Operand& left, const Operand& right) { return pairwise("Div", left, right); }

Value indicator(const std::string& comparison, const Operand& left, const Operand& right) {
  const std::vector<Value> sides = both(left, right);
  return cast(op(Type::truth, comparison, sides), sides[0].type);
}

Value cast(const Value& x, Type type) {
  return x.type == type ? x : op(type, "Cast", {x}, {{"to", static_cast<int64_t>(type)}});
}

Value reshape(const Value& x, const Shape& shape) {
  return op("Reshape", {x, x.graph->constant(Ints(shape.begin(), shape.end()))});
}

Value join(const std::vector<Value>& parts, int64_t axis) {
  return op("Concat", parts, {{"axis", axis}});
}

Value pick(const Value& x, const Ints& places, int64_t axis) {
  return op("Gather", {x, x.graph->constant(places)}, {{"axis", axis}});
}

Value sum(const Value& x, int64_t axis) {
  return op("ReduceSum", {x, x.graph->constant(Ints{axis})});
}

Value counting(Graph& graph, size_t count, Type type) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return cast(graph.constant(numbers), type);
}

}  // namespace workings::onnx
