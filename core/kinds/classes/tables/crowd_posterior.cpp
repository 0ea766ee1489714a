// crowd_posterior: one row per item and class.

#include <algorithm>
#include <array>

#include "core/kinds/classes/result.h"

namespace crowd::crowd_posterior_table {
namespace {

constexpr std::array<ColumnSpec, 4> kColumns = {
    {{"item", ColumnKind::item}, {"label", ColumnKind::label}, {"probability"}, {"votes"}}};

// With sparse=on, a class without a vote needs this probability to get a row.
constexpr double kLeastEvidence = 1e-3;

class PosteriorRows : public Rows {
 public:
  explicit PosteriorRows(const Query& query)
      : estimates_(dynamic_cast<const ClassEstimates&>(query.result)),
        items_(estimates_.labelled_items()),
        classes_(estimates_.classes().size()),
        sparse_(query.options.flag("sparse")) {
    if (!sparse_) return;
    for (const ItemId item : items_) {
      query.runtime.poll(classes_);
      for (const ClassEntry& entry : entries_of(item)) {
        if (entry.probability < kLeastEvidence && entry.votes == 0) continue;
        kept_.push_back({item, entry.label});
      }
    }
  }

  std::size_t size() const override { return sparse_ ? kept_.size() : items_.size() * classes_; }

  Value cell(std::size_t row, std::size_t column) override {
    const auto [item, label] =
        sparse_ ? kept_[row] : Place{items_[row / classes_], static_cast<ClassId>(row % classes_)};
    if (column < 2) return column == 0 ? estimates_.items()[item] : estimates_.classes()[label];
    if (column == 2) return estimates_.probability(item, label);
    const auto found = std::ranges::equal_range(entries_of(item), label, {}, &ClassEntry::label);
    return found.empty() ? 0 : found.front().votes;
  }

  std::size_t run_end(std::size_t row, std::size_t column) const override {
    return column == 0 && !sparse_ ? ((row / classes_) + 1) * classes_ : row + 1;
  }

 private:
  struct Place {
    ItemId item;
    ClassId label;
  };

  const std::vector<ClassEntry>& entries_of(ItemId item) {
    if (item != loaded_) estimates_.list_entries(item, entries_);
    loaded_ = item;
    return entries_;
  }

  const ClassEstimates& estimates_;
  std::vector<ItemId> items_;
  std::size_t classes_;
  bool sparse_;
  std::vector<Place> kept_;
  ItemId loaded_ = ~ItemId{0};
  std::vector<ClassEntry> entries_;
};

std::unique_ptr<Rows> open(const Query& query) { return std::make_unique<PosteriorRows>(query); }

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_posterior", .columns = kColumns, .input = Input::estimates, .open = open};

}  // namespace crowd::crowd_posterior_table
