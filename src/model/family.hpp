#pragma once

// What each family of laws is made of.

#include "model/limits.hpp"

namespace isoflop {

inline constexpr std::array family_names{"chinchilla", "overfit", "formula"};
inline const char* name_of(Family family) { return family_names[static_cast<std::size_t>(family)]; }
Family family_named(std::string_view name);

/// A constant of a law, under the name that law files, options and JSON give it.
struct ConstantKey {
  std::string_view name;
  double Constants::* member;  ///< Null for one of a form's own.
  Limit limit;
  bool required;
  std::size_t own = 0;

  [[nodiscard]] double& of(Constants& constants) const {
    return member != nullptr ? constants.*member : constants.own[own];
  }
  [[nodiscard]] double of(const Constants& constants) const {
    return member != nullptr ? constants.*member : constants.own[own];
  }
};
using ConstantKeys = std::vector<ConstantKey>;

/// A form's constants come first, in its order. They refer to the law.
ConstantKeys keys_of(const Law& law);
/// Letter case counts only in a formula.
std::optional<ConstantKey> find_key(const Law& law, std::string_view name);
std::optional<ConstantKey> exact_key(const Law& law, std::string_view name);
ConstantKey constant_key(const Law& law, std::string_view name);

/// Null for the chinchilla family.
const Form* form_of(const Law& law);
/// Its loss, as a law file would have it.
std::string equation_of(const Law& law);
/// Whether its repeat_decay is of any use.
bool discounts_repeats(const Law& law);
bool has_total_params(const Law& law);
std::span<const Choice> choices_of(const Law& law);
/// With one value for each choice.
Law with_choices(Law law, std::span<const double> values);
/// Whether a table's heading for its sizes says that they leave the embeddings out.
bool names_non_embedding(std::string_view heading);
/// Of all these laws, each once.
std::vector<std::string> choice_names(std::span<const Law> laws);

/// The factor by which a value lies outside a range; under 1 inside it.
inline double times_outside(Interval range, double value) {
  return std::max(value / range.high, range.low / value);
}
/// The most of those, for a model's size, its tokens and its 6ND.
inline double times_outside(const FittedRange& fitted, double params, double tokens) {
  return std::max({times_outside(fitted.params, params), times_outside(fitted.tokens, tokens),
                   times_outside(fitted.compute, 6 * params * tokens)});
}
/// An answer that lies further than this outside a law's runs is extrapolated.
inline constexpr double near_enough_to_fitted = 2;

bool is_builtin(std::string_view name);

void validate(const Law& law, const Constants& constants);
void require_draws(const Law& law, Mention asker);

}  // namespace isoflop
