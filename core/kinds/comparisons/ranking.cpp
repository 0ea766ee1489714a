// Joins the parts into the kind's Panel and Consensus. Intervals and the judges' profiles cost more
// than the scores, so each is worked out only for a relation that shows it.

#include "core/kinds/comparisons/ranking.h"

#include "core/kinds/comparisons/report.h"

namespace crowd::comparisons {
namespace {

constexpr std::size_t kListedDisputes = 10;
constexpr RoundLimit kRoundsForProfiles{100, 1e-4, false};

class Ranking final : public Consensus {
 public:
  Ranking(const Comparisons& data, const GoldScores& gold, const Options& options, bool pins_gold,
          Runtime& runtime)
      : data_(data),
        gold_(gold),
        side_bias_(options.text("side_bias")),
        level_(options.real("level")),
        has_judges_(options.text("method") == "auto") {
    if (options.text("method") == "win_rate") {
      scores_ = win_rates(data);
      return;
    }
    const ScoreFit& fit = fit_.emplace(
        has_judges_ ? fit_with_judges(data, side_bias_, pins_gold, round_limit(options), runtime)
                    : fit_bradley_terry(data, round_limit(options), runtime));
    scores_ = fit.scores;
    iterations = fit.iterations;
    converged = fit.converged;
    log_likelihood = fit.log_likelihood;
    add_notes(fit, pins_gold && has_judges_);
  }

  std::unique_ptr<Rows> rows(const Options& /*options*/, Runtime& runtime) const override {
    auto rows = std::make_unique<ListedRows>();
    for (const Standing& standing : standings(runtime)) {
      runtime.poll(16);
      const Record& record = data_.records[standing.contender];
      const auto [low, high] = standing.interval.value_or(Interval());
      const auto with_interval = [&](Value value) { return standing.interval ? value : Value(); };
      rows->add({standing.rank, data_.names()[standing.contender], standing.score,
                 with_interval(low), with_interval(high), with_interval(standing.rank_best),
                 with_interval(standing.rank_worst), record.wins, record.losses, record.ties,
                 data_.pools.of[standing.contender] + 1});
    }
    return rows;
  }

  std::vector<WorkerRecord> workers(Runtime& runtime) const override {
    std::vector<WorkerRecord> records;
    for (const JudgeProfile& judge : profiles(runtime)) {
      records.push_back(judge.record);
      if (!has_judges_) records.back().weight.reset();
    }
    return records;
  }

  std::vector<Measure> measures(Runtime& runtime) const override {
    std::vector<Measure> all;
    for (const JudgeProfile& judge : profiles(runtime)) {
      all.insert(all.end(), {judge.sharpness, judge.left_bias, judge.flip_rate});
    }
    return all;
  }

  GoldScore score(Runtime& runtime) const override {
    return data_.has_gold_scores() ? gold_.score(scores_, runtime)
                                   : score_on_verdicts(data_, scores_, fit_.has_value(), runtime);
  }

  std::vector<ItemId> disputed_items(Runtime& runtime) const override {
    std::vector<ItemId> items;
    for (const Dispute& dispute : disputes(runtime)) items.push_back(dispute.item);
    return items;
  }

  Html sections(std::span<const ItemId> /*disputed*/, const ReportNames& names,
                const Options& /*options*/, Runtime& runtime) const override {
    return Html(leaderboard_section(data_, standings(runtime), fit_.has_value(), level_),
                side_bias_section(profiles(runtime), names),
                disputes_section(data_, disputes(runtime), names));
  }

 private:
  void add_notes(const ScoreFit& fit, bool pins_gold) {
    if (fit.pools_with_prior > 0) {
      notes.emplace_back(
          "some contenders never lost to the rest, or never won, so a weak prior keeps their "
          "pool's scores finite");
    }
    if (pins_gold && data_.has_gold_scores()) {
      notes.emplace_back("gold scores grade the judges, but only gold verdicts move the ranking");
    }
    if (fit.has_two_camps) {
      notes.emplace_back(
          "the judges form two camps that reverse each other's order, so all count alike; if one "
          "camp is wrong, pass gold= or skip_workers=");
    }
    if (fit.has_common_bias) {
      notes.push_back(
          concat("the scores allow for a common left bias of ", format_fixed(fit.prior.bias, 2)));
    }
    const auto& pools = data_.pools.members;
    if (!pools.empty() && pools.front().size() > kLargestPoolWithIntervals) {
      notes.push_back(concat("a pool of more than ", kLargestPoolWithIntervals,
                             " contenders gets no intervals; method=win_rate has no such limit"));
    }
  }

  std::vector<Standing> standings(Runtime& runtime) const {
    return rank_contenders(data_.pools, scores_,
                           fit_ ? score_intervals(data_, *fit_, level_, runtime)
                                : win_rate_intervals(data_, level_, runtime),
                           runtime);
  }

  // The plain methods know nothing of judges, so they borrow the default's view of them.
  const std::vector<JudgeProfile>& profiles(Runtime& runtime) const {
    if (profiles_) return *profiles_;
    if (has_judges_ && fit_) {
      return profiles_.emplace(profile_judges(data_, *fit_, gold_, level_, runtime));
    }
    const ScoreFit fit = fit_with_judges(data_, side_bias_, false, kRoundsForProfiles, runtime);
    return profiles_.emplace(profile_judges(data_, fit, gold_, level_, runtime));
  }

  const std::vector<Dispute>& disputes(Runtime& runtime) const {
    return disputes_ ? *disputes_
                     : disputes_.emplace(most_disputed(data_, kListedDisputes, runtime));
  }

  const Comparisons& data_;
  const GoldScores& gold_;
  std::string side_bias_;
  double level_;
  bool has_judges_;
  std::vector<double> scores_;
  std::optional<ScoreFit> fit_;  // Not for win_rate.
  mutable std::optional<std::vector<JudgeProfile>> profiles_;
  mutable std::optional<std::vector<Dispute>> disputes_;
};

class ComparisonPanel final : public Panel {
 public:
  ComparisonPanel(Answers& answers, const Options& options, Runtime& runtime)
      : data_(read_comparisons(answers, options, runtime)),
        gold_(data_, answers.problems, runtime) {
    votes = data_.verdicts.size();
  }

  std::unique_ptr<Consensus> fit(const Options& options, bool pins_gold,
                                 Runtime& runtime) const override {
    return std::make_unique<Ranking>(data_, gold_, options, pins_gold, runtime);
  }

  std::vector<Agreement> agreement(const Options& options, Runtime& runtime) const override {
    return matchup_agreement(data_, static_cast<std::uint64_t>(options.integer("seed")), runtime);
  }

 private:
  Comparisons data_;
  GoldScores gold_;
};

}  // namespace

std::unique_ptr<Panel> prepare_panel(Answers& answers, const Options& options, Runtime& runtime) {
  return std::make_unique<ComparisonPanel>(answers, options, runtime);
}

}  // namespace crowd::comparisons
