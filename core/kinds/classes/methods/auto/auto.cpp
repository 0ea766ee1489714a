// The default method, in four steps. docs/auto.md has the reasons and the measurements.
//
// 1. Workers who copy one another become one, and those who always give one label are set aside.
// 2. Without the gold, confusion matrices with three subtypes to a class and a weighted vote are
//    fitted together, each to a geometric mean of both. The plain vote's class shares are the
//    prior, as far as the classes are plainly unequal. Where matrices would be too large, each
//    worker gets one skill instead, and one-class rules count by how seldom they fire.
// 3. The more the workers err on the same items, the less each further vote counts, and the more of
//    the answer is left to the plain vote.
// 4. Gold other than corrections joins a second fit, and a random sample also trains a regression
//    on that fit and the votes. The result replaces the first as far as the gold proves it better.
//
// The subtypes are from Li, Rubinstein and Cohn, Exploiting Worker Correlation for Label
// Aggregation in Crowdsourcing, 2019, and the pairing of matrices with weights from Tian and Zhu,
// Max-Margin Majority Voting for Learning from Crowds, 2015. The procedure is this project's own.

#include <array>

#include "core/kinds/classes/methods/auto/procedure.h"

namespace crowd::auto_method {
namespace {

constexpr std::array kOptions = {
    max_iter_option("200"),
    tol_option("1e-3", "Stop when a round moves less probability than this per item"),
};

Fit fit(const Problem& problem, Context& context) { return fit_auto(problem, {}, context); }

Posterior predict(const Votes& votes, const Parameters& parameters, const Options& /*options*/,
                  Context& context) {
  return predict_auto(votes, parameters, context);
}

}  // namespace

extern constinit const Estimator estimator{
    .name = "auto",
    .description =
        "The default: confusion matrices and a weighted vote, with calibrated confidence",
    .citation = "This project, after Li, Rubinstein and Cohn 2019 and Tian and Zhu 2015",
    .options = kOptions,
    .capabilities = {.takes_history = true},
    .incremental = &kMoreRounds,
    .fit = fit,
    .memory = auto_bytes,
    .predict = predict,
    .evidence = auto_evidence,
};

}  // namespace crowd::auto_method
