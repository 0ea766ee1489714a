#include "core/kinds/classes/input/probabilities.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "core/ingest/column_names.h"
#include "core/ingest/common_words.h"

namespace crowd {
namespace {

constexpr float kPlainVote = std::numeric_limits<float>::quiet_NaN();
constexpr double kRoundingError = 1e-3;
// A model's raw score may pass 1 now and then. More, or further, is another scale.
constexpr double kMostShareOverOne = 0.1;
constexpr double kMostOverOne = 5;
// Rounded probabilities add up to a little more than 1.
constexpr double kFullestDistribution = 1.05;
constexpr std::uint32_t kFewestRowsOfScorer = 20;

struct StatedRow {
  StatedVote statement;
  double time;

  auto key() const {
    return std::tuple(statement.worker, statement.label,
                      statement.is_plain() ? -1 : statement.probability);
  }
};

// With two classes, a voter who names the same one in every row gives a score for it, and a score
// below a half is a vote for the other. From any other voter it is a doubtful vote.
std::vector<bool> find_scorers(const GroupedVotes& grouped, Runtime& runtime) {
  std::vector<std::array<std::uint32_t, 2>> rows;
  std::size_t of_second_class = 0;
  for (const auto [worker, label] : grouped.votes) {
    runtime.poll(1);
    if (worker >= rows.size()) rows.resize(std::size_t{worker} + 1);
    ++rows[worker][label];
    of_second_class += label;
  }
  const bool all_score = of_second_class == 0 || of_second_class == grouped.votes.size();
  std::vector<bool> scorers;
  scorers.reserve(rows.size());
  for (const auto [first, second] : rows) {
    scorers.push_back(all_score ||
                      (std::min(first, second) == 0 && first + second >= kFewestRowsOfScorer));
  }
  return scorers;
}

class StatementResolver {
 public:
  StatementResolver(GroupedVotes& grouped, Repeats rule, std::uint32_t classes,
                    std::optional<WorkerId> anonymous, Runtime& runtime)
      : grouped_(grouped), rule_(rule), runtime_(runtime) {
    statements_.anonymous = anonymous;
    statements_.rows.reserve(grouped.votes.size());
    if (classes == 2) scorers_ = find_scorers(grouped, runtime);
  }

  StatedVotes run() && {
    for (ItemId item = 0; item + 1 < grouped_.starts.size(); ++item) resolve_item(item);
    grouped_ = std::move(kept_);
    result_.statements = std::make_shared<const Statements>(std::move(statements_));
    return std::move(result_);
  }

 private:
  void resolve_item(ItemId item) {
    rows_.clear();
    for (std::uint32_t at = grouped_.starts[item]; at < grouped_.starts[item + 1]; ++at) {
      const auto [worker, label] = grouped_.votes[at];
      rows_.push_back({{worker, label, grouped_.probabilities[at]},
                       grouped_.times.empty() ? 0 : grouped_.times[at]});
    }
    std::ranges::sort(rows_, [&](const StatedRow& left, const StatedRow& right) {
      runtime_.poll(0);
      return left.key() < right.key();
    });
    for (auto first = rows_.begin(); first != rows_.end();) {
      runtime_.poll(8);
      const WorkerId worker = first->statement.worker;
      const auto end = std::find_if(first + 1, rows_.end(), [&](const StatedRow& row) {
        return row.statement.worker != worker || worker == statements_.anonymous;
      });
      own_.assign(first, end);
      resolve_voter(item, worker);
      first = end;
    }
    std::sort(kept_.votes.begin() + kept_.starts.back(), kept_.votes.end());
    kept_.starts.push_back(static_cast<std::uint32_t>(kept_.votes.size()));
    statements_.end_item();
  }

  void resolve_voter(ItemId item, WorkerId worker) {
    const auto is_plain = [](const StatedRow& row) { return row.statement.is_plain(); };
    if (std::ranges::all_of(own_, is_plain)) {
      keep_plain_votes(item, worker);
      return;
    }
    std::erase_if(own_, is_plain);  // In a distribution, a blank is a class that it does not name.
    const std::size_t given = own_.size();
    if (rule_ == Repeats::latest && given > 1) keep_latest();
    const std::size_t begin = statements_.rows.size();
    const double total = add_distribution();
    const auto answer = std::span(statements_.rows).subspan(begin);
    count_repeats(item, worker, given - answer.size());
    if (total > kFullestDistribution && own_.size() == answer.size() && result_.overfull++ == 0) {
      result_.overfull_item = item;
      result_.overfull_worker = worker;
    }
    if (answer.size() == 1 && answer.front().probability < 0.5) {
      statements_.has_low_score = true;
      StatedVote& row = answer.front();
      if (!scorers_.empty() && scorers_[worker]) row = {worker, 1 - row.label, 1 - row.probability};
    }
    const float top = std::ranges::max(answer, {}, &StatedVote::probability).probability;
    for (const StatedVote& row : answer) {
      if (row.probability == top) kept_.votes.push_back({worker, row.label});
    }
  }

  void keep_plain_votes(ItemId item, WorkerId worker) {
    GroupedVotes plain{{0, static_cast<std::uint32_t>(own_.size())}, {}, {}, {}};
    for (const StatedRow& row : own_) {
      plain.votes.push_back({worker, row.statement.label});
      if (rule_ == Repeats::latest) plain.times.push_back(row.time);
    }
    if (own_.size() > 1) {
      count_repeats(item, worker, own_.size() - 1);
      result_.repeats.met_unreadable_time |=
          resolve_repeats(plain, rule_, std::nullopt, runtime_).met_unreadable_time;
    }
    for (const Vote& vote : plain.votes) {
      kept_.votes.push_back(vote);
      statements_.rows.push_back({worker, vote.label, kPlainVote});
    }
  }

