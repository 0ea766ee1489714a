#include "core/kinds/classes/quality/leave_one_out.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/kinds/classes/model/voting.h"
#include "core/kinds/classes/quality/overlap.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

// The rest is the vote share: rounds are slow to leave a start that takes a worker for perfect.
constexpr double kTrustInStart = 0.8;
constexpr int kMostRounds = 12;
constexpr double kSettledChange = 0.002;  // Mean change in an item's probabilities.
// Pseudo-votes that pull a worker's accuracy to the crowd's, and a row of its matrix to what that
// accuracy implies.
constexpr double kAccuracyPull = 5;
constexpr double kRowPull = 8;
// Items that pull a row of the crowd's matrix to evenly spread errors.
constexpr double kCrowdPull = 2;
// A constant worker sees this share of the checked items, and its class gets at most this share of
// the varied votes. Above that the class may simply be the truth.
constexpr double kNearlyAll = 0.85;
constexpr std::size_t kVotesPerTask = 16384;

double odds(double probability) { return probability / (1 - probability); }

}  // namespace

LeaveOneOut::LeaveOneOut(const Votes& votes, std::vector<WorkerId> leaders, const Posterior& start,
                         Runtime& runtime)
    : votes_(one_vote_per_group(votes, leaders, runtime)),
      leaders_(std::move(leaders)),
      has_clone_(votes.workers()),
      records_(votes.workers()) {
  for (WorkerId worker = 0; worker < leaders_.size(); ++worker) {
    if (leaders_[worker] != worker) has_clone_[worker] = has_clone_[leaders_[worker]] = true;
  }
  find_habits(runtime);
  begin(start, runtime);
  // After a screener nearly all checked items may be of one class. Rounds would then make a second
  // class out of whatever errors some workers share, so the start's labels stand.
  const bool is_settled = is_screened_ && std::ranges::max(label_shares(runtime)) > kNearlyAll;
  for (ItemId item = 0; is_settled && item < votes_.items(); ++item) {
    runtime.poll(1);
    posterior_.pin(item, posterior_.verdict(item).label);
  }
  count(runtime);
  for (int round = 0; !is_settled && round < kMostRounds; ++round) {
    const double change = update(runtime);
    count(runtime);
    if (change <= kSettledChange * votes_.items()) break;
  }
}

std::vector<double> LeaveOneOut::label_shares(Runtime& runtime) const {
  std::vector<double> shares(std::max(1U, votes_.classes()));
  for (ItemId item = 0; item < votes_.items(); ++item) {
    runtime.poll(1);
    if (is_checked(item)) shares[posterior_.verdict(item).label] += 1;
  }
  normalise(shares);
  return shares;
}

void LeaveOneOut::find_habits(Runtime& runtime) {
  constexpr ClassId kSeveral = kNoClass - 1;
  std::vector<ClassId> answers(votes_.workers(), kNoClass);
  double checked = 0;
  for (ItemId item = 0; item < votes_.items(); ++item) {
    runtime.poll(1);
    if (!is_checked(item)) continue;
    checked += 1;
    for (const auto [worker, label] : votes_.on(item)) {
      runtime.poll(1);
      ++records_[worker].votes;
      answers[worker] = answers[worker] == kNoClass || answers[worker] == label ? label : kSeveral;
    }
  }
  for (WorkerId worker = 0; worker < answers.size(); ++worker) {
    if (answers[worker] == kSeveral || records_[worker].votes < kFewestToJudge) continue;
    habits_.resize(answers.size(), Habit::varied);
    habits_[worker] = Habit::rule;
  }
  if (habits_.empty()) return;
  std::vector<double> varied_by_class(votes_.classes());
  double varied = 0;
  for (const auto [worker, label] : votes_.all()) {
    runtime.poll(1);
    if (answers[worker] != kSeveral) continue;
    varied_by_class[label] += 1;
    varied += 1;
  }
  double lead_of_rules = 0;
  for (WorkerId worker = 0; worker < answers.size(); ++worker) {
    lead_of_rules += (habits_[worker] == Habit::rule ? 1.0 : -1.0) * records_[worker].votes;
    if (habits_[worker] != Habit::rule || records_[worker].votes < kNearlyAll * checked) continue;
    is_screened_ = checked + kFewestToJudge <= votes_.items();
    if (varied_by_class[answers[worker]] < kNearlyAll * varied) habits_[worker] = Habit::constant;
  }
  has_few_varied_ = lead_of_rules >= 0;
}

