// Where a candidate lies.
//
// Spans that must match exactly: a worker hits each edge with a chance of their own, and otherwise
// lands near it. The result is the likeliest of the spans that were drawn, since medians of the
// edges could compose one that nobody meant.
//
// Anything else: each edge's median, with weights that are the inverse of a worker's usual error.

#include <algorithm>
#include <cmath>

#include "core/kinds/marks/stages.h"
#include "core/kinds/marks/tally.h"
#include "core/math/probability.h"

namespace crowd::marks {
namespace {

constexpr int kSpanRounds = 4;
constexpr double kUsualEdgeHits = 0.8;
constexpr double kWaysToMissEdge = 2;  // In effect, since most slips are by one word.
constexpr double kLeastEdgeWeight = 0.1;
// For each mark, times its IoU. It makes a central span win where no edges are shared.
constexpr double kOverlapWeight = 0.5;
constexpr double kLengthWeight = 0.02;  // So that the longer wins a tie.

constexpr int kMedianRounds = 2;
constexpr double kUsualEdgeError = 0.05;
constexpr double kMedianBand = 0.25;

class DrawnSpans {
 public:
  DrawnSpans(const MarkTable& table, Runtime& runtime) : table_(table), runtime_(runtime) {}

  // Sets `spans` and `chances`. `weights` holds each worker's log odds for an edge of theirs.
  void weigh(std::span<const std::uint32_t> members, std::span<const double> weights) {
    spans.clear();
    for (const std::uint32_t member : members) {
      const Mark& mark = table_.marks.all[member];
      if (spans.empty() || spans.back().shape != mark.shape) spans.push_back({mark.shape});
      spans.back().marks += 1;
      spans.back().weight += weights[table_.worker_of(mark)];
    }
    chances.assign(spans.size(), 1);
    runtime_.poll(4 * members.size());
    if (spans.size() == 1) return;
    for (std::size_t at = 0; at < spans.size(); ++at) {
      runtime_.poll(8 * spans.size());
      const Shape& shape = spans[at].shape;
      chances[at] = kLengthWeight * std::log(shape.size(0));
      for (const Drawn& other : spans) {
        chances[at] += (other.weight * equal_edges(shape, other.shape)) +
                       (kOverlapWeight * other.marks * iou(shape, other.shape));
      }
    }
    softmax(chances);
  }

  static double equal_edges(const Shape& one, const Shape& other) {
    return (one.low[0] == other.low[0] ? 1 : 0) + (one.high[0] == other.high[0] ? 1 : 0);
  }

  struct Drawn {
    Shape shape;
    double marks = 0;
    double weight = 0;
  };
  std::vector<Drawn> spans;
  std::vector<double> chances;

