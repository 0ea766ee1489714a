#include "extension/store/stored_parameters.h"

#include <algorithm>
#include <cmath>

#include "core/base/digest.h"
#include "core/engine/runtime.h"
#include "extension/store/number_list.h"

namespace crowd {
namespace {

constexpr std::string_view kShared = "shared";
constexpr std::string_view kWorker = "worker";
constexpr std::string_view kUnseen = "unseen";
// Before the names of the blocks that are not the method's.
constexpr std::string_view kChangesPrefix = "changes.";

// The estimators trust the numbers, so a hash guards them. Workers are no part of it, since a dump
// may move a REAL by its last bit.
void add_row(Digest& digest, std::string_view block, std::string_view scope,
             std::string_view numbers) {
  digest.add_bytes(block).add_bytes(scope).add_bytes(numbers);
}

// No fit comes near this, and sums and products of larger numbers could overflow.
bool is_moderate(const Block& block) {
  const auto moderate = [](double number) { return std::abs(number) <= 1e30; };
  return std::ranges::all_of(block.values, moderate) && std::ranges::all_of(block.unseen, moderate);
}

bool has_shape(const Block& block, std::size_t workers) {
  return block.values.size() == block.width * (block.per_worker ? workers : 1) &&
         (block.unseen.empty() || block.unseen.size() == block.width);
}

}  // namespace

std::int64_t write_parameters(ShadowWriter& writer, std::int64_t fit, const Group& group,
                              const Parameters& changes, Runtime& runtime) {
  Digest digest;
  std::string text;
  std::int64_t position = 0;
  const auto write = [&](std::string_view name, std::string_view scope, const Value& worker,
                         std::span<const double> numbers) {
    text.clear();
    append_number_list(text, numbers);
    add_row(digest, name, scope, text);
    writer << fit << position++ << name << scope << worker << text;
    runtime.poll(100 * (numbers.size() + 10));
  };
  const auto write_block = [&](std::string_view name, const Block& block) {
    if (!block.per_worker) {
      write(name, kShared, {}, block.values);
      return;
    }
    for (WorkerId worker = 0; worker < group.data.workers.size(); ++worker) {
      write(name, kWorker, group.data.workers[worker], block.row(worker));
    }
    if (!block.unseen.empty()) write(name, kUnseen, {}, block.unseen);
  };
  for (const auto& [name, block] : group.fit->parameters.blocks()) write_block(name, block);
  for (const auto& [name, block] : changes.blocks())
    write_block(concat(kChangesPrefix, name), block);
  return static_cast<std::int64_t>(digest.low);
}

bool has_current_parameters(const StoredFit& fit, const Estimator& estimator) {
  return fit.options->text("method") == estimator.name && fit.method_version == estimator.version;
}

StoredParameters::StoredParameters(const StoredModel& model, const StoredFit& fit,
                                   const Estimator& estimator, CaseRule worker_case,
                                   Runtime& runtime)
    : workers_(worker_case, "worker_case", model.shadow().title()) {
  const Shadow& shadow = model.shadow();
  if (!has_current_parameters(fit, estimator)) {
    throw Error(concat(shadow.title(), " holds version ", fit.method_version,
                       " of the parameters of ", fit.options->text("method"), ", and this release ",
                       "uses version ", estimator.version, " of ", estimator.name,
                       "; 'refresh' the model"));
  }
  ShadowRows rows(shadow, kParametersTable, {"block", "scope", "worker", "numbers"},
                  "WHERE s.fit = ?1 ORDER BY s.position");
  Parameters::Blocks blocks;
  std::map<std::string, std::size_t, std::less<>> rows_of;
  ValueList workers;
  Digest digest;
  for (rows.seek(fit.id); rows.step(); runtime.poll()) {
    const std::string name(rows[0].bytes());
    const std::string_view scope = rows[1].bytes();
    std::string_view text = rows[3].bytes();
    add_row(digest, name, scope, text);
    Block& block = blocks[name];
    std::vector<double>& numbers = scope == kUnseen ? block.unseen : block.values;
    if (!take_number_list(text, numbers) || !text.empty()) {
      throw shadow.damage(kParametersTable, concat("holds unreadable numbers for ", quote(name)));
    }
    if (scope == kUnseen) continue;
    block.per_worker = scope == kWorker;
    const std::size_t row = rows_of[name]++;
    if (row == 0) block.width = numbers.size();
    if (block.per_worker && row == workers.size()) workers.push_back(rows[2]);
    if (block.per_worker && (row >= workers.size() || workers[row] != rows[2])) {
      throw shadow.damage(kParametersTable, "lists other workers in one block than in another");
    }
  }
  if (static_cast<std::int64_t>(digest.low) != fit.parameters_hash) {
    throw shadow.damage(kParametersTable, "has been changed since it was written");
  }
  for (auto& [name, block] : blocks) {
    if (!has_shape(block, workers.size())) {
      throw shadow.damage(kParametersTable, concat("holds rows of unlike size for ", quote(name)));
    }
    if (!is_moderate(block)) {
      throw shadow.damage(kParametersTable, concat("holds huge numbers for ", quote(name)));
    }
    if (name.starts_with(kChangesPrefix)) {
      changes_.set(name.substr(kChangesPrefix.size()), std::move(block));
    } else {
      parameters_.set(name, std::move(block));
    }
  }
  for (WorkerId row = 0; row < workers.size(); ++row) {
    runtime.poll(1);
    if (workers_.add(workers[row]) == first_rows_.size()) first_rows_.push_back(row);
  }
}

std::vector<WorkerId> StoredParameters::former_ids(const ValueList& workers,
                                                   Runtime& runtime) const {
  std::vector<WorkerId> ids = find_all(workers_, workers, runtime);
  for (WorkerId& id : ids) id = id == Interner::kAbsent ? kUnseenWorker : first_rows_[id];
  return ids;
}

}  // namespace crowd
