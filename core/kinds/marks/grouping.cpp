// Average linkage on IoU, by nearest-neighbour chains (Murtagh 1983) over the overlapping pairs.
// Two marks of one sheet are never joined. Equal marks start as one cluster.

#include "core/kinds/marks/grouping.h"

#include <algorithm>
#include <numeric>

namespace crowd::marks {
namespace {

constexpr double kFullSimilarity = 1 << 20;
// Enough to pair like with like where someone gives one place two labels.
constexpr double kOtherLabelShare = 0.9;

}  // namespace

void Grouper::start_clusters(std::uint32_t begin, std::uint32_t end) {
  order_.resize(end - begin);
  std::iota(order_.begin(), order_.end(), begin);
  std::ranges::sort(order_, [&](std::uint32_t left, std::uint32_t right) {
    return marks_[left].is_same(marks_[right]) ? left < right
                                               : marks_[left].precedes(marks_[right]);
  });
  runtime_.poll(32 * order_.size());
  count_ = 0;
  shapes_.clear();
  for (std::uint32_t place = 0; place < order_.size(); ++place) {
    if (place == 0 || !mark_at(place).is_same(mark_at(place - 1))) {
      if (count_ == clusters_.size()) clusters_.emplace_back();
      Cluster& cluster = clusters_[count_];
      cluster.members.clear();
      cluster.links.clear();
      cluster.parent = count_++;
      cluster.is_done = false;
      shapes_.push_back(mark_at(place).shape);
    }
    clusters_[count_ - 1].members.push_back(place);
  }
  link_places_.assign(count_, kNone);
  first_sheet_ = marks_[begin].sheet;
  sheet_stamps_.assign(marks_[end - 1].sheet - first_sheet_ + 1, 0);
}

bool Grouper::link_overlaps() {
  const auto for_each_overlap = [&](std::uint32_t one, const auto& visit) {
    const Shape shape = shapes_[one];
    std::uint32_t other = one + 1;
    for (; other < count_ && shapes_[other].low[0] <= shape.high[0]; ++other) {
      if (const double overlap = iou(shape, shapes_[other]); overlap > 0) visit(other, overlap);
    }
    runtime_.poll(4 * (other - one));
  };
  // Where the limit could be passed, count before anything is stored.
  constexpr std::uint64_t kFewPairs = 100'000;
  if (std::uint64_t{count_} * count_ / 2 > kFewPairs) {
    std::size_t overlaps = 0;
    for (std::uint32_t one = 0; one < count_; ++one) {
      for_each_overlap(one, [&](std::uint32_t, double) { ++overlaps; });
      if (overlaps > kMostOverlapsInItem) return false;
    }
    runtime_.require_memory(4.0 * sizeof(Link) * static_cast<double>(overlaps), "grouping marks");
  }
  for (std::uint32_t one = 0; one < count_; ++one) {
    Cluster& first = clusters_[one];
    for_each_overlap(one, [&](std::uint32_t other, double overlap) {
      Cluster& second = clusters_[other];
      if (mark_at(first.members[0]).label != mark_at(second.members[0]).label) {
        overlap *= kOtherLabelShare;
      }
      const std::uint64_t similarity = static_cast<std::uint64_t>((overlap * kFullSimilarity) + 1) *
                                       first.members.size() * second.members.size();
      first.links.push_back({other, similarity});
      second.links.push_back({one, similarity});
    });
  }
  return true;
}

std::uint32_t Grouper::root(std::uint32_t cluster) {
  while (clusters_[cluster].parent != cluster) {
    cluster = clusters_[cluster].parent = clusters_[clusters_[cluster].parent].parent;
  }
  return cluster;
}

// Leaves one link to each other cluster that is still open.
void Grouper::gather_links(Cluster& cluster) {
  runtime_.poll(8 * cluster.links.size());
  std::uint32_t kept = 0;
  for (const Link link : cluster.links) {
    const std::uint32_t target = root(link.cluster);
    if (target == cluster.parent || clusters_[target].is_done) continue;
    if (link_places_[target] == kNone) {
      link_places_[target] = kept;
      cluster.links[kept++] = {target, link.similarity};
    } else {
      cluster.links[link_places_[target]].similarity += link.similarity;
    }
  }
  cluster.links.resize(kept);
  for (const Link& link : cluster.links) link_places_[link.cluster] = kNone;
}

// kNone if no cluster may be joined. `preferred` wins a tie, which keeps a chain from circling.
std::uint32_t Grouper::nearest(std::uint32_t of, std::uint32_t preferred, double least_iou) {
  Cluster& cluster = clusters_[of];
  gather_links(cluster);
  if (cluster.links.empty()) return kNone;
  const auto stamp_of = [&](std::uint32_t place) -> std::uint64_t& {
    return sheet_stamps_[mark_at(place).sheet - first_sheet_];
  };
  ++stamp_;
  for (const std::uint32_t place : cluster.members) stamp_of(place) = stamp_;
  std::uint32_t best = kNone;
  double most = least_iou * kFullSimilarity;
  for (const Link& link : cluster.links) {
    const auto& members = clusters_[link.cluster].members;
    const double mean =
        static_cast<double>(link.similarity) /
        (static_cast<double>(members.size()) * static_cast<double>(cluster.members.size()));
    if (mean < most || (mean == most && best != kNone && link.cluster != preferred)) continue;
    runtime_.poll(members.size());
    if (std::ranges::any_of(members, [&](std::uint32_t at) { return stamp_of(at) == stamp_; })) {
      continue;
    }
    best = link.cluster;
    most = mean;
  }
  return best;
}

void Grouper::merge(std::uint32_t one, std::uint32_t other) {
  Cluster& kept = clusters_[std::min(one, other)];
  Cluster& gone = clusters_[std::max(one, other)];
  gone.parent = kept.parent;
  kept.members.insert(kept.members.end(), gone.members.begin(), gone.members.end());
  kept.links.insert(kept.links.end(), gone.links.begin(), gone.links.end());
  constexpr std::size_t kSmallBuffer = 64;
  if (gone.links.capacity() > kSmallBuffer) gone.links = std::vector<Link>();
  if (gone.members.capacity() > kSmallBuffer) gone.members = std::vector<std::uint32_t>();
}

bool Grouper::group(std::span<const Mark> marks, std::uint32_t begin, std::uint32_t end,
                    double least_iou, Candidates& out) {
  if (begin == end) return true;
  marks_ = marks;
  start_clusters(begin, end);
  if (!link_overlaps()) return false;
  for (std::uint32_t first = 0; first < count_; ++first) {
    while (clusters_[first].parent == first && !clusters_[first].is_done) {
      for (chain_.assign(1, first); !chain_.empty();) {
        const std::uint32_t last = chain_.back();
        const std::uint32_t before = chain_.size() > 1 ? chain_[chain_.size() - 2] : kNone;
        const std::uint32_t next = nearest(last, before, least_iou);
        if (next == kNone) {
          clusters_[last].is_done = true;
          chain_.pop_back();
        } else if (next == before) {
          merge(last, before);
          chain_.resize(chain_.size() - 2);
        } else {
          chain_.push_back(next);
        }
      }
    }
    if (clusters_[first].parent != first) continue;
    std::ranges::sort(clusters_[first].members);
    for (const std::uint32_t place : clusters_[first].members) out.members.push_back(order_[place]);
    out.starts.end_list(out.members.size());
  }
  return true;
}

}  // namespace crowd::marks
