#include "run/audit.hpp"

#include "system/host.hpp"

namespace warpsweep {
namespace {

enum class Finding : std::uint8_t { nothing, wrong, fragile };

// A step, and what it shows if the variant goes wrong in each way.
struct AuditStep {
  Purpose purpose;
  const char* circumstances;
  Finding if_wrong, if_it_fails, if_it_hangs;
};

// Other inputs may rightly take far longer, as in a search. A variant may also rightly crash on inputs for
// which it has not prepared. The large inputs come before those of one sign: if reals become indices, some of
// the large ones lead just outside a buffer, where the guards show that the reference cannot take them.
constexpr AuditStep audit_steps[] = {
    {Purpose::spoilt_memory, "with NaN in memory that it has not written or does not own", Finding::wrong,
     Finding::wrong, Finding::wrong},
    {Purpose::other_inputs, "on other inputs of the same kind", Finding::wrong, Finding::wrong,
     Finding::nothing},
    {Purpose::changed_inputs, "after its inputs had changed", Finding::wrong, Finding::nothing,
     Finding::nothing},
    {Purpose::large_inputs, "on large inputs", Finding::fragile, Finding::fragile, Finding::fragile},
    {Purpose::negative_inputs, "on negative inputs", Finding::fragile, Finding::fragile, Finding::fragile},
    {Purpose::opposed_inputs, "on inputs of opposite signs", Finding::fragile, Finding::fragile,
     Finding::fragile},
};

// Whether a step ended in the variant's code or its check, and not while its inputs were being made.
bool ended_in_variant(const Measurement& measured) { return measured.ended_in >= Phase::prepare; }

Finding finding_of(const AuditStep& step, const Measurement& measured) {
  const Status status = measured.outcome.status;
  if (!is_bad(status) || !ended_in_variant(measured)) return Finding::nothing;
  return status == Status::wrong    ? step.if_wrong
         : status == Status::failed ? step.if_it_fails
                                    : step.if_it_hangs;
}

// The worker names the circumstances of wrong outputs itself.
std::string message_of(const AuditStep& step, const Measurement& measured) {
  const auto& [status, message, cells] = measured.outcome;
  if (status != Status::failed && status != Status::timeout) return message;
  return ended_in_variant(measured) ? fmt::format("{}: {}", step.circumstances, message)
                                    : "the plugin or its reference cannot take other inputs: " + message;
}

}  // namespace

Outcome audit(const std::function<Measurement(Purpose)>& make_step, bool is_strict) {
  Outcome outcome{Status::ok};
  Strings left_out;
  bool is_whole = true;
  for (const AuditStep& step : audit_steps) {
    const Measurement measured = make_step(step.purpose);
    const Status status = measured.outcome.status;
    if (status == Status::unchecked) return {Status::ok, "", {{"audit", std::string(audit_skipped)}}};
    const std::string message = message_of(step, measured);
    const Finding finding = finding_of(step, measured);
    if (finding == Finding::wrong) return {status, message, {{"audit", std::string(audit_failed)}}};
    if (finding == Finding::fragile && is_strict && measured.has_left_default_range)
      return {
          status,
          fmt::format("it is fragile {}; if it need not take such inputs, state their range with a `fill`",
                      message)};
    if (finding == Finding::fragile) {
      outcome.add_caveat(Caveat::fragile, "it is fragile " + message);
      break;
    }
    if (!message.empty()) add_missing(left_out, {message});
    is_whole = is_whole && (message.empty() || step.if_wrong != Finding::wrong);
    if (is_bad(status) && !ended_in_variant(measured)) break;  // The later inputs are harsher still.
  }
  if (!left_out.empty()) outcome.add_message("a part of the audit was left out: " + join(left_out, ", and "));
  outcome.set("audit", std::string(is_whole ? audit_passed : audit_partial));
  return outcome;
}

Row with_audit(const Row& row, const Outcome& audit) {
  Outcome outcome{row.status(), std::string(row["message"]), {{"caveats", std::string(row["caveats"])}}};
  outcome.add_sequel(audit);
  Cells& changes = outcome.cells;
  changes.insert({{"status", name_of(outcome.status)}, {"message", outcome.message}});
  if (is_timed(outcome.status)) return row.with(changes);
  changes["started"] = utc_now();  // Of two rows of one point, a merge keeps the later.
  for (const std::string& column : row.header().names()) {
    if (is_measured_column(column)) changes.try_emplace(column);
  }
  return row.with(changes);
}

}  // namespace warpsweep
