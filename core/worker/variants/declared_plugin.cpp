#include "worker/variants/declared_plugin.hpp"

#include <warpsweep/detail/elements.hpp>

#include "arrays/npy.hpp"
#include "declared/division.hpp"
#include "model/error.hpp"
#include "worker/gpu/fill.hpp"
#include "worker/variants/library.hpp"
#include "worker/variants/prepared_launches.hpp"

namespace warpsweep {
namespace {

// With `extends`, the other plugin takes all steps but those of the declared variants. Its parameters,
// buffers and variants come first in the descriptor, so it can be given the same Call.
class DeclaredPlugin final : public Plugin {
 public:
  DeclaredPlugin(const PluginCode& code, Point point, fs::path folder)
      : code_(code),
        point_(std::move(point)),
        folder_(std::move(folder)),
        descriptor_(declaration().plugin),
        extended_(code.library.empty() ? nullptr : &load_library(code.library)),
        variant_(find_named(declaration().variants, point_["variant"])) {
    const Scope scope(declaration(), point_, folder_);
    for (Buffer& buffer : descriptor_.buffers) buffer = scope.buffer(buffer.name);
  }

  const Descriptor& descriptor() const override { return descriptor_; }

  bool has(Step step) const override {
    if (is_extended_plugins(step)) return extended_->has(step);
    if (step == Step::gpu_reference) return !declaration().reference.empty();
    return step != Step::reference && step != Step::check && step != Step::answer;
  }

  void run(Step step, Call& call) const override {
    if (is_extended_plugins(step)) return extended_->run(step, call);
    const auto* prepared = static_cast<const PreparedLaunches*>(call.fields().state);
    switch (step) {
      case Step::resolve: return resolve(call);
      case Step::fill: return fill(call);
      case Step::gpu_reference: return run_reference(call);
      case Step::prepare:
        // With `extends`, the sweep file was not refused for this, since the other plugin allows the mode.
        if (const std::string why = point_.is_pipelined() ? why_not_divisible(*variant_, declaration()) : "";
            !why.empty())
          throw PointEnded{Status::skipped, why};
        call.fields().state = prepare(*variant_, code_.modules, point_of(call), call).release();
        return;
      case Step::reset: return prepared->reset();
      case Step::launch: return prepared->launch();
      default: delete prepared;
    }
  }

  ItemGroup item_group(std::size_t buffer) const override {
    if (extended_ != nullptr) return extended_->item_group(buffer);
    const Buffer& declared = descriptor_.buffers[buffer];
    return declared.resident ? ItemGroup() : item_group_of(declared.name, declaration(), point_, folder_);
  }

 private:
  const Declaration& declaration() const { return *code_.declared; }

  // The call of a chunk has fewer items than the point.
  Point point_of(const Call& call) const {
    Point point = point_;
    if (const Parameter* divider = descriptor_.divider())
      point.cells[divider->column()] =
          call.values()[static_cast<std::size_t>(divider - descriptor_.parameters.data())];
    return point;
  }

  bool is_extended_plugins(Step step) const {
    const bool is_of_variant =
        step == Step::prepare || step == Step::reset || step == Step::launch || step == Step::release;
    return extended_ != nullptr && !(is_of_variant && variant_ != nullptr);
  }

  // An input's file may be longer than its buffer. Expected values are for just one length.
  void resolve(Call& call) const {
    Scope scope(declaration(), point_, folder_);
    for (std::size_t i = 0; i < descriptor_.buffers.size(); ++i) {
      const Buffer& buffer = descriptor_.buffers[i];
      const std::uint64_t length = call.arrays()[i].length = scope.length(buffer.name);
      for (const auto* file : {&buffer.file, &buffer.expected_file}) {
        if (!*file) continue;
        const std::uint64_t stored = length_of(locate_array(call.path_of(*file), buffer).shape);
        if (stored == length || (stored > length && file == &buffer.file && is_read(buffer.role))) continue;
        throw InputError("buffer {} is declared with {} elements, but {} has {}", buffer.name, length,
                         call.path_of(*file).string(), stored);
      }
    }
    if (declaration().operations) call.fields().operations = scope.real(*declaration().operations);
  }

  void fill(Call& call) const {
    Scope scope(declaration(), point_, folder_);
    for (std::size_t i = 0; i < descriptor_.buffers.size(); ++i) {
      const Buffer& buffer = descriptor_.buffers[i];
      if (!is_read(buffer.role) || buffer.file) continue;
      const Region region{static_cast<std::byte*>(call.arrays()[i].data), bytes_of(call.arrays()[i], buffer)};
      fill_as_declared(region, *find_named(declaration().buffers, buffer.name), scope,
                       detail::random_key(call.fields().seed, i));
    }
  }

  std::unique_ptr<PreparedLaunches> prepare(const DeclaredVariant& variant, const Strings& modules,
                                            const Point& point, Call& call) const {
    Scope scope(declaration(), point, folder_);
    for (std::size_t i = 0; i < descriptor_.buffers.size(); ++i)
      scope.set_shape(descriptor_.buffers[i].name, {call.arrays()[i].length});
    try {
      auto launches = std::make_unique<PreparedLaunches>(variant, modules, scope, call);
      call.fingerprint = launches->fingerprint();
      return launches;
    } catch (const ArgumentError& error) {
      throw PointEnded{Status::failed, error.message};
    }
  }

  // As for any plugin, a reference that skips a problem leaves its points unchecked.
  void run_reference(Call& call) const {
    const std::string& name = declaration().reference;
    if (!code_.reference_limit.empty()) throw PointEnded{Status::skipped, code_.reference_limit};
    try {
      const auto launches = prepare(*find_named(declaration().variants, name), code_.reference_modules,
                                    default_configuration(descriptor_, name, point_), call);
      launches->reset();
      launches->launch();
      if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess)
        throw PointEnded{Status::failed, describe(error)};
    } catch (const PointEnded& ended) {
      if (ended.status == Status::skipped) throw;
      throw PointEnded{Status::failed,
                       fmt::format("the reference, variant {}, has failed: {}", name, ended.message)};
    }
  }

  PluginCode code_;
  Point point_;
  fs::path folder_;
  Descriptor descriptor_;
  const Plugin* extended_;
  const DeclaredVariant* variant_;  // Null if the point is of another variant, or is only a problem.
};

}  // namespace

std::shared_ptr<const Plugin> open_plugin(const PluginCode& code, const Point& point,
                                          const fs::path& folder) {
  if (!code.declared) return load_library(code.library).shared_from_this();
  return std::make_shared<DeclaredPlugin>(code, point, folder);
}

}  // namespace warpsweep
