#include "core/kinds/text/workers.h"

#include <algorithm>

#include "core/math/clustered_share.h"
#include "core/math/usual_answer.h"

namespace crowd::text {
namespace {

// Edits over some texts. They never exceed the longer length of a pair, but may the truth's.
struct WordErrors {
  ClusteredShare share;
  double true_words = 0;

  void add(const Edits& edits) {
    // Dropping and adding in one text, with the blame shared, can pass the longer length a little.
    share.add(edits.total(), std::max(edits.total(), edits.longer_length()));
    true_words += edits.length;
  }
  double per_true_word(double of_share) const {
    return of_share * share.trials() / std::max(true_words, 1.0);
  }
  double accuracy(double of_share) const { return std::max(0.0, 1 - per_true_word(of_share)); }
};

struct Transcriber {
  WordErrors errors;
  WordErrors gold_errors;
  UsualAnswer usual;
};

// Unrelated texts share few words. Where nobody's texts share many, that shows nothing.
std::string_view flag_of(const Transcriber& worker, double crowd_share) {
  constexpr std::uint32_t kFewestTexts = 5;
  const ClusteredShare& share = worker.errors.share;
  if (share.clusters() < kFewestTexts) return "new";
  if (worker.usual.is_constant() && share.value() > 0.5) return "constant";
  const double unrelated = 1 - std::min(0.35, (1 - crowd_share) / 2);
  if (share.low() > unrelated) return "random";
  return share.value() > unrelated ? "new" : "ok";
}

}  // namespace

Assessment assess_transcribers(const Transcripts& transcripts, const TextFit& fit, bool pins_gold,
                               Runtime& runtime) {
  const AnswerRows& rows = transcripts.rows();
  const WorkerErrors errors = count_errors(transcripts, fit.words, pins_gold, runtime);
  Assessment out{std::vector<WorkerRecord>(fit.weights.size()), {}};
  std::vector<Transcriber> workers(fit.weights.size());
  ClusteredShare crowd;
  Aligner aligner(transcripts, runtime);
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    for (const std::uint32_t row : rows.of(item)) {
      const Words words = transcripts.words(row);
      runtime.poll(16 + words.size());
      const Edits& edits = errors.of_row[row];
      Transcriber& worker = workers[rows.workers[row]];
      WorkerRecord& record = out.workers[rows.workers[row]];
      ++record.votes;
      worker.errors.add(edits);
      crowd.add(edits.total(), edits.longer_length());
      if (edits.longer_length() > 0) worker.usual.add(hash_of(words), edits.total() > 0);
      if (!transcripts.has_gold(item)) continue;
      ++record.gold_votes;
      worker.gold_errors.add(aligner.edits(words, transcripts.gold_words(item)));
    }
  }
  for (WorkerId id = 0; id < workers.size(); ++id) {
    runtime.poll(32);
    const WordErrors& own = workers[id].errors;
    const WordErrors& gold = workers[id].gold_errors;
    WorkerRecord& record = out.workers[id];
    record.weight = fit.weights[id];
    record.flag = "new";
    if (!gold.share.empty()) record.gold_accuracy = gold.accuracy(gold.share.value());
    if (id == transcripts.answers().anonymous) continue;
    Measure& measure = out.measures.emplace_back(Measure{id, "word_error", {}});
    if (own.share.empty()) continue;
    measure.value = own.per_true_word(own.share.value());
    measure.low = own.per_true_word(own.share.low());
    measure.high = own.per_true_word(own.share.high());
    measure.votes = own.share.clusters();
    record.accuracy = own.accuracy(own.share.value());
    record.accuracy_low = own.accuracy(own.share.high());
    record.accuracy_high = own.accuracy(own.share.low());
    record.flag = flag_of(workers[id], crowd.value());
  }
  return out;
}

GoldScore score_texts(const Transcripts& transcripts, const TextFit& fit, Runtime& runtime) {
  Aligner aligner(transcripts, runtime);
  GoldScore score;
  WordErrors errors;
  double exact = 0;
  for (ItemId item = 0; item < transcripts.items(); ++item) {
    if (!transcripts.has_gold(item) || !transcripts.rows().has(item)) continue;
    const Edits edits = aligner.edits(fit.words[item], transcripts.gold_words(item));
    errors.add(edits);
    exact += edits.total() == 0 ? 1 : 0;
    ++score.gold_items;
  }
  if (errors.share.empty()) {
    score.notes = "no gold item has both an answer and words";
    return score;
  }
  score.accuracy = errors.accuracy(errors.share.value());
  score.accuracy_low = errors.accuracy(errors.share.high());
  score.accuracy_high = errors.accuracy(errors.share.low());
  score.notes = concat("accuracy is 1 less the edits per gold word; word_error ",
                       format_fixed(errors.per_true_word(errors.share.value()), 4), "; exact ",
                       format_fixed(exact / static_cast<double>(score.gold_items), 3));
  return score;
}

}  // namespace crowd::text
