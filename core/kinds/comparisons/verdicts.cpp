#include "core/kinds/comparisons/verdicts.h"

#include <array>

#include "core/engine/large_arrays.h"
#include "core/ingest/interner.h"
#include "core/kinds/comparisons/graph.h"
#include "core/kinds/comparisons/winners.h"

namespace crowd::comparisons {
namespace {

// With fewer, verdicts may fall on one side by chance, and are not worth a message.
constexpr std::uint32_t kFewestForSideProblem = 10;
constexpr double kBytesPerRow = 64;
constexpr double kBytesPerPair = 128;
constexpr double kBytesPerName = 256;

// One judge's verdicts on one ordered pair and prompt, by outcome.
struct OutcomeCounts {
  explicit OutcomeCounts(std::span<const Verdict> verdicts) {
    for (const Verdict& verdict : verdicts) counts[static_cast<std::size_t>(verdict.outcome)] += 1;
  }
  // The pairs of verdicts that choose the same contender, or tie, when `swapped` has the other
  // order.
  double consistent_with(const OutcomeCounts& swapped) const {
    return (counts[0] * swapped.counts[2]) + (counts[1] * swapped.counts[1]) +
           (counts[2] * swapped.counts[0]);
  }

  std::array<double, 3> counts{};
};

class VerdictReader {
 public:
  VerdictReader(Answers& answers, const Options& options, Runtime& runtime)
      : answers_(answers), options_(options), runtime_(runtime), out_(answers) {}

  Comparisons read() && {
    require_memory();
    read_votes();
    require_memory();
    out_.pools = find_pools(out_.pairs, contenders(), runtime_);
    check_pools();
    match_orders();
    check_sides();
    if (answers_.gold.size() > 0 && !out_.has_gold_scores()) read_gold_verdicts();
    return std::move(out_);
  }

 private:
  std::size_t contenders() const { return out_.names().size(); }
  std::string name(ContenderId id) const { return describe(out_.names()[id]); }

  void require_memory() const {
    runtime_.require_memory((kBytesPerRow * answers_.rows.size()) +
                                (kBytesPerPair * static_cast<double>(out_.pairs.size())) +
                                (kBytesPerName * static_cast<double>(contenders() + out_.judges())),
                            "ranking the contenders");
  }

  Value pair_key(ContenderId left, ContenderId right) const {
    return (std::uint64_t{left} * contenders()) + right;
  }

  std::uint32_t pair_of(const AnswerRows& rows, std::uint32_t row) {
    const Pair pair{rows.names[kLeftField][row], rows.names[kRightField][row]};
    const std::uint32_t id = pair_ids_.intern(pair_key(pair.left, pair.right));
    if (id == out_.pairs.size()) out_.pairs.push_back(pair);
    return id;
  }

  void read_votes() {
    const AnswerRows& rows = answers_.rows;
    const std::vector<Outcome> outcomes = read_winners(rows, answers_, options_, runtime_);
    out_.records.resize(contenders());
    reserve_large(out_.verdicts, rows.size());
    out_.starts.push_back(0);
    for (ItemId item = 0; item < answers_.items.size(); ++item) {
      for (const std::uint32_t row : rows.of(item)) {
        runtime_.poll(8);
        const Outcome outcome = outcomes[row];
        if (outcome == Outcome::none) continue;
        out_.verdicts.push_back({pair_of(rows, row), rows.workers[row], 1, outcome});
        out_.records[rows.names[kLeftField][row]].add(outcome);
        out_.records[rows.names[kRightField][row]].add(mirrored(outcome));
      }
      out_.starts.push_back(static_cast<std::uint32_t>(out_.verdicts.size()));
    }
    answers_.skipped += rows.size() - out_.verdicts.size();
  }

  void check_pools() {
    const auto& pools = out_.pools.members;
    if (pools.size() < 2) return;
    const std::string example = concat(name(pools[0].front()), " and ", name(pools[1].front()));
    answers_.problems.push_back(misreading(
        "unconnected_pools", pools.size(), example,
        concat("the contenders fall into ", pools.size(), " pools that never meet, as ", example,
               " do not; scores and ranks hold only within a pool, so compare some pairs across "
               "them")));
  }

