#include "core/kinds/classes/registry.h"

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/kinds/classes/model/fallbacks.h"
#include "core/kinds/classes/model/voting.h"
#include "core/kinds/classes/reference_fit.h"
#include "core/port/memory.h"

namespace crowd {

#define CROWD_ESTIMATOR(name)         \
  namespace name##_method {           \
    extern const Estimator estimator; \
  }
#include "core/kinds/classes/registry.def"
#undef CROWD_ESTIMATOR

namespace {

constexpr std::array kEstimators = {
#define CROWD_ESTIMATOR(name) &name##_method::estimator,
#include "core/kinds/classes/registry.def"
#undef CROWD_ESTIMATOR
};

constexpr std::array kSharedOptions = {
    max_iter_option(""),
    tol_option("", "Stop when a round changes less than this; 0 runs exactly max_iter rounds"),
    kSeedOption,
};

Options resolve(const Estimator& estimator, const Options& options) {
  return options.resolve(option_specs(estimator), concat("method ", estimator.name));
}

// Why the method cannot fit these votes, if it cannot.
std::optional<std::string> unmet_need(const Estimator& estimator, const Votes& votes) {
  const Capabilities& needs = estimator.capabilities;
  if (needs.needs_gold && !votes.has_gold()) {
    return "needs known answers; pass gold=TABLE or gold_column=COLUMN, with gold_use=pin";
  }
  if (needs.needs_two_classes && votes.classes() > 2) {
    return concat("needs exactly two classes, and there are ", votes.classes(),
                  "; keep two with classes=[a, b], or use another method");
  }
  if (needs.needs_ordered_classes && !votes.ordered()) {
    return "needs ordered classes, and these are text; list them in order, as in "
           "classes=[low, mid, high]";
  }
  return std::nullopt;
}

double bytes_needed(const Estimator& estimator, const Votes& votes) {
  return (estimator.memory != nullptr ? estimator.memory : fallback_memory)(shape_of(votes));
}

void require_memory(const Estimator& estimator, const Votes& votes, double limit) {
  limit = std::min(limit, kAddressableBytes);
  const double needed = bytes_needed(estimator, votes);
  if (needed <= limit) return;
  std::vector<std::string_view> lighter;
  for (const Estimator* other : kEstimators) {
    if (bytes_needed(*other, votes) <= limit && !unmet_need(*other, votes)) {
      lighter.push_back(other->name);
    }
  }
  throw Error(concat("method ", estimator.name, " needs about ", format_bytes(needed), " for ",
                     counted(votes.items(), "item"), ", ", counted(votes.workers(), "worker"),
                     " and ", counted(votes.classes(), "class"), ", ", over_memory_limit(limit),
                     lighter.empty() ? "" : ", or use a method that fits: " + join(lighter)),
              ErrorCode::over_limit);
}

void check_takes(const Estimator& estimator, bool Capabilities::* takes, std::string_view option) {
  if (estimator.capabilities.*takes) return;
  std::vector<std::string_view> able;
  for (const Estimator* other : kEstimators) {
    if (other->capabilities.*takes) able.push_back(other->name);
  }
  throw Error(
      concat("method ", estimator.name, " cannot use ", option, "; these can: ", join(able)));
}

bool is_trivial(const Votes& votes) { return votes.items() == 0 || votes.classes() < 2; }

// Parameters from a file can hold any numbers, and an item with NaN chances would have no label.
void require_finite(const Posterior& posterior, Runtime& runtime) {
  for (ItemId item = 0; item < posterior.items(); ++item) {
    runtime.poll(1);
    const auto is_chance = [](double value) { return value >= 0 && value < 2; };
    if (is_chance(posterior.unlisted(item)) &&
        std::ranges::all_of(posterior.row(item), is_chance)) {
      continue;
    }
    throw Error("the stored parameters give no probabilities; 'refresh' the model that holds them");
  }
}

Fit fit(const Estimator& estimator, Problem problem, Context& context) {
  if (!estimator.capabilities.takes_probability) problem.votes.set_statements(nullptr);
  const Votes& votes = problem.votes;
  if (votes.reference() != nullptr) {
    if (!is_trivial(votes)) require_memory(estimator, votes, context.max_memory());
    return fit_with_reference(estimator, std::move(problem), context);
  }
  problem.options = resolve(estimator, problem.options);
  if (!problem.history.empty()) check_takes_history(estimator);
  check_feasible(estimator, votes, context.max_memory());
  Fit result;
  if (is_trivial(votes)) {
    result.posterior = vote_shares(votes, Posterior::compact(votes), context);
    return result;
  }
  // A trivial fit leaves no parameters to start from.
  if (problem.warm_start != nullptr && problem.warm_start->parameters.blocks().empty()) {
    problem.warm_start = nullptr;
  }
  result = estimator.fit(problem, context);
  if (problem.warm_start != nullptr) require_finite(result.posterior, context);
  result.posterior.pin_gold(votes);
  return result;
}

Posterior predict(const Estimator& estimator, const Votes& votes, const Parameters& parameters,
                  const Options& options, Context& context) {
  if (votes.reference() != nullptr) {
    if (!is_trivial(votes)) require_memory(estimator, votes, context.max_memory());
    const VotePart others = without_reference(votes, context);
    const Posterior part = context.predict(estimator.name, others.votes, parameters, options);
    return extend_to_reference(votes, others, part, context);
  }
  if (is_trivial(votes)) return vote_shares(votes, Posterior::compact(votes), context);
  if (parameters.blocks().empty())
    return fit(majority_method::estimator, {votes}, context).posterior;
  require_memory(estimator, votes, context.max_memory());
  const auto label = estimator.predict != nullptr ? estimator.predict : fallback_predict;
  Posterior posterior = label(votes, parameters, resolve(estimator, options), context);
  require_finite(posterior, context);
  posterior.pin_gold(votes);
  return posterior;
}

}  // namespace

