#include "core/kinds/classes/decisions/acceptance.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/base/text.h"
#include "core/math/distributions.h"

namespace crowd {
namespace {

constexpr std::size_t kSteps = 20;
constexpr std::size_t kMostErrorsPlannedFor = 3;

struct ErrorTest {
  double max_error;
  double level;

  bool passes(std::size_t wrong, std::size_t checked) const {
    return binomial_cdf(static_cast<double>(wrong), static_cast<double>(checked), max_error) <=
           1 - level;
  }

  std::size_t fewest_to_pass(std::size_t wrong) const {
    std::size_t enough = 1;
    while (!passes(wrong, enough)) enough *= 2;
    for (std::size_t step = enough / 2; step > 0; step /= 2) {
      if (passes(wrong, enough - step)) enough -= step;
    }
    return enough;
  }
};

struct Cut {
  double confidence;
  std::size_t items = 0;
  std::size_t checked = 0;
  std::size_t wrong = 0;
};

// Items that are equally sure stay together, so there may be fewer than kSteps cuts.
std::vector<Cut> cuts_of(const UnpinnedFit& fit, const CheckedPart& part, Runtime& runtime) {
  const Posterior& posterior = fit.posterior;
  std::vector<double> confidences;
  confidences.reserve(part.judged.size());
  for (const ItemId item : part.judged) {
    runtime.poll(posterior.row(item).size());
    confidences.push_back(posterior.verdict(item).confidence);
  }
  std::ranges::sort(confidences, [&](double left, double right) {
    runtime.poll(0);
    return left > right;
  });
  std::vector<Cut> cuts;
  for (std::uint64_t step = 1; step <= kSteps; ++step) {
    const double confidence = confidences[((step * confidences.size()) - 1) / kSteps];
    if (!cuts.empty() && cuts.back().confidence == confidence) continue;
    const auto end = std::ranges::upper_bound(confidences, confidence, std::greater());
    cuts.push_back({confidence, static_cast<std::size_t>(end - confidences.begin())});
  }
  for (const std::vector<ItemId>* drawn : {&part.gold, &part.skipped}) {
    for (const ItemId item : *drawn) {
      runtime.poll(kSteps);
      if (!std::ranges::binary_search(part.judged, item)) continue;
      const Verdict verdict = posterior.verdict(item);
      for (Cut& cut : cuts) {
        if (verdict.confidence < cut.confidence) continue;
        ++cut.checked;
        // A skipped item confirms no label, nor do reference workers who tie.
        cut.wrong += verdict.label != fit.data.gold_of(item) ? 1 : 0;
      }
    }
  }
  return cuts;
}

// It depends on how much gold there is, and never on the answers. A cut that by chance has too
// little to pass even without an error is no test.
std::size_t first_to_test(std::span<const Cut> cuts, const CheckedPart& part,
                          const ErrorTest& test) {
  std::size_t errors = kMostErrorsPlannedFor;
  while (errors > 0 && !test.passes(errors, part.gold.size() / 2)) --errors;
  const auto first = std::ranges::find_if(cuts.first(cuts.size() - 1), [&](const Cut& cut) {
    const std::uint64_t expected = std::uint64_t{part.gold.size()} * cut.items / part.items.size();
    return test.passes(errors, expected) && test.passes(0, cut.checked);
  });
  return first - cuts.begin();
}

std::string as_percent(double share) { return format_number(std::round(share * 1e6) / 1e4) + '%'; }

std::string record_of(const Cut& cut) {
  return concat(cut.wrong, " of their ", counted(cut.checked, "gold item"),
                cut.wrong == 1 ? " is wrong" : " are wrong");
}

// `failed` is the first cut, if there was gold to test it on.
std::string why_none(const CheckedPart& part, const Cut* failed, const ErrorTest& test,
                     const Options& options) {
  if (!part.refusal.empty()) return part.refusal;
  if (part.gold.size() == part.items.size()) return "every item is checked, so use the gold";
  const std::size_t fewest = std::max(kFewestGold, test.fewest_to_pass(0));
  if (part.judged.size() < fewest) {
    return concat("max_error=", options.text("max_error"), " takes at least ", fewest,
                  " random gold items, and this part has only ",
                  counted(part.judged.size(), "judged item"), "; raise max_error, or check all");
  }
  // With so many, half the items can pass despite a few errors.
  const std::size_t ample = 2 * std::max(fewest, test.fewest_to_pass(kMostErrorsPlannedFor));
  const std::size_t size = std::max(
      {fewest, std::min(ample, part.items.size() / 2), part.gold.size() + (part.gold.size() / 2)});
  const std::string cure = how_to_draw(options, std::min(size, part.items.size()));
  if (failed == nullptr) {
    return concat("max_error=", options.text("max_error"), " takes at least ", fewest,
                  " random gold items, and this part has ", part.gold.size(), "; ", cure);
  }
  const std::string record =
      concat("of the surest ", failed->items, " items, ", record_of(*failed));
  if (!part.skipped.empty()) return concat(record, "; ", part.notes.back());
  if (static_cast<double>(failed->wrong) > test.max_error * static_cast<double>(failed->checked)) {
    return concat(record, "; raise max_error, or get better votes");
  }
  return concat(record, ", which cannot show an error under ", as_percent(test.max_error), "; ",
                cure);
}

}  // namespace

Acceptance accept_surest(const UnpinnedFit& fit, const CheckedPart& part, const Options& options,
                         Runtime& runtime) {
  const ErrorTest test{options.real("max_error"), options.real("level")};
  const auto none = [&](const Cut* failed) {
    return Acceptance{.note = "nothing is accepted: " + why_none(part, failed, test, options)};
  };
  if (!part.has_enough_gold() || part.judged.empty() || !test.passes(0, part.gold.size())) {
    return none(nullptr);
  }
  const std::vector<Cut> cuts = cuts_of(fit, part, runtime);
  const std::size_t first = first_to_test(cuts, part, test);
  std::size_t end = first;
  while (end < cuts.size() && test.passes(cuts[end].wrong, cuts[end].checked)) ++end;
  if (end == first) return none(&cuts[first]);

  const Cut& widest = cuts[end - 1];
  std::vector<std::string> notes = part.notes;
  notes.insert(notes.begin(), concat("at most ", as_percent(test.max_error), " of the ",
                                     widest.items, " accepted items are wrong, with ",
                                     as_percent(test.level), " confidence; ", record_of(widest)));
  return {widest.items, widest.confidence, join(notes, "; ")};
}

}  // namespace crowd
