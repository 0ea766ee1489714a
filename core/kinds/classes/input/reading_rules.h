#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "core/base/options.h"
#include "core/base/value_list.h"
#include "core/ingest/key.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

enum class Repeats : std::uint8_t { most_frequent, all, latest, error };

constexpr std::size_t kMostClasses = 65535;

// How rows become votes.
struct ReadingRules {
  ValueList classes = {};  // Declared, in order; empty for those seen.
  ValueList missing = {};
  ValueList reference = {};
  ValueList skip_items = {};
  ValueList skip_workers = {};
  bool reference_must_vote = true;  // False if the names come from a pretrained model.
  CaseRule label_case = CaseRule::refuse;
  CaseRule worker_case = CaseRule::refuse;
  Repeats repeats = Repeats::most_frequent;
  std::string probability = {};  // The column of stated probabilities; empty for none.
  bool pin_gold = true;
  GoldSample gold_sample = GoldSample::unknown;
  std::uint64_t most_votes = std::numeric_limits<std::int32_t>::max();

  // What the source's layout adds.
  bool is_anonymous = false;  // No vote is meant to have a worker.
  bool holds_counts = false;
  bool has_worker_columns = false;
  // A SELECT of item, worker and label, for cures. Empty in an aggregate, which shows no warnings.
  std::string votes_sql = {};

  // From the options skip_items, skip_workers, classes, missing, case, worker_case, repeats,
  // probability, gold_use, gold_sample and reference.
  static ReadingRules from(const Options& options);
};

}  // namespace crowd
