#pragma once

// Base-2 powers and logarithms of Packs. xsimd's own handle cases that cannot arise here, at several
// times the cost. The polynomials are Chebyshev fits.

#include <bit>
#include <limits>

#include "simd/pack.hpp"

namespace isoflop::kernels {
namespace bits {

template <class T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
template <class T>
inline constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
template <class T>
inline constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
/// Floats from here to twice this are the whole numbers, which their low bits hold.
template <class T>
inline constexpr T wholes = static_cast<T>(Word<T>{1} << mantissa_bits<T>);

template <class To, class From, class Arch>
xsimd::batch<To, Arch> cast(const xsimd::batch<From, Arch>& x) {
  return std::bit_cast<typename xsimd::batch<To, Arch>::register_type>(x.data);
}

/// The two halves of x = 2^exponent · mantissa, with the mantissa between √½ and √2, for a positive x.
template <class T, class Arch>
struct Logarithm {
  using Batch = xsimd::batch<T, Arch>;
  using Words = xsimd::batch<Word<T>, Arch>;
  static constexpr auto root_half = std::bit_cast<Word<T>>(static_cast<T>(0.70710678118654752));

  static Words shifted(Batch x) { return cast<Word<T>>(x) + Words(std::bit_cast<Word<T>>(T(1)) - root_half); }
  static Batch exponent(Batch x) {
    return cast<T>((shifted(x) >> mantissa_bits<T>) | Words(std::bit_cast<Word<T>>(wholes<T>))) -
           Batch(wholes<T> + bias<T>);
  }
  static Batch mantissa(Batch x) {
    return cast<T>((shifted(x) & Words((Word<T>{1} << mantissa_bits<T>)-1)) + Words(root_half));
  }
};

/// The two halves of 2^x = scale · 2^fraction, with the fraction between −½ and ½. The scale is 0 or inf
/// outside the type's range.
template <class T, class Arch>
struct Power {
  using Batch = xsimd::batch<T, Arch>;
  static constexpr T rounder = (T(1.5) * wholes<T>)+bias<T>;

  static Batch bounded(Batch x) { return xsimd::min(xsimd::max(x, Batch(-bias<T>)), Batch(bias<T> + 1)); }
  // These take an x that is bounded.
  static Batch fraction(Batch x) { return x - ((x + Batch(rounder)) - Batch(rounder)); }
  static Batch scale(Batch x) { return cast<T>(cast<Word<T>>(x + Batch(rounder)) << mantissa_bits<T>); }
  static Batch scaled(Batch value, Batch x) { return value * scale(x); }
};

#ifdef __AVX512DQ__
template <class T>
struct Power<T, xsimd::avx512dq> {
  using Batch = xsimd::batch<T, xsimd::avx512dq>;
  static constexpr int nearest = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;

