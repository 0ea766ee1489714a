// Worker j drops each true word at the rate d_j, changes it at s_j, and adds words at i_j. A wrong
// word is any given one with probability q, which is high because workers mishear alike. From each
// item's medoid, twice:
//
// 1. The rates are counted against the current results.
// 2. The answers are aligned to the result, at first to the medoid under the weights
//    -ln(s + d + i). Each slot takes its likeliest word, or stays empty.
//
// So the silence of a worker who skips much counts for little, though that worker's words count in
// full. Paraphrases are not one truth with independent errors: the further apart the crowd's answers
// are, the more the vote is a plain weighted one, and it must then come nearer to the answers than
// the medoid does.
//
// The voting is Fiscus's ROVER (1997), and the noise is the edit channel of Ristad and Yianilos,
// Learning String-Edit Distance, 1998, with one alignment in place of all. The procedure is this
// project's own.

#include "core/kinds/text/estimator.h"

#include <algorithm>
#include <cmath>

#include "core/kinds/text/medoids.h"
#include "core/kinds/text/spelling.h"
#include "core/math/probability.h"

namespace crowd::text {
namespace {

double tune(const char* name, double usual) { const char* v = std::getenv(name); return v ? std::atof(v) : usual; }
#define kVotingRounds static_cast<int>(tune("T_ROUNDS", 2))
#define kSameMistake tune("T_Q", 0.5)
#define kNearWordShare tune("T_NEAR", 0.3)
// The median answer's share of edits at which answers begin to be paraphrases, and surely are.
#define kParaphrasesFrom tune("T_FROM", 0.25)
#define kParaphrasesAt tune("T_AT", 0.45)

double answer_weight(const ErrorRates& rates) {
  return -std::log(std::clamp(rates.total(), 0.001, 0.99));
}

// The log-likelihoods of the model, less those of a slot in which every vote is wrong.
VoteWeights vote_weights(const ErrorRates& rates, double looseness) {
  const auto held = [](double rate) { return std::clamp(rate, 0.001, 0.95); };
  const double dropped = held(rates.dropped);
  const double added = held(rates.added);
  const double changed = held(rates.changed / (1 - dropped));
  const double plain = answer_weight(rates);
  const auto mix = [&](double by_model, double by_vote) {
    return ((1 - looseness) * by_model) + (looseness * by_vote);
  };
  return {.word = mix(std::max(0.01, std::log((1 - changed) / (changed * kSameMistake))), plain),
          .silence = mix(std::max(0.01, std::log((1 - added) / dropped)), plain * tune("T_SIL", 1)),
          .invention = mix(std::log(added / ((1 - dropped) * changed)), 0)};
}

class Procedure {
 public:
  Procedure(const Transcripts& transcripts, bool pins_gold, Runtime& runtime)
      : transcripts_(transcripts),
        rows_(transcripts.rows()),
        pins_gold_(pins_gold),
        runtime_(runtime),
        medoids_(transcripts, runtime) {
    fit_.items.resize(transcripts.items());
    fit_.words.resize(transcripts.items());
    fit_.weights.assign(transcripts.answers().workers.size(), 1);
    votes_.resize(fit_.weights.size());
  }

  TextFit run(Method method) && {
    take_medoids();
    if (method == Method::rover) vote({.weights = votes_}, true);
    const bool learns = method == Method::automatic || method == Method::weighted_medoid;
    for (; learns && fit_.rounds < kVotingRounds; ++fit_.rounds) {
      weigh_workers();
      if (fit_.rounds == 0 || method == Method::weighted_medoid) take_medoids();
      if (method == Method::weighted_medoid) continue;
      vote({.weights = votes_,
            .reads_spelling = true,
            .near_word_share = (1 - looseness_) * kNearWordShare,
            .word_handicap = (1 - looseness_) * -std::log(kSameMistake) * tune("T_H", 1)},
           fit_.rounds + 1 == kVotingRounds);
    }
    align_in_parallel(transcripts_, runtime_, [&](ItemId begin, ItemId end, Aligner& aligner) {
      for (ItemId item = begin; item < end; ++item) finish(item, aligner);
    });
    return std::move(fit_);
  }

 private:
  bool is_pinned(ItemId item) const { return pins_gold_ && transcripts_.has_gold(item); }

  void take_medoids() {
    for (ItemId item = 0; item < transcripts_.items(); ++item) {
      runtime_.poll(64 * rows_.of(item).size());
      if (!is_pinned(item) && !rows_.has(item)) continue;
      const Words words = is_pinned(item) ? transcripts_.gold_words(item)
                                          : transcripts_.words(medoids_.of(item, fit_.weights));
      fit_.words[item].assign(words.begin(), words.end());
    }
  }

