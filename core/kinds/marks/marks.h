#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

#include "core/kinds/common/answers.h"
#include "core/kinds/marks/shape.h"

// Spans and boxes, as the estimators see them.
namespace crowd::marks {

constexpr std::uint32_t kNone = ~std::uint32_t{0};
// The overlap from which detection benchmarks count two boxes as the same.
constexpr double kUsualMinIou = 0.5;

struct Mark {
  Shape shape;
  NameId label = kNoName;
  std::uint32_t sheet = 0;
  std::uint32_t row = kNone;  // Of the source or the gold, if the shape stands there.

  bool is_same(const Mark& other) const { return shape == other.shape && label == other.label; }
  bool precedes(const Mark& other) const {
    const auto order = shape <=> other.shape;
    return std::is_neq(order) ? std::is_lt(order) : label < other.label;
  }
};

// Where each of some consecutive lists begins, and then where the last ends.
struct Starts {
  std::vector<std::uint32_t> at{0};

  std::uint32_t size() const { return static_cast<std::uint32_t>(at.size() - 1); }
  std::uint32_t count(std::uint32_t list) const { return at[list + 1] - at[list]; }
  auto of(std::uint32_t list) const { return std::views::iota(at[list], at[list + 1]); }
  void end_list(std::size_t end) { at.push_back(static_cast<std::uint32_t>(end)); }
};

// Lists of marks, each in the order of Mark::precedes.
struct MarkLists {
  Starts starts;
  std::vector<Mark> all;

  std::span<const Mark> operator[](std::uint32_t list) const {
    return std::span(all).subspan(starts.at[list], starts.count(list));
  }
  void end_list() { starts.end_list(all.size()); }
};

// Marks of different people that seem to mean one thing. Every mark is in one candidate.
struct Candidates {
  Starts of_items;
  Starts starts;
  std::vector<std::uint32_t> members;  // Places in MarkTable::marks.

  std::uint32_t size() const { return starts.size(); }
  std::span<const std::uint32_t> operator[](std::uint32_t candidate) const {
    return std::span(members).subspan(starts.at[candidate], starts.count(candidate));
  }
};

// A sheet is all that one person marked on one item, which may be nothing.
struct MarkTable {
  MarkTable(const Answers& read, bool of_boxes) : answers(read), is_boxes(of_boxes) {}

  ItemId items() const { return sheets.size(); }
  std::size_t workers() const { return answers.workers.size(); }
  WorkerId worker_of(const Mark& mark) const { return sheet_workers[mark.sheet]; }
  // Of a candidate's members, in their order.
  std::span<const WorkerId> workers_of(std::uint32_t candidate) const {
    return std::span(member_workers)
        .subspan(candidates.starts.at[candidate], candidates.starts.count(candidate));
  }
  bool has_gold(ItemId item) const { return answers.gold.has(item); }
  bool is_exact() const { return min_iou == 1; }
  bool matches(const Mark& one, const Mark& other) const {
    return one.label == other.label && iou(one.shape, other.shape) >= min_iou;
  }
  std::string_view noun() const { return is_boxes ? "box" : "span"; }
  std::string_view nouns() const { return is_boxes ? "boxes" : "spans"; }

  const Answers& answers;
  bool is_boxes;
  bool is_whole = true;          // Every edge in the source is a whole number.
  double min_iou = 1;            // From which two marks count as the same.
  bool gold_has_labels = false;  // Both it and the source do, so they can be compared.
  std::uint32_t empty_sheets = 0;
  Starts sheets;  // By item.
  std::vector<WorkerId> sheet_workers;
  MarkLists marks;  // By sheet.
  MarkLists gold;   // By item.
  Candidates candidates;
  std::vector<WorkerId> member_workers;
};

}  // namespace crowd::marks