  static Batch bounded(Batch x) { return x; }
  static Batch fraction(Batch x) {
    if constexpr (sizeof(T) == 4)
      return _mm512_reduce_ps(x, nearest);
    else
      return _mm512_reduce_pd(x, nearest);
  }
  static Batch scale(Batch x) { return scaled(Batch(1), x); }
  static Batch scaled(Batch value, Batch x) {
    if constexpr (sizeof(T) == 4)
      return _mm512_scalef_ps(value, x - fraction(x));
    else
      return _mm512_scalef_pd(value, x - fraction(x));
  }
};
#endif

}  // namespace bits

/// The highest coefficient comes first.
template <class Real, class... Rest>
Real polynomial(const Real& x, double highest, double next, Rest... rest) {
  if constexpr (sizeof(Real) > 4 * sizeof(typename Real::Batch)) {
    Real sum = mul_add(Real(highest), x, Real(next));
    ((sum = mul_add(sum, x, Real(rest))), ...);
    return sum;
  } else {
    // A few registers in one chain would leave the core waiting, so odd and even powers are summed apart.
    const Real square = x * x;
    Real sums[2]{Real(highest), Real(next)};
    std::size_t turn = 0;
    ((sums[turn % 2] = mul_add(sums[turn % 2], square, Real(rest)), ++turn), ...);
    return mul_add(sums[turn % 2], x, sums[1 - (turn % 2)]);
  }
}

/// (2^x − 1) / x for |x| ≤ ½, to 5e-7 in float32 and to rounding in float64.
template <class Real>
Real power_ratio(const Real& x) {
  if constexpr (is_single<Real>) {
    return polynomial(x, 0.0013381302537320797, 0.009666368515385448, 0.05550381013796457, 0.2402234903802036,
                      ln2);
  } else {
    return polynomial(x, 4.4549605981865186e-10, 7.072585949269223e-09, 1.0178062445845774e-07,
                      1.321544258792169e-06, 1.525273382983612e-05, 0.0001540353044173605,
                      0.0013333558146416936, 0.009618129107606888, 0.0555041086648216, 0.24022650695910097,
                      ln2);
  }
}

template <class T, class Arch, class Registers>
PackOf<T, Arch, Registers> pow2(const PackOf<T, Arch, Registers>& exponent) {
  using Real = PackOf<T, Arch, Registers>;
  const Real x = Real::each([](auto part) { return bits::Power<T, Arch>::bounded(part); }, exponent);
  const Real fraction = Real::each([](auto part) { return bits::Power<T, Arch>::fraction(part); }, x);
  return Real::each([](auto... parts) { return bits::Power<T, Arch>::scaled(parts...); },
                    mul_add(power_ratio(fraction), fraction, Real(1)), x);
}

/// 2^x − 1 for x ≤ 1024, without cancellation.
template <class T, class Arch, class Registers>
PackOf<T, Arch, Registers> pow2m1(const PackOf<T, Arch, Registers>& exponent) {
  using Real = PackOf<T, Arch, Registers>;
  // Below this the result is −1 anyway, and Intel's cores take a hundred cycles over each denormal.
  const Real x = greater(exponent, Real(-64));
  const Real fraction = Real::each([](auto part) { return bits::Power<T, Arch>::fraction(part); }, x);
  const Real scale = Real::each([](auto part) { return bits::Power<T, Arch>::scale(part); }, x);
  return mul_add(scale * fraction, power_ratio(fraction), scale - Real(1));
}

/// Keeps its relative accuracy beside 1: 1.5e-6 in float32, and rounding in float64.
template <class T, class Arch, class Registers>
PackOf<T, Arch, Registers> lg_by_series(const PackOf<T, Arch, Registers>& x) {
  using Real = PackOf<T, Arch, Registers>;
  const Real exponent = Real::each([](auto part) { return bits::Logarithm<T, Arch>::exponent(part); }, x);
  const Real rest =
      Real::each([](auto part) { return bits::Logarithm<T, Arch>::mantissa(part); }, x) - Real(1);
  if constexpr (is_single<Real>) {
    return mul_add(
        rest,
        polynomial(rest, 0.16818659110749742, -0.26796387051589704, 0.29611955722185523, -0.3595244554631842,
                   0.4806131254729207, -0.7213601785760351, 1.442696523046545),
        exponent);
  } else {
    const Real s = rest / (rest + Real(2));
    return mul_add(s,
                   polynomial(s * s, 0.2429160853987535, 0.2614442493522915, 0.32061638813224547,
                              0.4121984020482752, 0.5770780172463286, 0.9617966939243345, 2.885390081777927),
                   exponent);
  }
}

/// To 1e-6 plus rounding in float32, and to rounding in float64. Meaningless for x ≤ 0.
template <class T, class Arch, class Registers>
PackOf<T, Arch, Registers> lg(const PackOf<T, Arch, Registers>& x) {
  return lg_by_series(x);
}

#ifdef __AVX512DQ__
/// The middles of 32 equal stretches from 1 to 2: their inverses, and their logarithms.
struct Middles {
  alignas(Floats512) float inverses[32];
  alignas(Floats512) float logs[32];
};
inline constexpr Middles middles = [] {
  Middles table{};
  for (int i = 0; i < 32; ++i) {
    table.inverses[i] = static_cast<float>(64.0 / (65 + (2 * i)));
    const double s = (1.0 - table.inverses[i]) / (1.0 + table.inverses[i]);
    double sum = 0;
    for (int power = 21; power > 0; power -= 2) sum = (sum * s * s) + (1.0 / power);
    table.logs[i] = static_cast<float>(2 * s * sum / ln2);
  }
  return table;
}();

/// A table fits in two registers here, and leaves so little over that two terms of the series will do.
template <class Registers>
PackOf<float, xsimd::avx512dq, Registers> lg(const PackOf<float, xsimd::avx512dq, Registers>& x) {
  using Real = PackOf<float, xsimd::avx512dq, Registers>;
  const auto entry = [](const float* table, Floats512 part) -> Floats512 {
    return _mm512_permutex2var_ps(_mm512_load_ps(table), _mm512_srli_epi32(_mm512_castps_si512(part), 18),
                                  _mm512_load_ps(table + 16));
  };
  const Real rest = Real::each(
      [&](Floats512 part) {
        return fused(Floats512(_mm512_getmant_ps(part, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero)),
                     entry(middles.inverses, part), Floats512(-1));
      },
      x);
  const Real coarse = Real::each(
      [&](Floats512 part) { return Floats512(_mm512_getexp_ps(part)) + entry(middles.logs, part); }, x);
  return mul_add(rest, mul_add(rest, Real(-0.5 / ln2), Real(1.4427804)), coarse);
}
#endif

/// lg(1 + x) for −1 < x ≤ 0. The second term gives back what rounding 1 + x lost.
template <class T, class Arch, class Registers>
PackOf<T, Arch, Registers> lg1p(const PackOf<T, Arch, Registers>& x) {
  using Real = PackOf<T, Arch, Registers>;
  const Real sum = x + Real(1);
  return mul_add(x - (sum - Real(1)), Real(1 / ln2), lg_by_series(sum));
}

}  // namespace isoflop::kernels
