// A problem that a sweep file declares. Its reference is one of its variants, of any kind, or else files.
#include <fmt/ranges.h>

#include <warpsweep/detail/elements.hpp>

#include "worker/gpu/fill.hpp"
#include "worker/problem/problem.hpp"
#include "worker/variants/launcher.hpp"
#include "worker/variants/python.hpp"

namespace warpsweep {
namespace {

// Extents of 1 have no say, and a flat file only needs the same number of elements.
void require_declared_shape(const DeclaredBuffer& buffer, const ArrayFile& file, Scope& scope) {
  if (buffer.is_length) return;
  const auto squeezed = [](const Shape& shape) {
    return those_of(shape, [](auto extent) { return extent != 1; });
  };
  const Shape &declared = scope.shape(buffer.name), stored = squeezed(file.shape);
  if (stored.size() > 1 ? stored != squeezed(declared) : length_of(stored) != length_of(declared))
    throw InputError("buffer {} is declared as {}, but {} is {}", buffer.name, fmt::join(declared, " by "),
                     file.name, fmt::join(file.shape, " by "));
}

class DeclaredProblem final : public Plugin {
 public:
  DeclaredProblem(std::shared_ptr<const PluginCode> code, Point point, fs::path folder)
      : code_(std::move(code)),
        point_(std::move(point)),
        folder_(std::move(folder)),
        descriptor_(declaration().plugin) {
    const Scope scope(declaration(), point_, folder_);
    for (Buffer& buffer : descriptor_.buffers) buffer = scope.buffer(buffer.name);
  }

  const Descriptor& descriptor() const override { return descriptor_; }
  const std::string& origin() const override { return code_->hash; }

  bool has(Step step) const override {
    if (step == Step::resolve || step == Step::fill) return true;
    const Variant* reference = find_named(descriptor_.variants, declaration().reference);
    return reference != nullptr && step == (reference->on_gpu ? Step::gpu_reference : Step::reference);
  }

  void run(Step step, Call& call) const override {
    if (step == Step::resolve) return resolve(call);
    if (step == Step::fill) return fill(call);
    run_reference(call, step == Step::gpu_reference);
  }

  ItemGroup item_group(std::size_t buffer) const override {
    const Buffer& declared = descriptor_.buffers[buffer];
    return declared.resident ? ItemGroup() : item_group_of(declared.name, declaration(), point_, folder_);
  }

  std::optional<Filling> filling(std::size_t buffer) const override {
    const DeclaredBuffer& declared = *find_named(declaration().buffers, descriptor_.buffers[buffer].name);
    if (declared.to || declared.deviation) return Filling::stated_range;
    return declared.from || !declared.function.empty() || descriptor_.buffers[buffer].file
               ? Filling::given
               : Filling::default_range;
  }

 private:
  const Declaration& declaration() const { return code_->declaration; }

  // A buffer without a `length` or a `shape` has the shape of its file, which the call has found already.
  Scope scope_for(const Call& call) const {
    Scope scope(declaration(), point_, folder_);
    for (std::size_t i = 0; i < descriptor_.buffers.size(); ++i) {
      const std::string& name = descriptor_.buffers[i].name;
      const ArrayFile* file = call.file(i) != nullptr ? call.file(i) : call.expected_file(i);
      if (file != nullptr && find_named(declaration().buffers, name)->shape.empty())
        scope.set_shape(name, file->shape);
    }
    return scope;
  }

  // An input's file may be longer than its buffer. Expected values are for just one length.
  void resolve(Call& call) const {
    Scope scope = scope_for(call);
    for (std::size_t i = 0; i < descriptor_.buffers.size(); ++i) {
      const Buffer& buffer = descriptor_.buffers[i];
      const std::uint64_t length = call.arrays()[i].length = scope.length(buffer.name);
      for (const ArrayFile* file : {call.file(i), call.expected_file(i)}) {
        if (file != nullptr)
          require_declared_shape(*find_named(declaration().buffers, buffer.name), *file, scope);
        const std::uint64_t stored = file != nullptr ? length_of(file->shape) : length;
        if (stored == length || (stored > length && file == call.file(i) && is_read(buffer.role))) continue;
        throw InputError("buffer {} is declared with {} elements, but {} has {}", buffer.name, length,
                         file->name, stored);
      }
    }
    if (declaration().operations) call.fields().operations = scope.real(*declaration().operations);
  }

  // Functions come last, since they may read the other inputs.
  void fill(Call& call) const {
    Scope scope = scope_for(call);
    for (const bool by_functions : {false, true}) {
      for (std::size_t i = 0; i < descriptor_.buffers.size(); ++i) {
        const Buffer& buffer = descriptor_.buffers[i];
        const DeclaredBuffer& declared = *find_named(declaration().buffers, buffer.name);
        if (!is_read(buffer.role) || buffer.file || declared.function.empty() == by_functions) continue;
        const Region region{static_cast<std::byte*>(call.arrays()[i].data),
                            bytes_of(call.arrays()[i], buffer)};
        const std::uint64_t key = detail::random_key(call.fields().seed, i);
        by_functions ? fill_by_function(declared, code_->python, call, scope, key)
                     : fill_as_declared(region, declared, scope, key);
      }
    }
  }

  // As for any plugin, a reference that skips a problem leaves its points unchecked.
  void run_reference(Call& call, bool on_gpu) const {
    const std::string& name = declaration().reference;
    if (!code_->reference.limit.empty()) throw PointEnded{Status::skipped, code_->reference.limit};
    try {
      const auto launcher = prepare_launcher(
          {code_->reference, declaration(), default_configuration(descriptor_, name, point_), call});
      call.reference_text = launcher->text();
      launcher->reset();
      launcher->poison_freed_memory(std::byte{0xFF});
      launcher->launch();
      launcher->collect();
      if (const cudaError_t error = on_gpu ? cudaDeviceSynchronize() : cudaSuccess; error != cudaSuccess)
        throw PointEnded{Status::failed, describe(error)};
    } catch (const PointEnded& ended) {
      if (ended.status == Status::skipped) throw;
      end_point(Status::failed, "the reference, variant {}, has failed: {}", name, ended.message);
    }
  }

  std::shared_ptr<const PluginCode> code_;
  Point point_;
  fs::path folder_;
  Descriptor descriptor_;
};

}  // namespace

std::shared_ptr<const Plugin> open_plugin(std::shared_ptr<const PluginCode> code, const Point& point,
                                          const fs::path& folder) {
  if (!code->library.empty()) return load_library(code->library).shared_from_this();
  return std::make_shared<DeclaredProblem>(std::move(code), point, folder);
}

}  // namespace warpsweep