  // Finds the pairs that a judge saw in both orders.
  void match_orders() {
    out_.swaps.resize(out_.judges());
    for (ItemId item = 0; item < answers_.items.size(); ++item) {
      const std::uint32_t last = out_.starts[item + 1];
      for (std::uint32_t begin = out_.starts[item], end = begin; begin < last; begin = end) {
        const WorkerId judge = out_.verdicts[begin].judge;
        while (end < last && out_.verdicts[end].judge == judge) ++end;
        runtime_.poll(end - begin);
        const bool is_prompt = out_.is_prompt(item);
        const bool is_named = judge != answers_.anonymous;
        if (end - begin < 2 || !(is_named || is_prompt)) continue;
        match_orders(std::span(out_.verdicts).subspan(begin, end - begin), is_named && is_prompt);
      }
    }
    if (repeats_ == 0) return;
    answers_.problems.push_back(
        {"repeated_vote", Severity::note, repeats_, repeat_example_,
         "a judge's repeated verdicts on one prompt, in one order, each count; if they are copies, "
         "use SELECT DISTINCT"});
  }

  // For one judge's verdicts on one item. Without a prompt and a name, two verdicts may be about
  // different things or by different people, so each keeps its weight.
  void match_orders(std::span<Verdict> own, bool is_one_opinion) {
    const auto sides = [this](const Verdict& verdict) {
      const Pair& pair = out_.pairs[verdict.pair];
      return (std::uint64_t{pair.left} << 32) | pair.right;
    };
    for (std::size_t begin = 0, end = 0; begin < own.size(); begin = end) {
      while (end < own.size() && own[end].pair == own[begin].pair) ++end;
      runtime_.poll(16 + end - begin);
      const std::span<Verdict> same = own.subspan(begin, end - begin);
      const auto [left, right] = out_.pairs[same.front().pair];
      if (is_one_opinion && same.size() > 1) {
        if (repeats_ == 0) {
          repeat_example_ = concat("worker ", describe(answers_.workers[same.front().judge]),
                                   " on ", name(left), " against ", name(right));
        }
        repeats_ += same.size() - 1;
      }
      if (left > right) continue;
      const std::span<Verdict> swapped = std::ranges::equal_range(
          own.subspan(end), (std::uint64_t{right} << 32) | left, {}, sides);
      if (!swapped.empty()) join_orders(same, swapped, is_one_opinion);
    }
  }

  void join_orders(std::span<Verdict> one, std::span<Verdict> other, bool is_one_opinion) {
    const auto fewer = static_cast<double>(std::min(one.size(), other.size()));
    const auto more = static_cast<double>(std::max(one.size(), other.size()));
    if (is_one_opinion || one.front().judge == answers_.anonymous) {
      in_both_orders_ += 2 * fewer;
    }
    Swaps& swaps = out_.swaps[one.front().judge];
    swaps.count += static_cast<std::uint32_t>(fewer);
    swaps.flips += fewer - (OutcomeCounts(one).consistent_with(OutcomeCounts(other)) / more);
    if (!is_one_opinion) return;
    for (const std::span<Verdict> order : {one, other}) {
      for (Verdict& verdict : order) verdict.weight = static_cast<float>(more / (more + fewer));
    }
  }

  void check_sides() {
    Record left;
    for (const Verdict& verdict : out_.verdicts) {
      runtime_.poll(1);
      left.add(verdict.outcome);
    }
    const std::uint32_t decisive = left.wins + left.losses;
    if (!has_cycle(out_.pairs, contenders(), runtime_)) out_.sides = Sides::fixed;
    const std::vector<std::string>& columns = answers_.rows.columns;
    if (decisive > 0 && (columns[kWinnerField] == columns[kLeftField] ||
                         columns[kWinnerField] == columns[kRightField])) {
      out_.sides = Sides::by_winner;
    } else if (decisive > 0 && decisive == std::max(left.wins, left.losses) &&
               out_.pairs.size() > 1) {
      explain_one_side(left.wins > 0 ? "left" : "right", decisive,
                       in_both_orders_ > 0.9 * static_cast<double>(out_.verdicts.size()));
    } else if (out_.sides == Sides::fixed && decisive >= kFewestForSideProblem) {
      answers_.problems.push_back(
          {"fixed_sides", Severity::note, out_.verdicts.size(), "",
           "no pair is shown in both orders, so a liking for one side can pass for merit; swap "
           "the sides at random"});
    }
  }

