#include "extension/store/stored_parameters.h"

#include <algorithm>
#include <cmath>
#include <utility>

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

struct NamedBlock {
  std::string name;
  const Block* block;
};

// Reads runs of rows by their position, each checked against its own hash.
class ParameterRuns {
 public:
  struct Numbers {
    std::string block;
    bool is_shared;
    std::vector<double> numbers;
  };

  ParameterRuns(const Shadow& shadow, const StoredFit& fit, Runtime& runtime)
      : shadow_(shadow),
        fit_(fit.id),
        runtime_(runtime),
        rows_(shadow, kParametersTable, {"block", "scope", "numbers"},
              "WHERE s.fit = ?1 AND s.position >= ?2 AND s.position < ?3 ORDER BY s.position") {}

  // Without the counts of changes.
  std::vector<Numbers> read(std::uint64_t first, std::uint32_t count, std::int64_t hash) {
    std::vector<Numbers> run;
    Digest digest;
    bool readable = true;
    for (rows_.seek(fit_, first, first + count); rows_.step(); runtime_.poll(1024)) {
      std::string_view text = rows_[2].bytes();
      add_row(digest, rows_[0].bytes(), rows_[1].bytes(), text);
      if (rows_[0].bytes().starts_with(kChangesPrefix)) continue;
      run.push_back({std::string(rows_[0].bytes()), rows_[1].bytes() == kShared, {}});
      readable = readable && take_number_list(text, run.back().numbers) && text.empty();
    }
    if (!readable || static_cast<std::int64_t>(digest.low) != hash) throw changed();
    return run;
  }

  Error changed() const {
    return shadow_.damage(kParametersTable, "has been changed since it was written");
  }

 private:
  const Shadow& shadow_;
  std::int64_t fit_;
  Runtime& runtime_;
  ShadowRows rows_;
};

}  // namespace

WrittenParameters write_parameters(FitRowWriter& writer, const Parameters& own,
                                   const Parameters& changes, const NumberedWorkers& workers,
                                   Runtime& runtime) {
  Digest whole;
  Digest run;
  std::string text;
  std::int64_t position = 0;
  const auto write = [&](std::string_view name, std::string_view scope, const Value& worker,
                         std::span<const double> numbers) {
    text.clear();
    append_number_list(text, numbers);
    add_row(whole, name, scope, text);
    add_row(run, name, scope, text);
    writer.at(position++) << name << scope << worker << text;
    runtime.poll(100 * (numbers.size() + 10));
  };
  const auto end_run = [&] { return static_cast<std::int64_t>(std::exchange(run, {}).low); };

  std::vector<NamedBlock> per_worker;
  for (const Parameters* parameters : {&own, &changes}) {
    const Parameters of_nobody = parameters->for_workers({});  // It has every row for the unseen.
    for (const auto& [short_name, block] : parameters->blocks()) {
      std::string name = concat(parameters == &own ? "" : kChangesPrefix, short_name);
      const Block& common = of_nobody.blocks().at(short_name);
      write(name, block.per_worker ? kUnseen : kShared, {},
            block.per_worker ? common.unseen : common.values);
      if (block.per_worker) per_worker.push_back({std::move(name), &block});
    }
  }
  WrittenParameters written{.shared_hash = end_run(),
                            .worker_hashes = std::vector<std::int64_t>(workers.names.size()),
                            .shared_rows = static_cast<std::uint32_t>(position),
                            .worker_rows = static_cast<std::uint32_t>(per_worker.size())};
  for (const WorkerId worker : workers.in_stored_order()) {
    position = written.shared_rows + (std::int64_t{workers.numbers[worker]} * written.worker_rows);
    for (const auto& [name, block] : per_worker) {
      write(name, kWorker, workers.names[worker], block->row(worker));
    }
    written.worker_hashes[worker] = end_run();
  }
  written.hash = static_cast<std::int64_t>(whole.low);
  return written;
}

Parameters read_parameters_of(const Shadow& shadow, const StoredFit& fit,
                              std::span<const std::optional<KnownWorker>> workers,
                              Runtime& runtime) {
  const FitState& state = fit.state;
  ParameterRuns runs(shadow, fit, runtime);
  Parameters::Blocks blocks;
  for (auto& [name, is_shared, numbers] : runs.read(0, state.shared_rows, state.shared_hash)) {
    Block block{!is_shared, numbers.size(), {}, {}};
    (is_shared ? block.values : block.unseen) = std::move(numbers);
    blocks[name] = std::move(block);
  }
  for (const std::optional<KnownWorker>& worker : workers) {
    const auto append = [](Block& block, const std::vector<double>& row) {
      block.values.insert(block.values.end(), row.begin(), row.end());
    };
    if (!worker || worker->scanned_votes == 0) {
      for (auto& entry : blocks) append(entry.second, entry.second.unseen);
      continue;
    }
    const std::uint64_t first =
        state.shared_rows + (std::uint64_t{worker->number} * state.worker_rows);
    for (const auto& row : runs.read(first, state.worker_rows, worker->parameters_hash)) {
      append(blocks[row.block], row.numbers);
    }
  }
  Parameters parameters;
  for (auto& [name, block] : blocks) {
    if (!has_shape(block, workers.size()) || !is_moderate(block)) throw runs.changed();
    parameters.set(name, std::move(block));
  }
  return parameters;
}

Estimator as_stored(const StoredFit& fit) {
  return {.name = fit.options->text("method"),
          .description = {},
          .citation = {},
          .version = static_cast<int>(fit.method_version)};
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
