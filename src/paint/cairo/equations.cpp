#include "paint/cairo/equations.h"

namespace workings {
namespace {

class MathLayout {
 public:
  explicit MathLayout(Typesetter& typesetter) : typesetter_(typesetter) {}

  MathBox of(std::span<const Equation> equations, double size) {
    std::vector<MathBox> boxes;
    for (const Equation& equation : equations) {
      if (!boxes.empty()) boxes.push_back({.width = 2 * size});
      if (equation.typeset != nullptr) next_ = equation.typeset->tokens.data();
      boxes.push_back(equation.typeset != nullptr ? read(size)
                                                  : letters(equation.line, Face::maths, size));
    }
    return in_a_row(boxes);
  }

 private:
  using Kind = MathToken::Kind;

  MathBox read(double size) {
    const MathToken& token = *next_++;
    if (token.kind <= Kind::italic)
      return letters(std::string(token.text),
                     token.kind == Kind::italic ? Face::variable : Face::maths, size);
    std::vector<MathBox> parts;
    for (size_t p = 0; p < token.parts; ++p)
      parts.push_back(read(token.kind == Kind::scripts && p > 0 ? 0.72 * size : size));
    if (token.kind == Kind::fraction) return fraction(parts[0], parts[1], size);
    if (token.kind == Kind::root) return root(parts[0], size);
    return token.kind == Kind::scripts ? scripts(parts, size) : in_a_row(parts);
  }

  MathBox letters(const std::string& text, Face face, double size) {
    const TextStyle style{size, colours::ink, face};
    const double top = typesetter_.ascent(text, style);
    const double overhang = face == Face::variable ? 0.06 * size : 0;
    return {typesetter_.measure(text, style).width + overhang, 0.85 * size, 0.25 * size,
            [=](Canvas& canvas, CanvasPoint at) {
              canvas.paragraph(text, {at.x, at.y - top}, style);
            }};
  }

  static MathBox in_a_row(const std::vector<MathBox>& parts) {
    MathBox row{.paint = [parts](Canvas& canvas, CanvasPoint at) {
      for (const MathBox& part : parts) {
        part.paint(canvas, at);
        at.x += part.width;
      }
    }};
    for (const MathBox& part : parts) {
      row.width += part.width;
      row.ascent = std::max(row.ascent, part.ascent);
      row.descent = std::max(row.descent, part.descent);
    }
    return row;
  }

  static MathBox fraction(const MathBox& over, const MathBox& under, double size) {
    const double width = std::max(over.width, under.width) + 0.4 * size;
    const double axis = 0.32 * size;
    const double gap = 0.1 * size;
    return {width, axis + gap + over.height(), gap + under.height() - axis,
            [=](Canvas& canvas, CanvasPoint at) {
              const double y = at.y - axis;
              over.paint(canvas, {at.x + (width - over.width) / 2, y - gap - over.descent});
              under.paint(canvas, {at.x + (width - under.width) / 2, y + gap + under.ascent});
              canvas.line({at.x + gap, y}, {at.x + width - gap, y}, {colours::ink, size / 16});
            }};
  }

  static MathBox root(const MathBox& inside, double size) {
    const double sign = 0.7 * size;
    const double top = inside.ascent + 0.1 * size;
    return {sign + inside.width, top, inside.descent, [=](Canvas& canvas, CanvasPoint at) {
              const auto point = [&](double x, double y) {
                return CanvasPoint{at.x + x, at.y + y};
              };
              canvas.line(
                  std::array{point(0.1 * sign, -0.35 * size), point(0.4 * sign, inside.descent / 2),
                             point(0.85 * sign, -top), point(sign + inside.width, -top)},
                  {colours::ink, size / 16});
              inside.paint(canvas, point(sign, 0));
            }};
  }

  static MathBox scripts(const std::vector<MathBox>& parts, double size) {
    const MathBox& base = parts[0];
    const double down = (parts[2].width > 0 ? 0.32 : 0.22) * size;
    const double up = base.ascent - 0.42 * size;
    return {base.width + std::max(parts[1].width, parts[2].width) + 0.06 * size,
            std::max(base.ascent, up + parts[2].ascent),
            std::max(base.descent, down + parts[1].descent), [=](Canvas& canvas, CanvasPoint at) {
              parts[0].paint(canvas, at);
              parts[1].paint(canvas, {at.x + parts[0].width, at.y + down});
              parts[2].paint(canvas, {at.x + parts[0].width, at.y - up});
            }};
  }

  Typesetter& typesetter_;
  const MathToken* next_ = nullptr;
};

}  // namespace

MathBox typeset(std::span<const Equation> equations, double size, double width,
                Typesetter& typesetter) {
  MathLayout layout(typesetter);
  const MathBox natural = layout.of(equations, size);
  return natural.width <= width ? natural : layout.of(equations, size * width / natural.width);
}

}  // namespace workings
