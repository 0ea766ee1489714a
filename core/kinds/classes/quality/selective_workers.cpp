#include "core/kinds/classes/quality/selective_workers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "core/kinds/classes/quality/overlap.h"

namespace crowd {
namespace {

// A worker's votes for one class.
struct Answer {
  double votes = 0;
  double checked = 0;
  double right = 0;        // Expected, of those checked.
  double doubt = 0;        // The variance of that.
  double upheld = 0;       // Of those checked, how many have this class as the likeliest.
  double among_rules = 0;  // Of those checked, how many only rules check.
  double agreeing = 0;     // The shares of the other voters who gave it too, summed.

  bool is_judged() const { return checked >= std::min<double>(kFewestToJudge, votes / 2); }
};

using Answers = std::map<ClassId, Answer>;

Answer total_of(const Answers& answers) {
  Answer total;
  for (const auto& [label, answer] : answers) {
    total.votes += answer.votes;
    total.checked += answer.checked;
    total.right += answer.right;
    total.doubt += answer.doubt;
    total.among_rules += answer.among_rules;
    total.agreeing += answer.agreeing;
    total.upheld += answer.upheld;
  }
  return total;
}

// Empty for the workers who can be neither a rule nor a screener.
std::vector<Answers> count_answers(const Votes& votes, const LeaveOneOut& model, Runtime& runtime) {
  std::vector<std::uint32_t> unchecked(votes.workers());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (model.is_checked(item)) continue;
    for (const Vote& vote : votes.on(item)) ++unchecked[vote.worker];
  }
  std::vector<bool> is_candidate(votes.workers());
  bool has_candidates = false;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    runtime.poll(1);
    is_candidate[worker] = unchecked[worker] >= kFewestToJudge || model.gives_one_answer(worker);
    has_candidates = has_candidates || is_candidate[worker];
  }
  std::vector<Answers> answers(has_candidates ? votes.workers() : 0);
  std::vector<std::uint32_t> on_item(votes.classes());
  for (ItemId item = 0; has_candidates && item < votes.items(); ++item) {
    const ClassId likeliest = model.posterior().verdict(item).label;
    const bool is_among_rules = model.is_among_rules(item);
    const double others = std::max(1.0, static_cast<double>(votes.on(item).size()) - 1);
    for (const Vote& vote : votes.on(item)) ++on_item[vote.label];
    for (const auto [worker, label] : votes.on(item)) {
      runtime.poll(1);
      if (!is_candidate[worker]) continue;
      Answer& answer = answers[worker][label];
      answer.votes += 1;
      if (!model.is_checked(item)) continue;
      const double chance = model.posterior().probability(item, label);
      answer.checked += 1;
      answer.right += chance;
      answer.doubt += chance * (1 - chance);
      answer.upheld += likeliest == label ? 1 : 0;
      answer.among_rules += is_among_rules ? 1 : 0;
      answer.agreeing += (on_item[label] - 1) / others;
    }
    for (const Vote& vote : votes.on(item)) on_item[vote.label] = 0;
  }
  return answers;
}

// Whether some answer is checked far more or far less often than the others, beyond luck.
bool is_screener(const Answers& answers, const Answer& total) {
  const double rate = total.checked / total.votes;
  return std::ranges::any_of(answers, [&](const auto& entry) {
    const Answer& answer = entry.second;
    const double variance = answer.votes * rate * (1 - rate) * (1 - (answer.votes / total.votes));
    const double surplus = std::abs(answer.checked - (rate * answer.votes));
    return surplus > std::max(0.15 * total.checked, 5 * std::sqrt(variance));
  });
}

// A screener's false alarms show how often it errs on the items that it should let pass. It is
// taken to err as often on the others, which gives the number of its misses.
double expected_misses(double hits, double false_alarms, double passed) {
  double misses = 0;
  for (int round = 0; round < 20; ++round) {
    const double odds_of_error = false_alarms / std::max(1.0, passed - misses);
    misses = std::min(hits * odds_of_error, passed / 2);
  }
  return misses;
}

