#include "core/kinds/marks/nesting.h"

#include <algorithm>
#include <tuple>

namespace crowd::marks {
namespace {

// Of all spans. Fewer are slips of the mouse.
constexpr double kUsualNesting = 0.05;

bool is_surer(const Proposal& one, const Proposal& other) {
  if (one.confidence != other.confidence) return one.confidence > other.confidence;
  const double longer = one.mark.shape.size(0) - other.mark.shape.size(0);
  return longer != 0 ? longer > 0 : one.mark.precedes(other.mark);
}

}  // namespace

Nesting::Nesting(const MarkTable& table, std::string_view rule, Runtime& runtime)
    : table_(table), rule_(table.is_boxes ? "on" : rule), runtime_(runtime) {
  if (rule_ != "auto") return;
  mark_of_sheet_.assign(table.sheet_workers.size(), kNone);
  double nested = 0;
  for (std::uint32_t sheet = 0; sheet < table.sheet_workers.size(); ++sheet) {
    runtime.poll(table.marks[sheet].size());
    const Shape* furthest = nullptr;
    for (const Mark& mark : table.marks[sheet]) {
      if (furthest != nullptr && iou(*furthest, mark.shape) > 0) {
        nested += furthest->contains(mark.shape) || mark.shape.contains(*furthest) ? 1 : 0;
      }
      if (furthest == nullptr || mark.shape.high[0] > furthest->high[0]) furthest = &mark.shape;
    }
  }
  is_usual_ = nested > kUsualNesting * static_cast<double>(table.marks.all.size());
}

bool Nesting::may_overlap(const Proposal& one, const Proposal& other) {
  if (rule_ != "auto") return false;
  const Shape& first = one.mark.shape;
  const Shape& second = other.mark.shape;
  if (is_usual_ && one.mark.label != other.mark.label &&
      (first.contains(second) || second.contains(first))) {
    return true;
  }
  // Else it takes workers who drew both, and let them overlap.
  const std::span<const Mark> marks = table_.marks.all;
  runtime_.poll(one.members.size() + other.members.size());
  for (const std::uint32_t member : one.members) mark_of_sheet_[marks[member].sheet] = member;
  std::size_t overlapping = 0;
  std::size_t apart = 0;
  for (const std::uint32_t member : other.members) {
    const std::uint32_t own = mark_of_sheet_[marks[member].sheet];
    if (own != kNone) ++(iou(marks[own].shape, marks[member].shape) > 0 ? overlapping : apart);
  }
  for (const std::uint32_t member : one.members) mark_of_sheet_[marks[member].sheet] = kNone;
  return overlapping > 0 && overlapping >= apart;
}

void Nesting::resolve(std::vector<Proposal>& proposals) {
  if (rule_ == "on") return;
  clashes_.clear();
  for (std::uint32_t one = 0; one < proposals.size(); ++one) {
    const Shape& shape = proposals[one].mark.shape;
    for (auto other = one + 1;
         other < proposals.size() && proposals[other].mark.shape.low[0] < shape.high[0]; ++other) {
      runtime_.poll(4);
      if (iou(shape, proposals[other].mark.shape) == 0 ||
          may_overlap(proposals[one], proposals[other])) {
        continue;
      }
      clashes_.push_back(is_surer(proposals[one], proposals[other]) ? std::pair(other, one)
                                                                    : std::pair(one, other));
    }
  }
  if (clashes_.empty()) return;
  std::ranges::sort(clashes_, [&](const auto& left, const auto& right) {
    runtime_.poll(1);
    return is_surer(proposals[left.first], proposals[right.first]);
  });
  is_dropped_.assign(proposals.size(), 0);
  for (const auto& [weaker, surer] : clashes_) {
    if (is_dropped_[surer] == 0) is_dropped_[weaker] = 1;
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < proposals.size(); ++at) {
    if (is_dropped_[at] == 0) proposals[kept++] = proposals[at];
  }
  dropped_ += proposals.size() - kept;
  proposals.resize(kept);
}

}  // namespace crowd::marks
