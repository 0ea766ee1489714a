#include "core/kinds/ratings/ratings.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/engine/large_arrays.h"

namespace crowd::ratings {

std::vector<std::uint32_t> Ratings::count_by_worker(Runtime& runtime) const {
  std::vector<std::uint32_t> counts(workers());
  for (ItemId item = 0; item < items(); ++item) {
    runtime.poll(rows().of(item).size());
    for (const std::uint32_t row : rows().of(item)) ++counts[rows().workers[row]];
  }
  return counts;
}

std::vector<double> Ratings::medians(Runtime& runtime) const {
  std::vector<double> found;
  assign_zeros(found, items(), runtime);
  runtime.parallel_chunks(items(), 4096, [&](std::size_t begin, std::size_t end) {
    std::vector<double> scratch;
    for (auto item = static_cast<ItemId>(begin); item < end; ++item) {
      scratch.assign(on(item).begin(), on(item).end());
      runtime.poll(4 * scratch.size());
      found[item] = scratch.empty() ? NAN : median_of(scratch);
    }
  });
  return found;
}

double mean_of(std::span<const double> values) {
  double total = 0;
  bool are_equal = true;
  for (const double value : values) {
    total += value;
    are_equal &= value == values.front();
  }
  return are_equal ? values.front() : total / static_cast<double>(values.size());
}

double median_of(std::span<double> reordered) {
  constexpr std::size_t kMostByExchange = 12;
  const std::size_t size = reordered.size();
  const auto middle = reordered.begin() + static_cast<std::ptrdiff_t>(size / 2);
  if (size > kMostByExchange) {
    std::ranges::nth_element(reordered, middle);
  } else {
    // Without branches on the values, which no processor could predict.
    for (std::size_t place = 0; place <= size / 2; ++place) {
      double least = reordered[place];
      for (double& other : reordered.subspan(place + 1)) {
        const double value = other;
        other = std::max(least, value);
        least = std::min(value, least);
      }
      reordered[place] = least;
    }
  }
  return size % 2 == 1 ? *middle : (*std::max_element(reordered.begin(), middle) + *middle) / 2;
}

double variance_of(std::span<const double> values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return squares / std::max(1.0, static_cast<double>(values.size()) - 1);
}

std::string format_digits(double value, int digits) {
  if (std::abs(value) < 1e-12 || std::abs(value) > 1e15) return format_number(value);
  const int whole_digits = 1 + static_cast<int>(std::floor(std::log10(std::abs(value))));
  const std::string text = format_fixed(value, std::max(0, digits - whole_digits));
  return format_number(parse_real(text).value_or(value));
}

}  // namespace crowd::ratings
