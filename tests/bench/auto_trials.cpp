// Scores `auto` with other constants than its own, for auto.py.
//
// Without input it lists the constants. Otherwise the input is one set, as `items workers classes`
// and then, for each item, its truth or -1, 1 if that is pinned, its number of votes, and each
// vote's worker and label. Any number of trials follow, each with a value for every constant.
// It prints a trial's error and calibration error, in points, on the answers that are not pinned.

#include <array>
#include <iostream>

#include "core/kinds/classes/methods/auto/auto.h"
#include "core/kinds/classes/quality/evaluation.h"
#include "core/kinds/classes/registry.h"
#include "tests/support/crowds.h"

namespace crowd {
namespace {

struct Constant {
  std::string_view name;
  double AutoTuning::* field;
};

constexpr auto kConstants = std::to_array<Constant>({
    {"row_pull", &AutoTuning::row_pull},
    {"row_pull_share", &AutoTuning::row_pull_share},
    {"crowd_errors", &AutoTuning::crowd_errors},
    {"accuracy_pull", &AutoTuning::accuracy_pull},
    {"shared_ease", &AutoTuning::shared_ease},
    {"usual_weight", &AutoTuning::usual_weight},
    {"weight_pull", &AutoTuning::weight_pull},
    {"weights_say", &AutoTuning::weights_say},
    {"even_until", &AutoTuning::even_until},
    {"skew_range", &AutoTuning::skew_range},
    {"prior_power", &AutoTuning::prior_power},
    {"rare_below", &AutoTuning::rare_below},
    {"discount", &AutoTuning::discount},
    {"retreat", &AutoTuning::retreat},
    {"most_correlation", &AutoTuning::most_correlation},
    {"unseen_discount", &AutoTuning::unseen_discount},
    {"trusted_kappa", &AutoTuning::trusted_kappa},
    {"most_dissent", &AutoTuning::most_dissent},
    {"panel_dissent", &AutoTuning::panel_dissent},
    {"plain_bias", &AutoTuning::plain_bias},
    {"chance_doubt", &AutoTuning::chance_doubt},
    {"panel_doubt", &AutoTuning::panel_doubt},
    {"rule_skill", &AutoTuning::rule_skill},
    {"rule_breadth", &AutoTuning::rule_breadth},
    {"gold_powers", &AutoTuning::gold_powers},
    {"gold_offsets", &AutoTuning::gold_offsets},
    {"gold_confusion", &AutoTuning::gold_confusion},
    {"gold_weights", &AutoTuning::gold_weights},
});
static_assert(kConstants.size() * sizeof(double) == sizeof(AutoTuning), "list every constant");

template <class Number = std::uint32_t>
Number read() {
  Number number{};
  std::cin >> number;
  return number;
}

bool has_input() { return !(std::cin >> std::ws).eof() && std::cin.good(); }

// Also fills `hidden` with the answers that are not pinned.
Votes read_set(std::vector<ClassId>& hidden) {
  std::vector<std::vector<Vote>> lists(read());
  const std::uint32_t workers = read();
  const std::uint32_t classes = read();
  std::vector<ClassId> pins;
  for (std::vector<Vote>& list : lists) {
    const auto truth = static_cast<ClassId>(read<int>());
    const bool pinned = read<bool>();
    pins.push_back(pinned ? truth : kNoClass);
    hidden.push_back(pinned ? kNoClass : truth);
    list.resize(read());
    for (Vote& vote : list) vote = {read(), read()};
  }
  return test::votes_from_lists(lists, workers, classes).with_gold(std::move(pins));
}

void run_trials() {
  std::vector<ClassId> hidden;
  const Problem problem{read_set(hidden),
                        Options().resolve(option_specs(find_estimator("auto")), "auto")};
  Runtime runtime;
  while (has_input()) {
    AutoTuning tuning;
    for (const Constant& constant : kConstants) tuning.*constant.field = read<double>();
    const Fit fit = fit_auto(problem, tuning, runtime);
    std::vector<Prediction> predictions;
    for (ItemId item = 0; item < hidden.size(); ++item) {
      if (hidden[item] != kNoClass) predictions.push_back(judge(fit.posterior, item, hidden[item]));
    }
    std::cout << 100 * (1 - score_labels(predictions).accuracy) << ' '
              << 100 * expected_calibration_error(calibration_bins(predictions)) << '\n';
  }
}

}  // namespace
}  // namespace crowd

int main() try {
  std::ios::sync_with_stdio(false);
  if (crowd::has_input()) {
    crowd::run_trials();
    return 0;
  }
  const crowd::AutoTuning own;
  for (const auto [name, field] : crowd::kConstants) std::cout << name << ' ' << own.*field << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
