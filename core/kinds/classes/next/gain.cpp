// With the item's probabilities p and the worker's confusion C, let J[k][a] = p[k] C[k][a], the
// chance of truth k and answer a. The gain is the expected fall in Gini impurity:
//
//   sum_a (sum_k J[k][a]^2 / sum_k J[k][a]) - sum_k p[k]^2

#include "core/kinds/classes/next/gain.h"

#include <algorithm>
#include <array>

#include "core/kinds/classes/next/labelling_state.h"

namespace crowd {
namespace {

double gain_from_matrix(std::span<const double> probabilities, std::span<const double> confusion,
                        std::size_t classes) {
  std::array<double, kMostMatrixClasses> sums;
  std::array<double, kMostMatrixClasses> squares;
  std::fill_n(sums.begin(), classes, 0.0);
  std::fill_n(squares.begin(), classes, 0.0);
  double gain = 0;
  for (std::size_t truth = 0; truth < classes; ++truth) {
    const double chance =
        probabilities.empty() ? 1 / static_cast<double>(classes) : probabilities[truth];
    gain -= chance * chance;
    for (std::size_t given = 0; given < classes; ++given) {
      const double joint = chance * confusion[(truth * classes) + given];
      sums[given] += joint;
      squares[given] += joint * joint;
    }
  }
  for (std::size_t given = 0; given < classes; ++given) {
    if (sums[given] > 0) gain += squares[given] / sums[given];
  }
  return gain;
}

// The same for a worker whose errors are spread evenly, in time that follows the listed classes.
double gain_from_rate(std::span<const double> listed, double right, double classes) {
  const double stray = (1 - right) / (classes - 1);
  const double others = classes - static_cast<double>(listed.size());
  double rest = 1;
  double purity = 0;
  for (const double chance : listed) {
    rest -= chance;
    purity += chance * chance;
  }
  const double each_other = others > 0 ? std::max(0.0, rest) / others : 0;
  purity += others * each_other * each_other;
  const auto after_answer = [&](double chance) {
    const double sum = (chance * right) + ((1 - chance) * stray);
    const double own = chance * chance;
    return sum > 0 ? ((own * right * right) + ((purity - own) * stray * stray)) / sum : 0;
  };
  double gain = (others * after_answer(each_other)) - purity;
  for (const double chance : listed) gain += after_answer(chance);
  return gain;
}

}  // namespace

double expected_gain(std::span<const double> probabilities, std::span<const double> confusion,
                     std::uint32_t classes) {
  if (confusion.empty()) return 0;
  const double gain = classes > kMostMatrixClasses
                          ? gain_from_rate(probabilities, confusion.front(), classes)
                          : gain_from_matrix(probabilities, confusion, classes);
  return std::max(0.0, gain);  // Only rounding makes it negative.
}

}  // namespace crowd
