#pragma once

#include <cmath>

namespace isoflop::reference {

/// A value with its derivative. Running the printed formula on these gives exact slopes that owe
/// nothing to the hand-derived ones of the fast path.
struct Dual {
  double value;
  double slope;

  // NOLINTNEXTLINE(google-explicit-constructor): a number is a constant
  Dual(double constant, double derivative = 0) : value(constant), slope(derivative) {}
};

inline Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
inline Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
inline Dual operator*(Dual a, Dual b) {
  return {a.value * b.value, (a.slope * b.value) + (a.value * b.slope)};
}
inline Dual operator/(Dual a, Dual b) {
  const double ratio = a.value / b.value;
  return {ratio, (a.slope - (ratio * b.slope)) / b.value};
}
inline Dual min(Dual a, Dual b) { return b.value < a.value ? b : a; }
inline Dual expm1(Dual a) { return {std::expm1(a.value), a.slope == 0 ? 0 : std::exp(a.value) * a.slope}; }
inline Dual pow(Dual a, double exponent) {
  const double power = std::pow(a.value, exponent);
  return {power, exponent * power * (a.slope / a.value)};
}

}  // namespace isoflop::reference