 private:
  const MarkTable& table_;
  Runtime& runtime_;
};

void choose_drawn_spans(const MarkTable& table, Pins pins, std::span<const double> existence,
                        std::span<Mark> marks, std::span<double> sureness, Runtime& runtime) {
  DrawnSpans drawn(table, runtime);
  std::vector<double> weights(table.workers(), 1);
  for (int round = 0; round <= kSpanRounds; ++round) {
    std::vector<Tally> hits(table.workers());
    for (std::uint32_t candidate = 0; candidate < marks.size(); ++candidate) {
      const auto members = table.candidates[candidate];
      drawn.weigh(members, weights);
      if (round == kSpanRounds) {
        const auto best = std::ranges::max_element(drawn.chances) - drawn.chances.begin();
        marks[candidate].shape = drawn.spans[best].shape;
        sureness[candidate] *= drawn.chances[best];
        continue;
      }
      if (const Mark* const known = known_mark(pins, candidate)) {
        drawn.spans.assign(1, {known->shape});
        drawn.chances.assign(1, 1);
      } else if (members.size() == 1) {
        continue;
      }
      for (const std::uint32_t member : members) {
        runtime.poll(drawn.spans.size());
        const Mark& mark = table.marks.all[member];
        double edges = 0;
        for (std::size_t at = 0; at < drawn.spans.size(); ++at) {
          edges += drawn.chances[at] * DrawnSpans::equal_edges(mark.shape, drawn.spans[at].shape);
        }
        hits[table.worker_of(mark)].add(existence[candidate] * edges / 2, existence[candidate]);
      }
    }
    weights = WorkerRates(hits, kUsualEdgeHits, kNearlySure).workers;
    for (double& weight : weights) {
      weight = std::max(std::log(kWaysToMissEdge * weight / (1 - weight)), kLeastEdgeWeight);
    }
  }
}

// The mean distance of the edges, as shares of the size. A wild edge counts as half.
double edge_error(const Shape& drawn, const Shape& result, std::size_t axes) {
  double sum = 0;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (const double gap :
         {drawn.low[axis] - result.low[axis], drawn.high[axis] - result.high[axis]}) {
      if (gap != 0) sum += std::min(0.5, std::abs(gap) / result.size(axis));
    }
  }
  return sum / static_cast<double>(2 * axes);
}

void take_weighted_medians(const MarkTable& table, Pins pins, std::span<const double> existence,
                           std::span<Mark> marks, Runtime& runtime) {
  MedianShape median(table, kMedianBand);
  std::vector<double> weights;
  for (int round = 0; round <= kMedianRounds; ++round) {
    std::vector<Tally> errors(table.workers());
    for (std::uint32_t candidate = 0; candidate < marks.size(); ++candidate) {
      const auto members = table.candidates[candidate];
      runtime.poll(64 * members.size());
      const Mark* const known = known_mark(pins, candidate);
      const Shape& shape = marks[candidate].shape =
          known != nullptr ? known->shape : median(members, weights);
      if (round == kMedianRounds || (known == nullptr && members.size() == 1)) continue;
      for (const std::uint32_t member : members) {
        const Mark& mark = table.marks.all[member];
        const double error = edge_error(mark.shape, shape, table.is_boxes ? 2 : 1);
        errors[table.worker_of(mark)].add(existence[candidate] * error, existence[candidate]);
      }
    }
    weights = WorkerRates(errors, kUsualEdgeError).workers;
    for (double& weight : weights) weight = 1 / weight;
  }
}

}  // namespace

double MedianShape::middle() {
  std::ranges::sort(edges_);
  double total = 0;
  for (const auto& [edge, weight] : edges_) total += weight;
  const double band = edges_.size() == 2 ? 1 : band_;
  const double from = total * (1 - band) / 2;
  const double to = total * (1 + band) / 2;
  // Offsets from the band's first edge, so that equal edges come back exactly.
  double first = 0;
  double offsets = 0;
  double inside = 0;
  double below = 0;
  for (const auto& [edge, weight] : edges_) {
    const double part = std::min(below + weight, to) - std::max(below, from);
    below += weight;
    if (part <= 0) continue;
    if (inside == 0) first = edge;
    offsets += part * (edge - first);
    inside += part;
  }
  if (offsets == 0) return first;
  const double edge = first + (offsets / inside);
  return table_.is_whole ? edge : without_noise(edge, std::max(std::abs(first), std::abs(edge)));
}

Shape MedianShape::operator()(std::span<const std::uint32_t> members,
                              std::span<const double> weights) {
  const std::span<const Mark> marks = table_.marks.all;
  Shape shape = marks[members.front()].shape;
  if (shape == marks[members.back()].shape) return shape;
  for (std::size_t axis = 0; axis < (table_.is_boxes ? 2U : 1U); ++axis) {
    for (const auto side : {&Shape::low, &Shape::high}) {
      edges_.clear();
      for (const std::uint32_t member : members) {
        edges_.emplace_back((marks[member].shape.*side)[axis],
                            weights.empty() ? 1 : weights[table_.worker_of(marks[member])]);
      }
      double& edge = (shape.*side)[axis] = middle();
      // To the nearest whole number, and outward from a half.
      constexpr double kHalf = 0.5 + 1e-6;
      if (table_.is_whole)
        edge = side == &Shape::low ? std::ceil(edge - kHalf) : std::floor(edge + kHalf);
    }
  }
  return shape;
}

void estimate_places(const MarkTable& table, Pins pins, std::span<const double> existence,
                     std::span<Mark> marks, std::span<double> sureness, Runtime& runtime) {
  if (table.is_exact() && !table.is_boxes) {
    choose_drawn_spans(table, pins, existence, marks, sureness, runtime);
  } else {
    take_weighted_medians(table, pins, existence, marks, runtime);
  }
}

}  // namespace crowd::marks
