// Messages travel in cereal's binary form: both ends are one build on one machine.
#include "model/messages.hpp"

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace warpsweep {

#define WARPSWEEP_FIELDS(Type, ...)                 \
  template <class Archive>                          \
  void serialize(Archive& archive, Type& message) { \
    auto& [__VA_ARGS__] = message;                  \
    archive(__VA_ARGS__);                           \
  }

// A structured binding stops compiling when its struct gains a field, so none can be forgotten here.
WARPSWEEP_FIELDS(Dimensions, x, y, z)
WARPSWEEP_FIELDS(Parameter, name, help, unit, kind, tuning, derived, sizes_buffer, fallback, minimum, maximum,
                 choices, variants)
WARPSWEEP_FIELDS(Tolerance, absolute, relative)
WARPSWEEP_FIELDS(Buffer, name, element, role, tolerance, file, used, resident)
WARPSWEEP_FIELDS(Variant, name, help, on_gpu, block_dimensions, block, any_order)
WARPSWEEP_FIELDS(Descriptor, name, description, parameters, buffers, variants, checks)
WARPSWEEP_FIELDS(Point, cells)
WARPSWEEP_FIELDS(Settings, precision, max_time, samples, transfers, timeout)
WARPSWEEP_FIELDS(ProblemFacts, bytes, operations, skip_reason)
WARPSWEEP_FIELDS(Device, name, uuid, architecture, multiprocessors, peak_mhz, memory_bytes, l2_bytes)
WARPSWEEP_FIELDS(Devices, gpus, why_none, driver, toolkit)
WARPSWEEP_FIELDS(Timing, median, minimum, mean, low, high, samples, converged)
WARPSWEEP_FIELDS(LaunchFacts, grid, block, registers, shared_bytes, occupancy)
WARPSWEEP_FIELDS(Work, bytes, items, operations, least_us)
WARPSWEEP_FIELDS(Outcome, status, answer, text, max_error, kernel, upload, download, alloc_us, work, launch,
                 sm_mhz)
WARPSWEEP_FIELDS(DescribeRequest, library)
WARPSWEEP_FIELDS(ResolveRequest, library, folder, problems)
WARPSWEEP_FIELDS(Resolution, derived, facts, error)
WARPSWEEP_FIELDS(CeilingsRequest, gpu)
WARPSWEEP_FIELDS(MeasureRequest, library, planned_from, folder, point, problem, settings, purpose, gpu,
                 may_capture, save_buffers)
WARPSWEEP_FIELDS(Measurement, outcome, ceilings, worker_is_spent)
WARPSWEEP_FIELDS(Refusal, machine_fault, text)

template <class Archive>
void serialize(Archive& /*archive*/, DevicesRequest& /*message*/) {}

namespace {

template <class Message>
std::string to_bytes(const Message& message) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(message);
  return std::move(stream).str();
}

template <class Message>
Message from_bytes(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  Message message;
  cereal::BinaryInputArchive{stream}(message);
  return message;
}

}  // namespace

std::string encode(const Request& request) { return to_bytes(request); }
std::string encode(const Reply& reply) { return to_bytes(reply); }
Request decode_request(std::string_view bytes) { return from_bytes<Request>(bytes); }
Reply decode_reply(std::string_view bytes) { return from_bytes<Reply>(bytes); }

}  // namespace warpsweep
