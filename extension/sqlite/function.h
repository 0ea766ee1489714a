#pragma once

#include <memory>
#include <string>
#include <utility>

#include "extension/sqlite/barrier.h"
#include "extension/sqlite/values.h"

// Registers C++ objects as SQL functions. SQLite owns them, and every call passes the barrier.
namespace crowd {

// For a function that reads nothing but its arguments.
constexpr int kPure = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;

struct Signature {
  std::string name;
  int arguments;  // -1 for any number.
  int flags;
};

namespace function_detail {

template <class Shared>
struct Registered {
  std::string name;
  Shared shared;

  static Registered& of(sqlite3_context* call) {
    return *static_cast<Registered*>(sqlite3_user_data(call));
  }
  static void destroy(void* self) { delete static_cast<Registered*>(self); }
};

template <class State, class Shared>
struct Aggregate {
  using Function = Registered<Shared>;
  struct Slot {  // Zeroed by SQLite.
    State* state;
    Function* function;
    bool failed;
  };

  template <class Body>
  static Slot* run(sqlite3_context* call, const Body& body) {
    auto* const slot = static_cast<Slot*>(sqlite3_aggregate_context(call, sizeof(Slot)));
    if (slot == nullptr) {
      sqlite3_result_error_nomem(call);
    } else if (!slot->failed) {
      if (slot->function == nullptr) slot->function = &Function::of(call);
      slot->failed = !guard(slot->function->name, call, [&] {
        if (slot->state == nullptr) slot->state = new State(slot->function->shared);
        body(*slot->state);
      });
    }
    return slot;
  }
  static void step(sqlite3_context* call, int count, sqlite3_value** values) {
    run(call, [&](State& state) { state.add(Arguments(values, count)); });
  }
  static void inverse(sqlite3_context* call, int count, sqlite3_value** values) {
    run(call, [&](State& state) { state.remove(Arguments(values, count)); });
  }
  static void value(sqlite3_context* call) {
    run(call, [&](State& state) { state.result(call); });
  }
  // Also runs for an empty group, and to clean up after the statement has failed.
  static void finish(sqlite3_context* call) {
    if (const Slot* slot = run(call, [&](State& state) { state.result(call); })) delete slot->state;
  }
};

}  // namespace function_detail

// `body(call, arguments)` sets the result or throws.
template <class Body>
void register_scalar(sqlite3* db, const Signature& signature, Body body) {
  using Function = function_detail::Registered<Body>;
  const auto invoke = [](sqlite3_context* call, int count, sqlite3_value** values) {
    Function& function = Function::of(call);
    guard(function.name, call, [&] { function.shared(call, Arguments(values, count)); });
  };
  check(db, sqlite3_create_function_v2(db, signature.name.c_str(), signature.arguments,
                                       SQLITE_UTF8 | signature.flags,
                                       new Function{signature.name, std::move(body)}, invoke,
                                       nullptr, nullptr, Function::destroy));
}

// Each group gets a `State(shared)` with add(arguments) and result(call). One that also has
// remove(arguments) is a window function.
template <class State, class Shared>
void register_aggregate(sqlite3* db, const Signature& signature, Shared shared) {
  using Calls = function_detail::Aggregate<State, Shared>;
  using Function = typename Calls::Function;
  void (*value)(sqlite3_context*) = nullptr;
  void (*inverse)(sqlite3_context*, int, sqlite3_value**) = nullptr;
  if constexpr (requires(State& state) { state.remove(Arguments()); }) {
    value = Calls::value;
    inverse = Calls::inverse;
  }
  check(db, sqlite3_create_window_function(
                db, signature.name.c_str(), signature.arguments, SQLITE_UTF8 | signature.flags,
                new Function{signature.name, std::move(shared)}, Calls::step, Calls::finish, value,
                inverse, Function::destroy));
}

}  // namespace crowd
