#include "core/kinds/text/error_rates.h"

namespace crowd::text {
namespace {

struct ErrorSums {
  ErrorRates edits;
  double words = 0;

  void add(const Edits& more) {
    edits.changed += more.changed;
    edits.dropped += more.dropped;
    edits.added += more.added;
    words += more.longer_length();
  }
  ErrorRates rates(const ErrorRates& usual, double pull) const {
    const auto rate = [&](double count, double prior) {
      return (count + (pull * prior)) / (words + pull);
    };
    return {rate(edits.changed, usual.changed), rate(edits.dropped, usual.dropped),
            rate(edits.added, usual.added)};
  }
};

constexpr ErrorRates kUsualRates{0.06, 0.03, 0.02};

std::vector<ErrorRates> estimate_rates(const Answers& answers, std::span<const Edits> of_row,
                                       Runtime& runtime) {
  constexpr double kCrowdPull = 100;
  std::vector<ErrorSums> sums(answers.workers.size());
  ErrorSums crowd;
  for (std::size_t row = 0; row < of_row.size(); ++row) {
    runtime.poll(4);
    sums[answers.rows.workers[row]].add(of_row[row]);
    crowd.add(of_row[row]);
  }
  const ErrorRates usual = crowd.rates(kUsualRates, kCrowdPull);
  std::vector<ErrorRates> rates;
  rates.reserve(sums.size());
  for (const ErrorSums& worker : sums) rates.push_back(worker.rates(usual, kWorkerPull));
  return rates;
}

// One's share of its differences from the other. A word that only the other has was either dropped
// by the one or added by the other.
Edits share_of_blame(const Edits& apart, const ErrorRates& one, const ErrorRates& other) {
  const auto share = [](float count, double own, double others) {
    return count * static_cast<float>(own / (own + others));
  };
  Edits blame{share(apart.changed, one.changed, other.changed),
              share(apart.dropped, one.dropped, other.added),
              share(apart.added, one.added, other.dropped)};
  blame.length = apart.length - (apart.dropped - blame.dropped) + (apart.added - blame.added);
  return blame;
}

}  // namespace

// Of two answers the result is mostly one, which would then look flawless. So their differences
// are divided by the workers' rates instead, and the rates are found by EM.
WorkerErrors count_errors(const Transcripts& transcripts,
                          std::span<const std::vector<WordId>> results, bool pins_gold,
                          Runtime& runtime) {
  constexpr int kRoundsOfBlame = 12;
  const AnswerRows& rows = transcripts.rows();
  const auto is_pinned = [&](ItemId item) { return pins_gold && transcripts.has_gold(item); };
  const auto is_pair = [&](ItemId item) {
    return rows.of(item).size() == 2 && transcripts.is_shared(item) && !is_pinned(item);
  };
  WorkerErrors errors{std::vector<Edits>(rows.size()),
                      std::vector(transcripts.answers().workers.size(), kUsualRates)};
  align_in_parallel(transcripts, runtime, [&](ItemId begin, ItemId end, Aligner& aligner) {
    for (ItemId item = begin; item < end; ++item) {
      if (!transcripts.is_shared(item) && !is_pinned(item)) continue;
      for (const std::uint32_t row : rows.of(item)) {
        const std::uint32_t partner = row == rows.starts[item] ? row + 1 : row - 1;
        errors.of_row[row] = aligner.edits(
            transcripts.words(row), is_pair(item) ? transcripts.words(partner) : results[item]);
      }
    }
  });
  struct Difference {
    std::uint32_t row;
    std::uint32_t partner;
    Edits apart;
  };
  std::vector<Difference> differences;
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    if (!is_pair(item)) continue;
    const std::uint32_t first = rows.starts[item];
    differences.push_back({first, first + 1, errors.of_row[first]});
    differences.push_back({first + 1, first, errors.of_row[first + 1]});
  }
  for (int round = 0; round < (differences.empty() ? 1 : kRoundsOfBlame); ++round) {
    for (const auto& [row, partner, apart] : differences) {
      runtime.poll(8);
      errors.of_row[row] = share_of_blame(apart, errors.rates[rows.workers[row]],
                                          errors.rates[rows.workers[partner]]);
    }
    errors.rates = estimate_rates(transcripts.answers(), errors.of_row, runtime);
  }
  return errors;
}

}  // namespace crowd::text
