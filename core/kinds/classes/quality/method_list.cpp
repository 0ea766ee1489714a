#include "core/kinds/classes/quality/method_list.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/classes/registry.h"

namespace crowd {
namespace {

constexpr std::array<std::string_view, 5> kOneOfEachFamily = {"auto", "dawid_skene", "one_coin",
                                                              "ebcc", "m3v"};

Options checked(const Estimator& estimator, const Options& options) {
  return options.resolve(option_specs(estimator), concat("method ", estimator.name));
}

// The options of every method, less those that are only the defaults of the method in force.
Options set_for_all(const Candidate& in_force) {
  const Options defaults = checked(find_estimator(in_force.method), {});
  Options shared = in_force.options.only(shared_method_options());
  for (const auto& [name, entry] : defaults.entries()) {
    if (shared.text(name) == defaults.text(name)) shared.erase(name);
  }
  return shared;
}

// With many classes, a confusion matrix for each worker is mostly empty and slow to fit, and ebcc
// has ten of them. Small fits run anyway.
bool suits(std::string_view method, const Shape& shape) {
  const double cells = shape.workers * shape.classes * shape.classes;
  const bool mostly_empty = shape.classes > 20 && cells > 10 * shape.votes;
  if (method == "dawid_skene") return !mostly_empty || cells <= 1e7;
  if (method != "ebcc") return true;
  if (shape.classes > 50 && shape.votes * shape.classes > 1e5) return false;
  return !mostly_empty || cells <= 1e6;
}

}  // namespace

Candidate method_in_force(const Options& options) {
  const Estimator& estimator = find_estimator(options.text("method"));
  return {std::string(estimator.name), estimator.name, options.only(option_specs(estimator))};
}

std::vector<Candidate> method_list(const Options& options, const Shape& shape) {
  const Candidate in_force = method_in_force(options);
  const Options shared = set_for_all(in_force);
  std::vector<Candidate> candidates;
  const auto enter = [&](std::string_view text) {
    Options own = Options::parse(text);
    if (!own.has("method")) {
      throw Error(concat(quote(text), " in methods names no method; write it as in ",
                         "methods=[ebcc, 'method=dawid_skene, smoothing=1']"));
    }
    const Estimator& estimator = find_estimator(own.text("method"));
    const std::string title(own.erase("method").entries().empty() ? estimator.name : text);
    if (std::ranges::find(candidates, title, &Candidate::title) != candidates.end()) return;
    Options given = estimator.name == in_force.method ? in_force.options : shared;
    candidates.push_back({title, estimator.name, checked(estimator, given.merge(own))});
  };

  if (in_force.method != "auto") enter(in_force.method);
  for (const std::string_view method : kOneOfEachFamily) {
    if (options.has("methods")) break;
    enter(method);
    if (method == in_force.method || suits(method, shape)) continue;
    candidates.back().why_left_out =
        concat("left out, since ", static_cast<std::uint64_t>(shape.classes), " classes are too ",
               "many for it to be quick; pass methods=[", method, "] to run it");
  }
  for (const std::string& entry : options.list("methods")) {
    if (ascii_lower(entry) != "all") {
      enter(entry);
      continue;
    }
    for (const Estimator* estimator : all_estimators()) enter(estimator->name);
  }
  enter("majority");
  return candidates;
}

}  // namespace crowd
