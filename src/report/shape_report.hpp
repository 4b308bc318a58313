#pragma once

#include "base/json.hpp"
#include "isoflop/shape.hpp"
#include "report/document.hpp"

namespace isoflop {

struct ShapeReport {
  Decoder decoder;
  std::optional<double> tokens{};
  std::optional<double> loss{};
  std::vector<std::string> remarks{};

  [[nodiscard]] Json json() const;
  void write(Document& out) const;
  /// A Llama configuration for Hugging Face's `transformers`.
  [[nodiscard]] std::string config() const;
};

inline constexpr const char* dense_shapes_only =
    "There is no shape, as this is a mixture of experts and shapes are dense only.";

}  // namespace isoflop
