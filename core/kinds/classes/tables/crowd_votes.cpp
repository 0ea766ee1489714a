// crowd_votes: one row per vote, with what it adds to the consensus over the runner-up.

#include <algorithm>
#include <array>

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/result.h"

namespace crowd::crowd_votes_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {{
    {"item", ColumnKind::item},
    {"worker", ColumnKind::worker},
    {"label", ColumnKind::label},
    {"consensus", ColumnKind::label},
    {"evidence"},
}};
enum class Column : std::uint8_t { item, worker, label, consensus, evidence };

class VoteRows : public Rows {
 public:
  explicit VoteRows(const Query& query)
      : data_(group_of(query).data),
        starts_(data_.votes.starts()),
        consensus_(data_.votes.items()),
        evidence_(data_.votes.classes() > 1 ? data_.votes.size() : 0) {
    const Group& group = group_of(query);
    const Fit& fit = *group.fit;
    std::size_t work = 0;
    for (ItemId item = 0; item < consensus_.size(); ++item) {
      const std::size_t votes = data_.votes.on(item).size();
      work += votes + fit.posterior.row(item).size();
      if (work > 4096) {
        query.runtime.poll();
        work = 0;
      }
      const Verdict verdict = fit.posterior.verdict(item);
      consensus_[item] = verdict.label;
      if (evidence_.empty()) continue;
      vote_evidence(*group.estimator, data_.votes, fit, {item, verdict.label, verdict.runner_up},
                    std::span(evidence_).subspan(starts_[item], votes));
    }
  }

  std::size_t size() const override { return data_.votes.size(); }

  Value cell(std::size_t row, std::size_t column) override {
    switch (static_cast<Column>(column)) {
      case Column::item:
        return data_.items[item_of(row)];
      case Column::worker:
        return data_.workers[data_.votes.all()[row].worker];
      case Column::label:
        return data_.classes[data_.votes.all()[row].label];
      case Column::consensus:
        return data_.classes[consensus_[item_of(row)]];
      default:
        // No method weighs a reference worker's vote.
        if (is_reference(data_.votes, data_.votes.all()[row].worker)) return {};
        return evidence_.empty() ? Value() : evidence_[row];
    }
  }

  std::size_t run_end(std::size_t row, std::size_t column) const override {
    const auto kind = static_cast<Column>(column);
    return kind == Column::item || kind == Column::consensus ? starts_[item_of(row) + 1] : row + 1;
  }

 private:
  // A scan stays on an item or moves to the next, so that is tried first.
  ItemId item_of(std::size_t row) const {
    if (row == starts_[latest_ + 1]) ++latest_;
    if (row < starts_[latest_] || row >= starts_[latest_ + 1]) {
      latest_ = static_cast<ItemId>(std::ranges::upper_bound(starts_, row) - starts_.begin() - 1);
    }
    return latest_;
  }

  const Dataset& data_;
  std::span<const std::uint32_t> starts_;
  std::vector<ClassId> consensus_;
  std::vector<double> evidence_;  // Empty with one class, which has no rival.
  mutable ItemId latest_ = 0;
};

std::unique_ptr<Rows> open(const Query& query) { return std::make_unique<VoteRows>(query); }

}  // namespace

extern constinit const Relation relation{.name = "crowd_votes", .columns = kColumns, .open = open};

}  // namespace crowd::crowd_votes_table