bool LeaveOneOut::is_among_rules(ItemId item) const {
  const auto is_rule = [&](const Vote& vote) { return habit_of(vote.worker) == Habit::rule; };
  return has_few_varied_ && votes_.gold(item) == kNoClass &&
         std::ranges::all_of(votes_.on(item), is_rule);
}

bool LeaveOneOut::keeps_start(ItemId item) const {
  if (!has_few_varied_) return false;
  const auto is_varied = [&](const Vote& vote) { return habits_[vote.worker] == Habit::varied; };
  return 2 * std::ranges::count_if(votes_.on(item), is_varied) <= std::ssize(votes_.on(item));
}

std::optional<WorkerId> LeaveOneOut::only_varying_voter(ItemId item) const {
  if (habits_.empty() || votes_.gold(item) != kNoClass) return std::nullopt;
  std::optional<WorkerId> voter;
  for (const Vote& vote : votes_.on(item)) {
    if (habits_[vote.worker] == Habit::constant) continue;
    if (voter) return std::nullopt;
    voter = vote.worker;
  }
  return voter;
}

void LeaveOneOut::start_without_constants(ItemId item) {
  const auto on_item = votes_.on(item);
  const auto varies = [&](const Vote& vote) { return habits_[vote.worker] != Habit::constant; };
  const auto heard = std::ranges::count_if(on_item, varies);
  if (heard == 0 || 2 * heard > std::ssize(on_item)) return;
  const auto row = posterior_.row(item);
  std::ranges::fill(row, 0.0);
  for (const Vote& vote : on_item) {
    if (varies(vote)) row[posterior_.slot_of(item, vote.label)] += 1 / static_cast<double>(heard);
  }
}

void LeaveOneOut::begin(const Posterior& start, Runtime& runtime) {
  const std::size_t classes = votes_.classes();
  const bool few_classes = classes <= kMostCandidates;
  posterior_ = vote_shares(
      votes_,
      few_classes ? Posterior::dense(votes_.items(), votes_.classes()) : Posterior::sparse(votes_),
      runtime);
  for (ItemId item = 0; item < votes_.items(); ++item) {
    runtime.poll(1);
    if (!is_checked(item)) continue;
    if (votes_.gold(item) != kNoClass) continue;
    const auto row = posterior_.row(item);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      runtime.poll(1);
      row[slot] = std::lerp(row[slot], start.probability(item, posterior_.class_at(item, slot)),
                            kTrustInStart);
    }
    if (!habits_.empty()) start_without_constants(item);
  }
  std::uint32_t matrices = 0;
  for (Record& record : records_) {
    if (few_classes && 2 * std::size_t{record.votes} >= classes * (classes + 1)) {
      record.matrix = matrices++;
    }
  }
  matrices_.resize(matrices * classes * (classes + 1));
}

