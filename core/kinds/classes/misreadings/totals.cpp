#include <algorithm>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/ingest/column_names.h"
#include "core/ingest/common_words.h"
#include "core/kinds/classes/misreadings/doubts.h"

namespace crowd {
namespace {

// A total row may be worded in any way, and "total" may be a word that is being labelled. So it
// takes two signs.
struct TotalSigns {
  bool odd_id = false;     // A word among numbered items.
  bool no_worker = false;  // Among votes that have one.
  bool no_vote = false;
  bool stray_number = false;  // Its labels are numbers off the scale of the rest.
  bool is_sum = false;        // It has each class as often as the rest together.
};

class TotalSearch {
 public:
  explicit TotalSearch(const VoteFacts& facts)
      : facts_(facts), data_(facts.data), votes_(facts.data.votes) {}

  std::vector<Value> run() && {
    if (data_.items.size() < 2) return {};
    find_odd_ids();
    find_stray_numbers();
    find_lack_of_votes();
    if (facts_.rules.holds_counts) find_sum();
    std::vector<Value> named;
    std::vector<Value> unnamed;
    for (const auto& [item, signs] : signs_) {
      facts_.runtime.poll(64);
      const Value name = data_.items[item];
      if (name.is_text() && names_a_total(name.bytes())) {
        named.push_back(name);
      } else if (signs.is_sum || (signs.stray_number && is_set_apart(signs, name))) {
        unnamed.push_back(name);
      }
    }
    if (unnamed.size() <= kMostUnnamed) named.insert(named.end(), unnamed.begin(), unnamed.end());
    return named;
  }

 private:
  static constexpr std::size_t kMostUnnamed = 3;
  static constexpr std::size_t kMostSuspects = 1000;

  bool is_set_apart(const TotalSigns& signs, const Value& name) const {
    if (signs.no_worker) return true;
    return strays_are_far_ && (signs.odd_id || (strays_are_few_ && !has_digit(name)));
  }

  void find_odd_ids() {
    const std::size_t most = std::min(kMostSuspects, data_.items.size() / 2);
    std::vector<ItemId> words;
    for (ItemId item = 0; item < data_.items.size() && words.size() <= most; ++item) {
      if (!has_digit(data_.items[item])) words.push_back(item);
    }
    if (words.size() > most) return;
    for (const ItemId item : words) {
      // Hexadecimal ids and the like lack a digit now and then, but then name no total.
      signs_[item].odd_id = words.size() <= kMostUnnamed;
    }
  }

  void find_lack_of_votes() {
    for (ItemId item = votes_.items(); item < data_.items.size(); ++item) {
      if (signs_.size() < 2 * kMostSuspects && data_.items[item].is_text()) {
        signs_[item].no_vote = true;
      }
    }
    if (votes_.workers() < 2 || !data_.workers[0].is_null()) return;
    for (ItemId item = 0; item < votes_.items() && signs_.size() < 3 * kMostSuspects; ++item) {
      if (votes_.on(item).back().worker == 0) signs_[item].no_worker = true;
    }
  }

  void find_stray_numbers() {
    std::vector<double> numbers;
    bool any_rare = false;
    for (ClassId label = 0; label < votes_.classes(); ++label) {
      const Value number = number_of(data_.classes[label]);
      numbers.push_back(number.is_null() ? NAN : number.real());
      const std::uint32_t rows = facts_.rows_by_class[label];
      any_rare = any_rare ||
                 (!number.is_null() && rows > 0 && rows <= 2 * std::min(votes_.workers(), 500U));
    }
    if (!any_rare || facts_.rules.holds_counts) return;
    const std::vector<bool> stray = stray_classes(numbers);
    for (ItemId item = 0; item < votes_.items() && signs_.size() < 2 * kMostSuspects; ++item) {
      facts_.runtime.poll(8);
      const auto on_item = votes_.on(item);
      const auto strays =
          std::ranges::count_if(on_item, [&](const Vote& vote) { return stray[vote.label]; });
      if (2 * strays >= std::ssize(on_item)) signs_[item].stray_number = true;
    }
  }