void set_accuracy(WorkerQuality& worker, const Answers& answers, const Answer& total) {
  double judged = 0;
  double right = 0;
  for (const auto& [label, answer] : answers) {
    if (!answer.is_judged() && answers.size() > 1) continue;
    judged += answer.votes;
    right += answer.votes * answer.right / answer.checked;
  }
  const double passed = total.votes - judged;
  const double accuracy =
      (right + passed - expected_misses(right, judged - right, passed)) / total.votes;

  // A sample of an answer speaks for the rest of it, unless the worker itself chose the items.
  double low = 0;
  double high = 0;
  double variance = 0;
  for (const auto& [label, answer] : answers) {
    const bool is_sampled = answers.size() > 1 && answer.is_judged();
    const double covered = is_sampled ? answer.votes : answer.checked;
    high += answer.votes - covered;
    if (answer.checked == 0) continue;
    const double trials = answer.checked + (kZ95 * kZ95);
    const double centre = (answer.right + (kZ95 * kZ95 / 2)) / trials;
    // The leave-one-out doubt about these items does not average out: it may lean one way on all.
    const double lean = 2 * answer.doubt / answer.checked;
    low += covered * (centre - lean);
    high += covered * (centre + lean);
    variance += covered * covered * centre * (1 - centre) / trials;
  }
  const double margin = kZ95 * std::sqrt(variance);
  worker.accuracy = std::clamp(accuracy, 0.0, 1.0);
  worker.accuracy_low = std::clamp((low - margin) / total.votes, 0.0, *worker.accuracy);
  worker.accuracy_high = std::clamp((high + margin) / total.votes, *worker.accuracy, 1.0);
}

// A rule is useful if its class is clearly commoner on its items than on all. `usual` is the
// class's share of the labels, and `usual_vote` its share of the other workers' votes.
WorkerFlag flag_of_rule(const Answer& answer, double usual, double usual_vote) {
  const double surplus = answer.upheld - (usual * answer.checked);
  const double luck = std::sqrt(answer.checked * usual * (1 - usual));
  const double room = (1 - usual) * answer.checked;
  const bool is_among_rules = 2 * answer.among_rules > answer.checked;
  // There its own vote sways the labels, so the other rules must also side with it beyond luck.
  const bool is_supported = answer.agreeing - (usual_vote * answer.checked) >
                            2 * std::sqrt(answer.checked * usual_vote * (1 - usual_vote));
  if (surplus > std::max(3 * luck, 0.2 * room) && (is_supported || !is_among_rules))
    return WorkerFlag::ok;
  // Where rules conflict, the votes seldom show which is right.
  if (is_among_rules && answer.right > 0.2 * answer.checked) {
    return WorkerFlag::too_new;
  }
  const bool errs = answer.checked - answer.upheld >= std::max(3.0, 0.02 * answer.checked);
  return errs ? WorkerFlag::constant : WorkerFlag::too_new;
}

}  // namespace

void assess_selective_workers(const Votes& votes, const LeaveOneOut& model,
                              std::span<WorkerQuality> workers, Runtime& runtime) {
  const std::vector<Answers> all = count_answers(votes, model, runtime);
  if (all.empty()) return;
  const std::vector<double> label_shares = model.label_shares(runtime);
  const std::vector<std::uint32_t> by_class = votes.count_by_class();
  for (WorkerId id = 0; id < all.size(); ++id) {
    runtime.poll(1);
    const Answers& answers = all[id];
    const Answer total = total_of(answers);
    WorkerQuality& worker = workers[id];
    if (total.checked < kFewestToJudge || !worker.accuracy) continue;
    if (answers.size() == 1 && model.gives_one_answer(id)) {
      set_accuracy(worker, answers, total);
      const ClassId label = answers.begin()->first;
      const double others = static_cast<double>(votes.size()) - total.votes;
      worker.flag =
          flag_of_rule(total, label_shares[label], (by_class[label] - total.votes) / others);
    } else if (is_screener(answers, total)) {
      set_accuracy(worker, answers, total);
      const bool beats_guessing = *worker.accuracy_low > 1.0 / votes.classes();
      if (model.gives_one_answer(id) || worker.flag == WorkerFlag::constant) {
        worker.flag = beats_guessing ? WorkerFlag::ok : WorkerFlag::too_new;
      }
    }
  }
}

}  // namespace crowd
