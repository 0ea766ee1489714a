#pragma once

#include <vector>

#include "core/kinds/text/alignment.h"

namespace crowd::text {

// Each item's most central answer by word edit distance, under any weights.
class Medoids {
 public:
  Medoids(const Transcripts& transcripts, Runtime& runtime);

  // The row with the least weighted distance to the item's others. The item must have a row.
  // `surplus_cost` is that of each word by which that row is the longer of a pair.
  std::uint32_t of(ItemId item, std::span<const double> weights, double surplus_cost = 1) const;
  // Calls visit(row, other row, distance) for each of the item's answers and each candidate that
  // has other words.
  template <class Visit>
  void for_each_difference(ItemId item, const Visit& visit) const {
    const std::uint16_t* cell = distances_.data() + starts_[item];
    for (const std::uint32_t candidate : candidates_[item]) {
      for (const std::uint32_t row : transcripts_.rows().of(item)) {
        if (const std::uint16_t distance = *cell++; distance > 0) visit(row, candidate, distance);
      }
    }
  }

 private:
  void add_candidates(ItemId item);

  const Transcripts& transcripts_;
  IdLists candidates_;  // By item, a row for each distinct answer; where there are many, for some.
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint16_t> distances_;  // By item, then by candidate, then by row.
};

}  // namespace crowd::text
