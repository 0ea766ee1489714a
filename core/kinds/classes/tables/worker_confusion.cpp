// worker_confusion: one row per worker, true class and given class.

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/classes/quality/confusion_table.h"
#include "core/kinds/classes/result.h"

namespace crowd::worker_confusion_table {
namespace {

constexpr std::array<ColumnSpec, 5> kColumns = {{
    {"worker", ColumnKind::worker},
    {"true_label", ColumnKind::label},
    {"given_label", ColumnKind::label},
    {"probability"},
    {"count"},
}};

class ConfusionRows : public Rows {
 public:
  explicit ConfusionRows(const Query& query)
      : data_(group_of(query).data),
        classes_(data_.votes.classes()),
        table_(data_.votes, *group_of(query).fit, query.runtime),
        sparse_(query.options.flag("sparse")) {
    if (sparse_) kept_ = table_.cells_with_evidence();
    // Only where size_t has 32 bits.
    if (!sparse_ &&
        data_.votes.workers() > SIZE_MAX / std::max<std::size_t>(classes_ * classes_, 1)) {
      throw Error(
          concat("worker_confusion has more rows for ", data_.votes.workers(), " workers and ",
                 classes_, " classes than this 32-bit build can count; pass sparse=on"),
          ErrorCode::over_limit);
    }
  }

  std::size_t size() const override {
    return sparse_ ? kept_.size() : data_.votes.workers() * classes_ * classes_;
  }

  Value cell(std::size_t row, std::size_t column) override {
    const ConfusionCell at = sparse_ ? kept_[row] : dense_cell(row);
    if (column == 0) return data_.workers[at.worker];
    if (column < 3) return data_.classes[column == 1 ? at.truth : at.given];
    return column == 3 ? table_.probability(at) : table_.count(at);
  }

  std::size_t run_end(std::size_t row, std::size_t column) const override {
    if (sparse_ || column == 2) return row + 1;
    const std::size_t length = column == 0 ? classes_ * classes_ : classes_;
    return ((row / length) + 1) * length;
  }

 private:
  ConfusionCell dense_cell(std::size_t row) const {
    return {static_cast<WorkerId>(row / classes_ / classes_),
            static_cast<ClassId>(row / classes_ % classes_), static_cast<ClassId>(row % classes_)};
  }

  const Dataset& data_;
  std::size_t classes_;
  ConfusionTable table_;
  bool sparse_;
  std::vector<ConfusionCell> kept_;
};

std::unique_ptr<Rows> open(const Query& query) { return std::make_unique<ConfusionRows>(query); }

}  // namespace

// The alias is for users who have a table of the first name.
extern constinit const Relation relation{.name = "worker_confusion",
                                         .alias = "crowd_confusion",
                                         .columns = kColumns,
                                         .stored_in = "confusion",
                                         .is_also_aggregate = true,
                                         .open = open};

}  // namespace crowd::worker_confusion_table
