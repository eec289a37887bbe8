// Presents a plugin's declarations as the C tables and steps of abi.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "warpsweep/detail/preferences.hpp"
#include "warpsweep/detail/views.hpp"

namespace warpsweep::detail {

// Runs a step, and turns whatever it throws into a status and a reason.
template <class Step>
std::int32_t guarded(warpsweep_call* call, const Step& step) noexcept {
  const auto stop = [call](std::int32_t status, const std::string& reason) {
    if (!reason.empty()) call->say(call, reason.data(), reason.size());
    return status;
  };
  try {
    step();
    return WARPSWEEP_OK;
  } catch (const Stop& stopped) {
    return stop(stopped.status, stopped.reason);
  } catch (const std::exception& error) {
    return stop(WARPSWEEP_FAIL, std::string("exception: ") + error.what());
  } catch (...) {
    return stop(WARPSWEEP_FAIL, "exception of an unknown type");
  }
}

// The same for a step that may use the GPU. The plugin's copy of the runtime has its own last error, which
// the host cannot see and which must not reach the next step.
template <class Step>
std::int32_t guarded_on_gpu(warpsweep_call* call, const Step& step) noexcept {
  if (call->stream == nullptr) return guarded(call, step);
  shared_memory_refusal = {};
  const std::int32_t status = guarded(call, [&] {
    step();
    check(cudaGetLastError());
  });
  if (status != WARPSWEEP_OK) cudaGetLastError();
  return status;
}

inline bool reads_file(const BufferDeclaration& buffer, const warpsweep_call* call) {
  return buffer.file_parameter >= 0 && call->values[buffer.file_parameter].is_set != 0;
}

// Whether a buffer's declared length is only a default for generated data. It is if it is one parameter, on
// which no other buffer's length still depends.
inline bool may_follow_its_file(const Declarations& plugin, std::size_t index, const warpsweep_call* call) {
  const std::vector<Term>& own = plugin.buffers[index].length.postfix;
  if (own.size() != 1 || own[0].kind != Term::Kind::parameter) return false;
  for (std::size_t i = 0; i < plugin.buffers.size(); ++i) {
    const Length& other = plugin.buffers[i].length;
    if (i == index || call->arrays[i].length != evaluate(other, call->values)) continue;
    for (const Term& term : other.postfix) {
      if (term.kind == own[0].kind && term.value == own[0].value) return false;
    }
  }
  return true;
}

// A kernel that trusts the declared length would run past the end of a shorter file's buffer, and would leave
// the end of a longer file's output unwritten.
inline void check_file_length(const Declarations& plugin, std::size_t index, const warpsweep_call* call) {
  const BufferDeclaration& buffer = plugin.buffers[index];
  const warpsweep_array& array = call->arrays[index];
  const std::uint64_t declared = evaluate(buffer.length, call->values);
  const bool fits = array.role == WARPSWEEP_OUTPUT ? array.length == declared : array.length >= declared;
  if (declared == 0 || array.role == WARPSWEEP_ABSENT || may_follow_its_file(plugin, index, call)) return;
  if (call->struct_size > offsetof(warpsweep_call, needed_lengths)) call->needed_lengths[index] = declared;
  if (fits) return;
  fail("buffer '" + buffer.name + "' is declared with " + spell(declared) + " elements, but its file has " +
       spell(array.length) + "; give parameters that match the file, or set the lengths in resolve");
}

inline void resolve(const Declarations& plugin, warpsweep_call* call) {
  std::vector<std::uint64_t> initial(plugin.buffers.size());
  for (std::size_t i = 0; i < initial.size(); ++i) {
    if (!reads_file(plugin.buffers[i], call))
      call->arrays[i].length = evaluate(plugin.buffers[i].length, call->values);
    initial[i] = call->arrays[i].length;
  }
  if (plugin.resolve) plugin.resolve(Resolve(call));
  // A length follows the parameters that were just derived, unless resolve has set it too.
  for (std::size_t i = 0; i < initial.size(); ++i) {
    if (!reads_file(plugin.buffers[i], call) && call->arrays[i].length == initial[i]) {
      call->arrays[i].length = evaluate(plugin.buffers[i].length, call->values);
    }
  }
  for (std::size_t i = 0; i < initial.size(); ++i) {
    if (reads_file(plugin.buffers[i], call) && call->arrays[i].length == initial[i])
      check_file_length(plugin, i, call);
  }
}

inline void fill(const Declarations& plugin, warpsweep_call* call) {
  const Host at(call);
  for (std::size_t i = 0; i < plugin.buffers.size(); ++i) {
    const BufferDeclaration& buffer = plugin.buffers[i];
    if ((call->arrays[i].role & WARPSWEEP_INPUT) == 0 || reads_file(buffer, call)) continue;
    (buffer.fill ? buffer.fill : buffer.fill_random)(at);
  }
  for (std::size_t i = 0; i < plugin.buffers.size(); ++i) {
    const BufferDeclaration& buffer = plugin.buffers[i];
    if (buffer.length_after_fill) call->arrays[i].length = buffer.length_after_fill(at);
  }
}

// Keyed by the plugin's own function, which has internal linkage: two builds of one plugin in a process
// then share no statics, even if they were compiled without hidden visibility.
template <class Plugin, void (*declare)(Plugin&)>
class Entry {
 public:
  static const warpsweep_plugin* table(const char* name, const char* description) {
    static const Entry entry(name, description);
    return &entry.table_;
  }