  // Numbers that hardly any item has, and that lie above or between the usual labels.
  std::vector<bool> stray_classes(std::span<const double> numbers) {
    std::vector<std::uint32_t> items(numbers.size());
    std::vector<ItemId> last_item(numbers.size(), votes_.items());
    for (ItemId item = 0; item < votes_.items(); ++item) {
      facts_.runtime.poll(8);
      for (const Vote& vote : votes_.on(item)) {
        items[vote.label] += std::exchange(last_item[vote.label], item) != item ? 1 : 0;
      }
    }
    const std::uint32_t rare = votes_.items() > 10 ? 2 : 1;
    double top = -HUGE_VAL;
    double word_rows = 0;
    for (ClassId label = 0; label < numbers.size(); ++label) {
      if (std::isnan(numbers[label])) word_rows += facts_.rows_by_class[label];
      if (items[label] > rare && numbers[label] > top) top = numbers[label];
    }
    std::vector<bool> stray(numbers.size());
    for (ClassId label = 0; label < numbers.size(); ++label) {
      const double number = numbers[label];
      if (items[label] > rare || std::isnan(number)) continue;
      stray[label] =
          std::isinf(top) ? word_rows > 0 : number > top + 1 || number != std::floor(number);
    }
    double usual_rows = 0;
    for (ClassId label = 0; label < numbers.size(); ++label) {
      if (std::isnan(numbers[label]) || items[label] > rare)
        usual_rows += facts_.rows_by_class[label];
      strays_are_far_ = strays_are_far_ && (!stray[label] || numbers[label] > (2 * top) + 2);
    }
    strays_are_few_ = 3 * usual_rows >= 2 * static_cast<double>(votes_.size());
    return stray;
  }

  void find_sum() {
    for (ItemId item = 0; item < votes_.items() && votes_.items() > 2; ++item) {
      const auto on_item = votes_.on(item);
      if (2 * on_item.size() != votes_.size()) continue;
      std::vector<std::uint32_t> doubled(votes_.classes());
      for (const Vote& vote : on_item) doubled[vote.label] += 2;
      if (std::ranges::equal(doubled, facts_.rows_by_class))
        signs_[item].is_sum = votes_.items() > 3;
    }
  }

  const VoteFacts& facts_;
  const Dataset& data_;
  const Votes& votes_;
  std::map<ItemId, TotalSigns> signs_;  // Of the items that show any.
  bool strays_are_far_ = true;
  bool strays_are_few_ = false;
};

// Workers called "majority" or "Total".
std::vector<Value> summary_workers(const VoteFacts& facts) {
  constexpr std::size_t kMostWorkers = 2000;
  const Dataset& data = facts.data;
  std::vector<Value> names;
  if (data.workers.size() < 3 || data.workers.size() > kMostWorkers ||
      !facts.rules.reference.empty())
    return names;
  for (WorkerId worker = 0; worker < data.workers.size(); ++worker) {
    const Value name = data.workers[worker];
    if (has_digit(name)) continue;
    if (has_word(name.bytes(), "majority consensus total average") ||
        (words_of(name.bytes()).size() == 1 &&
         (has_word(name.bytes(), "final") || names_a_total(name.bytes())))) {
      names.push_back(name);
    }
  }
  if (names.size() + 2 > data.workers.size()) names.clear();
  return names;
}

}  // namespace

void doubt_totals(const VoteFacts& facts, InputProblems& problems) {
  if (const std::vector<Value> items = TotalSearch(facts).run(); !items.empty()) {
    const std::string example = describe(items.front());
    problems.push_back(misreading(
        "total_row", items.size(), example,
        concat("the item ", example, " looks like a total of the others; unless it is ",
               "an item, pass skip_items=", option_list(facts.rules.skip_items, items))));
  }
  if (facts.rules.has_worker_columns) return;
  if (const std::vector<Value> workers = summary_workers(facts); !workers.empty()) {
    const std::string example = describe(workers.front());
    problems.push_back(misreading(
        "derived_worker", workers.size(), example,
        concat("the worker ", example, " is named like a result of the votes; unless it is a ",
               "worker, pass skip_workers=", option_list(facts.rules.skip_workers, workers))));
  }
}

}  // namespace crowd
