#include "core/kinds/text/medoids.h"

#include <algorithm>
#include <cmath>

namespace crowd::text {

static_assert(kMostWords <= std::numeric_limits<std::uint16_t>::max());

// With a bounded number of candidates, the cost is linear in an item's answers. The most frequent
// answers are taken, and others at random.
void Medoids::add_candidates(ItemId item) {
  constexpr std::size_t kMostCandidates = 50;
  constexpr std::size_t kMostLongCandidates = 8;
  constexpr std::size_t kLongText = 1000;
  struct Candidate {
    std::uint64_t hash;
    std::uint32_t row;
    int uses = 1;
  };
  std::vector<Candidate> all;
  std::size_t most = kMostCandidates;
  for (const std::uint32_t row : transcripts_.rows().of(item)) {
    all.push_back({hash_of(transcripts_.words(row)), row});
    if (transcripts_.words(row).size() > kLongText) most = kMostLongCandidates;
  }
  std::ranges::sort(all, {}, [](const Candidate& one) { return std::pair(one.hash, one.row); });
  std::size_t kept = 0;
  for (const Candidate& next : all) {
    if (kept > 0 && all[kept - 1].hash == next.hash) {
      ++all[kept - 1].uses;
    } else {
      all[kept++] = next;
    }
  }
  all.resize(kept);
  if (kept > most) {
    std::ranges::sort(all, {}, [](const Candidate& one) { return std::pair(-one.uses, one.hash); });
    all.resize(most);
  }
  for (const Candidate& candidate : all) candidates_.ids.push_back(candidate.row);
  candidates_.end_list();
}

Medoids::Medoids(const Transcripts& transcripts, Runtime& runtime) : transcripts_(transcripts) {
  const AnswerRows& rows = transcripts.rows();
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    runtime.poll(64 * rows.of(item).size());
    add_candidates(item);
    starts_.push_back(starts_.back() + (candidates_[item].size() * rows.of(item).size()));
  }
  runtime.require_memory(2.0 * static_cast<double>(starts_.back()), "the distances between texts");
  distances_.resize(starts_.back());
  align_in_parallel(transcripts, runtime, [&](ItemId begin, ItemId end, Aligner& aligner) {
    for (ItemId item = begin; item < end; ++item) {
      const auto candidates = candidates_[item];
      const auto own = rows.of(item);
      std::uint16_t* const table = distances_.data() + starts_[item];
      std::uint16_t* cell = table;
      for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate) {
        for (const std::uint32_t row : own) {
          const auto earlier = std::find(candidates.begin(), candidate, row);
          const auto mirrored = static_cast<std::size_t>(earlier - candidates.begin());
          *cell++ = earlier != candidate
                        ? table[(mirrored * own.size()) + *candidate - own.front()]
                        : static_cast<std::uint16_t>(aligner.distance(transcripts.words(*candidate),
                                                                      transcripts.words(row)));
        }
      }
    }
  });
}

// On a tie the longer answer wins, since workers leave out more than they add.
std::uint32_t Medoids::of(ItemId item, std::span<const double> weights, double surplus_cost) const {
  const AnswerRows& rows = transcripts_.rows();
  const auto precedence = [&](std::uint32_t row) {
    return std::pair(-std::ssize(transcripts_.words(row)), transcripts_.cell_id(row));
  };
  const std::uint16_t* cell = distances_.data() + starts_[item];
  std::uint32_t best = 0;
  double least = HUGE_VAL;
  for (const std::uint32_t candidate : candidates_[item]) {
    double sum = 0;
    const auto length = std::ssize(transcripts_.words(candidate));
    for (const std::uint32_t row : rows.of(item)) {
      const auto surplus =
          std::max(0.0, static_cast<double>(length - std::ssize(transcripts_.words(row))));
      sum += weights[rows.workers[row]] * (*cell++ - ((1 - surplus_cost) * surplus));
    }
    if (sum < least - 1e-9 || (sum < least + 1e-9 && precedence(candidate) < precedence(best))) {
      best = candidate;
      least = sum;
    }
  }
  return best;
}

}  // namespace crowd::text
