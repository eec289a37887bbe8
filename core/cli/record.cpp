#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/options.hpp"
#include "record/listing.hpp"
#include "record/recorder.hpp"
#include "run/session.hpp"
#include "syntax/keys.hpp"
#include "system/signals.hpp"

namespace warpsweep {
namespace {

// A signal gives 128 + n, as in a shell.
ExitStatus status_of(const ProcessExit& ending) {
  return static_cast<ExitStatus>(ending.signal != 0 ? 128 + ending.signal : ending.status);
}

ExitStatus show_kernels(const Strings& command) {
  const KernelListing listing = list_kernels(command);
  double total = 0;
  for (const auto& [name, time] : listing.kernels) total += static_cast<double>(time.nanoseconds);
  std::vector<Strings> lines{{"share_pct", "total_ms", "launches", "mean_us", "kernel"}};
  for (const auto& [name, time] : listing.kernels) {
    const auto nanoseconds = static_cast<double>(time.nanoseconds);
    lines.push_back({fmt::format("{:.1f}", 100 * nanoseconds / std::max(total, 1.0)),
                     fmt::format("{:.3f}", nanoseconds / 1e6), std::to_string(time.launches),
                     fmt::format("{:.1f}", nanoseconds / 1e3 / static_cast<double>(time.launches)),
                     printable(name)});
  }
  print_list(lines, {"kernel"});
  if (listing.lost != 0) say("warning: CUPTI has no time for {} of the launches", listing.lost);
  if (!listing.ending.succeeded())
    say("the application {}, so its last launches may be missing", listing.ending.text());
  return status_of(listing.ending);
}

void warn_if_source_fails(const fs::path& sweep) {
  try {
    Session({}, say, relay).plan(sweep, read_sweep_text(sweep));
  } catch (const Error& error) {
    say("warning: the sweep cannot run until its variant `source` is corrected or removed:\n{}",
        error.what());
  }
}

void tell_of_replay(const Recorded& recorded) {
  using enum Replayed::Verdict;
  const auto& [verdict, message, differs_in_audit] = recorded.replayed;
  say("{}{}{}",
      verdict == matches ? "its replay matches what the application computed"
      : differs_in_audit ? "its replay matches what the application computed, but the kernel fails the audit"
      : verdict == differs ? "its replay does not match what the application computed"
                           : "it has not been replayed",
      message.empty() ? "" : ": ", message);
  for (const std::string& remark : recorded.remarks) say("  {}", remark);
  if (verdict == matches) return;
  for (const std::string& doubt : recorded.doubts) say("  {}", doubt);
}

ExitStatus record_one(const RecordRequest& request) {
  const Recorded recorded = record_launch(request, GpuReplayer(), say);
  say("wrote {}, with {} of code and data", recorded.sweep.string(),
      format_bytes(static_cast<double>(recorded.bytes)));
  tell_of_replay(recorded);
  throw_if_stopped();
  if (!request.source.empty()) warn_if_source_fails(recorded.sweep);
  if (recorded.ending && !recorded.ending->succeeded()) return status_of(*recorded.ending);
  return recorded.replayed.verdict == Replayed::Verdict::differs ? ExitStatus::bad_rows : ExitStatus::fine;
}

std::uint64_t bytes_in(const std::string& typed) {
  std::int64_t bytes = 0;
  with_places([&] { bytes = read_integer({Node::Type::text, {"--max-bytes"}, typed}, "bytes"); });
  if (bytes < 1) throw InputError("--max-bytes takes a size such as 16GiB, not {}", quote(typed));
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace

ExitStatus record_command(const Strings& words) {
  RecordRequest request;
  std::optional<std::string> kernel, output, launch, source, commands, max_bytes;
  constexpr const char* synopsis = "warpsweep record [--kernel NAME [OPTIONS]] -- PROGRAM [ARGUMENTS]";
  Options options(synopsis,
                  "Runs an unchanged application, and lists its kernels by their share of the GPU's time.\n"
                  "With --kernel, it saves one launch as a sweep, with its machine code and its data.");
  options.value("kernel", "NAME", kernel, "the kernel's name, or a part of it");
  options.value("output,o", "DIR", output, "a new or empty folder; the default is recording");
  options.value("launch", "N", launch, "which of its launches to save, from 1; the default is the first");
  options.value("source", "FILE.cu", source, "also declare the variant `source`, compiled from this file");
  options.value("commands", "FILE", commands, "a compile_commands.json with the flags of that source");
  options.flag("stop", request.stops, "end the application once the launch is saved");
  options.value("max-bytes", "SIZE", max_bytes, "refuse a larger recording; the default is 16GiB");
  const auto dashes = std::ranges::find(words, "--");
  const Strings strays = options.parse({words.begin(), dashes}, 0, words.size());
  if (dashes != words.end()) request.command.assign(dashes + 1, words.end());
  if (request.command.empty() || !strays.empty())
    throw InputError("give the application's command after --\nusage: {}", synopsis);

  const DeferStop until_files_are_in_place;
  if (!kernel && (output || launch || source || commands || max_bytes || request.stops))
    throw InputError("say which kernel to save, with --kernel; `warpsweep record -- PROGRAM` lists them");
  if (!kernel) return show_kernels(request.command);

  for (const auto& [option, value] : {std::pair("--kernel", kernel), {"-o", output}}) {
    if (value && trim(*value).empty()) throw InputError("{} is empty", option);
  }
  if (commands && !source)
    throw InputError("--commands gives the flags of a source; name that with --source");
  for (const auto& path : {source, commands}) {
    if (path && !fs::exists(*path)) throw InputError("there is no file {}", quote(*path));
  }
  request.kernel = trim(*kernel);
  request.output = output.value_or("recording");
  request.source = source.value_or("");
  request.commands = commands.value_or("");
  if (launch) request.launch = count_in(*launch, "--launch");
  if (max_bytes) request.max_bytes = bytes_in(*max_bytes);
  return record_one(request);
}

}  // namespace warpsweep
