#pragma once

#include <span>
#include <vector>

#include "core/kinds/marks/marks.h"

namespace crowd::marks {

constexpr std::size_t kMostMarksInItem = 50'000;
constexpr std::size_t kMostOverlapsInItem = 5'000'000;  // Pairs of unequal marks.
// Marks that overlap less are not taken to mean the same thing.
constexpr double kLeastRelatedIou = 0.2;

// Sorts one item's marks into candidates. It keeps its buffers from item to item.
class Grouper {
 public:
  explicit Grouper(Runtime& runtime) : runtime_(runtime) {}

  // Appends the candidates among marks [begin, end) to `out`, each with its members in the order of
  // Mark::precedes. Returns false, and appends nothing, if there are too many overlaps.
  [[nodiscard]] bool group(std::span<const Mark> marks, std::uint32_t begin, std::uint32_t end,
                           double least_iou, Candidates& out);

 private:
  struct Link {
    std::uint32_t cluster;
    std::uint64_t similarity;  // Summed over pairs of marks. Whole, so that both ends agree.
  };
  struct Cluster {
    std::vector<std::uint32_t> members;  // Places in order_.
    std::vector<Link> links;
    std::uint32_t parent = 0;
    bool is_done = false;
  };

  const Mark& mark_at(std::uint32_t place) const { return marks_[order_[place]]; }
  void start_clusters(std::uint32_t begin, std::uint32_t end);
  bool link_overlaps();
  std::uint32_t root(std::uint32_t cluster);
  void gather_links(Cluster& cluster);
  std::uint32_t nearest(std::uint32_t of, std::uint32_t preferred, double least_iou);
  void merge(std::uint32_t one, std::uint32_t other);

  Runtime& runtime_;
  std::span<const Mark> marks_;
  std::vector<std::uint32_t> order_;
  std::vector<Cluster> clusters_;
  std::uint32_t count_ = 0;  // Of the clusters in use.
  std::uint32_t first_sheet_ = 0;
  std::vector<Shape> shapes_;
  std::vector<std::uint32_t> link_places_, chain_;
  std::vector<std::uint64_t> sheet_stamps_;
  std::uint64_t stamp_ = 0;
};

}  // namespace crowd::marks
