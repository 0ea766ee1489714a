#include "core/kinds/comparisons/score_system.h"

#include <cmath>

#include "core/port/simd.h"

namespace crowd::comparisons {
namespace {

constexpr int kMostConjugateSteps = 500;

void multiply(const ScoreSystem& system, std::span<const double> values, std::span<double> product,
              Runtime& runtime) {
  const double shift = values.back();
  for (std::size_t id = 0; id < system.shift(); ++id) {
    product[id] = (system.prior[id] * values[id]) + (system.coupling[id] * shift);
  }
  product.back() = dot(system.coupling, values.data()) + (system.shift_curvature * shift);
  for (std::size_t at = 0; at < system.pairs.size(); ++at) {
    if (at % 4096 == 0) runtime.poll(std::min<std::size_t>(4096, system.pairs.size()));
    const auto [left, right] = system.pairs[at];
    const double flow = system.curvature[at] * (values[left] - values[right]);
    product[left] += flow;
    product[right] -= flow;
  }
}

// Of a positive definite matrix, in place, through its Cholesky factor L. All work is on rows.
void invert(std::vector<double>& matrix, std::size_t size, Runtime& runtime) {
  const auto row = [&](std::size_t at, std::size_t length) {
    return std::span(matrix).subspan(at * size, length);
  };
  for (std::size_t i = 0; i < size; ++i) {
    runtime.poll(i * i);
    const std::span<double> own = row(i, i + 1);
    const double least = 1e-14 * own[i];  // Rounding may leave nothing of a pivot.
    for (std::size_t j = 0; j < i; ++j) {
      own[j] = (own[j] - dot(row(j, j), own.data())) / matrix[(j * size) + j];
    }
    own[i] = std::sqrt(std::max(least, own[i] - dot(own.first(i), own.data())));
  }
  std::vector<double> sum;
  for (std::size_t i = 0; i < size; ++i) {  // The inverse of L.
    runtime.poll(i * i);
    const std::span<double> own = row(i, i + 1);
    sum.assign(i + 1, 0);
    sum[i] = 1;
    for (std::size_t j = 0; j < i; ++j) {
      add_multiple(std::span(sum).first(j + 1), -own[j], &matrix[j * size]);
    }
    const double pivot = own[i];
    for (std::size_t j = 0; j <= i; ++j) own[j] = sum[j] / pivot;
  }
  for (std::size_t i = 0; i < size; ++i) {  // Its transpose times itself.
    runtime.poll(i * size);
    sum.assign(i + 1, 0);
    for (std::size_t k = i; k < size; ++k) {
      add_multiple(sum, matrix[(k * size) + i], &matrix[k * size]);
    }
    for (std::size_t j = 0; j <= i; ++j) matrix[(i * size) + j] = matrix[(j * size) + i] = sum[j];
  }
}

}  // namespace

void add_multiple(std::span<double> to, double factor, const double* from) {
  run_vectorised([=] {
    std::size_t at = 0;
    for (; at + 4 <= to.size(); at += 4) f64x4_at(&to[at]) += factor * f64x4_at(from + at);
    for (; at < to.size(); ++at) to[at] += factor * from[at];
  });
}

double dot(std::span<const double> one, const double* other) {
  double total = 0;
  run_vectorised([&] {
    F64x4 sums{};
    std::size_t at = 0;
    for (; at + 4 <= one.size(); at += 4) sums += f64x4_at(&one[at]) * f64x4_at(other + at);
    double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; at < one.size(); ++at) sum += one[at] * other[at];
    total = sum;
  });
  return total;
}

std::vector<double> ScoreSystem::diagonal(Runtime& runtime) const {
  std::vector<double> sums = prior;
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    runtime.poll(2);
    sums[pairs[at].left] += curvature[at];
    sums[pairs[at].right] += curvature[at];
  }
  sums.push_back(shift_curvature);
  return sums;
}

std::vector<double> ScoreSystem::solve(std::vector<double> right_side, double tolerance,
                                       Runtime& runtime) const {
  constexpr double kRoundingError = 1e-24;
  std::vector<double> residual = std::move(right_side);
  const std::vector<double> scale = diagonal(runtime);
  std::vector<double> solution(scale.size());
  std::vector<double> direction(scale.size());
  std::vector<double> product(scale.size());
  double goal = 0;
  double previous = 1;
  for (int step = 0; step < kMostConjugateSteps; ++step) {
    runtime.poll(8 * scale.size());
    for (std::size_t at = 0; at < scale.size(); ++at) product[at] = residual[at] / scale[at];
    const double size = dot(residual, product.data());
    if (step == 0) goal = std::max(kRoundingError, size * tolerance * tolerance);
    if (size <= goal) break;
    for (std::size_t at = 0; at < scale.size(); ++at) {
      direction[at] = product[at] + (size / previous * direction[at]);
    }
    multiply(*this, direction, product, runtime);
    const double bend = dot(direction, product.data());
    if (bend <= 0) break;
    add_multiple(solution, size / bend, direction.data());
    add_multiple(residual, -size / bend, product.data());
    previous = size;
  }
  return solution;
}

std::vector<double> ScoreSystem::covariance_with_shift(Runtime& runtime) const {
  std::vector<double> unit(shift() + 1);
  unit.back() = 1;
  return solve(std::move(unit), 1e-8, runtime);
}

void centre(std::span<double> values, const Pools& pools) {
  for (const std::vector<ContenderId>& members : pools.members) {
    double sum = 0;
    for (const ContenderId id : members) sum += values[id];
    for (const ContenderId id : members) values[id] -= sum / static_cast<double>(members.size());
  }
}

// Only the prior holds a pool's mean. Adding a constant to every entry holds it firmly and changes
// nothing else, so its variance is known and can be taken out of the inverse.
std::vector<std::vector<double>> pool_covariances(const ScoreSystem& system, const Pools& pools,
                                                  std::size_t largest, Runtime& runtime) {
  std::vector<std::vector<double>> matrices;
  for (const std::vector<ContenderId>& members : pools.members) {
    runtime.poll(std::min(members.size(), largest) * members.size());
    matrices.emplace_back(members.size() <= largest ? members.size() * members.size() : 0, 1.0);
  }
  for (std::size_t at = 0; at < system.pairs.size(); ++at) {
    runtime.poll(4);
    const auto [left, right] = system.pairs[at];
    if (system.curvature[at] == 0 || matrices[pools.of[left]].empty()) continue;
    const std::size_t size = pools.members[pools.of[left]].size();
    const auto [first, second] = std::minmax(pools.place[left], pools.place[right]);
    matrices[pools.of[left]][(second * size) + first] -= system.curvature[at];
  }
  const std::vector<double> diagonal = system.diagonal(runtime);
  for (std::size_t pool = 0; pool < matrices.size(); ++pool) {
    std::vector<double>& matrix = matrices[pool];
    const std::vector<ContenderId>& members = pools.members[pool];
    if (matrix.empty()) continue;
    for (std::size_t at = 0; at < members.size(); ++at) {
      matrix[at * (members.size() + 1)] += diagonal[members[at]];
    }
    invert(matrix, members.size(), runtime);
    const auto size = static_cast<double>(members.size());
    const double of_mean = 1 / (size * (size + system.prior[members.front()]));
    for (double& entry : matrix) entry -= of_mean;
  }
  return matrices;
}

}  // namespace crowd::comparisons
