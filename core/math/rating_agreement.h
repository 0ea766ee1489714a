#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/agreement.h"

// Agreement on numbers, however many distinct ones there are.
namespace crowd {

enum class Scale : std::uint8_t { nominal, ordinal, interval, ratio };
constexpr std::array<std::string_view, 4> kScaleNames = {"nominal", "ordinal", "interval", "ratio"};

enum class Metric : std::uint8_t { alpha, fleiss, gwet, raw };
constexpr std::array<std::string_view, 4> kMetricNames = {"alpha", "fleiss", "gwet", "raw"};
constexpr std::array<std::string_view, 6> kIntraclassNames = {"icc1",  "icc2",  "icc3",
                                                              "icc1k", "icc2k", "icc3k"};

// Finite values, by item and within an item by worker. An item may have none. A worker's several
// values on one item share the weight of one, and are never compared with each other.
struct RatedItems {
  ItemStarts starts;
  std::span<const WorkerId> workers;
  std::span<const double> values;
  std::optional<WorkerId> anonymous = {};  // Each value of this worker is another person's.

  ItemId items() const { return static_cast<ItemId>(starts.size() - 1); }

  // Calls visit(begin, end) with the places of each person's values on the item.
  template <class Visit>
  void for_each_rater(ItemId item, const Visit& visit) const {
    for (std::uint32_t at = starts[item], end = at; at < starts[item + 1]; at = end) {
      ++end;
      while (end < starts[item + 1] && workers[end] == workers[at] && workers[at] != anonymous) {
        ++end;
      }
      visit(at, end);
    }
  }
};

// One of kIntraclassNames, with its interval.
Agreement intraclass_correlation(const RatedItems& rated, std::string_view name, Runtime& runtime);

// The rows of kMetricNames, or only that of `only`, on any scale but ratio. `raw` asks whether
// values are equal on every scale. `unused` are further points of the scale, which AC2 and the
// ordinal weights count.
std::vector<Agreement> weighted_agreement(const RatedItems& rated, Scale scale,
                                          std::optional<Metric> only,
                                          std::span<const double> unused, Runtime& runtime);

// The distinct values, and each value's place among them.
struct Categories {
  std::vector<double> values;
  std::vector<std::uint32_t> of_vote;
};
Categories categories_of(std::span<const double> values, std::span<const double> unused,
                         bool in_order, Runtime& runtime);

std::string meaning_of(Metric metric, Scale scale);
// Sets the note of a measured result: `meaning`, or why it is undefined.
void explain(Agreement& result, std::string_view meaning);

// The power of two that brings the largest value near 1: it keeps squares finite and rounds
// nothing.
int normalising_exponent(std::span<const double> values);

}  // namespace crowd
