// crowd_posterior: one row per item and class.

#include <algorithm>
#include <array>

#include "extension/table/relation.h"

namespace crowd::crowd_posterior_table {
namespace {

constexpr std::array<ColumnSpec, 4> kColumns = {
    {{"item", ColumnKind::item}, {"label", ColumnKind::label}, {"probability"}, {"votes"}}};

// With sparse=on, a class without a vote needs this probability to get a row.
constexpr double kLeastEvidence = 1e-3;

class PosteriorRows : public Rows {
 public:
  explicit PosteriorRows(const Query& query)
      : data_(query.group.data),
        posterior_(query.group.fit->posterior),
        sparse_(query.options.flag("sparse")) {
    for (ItemId item = data_.votes.items(); item < data_.items.size(); ++item) {
      if (data_.pin_of(item) == kNoClass) continue;
      pinned_without_votes_.push_back(item);
    }
    if (!sparse_) return;
    for (ItemId item = 0; item < data_.votes.items(); ++item) {
      query.context.poll(1);
      const auto row = posterior_.row(item);
      for (std::size_t slot = 0; slot < row.size(); ++slot) {
        const ClassId label = posterior_.class_at(item, slot);
        if (row[slot] >= kLeastEvidence || votes_for(item, label) > 0)
          kept_.push_back({item, label});
      }
    }
    for (const ItemId item : pinned_without_votes_) kept_.push_back({item, data_.pin_of(item)});
  }

  std::size_t size() const override {
    return sparse_ ? kept_.size()
                   : (data_.votes.items() + pinned_without_votes_.size()) * classes();
  }

  Value cell(std::size_t row, std::size_t column) override {
    const auto [item, label] = place_of(row);
    if (column < 2) return column == 0 ? data_.items[item] : data_.classes[label];
    const bool voted = item < data_.votes.items();
    if (column == 3) return voted ? votes_for(item, label) : 0;
    return voted ? posterior_.probability(item, label)
                 : static_cast<double>(label == data_.pin_of(item));
  }

  std::size_t run_end(std::size_t row, std::size_t column) const override {
    return column == 0 && !sparse_ ? ((row / classes()) + 1) * classes() : row + 1;
  }

 private:
  struct Place {
    ItemId item;
    ClassId label;
  };

  std::size_t classes() const { return data_.votes.classes(); }

  Place place_of(std::size_t row) const {
    if (sparse_) return kept_[row];
    const auto item = static_cast<ItemId>(row / classes());
    return {item < data_.votes.items() ? item : pinned_without_votes_[item - data_.votes.items()],
            static_cast<ClassId>(row % classes())};
  }

  std::uint32_t votes_for(ItemId item, ClassId label) {
    if (item != tallied_) {
      tally_.resize(classes());
      for (const Vote& vote : tallied_votes_) tally_[vote.label] = 0;
      tallied_ = item;
      tallied_votes_ = data_.votes.on(item);
      for (const Vote& vote : tallied_votes_) ++tally_[vote.label];
    }
    return tally_[label];
  }

  const Dataset& data_;
  const Posterior& posterior_;
  bool sparse_;
  std::vector<ItemId> pinned_without_votes_;
  std::vector<Place> kept_;
  ItemId tallied_ = ~ItemId{0};
  std::span<const Vote> tallied_votes_;
  std::vector<std::uint32_t> tally_;
};

std::unique_ptr<Rows> open(const Query& query) { return std::make_unique<PosteriorRows>(query); }

}  // namespace

extern constinit const Relation relation{
    .name = "crowd_posterior", .columns = kColumns, .open = open};

}  // namespace crowd::crowd_posterior_table
