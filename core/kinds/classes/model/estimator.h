#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/base/options.h"
#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/model/votes.h"

namespace crowd {

// An earlier fit by the same method, on the same classes, carried over to today's ids.
struct WarmStart {
  Parameters parameters;
  // Per item: its earlier label if its votes and its pin have not changed since, else kNoClass.
  std::vector<ClassId> settled;
};

// One request for a fit. An estimator gets at least one item and two classes, and options that are
// checked and complete: its own, and `seed`.
struct Problem {
  Votes votes;
  Options options = {};
  const WarmStart* warm_start = nullptr;  // An estimator may ignore it.
  // The workers' earlier counts, shaped like the confusion block; empty if there are none.
  std::span<const double> history = {};
};

class Context;

// A fit's size, in doubles so that products cannot overflow.
struct Shape {
  double items;
  double workers;
  double classes;
  double votes;

  double posterior_bytes() const { return 8 * items * classes; }
  double confusion_bytes() const { return 8 * workers * classes * classes; }
};

inline Shape shape_of(const Votes& votes) {
  return {static_cast<double>(votes.items()), static_cast<double>(votes.workers()),
          static_cast<double>(votes.classes()), static_cast<double>(votes.size())};
}

// How a method goes on from a WarmStart when a stored model is updated.
struct Incremental {
  // After only a few votes have changed, the stored parameters may label them without a fit.
  bool can_skip_fit = true;
  // It learns once from each item that is not settled, and runs no rounds on the others.
  bool streams = false;
};

inline constexpr Incremental kMoreRounds;
inline constexpr Incremental kStreaming{.streams = true};
// Fits again, and takes only the options that the earlier fit chose.
inline constexpr Incremental kSameOptions{.can_skip_fit = false};

struct Capabilities {
  bool needs_two_classes = false;
  bool needs_gold = false;
  bool needs_ordered_classes = false;
  bool takes_history = false;
  bool takes_probability = false;  // It reads Votes::statements.
  // The share of its own items that `predict` may label otherwise than the fit did: above 0 only
  // for samplers and for methods with item parameters.
  double relabel_tolerance = 0;
};

// Which two classes of an item a vote is weighed between.
struct Contest {
  ItemId item;
  ClassId chosen;
  ClassId rival;
};

// A method, as the registry sees it. Everything after `fit` is optional and has a fallback.
struct Estimator {
  std::string_view name;
  std::string_view description;
  std::string_view citation;
  std::span<const OptionSpec> options = {};
  Capabilities capabilities = {};
  const Incremental* incremental = nullptr;  // Without it, every update is a fresh fit.

  // Learns from the pins in votes.gold(); the registry pins the returned posterior.
  Fit (*fit)(const Problem&, Context&) = nullptr;

  // Peak bytes of `fit`. Fallback: two dense posteriors and four sets of confusion matrices.
  double (*memory)(const Shape&) = nullptr;

  // Labels votes with the parameters of an earlier fit. Fallback: Bayes' rule with the confusion
  // and class prior blocks; else the softmax of votes weighted by the weight block; else vote
  // shares.
  Posterior (*predict)(const Votes&, const Parameters&, const Options&, Context&) = nullptr;

  // Writes what each vote on the item adds to the score of `chosen` over `rival`. Fallback: the
  // same three cases. It is called once per item, so it must not cost more than the item's votes.
  void (*evidence)(const Votes&, const Fit&, const Contest&, std::span<double> out) = nullptr;

  // Raised when stored parameters change their meaning.
  int version = 1;
};

// How estimators reach one another without including one another.
struct Catalogue {
  const Estimator& (*find)(std::string_view method);
  Fit (*fit)(const Estimator&, Problem, Context&);
  Posterior (*predict)(const Estimator&, const Votes&, const Parameters&, const Options&, Context&);
};

class Context : public Runtime {
 public:
  Context(const Catalogue& catalogue, Host host)
      : Runtime(std::move(host)), catalogue_(catalogue) {}

  // Both check the options against the method's own and add its defaults.
  Fit fit(std::string_view method, Problem problem) {
    return catalogue_.fit(catalogue_.find(method), std::move(problem), *this);
  }
  Posterior predict(std::string_view method, const Votes& votes, const Parameters& parameters,
                    const Options& options = {}) {
    return catalogue_.predict(catalogue_.find(method), votes, parameters, options, *this);
  }

 private:
  Catalogue catalogue_;
};

}  // namespace crowd
