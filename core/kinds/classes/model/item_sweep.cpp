#include "core/kinds/classes/model/item_sweep.h"

#include "core/engine/large_arrays.h"

#include <algorithm>
#include <bit>

namespace crowd {
namespace {

constexpr std::size_t kCellsPerPoll = 1 << 18;

// A lane must have enough votes to pay for its own table, and for a thread.
std::size_t lane_count(double votes, double cells, double cells_per_vote) {
  const double affordable = votes / std::max(32768.0, 16 * cells / cells_per_vote);
  return std::bit_floor(static_cast<std::size_t>(std::clamp(affordable, 1.0, 8.0)));
}

}  // namespace

ItemSweep::ItemSweep(Votes votes, std::size_t cells, std::size_t cells_per_vote, Runtime& runtime)
    : votes_(std::move(votes)),
      cells_(cells),
      votes_per_poll_(1 + (kCellsPerPoll / (8 + cells_per_vote))),
      runtime_(runtime),
      tables_(lane_count(static_cast<double>(votes_.size()), static_cast<double>(cells),
                         static_cast<double>(cells_per_vote))),
      boundaries_(votes_.split_evenly(tables_.size())) {}

double ItemSweep::bytes(double votes, double cells, double cells_per_vote) {
  return 8 * cells * static_cast<double>(lane_count(votes, cells, cells_per_vote));
}

std::span<const double> ItemSweep::run(const Visit& visit) {
  runtime_.parallel_for(tables_.size(), [&](std::size_t lane) {
    AlignedVector<double>& table = tables_[lane];
    assign_zeros(table, cells_, runtime_);
    const auto starts = votes_.starts().first(boundaries_[lane + 1]);
    for (ItemId begin = boundaries_[lane]; begin < starts.size();) {
      const auto end = static_cast<ItemId>(
          std::ranges::lower_bound(starts, starts[begin] + votes_per_poll_) - starts.begin());
      visit(begin, end, table.data());
      runtime_.poll();
      begin = end;
    }
  });
  AlignedVector<double>& total = tables_.front();
  if (tables_.size() > 1) {
    runtime_.parallel_chunks(cells_, kCellsPerPoll, [&](std::size_t begin, std::size_t end) {
      for (const AlignedVector<double>& table : std::span(tables_).subspan(1)) {
        for (std::size_t at = begin; at < end; ++at) total[at] += table[at];
      }
    });
  }
  return total;
}

}  // namespace crowd
