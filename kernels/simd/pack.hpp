#pragma once

// Several SIMD registers that act as one number. The formulas are long chains of dependent
// operations, so one register at a time would leave most of the core idle.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <xsimd/xsimd.hpp>

#include "formulas/number.hpp"

namespace isoflop::kernels {

template <class T, class Arch, class Registers>
struct PackOf;

template <class T, class Arch, std::size_t lanes>
using Pack = PackOf<T, Arch, std::make_index_sequence<lanes / xsimd::batch<T, Arch>::size>>;

template <class Arch, class Registers>
inline constexpr bool is_single<PackOf<float, Arch, Registers>> = true;

template <class Batch>
Batch fused(const Batch& a, const Batch& b, const Batch& c) {
  return xsimd::fma(a, b, c);
}

#ifdef __AVX512DQ__
// xsimd 8 multiplies and adds separately at this width.
using Floats512 = xsimd::batch<float, xsimd::avx512dq>;
using Doubles512 = xsimd::batch<double, xsimd::avx512dq>;
inline Floats512 fused(const Floats512& a, const Floats512& b, const Floats512& c) {
  return _mm512_fmadd_ps(a, b, c);
}
inline Doubles512 fused(const Doubles512& a, const Doubles512& b, const Doubles512& c) {
  return _mm512_fmadd_pd(a, b, c);
}
#endif

template <class T, class Arch, std::size_t... I>
struct MaskOf {
  xsimd::batch_bool<T, Arch> part[sizeof...(I)];

  friend MaskOf operator&&(const MaskOf& a, const MaskOf& b) { return {{(a.part[I] & b.part[I])...}}; }
  friend MaskOf operator||(const MaskOf& a, const MaskOf& b) { return {{(a.part[I] | b.part[I])...}}; }
  friend MaskOf operator!(const MaskOf& a) { return {{(~a.part[I])...}}; }
  friend bool any(const MaskOf& a) { return xsimd::any((a.part[I] | ...)); }
  friend bool all(const MaskOf& a) { return xsimd::all((a.part[I] & ...)); }
};

template <class T, class Arch, std::size_t... I>
struct PackOf<T, Arch, std::index_sequence<I...>> {
  using Batch = xsimd::batch<T, Arch>;
  using Mask = MaskOf<T, Arch, I...>;
  static constexpr std::size_t lanes = Batch::size * sizeof...(I);

  Batch part[sizeof...(I)];

  PackOf() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  explicit PackOf(Number value) : part{(void(I), Batch(static_cast<T>(value)))...} {}

  /// Applies a function of registers across packs.
  template <class Function, class... Packs>
  static PackOf each(Function function, const Packs&... packs) {
    const auto apply = [&](std::size_t i) { return function(packs.part[i]...); };
    PackOf result;
    ((result.part[I] = apply(I)), ...);
    return result;
  }

  static PackOf load(const T* from) {
    PackOf result;
    ((result.part[I] = Batch::load_unaligned(from + (I * Batch::size))), ...);
    return result;
  }
  void store(T* to) const { (part[I].store_unaligned(to + (I * Batch::size)), ...); }

  [[nodiscard]] T operator[](std::size_t lane) const {
    T value;
    std::memcpy(&value, reinterpret_cast<const std::byte*>(part) + (lane * sizeof(T)), sizeof(T));
    return value;
  }

  /// Every lane as another type. The compiler turns the loop into vector conversions.
  template <class To>
  void store_as(To* to) const {
    T values[lanes];
    store(values);
    for (std::size_t lane = 0; lane < lanes; ++lane) to[lane] = static_cast<To>(values[lane]);
  }

  template <class To>
  [[nodiscard]] Pack<To, Arch, lanes> as() const {
    To values[lanes];
    store_as(values);
    return Pack<To, Arch, lanes>::load(values);
  }

  friend auto narrow(const PackOf& x) { return x.as<float>(); }
  friend auto widen(const PackOf& x) { return x.as<double>(); }

  friend PackOf lookup(const T* table, const PackOf& index) {
    std::int32_t indices[lanes];
    index.store_as(indices);
    T values[lanes];
    for (std::size_t lane = 0; lane < lanes; ++lane) values[lane] = table[indices[lane]];
    return load(values);
  }

#define ISOFLOP_OPERATOR(op)                                    \
  friend PackOf operator op(const PackOf& a, const PackOf& b) { \
    return each([](Batch x, Batch y) { return x op y; }, a, b); \
  }
#define ISOFLOP_COMPARISON(op) \
  friend Mask operator op(const PackOf& a, const PackOf& b) { return {{(a.part[I] op b.part[I])...}}; }
#define ISOFLOP_FUNCTION(name, function, ...)                           \
  [[nodiscard]] friend PackOf name {                                    \
    return each([](auto... x) { return function(x...); }, __VA_ARGS__); \
  }
  ISOFLOP_OPERATOR(+)
  ISOFLOP_OPERATOR(-)
  ISOFLOP_OPERATOR(*)
  ISOFLOP_OPERATOR(/)
  ISOFLOP_COMPARISON(<)
  ISOFLOP_COMPARISON(<=)
  ISOFLOP_COMPARISON(>)
  ISOFLOP_COMPARISON(>=)
  ISOFLOP_FUNCTION(lesser(const PackOf& a, const PackOf& b), xsimd::min, a, b)
  ISOFLOP_FUNCTION(greater(const PackOf& a, const PackOf& b), xsimd::max, a, b)
  ISOFLOP_FUNCTION(magnitude(const PackOf& a), xsimd::abs, a)
  ISOFLOP_FUNCTION(square_root(const PackOf& a), xsimd::sqrt, a)
  ISOFLOP_FUNCTION(round_down(const PackOf& a), xsimd::floor, a)
  ISOFLOP_FUNCTION(mul_add(const PackOf& a, const PackOf& b, const PackOf& c), fused, a, b, c)
  ISOFLOP_FUNCTION(select(const Mask& condition, const PackOf& yes, const PackOf& no), xsimd::select,
                   condition, yes, no)
#undef ISOFLOP_OPERATOR
#undef ISOFLOP_COMPARISON
#undef ISOFLOP_FUNCTION

  // As a sign flip, which folds into a following mul_add.
  friend PackOf operator-(const PackOf& a) {
    return each([](Batch x) { return Batch(-x.data); }, a);
  }
  friend PackOf reciprocal(const PackOf& a) { return PackOf(1) / a; }
};

}  // namespace isoflop::kernels
