#pragma once

#include "core/kinds/common/answer_kind.h"
#include "core/kinds/text/estimator.h"

// How good the workers, and the results, are.
namespace crowd::text {

struct Assessment {
  std::vector<WorkerRecord> workers;
  std::vector<Measure> measures;
};

Assessment assess_transcribers(const Transcripts& transcripts, const TextFit& fit, bool pins_gold,
                               Runtime& runtime);

GoldScore score_texts(const Transcripts& transcripts, const TextFit& fit, Runtime& runtime);

}  // namespace crowd::text
