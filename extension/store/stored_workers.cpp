#include "extension/store/stored_workers.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/random.h"
#include "core/kinds/classes/input/alignment.h"
#include "core/kinds/classes/model/posterior.h"
#include "core/kinds/classes/quality/gold_record.h"

namespace crowd {
namespace {

constexpr std::size_t kMostVotesAssessedInFull = 200'000;
constexpr double kShareThatMayChange = 0.1;
// The workers who are due are judged by the others, of whom about so many votes each are kept.
constexpr double kVotesPerJudge = 100;

constexpr std::array<std::string_view, 4> kAssessment = {"accuracy", "accuracy_low",
                                                         "accuracy_high", "flag"};

// All items of the workers who are due, all with gold, and a random share of the others.
std::vector<ItemId> items_to_assess(const Dataset& data, std::span<const StoredWorker> earlier,
                                    Runtime& runtime) {
  const Votes& votes = data.votes;
  std::vector<std::uint8_t> is_due(earlier.size());
  std::ranges::transform(earlier, is_due.begin(),
                         [](const StoredWorker& worker) { return worker.assessment.empty(); });
  const double share = std::ranges::count(is_due, 1) > 0
                           ? kVotesPerJudge * votes.workers() / static_cast<double>(votes.size())
                           : 0;
  const auto by_due = [&](const Vote& vote) { return is_due[vote.worker] == 1; };
  Random random(0);
  std::vector<ItemId> items;
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (random.uniform() < share || data.gold_of(item) != kNoClass ||
        std::ranges::any_of(votes.on(item), by_due)) {
      items.push_back(item);
    }
  }
  return items;
}

std::unique_ptr<const Group> sample_of(const Query& query, std::span<const StoredWorker> earlier) {
  if (earlier.empty()) return nullptr;
  const Dataset& data = group_of(query).data;
  const std::vector<ItemId> items = items_to_assess(data, earlier, query.runtime);
  if (2 * items.size() > data.votes.items()) return nullptr;

  auto sample = std::make_unique<Group>(Value(), Dataset(), group_of(query).estimator);
  Dataset& part = sample->data;
  part.votes = data.votes.subset(items);
  part.workers = data.workers;
  part.classes = data.classes;
  part.pins_gold = data.pins_gold;
  auto fit = std::make_shared<Fit>();
  fit->parameters = group_of(query).fit->parameters;
  fit->posterior =
      posterior_of_items(group_of(query).fit->posterior, items, part.votes, query.runtime);
  for (ItemId at = 0; at < items.size(); ++at) {
    query.runtime.poll(1);
    part.items.push_back(data.items[items[at]]);
    if (!data.gold.empty()) part.gold.push_back(data.gold[items[at]]);
  }
  sample->fit = std::move(fit);
  return sample;
}

// A little random gold can overturn what all the other votes say of every worker.
bool gold_has_changed(const StoredModel& model, const StoredFit& fit, const Dataset& data,
                      Runtime& runtime) {
  double votes = 0;
  double right = 0;
  for (const GoldRecord& record : gold_records(data, runtime)) {
    votes += record.votes;
    right += record.right;
  }
  const double allowed = kShareThatMayChange * votes;
  ShadowRows rows(model.shadow(), kWorkersTable, {"gold_votes", "gold_accuracy"},
                  "WHERE s.fit = ?1");
  for (rows.seek(fit.id); rows.step(); runtime.poll()) {
    const auto stored = static_cast<double>(rows[0].integer());
    votes -= stored;
    right -= rows[1].is_null() ? 0 : stored * rows[1].real();
  }
  return std::max(std::abs(votes), std::abs(right)) > allowed;
}

}  // namespace

std::vector<StoredWorker> compare_stored_workers(const StoredModel& model, const StoredFit& fit,
                                                 const Dataset& data,
                                                 std::span<const StoredItem> items,
                                                 Runtime& runtime) {
  const Votes& votes = data.votes;
  if (votes.size() <= kMostVotesAssessedInFull || votes.reference() != nullptr) return {};
  if (gold_has_changed(model, fit, data, runtime)) return {};
  const std::vector<std::uint32_t> all = votes.count_by_worker();
  std::vector<std::int64_t> on_changed(votes.workers());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    if (items[item].same_votes) continue;
    for (const Vote& vote : votes.on(item)) ++on_changed[vote.worker];
  }
  NameIndex today(CaseRule::keep, "", "");
  for (WorkerId worker = 0; worker < votes.workers(); ++worker) today.add(data.workers[worker]);

  std::vector<StoredWorker> earlier(votes.workers());
  ShadowRows rows(model.shadow(), kWorkersTable, {}, "WHERE s.fit = ?1");
  for (rows.seek(fit.id); rows.step(); runtime.poll()) {
    const WorkerId worker = today.find(rows.get("worker"));
    if (worker == Interner::kAbsent) continue;
    const std::int64_t deleted = rows.get("votes").integer() - all[worker];
    const std::int64_t changed = rows.get("changed_votes").integer() + on_changed[worker] +
                                 std::max<std::int64_t>(0, deleted);
    if (static_cast<double>(changed) > kShareThatMayChange * all[worker]) continue;
    earlier[worker] = {{}, changed};
    for (const std::string_view column : kAssessment) {
      earlier[worker].assessment.push_back(rows.get(column));
    }
  }
  return earlier;
}

WorkerRows::WorkerRows(const Query& query, std::span<const StoredWorker> earlier)
    : earlier_(earlier),
      votes_(group_of(query).data.votes.count_by_worker()),
      sample_(sample_of(query, earlier)),
      rows_(kWorkersTable, {sample_ ? *sample_ : group_of(query), query.options, query.runtime}) {}

void WorkerRows::write_all(FitRowWriter& writer, const NumberedWorkers& workers, Runtime& runtime) {
  const auto columns = kWorkersTable.fields.subspan(2, rows_.width());
  for (WorkerId worker = 0; worker < votes_.size(); ++worker) {
    runtime.poll(128);
    const bool keeps = !earlier_.empty() && !earlier_[worker].assessment.empty();
    writer.at(workers.numbers[worker]);
    for (std::size_t at = 0; at < columns.size(); ++at) {
      const auto kept = std::ranges::find(kAssessment, columns[at].name);
      if (keeps && kept != kAssessment.end()) {
        writer << earlier_[worker].assessment[kept - kAssessment.begin()];
      } else {
        writer << (columns[at].name == "votes" ? votes_[worker] : rows_.cell(worker, at));
      }
    }
    writer << (keeps ? earlier_[worker].changed_votes : 0);
  }
}

}  // namespace crowd
