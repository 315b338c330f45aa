#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace workings {

// A strided view of borrowed numbers, such as a column of a data frame, which reads them as
// doubles. Integers are codes from 0 up, and the one with all its bits set (−1) is missing.
class NumberView {
 public:
  template <class Number>
  NumberView(const Number* first, size_t size, size_t stride = 1)
      : first_(first), size_(size), stride_(stride), type_(type_of<Number>()) {}

  size_t size() const { return size_; }

  double operator[](size_t i) const {
    if (type_ == Type::float32) return at<float>(i);
    if (type_ == Type::float64) return at<double>(i);
    if (type_ == Type::code8) return code_at<uint8_t>(i);
    return type_ == Type::code16 ? code_at<uint16_t>(i) : code_at<uint32_t>(i);
  }

 private:
  enum class Type : uint8_t { float32, float64, code8, code16, code32 };

  template <class Number>
  static constexpr Type type_of() {
    if constexpr (std::is_integral_v<Number>) {
      static_assert(sizeof(Number) <= sizeof(uint32_t));
      if (sizeof(Number) == 1) return Type::code8;
      return sizeof(Number) == 2 ? Type::code16 : Type::code32;
    } else {
      return std::is_same_v<Number, float> ? Type::float32 : Type::float64;
    }
  }
  template <class Number>
  Number at(size_t i) const {
    return static_cast<const Number*>(first_)[i * stride_];
  }
  template <class Code>
  double code_at(size_t i) const {
    const Code code = at<Code>(i);
    return code == std::numeric_limits<Code>::max() ? NAN : static_cast<double>(code);
  }

  const void* first_;
  size_t size_;
  size_t stride_;
  Type type_;
};

}  // namespace workings
