#include <algorithm>
#include <cmath>

#include "core/kinds/marks/knob.h"
#include "core/kinds/marks/stages.h"

namespace crowd::marks {
namespace {

// Counts, and the chances that they had.
struct Tally {
  double events = 0;
  double exposure = 0;

  void add(double more_events, double more_exposure) {
    events += more_events;
    exposure += more_exposure;
  }
  double rate(double prior, double strength) const {
    return (events + (strength * prior)) / (exposure + strength);
  }
};

// What a candidate may be. They add up to 1.
struct Causes {
  double real = 0;
  double lure = 0;
  double stray = 0;
};

struct WorkerRates {
  double recall = 0;
  double lured = 0;  // False marks for each real thing.
  double strays = 0;
};

class ExistenceModel {
 public:
  ExistenceModel(const MarkTable& table, Pins pins, Runtime& runtime)
      : table_(table), candidates_(table.candidates), pins_(pins), runtime_(runtime),
        causes_(candidates_.size()), things_(table.items()), unseen_(table.items()),
        found_(table.sheet_workers.size()), rates_(table.workers()) {}

  Existence run() {
    start();
    const int rounds = (int)knob("ROUNDS", 15);
    for (int round = 0; round < rounds; ++round) {
      learn_rates();
      for (ItemId item = 0; item < table_.items(); ++item) judge(item);
    }
    Existence result;
    result.rounds = rounds;
    for (const Causes& causes : causes_) result.chances.push_back(causes.real);
    for (const WorkerRates& worker : rates_) {
      const double wrong = std::min(lure_rate(worker) + worker.strays / 10, worker.recall);
      result.weights.push_back(std::log(worker.recall * (1 - wrong) / ((1 - worker.recall) * wrong)));
    }
    return result;
  }

 private:
  const double kPw = knob("PW", 10), kFw = knob("FW", 10), kR0 = knob("R0", .75), kR0n = knob("R0N", 4),
               kLone = knob("LONE", 1), kM0 = knob("M0", 1), kMn = knob("MN", 2), kMmin = knob("MMIN", 0), kMmax = knob("MMAX", 8),
               kFcap = knob("FCAP", .9), kFmax = knob("FMAX", 1), kBonus = knob("BONUS", 1), kEff = knob("EFF", 1), kUn = knob("UN", 1),
               kKf = knob("KF", 0), kHard = knob("HARD", 0), kEase = knob("EASE", .5), kHeff = knob("HEFF", 0), kBeff = knob("BEFF", 0), kL0 = knob("L0", .2), kL0n = knob("L0N", 2);

  bool is_pinned(ItemId item) const { return !pins_.empty() && table_.has_gold(item); }
  bool teaches(ItemId item) const { return table_.sheets.count(item) > 1 || is_pinned(item); }
  double room(ItemId item) const { return (things_[item] + mean_things_) / 2; }
  double lure_rate(const WorkerRates& worker) const {
    return std::min({worker.lured / lures_, kFcap * worker.recall, kFmax});
  }

  void start() {
    for (ItemId item = 0; item < table_.items(); ++item) {
      for (const std::uint32_t candidate : candidates_.of_items.of(item)) {
        runtime_.poll(4);
        const std::uint32_t marks = candidates_.starts.count(candidate);
        double real = static_cast<double>(marks) / table_.sheets.count(item);
        if (is_pinned(item)) real = pins_[candidate] == &kNothingThere ? 0 : 1;
        const double stray = marks == 1 && kLone > 0 ? (1 - real) / 2 : 0;
        causes_[candidate] = {real, 1 - real - stray, stray};
      }
    }
  }

