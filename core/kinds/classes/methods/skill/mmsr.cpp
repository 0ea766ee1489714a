// The matrix mean-subsequence-reduced algorithm. Under the one-coin model, two workers' agreement
// beyond chance is the product of their skills s = (classes * accuracy - 1) / (classes - 1): a
// matrix of rank one, known only where workers share items, and corrupt where they collude. Each
// partner j proposes agreement / s_j as a worker's skill. The most extreme proposals above and
// below the present skill are dropped, and the rest averaged. The skills then weigh a vote.
//
// Ma and Olshevsky, Adversarial Crowdsourcing Through Robust Rank-One Matrix Completion,
// NeurIPS 2020.
//
// Departures: a proposal is weighed by its precision, the shared items times s_j squared. That lets
// agreements keep their signs, which the paper recovers in a second step. One vector of skills
// stands for both factors, and a share of the proposals is dropped, not a fixed number. Each worker
// keeps only the partners with most shared items, so no workers x workers table is needed.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/engine/rounds.h"
#include "core/kinds/classes/model/estimator.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/voting.h"
#include "core/kinds/classes/model/worker_index.h"

namespace crowd::mmsr_method {
namespace {

constexpr std::array kOptions = {
    real_option("trim", "0.1", 0, 0.5,
                "The share of a worker's partners dropped at either extreme"),
    max_iter_option("500"),
    tol_option("1e-4", "Stop when no skill moves by this much"),
};

// Per worker, and per vote on a crowded item.
constexpr std::size_t kMostPartners = 128;
constexpr std::size_t kWorkersPerTask = 256;
constexpr std::size_t kMostLanes = 8;

struct Partner {
  WorkerId worker = 0;
  float shared = 0;
  float agreement = 0;  // 0 at chance, 1 if always.
};

// All that is known of a worker. Gold is a partner whose skill is 1.
struct Record {
  std::vector<Partner> partners;
  Partner gold;
};

class RecordBuilder {
 public:
  RecordBuilder(const Votes& votes, const WorkerIndex& index, Runtime& runtime)
      : votes_(votes), index_(index), runtime_(runtime), counts_(votes.workers()) {}

  Record of(WorkerId worker) {
    Count gold;
    for (const auto [item, label] : index_.of(worker)) {
      runtime_.poll(16 * votes_.on(item).size());
      if (votes_.gold(item) != kNoClass) gold.add(label == votes_.gold(item));
      meet(worker, label, votes_.on(item));
    }
    if (met_.size() > kMostPartners) {
      // Ties go to the next ids, so that no worker is everybody's partner.
      std::ranges::nth_element(met_, met_.begin() + kMostPartners, {}, [&](WorkerId other) {
        return std::pair(~counts_[other].shared, other - worker);
      });
    }
    const auto kept = std::span(met_).first(std::min(met_.size(), kMostPartners));
    std::ranges::sort(kept);
    Record record{std::vector<Partner>(kept.size()), as_partner(worker, gold)};
    std::ranges::transform(kept, record.partners.begin(),
                           [&](WorkerId other) { return as_partner(other, counts_[other]); });
    for (const WorkerId other : met_) counts_[other] = {};
    met_.clear();
    return record;
  }

 private:
  struct Count {
    std::uint32_t shared = 0;
    std::uint32_t agreed = 0;

    void add(bool agrees) {
      ++shared;
      agreed += agrees ? 1 : 0;
    }
  };

  // On a crowded item, only the votes that follow the worker's own, going round.
  void meet(WorkerId worker, ClassId label, std::span<const Vote> others) {
    const std::size_t first =
        others.size() <= kMostPartners
            ? 0
            : std::ranges::upper_bound(others, worker, {}, &Vote::worker) - others.begin();
    for (std::size_t at = first; at < first + std::min(others.size(), kMostPartners); ++at) {
      const Vote& other = others[at < others.size() ? at : at - others.size()];
      if (other.worker == worker) continue;
      if (counts_[other.worker].shared == 0) met_.push_back(other.worker);
      counts_[other.worker].add(other.label == label);
    }
  }

  Partner as_partner(WorkerId worker, Count count) const {
    const double classes = votes_.classes();
    const double share = count.agreed / std::max<double>(count.shared, 1);
    return {worker, static_cast<float>(count.shared),
            static_cast<float>(((classes * share) - 1) / (classes - 1))};
  }

