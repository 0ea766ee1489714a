#include "core/kinds/classes/methods/auto/distinct_votes.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/base/text.h"
#include "core/kinds/classes/methods/auto/stated_worth.h"
#include "core/kinds/classes/model/clones.h"
#include "core/kinds/classes/model/item_tally.h"
#include "core/kinds/classes/model/weak_evidence.h"

namespace crowd {
namespace {

// Per worker: a number that it shares with its clones, or 0. Absent if nobody copies.
constexpr std::string_view kCloneGroupBlock = "clone_group";
// Per worker: 1 if it gives one label whatever the item. Absent if nobody does.
constexpr std::string_view kConstantBlock = "constant";

// With less dissent, the one label may simply be right.
constexpr double kLeastDissent = 0.15;

std::span<const double> optional_block(const Parameters& parameters, std::string_view name,
                                       const Votes& votes) {
  if (!parameters.has(name)) return {};
  return parameters.per_worker(name, votes.workers(), 1);
}

// The workers with one label on items where the workers who vary often give another. A rule that
// fires where its label is likely meets less dissent than that label does elsewhere, and stays.
std::vector<double> find_constant(const Votes& votes, Runtime& runtime) {
  const std::vector<ClassId> only = only_labels(votes, runtime);
  if (std::ranges::count(only, kNoClass) == std::ssize(only)) return {};
  std::vector<double> checked(votes.workers());
  std::vector<double> dissent(votes.workers());
  std::vector<double> shares(votes.classes());
  ItemTally tally(votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(32 * votes.on(item).size());
    double varying = 0;
    tally.count(votes, item, [&](const Vote& vote) {
      const double weight = only[vote.worker] == kNoClass ? 1 : 0;
      varying += weight;
      shares[vote.label] += weight;
      return weight;
    });
    for (const auto [worker, label] : votes.on(item)) {
      if (varying == 0 || only[worker] == kNoClass) continue;
      checked[worker] += 1;
      dissent[worker] += 1 - (tally[label] / varying);
    }
  }
  const double all = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::vector<double> constant(votes.workers());
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (dissent[worker] < kFewestToJudge) continue;
    const double usual = 1 - (shares[only[worker]] / all);
    constant[worker] =
        dissent[worker] >= checked[worker] * std::max(kLeastDissent, 0.7 * usual) ? 1 : 0;
  }
  if (std::ranges::count(constant, 1.0) == 0) constant.clear();
  return constant;
}

// Appends the commonest labels among one group's sorted votes.
void append_commonest(std::span<const Vote> sorted, std::vector<Vote>& out) {
  const std::size_t first = out.size();
  std::ptrdiff_t most = 0;
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::upper_bound(run, sorted.end(), *run);
    if (end - run > most) {
      most = end - run;
      out.resize(first);
    }
    if (end - run == most) out.push_back(*run);
    run = end;
  }
}

void drop_constant(std::span<const double> constant, std::vector<Vote>& on_item) {
  const auto is_constant = [&](const Vote& vote) { return constant[vote.worker] != 0; };
  if (!std::ranges::all_of(on_item, is_constant)) {
    std::erase_if(on_item, is_constant);
    return;
  }
  std::ranges::stable_sort(on_item, {}, &Vote::label);
  on_item.erase(std::ranges::unique(on_item, {}, &Vote::label).begin(), on_item.end());
}

}  // namespace

Redundancy Redundancy::find(const Votes& votes, bool are_rules, Runtime& runtime) {
  Redundancy found;
  found.leaders_ = find_clones(votes, runtime);
  if (!are_rules) found.constant_ = find_constant(votes, runtime);
  return found;
}

Redundancy Redundancy::read(const Parameters& parameters, const Votes& votes) {
  Redundancy stored;
  const auto groups = optional_block(parameters, kCloneGroupBlock, votes);
  std::map<double, WorkerId> first_of_group;
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    const bool alone = groups.empty() || groups[worker] == 0;
    stored.leaders_.push_back(
        alone ? worker : first_of_group.try_emplace(groups[worker], worker).first->second);
  }
  const auto constant = optional_block(parameters, kConstantBlock, votes);
  stored.constant_.assign(constant.begin(), constant.end());
  return stored;
}

