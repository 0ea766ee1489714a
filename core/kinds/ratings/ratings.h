#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/kinds/common/answers.h"

namespace crowd::ratings {

// One group's ratings. The Answers must outlive it.
class Ratings {
 public:
  explicit Ratings(const Answers& answers) : answers_(answers) {}

  const Answers& answers() const { return answers_; }
  const AnswerRows& rows() const { return answers_.rows; }
  ItemId items() const { return static_cast<ItemId>(answers_.items.size()); }
  WorkerId workers() const { return static_cast<WorkerId>(answers_.workers.size()); }
  std::span<const double> values() const { return rows().numbers.front(); }
  std::span<const double> on(ItemId item) const {
    return values().subspan(rows().starts[item], rows().of(item).size());
  }
  std::optional<double> gold(ItemId item) const {
    if (!answers_.gold.has(item)) return {};
    return answers_.gold.numbers.front()[answers_.gold.starts[item]];
  }

  std::vector<std::uint32_t> count_by_worker(Runtime& runtime) const;
  // By item; NaN for one without ratings.
  std::vector<double> medians(Runtime& runtime) const;

 private:
  const Answers& answers_;
};

// All three need a value or more. Equal values give that value exactly.
double mean_of(std::span<const double> values);
double median_of(std::span<double> reordered);
// With Bessel's correction; 0 for one value.
double variance_of(std::span<const double> values);

// Rounded to so many significant digits, but never within a whole number.
std::string format_digits(double value, int digits);

}  // namespace crowd::ratings