  // From 0 for transcripts to 1 for paraphrases, by the answers other than each item's nearest.
  double measure_looseness(std::span<const Edits> of_row) const {
    constexpr float kFewestWords = 3;
    std::vector<float> shares;
    for (ItemId item = 0; item < transcripts_.items(); ++item) {
      runtime_.poll(8 * rows_.of(item).size());
      const auto own = of_row.subspan(rows_.starts[item], rows_.of(item).size());
      const auto nearest = std::ranges::min_element(own, {}, &Edits::total);
      for (auto edits = own.begin(); edits != own.end(); ++edits) {
        if (edits->length < kFewestWords || (edits == nearest && own.size() > 2)) continue;
        const float sides = own.size() == 2 && !is_pinned(item) ? 2 : 1;
        shares.push_back(sides * edits->total() / edits->longer_length());
      }
    }
    if (shares.empty()) return 0;
    const auto median = shares.begin() + (std::ssize(shares) / 2);
    std::ranges::nth_element(shares, median);
    return ramp(*median, kParaphrasesFrom, kParaphrasesAt);
  }

  void weigh_workers() {
    const WorkerErrors errors =
        count_errors(transcripts_, fit_.words, pins_gold_, tune("T_PULL", kWorkerPull), runtime_);
    if (fit_.rounds == 0) looseness_ = measure_looseness(errors.of_row);
    fit_.has_paraphrases = looseness_ > 0.5;
    for (std::size_t worker = 0; worker < votes_.size(); ++worker) {
      runtime_.poll(64);
      fit_.weights[worker] = answer_weight(errors.rates[worker]);
      votes_[worker] = vote_weights(errors.rates[worker], looseness_);
    }
  }

  double distance_to_answers(ItemId item, Words words, Aligner& aligner) const {
    double sum = 0;
    for (const std::uint32_t row : rows_.of(item)) {
      sum += fit_.weights[rows_.workers[row]] * aligner.distance(words, transcripts_.words(row));
    }
    return sum;
  }

  bool is_written(ItemId item, Words words) const {
    return std::ranges::any_of(rows_.of(item), [&](std::uint32_t row) {
      return std::ranges::equal(transcripts_.words(row), words);
    });
  }

  void vote_on(ItemId item, const VotingRule& rule, bool is_last, Slots& slots, Aligner& aligner) {
    const auto winners = slots.vote(item, fit_.words[item], rule);
    std::vector<WordId> words(winners.size());
    std::ranges::transform(winners, words.begin(), &Slots::Winner::word);
    if (!is_written(item, words)) {
      const Words medoid = transcripts_.words(medoids_.of(item, fit_.weights));
      if (words.empty() ||
          (fit_.has_paraphrases && distance_to_answers(item, words, aligner) >
                                       distance_to_answers(item, medoid, aligner) - 1e-9)) {
        words.assign(medoid.begin(), medoid.end());
      } else if (is_last) {
        fit_.items[item].text = OwnedValue(compose_text(transcripts_, item, winners, fit_.weights));
        fit_.items[item].is_composed = true;
      }
    }
    fit_.words[item] = std::move(words);
  }

  void vote(const VotingRule& rule, bool is_last) {
    align_in_parallel(transcripts_, runtime_, [&](ItemId begin, ItemId end, Aligner& aligner) {
      Slots slots(transcripts_, aligner, runtime_);
      for (ItemId item = begin; item < end; ++item) {
        if (rows_.of(item).size() > 1 && !is_pinned(item)) {
          vote_on(item, rule, is_last, slots, aligner);
        }
      }
    });
  }

  void finish(ItemId item, Aligner& aligner) {
    ItemText& result = fit_.items[item];
    const Words words = fit_.words[item];
    double total = 0;
    for (const std::uint32_t row : rows_.of(item)) {
      const double apart = aligner.relative_distance(words, transcripts_.words(row));
      const double weight = fit_.weights[rows_.workers[row]];
      result.agreeing += apart == 0 ? 1 : 0;
      result.support += weight * (1 - apart);
      total += weight;
    }
    result.support = is_pinned(item) || total == 0 ? 1 : result.support / total;
    if (is_pinned(item)) {
      result.text = OwnedValue(transcripts_.gold_cell(item));
    } else if (const auto row = row_with_words(transcripts_, item, words, fit_.weights, aligner)) {
      result.text = OwnedValue(transcripts_.cell(*row));
    }
  }

  const Transcripts& transcripts_;
  const AnswerRows& rows_;
  bool pins_gold_;
  Runtime& runtime_;
  Medoids medoids_;
  TextFit fit_;
  std::vector<VoteWeights> votes_;
  double looseness_ = 0;
};

}  // namespace

TextFit fit_texts(const Transcripts& transcripts, Method method, bool pins_gold, Runtime& runtime) {
  return Procedure(transcripts, pins_gold, runtime).run(method);
}

}  // namespace crowd::text