  // A judge who never leaves one side turns up where each prompt is shown in both orders, and in a
  // lone judge's test of A against B. Anywhere else it is far likelier that the table is sorted.
  void explain_one_side(std::string_view side, std::uint32_t verdicts, bool has_both_orders) {
    const bool is_lone_test = out_.judges() == 1 && !answers_.anonymous && out_.pairs.size() == 2 &&
                              out_.sides == Sides::varied;
    const bool is_worth_telling = verdicts >= kFewestForSideProblem;
    const bool blames_judge = has_both_orders || (is_lone_test && is_worth_telling);
    if (!blames_judge) out_.sides = Sides::by_winner;
    if (!is_worth_telling || options_.text("side_bias") != "auto") return;
    answers_.problems.push_back(misreading(
        "one_sided", verdicts, std::string(side),
        concat("the winner is always on the ", side, ", which is taken for ",
               blames_judge ? "the judge's bias; if the table is laid out so, pass side_bias=off"
                            : "the table's layout; pass side_bias=off to confirm that, or "
                              "side_bias=on if the judges saw these sides")));
  }

  void read_gold_verdicts() {
    const AnswerRows& gold = answers_.gold;
    const std::vector<Outcome> outcomes = read_winners(gold, answers_, options_, runtime_);
    std::vector<std::int32_t>
        leads;  // By pair: the gold's verdicts for left, less those for right.
    for (ItemId item = 0; item + 1 < gold.starts.size(); ++item) {
      const std::size_t first = out_.gold_verdicts.size();
      for (const std::uint32_t row : gold.of(item)) {
        runtime_.poll(8);
        if (outcomes[row] == Outcome::none) continue;
        out_.gold_verdicts.push_back(
            {pair_of(gold, row), static_cast<WorkerId>(out_.judges()), 1, outcomes[row]});
      }
      const auto known = std::span(out_.gold_verdicts).subspan(first);
      if (known.empty()) continue;
      leads.resize(out_.pairs.size());
      add_leads(known, 1, leads);
      const std::size_t end = answers_.gold_has_items ? out_.starts[item + 1] : out_.starts.back();
      for (std::size_t at = out_.starts[item]; at < end; ++at) {
        runtime_.poll(2);
        Verdict& verdict = out_.verdicts[at];
        const std::int32_t lead = leads[verdict.pair];
        if (lead != 0) verdict.known = lead > 0 ? Outcome::left : Outcome::right;
      }
      add_leads(known, -1, leads);
    }
  }

  void add_leads(std::span<const Verdict> known, int times, std::vector<std::int32_t>& leads) {
    for (const Verdict& verdict : known) {
      runtime_.poll(8);
      const int lead = times * (static_cast<int>(verdict.outcome) - 1);
      const auto [left, right] = out_.pairs[verdict.pair];
      const std::uint32_t swapped = pair_ids_.find(pair_key(right, left));
      leads[verdict.pair] += lead;
      if (swapped != Interner::kAbsent) leads[swapped] -= lead;
    }
  }

  Answers& answers_;
  const Options& options_;
  Runtime& runtime_;
  Comparisons out_;
  Interner pair_ids_;
  double in_both_orders_ = 0;  // The verdicts that have a swapped one on their prompt.
  std::uint64_t repeats_ = 0;
  std::string repeat_example_;
};

}  // namespace

Comparisons read_comparisons(Answers& answers, const Options& options, Runtime& runtime) {
  return VerdictReader(answers, options, runtime).read();
}

}  // namespace crowd::comparisons
