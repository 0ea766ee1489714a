#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/tags/estimates.h"

// How good the workers, and the results, are.
namespace crowd::tags {

struct Assessment {
  std::vector<WorkerRecord> workers;
  std::vector<Measure> measures;
};

Assessment assess_taggers(const TagFit& fit, Runtime& runtime);

GoldScore score_tags(const TagFit& fit, Runtime& runtime);

// Passonneau 2006: 1 less the Jaccard index, which counts 2/3 if one set holds the other, and 1/3
// if they only overlap.
double masi_distance(std::span<const TagId> one, std::span<const TagId> other);

}  // namespace crowd::tags
