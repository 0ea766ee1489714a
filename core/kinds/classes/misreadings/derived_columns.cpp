#include "core/kinds/classes/misreadings/derived_columns.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "core/ingest/common_words.h"

namespace crowd {
namespace {

// In a wider sheet, only this many columns at each end are tried.
constexpr std::size_t kEndColumns = 6;

// One column, held against the others.
class Suspect {
 public:
  Suspect(const SheetSample& sample, SheetSample::Columns columns, std::size_t place)
      : sample_(sample),
        column_(columns[place]),
        is_last_(place + 1 == columns.size()),
        others_(columns.begin(), columns.end()) {
    std::erase(others_, column_);
  }

  // Empty if nothing shows that it is derived.
  std::string_view sign() const {
    if (is_numbered_like_another() || copies_another()) return {};
    if (is_sum() && !is_zero_or_one()) return "is the sum of the others";
    if (is_mean()) return "is the mean of the others";
    if (is_majority()) return "never differs from the majority of the others";
    if (is_median()) return "is the median of the others";
    return tells_agreement() ? "only tells how far the others agree" : "";
  }

  bool is_sum() const {
    return follows(0, 9, [](std::vector<double>& numbers) { return sum_of(numbers); });
  }

 private:
  static double sum_of(const std::vector<double>& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
  }

  // Among 0/1 raters, one who says 1 whenever another does is no sum.
  bool is_zero_or_one() const {
    std::size_t row = 0;
    while (row < sample_.rows() && !(sample_.number(row, column_) > 1)) ++row;
    return row == sample_.rows();
  }

  bool is_mean() const {
    return follows(0.051, 12, [](std::vector<double>& numbers) {
      return sum_of(numbers) / static_cast<double>(numbers.size());
    });
  }

  bool is_median() const {
    return is_last_ && follows(0, 30, [](std::vector<double>& numbers) {
             std::ranges::sort(numbers);
             return (numbers[numbers.size() / 2] + numbers[(numbers.size() - 1) / 2]) / 2;
           });
  }

  // Whether it is `formula` of the others on every row, with enough that a rater would not do:
  // a row on which the others differ counts once, and more if its number is none of theirs.
  bool follows(double tolerance, int enough, double (*formula)(std::vector<double>&)) const {
    int evidence = 0;
    std::vector<double> numbers;
    for (std::size_t row = 0; row < sample_.rows(); ++row) {
      numbers.clear();
      for (const std::size_t other : others_) {
        if (sample_.id(row, other) != SheetSample::kGap) {
          numbers.push_back(sample_.number(row, other));
        }
      }
      if (numbers.empty() || own(row) == SheetSample::kGap) continue;
      if (std::isnan(sum_of(numbers))) return false;
      const double number = sample_.number(row, column_);
      if (!(std::abs(number - formula(numbers)) <= tolerance)) return false;
      const auto alike = std::ranges::count(numbers, number);
      if (alike < std::ssize(numbers)) evidence += alike == 0 ? 3 : 1;
      const double sum = sum_of(numbers);
      if (number != std::floor(number) && sum == std::floor(sum)) evidence += 3;
    }
    return evidence >= enough;
  }

  // A good rater also sides with the majority, so luck must be ruled out. Away from the last place,
  // the others must also err so often that they would have outvoted a faultless rater.
  bool is_majority() const {
    double luck = 1;          // The chance of never being outvoted, for a rater like the others.
    double luck_of_gaps = 1;  // That of being blank on ties alone.
    bool has_other_gaps = false;
    double compared_rows = 0;
    SheetSample::Pairs pairs;
    std::set<std::uint32_t> classes;
    for (std::size_t row = 0; row < sample_.rows(); ++row) {
      const std::vector<std::uint32_t> ids = sample_.row_ids(row, others_);
      if (ids.size() < 2) continue;
      const auto [top, is_tied] = top_count(ids);
      const auto backers = static_cast<std::size_t>(std::ranges::count(ids, own(row)));
      if (own(row) == SheetSample::kGap) {
        luck_of_gaps *= is_tied ? 0.3 : 1;
        has_other_gaps = has_other_gaps || !is_tied;
        continue;
      }
      if (backers < top && !is_tied) return false;
      if (backers > 0) {
        luck *= static_cast<double>(backers + 1) / static_cast<double>(ids.size() + 1);
      }
      compared_rows += 1;
      pairs.add(ids);
      classes.insert(own(row));
    }
    if (!has_other_gaps && compared_rows >= 4) luck *= luck_of_gaps;
    if (may_name_a_result()) return luck < 0.5;
    if (is_last_) return luck < (others_are_numbered() ? 0.05 : 0.005);
    return luck < 0.001 &&
           compared_rows * chance_of_wrong_majority(pairs.share(), classes.size()) >= 5;
  }

  // For raters who err independently, and whose pairs agree this often.
  double chance_of_wrong_majority(double agreement, std::size_t classes) const {
    const double wrong_classes = std::max(1.0, static_cast<double>(classes) - 1);
    const double error = (1 - std::sqrt(agreement)) / wrong_classes;
    const std::size_t needed = (others_.size() / 2) + 1;
    double chance = wrong_classes;
    for (std::size_t at = 0; at < needed; ++at) {
      chance *= error * static_cast<double>(others_.size() - at) / static_cast<double>(at + 1);
    }
    return chance;
  }