void LeaveOneOut::count(Runtime& runtime) {
  const std::size_t classes = votes_.classes();
  for (Record& record : records_) record.right = 0;
  std::ranges::fill(matrices_, 0.0);
  prior_.assign(classes, 1);
  crowd_.assign(posterior_.is_sparse() ? 0 : classes * (classes + 1), 0);
  double right = 0;
  double checked = 0;
  std::size_t seen = 0;
  for (ItemId item = 0; item < votes_.items(); ++item) {
    if (!is_checked(item)) continue;
    checked += 1;
    prefetch_workers(votes_, item, records_);
    const auto row = posterior_.row(item);
    for (std::size_t slot = 0; slot < row.size(); ++slot) {
      prior_[posterior_.class_at(item, slot)] += row[slot];
    }
    for (const auto [worker, label] : votes_.on(item)) {
      runtime.poll(1);
      ++seen;
      Record& record = records_[worker];
      const double chance = posterior_.probability(item, label);
      record.right += chance;
      right += chance;
      if (posterior_.is_sparse()) continue;
      for (std::size_t k = 0; k < classes; ++k) crowd_[(label * classes) + k] += row[k];
      if (record.matrix == kNoMatrix) continue;
      double* const matrix = &matrices_[record.matrix * classes * (classes + 1)];
      for (std::size_t k = 0; k < classes; ++k) {
        matrix[(label * classes) + k] += row[k];
        matrix[(classes * classes) + k] += row[k];
      }
    }
  }
  crowd_accuracy_ = (right + 1.5) / (static_cast<double>(seen) + 2);
  normalise(prior_);
  prior_squares_ = prior_cubes_ = 0;
  for (const double share : prior_) {
    prior_squares_ += share * share;
    prior_cubes_ += share * share * share;
  }
  if (posterior_.is_sparse()) return;
  // In items, so that one item with very many votes cannot define its own class.
  const double pull =
      kCrowdPull * std::max(1.0, static_cast<double>(seen) / std::max(1.0, checked));
  const double stray = (1 - crowd_accuracy_) / std::max(1.0, static_cast<double>(classes) - 1);
  for (std::size_t truth = 0; truth < classes; ++truth) {
    double total = 0;
    for (std::size_t given = 0; given < classes; ++given) {
      total += crowd_[(given * classes) + truth] +=
          pull * (given == truth ? crowd_accuracy_ : stray);
    }
    for (std::size_t given = 0; given < classes; ++given) {
      crowd_[(given * classes) + truth] /= total;
    }
    crowd_[(classes * classes) + truth] = crowd_[(truth * classes) + truth];
  }
}

double LeaveOneOut::update(Runtime& runtime) {
  const ItemParts cuts(votes_.starts(), (votes_.size() / kVotesPerTask) + 1);
  std::vector<double> changes(cuts.size());
  runtime.parallel_for(changes.size(), [&](std::size_t task) {
    Item item_model(*this);
    double change = 0;
    for (ItemId item = cuts.begin(task); item < cuts.end(task); ++item) {
      if (!is_checked(item) || votes_.gold(item) != kNoClass || keeps_start(item)) continue;
      item_model.open(item);
      const auto row = posterior_.row(item);
      const std::size_t listed = item_model.slots_.size();
      for (std::size_t place = 0; place < listed; ++place) {
        change += std::abs(row[item_model.slots_[place]] - item_model.joint_[place]);
      }
      std::ranges::fill(row, 0.0);
      for (std::size_t place = 0; place < listed; ++place) {
        row[item_model.slots_[place]] = item_model.joint_[place];
      }
    }
    changes[task] = change;
  });
  return std::accumulate(changes.begin(), changes.end(), 0.0);
}

const Vote& LeaveOneOut::vote_of(WorkerId worker, ItemId item) const {
  return *std::ranges::lower_bound(votes_.on(item), leader(worker), {}, &Vote::worker);
}

double LeaveOneOut::tilt(double right, double votes) const {
  // Rounding must not take a count past its bounds.
  right = std::clamp(right, 0.0, votes);
  const double wrong = votes - right + (kAccuracyPull * (1 - crowd_accuracy_));
  return (right + (kAccuracyPull * crowd_accuracy_)) / (wrong * odds(crowd_accuracy_));
}