std::span<const WorkerId> Redundancy::clone_groups() const {
  WorkerId next = 0;
  const bool all_lead = std::ranges::all_of(leaders_, [&](WorkerId id) { return id == next++; });
  return all_lead ? std::span<const WorkerId>() : leaders_;
}

void Redundancy::write(Fit& fit) const {
  std::vector<double> groups(leaders_.size());
  std::size_t group_count = 0;
  std::size_t followers = 0;
  for (WorkerId worker = 0; worker < leaders_.size(); ++worker) {
    if (leaders_[worker] == worker) continue;
    double& group = groups[leaders_[worker]];
    if (group == 0) group = static_cast<double>(++group_count);
    groups[worker] = group;
    ++followers;
  }
  if (followers > 0) {
    // So that any of them can lead in another source.
    const Parameters own = std::exchange(fit.parameters, fit.parameters.for_workers(leaders_));
    if (const auto worth = own.blocks().find(kStatedWorthBlock); worth != own.blocks().end()) {
      fit.parameters.set(kStatedWorthBlock, worth->second);  // Clones may differ in this.
    }
    fit.parameters.set_per_worker(kCloneGroupBlock, 1, std::move(groups), {0});
    fit.notes.push_back(concat(followers + group_count,
                               " workers give the same answers or nearly, also when wrong, and "
                               "counted as ",
                               group_count, "; see crowd_worker_pairs"));
  }
  if (constant_.empty()) return;
  fit.parameters.set_per_worker(kConstantBlock, 1, constant_, {0});
  fit.notes.push_back(concat(counted(std::ranges::count(constant_, 1.0), "worker"),
                             " gave one label whatever the item, and counted only where nobody "
                             "else voted"));
}

Votes Redundancy::distinct_votes(const Votes& votes, Runtime& runtime) const {
  std::vector<bool> leads(votes.workers());
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) {
    if (leaders_[worker] != worker) leads[leaders_[worker]] = true;
  }
  if (constant_.empty() && std::ranges::count(leads, true) == 0) return votes;
  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> kept;
  std::vector<Vote> renamed;
  kept.reserve(votes.size());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(32 * votes.on(item).size());
    renamed.assign(votes.on(item).begin(), votes.on(item).end());
    if (!constant_.empty()) drop_constant(constant_, renamed);
    for (Vote& vote : renamed) vote.worker = leaders_[vote.worker];
    std::ranges::sort(renamed);
    for (auto run = renamed.begin(); run != renamed.end();) {
      const auto end = std::find_if(run, renamed.end(),
                                    [&](const Vote& vote) { return vote.worker != run->worker; });
      if (leads[run->worker]) {
        append_commonest({run, end}, kept);
      } else {
        kept.insert(kept.end(), run, end);
      }
      run = end;
    }
    starts.push_back(static_cast<std::uint32_t>(kept.size()));
  }
  return votes.with_votes(std::move(starts), std::move(kept));
}

void discount_redundant(const Votes& votes, const Parameters& parameters, ItemId item,
                        std::span<double> evidence) {
  const auto on_item = votes.on(item);
  if (const auto groups = optional_block(parameters, kCloneGroupBlock, votes); !groups.empty()) {
    std::map<double, double> group_votes;
    for (const Vote& vote : on_item) group_votes[groups[vote.worker]] += 1;
    group_votes[0] = 1;
    for (std::size_t at = 0; at < on_item.size(); ++at) {
      evidence[at] /= group_votes[groups[on_item[at].worker]];
    }
  }
  const auto constant = optional_block(parameters, kConstantBlock, votes);
  const auto is_constant = [&](const Vote& vote) { return constant[vote.worker] != 0; };
  if (constant.empty() || std::ranges::all_of(on_item, is_constant)) return;
  for (std::size_t at = 0; at < on_item.size(); ++at) {
    if (is_constant(on_item[at])) evidence[at] = 0;
  }
}

}  // namespace crowd
