#include "isoflop/shape.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace isoflop {
namespace {

constexpr std::int64_t usual_head_dim = 128;
constexpr std::int64_t usual_kv_heads = 8;
constexpr std::int64_t ffn_step = 256;
constexpr std::int64_t widest = 1 << 20;
constexpr Interval ffn_ratios{2.5, 4};
constexpr double usual_ffn_ratio = 3.5;
constexpr double aspect_latitude = 1.5;
constexpr double near_enough = 0.01;
constexpr double too_far = 0.05;

double real(std::int64_t whole) { return static_cast<double>(whole); }

/// Fills in whichever of the width, the heads and their size follows from the rest.
Decoder with_attention(Decoder parts) {
  if (parts.width > 0 && parts.heads > 0 && parts.head_dim == 0) {
    if (parts.width % parts.heads != 0)
      reject("<heads>: {} heads do not divide a width of {}; change one, or leave <heads> out", parts.heads,
             parts.width);
    parts.head_dim = parts.width / parts.heads;
  }
  if (parts.head_dim == 0) parts.head_dim = usual_head_dim;
  if (parts.head_dim % 2 != 0)
    reject("<head-dim>: rotary embeddings need heads of an even size, not {}; change it", parts.head_dim);
  if (parts.width == 0) parts.width = parts.heads * parts.head_dim;
  if (parts.width == 0) return parts;
  if (parts.heads == 0)
    parts.heads = std::max<std::int64_t>(1, std::llround(real(parts.width) / real(parts.head_dim)));
  if (parts.heads * parts.head_dim != parts.width || parts.width > widest) {
    reject(
        "<width>: {} heads of {} make a width of {}, and it must be {}; change <width>, <heads> or "
        "<head-dim>",
        parts.heads, parts.head_dim, parts.heads * parts.head_dim,
        parts.width > widest ? formatted("at most {}", widest) : std::to_string(parts.width));
  }
  if (parts.kv_heads == 0) parts.kv_heads = parts.heads % usual_kv_heads == 0 ? usual_kv_heads : parts.heads;
  if (parts.heads % parts.kv_heads != 0)
    reject("<kv-heads>: {} does not divide the {} heads; give a divisor, or leave it out", parts.kv_heads,
           parts.heads);
  return parts;
}

/// The multiples of the step that are within the ratios.
std::pair<std::int64_t, std::int64_t> ffn_range(std::int64_t width) {
  const std::int64_t least = std::llround(std::ceil(ffn_ratios.low * real(width) / ffn_step));
  return {least * ffn_step,
          std::max<std::int64_t>(least, std::llround(std::floor(ffn_ratios.high * real(width) / ffn_step))) *
              ffn_step};
}

std::int64_t ffn_near(double wanted, std::int64_t width) {
  const auto [least, most] = ffn_range(width);
  return std::llround(std::clamp(wanted, real(least), real(most)) / ffn_step) * ffn_step;
}

Decoder completed(Decoder parts, double aspect) {
  if (parts.width == 0) reject("give a size with <params>, or a shape with <width> and <layers>");
  if (parts.layers == 0) parts.layers = std::max<std::int64_t>(1, std::llround(real(parts.width) / aspect));
  if (parts.ffn == 0) parts.ffn = ffn_near(usual_ffn_ratio * real(parts.width), parts.width);
  return parts;
}

class ShapeSearch {
 public:
  ShapeSearch(double params, const ShapeOptions& options, const Decoder& held)
      : params_(params), options_(options), held_(held) {
    if (held.width > 0) try_width(held);
    const std::int64_t step = std::max<std::int64_t>(1, held.kv_heads);
    for (Decoder parts = held; held.width == 0 && (parts.heads += step) * held.head_dim <= widest;) {
      if (!try_width(with_attention(parts))) break;
    }
  }

  [[nodiscard]] const std::optional<Decoder>& best() const { return best_; }
  [[nodiscard]] double miss(const Decoder& shape) const {
    return std::abs((options_.size_of(shape) / params_) - 1);
  }