std::span<const Estimator* const> all_estimators() { return kEstimators; }

const Estimator& find_estimator(std::string_view method) {
  const auto found = std::ranges::find(kEstimators, ascii_lower(method), &Estimator::name);
  if (found != kEstimators.end()) return **found;
  std::vector<std::string_view> names(kEstimators.size());
  std::ranges::transform(kEstimators, names.begin(), &Estimator::name);
  throw Error(concat("unknown method ", quote(method), "; the methods are ", join(names)));
}

std::span<const OptionSpec> shared_method_options() { return kSharedOptions; }

std::vector<OptionSpec> option_specs(const Estimator& estimator) {
  std::vector<OptionSpec> specs(estimator.options.begin(), estimator.options.end());
  specs.insert(specs.end(), kSharedOptions.begin(), kSharedOptions.end());
  return specs;
}

void check_feasible(const Estimator& estimator, const Votes& votes, double max_memory) {
  if (const auto need = unmet_need(estimator, votes); need && votes.items() > 0) {
    throw Error(concat("method ", estimator.name, ' ', *need));
  }
  if (!is_trivial(votes)) require_memory(estimator, votes, max_memory);
}

void check_takes_history(const Estimator& estimator) {
  check_takes(estimator, &Capabilities::takes_history, "history");
}

void check_takes_probability(const Estimator& estimator) {
  check_takes(estimator, &Capabilities::takes_probability, "probability");
}

Context make_context(Host host) { return {{find_estimator, fit, predict}, std::move(host)}; }

void vote_evidence(const Estimator& estimator, const Votes& votes, const Fit& fit,
                   const Contest& contest, std::span<double> out) {
  const Estimator& used = fit.parameters.blocks().empty() ? majority_method::estimator : estimator;
  (used.evidence != nullptr ? used.evidence : fallback_evidence)(votes, fit, contest, out);
}

}  // namespace crowd
