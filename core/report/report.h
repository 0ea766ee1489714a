#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/fit.h"
#include "core/quality/agreement.h"
#include "core/quality/evaluation.h"
#include "core/report/html.h"

namespace crowd {

struct ReportedProblem {
  std::string name;
  bool is_error;
  std::size_t count;
  std::string example;
  std::string advice;
};

// One fit, and the words for its ids.
struct ReportSubject {
  using Names = std::function<std::string(std::uint32_t)>;

  std::string title;
  std::string method;
  const Votes& votes;
  const Fit& fit;
  Names item_name;
  Names worker_name;
  Names class_name;
  std::optional<WorkerId> anonymous = {};  // Stands for the votes without a worker.
  std::size_t unanswered_items = 0;
  std::vector<std::string> notes = {};
  std::vector<ReportedProblem> problems = {};
  std::vector<Prediction> held_out = {};  // Of the gold, if there is any.
  AgreementRequest agreement = {};
};

// A self-contained HTML page. Every list on it is cut short, so its size does not follow the input.
class Report {
 public:
  void add(const ReportSubject& subject, Runtime& runtime);
  // Whether one more fit still keeps the page under 2 MB.
  bool has_room() const;
  // `left_out` counts the fits for which there was no room.
  std::string page(std::string_view title, std::string_view version, std::size_t left_out) const;

 private:
  Html articles_;
};

}  // namespace crowd
