#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/relation.h"
#include "core/ingest/key.h"

namespace crowd {

// A fit refuses a source with an error, and goes on after a warning. A note changes no result.
enum class Severity : std::uint8_t { note, warning, error };

// One row of crowd_check.
struct InputProblem {
  std::string_view name;
  Severity severity = Severity::warning;
  std::uint64_t count = 0;
  std::string example;         // Empty for none.
  std::string advice;          // The cause and the cure. For an error, this is the whole message.
  bool is_misreading = false;  // The source may mean something else, so the summary spells it out.
};

inline InputProblem misreading(std::string_view name, std::uint64_t count, std::string example,
                               std::string advice) {
  return {name, Severity::warning, count, std::move(example), std::move(advice), true};
}

inline bool is_warning(const InputProblem& problem) {
  return problem.severity == Severity::warning;
}

using InputProblems = std::vector<InputProblem>;

// A problem that ends the reading at once.
class ProblemError : public Error {
 public:
  explicit ProblemError(InputProblem problem, ErrorCode code = ErrorCode::invalid_input)
      : Error(problem.advice, code), problem_(std::make_shared<InputProblem>(std::move(problem))) {}

  const InputProblem& problem() const { return *problem_; }

 private:
  std::shared_ptr<const InputProblem> problem_;
};

// Lists the first few cases of a problem one by one, and counts the others in a last row.
class ProblemList {
 public:
  explicit ProblemList(InputProblems& problems) : problems_(problems) {}

  // `make` returns the InputProblem, and is called only if that is listed.
  template <class Make>
  void add(std::uint64_t count, const Make& make) {
    if (++cases_ > kListed + 1) {
      problems_[summary_].count += count;
      return;
    }
    summary_ = problems_.size();
    problems_.push_back(make());
    problems_.back().count = count;
    if (cases_ > kListed) problems_.back().example += " and all further cases";
  }

 private:
  static constexpr std::size_t kListed = 20;
  InputProblems& problems_;
  std::size_t cases_ = 0;
  std::size_t summary_ = 0;
};

inline void throw_first_error(const InputProblems& problems) {
  for (const InputProblem& problem : problems) {
    if (problem.severity == Severity::error) throw ProblemError(problem);
  }
}

// Runs `body`, and adds to its error which group of by= it is about.
template <class Body>
void naming_group(const Options& options, const Result& group, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    if (!options.has("by") || error.code() == ErrorCode::interrupted) throw;
    throw Error(concat("where ", options.text("by"), " is ", describe(group.key.view()), ", ",
                       error.what()),
                error.code());
  }
}

}  // namespace crowd
