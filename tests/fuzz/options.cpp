// The input is an options string. It is parsed, written back as JSON, and passed to a fit.

#include "core/base/options.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/request.h"
#include "core/kinds/kinds.h"
#include "tests/fuzz/fuzzing.h"

namespace crowd::test {
namespace {

const Database& database() {
  static const Database db = [] {
    use_linked_extension();
    Database made;
    made.rows(kSmallCrowd);
    return made;
  }();
  return db;
}

// Returns whether the text follows the grammar.
bool check_round_trip(std::string_view text) {
  std::string json;
  try {
    json = Options::parse(text).to_json();
  } catch (const Error&) {
    return false;
  }
  // JSON cannot hold bytes that are not UTF-8, so those need not come back.
  const bool is_ascii = std::ranges::all_of(json, [](char c) { return (c & 0x80) == 0; });
  const std::string again = Options::parse(json).to_json();
  expect(!is_ascii || again == json, "options survive JSON", json);
  return true;
}

void check_fit(std::string_view options) {
  const Database& db = database();
  const Outcome sound = attempt(db, sound_posterior_sql("'labels', ?1"), options);
  expect(sound.code != SQLITE_OK || sound.text == "1\n" || options.find("sparse") != options.npos,
         "probabilities sum to 1", options);
  const Relation& relation = *all_relations()[options.size() % all_relations().size()];
  attempt(db,
          concat("SELECT * FROM ", relation.name, relation.has_source() ? "('labels', ?1)" : "(?1)",
                 " LIMIT 100"),
          options);
}

// A real option with a value at or near its bounds, which mutating bytes would seldom find.
std::string some_pair(std::string_view options, Random& random) {
  const auto pick = [&](const auto& list) { return list[random.below(std::size(list))]; };
  if (options.empty()) return concat("method=", pick(all_estimators())->name);
  std::vector<OptionSpec> specs(general_options().begin(), general_options().end());
  const auto add = [&](const auto& more) { specs.insert(specs.end(), more.begin(), more.end()); };
  add(pick(all_relations())->options);
  for (const Estimator* estimator : all_estimators()) {
    if (options.find(estimator->name) == options.npos) continue;
    for (int weight = 0; weight < 5; ++weight) add(option_specs(*estimator));
  }
  const OptionSpec spec = pick(specs);
  std::vector<std::string> values{"on", "gold", "part", "label", "item", "[0, 1]", "[1]", "1KB"};
  if (spec.max > spec.min) {
    values = {concat(spec.min), concat(spec.max), "1", "3", concat(spec.max * random.uniform())};
  } else if (!spec.choices.empty()) {
    const std::size_t start = spec.choices.rfind('|', random.below(spec.choices.size())) + 1;
    values = {std::string(spec.choices.substr(start, spec.choices.find('|', start) - start))};
  }
  return concat(", ", spec.name, '=', pick(values));
}

}  // namespace
}  // namespace crowd::test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  crowd::Random random(seed);
  if (random.below(2) == 0) return LLVMFuzzerMutate(data, size, room);
  if (random.below(8) == 0) size = 0;
  const std::string pair = crowd::test::some_pair(crowd::test::text_of(data, size), random);
  return size + pair.copy(reinterpret_cast<char*>(data) + size, room - size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = crowd::test::text_of(data, size);
  if (crowd::test::check_round_trip(text)) crowd::test::check_fit(text);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
