// crowd_majority(label [, options]): the most frequent label of a group or a window.

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/ingest/interner.h"
#include "core/kinds/classes/request.h"
#include "extension/sql/registration.h"
#include "extension/sqlite/function.h"

namespace crowd {
namespace {

constexpr std::array kMajorityOptions = {choice_option("case", "", "fold|keep", "")};

class Tally {
 public:
  explicit Tally(std::nullptr_t /*shared*/) {}

  void add(Arguments arguments) { count(arguments, 1); }
  void remove(Arguments arguments) { count(arguments, -1); }

  void result(sqlite3_context* call) {
    update_heap();
    if (heap_.empty() || heap_.front().votes == 0) {
      set_result(call, Value());
      return;
    }
    std::uint32_t best = classes_[heap_.front().key].last_spelling;
    for (std::uint32_t at = best; at != Interner::kAbsent; at = spellings_[at].previous) {
      if (precedes(at, best)) best = at;
    }
    set_result(call, labels_.values()[best]);
  }

 private:
  struct Spelling {
    std::uint32_t key;
    std::uint32_t previous;  // Of the same key.
    std::int64_t rows = 0;
  };
  struct Class {
    std::int64_t votes = 0;
    std::uint32_t last_spelling = Interner::kAbsent;
    bool changed = false;
  };
  struct Standing {
    std::int64_t votes;
    std::uint32_t key;
  };

  bool precedes(std::uint32_t left, std::uint32_t right) const {
    const std::int64_t lead = spellings_[left].rows - spellings_[right].rows;
    if (lead != 0) return lead > 0;
    return is_plainer_spelling(labels_.values()[left], labels_.values()[right]);
  }

  // A window asks at every row, so the leader is kept on top of a heap. Outdated standings stay in
  // it until they come to the top, or outnumber the classes.
  void update_heap() {
    const auto trails = [&](const Standing& left, const Standing& right) {
      if (left.votes != right.votes) return left.votes < right.votes;
      return class_precedes(keys_.values()[right.key], keys_.values()[left.key]);
    };
    const bool rebuilds = heap_.empty() || heap_.size() > 2 * classes_.size();
    if (rebuilds) {
      heap_.clear();
      for (std::uint32_t key = 0; key < classes_.size(); ++key) {
        heap_.push_back({classes_[key].votes, key});
      }
      std::ranges::make_heap(heap_, trails);
    }
    for (const std::uint32_t key : changed_) {
      classes_[key].changed = false;
      if (rebuilds) continue;
      heap_.push_back({classes_[key].votes, key});
      std::ranges::push_heap(heap_, trails);
    }
    changed_.clear();
    while (!heap_.empty() && heap_.front().votes != classes_[heap_.front().key].votes) {
      std::ranges::pop_heap(heap_, trails);
      heap_.pop_back();
    }
  }

  void count(Arguments arguments, int change) {
    if (arguments.size() > 1 && spellings_.empty()) {
      const Options given = parse_options(read_value(arguments[1]));
      rule_ = case_rule_named(given.resolve(kMajorityOptions, "crowd_majority").text("case"));
    }
    const Value label = read_value(arguments[0]);
    if (is_blank(label)) return;
    const std::uint32_t id = labels_.intern(label);
    if (id == spellings_.size()) {
      const std::uint32_t key = key_for(label);
      spellings_.push_back({key, std::exchange(classes_[key].last_spelling, id)});
    }
    spellings_[id].rows += change;
    Class& counted = classes_[spellings_[id].key];
    counted.votes += change;
    if (!std::exchange(counted.changed, true)) changed_.push_back(spellings_[id].key);
  }

  std::uint32_t key_for(const Value& label) {
    std::string scratch;
    const Value key = name_key_of(label, rule_, scratch);
    const std::uint32_t id = keys_.intern(key);
    if (id < classes_.size()) return id;
    classes_.emplace_back();
    if (rule_ != CaseRule::refuse) return id;
    const std::string folded = key.is_text() ? fold_case(key.bytes()) : "";
    const std::uint32_t twin = folded_.intern(key.is_text() ? Value(folded) : key);
    if (twin == id) return id;
    throw Error(concat("the labels ", describe(keys_.values()[twin]), " and ", describe(key),
                       " differ only in letter case; pass 'case=fold' as a second argument if ",
                       "they are one label, or 'case=keep' if they are two"));
  }

  CaseRule rule_ = CaseRule::refuse;
  Interner labels_, keys_, folded_;
  std::vector<Spelling> spellings_;
  std::vector<Class> classes_;
  std::vector<std::uint32_t> changed_;
  std::vector<Standing> heap_;
};

}  // namespace

void register_crowd_majority(const SharedConnection& connection) {
  for (const int arguments : {1, 2}) {
    register_aggregate<Tally>(connection->db, {"crowd_majority", arguments, kPure}, nullptr);
  }
}

}  // namespace crowd
