// crowd_accept: one row per item, with whether its label may go unreviewed.

#include <array>
#include <utility>

#include "core/base/text.h"
#include "core/kinds/classes/decisions/acceptance.h"
#include "core/kinds/common/decisions/options.h"

namespace crowd::crowd_accept_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {{
    {"item", ColumnKind::item},
    {"label", ColumnKind::label},
    {"confidence"},
    {"accepted"},
    {"notes"},
}};
enum class Column : std::uint8_t { item, label, confidence, accepted, notes };

constexpr std::array kOptions = {kMaxErrorOption, kPerOption, kPairOption, kLevelOption};

class AcceptedRows : public Rows {
 public:
  explicit AcceptedRows(const Query& query)
      : fit_(unpinned_fit_of(query)),
        part_of_(fit_.data.items.size()),
        is_judged_(fit_.data.items.size()) {
    for (const CheckedPart& part : checked_parts(fit_, query.options, query.runtime)) {
      query.runtime.poll(1000 + part.items.size());
      for (const ItemId item : part.items)
        part_of_[item] = static_cast<std::uint32_t>(parts_.size());
      for (const ItemId item : part.judged) is_judged_[item] = true;
      parts_.push_back(accept_surest(fit_, part, query.options, query.runtime));
      if (query.options.has("per")) parts_.back().note.insert(0, describe(part.key) + ": ");
      query.runtime.require_memory(kBytesPerPart * static_cast<double>(parts_.size()),
                                   "a promise for each part");
    }
  }

  std::size_t size() const override { return part_of_.size(); }

  Value cell(std::size_t row, std::size_t column) override {
    const Dataset& data = fit_.data;
    if (column == 0) return data.items[row];
    const auto item = static_cast<ItemId>(row);
    if (std::exchange(loaded_, item) != item) {
      verdict_ = is_judged_[item] ? fit_.posterior.verdict(item) : Verdict();
    }
    const Acceptance& part = parts_[part_of_[item]];
    const bool accepted = is_judged_[item] && verdict_.confidence >= part.least_confidence;
    const ClassId gold = data.gold_of(item);
    switch (static_cast<Column>(column)) {
      case Column::label:
        return data.class_value(gold != kNoClass ? gold : verdict_.label);
      case Column::confidence:
        return is_judged_[item] ? verdict_.confidence : Value();
      case Column::accepted:
        return accepted;
      default:
        if (part.items > 0 && gold != kNoClass && is_judged_[item] && gold != verdict_.label) {
          note_ = concat("the gold corrects the judges' ", describe(data.classes[verdict_.label]));
          return note_;
        }
        if (accepted || part.items == 0) return part.note;
        return gold != kNoClass ? "checked already" : Value();
    }
  }

 private:
  static constexpr double kBytesPerPart = 400;

  UnpinnedFit fit_;
  std::vector<Acceptance> parts_;
  std::vector<std::uint32_t> part_of_;
  std::vector<bool> is_judged_;
  ItemId loaded_ = ~ItemId{0};
  Verdict verdict_;
  std::string note_;
};

std::unique_ptr<Rows> open(const Query& query) { return std::make_unique<AcceptedRows>(query); }

}  // namespace

extern constinit const Relation relation{.name = "crowd_accept",
                                         .columns = kColumns,
                                         .options = kOptions,
                                         .input = Input::unpinned_fit,
                                         .open = open};

}  // namespace crowd::crowd_accept_table
