#pragma once

#include <cstdint>
#include <initializer_list>
#include <numbers>

// Eight floats at a time, with the functions that hot loops need: libm's and Eigen's do not widen
// under run_vectorised. They use plain arithmetic, so every CPU gives the same bits, and are good
// to about 1e-6.
namespace crowd {

// No demand on alignment. Clang honours that only with the attributes before the = sign.
using Octet [[gnu::vector_size(32), gnu::aligned(4), gnu::may_alias]] = float;
using OctetBits = std::int32_t __attribute__((vector_size(32)));

inline Octet* octets(float* values) { return reinterpret_cast<Octet*>(values); }
inline const Octet* octets(const float* values) { return reinterpret_cast<const Octet*>(values); }

inline Octet octet_max(Octet a, Octet b) { return a > b ? a : b; }

inline float largest_of(Octet x) {
  x = octet_max(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
  x = octet_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
  return x[0] > x[1] ? x[0] : x[1];
}

inline float sum_of(Octet x) {
  x += __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3);
  x += __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5);
  return x[0] + x[1];
}

// For x up to 80. It stops falling at exp(-60), well clear of the slow subnormal numbers.
inline Octet octet_exp(Octet x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  x = octet_max(x, Octet{} - 60);
  const Octet shifted = (x * std::numbers::log2e_v<float>)+kRounder;
  const Octet twos = shifted - kRounder;
  const Octet r = (x - (twos * 0.693359375F)) + (twos * 2.12194440e-4F);  // ln 2, in two parts.
  Octet series = (r * (1.F / 720)) + (1.F / 120);
  for (const float term : {1.F / 24, 1.F / 6, 0.5F, 1.F, 1.F}) series = (series * r) + term;
  const OctetBits power = (reinterpret_cast<OctetBits>(shifted) - 0x4B400000 + 127) << 23;
  return series * reinterpret_cast<Octet>(power);
}

// For positive normal x.
inline Octet octet_log(Octet x) {
  constexpr std::int32_t kRootHalf = 0x3F3504F3;
  const OctetBits bits = reinterpret_cast<OctetBits>(x) - kRootHalf;
  const auto fraction = reinterpret_cast<Octet>((bits & 0x7FFFFF) + kRootHalf);
  const Octet t = (fraction - 1) / (fraction + 1);
  const Octet square = t * t;
  Octet series = (square * (2.F / 7)) + (2.F / 5);
  for (const float term : {2.F / 3, 2.F}) series = (series * square) + term;
  return (series * t) + (__builtin_convertvector(bits >> 23, Octet) * std::numbers::ln2_v<float>);
}

// For x from 1e-30 to 1e18: four steps of the recurrence, then the asymptotic series.
inline Octet octet_digamma(Octet x) {
  const Octet steps = (((2 * x) + 1) / (x * (x + 1))) + (((2 * x) + 5) / ((x + 2) * (x + 3)));
  const Octet inverse = 1 / (x + 4);
  const Octet square = inverse * inverse;
  const Octet tail = square * ((1.F / 12) - (square * ((1.F / 120) - (square * (1.F / 252)))));
  return octet_log(x + 4) - (0.5F * inverse) - tail - steps;
}

}  // namespace crowd
