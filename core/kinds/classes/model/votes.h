#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/engine/item_pass.h"

namespace crowd {

using ClassId = std::uint32_t;
constexpr ClassId kNoClass = ~ClassId{0};

struct Vote {
  WorkerId worker;
  ClassId label;
  auto operator<=>(const Vote&) const = default;
};

// How the pinned items were chosen, as the option gold_sample says.
enum class GoldSample : std::uint8_t { unknown, random, picked };

struct Reference;
struct Statements;

// An estimator's input: the votes, grouped by item, and the pins (gold answers that it must keep).
// Ids follow the order of the keys and an item's votes are sorted, so the source's row order is
// gone. Every item has a vote; a worker or a class may have none, and a worker may have several on
// one item. Copies share the votes.
class Votes {
 public:
  Votes() : Votes({0}, {}, 0, 0) {}
  // Item i owns votes[starts[i]] to votes[starts[i + 1] - 1].
  Votes(std::vector<std::uint32_t> starts, std::vector<Vote> votes, std::uint32_t workers,
        std::uint32_t classes);

  std::uint32_t items() const { return static_cast<std::uint32_t>(starts_.size() - 1); }
  std::uint32_t workers() const { return workers_; }
  std::uint32_t classes() const { return classes_; }
  std::size_t size() const { return all_.size(); }

  std::span<const Vote> on(ItemId item) const {
    return all_.subspan(starts_[item], starts_[item + 1] - starts_[item]);
  }
  std::span<const Vote> all() const { return all_; }
  // Where each item's votes begin in all(), and then size().
  std::span<const std::uint32_t> starts() const { return starts_; }

  bool has_gold() const { return gold_ != nullptr; }
  // The pinned class of `item`, or kNoClass.
  ClassId gold(ItemId item) const { return gold_ ? (*gold_)[item] : kNoClass; }
  // The same votes with other pins: one per item, or none at all.
  Votes with_gold(std::vector<ClassId> gold) const;
  GoldSample gold_sample() const { return gold_sample_; }
  void set_gold_sample(GoldSample sample) { gold_sample_ = sample; }

  // Null without the option reference, and in the votes that an estimator gets.
  const Reference* reference() const { return reference_.get(); }
  void set_reference(std::shared_ptr<const Reference> reference) {
    reference_ = std::move(reference);
  }

  // Null without the option probability, or if no row states one.
  const Statements* statements() const { return statements_.get(); }
  void set_statements(std::shared_ptr<const Statements> statements) {
    statements_ = std::move(statements);
  }

  // Whether class order means something: the classes are numbers, or the user listed them.
  bool ordered() const { return ordered_; }
  void set_ordered(bool ordered) { ordered_ = ordered; }

  // Other votes on the same items, from the same workers and classes, with the same pins and
  // statements.
  Votes with_votes(std::vector<std::uint32_t> starts, std::vector<Vote> votes) const;
  // These items, renumbered in this order, with their pins and statements but no reference. Worker
  // and class ids stay.
  Votes subset(std::span<const ItemId> items) const;
  std::vector<std::uint32_t> count_by_worker() const;
  std::vector<std::uint32_t> count_by_class() const;

 private:
  struct Storage {
    std::vector<std::uint32_t> starts;
    std::vector<Vote> votes;
  };

  std::shared_ptr<const Storage> storage_;
  std::span<const std::uint32_t> starts_;
  std::span<const Vote> all_;
  std::shared_ptr<const std::vector<ClassId>> gold_;
  std::shared_ptr<const Reference> reference_;
  std::shared_ptr<const Statements> statements_;
  std::uint32_t workers_;
  std::uint32_t classes_;
  bool ordered_ = true;
  GoldSample gold_sample_ = GoldSample::unknown;
};

}  // namespace crowd