  // The rows of one distribution may have been written one after the other. So earlier rows are
  // dropped only where all cannot be one: they repeat a class, or add up to too much.
  void keep_latest() {
    if (std::ranges::any_of(own_, [](const StatedRow& row) { return std::isnan(row.time); })) {
      result_.repeats.met_unreadable_time = true;
      return;
    }
    std::vector<StatedRow> newest_first = own_;
    std::ranges::stable_sort(newest_first, std::greater(), &StatedRow::time);
    const auto label_of = [](const StatedRow& row) { return row.statement.label; };
    std::vector<bool> is_named(std::size_t{label_of(own_.back())} + 1);
    double total = 0;
    double dropped = -HUGE_VAL;
    for (const StatedRow& row : newest_first) {
      total += row.statement.probability;
      if (is_named[label_of(row)] || total > kFullestDistribution) {
        dropped = row.time;
        break;
      }
      is_named[label_of(row)] = true;
    }
    std::erase_if(own_, [&](const StatedRow& row) {
      return row.time <= dropped && row.time < newest_first.front().time;
    });
  }

  // Repeated rows are averaged. Returns the sum of the probabilities before it was cut to 1.
  double add_distribution() {
    sums_.clear();
    double rounds = 1;
    double run = 0;
    double total = 0;
    const std::size_t begin = statements_.rows.size();
    for (const auto& [statement, time] : own_) {
      if (sums_.empty() || statements_.rows.back().label != statement.label) {
        statements_.rows.push_back(statement);
        sums_.push_back(0);
        run = 0;
      }
      sums_.back() += statement.probability;
      total += statement.probability;
      rounds = std::max(rounds, ++run);
    }
    for (std::size_t at = 0; at < sums_.size(); ++at) {
      statements_.rows[begin + at].probability =
          static_cast<float>(sums_[at] / std::max(rounds, total));
    }
    return total / rounds;
  }

  void count_repeats(ItemId item, WorkerId worker, std::size_t extra_rows) {
    RepeatReport& report = result_.repeats;
    if (report.extra_rows == 0) {
      report.first_item = item;
      report.first_worker = worker;
    }
    report.extra_rows += extra_rows;
  }

  GroupedVotes& grouped_;
  Repeats rule_;
  Runtime& runtime_;
  std::vector<bool> scorers_;
  std::vector<StatedRow> rows_, own_;  // Of one item, and of one voter on it.
  std::vector<double> sums_;
  GroupedVotes kept_{{0}, {}, {}, {}};
  Statements statements_;
  StatedVotes result_;
};

}  // namespace

float ProbabilityCells::read(const Value& cell) {
  if (is_blank(cell)) return kPlainVote;
  const Value number = cell.is_number() ? cell : number_of(cell);
  if (number.is_null() || std::isnan(number.real())) {
    if (cell.is_text() &&
        (is_placeholder(trim(cell.bytes())) || may_be_placeholder(trim(cell.bytes())))) {
      return kPlainVote;
    }
    std::string text = describe(cell);
    if (texts_++ == 0 || text < text_) text_ = std::move(text);
    return kPlainVote;
  }
  const double value = number.real();
  ++numbers_;
  over_one_ += value > 1 + kRoundingError ? 1 : 0;
  negative_ += value < -kRoundingError ? 1 : 0;
  largest_ = std::max(largest_, value);
  least_ = std::min(least_, value);
  return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0;
}

void ProbabilityCells::report(std::string_view column, InputProblems& problems) const {
  const std::string name = quote_name(column);
  const auto refuse = [&](std::uint64_t count, const std::string& example,
                          const std::string& cure) {
    problems.push_back({"bad_probability", Severity::error, count, example,
                        concat("option probability needs numbers from 0 to 1, and ", quote(column),
                               " holds ", example, "; ", cure)});
  };
  if (texts_ > 0) {
    std::string cure =
        "make a view that turns such text into a number, or into NULL for a plain vote";
    if (text_.find('%') != std::string::npos) {
      cure = concat("for percentages, make a view with rtrim(", name, ", '% ') / 100.0");
    } else if (text_.find(',') != std::string::npos && text_.size() > 1 && text_[1] <= '9' &&
               text_[1] >= '0') {
      cure = concat("for decimal commas, make a view with replace(", name, ", ',', '.')");
    }
    refuse(texts_, text_, cure);
  }
  if (negative_ > 0) {
    refuse(negative_, describe(least_),
           largest_ > 0 ? concat("for logits, make a view with 1 / (1 + exp(-", name,
                                 ")); if it stands for no answer, make it NULL")
                        : concat("for log-probabilities, make a view with exp(", name, ')'));
  } else if (largest_ > kMostOverOne ||
             static_cast<double>(over_one_) > kMostShareOverOne * static_cast<double>(numbers_)) {
    refuse(over_one_, describe(largest_),
           concat("for percentages, make a view with ", name,
                  " / 100.0; for another scale, divide by its top"));
  } else if (over_one_ > 0) {
    problems.push_back({"bad_probability", Severity::warning, over_one_, describe(largest_),
                        concat("probabilities over 1 count as 1; if ", quote(column),
                               " holds raw scores, make a view that brings them between 0 and 1")});
  }
}

StatedVotes resolve_statements(GroupedVotes& grouped, Repeats rule, std::uint32_t classes,
                               std::optional<WorkerId> anonymous, Runtime& runtime) {
  return StatementResolver(grouped, rule, classes, anonymous, runtime).run();
}

}  // namespace crowd
