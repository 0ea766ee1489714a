#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ingest/input_problem.h"
#include "core/kinds/classes/model/fit.h"
#include "core/kinds/classes/quality/agreement.h"
#include "core/kinds/classes/quality/evaluation.h"
#include "core/kinds/classes/report/html.h"

namespace crowd {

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
  std::span<const std::string> notes = {};  // What the method chose.
  std::vector<std::string> warnings = {};
  std::span<const InputProblem> problems = {};
  std::vector<Prediction> held_out = {};  // Of the gold, if there is any.
  AgreementRequest agreement = {};
};

// A self-contained HTML page. Every list on it is cut short, so its size does not follow the input.
class Report {
 public:
  explicit Report(std::string title) : title_(std::move(title)) {}

  void add(const ReportSubject& subject, Runtime& runtime);
  // Whether one more fit still keeps the page under 2 MB.
  bool has_room() const;
  // `fits` also counts those for which there was no room. `problems` belong to no single fit.
  std::string page(std::size_t fits, std::span<const InputProblem> problems) const;

 private:
  std::string title_;
  Html articles_;
  std::size_t added_ = 0;
};

}  // namespace crowd
