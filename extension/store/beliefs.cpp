#include "extension/store/beliefs.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/json.h"
#include "core/kinds/classes/input/alignment.h"
#include "extension/store/number_list.h"

namespace crowd {
namespace {

constexpr double kRounding = 1e-6;

bool is_whole_below(double number, double bound) {
  return number >= 0 && number < bound && number == std::floor(number);
}

// Reads [[a, b, c], ...].
bool read_triples(std::string_view text, std::vector<double>& numbers) {
  numbers.clear();
  if (text == "[]") return true;
  for (char lead = '['; text.starts_with(lead); lead = ',') {
    text.remove_prefix(1);
    const std::size_t before = numbers.size();
    if (!take_number_list(text, numbers) || numbers.size() != before + 3) return false;
  }
  return text == "]" && !numbers.empty();
}

}  // namespace

void BeliefWriter::append(ClassId label, double probability, std::size_t votes) {
  text_ += text_.size() > 1 ? ",[" : "[";
  append_json_integer(text_, label);
  text_ += ',';
  append_json_real(text_, probability);
  text_ += ',';
  append_json_integer(text_, static_cast<std::int64_t>(votes));
  text_ += ']';
}

std::string_view BeliefWriter::json(ItemId item) {
  text_.assign(1, '[');
  if (item >= data_.votes.items()) {
    if (data_.pin_of(item) != kNoClass) append(data_.pin_of(item), 1, 0);
    return text_ += ']';
  }
  voted_.clear();
  for (const Vote& vote : data_.votes.on(item)) voted_.push_back(vote.label);
  std::ranges::sort(voted_);
  // The classes that the posterior lists, merged with those that have a vote.
  const std::size_t listed = posterior_.row(item).size();
  auto next_vote = voted_.begin();
  for (std::size_t slot = 0; slot < listed || next_vote != voted_.end();) {
    const ClassId next_listed = slot < listed ? posterior_.class_at(item, slot) : kNoClass;
    const ClassId label = std::min(next_listed, next_vote != voted_.end() ? *next_vote : kNoClass);
    const auto first_vote =
        std::exchange(next_vote, std::upper_bound(next_vote, voted_.end(), label));
    append(label, label == next_listed ? posterior_.row(item)[slot++] : posterior_.unlisted(item),
           next_vote - first_vote);
  }
  return text_ += ']';
}

void Beliefs::add(const Value& item, bool is_gold, double unlisted, std::string_view json) {
  bool sound = read_triples(json, numbers_);
  double total = 0;
  ClassId pin = kNoClass;
  for (std::size_t at = 0; sound && at < numbers_.size(); at += 3) {
    const double probability = numbers_[at + 1];
    sound = is_whole_below(numbers_[at], fit_.classes) && probability >= 0 &&
            is_whole_below(numbers_[at + 2], kLargestCount) &&
            (at == 0 || numbers_[at] > numbers_[at - 3]);
    if (!sound) break;
    beliefs_.push_back({static_cast<ClassId>(numbers_[at]),
                        static_cast<std::uint32_t>(numbers_[at + 2]), probability});
    if (is_gold && probability == 1) pin = beliefs_.back().label;
    votes_ += beliefs_.back().votes;
    total += probability - unlisted;
  }
  total += unlisted * fit_.classes;
  if (!sound || is_gold != (pin != kNoClass) ||
      (!numbers_.empty() && !(std::abs(total - 1) < kRounding))) {
    throw model_.shadow().damage(kItemsTable,
                                 concat("holds an unsound posterior for ", describe(item)));
  }
  items_.push_back(item);
  pins_.push_back(pin);
  unlisted_.push_back(unlisted);
  starts_.push_back(beliefs_.size());
}

void Beliefs::check_totals() const {
  model_.expect_rows(kItemsTable, items_.size(), fit_.items);
  if (votes_ == fit_.votes) return;
  throw model_.shadow().damage(
      kItemsTable, concat("accounts for ", counted(votes_, "vote"), " in place of ", fit_.votes));
}

Posterior Beliefs::posterior_of(const Votes& votes, std::span<const std::size_t> rows,
                                Runtime& runtime) const {
  if (!fit_.sparse_posterior && beliefs_.size() < std::size_t{votes.items()} * votes.classes()) {
    throw model_.shadow().damage(kItemsTable, "lacks the probabilities of some classes");
  }
  Posterior posterior = fit_.sparse_posterior ? Posterior::sparse(votes)
                                              : Posterior::dense(votes.items(), votes.classes());
  for (ItemId item = 0; item < votes.items(); ++item) {
    runtime.poll(1);
    const auto row = posterior.row(item);
    std::ranges::fill(row, unlisted_[rows[item]]);
    posterior.set_unlisted(item, unlisted_[rows[item]]);
    for (const Belief& belief : of(rows[item])) {
      const std::size_t slot = posterior.slot_of(item, belief.label);
      if (slot < row.size()) row[slot] = belief.probability;
    }
  }
  return posterior;
}

Posterior Beliefs::posterior_for(const Dataset& data, Runtime& runtime) const {
  constexpr std::size_t kNoRow = ~std::size_t{0};
  std::vector<std::size_t> rows(data.votes.items(), kNoRow);
  ItemFinder finder(data);
  for (std::size_t row = 0; row < items_.size(); ++row) {
    runtime.poll(1);
    const auto item = finder.find(items_[row]);
    if (item && *item < rows.size() && !of(row).empty()) rows[*item] = row;
  }
  if (std::ranges::count(rows, kNoRow) > 0 || data.votes.classes() != fit_.classes) {
    throw model_.shadow().damage(kItemsTable, "lacks an item or a class of the source");
  }
  return posterior_of(data.votes, rows, runtime);
}

Group Beliefs::stand_in(ValueList classes, Runtime& runtime) const {
  runtime.require_memory(static_cast<double>(sizeof(Vote) * votes_), "the stored posterior");
  Dataset data;
  data.classes = std::move(classes);
  std::vector<std::size_t> rows;
  std::vector<std::size_t> unvoted;
  std::vector<std::uint32_t> starts{0};
  std::vector<Vote> votes;
  for (std::size_t row = 0; row < items_.size(); ++row) {
    runtime.poll(1);
    for (const Belief& belief : of(row)) votes.insert(votes.end(), belief.votes, {0, belief.label});
    const bool voted = votes.size() > starts.back();
    if (voted) starts.push_back(static_cast<std::uint32_t>(votes.size()));
    (voted ? rows : unvoted).push_back(row);
  }
  const auto voted_items = static_cast<std::ptrdiff_t>(rows.size());
  rows.insert(rows.end(), unvoted.begin(), unvoted.end());
  for (const std::size_t row : rows) {
    data.items.push_back(items_[row]);
    data.gold.push_back(pins_[row]);
  }
  data.votes = Votes(std::move(starts), std::move(votes), 1, fit_.class_rows())
                   .with_gold({data.gold.begin(), data.gold.begin() + voted_items});
  auto fit = std::make_shared<Fit>();
  fit->posterior = posterior_of(data.votes, rows, runtime);
  return {.key = fit_.key, .data = std::move(data), .fit = std::move(fit)};
}

std::vector<Beliefs> read_beliefs(const StoredModel& model, Runtime& runtime) {
  std::vector<Beliefs> beliefs;
  beliefs.reserve(model.fits().size());
  for (const StoredFit& fit : model.fits()) beliefs.emplace_back(model, fit);
  ShadowRows rows(model.shadow(), kItemsTable, {"fit", "item", "is_gold", "unlisted", "posterior"});
  for (; rows.step(); runtime.poll(1)) {
    const Value unlisted = rows[3];
    beliefs[model.place_of(rows[0].integer(), kItemsTable)].add(
        rows[1], rows[2].integer() == 1, unlisted.is_null() ? 0 : std::max(0.0, unlisted.real()),
        rows[4].bytes());
  }
  for (const Beliefs& of_fit : beliefs) of_fit.check_totals();
  return beliefs;
}

}  // namespace crowd
