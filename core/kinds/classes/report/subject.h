#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/quality/agreement.h"
#include "core/kinds/classes/quality/evaluation.h"
#include "core/kinds/classes/result.h"
#include "core/report/captions.h"

namespace crowd {

// One fit, and the words for its ids.
struct ReportSubject {
  struct Warning {
    std::string_view name;
    std::string advice;
  };

  ReportSubject(const Group& fitted, const Options& options, const Captions& people,
                const Captions& texts, Runtime& runtime);

  // Fills held_out. It takes further fits, so it is only for a group that gets a part of its own.
  void predict_gold(const Options& options, Runtime& runtime);

  // False if no vote says who gave it, as in a table of counts.
  bool has_workers() const { return !anonymous || votes.workers() > 1; }
  Html worker_name(WorkerId worker, std::size_t characters = kLongestName) const;
  Html item_name(ItemId item) const;
  Html item_caption(ItemId item) const;
  std::string class_name(ClassId label) const { return display(group.data.classes[label]); }

  const Group& group;
  const Votes& votes;
  const Fit& fit;
  const Captions& names;
  const Captions& items;
  std::string_view method;
  std::optional<WorkerId> anonymous;  // Stands for the votes without a worker.
  std::size_t unanswered_items;
  AgreementRequest agreement;
  InputProblems problems;
  std::vector<Warning> warnings;
  std::vector<Prediction> held_out;  // Of the gold, if there is any.
};

}  // namespace crowd