  void learn_rates() {
    struct Counts { Tally found, lured, strays; };
    std::vector<Counts> workers(rates_.size());
    Counts all;
    Tally things;
    double lures_seen = 0;
    std::ranges::fill(found_, 0);
    for (ItemId item = 0; item < table_.items(); ++item) {
      if (!teaches(item)) continue;
      things_[item] = unseen_[item];
      for (const std::uint32_t candidate : candidates_.of_items.of(item)) {
        const Causes causes = causes_[candidate];
        runtime_.poll(4 * candidates_.starts.count(candidate));
        things_[item] += causes.real;
        lures_seen += causes.lure;
        for (const std::uint32_t member : candidates_[candidate]) {
          const std::uint32_t sheet = table_.marks.all[member].sheet;
          found_[sheet] += causes.real;
          workers[table_.sheet_workers[sheet]].lured.events += causes.lure;
          workers[table_.sheet_workers[sheet]].strays.events += causes.stray;
        }
      }
      if (is_pinned(item)) things_[item] = std::max<double>(things_[item], table_.gold[item].size());
      things.add(things_[item], 1);
    }
    mean_things_ = things.rate(1, 1);
    for_teaching_sheets([&](ItemId item, std::uint32_t sheet, WorkerId worker) {
      workers[worker].found.add(found_[sheet], things_[item]);
      workers[worker].lured.exposure += room(item);
      workers[worker].strays.exposure += room(item);
    });
    for (const Counts& worker : workers) {
      all.found.add(worker.found.events, worker.found.exposure);
      all.lured.add(worker.lured.events, worker.lured.exposure);
      all.strays.add(worker.strays.events, worker.strays.exposure);
    }
    for (WorkerId worker = 0; worker < workers.size(); ++worker) {
      runtime_.poll(8);
      rates_[worker] = {workers[worker].found.rate(all.found.rate(kR0, kR0n), kPw),
                        workers[worker].lured.rate(all.lured.rate(kL0, kL0n), kFw),
                        workers[worker].strays.rate(all.strays.rate(kL0, kL0n), kFw)};
    }
    for (int step = 0; step < 2; ++step) {
    Tally lures{lures_seen, 0};
    for (ItemId item = 0; item < table_.items(); ++item) {
      if (!teaches(item)) continue;
      runtime_.poll(4 * table_.sheets.count(item));
      double unmarked = 1;
      for (const auto sheet : table_.sheets.of(item)) unmarked *= 1 - lure_rate(rates_[table_.sheet_workers[sheet]]);
      lures.exposure += (1 - unmarked) * room(item);
    }
    lures_ = std::clamp(lures.rate(kM0, kMn), kMmin, kMmax);
    }
    Tally spread;
    for_teaching_sheets([&](ItemId item, std::uint32_t sheet, WorkerId worker) {
      const double recall = rates_[worker].recall;
      const double count = things_[item];
      const double gap = found_[sheet] - (count * recall);
      spread.add((gap * gap / (recall * (1 - recall))) - count, count * std::max(count - 1, 0.0));
    });
    rho_ = std::clamp(kEff * spread.rate(0, 50), 1e-6, 1.0 / 3);
    steadiness_ = (1 / rho_) - 1;
  }

  template <class Visit>
  void for_teaching_sheets(const Visit& visit) {
    for (ItemId item = 0; item < table_.items(); ++item) {
      if (!teaches(item)) continue;
      runtime_.poll(8 * table_.sheets.count(item));
      for (const auto sheet : table_.sheets.of(item)) visit(item, sheet, table_.sheet_workers[sheet]);
    }
  }

  void judge(ItemId item) {
    if (!teaches(item)) return;
    const auto recall_of = [&](std::uint32_t sheet, double less) {
      return Tally{found_[sheet] - less, things_[item] - less}.rate(rates_[table_.sheet_workers[sheet]].recall, steadiness_);
    };
    const auto lure_of = [&](std::uint32_t sheet, double recall) {
      const WorkerRates& worker = rates_[table_.sheet_workers[sheet]];
      return std::min(lure_rate(worker) * (kKf > 0 ? recall / worker.recall : 1), .9 * recall);
    };
    double missed = 0, resisted = 0, missed_hard = 0;
    for (const std::uint32_t sheet : table_.sheets.of(item)) {
      const double recall = recall_of(sheet, 0);
      missed += std::log1p(-recall);
      missed_hard += std::log1p(-recall * kEase);
      resisted += std::log1p(-lure_of(sheet, recall));
    }
    double seen = 0;
    const double hard = kHard + kHeff * rho_;
    for (const std::uint32_t candidate : candidates_.of_items.of(item)) {
      const auto members = candidates_[candidate];
      runtime_.poll(32 * members.size());
      Causes& causes = causes_[candidate];
      double real = missed, lure = resisted + std::log(lures_), real_hard = missed_hard;
      for (const std::uint32_t member : members) {
        const std::uint32_t sheet = table_.marks.all[member].sheet;
        const double with = recall_of(sheet, 0), without = recall_of(sheet, causes.real);
        real += std::log(without / (1 - with));
        real_hard += std::log(kEase * without / (1 - kEase * with));
        lure += std::log(lure_of(sheet, without) / (1 - lure_of(sheet, with)));
      }
      const double stray = members.size() == 1 && kLone > 0 ? std::log(kLone * rates_[table_.worker_of(table_.marks.all[members[0]])].strays) : -HUGE_VAL;
      real += (members.size() - 1) * (std::log(kBonus) + kBeff * rho_);
      const double top = std::max({real, lure, stray, real_hard});
      Causes next{(1 - hard) * std::exp(real - top) + hard * std::exp(real_hard - top), std::exp(lure - top), std::exp(stray - top)};
      if (is_pinned(item)) next = pins_[candidate] == &kNothingThere ? Causes{0, next.lure + 1e-300, next.stray} : Causes{1, 0, 0};
      const double total = next.real + next.lure + next.stray;
      causes = {next.real / total, next.lure / total, next.stray / total};
      seen += causes.real;
    }
    if (!is_pinned(item)) unseen_[item] = kUn * seen * std::min(1 / std::expm1(-missed), 1.0);
  }

  const MarkTable& table_;
  const Candidates& candidates_;
  Pins pins_;
  Runtime& runtime_;
  std::vector<Causes> causes_;
  std::vector<double> things_, unseen_;
  std::vector<double> found_;
  std::vector<WorkerRates> rates_;
  double mean_things_ = 0;
  double lures_ = knob("M0", 1);
  double steadiness_ = 0, rho_ = 0;
};

}  // namespace

Existence estimate_existence(const MarkTable& table, Pins pins, Runtime& runtime) {
  return ExistenceModel(table, pins, runtime).run();
}

}  // namespace crowd::marks
