#include "model/messages.hpp"

#include "model/fields.hpp"

namespace warpsweep {

WARPSWEEP_FIELDS(Point, cells)
WARPSWEEP_FIELDS(Device, name, uuid, architecture, multiprocessors, peak_mhz, memory_bytes, l2_bytes)
WARPSWEEP_FIELDS(Devices, gpus, why_none, may_pass, driver, toolkit)
WARPSWEEP_FIELDS(Outcome, status, message, cells)
WARPSWEEP_FIELDS(DescribeRequest, library)
WARPSWEEP_FIELDS(VariantCode, kind, files, limit)
WARPSWEEP_FIELDS(PluginCode, library, problem_library, planned_library, declaration, hash, variant, reference,
                 python)
WARPSWEEP_FIELDS(HostUse, must_be_quiet)
WARPSWEEP_FIELDS(ResolveRequest, code, folder, problems)
WARPSWEEP_FIELDS(Resolution, derived, facts, error)
WARPSWEEP_FIELDS(CeilingsRequest, gpu)
WARPSWEEP_FIELDS(OpenRequest, gpu, host_bytes)
WARPSWEEP_FIELDS(MetricRequest, name)
WARPSWEEP_FIELDS(MetricVerdict, mistake)
WARPSWEEP_FIELDS(OtherProblem, code, point)
WARPSWEEP_FIELDS(MeasureRequest, code, variant, folder, point, problem, other_problem, settings, purpose,
                 cutoff_us, gpu, may_capture, why_single, may_nudge, timed, may_change_types,
                 compilers_are_running, save_buffers)
WARPSWEEP_FIELDS(PointTiming, single_us, sm_mhz, is_ordered)
WARPSWEEP_FIELDS(Measurement, outcome, ended_in, has_left_default_range, timed, ceilings, worker_is_unusable,
                 needs_fresh_worker, why_no_counters, why_no_energy)
WARPSWEEP_FIELDS(ErrorReply, machine_fault, may_pass, message)

void serialize(auto& /*archive*/, DevicesRequest& /*message*/) {}

std::string encode(const Request& request) { return to_bytes(request); }
std::string encode(const Reply& reply) { return to_bytes(reply); }
Request decode_request(std::string_view bytes) { return from_bytes<Request>(bytes); }
Reply decode_reply(std::string_view bytes) { return from_bytes<Reply>(bytes); }

}  // namespace warpsweep
