#include "core/kinds/classes/input/reading_rules.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ingest/interner.h"
#include "core/ingest/skipped_names.h"

namespace crowd {
namespace {

void check_declared_classes(const ReadingRules& rules) {
  Interner seen;
  std::string scratch;
  for (std::size_t at = 0; at < rules.classes.size(); ++at) {
    const Value key = name_key_of(rules.classes[at], rules.label_case, scratch);
    if (key.is_null()) throw Error("option classes holds a blank class; remove it");
    if (seen.intern(key) != at) {
      throw Error(concat("option classes lists ", describe(rules.classes[at]), " twice; keep one"));
    }
  }
  for (std::size_t at = 0; at < rules.missing.size(); ++at) {
    if (seen.find(name_key_of(rules.missing[at], rules.label_case, scratch)) != Interner::kAbsent) {
      throw Error(concat(describe(rules.missing[at]),
                         " is in both classes and missing; take it out of one of them"));
    }
  }
}

}  // namespace

ReadingRules ReadingRules::from(const Options& options) {
  ReadingRules rules;
  rules.classes = listed_values(options, "classes");
  rules.missing = listed_values(options, "missing");
  rules.skip_items = listed_values(options, "skip_items");
  rules.skip_workers = listed_values(options, "skip_workers");
  for (const std::string& worker : options.list("reference")) {
    if (is_blank(worker)) throw Error("option reference holds a blank name; remove it");
    rules.reference.push_back(worker);
  }
  rules.label_case = case_rule_named(options.text("case"));
  rules.worker_case = case_rule_named(options.text("worker_case"));
  const std::string_view repeats = options.text("repeats");
  if (repeats == "all") rules.repeats = Repeats::all;
  if (repeats == "latest") rules.repeats = Repeats::latest;
  if (repeats == "error") rules.repeats = Repeats::error;
  rules.probability = options.text("probability");
  rules.pin_gold = options.text("gold_use") != "score";
  if (options.text("gold_sample") == "random") rules.gold_sample = GoldSample::random;
  if (options.text("gold_sample") == "picked") rules.gold_sample = GoldSample::picked;
  if (options.has("classes") && rules.classes.empty()) {
    throw Error("option classes is an empty list; name the classes or leave the option out");
  }
  if (options.has("reference") && rules.reference.empty()) {
    throw Error("option reference is an empty list; name the workers or leave the option out");
  }
  check_declared_classes(rules);
  return rules;
}

}  // namespace crowd
