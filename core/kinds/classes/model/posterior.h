#pragma once

#include <span>
#include <vector>

#include "core/kinds/classes/model/votes.h"

namespace crowd {

// Classes within this of the best probability are tied.
constexpr double kTieTolerance = 1e-6;

// An item's best class, and how clearly it wins.
struct Verdict {
  ClassId label = kNoClass;      // The first in class order among the best.
  ClassId runner_up = kNoClass;  // None if there is only one class.
  double confidence = 0;
  bool tied = false;
};

// Class probabilities of every item. A dense row lists all classes. A sparse row lists the classes
// that the item has a vote or a pin for, and gives each of the others one shared probability, so
// that memory is linear in the votes.
class Posterior {
 public:
  Posterior() = default;
  // Both start at zero.
  static Posterior dense(std::uint32_t items, std::uint32_t classes);
  static Posterior sparse(const Votes& votes);
  // Dense for a few classes, else sparse.
  static Posterior compact(const Votes& votes);

  std::uint32_t items() const { return items_; }
  std::uint32_t classes() const { return classes_; }
  bool is_sparse() const { return !starts_.empty(); }
  std::size_t bytes() const;

  // The listed probabilities, in class order.
  std::span<double> row(ItemId item) { return {values_.data() + start(item), length(item)}; }
  std::span<const double> row(ItemId item) const {
    return {values_.data() + start(item), length(item)};
  }
  ClassId class_at(ItemId item, std::size_t slot) const {
    return is_sparse() ? listed_[starts_[item] + slot] : static_cast<ClassId>(slot);
  }
  // Where `label` is in row(item), or the row's size if it is not listed.
  std::size_t slot_of(ItemId item, ClassId label) const {
    return is_sparse() ? find_slot(item, label) : label;
  }
  // The probability of each class that row(item) does not list.
  double unlisted(ItemId item) const { return is_sparse() ? unlisted_[item] : 0; }
  void set_unlisted(ItemId item, double probability) {
    if (is_sparse()) unlisted_[item] = probability;
  }

  double probability(ItemId item, ClassId label) const {
    const std::size_t slot = slot_of(item, label);
    return slot < length(item) ? row(item)[slot] : unlisted_[item];
  }
  Verdict verdict(ItemId item) const;
  double entropy_bits(ItemId item) const;

  // Reads row(item) as scores, with 0 for every other class, and takes the softmax.
  void softmax_row(ItemId item);
  // Scales row(item) and the unlisted classes to sum to 1.
  void normalise_row(ItemId item);
  // Makes `label`, which must be listed, certain.
  void pin(ItemId item, ClassId label);
  void pin_gold(const Votes& votes);

  bool operator==(const Posterior&) const = default;

 private:
  std::size_t start(ItemId item) const {
    return is_sparse() ? starts_[item] : std::size_t{item} * classes_;
  }
  std::size_t length(ItemId item) const {
    return is_sparse() ? starts_[item + 1] - starts_[item] : classes_;
  }
  std::size_t find_slot(ItemId item, ClassId label) const;

  std::uint32_t items_ = 0;
  std::uint32_t classes_ = 0;
  std::vector<double> values_;
  std::vector<std::uint32_t> starts_;
  std::vector<ClassId> listed_;
  std::vector<double> unlisted_;
};

// Each class's mean probability over `items`; even shares if there are none.
std::vector<double> mean_probabilities(const Posterior& posterior, std::span<const ItemId> items,
                                       Runtime& runtime);

// The rows of `items`, laid out for `part`, which holds the votes on these items.
Posterior posterior_of_items(const Posterior& whole, std::span<const ItemId> items,
                             const Votes& part, Runtime& runtime);

}  // namespace crowd