  // Whether it has one value where the others are unanimous, whatever on, and never else.
  bool tells_agreement() const {
    std::array<std::set<std::uint32_t>, 2> values;
    std::array<std::size_t, 2> rows{};
    std::set<std::uint32_t> agreed_labels;
    for (std::size_t row = 0; row < sample_.rows(); ++row) {
      const std::vector<std::uint32_t> ids = sample_.row_ids(row, others_);
      if (ids.size() < 2 || own(row) == SheetSample::kGap) continue;
      const bool is_unanimous = top_count(ids).first == ids.size();
      if (is_unanimous) agreed_labels.insert(ids.front());
      values[is_unanimous ? 1 : 0].insert(own(row));
      ++rows[is_unanimous ? 1 : 0];
    }
    return std::min(rows[0], rows[1]) >= 3 && rows[0] + rows[1] >= 12 && agreed_labels.size() > 1 &&
           values[1].size() == 1 && !values[0].contains(*values[1].begin());
  }

  // The votes of the commonest label, and whether another has as many.
  static std::pair<std::size_t, bool> top_count(std::vector<std::uint32_t> ids) {
    std::ranges::sort(ids);
    std::pair<std::size_t, bool> top{0, false};
    std::size_t run = 0;
    for (std::size_t at = 0; at < ids.size(); ++at) {
      run = at > 0 && ids[at] == ids[at - 1] ? run + 1 : 1;
      if (run >= top.first) top = {run, run == top.first};
    }
    return top;
  }

  bool may_name_a_result() const {
    const auto hints = [&](std::size_t column) {
      return has_word(sample_.names()[column],
                      "vote voted answer label class category rating score pick best top chosen "
                      "selected overall true common");
    };
    return hints(column_) && std::ranges::none_of(others_, hints);
  }

  // "rater" for rater1 and for rater_b.
  std::vector<std::string> stem(std::size_t column) const {
    std::vector<std::string> words = words_of(sample_.names()[column]);
    if (words.size() > 1 && words.back().size() == 1) words.pop_back();
    return words;
  }

  bool is_numbered_like_another() const {
    return std::ranges::any_of(others_,
                               [&](std::size_t other) { return stem(other) == stem(column_); });
  }

  bool others_are_numbered() const {
    return std::ranges::all_of(others_,
                               [&](std::size_t other) { return stem(other) == stem(others_[0]); });
  }

  bool copies_another() const {
    return std::ranges::any_of(others_, [&](std::size_t other) {
      std::size_t row = 0;
      while (row < sample_.rows() && sample_.id(row, other) == own(row)) ++row;
      return row == sample_.rows();
    });
  }

  std::uint32_t own(std::size_t row) const { return sample_.id(row, column_); }

  const SheetSample& sample_;
  std::size_t column_;
  bool is_last_;
  std::vector<std::size_t> others_;
};

// From the last to the first.
std::vector<std::size_t> places_to_try(std::size_t columns) {
  std::vector<std::size_t> places;
  for (std::size_t place = columns; columns > 2 && place-- > 0;) {
    if (place < kEndColumns || place + kEndColumns >= columns) places.push_back(place);
  }
  return places;
}

std::string_view sign_in_name(std::string_view name) {
  if (names_a_result(name)) return "is named like a result of the votes";
  if (has_word(name, "gold truth groundtruth correct expected")) {
    return "is named like known answers, for which there is gold_column=";
  }
  const bool is_bare = words_of(name).size() == 1 && name.find_first_of("0123456789") == name.npos;
  if (is_bare && has_word(name, "batch round wave split fold group year length index row order")) {
    return "is named like a fact about the items";
  }
  return is_bare && has_word(name, "label result decision verdict outcome count votes match")
             ? "is named like a result of the votes"
             : "";
}

}  // namespace

std::vector<DerivedColumn> take_derived_columns(const SheetSample& sample,
                                                std::vector<std::size_t>& columns) {
  std::vector<DerivedColumn> derived;
  std::vector<std::size_t> rest;
  for (const std::size_t column : columns) {
    const std::string_view sign = sign_in_name(sample.names()[column]);
    if (sign.empty()) rest.push_back(column);
    if (!sign.empty()) derived.push_back({column, sign});
  }
  // Names such as ann_final and ben_final are the raters' own.
  if (rest.size() < 2) derived.clear();
  if (rest.size() >= 2) columns = std::move(rest);

  for (const std::size_t place : places_to_try(columns.size())) {
    const std::string_view sign = Suspect(sample, columns, place).sign();
    if (sign.empty()) continue;
    derived.push_back({columns[place], sign});
    std::erase(columns, derived.back().column);
    if (columns.size() < 3) break;
  }
  return derived;
}

std::optional<std::size_t> find_sum_column(const SheetSample& sample,
                                           SheetSample::Columns columns) {
  for (const std::size_t place : places_to_try(columns.size())) {
    const std::string& name = sample.names()[columns[place]];
    if (has_word(name, "total totals sum") || Suspect(sample, columns, place).is_sum()) {
      return columns[place];
    }
  }
  return std::nullopt;
}

bool names_a_count(std::string_view column) {
  const std::vector<std::string> words = words_of(column);
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return has_word(word, "n num number of count counts vote votes freq frequency size tally");
  });
}

}  // namespace crowd
