#pragma once

#include <cstddef>

// Four doubles at a time, for loops over classes under run_vectorised.
namespace crowd::quad {

// No demand on alignment.
using Quad = double __attribute__((vector_size(32), aligned(8), may_alias));
constexpr std::size_t kSize = 4;

inline Quad& at(double* values) { return *reinterpret_cast<Quad*>(values); }
inline const Quad& at(const double* values) { return *reinterpret_cast<const Quad*>(values); }

constexpr std::size_t padded(std::size_t count) { return (count + kSize - 1) / kSize * kSize; }

}  // namespace crowd::quad
