#include "extension/store/stored_labelling.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "core/kinds/classes/next/fitted_state.h"
#include "extension/store/number_list.h"
#include "extension/store/posterior_codec.h"
#include "extension/store/stored_confusion.h"
#include "extension/store/stored_items.h"

namespace crowd {

bool StoredLabelling::Candidate::operator>(const Candidate& other) const {
  return std::tie(sureness, votes) > std::tie(other.sureness, other.votes);
}

StoredLabelling::StoredLabelling(const StoredModel& model, Runtime& runtime)
    : shadow_(model.shadow()),
      runtime_(runtime),
      ids_(shadow_),
      first_with_more_votes_(shadow_, kSurenessTable, {},
                             "WHERE s.fit = ?1 AND s.is_gold = 0 AND s.votes > ?2 "
                             "ORDER BY s.votes, s.confidence, s.lookup, s.id LIMIT 1"),
      next_with_same_votes_(shadow_, kSurenessTable, {},
                            "WHERE s.fit = ?1 AND s.is_gold = 0 AND s.votes = ?2 AND "
                            "(s.confidence, s.lookup, s.id) > (?3, ?4, ?5) "
                            "ORDER BY s.confidence, s.lookup, s.id LIMIT 1"),
      item_by_id_(shadow_, kItemsTable, {"item", "unlisted", "posterior"}, "WHERE s.id = ?1"),
      worker_votes_(shadow_, kWorkersTable, {"votes"}, "WHERE s.fit = ?1 AND s.position = ?2"),
      cells_(shadow_, kConfusionTable, {"position", "probability", "count"},
             "WHERE s.fit = ?1 AND s.position >= ?2 AND s.position < ?3") {}

void StoredLabelling::select(const StoredFit& fit) {
  fit_ = &fit;
  has_begun_ = false;
  candidates_.clear();
  names_.clear();
}

// After a settled item, all with as many votes are settled.
void StoredLabelling::offer(const ShadowRows& row, const StoppingRule& rule) {
  const SurenessKey key = SurenessKey::in(row);
  if (!rule.wants_vote(key.votes, key.confidence)) return;
  candidates_.push_back({sureness(key.votes, key.confidence, classes()), key.votes, key.confidence,
                         OwnedValue(key.lookup), key.id,
                         voters_in(shadow_, row).value_or(std::vector<std::uint32_t>())});
  std::ranges::push_heap(candidates_,
                         [](const auto& left, const auto& right) { return left > right; });
}

bool StoredLabelling::next_item(const StoppingRule& rule, OpenItem& item) {
  if (!std::exchange(has_begun_, true)) {
    ShadowRows& rows = first_with_more_votes_;
    for (std::int64_t votes = -1; rows.seek(fit_->id, votes).step(); runtime_.poll(256)) {
      votes = rows.get("votes").integer();
      offer(rows, rule);
    }
  }
  if (candidates_.empty()) return false;
  runtime_.poll(1024);
  std::ranges::pop_heap(candidates_,
                        [](const auto& left, const auto& right) { return left > right; });
  const Candidate taken = std::move(candidates_.back());
  candidates_.pop_back();
  read_item(taken, item);
  if (next_with_same_votes_
          .seek(fit_->id, taken.votes, taken.confidence, taken.lookup.view(), taken.id)
          .step()) {
    offer(next_with_same_votes_, rule);
  }
  return true;
}

void StoredLabelling::read_item(const Candidate& candidate, OpenItem& item) {
  ShadowRows& row = item_by_id_;
  if (!row.seek(candidate.id).step()) {
    throw shadow_.damage(kSurenessTable, "disagrees with the items table");
  }
  std::vector<ClassEntry> entries;
  if (!decode_posterior(row[2].bytes(), classes(), entries) ||
      entries.empty() != (candidate.votes == 0) ||
      std::ranges::any_of(entries, [](const ClassEntry& entry) { return entry.probability > 2; })) {
    throw shadow_.damage(kItemsTable, concat("holds an unsound posterior for ", describe(row[0])));
  }
  item = {OwnedValue(row[0]), candidate.votes, candidate.confidence, {}, {}};
  const bool lists_all = classes() <= kMostMatrixClasses && !entries.empty();
  item.probabilities.assign(lists_all ? classes() : entries.size(),
                            row[1].is_null() ? 0 : std::max(0.0, row[1].real()));
  for (std::size_t at = 0; at < entries.size(); ++at) {
    item.probabilities[lists_all ? entries[at].label : at] = entries[at].probability;
  }
  for (const std::uint32_t number : candidate.voters) {
    runtime_.poll(64);
    auto name = names_.find(number);
    if (name == names_.end()) name = names_.emplace(number, ids_.at(*fit_, number).name).first;
    item.voters.push_back(name->second.view());
  }
}

bool StoredLabelling::has_item(const Value& key) {
  if (!item_by_key_) {
    item_by_key_.emplace(shadow_, kItemsTable, std::vector<std::string_view>{"item"},
                         "WHERE s.lookup = ?1 AND s.fit = ?2");
  }
  runtime_.poll(128);
  for (item_by_key_->seek(lookup_key(key), fit_->id); item_by_key_->step();) {
    if (key_of((*item_by_key_)[0]) == key) return true;
  }
  return false;
}

WorkerProfile StoredLabelling::record_of(const KnownWorker& worker, std::int64_t votes) {
  WorkerProfile record{worker.name, static_cast<std::uint64_t>(votes), {}};
  if (worker.scanned_votes == 0) return record;
  const std::uint64_t first = first_cell_of(worker.number, classes());
  const std::uint64_t size = first_cell_of(1, classes());
  std::vector<StoredCell> cells;
  for (cells_.seek(fit_->id, first, first + size); cells_.step(); runtime_.poll(32)) {
    const std::uint64_t cell = static_cast<std::uint64_t>(cells_[0].integer()) - first;
    if (cell >= size) throw shadow_.damage(kConfusionTable, "holds a cell out of place");
    cells.push_back({cell, cells_[1].is_null() ? 0 : cells_[1].real(), cells_[2].real()});
  }
  record.confusion = record_of_cells(cells, classes(), worker.scanned_votes);
  return record;
}

std::optional<WorkerProfile> StoredLabelling::find_worker(const Value& key) {
  runtime_.poll(256);
  const auto [worker, clashes] = ids_.find(*fit_, key);
  if (clashes) throw worker_case_error(key);
  if (!worker) return std::nullopt;
  const bool has_votes = worker_votes_.seek(fit_->id, worker->number).step();
  return record_of(*worker, has_votes ? worker_votes_[0].integer() : 0);
}

std::vector<WorkerProfile> StoredLabelling::all_workers() {
  const double cells = classes() <= kMostMatrixClasses ? classes() * classes() : 1;
  runtime_.require_memory(fit_->workers * (sizeof(WorkerProfile) + (sizeof(double) * cells)),
                          "the workers' records");
  std::vector<std::pair<OwnedValue, WorkerProfile>> keyed;
  std::string scratch;
  ShadowRows rows(shadow_, kWorkersTable, {"position", "votes"}, "WHERE s.fit = ?1");
  for (rows.seek(fit_->id); rows.step(); runtime_.poll(256)) {
    const KnownWorker worker = ids_.at(*fit_, static_cast<std::uint32_t>(rows[0].integer()));
    keyed.emplace_back(OwnedValue(name_key_of(worker.name.view(), fit_->worker_case(), scratch)),
                       record_of(worker, rows[1].integer()));
  }
  shadow_.expect_rows(kWorkersTable, keyed.size(), fit_->workers);
  std::ranges::sort(keyed, [](const auto& left, const auto& right) {
    return compare_keys(left.first.view(), right.first.view()) < 0;
  });
  std::vector<WorkerProfile> records;
  records.reserve(keyed.size());
  for (auto& entry : keyed) records.push_back(std::move(entry.second));
  return records;
}

std::vector<double> StoredLabelling::mean_confusion() {
  ShadowRows row(shadow_, kFitStateTable, {"mean_confusion"}, "WHERE s.fit = ?1");
  std::string_view text = row.seek(fit_->id).step() ? row[0].bytes() : "";
  std::vector<double> mean;
  const std::size_t size = classes() <= kMostMatrixClasses ? classes() * classes() : 1;
  if (!take_number_list(text, mean) || (!mean.empty() && mean.size() != size) ||
      !std::ranges::all_of(mean, [](double cell) { return cell >= 0 && cell < 2; })) {
    throw shadow_.damage(kFitStateTable, "holds an unsound mean confusion");
  }
  return mean;
}

}  // namespace crowd
