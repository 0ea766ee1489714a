// The default method: Dawid-Skene at its defaults.

#include "core/model/em.h"

namespace crowd {
namespace {

Fit fit(const Problem& problem, Context& context) { return context.fit("dawid_skene", problem); }

}  // namespace

extern constinit const Estimator auto_estimator{
    .name = "auto",
    .description = "The default: dawid_skene",
    .citation = "Dawid and Skene 1979",
    .capabilities = {.takes_history = true},
    .fit = fit,
    .predict = predict_em,
};

}  // namespace crowd
