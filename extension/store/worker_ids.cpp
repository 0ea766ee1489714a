#include "extension/store/worker_ids.h"

#include <algorithm>
#include <numeric>

#include "core/kinds/classes/input/alignment.h"

namespace crowd {
namespace {

KnownWorker worker_in(const ShadowRows& row) {
  return {static_cast<std::uint32_t>(row.get("position").integer()), OwnedValue(row.get("worker")),
          static_cast<std::uint32_t>(row.get("scanned_votes").integer()),
          row.get("parameters_hash").integer()};
}

// It leaves room for all the workers that a fit can have.
std::uint32_t number_after(const Shadow& shadow, std::int64_t last) {
  if (static_cast<double>(last) >= kLargestCount) {
    throw shadow.damage(kWorkerIdsTable, "holds too large a position");
  }
  return static_cast<std::uint32_t>(last + 1);
}

}  // namespace

NumberedWorkers::NumberedWorkers(const ValueList& workers, std::vector<std::uint32_t> kept)
    : names(workers), numbers(std::move(kept)) {
  if (!numbers.empty()) return;
  numbers.resize(names.size());
  std::iota(numbers.begin(), numbers.end(), 0U);
}

std::vector<WorkerId> NumberedWorkers::in_stored_order() const {
  std::vector<WorkerId> order(numbers.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&](WorkerId worker) { return numbers[worker]; });
  return order;
}

std::vector<std::uint32_t> keep_worker_numbers(const Shadow& shadow, const StoredFit& fit,
                                               const ValueList& workers, Runtime& runtime) {
  NameIndex today(fit.worker_case() == CaseRule::fold ? CaseRule::fold : CaseRule::keep, "", "");
  for (std::size_t at = 0; at < workers.size(); ++at) {
    runtime.poll(16);
    today.add(workers[at]);
  }
  std::vector<std::uint32_t> numbers(workers.size(), Interner::kAbsent);
  std::uint32_t unused = 0;
  ShadowRows rows(shadow, kWorkerIdsTable, {"position", "worker"}, "WHERE s.fit = ?1");
  for (rows.seek(fit.id); rows.step(); runtime.poll(64)) {
    unused = std::max(unused, number_after(shadow, rows[0].integer()));
    const WorkerId worker = today.find(rows[1]);
    if (worker != Interner::kAbsent)
      numbers[worker] = static_cast<std::uint32_t>(rows[0].integer());
  }
  for (std::uint32_t& number : numbers) {
    if (number == Interner::kAbsent) number = unused++;
  }
  return numbers;
}

OwnedValue worker_lookup(const Value& worker) {
  std::string scratch;
  const Value key = name_key_of(worker, CaseRule::fold, scratch);
  return OwnedValue(key.is_null() ? Value("") : key);
}

WorkerIds::WorkerIds(const Shadow& shadow)
    : shadow_(shadow),
      // For a column that the index lacks, SQLite would walk all of the fit's rows instead.
      by_name_(shadow, kWorkerIdsTable, {"position"}, "WHERE s.fit = ?1 AND s.lookup = ?2") {}

WorkerIds::Match WorkerIds::find(const StoredFit& fit, const Value& name) {
  const CaseRule rule = fit.worker_case();
  std::string scratch;
  const OwnedValue key(name_key_of(name, rule, scratch));
  Match match;
  for (by_name_.seek(fit.id, worker_lookup(name).view()); by_name_.step();) {
    KnownWorker known = at(fit, static_cast<std::uint32_t>(by_name_[0].integer()));
    if (name_key_of(known.name.view(), rule, scratch) == key.view()) {
      match.worker = std::move(known);
    } else {
      match.clashes = rule == CaseRule::refuse;
    }
  }
  match.clashes = match.clashes && !match.worker;
  return match;
}

KnownWorker WorkerIds::at(const StoredFit& fit, std::uint32_t number) {
  if (!by_number_) {
    by_number_.emplace(shadow_, kWorkerIdsTable, std::vector<std::string_view>(),
                       "WHERE s.fit = ?1 AND s.position = ?2");
  }
  if (!by_number_->seek(fit.id, number).step()) {
    throw shadow_.damage(kWorkerIdsTable, concat("lacks the worker at position ", number));
  }
  return worker_in(*by_number_);
}

std::uint32_t WorkerIds::next_number(const StoredFit& fit) const {
  ShadowRows last(shadow_, kWorkerIdsTable, {"position"},
                  "WHERE s.fit = ?1 ORDER BY s.position DESC LIMIT 1");
  return last.seek(fit.id).step() ? number_after(shadow_, last[0].integer()) : 0;
}

}  // namespace crowd
