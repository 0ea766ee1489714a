#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numbers>

#include "core/port/cpu.h"

// Vectors of four doubles or eight floats, for loops under run_vectorised. The functions here use
// plain arithmetic, so every CPU gives the same bits.
namespace crowd {

// They need no alignment. Clang honours that only with the attributes before the = sign.
using F64x4 [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;
using F32x8 [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
using I32x8 [[gnu::vector_size(32)]] = std::int32_t;

// An array of numbers, viewed as an array of vectors.
inline F64x4* as_f64x4(double* values) { return reinterpret_cast<F64x4*>(values); }
inline const F64x4* as_f64x4(const double* values) {
  return reinterpret_cast<const F64x4*>(values);
}
inline F32x8* as_f32x8(float* values) { return reinterpret_cast<F32x8*>(values); }
inline const F32x8* as_f32x8(const float* values) { return reinterpret_cast<const F32x8*>(values); }

// The four doubles that start at `values`.
inline F64x4& f64x4_at(double* values) { return *as_f64x4(values); }
inline const F64x4& f64x4_at(const double* values) { return *as_f64x4(values); }

constexpr std::size_t padded_to_4(std::size_t count) { return (count + 3) / 4 * 4; }

CROWD_KERNEL inline F64x4 simd_max(F64x4 a, F64x4 b) { return a > b ? a : b; }
CROWD_KERNEL inline F32x8 simd_max(F32x8 a, F32x8 b) { return a > b ? a : b; }

CROWD_KERNEL inline float largest_of(F32x8 x) {
  x = simd_max(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
  x = simd_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
  return x[0] > x[1] ? x[0] : x[1];
}

CROWD_KERNEL inline float sum_of(F32x8 x) {
  x += __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3);
  x += __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5);
  return x[0] + x[1];
}

// exp, log and digamma are good to about 1e-6. Those of libm and Eigen do not vectorise.

// For x up to 80. It stops falling at exp(-60), well clear of the slow subnormal numbers.
CROWD_KERNEL inline F32x8 simd_exp(F32x8 x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  x = simd_max(x, F32x8{} - 60);
  const F32x8 shifted = (x * std::numbers::log2e_v<float>)+kRounder;
  const F32x8 twos = shifted - kRounder;
  const F32x8 r = (x - (twos * 0.693359375F)) + (twos * 2.12194440e-4F);  // ln 2, in two parts.
  F32x8 series = (r * (1.F / 720)) + (1.F / 120);
  for (const float term : {1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F}) series = (series * r) + term;
  const I32x8 power = (reinterpret_cast<I32x8>(shifted) - 0x4B400000 + 127) << 23;
  return series * reinterpret_cast<F32x8>(power);
}

// For positive normal x.
CROWD_KERNEL inline F32x8 simd_log(F32x8 x) {
  constexpr std::int32_t kRootHalf = 0x3F3504F3;
  const I32x8 bits = reinterpret_cast<I32x8>(x) - kRootHalf;
  const auto fraction = reinterpret_cast<F32x8>((bits & 0x7FFFFF) + kRootHalf);
  const F32x8 t = (fraction - 1) / (fraction + 1);
  const F32x8 square = t * t;
  F32x8 series = (square * (2.F / 7)) + (2.F / 5);
  for (const float term : {2.F / 3, 2.F}) series = (series * square) + term;
  return (series * t) + (__builtin_convertvector(bits >> 23, F32x8) * std::numbers::ln2_v<float>);
}

// For x from 1e-30 to 1e18: four steps of the recurrence, then the asymptotic series.
CROWD_KERNEL inline F32x8 simd_digamma(F32x8 x) {
  const F32x8 steps = (((2 * x) + 1) / (x * (x + 1))) + (((2 * x) + 5) / ((x + 2) * (x + 3)));
  const F32x8 inverse = 1 / (x + 4);
  const F32x8 square = inverse * inverse;
  const F32x8 tail = square * ((1.F / 12) - (square * ((1.F / 120) - (square * (1.F / 252)))));
  return simd_log(x + 4) - (0.5F * inverse) - tail - steps;
}

}  // namespace crowd