 private:
  /// Returns whether a wider one is worth trying.
  bool try_width(Decoder shape) {
    const auto size_with = [&](std::int64_t layers, std::int64_t ffn) {
      shape.layers = layers;
      shape.ffn = ffn;
      return options_.size_of(shape);
    };
    const double base = size_with(0, 0);
    const auto [least_ffn, most_ffn] =
        held_.ffn > 0 ? std::pair(held_.ffn, held_.ffn) : ffn_range(shape.width);
    const auto layers_at = [&](std::int64_t ffn) { return (params_ - base) / (size_with(1, ffn) - base); };
    // A held width may need any depth.
    const double usual = real(shape.width) / options_.aspect;
    const Interval depths =
        held_.width > 0 ? Interval{1, 1e5}
                        : Interval{std::ceil(usual / aspect_latitude), std::floor(usual * aspect_latitude)};
    const auto bounded = [&](double layers) {
      return held_.layers > 0 ? held_.layers
                              : std::llround(std::max(depths.low, std::min(layers, depths.high)));
    };
    const std::int64_t deepest = bounded(std::ceil(layers_at(least_ffn)));
    for (std::int64_t layers = bounded(std::floor(layers_at(most_ffn))); layers <= deepest; ++layers) {
      const double without = size_with(layers, 0);
      const double ffn = (params_ - without) / (size_with(layers, 1) - without);
      for (const double nudge : {-0.5, 0.5}) {
        shape.ffn = held_.ffn > 0 ? held_.ffn : ffn_near(ffn + (nudge * ffn_step), shape.width);
        consider(shape);
      }
    }
    return size_with(bounded(1), least_ffn) < 4 * params_;
  }

  void consider(const Decoder& shape) {
    const double size = options_.size_of(shape);
    if (size < options_.allowed.low || size > options_.allowed.high) return;
    // Grouped queries and round widths are what training code and hardware like.
    const double oddness = std::abs(std::log(real(shape.width) / real(shape.layers) / options_.aspect)) +
                           std::abs(std::log(real(shape.ffn) / real(shape.width) / usual_ffn_ratio)) +
                           (shape.heads % usual_kv_heads == 0 ? 0 : 0.5) + (20 * miss(shape));
    const std::pair rank{std::max(miss(shape), near_enough), oddness};
    if (rank >= best_rank_) return;
    best_ = shape;
    best_rank_ = rank;
  }

  double params_;
  const ShapeOptions& options_;
  Decoder held_;
  std::optional<Decoder> best_;
  std::pair<double, double> best_rank_{infinity, infinity};
};

}  // namespace

Decoder find_shape(std::optional<double> params, const ShapeOptions& options) {
  const Decoder held = with_attention(options.held);
  if (!params) return completed(held, options.aspect);
  const ShapeSearch search(*params, options, held);
  const std::optional<Decoder>& best = search.best();
  if (best && search.miss(*best) <= too_far) return *best;

  Decoder narrowest = best.value_or(held);
  narrowest.width = std::max(narrowest.width, held.head_dim);
  const double embeddings = real(narrowest.params() - narrowest.non_embedding_params());
  if (!options.non_embedding && embeddings > 0.5 * *params) {
    reject(
        "<vocab>: {} parameters leave no room for a shape, as a vocabulary of {} takes {} at a width of {}; "
        "give a smaller <vocab>{}",
        format_count(*params, 3), held.vocab, format_count(embeddings, 3), narrowest.width,
        held.tied ? "" : say(", or <tied=true>"));
  }
  reject(
      "no shape with these parts is within 5% of {} parameters{}; hold fewer parts, or give a smaller "
      "<head-dim>",
      format_count(*params, 3),
      best ? formatted(" (the nearest has {})", format_count(options.size_of(*best), 3)) : "");
}

Recipe recipe_for(const Decoder& decoder, double tokens) {
  const double size = real(decoder.non_embedding_params());
  return {1.79 * std::pow(size, -0.713) * std::pow(tokens, 0.307), 0.58 * std::pow(tokens, 0.571),
          size / 1.07e9, tokens / 100e9};
}

}  // namespace isoflop