  const Votes& votes_;
  const WorkerIndex& index_;
  Runtime& runtime_;
  std::vector<Count> counts_;
  std::vector<WorkerId> met_;
};

std::vector<Record> build_records(const Votes& votes, Runtime& runtime) {
  const WorkerIndex index(votes, runtime);
  std::vector<Record> records(votes.workers());
  const std::size_t workers_per_lane = 1 + (records.size() / kMostLanes);
  runtime.parallel_chunks(records.size(), workers_per_lane, [&](WorkerId begin, WorkerId end) {
    RecordBuilder builder(votes, index, runtime);
    for (WorkerId worker = begin; worker < end; ++worker) records[worker] = builder.of(worker);
  });
  return records;
}

// The skill that would explain the crowd's agreement if all were alike. It is above 0, so that a
// crowd with no overlap falls back to voting.
double common_skill(const std::vector<Record>& records, Runtime& runtime) {
  double shared = 1;
  double agreement = 0.25;
  for (std::size_t worker = 0; worker < records.size(); ++worker) {
    runtime.poll(1);
    for (const Partner& partner : records[worker].partners) {
      shared += partner.shared;
      agreement += double{partner.shared} * partner.agreement;
    }
  }
  return std::sqrt(std::max(agreement / shared, 0.01));
}

struct Proposal {
  double skill;
  double weight;
};

// The trimmed mean of the proposals, with gold and one pseudo-item at the common skill.
double proposed_skill(const Record& record, double present, std::span<const double> skills,
                      double common, double trim) {
  std::array<Proposal, kMostPartners> buffer;
  std::size_t size = 0;
  for (const Partner& partner : record.partners) {
    const double skill = skills[partner.worker];
    if (std::abs(skill) < 1e-9) continue;
    buffer[size++] = {partner.agreement / skill, partner.shared * skill * skill};
  }
  const auto proposals = std::span(buffer).first(size);
  const auto extremes = static_cast<std::size_t>(trim * static_cast<double>(size));
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  if (extremes > 0) {
    std::array<double, kMostPartners> ranked;
    const auto values = std::span(ranked).first(size);
    std::ranges::transform(proposals, values.begin(), &Proposal::skill);
    const std::size_t rank = std::min(extremes, (size - 1) / 2);
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    low = std::min(values[rank], present);
    std::ranges::nth_element(values, values.end() - 1 - static_cast<std::ptrdiff_t>(rank));
    high = std::max(values[size - 1 - rank], present);
  }
  double weight = 1 + double{record.gold.shared};
  double sum = common + (double{record.gold.shared} * record.gold.agreement);
  for (const Proposal& proposal : proposals) {
    if (proposal.skill < low || proposal.skill > high) continue;
    weight += proposal.weight;
    sum += proposal.weight * proposal.skill;
  }
  return sum / weight;
}

// Few votes cannot show that a worker is nearly always right, or wrong.
double vote_weight(double skill, double vote_count, double classes) {
  const double limit = 1 - (1 / std::sqrt(vote_count + 1));
  skill = std::clamp(skill, -limit / (classes - 1), limit);
  return std::log((1 + ((classes - 1) * skill)) / (1 - skill));
}

Fit fit(const Problem& problem, Context& context) {
  const Votes& votes = problem.votes;
  const double trim = problem.options.real("trim");
  const std::vector<Record> records = build_records(votes, context);
  const double common = common_skill(records, context);
  std::vector<double> skills(votes.workers(), common);
  std::vector<double> next(votes.workers());

  Fit result;
  run_rounds(round_limit(problem.options), context, result, [&](double tol) {
    // A whole step would swing between too large and too small. Late steps shrink further, since a
    // proposal at the edge may be dropped and taken back for ever.
    const double step = 0.5 * std::pow(0.95, std::max<std::int64_t>(0, result.iterations - 50));
    context.parallel_chunks(next.size(), kWorkersPerTask, [&](WorkerId begin, WorkerId end) {
      for (WorkerId worker = begin; worker < end; ++worker) {
        const double proposed =
            proposed_skill(records[worker], skills[worker], skills, common, trim);
        next[worker] = std::lerp(skills[worker], std::clamp(proposed, -1.0, 1.0), step);
      }
    });
    skills.swap(next);
    return std::ranges::equal(skills, next,
                              [&](double a, double b) { return std::abs(a - b) < tol; });
  });

  std::vector<double> weights(votes.workers());
  std::ranges::transform(
      skills, votes.count_by_worker(), weights.begin(),
      [&](double skill, double count) { return vote_weight(skill, count, votes.classes()); });
  result.posterior = weighted_vote_softmax(votes, weights, context);
  result.parameters.set_per_worker(kWeightBlock, 1, std::move(weights));
  return result;
}

double memory(const Shape& shape) {
  const double partners = std::min<double>(kMostPartners, shape.workers);
  const double per_worker = sizeof(Record) + (8 * kMostLanes) + (sizeof(Partner) * partners);
  return linear_memory(shape) + (shape.workers * per_worker);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "mmsr",
    .description = "Skills from pairwise agreement, by a rank-one fit that drops extreme pairs",
    .citation = "Ma and Olshevsky 2020",
    .options = kOptions,
    .fit = fit,
    .memory = memory,
};

}  // namespace crowd::mmsr_method
