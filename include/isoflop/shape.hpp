#pragma once

// From a number of parameters to a dense Llama-style decoder that can be built.

#include <cstdint>
#include <optional>

#include "isoflop/law.hpp"

namespace isoflop {

struct Decoder {
  std::int64_t width = 0;
  std::int64_t layers = 0;
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  std::int64_t ffn = 0;
  std::int64_t vocab = 128'256;
  bool tied = false;  ///< The input and the output share their embeddings.

  [[nodiscard]] std::int64_t non_embedding_params() const {
    return (layers * width * ((2 * width) + (2 * kv_heads * head_dim) + (3 * ffn) + 2)) + width;
  }
  [[nodiscard]] std::int64_t params() const {
    return ((tied ? 1 : 2) * vocab * width) + non_embedding_params();
  }
};

struct ShapeOptions {
  Decoder held{};                 ///< Parts that are 0 are chosen.
  double aspect = 128;            ///< The width over the layers to aim for.
  bool non_embedding = false;     ///< Sizes leave the embeddings out.
  Interval allowed{0, infinity};  ///< Sizes that the shape must stay between.

  [[nodiscard]] double size_of(const Decoder& decoder) const {
    return static_cast<double>(non_embedding ? decoder.non_embedding_params() : decoder.params());
  }
};

/// The most usual shape within 1% of a size, or else the nearest. Without a size, the held parts completed.
/// Throws InputError if they do not fit together, or if nothing is within 5%.
Decoder find_shape(std::optional<double> params, const ShapeOptions& options = {});

/// Where to start tuning, by Li et al. 2025's Step Law.
struct Recipe {
  double learning_rate;
  double batch_tokens;
  /// The model and its tokens, over the largest that the Step Law was fitted on.
  double times_fitted_params;
  double times_fitted_tokens;
};
Recipe recipe_for(const Decoder& decoder, double tokens);

}  // namespace isoflop
