// Uses everything that version 1 of the SDK offers. The job is to list the places of a letter in a text, and
// to add to `sums` in place. `outcome` asks for each status that a row can get.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <warpsweep/plugin.hpp>
#include <warpsweep/text.hpp>

#ifndef OFFSET
#define OFFSET 0
#endif
#ifndef UNROLL
#define UNROLL 1
#endif

namespace {

using namespace warpsweep;

enum class Outcome : std::uint8_t { ok, judged, unchecked, wrong, failed, skipped };

struct Job {
  Span<const std::uint8_t> text;
  Span<const float> x;
  Span<double> sums;
  Span<std::uint64_t> places, count;
  double gain, extra;
  std::uint8_t letter;

  __host__ __device__ void add(std::size_t i) const { sums[i] += gain * x[i] + extra; }
  __host__ __device__ void in_order() const {
    count[0] = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
      add(i);
      if (text[i] == letter) places[count[0]++] = i;
    }
  }
};

__global__ void alone(Job job) { job.in_order(); }

__global__ void together(Job job) {
  constexpr int unroll = UNROLL;
#pragma unroll unroll
  for (std::size_t i = thread_index(); i < job.text.size(); i += thread_count()) {
    job.add(i);
    if (job.text[i] == job.letter)
      job.places[atomicAdd(reinterpret_cast<unsigned long long*>(job.count.data()), 1)] = i;
  }
}

}  // namespace

WARPSWEEP_PLUGIN(promised, "all of the SDK") {
  const TextInput text(plugin, "text");
  const Parameter<Outcome> outcome =
      plugin.choice<Outcome>("outcome", {"ok", "judged", "unchecked", "wrong", "failed", "skipped"}, "");
  const Parameter<Text> sign = plugin.choice("sign", {"plus", "minus"}, "of the gain");
  const Parameter<Text> letter = plugin.text("letter", "e", "only the first counts");
  const Parameter<List> terms = plugin.list("terms", {1, 2}, "their sum is added");
  const Parameter<File> weights = plugin.file("weights", "for x");
  const auto gain = plugin.parameter("gain", 0.5, "").range(0, 8);
  const auto spare = plugin.parameter<int>("spare", 0, "never applies").without_default().derived();
  const auto waves = plugin.parameter<unsigned>("waves", 2, "").unit("grids").range(1, 8).tunes({"together"});
  plugin.define_tunes("UNROLL", {"together"});
  plugin.define_changes_problem("OFFSET", "is added");

  const Input<float> x = plugin.input<float>("x", text.size).from(weights);
  const Input<__half> halves = plugin.input<__half>("halves", 2 * (text.size + 1) - Length(2));
  const Input<__nv_bfloat16> brains = plugin.input<__nv_bfloat16>("brains", 4);
  const Input<std::int16_t> ramp =
      plugin.input<std::int16_t>("ramp", 3).fill([](const Host& at, Span<std::int16_t> data) {
        at.fill_random(data, 9);
        data[0] = random_value<std::int16_t>(at.random_key(1), random_bits(at.seed(), 0));
      });
  const Output<std::int32_t> absent = plugin.output<std::int32_t>("absent");
  const Output<double> sums =
      plugin.in_out<double>("sums", text.size).tolerance({.absolute = 1e-9, .relative = 1e-9});
  const Output<std::uint64_t> count = plugin.output<std::uint64_t>("count", 1).resident();
  const Output<std::uint64_t> places =
      plugin.output<std::uint64_t>("places").used(count).length_after_fill([=](const Host& at) {
        return 1 + std::count(at[text.bytes].begin(), at[text.bytes].end(), at[letter][0]);
      });

  const auto job = [=](const View& at) {
    double extra = OFFSET;
    for (const std::int64_t term : at[terms]) extra += static_cast<double>(term);
    return Job{at[text.bytes], at[x],
               at[sums],       at[places],
               at[count],      at[sign] == "plus" ? at[gain] : -at[gain],
               extra,          static_cast<std::uint8_t>(at[letter][0])};
  };
  const auto job_of_variant = [=](const View& at) {
    if (at[outcome] == Outcome::skipped) skip("as asked");
    if (at[outcome] == Outcome::failed) fail("=as asked, with \"quotes\",\na newline and a µ");
    return job(at);
  };
  const auto job_of_reference = [=](const View& at) {
    if (at[outcome] != Outcome::ok) skip("left to the check");
    return job(at);
  };

  plugin.resolve([=](const Resolve& at) {
    text.resolve(at);
    if (at[letter].empty()) fail("the letter is empty");
    if (at.has(weights) && at[weights].path == nullptr) fail("a file has a path");
    at.set_default(spare, 1);
    at.clear(spare);
    at.set_length(x, at[text.size]);
    at.set_role(absent, Role::absent);
    at.set_traffic(halves, 0, 0);
    at.set_items(static_cast<double>(at[text.size]));
    at.set_operations(3.0 * static_cast<double>(at[text.size]));
  });
  plugin.reference([=](const Host& at) { job_of_reference(at).in_order(); });
  plugin.gpu_reference([=](const Gpu& at) { alone<<<1, 1, 0, at.stream>>>(job_of_reference(at)); });
  plugin.check([=](const Host& at) {
    if (at[outcome] == Outcome::unchecked) skip("as asked");
    if (at[outcome] == Outcome::wrong) wrong("as asked");
  });
  // It depends on every generated input, so a change to the random values shows.
  plugin.answer([=](const Host& at) {
    const double inputs = __half2float(at[halves][1]) + __bfloat162float(at[brains][3]) +
                          static_cast<double>(at[ramp][0] + at[ramp][2]);
    return std::to_string(at[count][0]) + " " + std::to_string(at[sums][at[sums].size() - 1] + inputs);
  });

  plugin
      .gpu_variant("alone",
                   [=](const Gpu& at) { alone<<<Gpu::grid_of(1), 1, 0, at.stream>>>(job_of_variant(at)); })
      .own_block();
  plugin
      .gpu_variant("together",
                   [=](const Gpu& at) -> Launch {
                     const Job prepared = job_of_variant(at);
                     const Span<unsigned> warps = at.scratch<unsigned>(at.whole_warps());
                     const unsigned blocks =
                         std::min(at.grid_for(at[text.size]).x, at[waves] * at.multiprocessors);
                     return [=] {
                       check(cudaMemsetAsync(warps.data(), 0, warps.size_bytes(), at.stream));
                       at.zero(count);
                       together<<<blocks, at.threads(), 0, at.stream>>>(prepared);
                     };
                   })
      .block(64, 1, 1)
      .any_order(places)
      .help("a grid-stride loop");
  plugin.cpu_variant("cpu", [=](const Host& at) {
    return [=, prepared = job_of_variant(at), marks = at.scratch<bool>(at[text.size])] {
      at.parallel_for(marks.size(), [=](std::size_t i) { marks[i] = prepared.text[i] == prepared.letter; });
      at.parallel_ranges(marks.size(), divide_up(marks.size(), at.threads()),
                         [=](std::size_t begin, std::size_t end) {
                           for (std::size_t i = begin; i < end; ++i) prepared.add(i);
                         });
      prepared.count[0] = 0;
      for (const bool& mark : marks.subspan(0, marks.size())) {
        if (mark) prepared.places[prepared.count[0]++] = &mark - marks.data();
      }
    };
  });
}
