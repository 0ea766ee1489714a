#pragma once

#include <cstddef>

// Four doubles at a time, for loops over classes under run_vectorised.
namespace crowd::quad {

// No demand on alignment. Clang honours that only with the attributes before the = sign.
using Quad [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = double;
constexpr std::size_t kSize = 4;

inline Quad& at(double* values) { return *reinterpret_cast<Quad*>(values); }
inline const Quad& at(const double* values) { return *reinterpret_cast<const Quad*>(values); }

constexpr std::size_t padded(std::size_t count) { return (count + kSize - 1) / kSize * kSize; }

}  // namespace crowd::quad
