#include "core/kinds/text/paraphrases.h"

#include <algorithm>
#include <cmath>

#include "core/math/probability.h"

namespace crowd::text {

// By the median answer's share of edits, leaving out each item's nearest and very short texts. A
// mere difference in length does not count, since transcribers too skip words and add them.
double measure_looseness(const Transcripts& transcripts, std::span<const Edits> of_row,
                         bool pins_gold, Runtime& runtime) {
  constexpr float kFewestWords = 3;
  constexpr double kParaphrasesFrom = 0.15;
  constexpr double kParaphrasesAt = 0.35;
  const AnswerRows& rows = transcripts.rows();
  std::vector<float> shares;
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    runtime.poll(8 * rows.of(item).size());
    const auto own = of_row.subspan(rows.starts[item], rows.of(item).size());
    const auto nearest = std::ranges::min_element(own, {}, &Edits::total);
    // Each of a pair has only its share of their differences.
    const float sides = own.size() == 2 && !(pins_gold && transcripts.has_gold(item)) ? 2 : 1;
    for (auto edits = own.begin(); edits != own.end(); ++edits) {
      if (edits->length < kFewestWords || (edits == nearest && own.size() > 2)) continue;
      const float surplus = std::abs(edits->added - edits->dropped);
      const float shorter = std::max(1.0F, edits->longer_length() - surplus);
      shares.push_back(sides * (edits->total() - surplus) / shorter);
    }
  }
  if (shares.empty()) return 0;
  const auto median = shares.begin() + (std::ssize(shares) / 2);
  std::ranges::nth_element(shares, median);
  return ramp(*median, kParaphrasesFrom, kParaphrasesAt);
}

std::vector<double> rates_from_distances(const Transcripts& transcripts, const Medoids& medoids,
                                         std::span<const Edits> of_row, bool pins_gold,
                                         Runtime& runtime) {
  struct Sums {
    double edits = 0;
    double words = 0;
  };
  const AnswerRows& rows = transcripts.rows();
  std::vector<Sums> workers(transcripts.answers().workers.size());
  Sums crowd;
  const auto add = [&](std::uint32_t row, double edits, double words) {
    for (Sums* sums : {&crowd, &workers[rows.workers[row]]}) {
      sums->edits += edits;
      sums->words += words;
    }
  };
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    const auto own = rows.of(item);
    runtime.poll(64 * own.size());
    if (pins_gold && transcripts.has_gold(item)) {
      for (const std::uint32_t row : own)
        add(row, of_row[row].total(), of_row[row].longer_length());
      continue;
    }
    const double share = 1 / std::max(1.0, static_cast<double>(own.size()) - 1);
    medoids.for_each_difference(item, [&](std::uint32_t row, std::uint32_t other, double edits) {
      const auto words = std::max(transcripts.words(row).size(), transcripts.words(other).size());
      add(row, share * edits, share * static_cast<double>(words));
    });
  }
  std::vector<double> rates;
  rates.reserve(workers.size());
  for (const Sums& own : workers) {
    const double apart =
        (own.edits + (kWorkerPull * crowd.edits / crowd.words)) / (own.words + kWorkerPull);
    // Two answers agree where neither errs.
    rates.push_back(1 - std::sqrt(std::max(0.0, 1 - apart)));
  }
  return rates;
}

}  // namespace crowd::text
