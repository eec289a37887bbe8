// A variant or a fill that is a Python function.
#include <bit>

#include "declared/functions.hpp"
#include "worker/gpu/cuda.hpp"
#include "worker/variants/bound_buffers.hpp"
#include "worker/variants/python.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::json;

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json read_reply(const char* text) {
  Json reply = Json::parse(text);
  if (!reply.contains("status")) return reply;
  throw PointEnded{static_cast<Status>(index_of(status_names, reply["status"].get<std::string>())),
                   reply["message"]};
}

Json ask_python(const char* step, Json request) {
  if (python_callbacks.ask == nullptr) throw MachineError("this worker was started without Python");
  request["step"] = step;
  return read_reply(python_callbacks.ask(text_of(request).c_str()));
}

bool is_in_host_memory(Region region) {
  cudaPointerAttributes attributes{};
  CUDA_CHECK(cudaPointerGetAttributes(&attributes, region.data));
  return attributes.type == cudaMemoryTypeHost;
}

class FunctionLauncher final : public Launcher {
 public:
  FunctionLauncher(const DeclaredFunction& function, const Preparation& preparation,
                   const FunctionLauncher* twin)
      : buffers_(preparation, twin != nullptr ? &twin->buffers_ : nullptr),
        outputs_(each_of(function.returns, [this](const std::string& name) { return buffers_[name]; })),
        addresses_(outputs_.size()),
        is_first_(twin == nullptr),
        on_gpu_(preparation.call.fields().stream != nullptr) {
    Json call = call_of(function, preparation.code.files.at(0), buffers_.scope());
    text_ = text_of(call);
    for (const std::string& name : function.buffers()) {
      const Region region = buffers_[name];
      call["buffers"][name].update({{"address", std::bit_cast<std::uintptr_t>(region.data)},
                                    {"is_remote", on_gpu_ && is_in_host_memory(region)}});
    }
    unfilled_scratch_ = buffers_.unfilled_scratch();
    call.update(
        {{"key", key()}, {"is_first", is_first_}, {"files", is_first_ ? preparation.code.files : Strings()}});
    if (int device = 0; on_gpu_) {
      CUDA_CHECK(cudaGetDevice(&device));
      call.update(
          {{"device", device}, {"stream", std::bit_cast<std::uintptr_t>(preparation.call.fields().stream)}});
    }
    note_freed_on_device(ask_python("prepare", std::move(call)).at("released"));
  }
  ~FunctionLauncher() override { python_callbacks.ask(release_.c_str()); }

  std::string text() const override { return text_; }
  bool may_compile_next() const override { return is_first_; }
  void reset() override { buffers_.queue_fills(false); }

  void launch() override {
    is_first_ = false;
    results_.clear();
    buffers_.queue_fills(true);
    if (const char* trouble = python_callbacks.launch(this, addresses_.data())) read_reply(trouble);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Region output = outputs_[i];
      if (addresses_[i] != nullptr)
        results_.push_back({{static_cast<std::byte*>(addresses_[i]), output.bytes, output.place}, output});
    }
  }

  // A freed intermediate may hold the answer, and `torch.empty` would hand it back.
  void poison_freed_memory(std::byte poison) override {
    if (!on_gpu_) return;
    const Json reply = ask_python("list_free_blocks", {});
    for (const Json& block : reply.at("blocks"))
      set_bytes({std::bit_cast<std::byte*>(block[0].get<std::uintptr_t>()), block[1], Place::device}, poison);
  }

  std::string review_first_launch() override {
    const Strings notes{buffers_.review(), ask_python("review", {{"key", key()}}).at("note")};
    return join(those_of(notes, std::not_fn(&std::string::empty)), "; ");
  }

 private:
  std::uintptr_t key() const { return std::bit_cast<std::uintptr_t>(this); }

  BoundBuffers buffers_;
  std::vector<Region> outputs_;  // Those that the function returns.
  std::vector<void*> addresses_;
  std::string text_, release_ = text_of({{"step", "release"}, {"key", key()}});
  bool is_first_, on_gpu_;
};

}  // namespace

std::unique_ptr<Launcher> prepare_function(const Preparation& preparation) {
  const DeclaredVariant& variant =
      *find_named(preparation.declaration.variants, preparation.point["variant"]);
  return std::make_unique<FunctionLauncher>(*variant.function, preparation,
                                            static_cast<const FunctionLauncher*>(preparation.twin));
}

void fill_by_function(const DeclaredBuffer& buffer, const fs::path& module, const Call& call, Scope& scope,
                      std::uint64_t key) {
  Json request = call_to_fill(buffer, module, scope);
  for (std::size_t i = 0; const Buffer& each : scope.declaration().plugin.buffers) {
    const auto address = std::bit_cast<std::uintptr_t>(call.arrays()[i++].data);
    if (request["buffers"].contains(each.name)) request["buffers"][each.name]["address"] = address;
  }
  request["seed"] = key >> 33;  // Every generator takes a seed of 31 bits.
  try {
    ask_python("fill", std::move(request));
  } catch (const PointEnded& ended) {
    end_point(ended.status, "the fill of {} has failed: {}", buffer.name, ended.message);
  }
}

}  // namespace warpsweep
