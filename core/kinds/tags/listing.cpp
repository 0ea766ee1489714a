#include "core/kinds/tags/listing.h"

namespace crowd::tags {
namespace {

class TagRows final : public Rows {
 public:
  TagRows(const TagFit& fit, bool lists_all, Runtime& runtime)
      : fit_(fit), ticks_(fit.ticks), lists_all_(lists_all) {
    for (ItemId item = 0; item < ticks_.items() && !lists_all; ++item) {
      runtime.poll(8 * ticks_.pairs[item].size());
      const auto gold = fit.is_pinned(item) ? ticks_.gold[item] : std::span<const TagId>();
      std::ranges::set_union(ticks_.pairs[item], gold, std::back_inserter(listed_.tags));
      listed_.end_set();
    }
  }

  std::size_t size() const override { return start(ticks_.items()); }

  Value cell(std::size_t row, std::size_t column) override {
    if (row != row_) move_to(row);
    switch (column) {
      case 0:
        return ticks_.answers.items[item_];
      case 1:
        return ticks_.tags[tag_];
      case 2:
        return (pair_ || fit_.is_pinned(item_)) && is_present(probability());
      case 3:
        return probability();
      case 4:
        return ticks_.voters(item_);
      default:
        return pair_ ? ticks_.ticks_of_pair[*pair_] : 0;
    }
  }

  std::size_t run_end(std::size_t row, std::size_t column) const override {
    return column == 0 ? start(item_of(row) + 1) : row + 1;
  }

 private:
  std::size_t start(ItemId item) const {
    return lists_all_ ? item * ticks_.tags.size() : listed_.starts[item];
  }

  ItemId item_of(std::size_t row) const {
    if (lists_all_) return static_cast<ItemId>(row / ticks_.tags.size());
    return static_cast<ItemId>(std::ranges::upper_bound(listed_.starts, row) -
                               listed_.starts.begin() - 1);
  }

  void move_to(std::size_t row) {
    row_ = row;
    if (row < start(item_) || row >= start(item_ + 1)) item_ = item_of(row);
    tag_ = lists_all_ ? static_cast<TagId>(row - start(item_)) : listed_.tags[row];
    pair_ = ticks_.find_pair(item_, tag_);
  }

  double probability() const {
    return pair_ ? fit_.of_pair(item_, *pair_) : fit_.of_unticked(item_, tag_);
  }

  const TagFit& fit_;
  const Ticks& ticks_;
  bool lists_all_;
  TagSets listed_;  // By item, unless all are listed.
  std::size_t row_ = ~std::size_t{0};
  ItemId item_ = 0;
  TagId tag_ = 0;
  std::optional<std::uint32_t> pair_;
};

}  // namespace

std::unique_ptr<Rows> tag_rows(const TagFit& fit, const Options& options, Runtime& runtime) {
  constexpr std::size_t kMostTagsListedInFull = 50;
  constexpr double kMostRows = std::numeric_limits<std::int32_t>::max();
  const std::size_t tags = fit.ticks.tags.size();
  const std::string_view pairs = options.text("pairs");
  const bool lists_all = pairs == "all" || (pairs == "auto" && tags <= kMostTagsListedInFull);
  if (lists_all && static_cast<double>(tags) * fit.ticks.items() > kMostRows) {
    throw Error(concat(counted(fit.ticks.items(), "item"), " by ", counted(tags, "tag"),
                       " are too many rows to list; pass pairs=ticked"),
                ErrorCode::over_limit);
  }
  return std::make_unique<TagRows>(fit, lists_all, runtime);
}

}  // namespace crowd::tags
