// Where a candidate lies.
//
// Spans that must match exactly: a worker hits each edge with a chance of their own, and otherwise
// lands near it. The result is the likeliest of the spans that were drawn, since medians of the
// edges could compose one that nobody meant.
//
// Anything else: each edge's median, with weights that are the inverse of a worker's usual error.

#include <algorithm>
#include <cmath>

#include "core/kinds/marks/knob.h"
#include "core/kinds/marks/stages.h"
#include "core/math/probability.h"

namespace crowd::marks {
namespace {

// Each worker's mean of something, pulled toward the crowd's.
class WorkerMeans {
 public:
  explicit WorkerMeans(std::size_t workers) : sums_(workers), weights_(workers) {}

  void add(WorkerId worker, double value, double weight) {
    sums_[worker] += weight * value;
    weights_[worker] += weight;
  }
  // `usual` stands in for the crowd's mean where there is little to go by.
  std::vector<double> means(double usual, double strength) const {
    double sum = usual;
    double weight = 1;
    for (std::size_t worker = 0; worker < sums_.size(); ++worker) {
      sum += sums_[worker];
      weight += weights_[worker];
    }
    std::vector<double> result(sums_.size());
    for (std::size_t worker = 0; worker < sums_.size(); ++worker) {
      result[worker] = (sums_[worker] + (strength * sum / weight)) / (weights_[worker] + strength);
    }
    return result;
  }

 private:
  std::vector<double> sums_, weights_;
};

const Mark* known_mark(Pins pins, std::uint32_t candidate) {
  return pins.empty() || pins[candidate] == &kNothingThere ? nullptr : pins[candidate];
}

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
      chances[at] = (kWhole * spans[at].weight) + kLong * std::log(shape.size(0));
      for (const Drawn& other : spans) {
        chances[at] += (other.weight * equal_edges(shape, other.shape)) + (kNear * other.marks * iou(shape, other.shape));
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
  const double kWhole = knob("WHOLE", 0), kLong = knob("LONG", .1), kNear = knob("NEAR", .5);
  const MarkTable& table_;
  Runtime& runtime_;
};

void choose_drawn_spans(const MarkTable& table, Pins pins, std::span<const double> existence,
                        std::span<Mark> marks, std::span<double> sureness, Runtime& runtime) {
  DrawnSpans drawn(table, runtime);
  std::vector<double> weights(table.workers(), 1);
  const int rounds = (int)knob("SROUNDS", 5);
  for (int round = 0; round <= rounds; ++round) {
    WorkerMeans hits(table.workers());
    for (std::uint32_t candidate = 0; candidate < marks.size(); ++candidate) {
      const auto members = table.candidates[candidate];
      drawn.weigh(members, weights);
      if (round == rounds) {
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
        hits.add(table.worker_of(mark), edges / 2, existence[candidate]);
      }
    }
    weights = hits.means(0.8, knob("SW", 5));
    const double q = knob("SQ", 2);
    for (double& weight : weights) weight = std::max(std::log(q * weight / (1 - weight)), 0.1);
  }
}

// The mean distance of the edges, as shares of the size. A wild edge counts as half.
double edge_error(const Shape& drawn, const Shape& result, std::size_t axes) {
  double sum = 0;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (const double gap : {drawn.low[axis] - result.low[axis], drawn.high[axis] - result.high[axis]}) {
      if (gap != 0) sum += std::min(0.5, std::abs(gap) / result.size(axis));
    }
  }
  return sum / static_cast<double>(2 * axes);
}

void take_weighted_medians(const MarkTable& table, Pins pins, std::span<const double> existence,
                           std::span<Mark> marks, Runtime& runtime) {
  MedianShape median(table, knob("BAND", .25));
  std::vector<double> weights;
  const int rounds = (int)knob("BROUNDS", 2);
  for (int round = 0; round <= rounds; ++round) {
    WorkerMeans errors(table.workers());
    for (std::uint32_t candidate = 0; candidate < marks.size(); ++candidate) {
      const auto members = table.candidates[candidate];
      runtime.poll(64 * members.size());
      const Mark* const known = known_mark(pins, candidate);
      const Shape& shape = marks[candidate].shape = known != nullptr ? known->shape : median(members, weights);
      if (round == rounds || (known == nullptr && members.size() == 1)) continue;
      for (const std::uint32_t member : members) {
        const Mark& mark = table.marks.all[member];
        errors.add(table.worker_of(mark), edge_error(mark.shape, shape, table.is_boxes ? 2 : 1), existence[candidate]);
      }
    }
    weights = errors.means(0.05, knob("BW", 10));
    const double power = knob("BP", 1);
    for (double& weight : weights) weight = std::pow(weight, -power);
  }
}

}  // namespace

double MedianShape::middle() {
  std::ranges::sort(edges_);
  double total = 0;
  for (const auto& [edge, weight] : edges_) total += weight;
  const double from = total * (1 - band_) / 2;
  const double to = total * (1 + band_) / 2;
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
  return first + (offsets / inside);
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
      if (table_.is_whole) edge = side == &Shape::low ? std::ceil(edge - kHalf) : std::floor(edge + kHalf);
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
