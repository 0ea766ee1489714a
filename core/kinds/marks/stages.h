#pragma once

#include <span>
#include <vector>

#include "core/kinds/marks/marks.h"

// The three questions about a candidate: is anything there, what is it, and where exactly? Each
// list here has an entry for every candidate, unless it says otherwise.
namespace crowd::marks {

// What pinned gold says: null if nothing, kNothingThere, or the mark that the candidate stands for.
using Pins = std::span<const Mark* const>;
inline constexpr Mark kNothingThere{};

inline const Mark* known_mark(Pins pins, std::uint32_t candidate) {
  return pins.empty() || pins[candidate] == &kNothingThere ? nullptr : pins[candidate];
}

// For a crowd of which little is known.
constexpr double kUsualRecall = 0.75;

// From 0, if what a minority marks seems to be false, to 1, if the rest seem to have overlooked it.
double overlooking_of(const MarkTable& table, Runtime& runtime);

struct Existence {
  std::vector<double> chances = {};
  std::vector<double> weights = {};  // By worker: the log odds that marking adds to not marking.
  int rounds = 0;
};

Existence estimate_existence(const MarkTable& table, Pins pins, double overlooking,
                             Runtime& runtime);

// Both fill their part of `marks`, and multiply `sureness` by the chance that it is right.
void estimate_labels(const MarkTable& table, Pins pins, std::span<const double> existence,
                     std::span<Mark> marks, std::span<double> sureness, Runtime& runtime);
void estimate_places(const MarkTable& table, Pins pins, std::span<const double> existence,
                     std::span<Mark> marks, std::span<double> sureness, Runtime& runtime);

// Each edge's median, with weights by worker, or equal ones if `weights` is empty.
class MedianShape {
 public:
  // `band` is the share of the weight, around its middle, whose edges are averaged. Two edges
  // have no middle one, so they give their mean.
  MedianShape(const MarkTable& table, double band) : table_(table), band_(band) {}
  Shape operator()(std::span<const std::uint32_t> members, std::span<const double> weights);

 private:
  double middle();

  const MarkTable& table_;
  double band_;
  std::vector<std::pair<double, double>> edges_;  // With their weights.
};

}  // namespace crowd::marks
