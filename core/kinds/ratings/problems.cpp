#include "core/kinds/ratings/problems.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/ingest/key.h"

namespace crowd::ratings {
namespace {

constexpr std::size_t kFewestToTell = 20;

// Whether the value lies apart from the others, which run from `least` to `most`.
bool is_off_scale(double value, double least, double most) {
  const double range = std::max(most - least, 1.0);
  const bool is_code = least >= 0 && value < 0 && value == std::floor(value);
  return is_code || value > most + (2 * range) || value < least - (2 * range);
}

void check_ends(const Ratings& ratings, InputProblems& problems, Runtime& runtime) {
  constexpr double kWidestScale = 100;
  const std::span<const double> values = ratings.values();
  const auto [least, most] = std::ranges::minmax(values);
  double next_least = HUGE_VAL;
  double next_most = -HUGE_VAL;
  for (const double value : values) {
    next_least = std::min(next_least, value > least ? value : HUGE_VAL);
    next_most = std::max(next_most, value < most ? value : -HUGE_VAL);
  }
  runtime.poll();
  if (next_least > next_most) return;  // Two values or one.
  const auto check = [&](double value, double from, double to) {
    if (to - from > kWidestScale || !is_off_scale(value, from, to)) return;
    // -1, 0, 1 is a scale of its own.
    if (value == -1 && to <= 1) return;
    const auto count = static_cast<std::size_t>(std::ranges::count(values, value));
    if (3 * count > values.size()) return;
    const std::string text = format_number(value);
    problems.push_back(
        {"off_scale", Severity::warning, count, text,
         concat("the value ", text, " lies outside the others, which run from ",
                format_number(from), " to ", format_number(to),
                "; correct it, or if it means no answer, pass missing=[", text, ']')});
  };
  const bool has_both = is_off_scale(least, next_least, next_most) && most > next_most &&
                        is_off_scale(most, next_least, next_most);
  check(least, next_least, has_both ? next_most : most);
  check(most, has_both ? next_least : least, next_most);
}

// A rater who gives marks out of 100 where the others give them out of 10.
void check_scales(const Ratings& ratings, InputProblems& problems, Runtime& runtime) {
  constexpr double kOtherScale = 4;
  struct Sums {
    std::uint32_t compared = 0;
    std::uint32_t far_above = 0;
  };
  std::vector<Sums> sums(ratings.workers());
  for (ItemId item = 0; item < ratings.items(); ++item) {
    const std::span<const double> values = ratings.on(item);
    runtime.poll(2 * values.size());
    if (values.size() < 2) continue;
    const double least = std::ranges::min(values);
    if (least <= 0) continue;
    for (const std::uint32_t row : ratings.rows().of(item)) {
      Sums& own = sums[ratings.rows().workers[row]];
      ++own.compared;
      own.far_above += ratings.values()[row] >= kOtherScale * least ? 1 : 0;
    }
  }
  for (WorkerId worker = 0; worker < ratings.workers(); ++worker) {
    const Sums& own = sums[worker];
    if (own.compared < kFewestToTell / 2 || own.far_above < 0.9 * own.compared) continue;
    const std::string name = describe(ratings.answers().workers[worker]);
    problems.push_back({"mixed_scales", Severity::warning, own.far_above, name,
                        concat("the worker ", name, " nearly always gives four times another's ",
                               "value or more; if their scales differ, convert them in a view")});
    return;
  }
}

}  // namespace

void check_values(const Ratings& ratings, InputProblems& problems, Runtime& runtime) {
  if (ratings.rows().size() < kFewestToTell) return;
  check_ends(ratings, problems, runtime);
  check_scales(ratings, problems, runtime);
}

}  // namespace crowd::ratings
