// crowd_truth: one row per item, with its consensus label.

#include <algorithm>
#include <array>

#include "core/ingest/key.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_truth_table {
namespace {

constexpr std::array<ColumnSpec, 10> kColumns = {{
    {"item", ColumnKind::item},
    {"label", ColumnKind::label},
    {"confidence"},
    {"tied"},
    {"votes"},
    {"agreeing"},
    {"runner_up", ColumnKind::label},
    {"entropy"},
    {"is_gold"},
    {"label_number"},
}};
enum class Column : std::uint8_t {
  item,
  label,
  confidence,
  tied,
  votes,
  agreeing,
  runner_up,
  entropy,
  is_gold,
  label_number
};

class TruthRows : public Rows {
 public:
  explicit TruthRows(const Group& group) : data_(group.data), posterior_(group.fit->posterior) {}

  std::size_t size() const override { return data_.items.size(); }

  Value cell(std::size_t row, std::size_t column) override {
    if (column == 0) return data_.items[row];
    const auto item = static_cast<ItemId>(row);
    if (item != loaded_) load(item);
    const bool labelled = verdict_.label != kNoClass;
    switch (static_cast<Column>(column)) {
      case Column::label:
        return data_.class_value(verdict_.label);
      case Column::confidence:
        return labelled ? verdict_.confidence : Value();
      case Column::tied:
        return verdict_.tied;
      case Column::votes:
        return votes_.size();
      case Column::agreeing:
        return std::ranges::count(votes_, verdict_.label, &Vote::label);
      case Column::runner_up:
        return data_.class_value(verdict_.runner_up);
      case Column::entropy:
        if (!votes_.empty()) return posterior_.entropy_bits(item);
        return labelled ? 0.0 : Value();
      case Column::is_gold:
        return data_.pin_of(item) != kNoClass;
      default:
        return number_of(data_.class_value(verdict_.label));
    }
  }

 private:
  void load(ItemId item) {
    loaded_ = item;
    const bool voted = item < data_.votes.items();
    votes_ = voted ? data_.votes.on(item) : std::span<const Vote>();
    verdict_ =
        voted ? posterior_.verdict(item) : Verdict{.label = data_.pin_of(item), .confidence = 1};
  }

  const Dataset& data_;
  const Posterior& posterior_;
  ItemId loaded_ = ~ItemId{0};
  std::span<const Vote> votes_;
  Verdict verdict_;
};

std::unique_ptr<Rows> open(const Query& query) {
  return std::make_unique<TruthRows>(group_of(query));
}

}  // namespace

extern constinit const Relation relation{.name = "crowd_truth",
                                         .columns = kColumns,
                                         .stored_in = "items",
                                         .is_also_aggregate = true,
                                         .open = open};

}  // namespace crowd::crowd_truth_table
