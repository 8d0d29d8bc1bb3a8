// A C interface to CaDiCaL, with what its own lacks: proof events, counters, and caught exceptions.

#include "internal.hpp"

#include <new>
#include <unordered_set>

using Literals = std::vector<int>;
using Ids = std::vector<uint64_t>;
using StopCallback = bool (*)(void *state);
using ProofCallback = void (*)(void *state, int kind, uint64_t id, const int *literals, size_t length,
                        const uint64_t *hints, size_t count);

struct Handle : CaDiCaL::Terminator, CaDiCaL::InternalTracer {
  enum EventKind { ORIGINAL, DERIVED, DELETED };

  CaDiCaL::Internal *internal = nullptr;
  StopCallback stop = nullptr;
  ProofCallback listen = nullptr;
  void *stop_state = nullptr, *listen_state = nullptr;
  // Clauses that variable elimination removes and may restore under the same id. Neither event is
  // reported, so the listener treats them as live.
  std::unordered_set<uint64_t> weakened_ids;
  CaDiCaL::Solver solver;

  // Connecting as an internal tracer is CaDiCaL's public way to reach its counters.
  Handle() {
    solver.connect_proof_tracer(this, false);
    solver.disconnect_proof_tracer(this);
    solver.connect_terminator(this);
  }
  // CaDiCaL would delete a tracer that is still connected.
  ~Handle() { solver.disconnect_proof_tracer(this); }

  void connect_internal(CaDiCaL::Internal *value) override { internal = value; }
  bool terminate() override { return stop && stop(stop_state); }

  void emit_event(EventKind kind, uint64_t id, const Literals &clause, const Ids &hints) {
    if (listen)
      listen(listen_state, kind, id, clause.data(), clause.size(), hints.data(), hints.size());
  }
  void add_original_clause(uint64_t id, bool, const Literals &clause, bool restored) override {
    if (!restored)
      emit_event(ORIGINAL, id, clause, {});
  }
  void add_derived_clause(uint64_t id, bool, const Literals &clause, const Ids &hints) override {
    emit_event(DERIVED, id, clause, hints);
  }
  void add_assumption_clause(uint64_t id, const Literals &clause, const Ids &hints) override {
    emit_event(DERIVED, id, clause, hints);
  }
  void weaken_minus(uint64_t id, const Literals &) override { weakened_ids.insert(id); }
  void delete_clause(uint64_t id, bool, const Literals &) override {
    if (!weakened_ids.erase(id))
      emit_event(DELETED, id, {}, {});
  }
};

extern "C" {

// Calls `body(data)`. Returns 0 if it returned, 1 if it ran out of memory, and 2 for any other
// standard exception. A Rust panic is none of these, and passes through.
int toughnut_catch(void (*body)(void *), void *data) {
  try {
    body(data);
    return 0;
  } catch (const std::bad_alloc &) {
    return 1;
  } catch (const std::exception &) {
    return 2;
  }
}

const char *toughnut_signature() { return CaDiCaL::Solver::signature(); }
Handle *toughnut_new() { return new Handle; }
void toughnut_release(Handle *h) { delete h; }
bool toughnut_configure(Handle *h, const char *name) { return h->solver.configure(name); }
void toughnut_freeze(Handle *h, int literal) { h->solver.freeze(literal); }
bool toughnut_failed(Handle *h, int literal) { return h->solver.failed(literal); }

int toughnut_set(Handle *h, const char *name, int value) {
  h->solver.set(name, value);
  return h->solver.get(name);
}

void toughnut_listen(Handle *h, ProofCallback listen, void *state, bool hints) {
  h->listen = listen;
  h->listen_state = state;
  h->solver.connect_proof_tracer(h, hints);
}

// Reserves the first ids for the formula's clauses, as CaDiCaL's parser does. Otherwise clauses
// derived during loading would use them.
bool toughnut_trace(Handle *h, FILE *file, int clauses) {
  const bool is_tracing = h->solver.trace_proof(file, "proof");
  h->internal->reserve_ids(clauses);
  return is_tracing;
}

void toughnut_add(Handle *h, const int *literals, size_t length) {
  for (size_t i = 0; i < length; i++)
    h->solver.add(literals[i]);
  h->solver.add(0);
}

int toughnut_solve(Handle *h, const int *assumptions, size_t count, int conflicts, StopCallback stop,
                   void *state) {
  for (size_t i = 0; i < count; i++)
    h->solver.assume(assumptions[i]);
  h->solver.limit("conflicts", conflicts);
  h->stop = stop;
  h->stop_state = state;
  const int status = h->solver.solve();
  h->stop = nullptr;
  if (status == 20 && h->listen)
    h->solver.conclude();
  return status;
}

bool toughnut_is_true(Handle *h, int variable) {
  return variable <= h->solver.vars() && h->solver.val(variable) > 0;
}

// Writes conflicts, decisions and propagations, counted as in CaDiCaL's own statistics.
void toughnut_counters(const Handle *h, uint64_t counters[3]) {
  const auto &stats = h->internal->stats;
  const auto &counts = stats.propagations;
  counters[0] = stats.conflicts;
  counters[1] = stats.decisions;
  counters[2] = counts.cover + counts.probe + counts.search + counts.transred + counts.vivify + counts.walk;
}
}
