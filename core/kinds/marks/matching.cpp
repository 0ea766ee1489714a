#include "core/kinds/marks/matching.h"

#include <algorithm>
#include <tuple>

namespace crowd::marks {

std::span<const Match> Matcher::match(std::span<const Mark> first, std::span<const Mark> second,
                                      double least_iou, bool by_label) {
  matches_.clear();
  const auto consider = [&](std::uint32_t one, std::uint32_t other) {
    runtime_.poll(1);
    if (by_label && first[one].label != second[other].label) return;
    const double overlap = iou(first[one].shape, second[other].shape);
    if (overlap <= 0 || overlap < least_iou) return;
    if (matches_.size() == matches_.capacity()) {
      runtime_.require_memory(3.0 * sizeof(Match) * static_cast<double>(matches_.size()),
                              "matching marks");
    }
    matches_.push_back({one, other, overlap});
  };
  // The mark that starts first meets those of the other list that start before it ends.
  for (std::uint32_t one = 0, other = 0; one < first.size() && other < second.size();) {
    const Shape& left = first[one].shape;
    const Shape& right = second[other].shape;
    if (left.low[0] <= right.low[0]) {
      for (auto at = other; at < second.size() && second[at].shape.low[0] <= left.high[0]; ++at) {
        consider(one, at);
      }
      ++one;
    } else {
      for (auto at = one; at < first.size() && first[at].shape.low[0] <= right.high[0]; ++at) {
        consider(at, other);
      }
      ++other;
    }
  }
  runtime_.poll(first.size() + second.size());
  std::ranges::sort(matches_, [&](const Match& left, const Match& right) {
    runtime_.poll(1);
    return std::tie(right.iou, left.first, left.second) <
           std::tie(left.iou, right.first, right.second);
  });
  is_taken_.assign(first.size() + second.size(), 0);
  std::size_t kept = 0;
  for (const Match pair : matches_) {
    char& one = is_taken_[pair.first];
    char& other = is_taken_[first.size() + pair.second];
    if (one != 0 || other != 0) continue;
    one = other = 1;
    matches_[kept++] = pair;
  }
  return std::span(matches_).first(kept);
}

}  // namespace crowd::marks