void LeaveOneOut::rates(const Record& record, double tilt, ClassId given, const double* own,
                        Chances& out) const {
  const std::size_t classes = votes_.classes();
  const double* const crowd = &crowd_[given * classes];
  const double* const diagonal = &crowd_[classes * classes];
  const auto fill = [&](const auto& rate) {
    for (std::size_t k = 0; k < classes; ++k) {
      out[k] = rate(k, crowd[k], 1 + (diagonal[k] * (tilt - 1)));
    }
    out[given] = rate(given, crowd[given] * tilt, 1 + (diagonal[given] * (tilt - 1)));
  };
  if (record.matrix == kNoMatrix) {
    fill([](std::size_t /*truth*/, double part, double whole) { return part / whole; });
    return;
  }
  const double* const matrix = &matrices_[record.matrix * classes * (classes + 1)];
  const double* const counts = matrix + (given * classes);
  const double* const totals = matrix + (classes * classes);
  fill([&](std::size_t k, double part, double whole) {
    return (((counts[k] - own[k]) * whole) + (kRowPull * part)) /
           ((totals[k] - own[k] + kRowPull) * whole);
  });
}

LeaveOneOut::Chances LeaveOneOut::chances_of_shared_error(WorkerId first, WorkerId second) const {
  const Record& a = records_[leader(first)];
  const Record& b = records_[leader(second)];
  const double tilt_a = tilt(a.right, a.votes);
  const double tilt_b = tilt(b.right, b.votes);
  if (posterior_.is_sparse()) {
    const double crowd = odds(crowd_accuracy_);
    return {prior_squares_ / ((1 + (tilt_a * crowd)) * (1 + (tilt_b * crowd)))};
  }
  constexpr Chances kNothing{};
  Chances chances{};
  Chances rates_a;
  Chances rates_b;
  for (ClassId given = 0; given < votes_.classes(); ++given) {
    rates(a, tilt_a, given, kNothing.data(), rates_a);
    rates(b, tilt_b, given, kNothing.data(), rates_b);
    rates_a[given] = 0;
    for (ClassId k = 0; k < votes_.classes(); ++k) chances[k] += rates_a[k] * rates_b[k];
  }
  return chances;
}

void LeaveOneOut::Item::choose_candidates() {
  const auto row = model_.posterior_.row(item_);
  slots_.resize(row.size());
  std::iota(slots_.begin(), slots_.end(), 0U);
  if (slots_.size() > kMostCandidates) {
    std::ranges::partial_sort(slots_, slots_.begin() + kMostCandidates, {},
                              [&](std::uint32_t slot) { return std::pair(-row[slot], slot); });
    slots_.resize(kMostCandidates);
  }
  double rest = 1;
  for (std::size_t place = 0; place < slots_.size(); ++place) {
    candidates_[place] = model_.posterior_.class_at(item_, slots_[place]);
    rest -= prior_[place] = model_.prior_[candidates_[place]];
  }
  prior_[slots_.size()] = model_.posterior_.is_sparse() ? rest : 0;
}

std::size_t LeaveOneOut::Item::place_of(ClassId label) const {
  if (!model_.posterior_.is_sparse()) return label;
  const auto listed = std::span(candidates_).first(slots_.size());
  return std::ranges::find(listed, label) - listed.begin();
}

// Up to a factor.
LeaveOneOut::Chances LeaveOneOut::Item::likelihood(const Vote& vote) const {
  const Record& record = model_.records_[vote.worker];
  const double tilt = model_.tilt(record.right - model_.posterior_.probability(item_, vote.label),
                                  record.votes - 1.0);
  Chances chances;
  const Habit habit = model_.habit_of(vote.worker);
  if (habit == Habit::constant) {
    chances.fill(1);
    return chances;
  }
  // A rule's matrix is the same for every true class. Its evidence is in how often it is right,
  // which would also let a lucky constant worker vouch for itself, so it is used only where needed.
  const bool is_telling_rule =
      habit == Habit::rule && model_.has_few_varied_ && model_.prior_[vote.label] < 0.75;
  if (!model_.posterior_.is_sparse() && !is_telling_rule) {
    model_.rates(record, tilt, vote.label, model_.posterior_.row(item_).data(), chances);
    chances[slots_.size()] = 1;
    return chances;
  }
  chances.fill(1);
  if (const std::size_t place = place_of(vote.label); place < slots_.size()) {
    chances[place] = tilt * odds(model_.crowd_accuracy_) / odds(prior_[place]);
  }
  return chances;
}

