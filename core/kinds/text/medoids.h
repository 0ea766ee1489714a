#pragma once

#include <vector>

#include "core/kinds/text/alignment.h"

namespace crowd::text {

// Each item's most central answer by word edit distance, under any weights.
class Medoids {
 public:
  Medoids(const Transcripts& transcripts, Runtime& runtime);

  // The row with the least weighted distance to the item's others. The item must have a row.
  std::uint32_t of(ItemId item, std::span<const double> weights) const;

 private:
  void add_candidates(ItemId item);

  const Transcripts& transcripts_;
  IdLists candidates_;  // By item, a row for each distinct answer; where there are many, for some.
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint16_t> distances_;  // By item, then by candidate, then by row.
};

}  // namespace crowd::text
