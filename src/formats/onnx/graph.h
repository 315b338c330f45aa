#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

// Builds an ONNX file from formulas over tensors. It knows no model.
namespace workings::onnx {

// Numbered as in onnx.proto.
enum class Type { float32 = 1, int64 = 7, text = 8, truth = 9, float64 = 11 };

using Ints = std::vector<int64_t>;
using Shape = std::vector<size_t>;
// In the shape of an input or an output.
inline constexpr size_t any_rows = SIZE_MAX;

class Graph;

// A tensor that the graph has or computes.
struct Value {
  Graph* graph = nullptr;
  std::string name;
  Type type = Type::float32;
};

struct Subgraph {
  std::string bytes;
};

struct Attribute {
  std::string name;
  std::variant<int64_t, std::string, Ints, std::vector<float>, std::vector<std::string>, Subgraph>
      value;
};
using Attributes = std::vector<Attribute>;

class Graph {
 public:
  // Protocol Buffers cannot parse a message of 2 GiB or more. Whatever would make the file larger
  // than `most_bytes` throws.
  explicit Graph(size_t most_bytes = INT32_MAX) : most_bytes_(most_bytes) {}

  Value input(const std::string& name, Type type, const Shape& shape);
  // After all the inputs. A name that an input has taken gets an underscore.
  void output(std::string name, const Value& value, const Shape& shape);

  // With no shape, a list.
  Value constant(std::span<const double> values, Type type, Shape shape = {});
  Value constant(std::span<const float> values, Shape shape = {});
  Value constant(const Ints& values);
  Value constant(const std::vector<std::string>& values);
  Value scalar(double value, Type type);

  // An `operation` that starts with "ml." is from the domain ai.onnx.ml.
  std::vector<Value> node(const std::string& operation, const std::vector<Value>& inputs,
                          const Attributes& attributes, const std::vector<Type>& outputs);

  // Replaces `state` by the second of what `step` gives, until the first is false.
  Value loop(size_t most_steps, const Value& state, const Shape& shape,
             const std::function<std::pair<Value, Value>(const Value&)>& step);

  std::string file(const std::string& version) const;

 private:
  void require_fits(size_t bytes) const;
  Value fresh(Type type);
  Value store(Type type, const Shape& shape, std::span<const std::byte> bytes);

  size_t most_bytes_;
  std::string body_;  // the fields of the graph or loop that is being built
  std::string constants_;
  std::set<std::string> input_names_;
  size_t names_ = 0;
};

// The result has the type of the first input.
Value op(const std::string& operation, const std::vector<Value>& inputs,
         const Attributes& attributes = {});
Value op(Type type, const std::string& operation, const std::vector<Value>& inputs,
         const Attributes& attributes = {});

// A tensor, or a number that takes the other side's type.
using Operand = std::variant<Value, double>;
Value operator+(const Operand& left, const Operand& right);
Value operator-(const Operand& left, const Operand& right);
Value operator*(const Operand& left, const Operand& right);
Value operator/(const Operand& left, const Operand& right);
// Max, Min, Pow
Value pairwise(const std::string& operation, const Operand& left, const Operand& right);
// Greater, Equal and so on: 1 where it holds and else 0, in the operands' type.
Value indicator(const std::string& comparison, const Operand& left, const Operand& right);

Value cast(const Value& x, Type type);
// A 0 keeps that size.
Value reshape(const Value& x, const Shape& shape);
Value join(const std::vector<Value>& parts, int64_t axis = 1);
Value pick(const Value& x, const Ints& places, int64_t axis = 1);
// It keeps the axis, with a size of 1.
Value sum(const Value& x, int64_t axis = 1);
// 0, 1, 2…
Value counting(Graph& graph, size_t count, Type type);

}  // namespace workings::onnx