void LeaveOneOut::Item::open(ItemId item) {
  item_ = item;
  prefetch_workers(model_.votes_, item, model_.records_);
  choose_candidates();
  const auto joint = std::span(joint_).first(slots_.size() + 1);
  joint_ = prior_;
  if (const ClassId gold = model_.votes_.gold(item); gold != kNoClass) {
    joint_.fill(0);
    joint_[place_of(gold)] = 1;
    return;
  }
  if (!model_.is_checked(item)) return;
  // Products are fast, and logarithms take over before they could underflow.
  constexpr std::size_t kSafeProduct = 8;
  const auto on_item = model_.votes_.on(item);
  Chances logs{};
  for (std::size_t at = 0; at < on_item.size(); ++at) {
    if (at > 0 && at % kSafeProduct == 0) {
      for (std::size_t k = 0; k < joint.size(); ++k)
        logs[k] += std::log(std::exchange(joint[k], 1));
    }
    const Chances chances = likelihood(on_item[at]);
    for (std::size_t k = 0; k < joint.size(); ++k) joint[k] *= chances[k];
  }
  if (on_item.size() <= kSafeProduct) {
    normalise(joint);
    return;
  }
  for (std::size_t k = 0; k < joint.size(); ++k) joint[k] = logs[k] + std::log(joint[k]);
  softmax(joint);
}

LeaveOneOut::Belief LeaveOneOut::Item::without(WorkerId worker) const {
  const std::size_t listed = slots_.size();
  Belief belief{.chances = joint_};
  if (model_.is_checked(item_)) {
    const Chances own = likelihood(model_.vote_of(worker, item_));
    for (std::size_t k = 0; k < listed; ++k) belief.chances[k] /= own[k];
    normalise(std::span(belief.chances).first(listed + 1));
  }
  double drift = 0;
  const auto add = [&](double ratio, double prior_squares, double prior_cubes) {
    belief.purity += ratio * ratio * prior_squares;
    belief.distance += (ratio - 1) * (ratio - 1) * prior_squares;
    belief.chance_variance += (ratio - 1) * (ratio - 1) * prior_cubes;
    drift += (ratio - 1) * prior_squares;
  };
  double other_squares = model_.prior_squares_;
  double other_cubes = model_.prior_cubes_;
  for (std::size_t k = 0; k < listed; ++k) {
    const double square = prior_[k] * prior_[k];
    add(belief.chances[k] / prior_[k], square, square * prior_[k]);
    other_squares -= square;
    other_cubes -= square * prior_[k];
  }
  if (prior_[listed] > 0) {
    add(belief.chances[listed] / prior_[listed], std::max(0.0, other_squares),
        std::max(0.0, other_cubes));
  }
  belief.chance_variance = std::max(0.0, belief.chance_variance - (drift * drift));
  return belief;
}

ClassId LeaveOneOut::Item::likeliest(const Belief& belief) const {
  const auto listed = std::span(belief.chances).first(slots_.size());
  return candidates_[std::ranges::max_element(listed) - listed.begin()];
}

double LeaveOneOut::Item::probability(const Belief& belief, ClassId label) const {
  const std::size_t place = place_of(label);
  return belief.chances[place] * (place < slots_.size() ? 1 : model_.prior_[label] / prior_[place]);
}

LeaveOneOut fit_leave_one_out(const Votes& votes, const Posterior& posterior, Runtime& runtime) {
  return {one_vote_per_group(votes, {}, runtime), find_clones(votes, runtime), posterior, runtime};
}

}  // namespace crowd
