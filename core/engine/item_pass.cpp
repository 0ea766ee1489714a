#include "core/engine/item_pass.h"

#include <bit>

#include "core/engine/large_arrays.h"

namespace crowd {
namespace {

constexpr std::size_t kCellsPerPoll = 1 << 18;

// A lane must have enough votes to pay for its own table, and for a thread.
std::size_t sweep_lanes(double votes, double cells, double cells_per_vote) {
  return lane_count(votes, std::max(32768.0, 16 * cells / cells_per_vote));
}

}  // namespace

std::size_t lane_count(double votes, double least_votes) {
  return std::bit_floor(static_cast<std::size_t>(std::clamp(votes / least_votes, 1.0, 8.0)));
}

ItemParts::ItemParts(ItemStarts starts, std::size_t parts)
    : starts_(starts), bounds_(parts + 1, static_cast<ItemId>(starts.size() - 1)) {
  for (std::size_t part = 0; part < parts; ++part) {
    const auto first = std::ranges::lower_bound(starts, starts.back() * part / parts);
    bounds_[part] = static_cast<ItemId>(first - starts.begin());
  }
}

ItemSweep::ItemSweep(ItemStarts starts, std::size_t cells, std::size_t cells_per_vote,
                     Runtime& runtime)
    : cells_(cells),
      votes_per_poll_(1 + (kCellsPerPoll / (8 + cells_per_vote))),
      runtime_(runtime),
      tables_(sweep_lanes(starts.back(), static_cast<double>(cells),
                          static_cast<double>(cells_per_vote))),
      lanes_(starts, tables_.size()) {}

double ItemSweep::bytes(double votes, double cells, double cells_per_vote) {
  return 8 * cells * static_cast<double>(sweep_lanes(votes, cells, cells_per_vote));
}

std::span<const double> ItemSweep::run(const Visit& visit) {
  runtime_.parallel_for(lanes_.size(), [&](std::size_t lane) {
    assign_zeros(tables_[lane], cells_, runtime_);
    lanes_.walk(lane, votes_per_poll_, runtime_,
                [&](ItemId begin, ItemId end) { visit(begin, end, tables_[lane].data()); });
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