 private:
  static Declarations& plugin() {
    static Declarations declarations;
    return declarations;
  }

  Entry(const char* name, const char* description) {
    Plugin builder(plugin());
    declare(builder);
    describe();
    table_.abi_version = WARPSWEEP_ABI_VERSION;
    table_.struct_size = sizeof(warpsweep_plugin);
    table_.name = name;
    table_.description = description;
    table_.take_preference = take_preference;
    connect_problem_steps();
    connect_variant_steps();
  }

  void describe() {
    for (const ParameterDeclaration& each : plugin().parameters) {
      parameters_.push_back({each.name.c_str(), each.help.c_str(), each.unit.c_str(), each.kind, each.flags,
                             each.fallback.c_str(), each.minimum.c_str(), each.maximum.c_str(),
                             each.choices.c_str(), each.variants.c_str()});
    }
    for (const BufferDeclaration& each : plugin().buffers) {
      warpsweep_buffer& buffer = buffers_.emplace_back(each.table);
      buffer.name = each.name.c_str();
      buffer.file = each.file.c_str();
      buffer.used = each.used.c_str();
    }
    for (const VariantDeclaration& each : plugin().variants) {
      warpsweep_variant& variant = variants_.emplace_back(each.table);
      variant.name = each.name.c_str();
      variant.help = each.help.c_str();
      variant.any_order = each.any_order.c_str();
    }
    table_.parameters = parameters_.data();
    table_.parameter_count = static_cast<std::uint32_t>(parameters_.size());
    table_.parameter_size = sizeof(warpsweep_parameter);
    table_.buffers = buffers_.data();
    table_.buffer_count = static_cast<std::uint32_t>(buffers_.size());
    table_.buffer_size = sizeof(warpsweep_buffer);
    table_.variants = variants_.data();
    table_.variant_count = static_cast<std::uint32_t>(variants_.size());
    table_.variant_size = sizeof(warpsweep_variant);
  }

  void connect_problem_steps() {
    table_.resolve = [](warpsweep_call* call) { return guarded(call, [=] { resolve(plugin(), call); }); };
    table_.fill = [](warpsweep_call* call) { return guarded(call, [=] { fill(plugin(), call); }); };
    if (plugin().reference) {
      table_.reference = [](warpsweep_call* call) {
        return guarded(call, [=] { plugin().reference(Host(call)); });
      };
    }
    if (plugin().gpu_reference) {
      table_.gpu_reference = [](warpsweep_call* call) {
        return guarded_on_gpu(call, [=] { plugin().gpu_reference(Gpu(call)); });
      };
    }
    if (plugin().check) {
      table_.check = [](warpsweep_call* call) { return guarded(call, [=] { plugin().check(Host(call)); }); };
    }
    if (plugin().answer) {
      table_.answer = [](warpsweep_call* call) {
        return guarded(call, [=] {
          const std::string answer = plugin().answer(Host(call));
          call->say(call, answer.data(), answer.size());
        });
      };
    }
  }

  void connect_variant_steps() {
    table_.prepare = [](warpsweep_call* call) {
      return guarded_on_gpu(
          call, [=] { call->state = new Launch(plugin().variants[call->variant].prepare(call)); });
    };
    table_.launch = [](warpsweep_call* call) {
      return guarded_on_gpu(call, *static_cast<const Launch*>(call->state));
    };
    table_.release = [](warpsweep_call* call) {
      return guarded_on_gpu(call, [=] { delete static_cast<Launch*>(std::exchange(call->state, nullptr)); });
    };
  }

  std::vector<warpsweep_parameter> parameters_;
  std::vector<warpsweep_buffer> buffers_;
  std::vector<warpsweep_variant> variants_;
  warpsweep_plugin table_{};
};

}  // namespace warpsweep::detail
