#pragma once

#include <span>
#include <vector>

#include "core/kinds/marks/marks.h"

namespace crowd::marks {

struct Match {
  std::uint32_t first;  // Places in the two lists.
  std::uint32_t second;
  double iou;
};

// Pairs the marks of two sorted lists one to one, greedily by IoU. The pairs at a higher least IoU
// are those of the result that reach it.
class Matcher {
 public:
  explicit Matcher(Runtime& runtime) : runtime_(runtime) {}

  // The result lasts until the next call.
  std::span<const Match> match(std::span<const Mark> first, std::span<const Mark> second,
                               double least_iou, bool by_label = true);

 private:
  Runtime& runtime_;
  std::vector<Match> matches_;
  std::vector<char> is_taken_;
};

}  // namespace crowd::marks
