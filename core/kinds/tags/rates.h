#pragma once

#include <array>
#include <vector>

#include "core/kinds/tags/ticks.h"

// The default's parameters, and how they follow from counts. pooled.cpp has the model.
namespace crowd::tags {

// A number for each state of a tag on an item.
template <class Number>
struct ByState {
  Number absent = 0;
  Number tempting = 0;
  Number present = 0;
};

// The tags whose rates are learned together. A common tag is alone, and rarer ones are with others
// that are about as rare, as far as a table of workers by groups stays small beside the ticks.
struct TagGroups {
  TagGroups(const Ticks& ticks, Runtime& runtime);

  std::size_t size() const { return tags_in.size(); }

  std::vector<std::uint32_t> of_tag;
  std::vector<std::uint32_t> tags_in;  // By group, those that were ticked.
  std::vector<std::uint32_t> pairs;    // By tag, the items on which it was.
};

// What was seen on the items that teach, under the current probabilities.
struct TickCounts {
  struct Cell {
    double present = 0;  // Tags on the worker's items.
    double tempting = 0;
    double hits = 0;  // Ticks of present tags, and of plainly absent ones.
    double strays = 0;
  };
  struct Tag {
    double pairs = 0;
    double present = 0;
    double tempting = 0;
  };

  std::vector<Cell> cells;    // By worker and then by group.
  std::vector<double> votes;  // By worker.
  std::vector<Tag> tags;
};

struct TickRates {
  // Logs: of the chance of no tick, and of the odds of one.
  struct Cell {
    ByState<float> silence;
    ByState<float> tick;
  };

  std::vector<Cell> cells;             // By worker and then by group.
  std::vector<ByState<float>> priors;  // By tag; logs.
  std::vector<double> weights;         // By worker: half its log odds ratio over all tags.
};

void estimate_rates(const TickCounts& counts, const TagGroups& groups, ItemId items,
                    TickRates& rates, Runtime& runtime);

}  // namespace crowd::tags
